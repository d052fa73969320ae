"""`referee replay`: judges a video, or a log again."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError
from referee.base.outputs import check_outputs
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
from referee.cli.transcript import Transcript
from referee.game.opening import open_referee, video_setup
from referee.game.playback import play_through
from referee.game.replay import changed_log, judge_log
from referee.log.file import GameLog, is_log
from referee.log.sources import Sources
from referee.rules.calls import LAST_WORDS_S, Call
from referee.rules.labels import is_untold
from referee.rules.seats import Seat
from referee.show.report import PAGE, Report

_VOICE_WAIT_S = 120.0  # long enough to download the voice on a slow line


def replay(
    source: Annotated[Path, typer.Argument(metavar="VIDEO|LOG", help="A video of a game, or its log.")],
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
        Path | None, typer.Option(metavar="DIR", help="Write a page with every call and its photo finish.")
    ] = None,
    highlights: Annotated[
        Path | None,
        typer.Option(metavar="OUT.mp4", help="Write the closest slaps in slow motion, with reaction times."),
    ] = None,
    speed: SpeedOption = None,
    speak: Annotated[bool, typer.Option("--speak", help="Play at true speed, with the calls aloud.")] = False,
    mute: MuteOption = False,
    language: LanguageOption = None,
) -> None:
    """Referee a video of a game, or judge a game log again."""
    speak_language(language)
    seats, rules = seats_of(players), rules_of(rule)
    videos, speed = (source, *(more or ())), speed_of(speed)
    for path in videos:
        for taken in (report, report and report / PAGE):
            check_outputs(path, {"--events": events, "--render": render, "--report": taken, "--highlights": highlights})
    if deck and report and deck.resolve() in (report.resolve(), report.resolve().parent):
        raise InputError(f"--report {report} is inside the deck, where its pictures would be taken for cards.")
    if not any(map(is_log, videos)):
        sources = Sources(videos, deck, speed)
        _replay_video(sources, seats, rules, events, render, report, highlights, speak=speak, mute=mute)
    elif more:
        raise InputError(f"{next(filter(is_log, videos))} is a game log, and only videos can be joined into one game.")
    elif speed:
        raise InputError(f"--speed is for a video, and {source} is a game log, whose times are settled.")
    elif render or highlights:
        with _films_of_log(source, changed_log(source, seats, rules), render, highlights, events):
            _replay_log(source, seats, rules, events, report, speak=speak, mute=mute)
    else:
        _replay_log(source, seats, rules, events, report, speak=speak, mute=mute)


@contextmanager
def _films_of_log(
    source: Path, log: GameLog, render: Path | None, highlights: Path | None, events: Path | None
) -> Iterator[None]:
    """Checks what they need on entering, and writes them on leaving."""
    from referee.game.filmed import FilmedGame, Retelling
    from referee.review.clips import film_highlights
    from referee.show.highlights import check_highlights_path
    from referee.show.rendering import Rendering
    from referee.vision.view import View

    filmed = FilmedGame(source, log)
    footage, transcript = filmed.footage, Transcript(filmed.footage.duration_s)
    for video in filmed.sources.videos:
        check_outputs(video, {"--events": events, "--render": render, "--highlights": highlights})
    if highlights:
        check_highlights_path(highlights)
    rendering = Rendering(render, footage.fps, transcript.warn) if render else None
    yield
    if rendering:
        with closing(rendering), transcript:
            retelling = Retelling(log)
            for step in retelling.play(footage.with_sound()):
                rendering.add(step, View(), retelling.game.state)
                if step.frame:
                    transcript.reach(step.frame.t)
        transcript.warn(footage.warning)
    if highlights:
        transcript.warn(film_highlights(highlights, footage, filmed.deck, filmed.game.history(), filmed.game.state))


def _replay_log(
    source: Path,
    seats: tuple[Seat, ...],
    rules: Mapping[str, object],
    events: Path | None,
    report: Path | None,
    *,
    speak: bool,
    mute: bool,
) -> None:
    page = Report(report, source.name) if report else None
    game, warnings = judge_log(source, seats, rules, events)
    transcript = Transcript()
    for warning in warnings:
        transcript.warn(warning)
    if speak:
        with closing(_Announcer((player.name for player in game.state.players), transcript, mute=mute)) as announcer:
            for call in game.calls:
                announcer.announce(call.at, [call])
                transcript.calls([call])
            announcer.finish()
    else:
        transcript.calls(game.calls)
    transcript.counts(game.state)
    if page:
        page.write(game.state, game.calls, game.history())


def _replay_video(
    sources: Sources,
    seats: tuple[Seat, ...],
    rules: Mapping[str, object],
    events: Path | None,
    render: Path | None,
    report: Path | None,
    highlights: Path | None,
    *,
    speak: bool,
    mute: bool,
) -> None:
    from referee.game.filmed import slow_motion_warning
    from referee.review.clips import film_highlights
    from referee.show.highlights import check_highlights_path
    from referee.show.rendering import Rendering
    from referee.video.footage import Footage

    source, deck, video = sources.videos[0], sources.deck, Footage(sources.videos, sources.speed)
    if highlights:
        check_highlights_path(highlights)
    setup = video_setup(video, seats, rules)
    transcript = Transcript(video.duration_s)
    with ExitStack() as stack:
        rendering = stack.enter_context(closing(Rendering(render, video.fps, transcript.warn))) if render else None
        page = Report(report, source.name) if report else None
        referee = open_referee(setup, deck, events, transcript.warn, sources.videos, sources.speed)
        stack.callback(referee.close)
        names = [seat.name for seat in seats]
        announcer = stack.enter_context(closing(_Announcer(names, transcript, mute=mute))) if speak else None
        stack.enter_context(transcript)
        for step in play_through(referee, video.with_sound() if setup.listening else video):
            if announcer:
                announcer.announce(referee.now, step.calls)
            transcript.reach(referee.now)
            transcript.calls(step.calls)
            for finish in referee.pop_finishes():
                if page:
                    page.add_finish(finish, referee.state)
            if rendering:
                rendering.add(step, referee.view, referee.state)
        if announcer:
            announcer.finish()
    transcript.warn(video.warning)
    transcript.warn(None if sources.speed else slow_motion_warning(referee.history()))
    if untold := sum(map(is_untold, referee.untold_faces)):
        transcript.warn(
            f"Faces with no name: {untold}. A Thief or a Muncher among them was not called. "
            "`referee deck learn` makes a deck from the video, in which to name them."
        )
    transcript.counts(referee.state)
    if page:
        page.write(referee.state, referee.calls, referee.history())
    if highlights:
        transcript.warn(film_highlights(highlights, video, deck, referee.history(), referee.state))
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
