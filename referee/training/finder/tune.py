"""Fine-tunes the card finder on what `referee export` wrote, and scores it before and after on the games kept out."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator

from referee.base.arrays import Image, Points
from referee.base.errors import InputError, RefereeError
from referee.base.files import write_whole
from referee.cards.find.finder import FINDER_MODEL, CardFinder
from referee.cards.find.outline import centre_and_width, filled, moved, overlap, placement, resample
from referee.cards.find.photo import read_photo
from referee.training.finder.network import Loss, build, exported
from referee.training.finder.scenes import MASK_PX, SIDE_PX, Scene, make_scenes
from referee.training.finder.train import batch_of

_RATE = 1e-4  # the shipped network has no batch norm left to keep a larger one in check
_OWN_SCENES, _DRAWN_SCENES = (
    1000,
    1000,
)  # half are drawn as in the first training, so that other decks are not forgotten
_WIDTHS_PX = (32, 56)  # of a card, as the finder is shown it in play
_WHOLE = 0.85  # of a card must be in a scene for it to count
_FOUND, _SAME_CARD = 0.85, 0.45  # overlaps


class Example(NamedTuple):
    """The first outline is the top card's."""

    image: Image
    outlines: list[Points]


class Score(NamedTuple):
    found: int
    cards: int
    overlap: float
    false: int

    def __str__(self) -> str:
        return (
            f"{self.found} of {self.cards} top cards found, mean overlap {self.overlap:.3f}, {self.false} false finds"
        )

    @property
    def net(self) -> int:
        return self.found - self.false


def read_examples(dataset: Path, split: str) -> list[Example]:
    examples = []
    for path in sorted((dataset / "images" / split).glob("*.jpg")):
        image, labels = read_photo(path).image, dataset / "labels" / split / f"{path.stem}.txt"
        try:
            rows = [np.array(line.split()[1:], np.float32).reshape(-1, 2) for line in labels.read_text().splitlines()]
        except (OSError, ValueError) as error:
            raise InputError(f"{labels} cannot be read as outlines: {error}.") from None
        if outlines := [row * image.shape[1::-1] - 0.5 for row in rows if len(row)]:
            examples.append(Example(image, outlines))
    if not examples:
        raise InputError(f"{dataset} has no pictures in images/{split}. `referee export` needs two games or more.")
    return examples


def score(model: Path, examples: list[Example]) -> Score:
    finder, overlaps, false = CardFinder(model), [], 0
    for image, outlines in examples:
        finds = finder.find(image, centre_and_width(outlines[0])[1])
        overlaps.append(max((overlap(find.outline, outlines[0]) for find in finds), default=0))
        false += sum(all(overlap(find.outline, outline) < _SAME_CARD for outline in outlines) for find in finds)
    return Score(sum(each > _FOUND for each in overlaps), len(examples), float(np.mean(overlaps)), false)


def tune(examples: list[Example], steps: int, seed: int, out: Path) -> None:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    scenes = [_scene(rng, examples[number % len(examples)]) for number in range(_OWN_SCENES)]
    scenes += make_scenes(seed, _DRAWN_SCENES)
    model = _from_onnx(FINDER_MODEL).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    criterion, optimiser = Loss(model), torch.optim.AdamW(weights, weight_decay=0)
    for step in range(1, steps + 1):
        batch = batch_of(rng, scenes)
        loss = criterion(model(batch["img"]), batch)[0].sum() / len(batch["img"])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 10)
        optimiser.param_groups[0]["lr"] = _RATE * min(step / 20, 1 - (step - 1) / steps)
        optimiser.step()
        if step % 50 == 0:
            print(f"step {step} of {steps}", flush=True)
    write_whole(out, exported(model))


def _from_onnx(path: Path) -> Any:
    """The exported network keeps each weight under its own name, with the batch norms folded in."""
    model = build().eval().fuse(verbose=False)
    saved = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(str(path)).graph.initializer}
    model.load_state_dict({name: torch.tensor(saved[name]) for name in model.state_dict()})
    for name, weight in model.named_parameters():
        weight.requires_grad_(".dfl." not in name)
    return model


def _scene(rng: Generator, example: Example) -> Scene:
    centre, width_px = centre_and_width(example.outlines[0])
    x, y = centre + rng.normal(0, 0.25 * width_px, 2)
    to_image = placement((x, y), width_px / rng.uniform(*_WIDTHS_PX), rng.uniform(0, 2 * np.pi))
    to_image = to_image @ placement(((1 - SIDE_PX) / 2,) * 2, 1)
    boxes, masks = [], []
    for outline in example.outlines:
        placed = moved(outline, np.linalg.inv(to_image))
        inside = filled(placed, SIDE_PX, SIDE_PX)
        if inside.sum() > _WHOLE * cv2.contourArea(placed):
            boxes.append(np.clip(np.hstack([placed.min(0), placed.max(0)]) + 0.5, 0, SIDE_PX) / SIDE_PX)
            masks.append(cv2.resize(inside * np.uint8(255), (MASK_PX, MASK_PX), interpolation=cv2.INTER_AREA))
    image = resample(example.image, to_image, (SIDE_PX, SIDE_PX))
    return Scene(
        image, np.array(boxes, np.float32).reshape(-1, 4), np.array(masks, np.uint8).reshape(-1, MASK_PX, MASK_PX)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("out", type=Path, help="a new file for the weights, such as our-finder.onnx")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    try:
        if options.out.exists() or not options.out.parent.is_dir():
            raise InputError(f"{options.out} must be a new file, in a folder that exists.")
        taught, kept_out = (read_examples(options.dataset, split) for split in ("train", "val"))
        before = score(FINDER_MODEL, kept_out)
    except RefereeError as error:
        parser.error(str(error))
    print(f"Before, on the games kept out: {before}", flush=True)
    tune(taught, options.steps, options.seed, options.out)
    after = score(options.out, kept_out)
    print(f"After, on the games kept out: {after}")
    if after.net > before.net:
        print(f"It is better. To play with it, set REFEREE_FINDER to {options.out.absolute()}")
    else:
        print("It finds no more cards than the finder that you have. Keep that one, or export more games.")
