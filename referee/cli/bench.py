"""`referee bench`: how fast the referee is on this machine, against decoding alone and against MediaPipe alone."""

from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table

from referee.base.paths import BUILTIN_DECK, DEMO
from referee.cli.options import DeckOption, PlayersOption, seats_of

if TYPE_CHECKING:
    from referee.evaluate.bench import Run

_SLOWEST = 5


def bench(
    video: Annotated[Path | None, typer.Argument(metavar="[VIDEO]", help="Without it, the demo game.")] = None,
    deck: DeckOption = None,
    players: PlayersOption = None,
) -> None:
    """Time one clip three ways: decoding alone, MediaPipe on every frame, and the referee."""
    from referee.cards.deck.folder import load_deck
    from referee.evaluate import bench as ways
    from referee.log.file import read_log
    from referee.video.file import VideoFile

    seats = seats_of(players)
    if video is None:
        video, deck = DEMO / "game.mp4", deck or BUILTIN_DECK
        seats = seats or read_log(DEMO / "setup.jsonl").setup.seats
    VideoFile(video)  # bad input is refused before anything slow
    if deck:
        load_deck(deck)
    job, console = ways.Job(video, deck, seats), Console(highlight=False, markup=False)
    with console.status("Decoding alone") as status:
        limit = ways.in_new_process(ways.decoding, job)
        status.update("MediaPipe on every frame")
        baseline = ways.in_new_process(ways.baseline, job)
        status.update("The referee")
        referee = ways.in_new_process(ways.refereeing, job)
        status.update("The slaps again, at true speed and with the voice")
        spoken = ways.in_new_process(ways.speaking, job, referee.slap_calls)
    console.print(_runs({"Decoding alone": limit, "MediaPipe, 4 hands": baseline, "Referee": referee}))
    console.print(f"The referee is {baseline.seconds / referee.seconds:.1f} times as fast as the baseline.")
    console.print(f"It takes {referee.seconds / limit.seconds:.1f} times as long as decoding alone.")
    console.print(_stages(referee))
    slowest = sorted(referee.frames, key=lambda frame: -frame[1])[:_SLOWEST]
    console.print("Slowest frames: " + ", ".join(f"{seconds * 1000:.0f} ms at {t:.2f} s" for t, seconds in slowest))
    console.print(_first_sound(spoken))


def _runs(runs: "dict[str, Run]") -> Table:
    table = Table("", "ms a frame", "CPU ms a frame", "Frames a second", "Peak MB")
    for name, run in runs.items():
        each_ms, cpu_ms = (seconds * 1000 / len(run.frames) for seconds in (run.seconds, run.cpu_seconds))
        table.add_row(name, f"{each_ms:.2f}", f"{cpu_ms:.2f}", f"{1000 / each_ms:.0f}", f"{run.peak_mb:.0f}")
    return table


def _stages(run: "Run") -> Table:
    table = Table("Stage", "ms a frame", "Share")
    stages = {**run.stages, "decoding, sound and rules": run.seconds - sum(run.stages.values())}
    for name, seconds in sorted(stages.items(), key=lambda stage: -stage[1]):
        table.add_row(name, f"{seconds * 1000 / len(run.frames):.2f}", f"{seconds / run.seconds:.0%}")
    return table


def _first_sound(run: "Run") -> str:
    if not (delays := run.first_sounds_s):
        return f"Touch to first sound: not measured. {run.problem or 'The clip has no slap.'}"
    return (
        f"Touch to first sound, over {len(delays)} slaps: median {median(delays) * 1000:.0f} ms, "
        f"worst {max(delays) * 1000:.0f} ms. Peak with the voice: {run.peak_mb:.0f} MB."
    )
