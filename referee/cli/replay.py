"""`referee replay`: judges a video, or a log again, or sums up a folder of logs."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.base.errors import InputError
from referee.cli.options import (
    DeckOption,
    EventsOption,
    LanguageOption,
    MuteOption,
    PlayersOption,
    RuleOption,
    SpeedOption,
    rules_of,
    seats_of,
    speak_language,
    speed_of,
)
from referee.cli.replay_outputs import Outputs
from referee.cli.term import sum_up
from referee.cli.transcript import Transcript
from referee.game.dates import filmed_on, played_on
from referee.game.opening import open_referee, video_setup
from referee.game.playback import play_through
from referee.game.replay import changed_log, deck_warning, judge_log
from referee.log.file import GameLog, is_log
from referee.log.sources import Sources
from referee.rules.calls import LAST_WORDS_S, Call
from referee.rules.labels import is_untold
from referee.rules.seats import Seat

if TYPE_CHECKING:  # A log is judged without loading NumPy, OpenCV or PyAV.
    from referee.show.rendering import Rendering
    from referee.video.footage import Footage

_VOICE_WAIT_S = 120.0  # long enough to download the voice on a slow line


def replay(
    source: Annotated[
        Path, typer.Argument(metavar="VIDEO|LOG|FOLDER", help="A video of a game, its log, or a folder of logs.")
    ],
    more: Annotated[
        list[Path] | None, typer.Argument(metavar="[VIDEO]...", help="The game's further files, in order.")
    ] = None,
    deck: DeckOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    events: EventsOption = None,
    render: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Write the video with the calls drawn on it and spoken.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a page with the places and best plays, or a folder's standings."),
    ] = None,
    highlights: Annotated[
        Path | None,
        typer.Option(metavar="OUT.mp4", help="Write everybody's best play and the closest slaps in slow motion."),
    ] = None,
    clip: Annotated[
        list[str] | None,
        typer.Option(metavar="TIME|NAME", help="Choose a highlight: the slap at 1:04, or a player's best. Repeatable."),
    ] = None,
    speed: SpeedOption = None,
    learnt: Annotated[
        bool, typer.Option("--learnt", help="Use what was learnt at the table where you played last.")
    ] = False,
    speak: Annotated[bool, typer.Option("--speak", help="Play at true speed, with the calls aloud.")] = False,
    mute: MuteOption = False,
    language: LanguageOption = None,
) -> None:
    """Referee a video of a game, judge a game log again, or give the standings of a folder of logs."""
    speak_language(language)
    seats, rules = seats_of(players), rules_of(rule)
    videos, speed = (source, *(more or ())), speed_of(speed)
    outputs = Outputs(events, render, report, highlights, tuple(clip or ()))
    if os.path.isdir(source) and not more:  # noqa: PTH112
        of_one_game = {"--deck": deck, "--players": players, "--rule": rule, "--speed": speed, "--speak": speak}
        of_one_game |= {"--events": events, "--render": render, "--highlights": highlights, "--clip": clip}
        of_one_game |= {"--learnt": learnt}
        if option := next((option for option, value in of_one_game.items() if value), None):
            raise InputError(f"{option} is for one game, and {source} is a folder.")
        sum_up(source, report)
        return
    outputs.check(videos, deck)
    if not any(map(is_log, videos)):
        _replay_video(Sources(videos, deck, speed), seats, rules, outputs, learnt=learnt, speak=speak, mute=mute)
    elif more:
        raise InputError(f"{next(filter(is_log, videos))} is a game log, and only videos can be joined into one game.")
    elif speed:
        raise InputError(f"--speed is for a video, and {source} is a game log, whose times are settled.")
    elif learnt:
        raise InputError(f"--learnt is for a video, and {source} is a game log, which says what was used.")
    else:
        _replay_log(source, deck, seats, rules, outputs, speak=speak, mute=mute)


def _replay_log(
    source: Path,
    deck: Path | None,
    seats: tuple[Seat, ...],
    rules: Mapping[str, object],
    outputs: Outputs,
    *,
    speak: bool,
    mute: bool,
) -> None:
    log, transcript = changed_log(source, seats, rules), Transcript()
    transcript.warn(deck_warning(source, log, deck) if deck else None)
    filmed = outputs.footage_of(source, log, transcript.warn)
    with outputs.rendering(filmed.footage, transcript.warn) if filmed else nullcontext() as rendering:
        game, warnings = judge_log(source, seats, rules, outputs.events)
        for warning in warnings:
            transcript.warn(warning)
        if speak:
            names = (player.name for player in game.state.players)
            with closing(_Announcer(names, transcript, mute=mute)) as announcer:
                for call in game.calls:
                    announcer.announce(call.at, [call])
                    transcript.calls([call])
                announcer.finish()
        else:
            transcript.calls(game.calls)
        transcript.counts(game.state)
        if filmed and rendering:
            _render_log(log, filmed.footage, rendering)
    if outputs.report or outputs.highlights:
        footage, own_deck = (filmed.footage, filmed.deck) if filmed else (None, None)
        outputs.show(log, played_on(source, log.header), footage, own_deck, transcript.warn)


def _render_log(log: GameLog, footage: "Footage", rendering: "Rendering") -> None:
    from referee.show.rendering import render_corrected

    with Transcript(footage.duration_s) as transcript:
        for t in render_corrected(log, footage, rendering):
            transcript.reach(t)
    transcript.warn(footage.warning)


def _replay_video(
    sources: Sources,
    seats: tuple[Seat, ...],
    rules: Mapping[str, object],
    outputs: Outputs,
    *,
    learnt: bool,
    speak: bool,
    mute: bool,
) -> None:
    from referee.game import taught
    from referee.game.filmed import slow_motion_warning
    from referee.video.footage import Footage

    video, names = Footage(sources.videos, sources.speed), [seat.name for seat in seats]
    outputs.check_clips_before_judging(names)
    setup = video_setup(video, seats, rules)
    transcript = Transcript(video.duration_s)
    with ExitStack() as stack:
        rendering = stack.enter_context(outputs.rendering(video, transcript.warn))
        referee = open_referee(setup, sources.deck, outputs.events, transcript.warn, sources.videos, sources.speed)
        stack.callback(referee.close)
        if learnt:
            calibrations = [each for path in taught.paths()[:1] for each in taught.read(path).calibrations]
            transcript.warn(None if calibrations else "No table has taught anything that beats the shipped weights.")
            for each in calibrations:
                referee.recall(each)
        announcer = stack.enter_context(closing(_Announcer(names, transcript, mute=mute))) if speak else None
        stack.enter_context(transcript)
        for step in play_through(referee, video.with_sound() if setup.listening else video):
            if announcer:
                announcer.announce(referee.now, step.calls)
            transcript.reach(referee.now)
            transcript.calls(step.calls)
            if rendering:
                rendering.add(step, referee.view, referee.state)
        if announcer:
            announcer.finish()
    transcript.warn(video.warning)
    transcript.warn(None if sources.speed else slow_motion_warning(referee.history()))
    presumed = {each.face: each.label for each in referee.state.face_guesses if each.presumed}
    if presumed:
        faces = ", ".join(f"{face} as {label}" for face, label in presumed.items())
        transcript.warn(f"The table played {faces}, and once that was plain so did the referee.")
    if untold := sum(is_untold(face) and face not in presumed for face in referee.untold_faces):
        transcript.warn(
            f"Faces with no name: {untold}. A Thief or a Muncher among them was not called. "
            "`referee deck learn` makes a deck from the video, in which to name them."
        )
    transcript.counts(referee.state)
    if outputs.report or outputs.highlights:
        outputs.show(referee.as_log(), filmed_on(sources.videos[0]), video, sources.deck, transcript.warn)
    if referee.log_problem:
        raise InputError(referee.log_problem)


class _Announcer:
    """Holds a replay to true speed, and says its calls."""

    def __init__(self, names: Iterable[str], transcript: Transcript, *, mute: bool) -> None:
        from referee.sound.voice import Voice

        self._voice = None if mute else Voice(on_problem=transcript.warn)
        if self._voice:
            self._voice.prepare(names)
            self._voice.wait_ready(_VOICE_WAIT_S)
        self._started_s = time.monotonic()

    def announce(self, t: float, calls: list[Call]) -> None:
        time.sleep(max(0.0, self._started_s + t - time.monotonic()))
        for call in calls:
            if self._voice:
                self._voice.say(call)

    def finish(self) -> None:
        if self._voice:
            self._voice.close(LAST_WORDS_S)

    def close(self) -> None:
        if self._voice:
            self._voice.close()
