"""Rebuilds the moments and order networks and the scales: `python -m referee.training.moments --help`."""

from pathlib import Path
from typing import Annotated

import typer

from referee.base.paths import MODELS

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
Folder = Annotated[Path, typer.Argument(help="For the clips and the checkpoint. A stopped run goes on from it.")]


@app.command()
def network(
    folder: Folder,
    lessons: Annotated[int, typer.Option(min=2)] = 490,
    steps: Annotated[int, typer.Option(min=1)] = 4500,
    out: Path = MODELS / "moments.onnx",
) -> None:
    """Film short games, and train the network that notices cards, slaps and takes."""
    from referee.training.moments.lessons import FIRST_SEED
    from referee.training.moments.train import train

    folder.mkdir(parents=True, exist_ok=True)
    train(folder, list(range(FIRST_SEED, FIRST_SEED + lessons)), steps, MODELS / "arms.onnx", out)


@app.command()
def order(
    folder: Folder,
    drills: Annotated[int, typer.Option(min=2)] = 600,
    steps: Annotated[int, typer.Option(min=1)] = 4500,
    out: Path = MODELS / "order.onnx",
) -> None:
    """Film slaps, and train the network that says which hand was first."""
    from referee.training.order.drills import FIRST_SEED
    from referee.training.order.train import train

    folder.mkdir(parents=True, exist_ok=True)
    train(folder, list(range(FIRST_SEED, FIRST_SEED + drills)), steps, MODELS / "arms.onnx", out)


@app.command()
def scales(
    folder: Folder,
    games: Annotated[int, typer.Option(min=1)] = 40,
    passes: Annotated[int, typer.Option(min=1)] = 1,
    out: Path = MODELS / "scales.json",
) -> None:
    """Film other games, replay them, and fit the weights of the evidence."""
    from referee.training.moments.weights import fit_scales

    fit_scales(folder, games, passes, out)


if __name__ == "__main__":
    app()
