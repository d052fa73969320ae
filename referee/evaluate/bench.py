"""Runs one clip three ways, each in a new process so that its peak memory is its own."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.game.opening import video_setup
from referee.game.playback import play
from referee.game.referee import Referee
from referee.rules.calls import SLAP_CALLS, Call
from referee.rules.seats import Seat
from referee.sound.devices import NoLoudspeaker
from referee.sound.voice import Voice
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.track import Sound
from referee.vision.slap.hand_finder import HandFinder
from referee.vision.watcher import Watcher

BASELINE_HANDS = 4
_RUN_UP_S = 1.0  # played at true speed before each slap, so that any backlog is there as in a live game
_VOICE_WAIT_S = 120.0
_SOUND_WAIT_S = 5.0


@dataclass(frozen=True)
class Job:
    video: Path
    deck: Path | None
    seats: tuple[Seat, ...]


@dataclass
class Run:
    """Loading models and decks is not counted. Decoding is."""

    seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0
    frames: list[tuple[float, float]] = field(default_factory=list)  # each one's `t`, and the seconds that it took
    stages: dict[str, float] = field(default_factory=dict)
    slap_calls: list[Call] = field(default_factory=list)
    first_sounds_s: list[float] = field(default_factory=list)  # after each touch
    problem: str | None = None


def in_new_process(way: Callable[..., Run], *arguments: object) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(way, *arguments).result()


def decoding(job: Job) -> Run:
    return _timed(VideoFile(job.video), lambda _: None)


def baseline(job: Job) -> Run:
    with HandFinder(BASELINE_HANDS, video=True) as finder:
        return _timed(
            VideoFile(job.video), lambda frame: isinstance(frame, Frame) and finder.find(frame.image, frame.t)
        )


def refereeing(job: Job) -> Run:
    video, referee, watcher = _open(job)
    run = _timed(video.with_sound(), lambda piece: play(referee, piece))
    referee.finish()
    run.stages = dict(watcher.stopwatch.seconds)
    run.slap_calls = [call for call in referee.calls if call.call in SLAP_CALLS]
    referee.close()
    return run


def speaking(job: Job, slap_calls: list[Call]) -> Run:
    """Plays the stretch around each slap at true speed, into a loudspeaker that only notes the time."""
    video, referee, _ = _open(job)
    run, heard = Run(), threading.Event()
    voice = Voice(output=NoLoudspeaker, on_first_sound=lambda _: heard.set())
    voice.prepare([seat.name for seat in job.seats])
    if not voice.wait_ready(_VOICE_WAIT_S):
        run.problem, slap_calls = voice.problem or "The voice was not ready in time.", []
    origin: float | None = None  # the wall clock at the video's time 0
    for piece in video.with_sound() if slap_calls else ():
        if any(call.t - _RUN_UP_S <= piece.t <= call.at + 0.05 for call in slap_calls):
            origin = time.perf_counter() - piece.t if origin is None else origin
            time.sleep(max(origin + piece.t - time.perf_counter(), 0))
        else:
            origin = None
        for call in play(referee, piece).calls:
            if call.call in SLAP_CALLS and origin is not None:
                heard.clear()
                voice.say(call)
                if heard.wait(_SOUND_WAIT_S):
                    run.first_sounds_s.append(time.perf_counter() - origin - call.t)
    voice.close()
    referee.close()
    run.peak_mb = _peak_mb()
    return run


def _open(job: Job) -> tuple[VideoFile, Referee, Watcher]:
    video, faces = VideoFile(job.video), Faces(load_deck(job.deck) if job.deck else None)
    watcher = Watcher(faces, job.seats or None)
    return video, Referee(video_setup(video, job.seats, {}), faces, watcher=watcher), watcher


def _timed(footage: Iterable[Frame | Sound], work: Callable[[Frame | Sound], object]) -> Run:
    run, cpu_start = Run(), time.process_time()
    start = last = time.perf_counter()
    for piece in footage:
        work(piece)
        if isinstance(piece, Frame):
            now = time.perf_counter()
            run.frames.append((piece.t, now - last))
            last = now
    run.seconds, run.cpu_seconds, run.peak_mb = last - start, time.process_time() - cpu_start, _peak_mb()
    return run


def _peak_mb() -> float:
    if sys.platform == "win32":
        return float(psutil.Process().memory_info().peak_wset / 1e6)
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
