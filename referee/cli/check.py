"""`referee check`: scores the referee on recordings with corrected logs."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError
from referee.cli.transcript import Transcript
from referee.evaluate.scoring import Score, Withheld


def check(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Corrected logs of filmed games, or saved moments.")],
    at_least: Annotated[
        float, typer.Option(metavar="PERCENT", help="Fail if fewer of the cards, or of the calls, are right.")
    ] = 0,
    deck: Annotated[Path | None, typer.Option(metavar="DIR", help="The deck, if not the one each log names.")] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=32, help="Replays at once: by default one a core, up to 4.")
    ] = None,
    without: Annotated[
        list[Withheld] | None, typer.Option(help="Do not tell the replays this, as on a first use. May be repeated.")
    ] = None,
) -> None:
    """Replay recorded games, and print each disagreement with their logs."""
    from referee.evaluate.checking import check_cases, find_cases

    if not 0 <= at_least <= 100:
        raise InputError(f"--at-least takes a percentage from 0 to 100, not {at_least:g}.")
    transcript, total = Transcript(), Score()
    with tempfile.TemporaryDirectory() as scratch:
        cases, warnings = find_cases(folder, deck, Path(scratch))
        for warning in warnings:
            transcript.warn(warning)
        for result in check_cases(cases, jobs, without or ()):
            transcript.warn(result.warning)
            print(f"{result.case.name}: {result.score}", *result.score.misses, sep="\n  ", flush=True)
            total += result.score
    print(f"all: {total}")
    shares = {"cards": total.cards, "calls": total.calls}
    if at_least and not any(share.total for share in shares.values()):
        raise InputError(f"The logs in {folder} hold no card and no call, so there is nothing to score.")
    if short := [f"{share.percent:.1f}% of {name}" for name, share in shares.items() if share.percent < at_least]:
        print(f"Failed: {' and '.join(short)} are right, and {at_least:g}% are asked for.")
        raise typer.Exit(1)
