"""The files that `referee replay` writes. All are checked first, and all but the log come from the judged game."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from referee.base.errors import InputError, quote
from referee.base.files import holds
from referee.base.outputs import check_outputs
from referee.game.recap import recaps
from referee.log.file import GameLog
from referee.log.sources import named_sources
from referee.rules.seats import same_name
from referee.show import page
from referee.show.clips import StillsAt, typed_clips, typed_time

if TYPE_CHECKING:  # A log is judged without loading NumPy, OpenCV or PyAV.
    from referee.game.filmed import FilmedGame
    from referee.show.rendering import Rendering
    from referee.video.footage import Footage


@dataclass(frozen=True)
class Outputs:
    """Each is the option of its name, as it was given."""

    events: Path | None
    render: Path | None
    report: Path | None
    highlights: Path | None
    clips: tuple[str, ...]

    def check(self, inputs: Sequence[Path], deck: Path | None) -> None:
        report, files = self.report, {"--events": self.events, "--render": self.render, "--highlights": self.highlights}
        for path in inputs:
            for taken in (report, report and report / page.PAGE):
                check_outputs(path, files | {"--report": taken})
        if self.clips and not self.highlights:
            raise InputError("--clip chooses what --highlights shows. Give --highlights OUT.mp4 too.")
        if report:
            if deck and deck.resolve() in (report.resolve(), report.resolve().parent):
                raise InputError(f"--report {report} is inside the deck, which is for photos of cards alone.")
            page.check_folder(report)
        if self.highlights:
            from referee.show.highlights import check_highlights_path

            check_highlights_path(self.highlights)

    def check_clips_before_judging(self, names: Sequence[str]) -> None:
        """As far as that can be done, since a video takes minutes."""
        for text in self.clips if names else ():
            if typed_time(text) is None and not any(same_name(name, text.strip()) for name in names):
                raise InputError(f"--clip {quote(text)} is not a time, such as 1:04, or a player's name.")

    def footage_of(self, path: Path, log: GameLog, warn: Callable[[str], None]) -> "FilmedGame | None":
        """If any output needs it. A report can do without, but not at the cost of an earlier one's pictures."""
        is_needed = bool(self.render or self.highlights)
        if not (is_needed or (self.report and named_sources(path, log.header).videos)):
            return None
        from referee.game.filmed import FilmedGame

        try:
            filmed = FilmedGame(path, log)
        except InputError as error:
            earlier = self.report and self.report / page.PAGE
            if is_needed or (earlier and earlier.is_file() and holds(b"<img ")(earlier)):
                raise
            warn(f"The report has no pictures. {error}")
            return None
        self.check(filmed.sources.videos, None)
        if self.clips:
            typed_clips(recaps(log), self.clips)
        return filmed

    def rendering(self, footage: "Footage", warn: Callable[[str], None]) -> "AbstractContextManager[Rendering | None]":
        if not self.render:
            return nullcontext()
        from referee.show.rendering import Rendering  # with it come the voice and its downloader

        return closing(Rendering(self.render, footage.fps, warn))

    def show(
        self, log: GameLog, day: date, footage: "Footage | None", deck: Path | None, warn: Callable[[str], None]
    ) -> None:
        """Writes the report and the highlights."""
        from referee.show.report import report

        games = recaps(log)
        with ExitStack() as stack:
            stills_at: StillsAt = lambda _: ()  # noqa: E731
            if footage:
                from referee.review.stills import filmed_stills

                stills_at = stack.enter_context(filmed_stills(footage, deck, games))
            if self.report:
                page.save(self.report, report(log, games, day, stills_at))
            if self.highlights:
                from referee.show.highlights import write_highlights

                chosen = typed_clips(games, self.clips) if self.clips else None
                write_highlights(self.highlights, games, day, stills_at, warn, chosen)
