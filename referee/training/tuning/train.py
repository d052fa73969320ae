"""Trains each network a little on a family's games, while holding it near what it said before."""

import copy
import math
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from referee.base.arrays import Floats
from referee.base.errors import InputError
from referee.base.paths import MODELS
from referee.evaluate.checking import find_cases
from referee.evaluate.scoring import Score
from referee.log.sources import fingerprint
from referee.training.arms import train as arms
from referee.training.arms.network import ArmNet
from referee.training.common.train_loop import DEVICE, Batch, forward, in_own_process, train_loop
from referee.training.moments import train as moments
from referee.training.moments.network import MomentsNet, OneShot
from referee.training.order import train as order
from referee.training.order.network import OrderNet
from referee.training.tuning import games
from referee.training.tuning.weights import load_arms, load_linear
from referee.vision.closeup.maps import Layer, network_input

_NETWORKS = ("arms.onnx", "moments.onnx", "order.onnx")
_KEPT_OUT_SHARE = 1 / 6
_RATE = 2e-4
_PICTURES = 16  # in a batch
_HOLD = 0.5  # the weight of straying from what the shipped network says
# Which of each trainer's losses a log can teach. It does not say where a card lay, nor which hand was used.
_MOMENTS_TAUGHT = (1,) * 9 + (0, 0, 0, 0, 0, 1)
_ORDER_TAUGHT = (1, 1, 1, 0, 0, 1, 0, 0, 0)


def tune(folder: Path, out: Path, steps: int, deck: Path | None) -> None:
    """`out` gets the networks only if they do no worse on the games that were kept out."""
    cases, warnings = find_cases(folder, deck)
    print(*warnings, sep="\n", end="\n" * bool(warnings))
    # By the footage, so that two logs of one game are never on both sides.
    prints = {case: fingerprint(case.video) for case in cases}
    if len(filmed := sorted(set(prints.values()))) < 2:
        raise InputError(f"{folder} holds one game. Tuning needs another, to be scored on.")
    kept_out = [case for case in cases if prints[case] in filmed[: math.ceil(_KEPT_OUT_SHARE * len(filmed))]]
    seen = [in_own_process(games.close_ups, case) for case in cases if case not in kept_out]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        _tune_arms([in_own_process(games.arm_examples, game) for game in seen], steps // 3 + 1, work)
        clips, views = zip(
            *(in_own_process(games.sector_examples, game, work / "arms.onnx") for game in seen), strict=True
        )
        _tune_moments(clips, steps, work)
        _tune_order([order.View(*view) for game in views for view in game], steps, work)
        before, after = (in_own_process(games.scored, kept_out, networks) for networks in (None, work))
        print(f"Kept out: {', '.join(case.name for case in kept_out)}\nBefore: {before}\nAfter: {after}")
        if _faults(after) > _faults(before):
            print("The shipped networks did better, so nothing was written.")
            return
        out.mkdir(parents=True, exist_ok=True)
        for name in _NETWORKS:
            shutil.copy(work / name, out)
    print(f"Written to {out}.")


def _faults(score: Score) -> tuple[int, int]:
    return score.blunders, sum(each.total - each.right for each in (score.cards, score.calls))


def _tune_arms(examples: Sequence[tuple[Floats, Floats]], steps: int, work: Path) -> None:
    pairs, labels = (np.concatenate([each for each in part if len(each)]) for part in zip(*examples, strict=True))

    def batch_of(rng: Generator) -> Batch:
        chosen, turns = rng.integers(len(pairs), size=_PICTURES), int(rng.integers(4))
        pictures = np.array([network_input(pair[..., :3].copy(), pair[..., 3:].copy()) for pair in pairs[chosen]])
        arrays = {"pictures": pictures, "labels": labels[chosen]}
        return {name: torch.from_numpy(array).rot90(turns, (-2, -1)) for name, array in arrays.items()}

    def losses(net: ArmNet, batch: Batch) -> Tensor:
        odds, known = forward(net.eval(), batch["pictures"])[:, Layer.ARM].float(), batch["labels"] != games.UNKNOWN
        return functional.binary_cross_entropy_with_logits(odds[known], batch["labels"][known].float())[None]

    net, pictures = ArmNet(), torch.cat([batch_of(np.random.default_rng(each))["pictures"] for each in range(8)])
    load_arms(net, MODELS / "arms.onnx", pictures)
    _train(net, "pictures", batch_of, losses, (6,), steps, work / "arms")
    arms.export(net, pictures, work, work / "arms.onnx")


def _tune_moments(clips: Sequence[dict[str, Floats]], steps: int, work: Path) -> None:
    net, tensors = MomentsNet(), moments.long_enough(clips)
    load_linear(OneShot(net), MODELS / "moments.onnx", OneShot.example())
    _train(
        net,
        "shots",
        lambda rng: moments.batch_of(tensors, rng, True),
        moments.losses_of,
        _MOMENTS_TAUGHT,
        steps,
        work / "moments",
    )
    moments.export(net, work / "moments.onnx")


def _tune_order(views: list[order.View], steps: int, work: Path) -> None:
    net = OrderNet()
    load_linear(net, MODELS / "order.onnx", order.EXAMPLE)
    _train(
        net,
        "given",
        lambda rng: order.batch_of(views, rng, True),
        order.losses_of,
        _ORDER_TAUGHT,
        steps,
        work / "order",
    )
    order.export(net, work / "order.onnx")


def _train(
    net: nn.Module,
    given: str,
    batch_of: Callable[[Generator], Batch],
    losses_of: Callable[[Any, Batch], Tensor],
    taught: Sequence[float],
    steps: int,
    folder: Path,
) -> None:
    """`given` names the batch's input, and `taught` has a weight for each of the losses."""
    shipped, said = copy.deepcopy(net).to(DEVICE).eval(), list[Any]()
    hook = net.register_forward_hook(lambda _, __, outputs: said.append(outputs))

    def losses(net: nn.Module, batch: Batch) -> Tensor:
        each = losses_of(net, batch)
        with torch.no_grad():
            before = forward(shipped, batch[given])
        pairs = zip(said.pop(), before, strict=True) if isinstance(before, tuple) else [(said.pop(), before)]
        strayed = sum(functional.smooth_l1_loss(new.float(), old.float()) for new, old in pairs)
        return torch.stack([each @ each.new_tensor(taught), _HOLD * strayed])

    folder.mkdir()
    train_loop(net, [], batch_of, losses, [], steps, folder, _RATE)
    hook.remove()
