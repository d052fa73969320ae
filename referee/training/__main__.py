"""`python -m referee.training`. Each command imports its own work, so that help and the simulator need no torch."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError, RefereeError
from referee.base.paths import MODELS
from referee.base.system import is_intel_mac, this_machine
from referee.training.sim import commands as simulator

app = typer.Typer(
    help="Rebuild and score the models, and film simulated games.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(simulator.app, name="sim", help="Film simulated games, and score the referee on them.")

Folder = Annotated[Path, typer.Argument(help="For the clips and the checkpoint. A stopped run goes on from it.")]
Speech = Annotated[Path, typer.Argument(help="A folder that holds stop/, other/ and children/.")]
Hands = Annotated[Path, typer.Argument(help="A folder of photos of the backs of hands, on a plain ground.")]
Count = Annotated[int, typer.Option(min=1)]
Clips = Annotated[int, typer.Option(min=2)]


@app.command()
def finder(
    folder: Folder,
    hands: Annotated[Path | None, typer.Option(exists=True, help="Mix in these photos, and camera faults.")] = None,
    seed: int = 0,
    scenes: Count = 36_000,
    steps: Count = 8000,
    out: Path = MODELS / "finder.onnx",
) -> None:
    """Draw scenes, and train the network that outlines cards."""
    from referee.training.finder.train import rebuild

    rebuild(folder, hands, seed, scenes, steps, out)


@app.command()
def arms(
    folder: Folder,
    hands: Hands,
    seed: int = 0,
    scenes: Clips = 36_000,
    steps: Count = 12_000,
    out: Path = MODELS / "arms.onnx",
) -> None:
    """Draw scenes, and train the network that finds arms."""
    from referee.training.arms.train import rebuild

    rebuild(folder, hands, seed, scenes, steps, out)


@app.command()
def moments(
    folder: Folder, hands: Hands, clips: Clips = 600, steps: Count = 6000, out: Path = MODELS / "moments.onnx"
) -> None:
    """Film short games, and train the network that notices cards, slaps and takes."""
    from referee.training.moments.train import rebuild

    rebuild(folder, hands, clips, steps, MODELS / "arms.onnx", out)


@app.command()
def order(
    folder: Folder, hands: Hands, clips: Clips = 1200, steps: Count = 7000, out: Path = MODELS / "order.onnx"
) -> None:
    """Film slaps, and train the network that says which hand was first."""
    from referee.training.order.train import rebuild

    rebuild(folder, hands, clips, steps, MODELS / "arms.onnx", out)


@app.command()
def evidence(folder: Folder, games: Count = 40, passes: Count = 1, out: Path = MODELS / "evidence.json") -> None:
    """Film other games, replay them, and fit the weights of the evidence."""
    from referee.training.evidence.fit import fit_weights

    fit_weights(folder, games, passes, out)


@app.command()
def tune(
    games: Annotated[Path, typer.Argument(help="A folder of reviewed games: logs with their videos.")],
    out: Annotated[Path, typer.Argument(help="The folder for the networks.")],
    steps: Count = 400,
    deck: Annotated[Path | None, typer.Option(help="The deck, if not the one that each log names.")] = None,
) -> None:
    """Train the arm, moments and order networks further on a family's own games."""
    from referee.training.tuning.train import tune

    tune(games, out, steps, deck)


@app.command()
def stop(
    speech: Speech,
    words: Annotated[list[Path], typer.Argument(help='Folders of recordings of anything but "stop".')],
    examples: Count = 90_000,
    steps: Count = 3200,
    seed: int = 0,
    out: Path = MODELS / "stop.onnx",
) -> None:
    """Train the network that hears "stop"."""
    from referee.training.stop.train import rebuild

    rebuild(speech, words, examples, steps, seed, out)


@app.command()
def voices(speech: Speech, out: Path = MODELS / "voices.npz") -> None:
    """Fit the model that tells voices apart."""
    from referee.training.stop.speakers import rebuild

    rebuild(speech, out)


@app.command()
def score_cards(seed: int = 1000, decks: Count = 50) -> None:
    """Score the finder and the classifier on new decks and tables."""
    from referee.training.finder.score import report

    report(seed, decks)


@app.command()
def score_arms(hands: Hands, tables: Count = 30, model: Path | None = None) -> None:
    """Score the arm network on photographed hands that it never trained on."""
    from referee.training.arms.score import report

    report(hands, tables, model)


@app.command()
def score_landmarks(games: Annotated[Path, typer.Argument(help="A folder of videos with their truth.")]) -> None:
    """Score MediaPipe alone, with the arm network lost at every slap."""
    from referee.training.evidence.score import report

    report(games)


@app.command()
def score_stop(speech: Speech) -> None:
    """Score the listener on speakers that training never heard."""
    from referee.training.stop.score import report

    report(speech)


@app.command()
def score_voices(speech: Speech, tables: Count = 56) -> None:
    """Score the telling of voices apart."""
    from referee.training.stop.speakers import report

    report(speech, tables)


@app.command()
def stop_samples(folder: Path) -> None:
    """Write the listener's test clips, in a voice that training never hears. Needs ffmpeg."""
    from referee.training.stop.samples import write_samples

    write_samples(folder)


def main() -> None:
    try:
        app()
    except ModuleNotFoundError as error:
        if error.name in ("torch", "ultralytics") and is_intel_mac(this_machine()):
            sys.exit("This command needs torch, which is no longer built for an Intel Mac.")
        sys.exit(f'This command needs {error.name}: pip install -e ".[training]". See models/README.md.')
    except (RefereeError, OSError) as error:
        print(f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | OSError) else 1)


if __name__ == "__main__":
    main()
