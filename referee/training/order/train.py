"""Trains the order network from a seed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from referee.base.arrays import Floats
from referee.training.common.cache import cache_folder
from referee.training.common.clip_folders import ClipFolders, clip_folders
from referee.training.common.train_loop import Batch, forward, in_own_process, train_loop
from referee.training.moments.augment import MIRROR, augment, mirror, parts
from referee.training.moments.dataset import LEVELS, near_sectors
from referee.training.order.clips import LATEST_S, film_clip, seeds_of
from referee.training.order.dataset import watch_clip
from referee.training.order.network import OrderNet
from referee.vision.closeup.flow import FLOW_CELLS, Flow
from referee.vision.closeup.heads import LAG_UNIT_S
from referee.vision.closeup.sectors import FEATURES, SECTORS, STRIP, Cell, Vote
from referee.vision.slap.order import AFTER_S, INPUTS, SHOTS, Head, window

EXAMPLE = torch.zeros(1, SHOTS, SECTORS, INPUTS)
_SLAPS = 32  # in a batch
_CHECKED_SHARE = 0.03  # of the clips are not trained on
_MISTIMED_S = 0.03  # the moments network's usual error in the time of a slap
_MISTAKEN = 0.27  # of slaps are timed by a later hand, or by a hover
_HOVER_S = (0.09, 0.16)  # between these, a moment may or may not be that of the touch which follows it
_SOONEST_S = 0.2  # after which a verdict is wanted
_TOUCH_S = 0.012  # how sharply a touch is timed


class View(NamedTuple):
    """As `watch_slap` gives it."""

    rows: Floats
    ages_s: Floats
    touches: Floats


def _load(folders: ClipFolders, seeds: list[int]) -> list[View]:
    views = []
    for seed in seeds:
        arrays = folders.seen(seed)
        views += [View(*arrays[start : start + 3]) for start in range(0, len(arrays), 3)]
    return [view for view in views if np.any(np.abs(view.ages_s) < _SOONEST_S / 2)]


def _example(view: View, rng: Generator, augmented: bool) -> Batch:
    late_s = rng.normal(0, _MISTIMED_S)
    if len(view.touches) and rng.random() < _MISTAKEN:
        late_s += min(view.touches[-1, 1], LATEST_S) if rng.random() < 0.45 else -rng.uniform(0.1, 0.3)
    from_s, until_s = rng.uniform(-1, -0.15), rng.uniform(_SOONEST_S, AFTER_S + 0.05)
    shot = (from_s < view.ages_s - late_s) & (view.ages_s - late_s < until_s)
    given = torch.from_numpy(window(view.rows[shot], view.ages_s[shot] - late_s))
    answers = _answers(view.touches, given[:, :1, -2].numpy() * AFTER_S + late_s, late_s)
    given = given.bfloat16()
    given[..., :-2] /= LEVELS
    batch = {name: torch.from_numpy(values).float() for name, values in answers.items()}
    if augmented and rng.random() < 0.5:
        batch, given = {name: values[MIRROR] for name, values in batch.items()}, given[:, MIRROR]
        mirror(given[..., :FEATURES])
        cells, votes = _flows(given)
        cells[:] = cells.flip(-1)
        cells[:, :, Flow.ACROSS] *= -1
        votes[..., Flow.ACROSS] *= -1
        batch["left"] = 1 - batch["left"]
    if augmented:
        _augment(given[given[:, 0, -1].argmax() :], rng)
    return batch | {"given": given}


def _answers(touches: Floats, ages_s: Floats, late_s: float) -> dict[str, Floats]:
    """Each has a row for each sector. A slap that comes well after the time asked about is not that moment's."""
    clocks, lags_s, lefts = touches.T if len(touches) else np.zeros((3, 1))
    near = np.array([near_sectors(clock) for clock in clocks]) * bool(len(touches))
    whose, touched = near.argmax(0), np.minimum(1.4 * near.max(0), 1)
    slapped = np.interp(-late_s, _HOVER_S, (1, 0)) * bool(len(touches))
    first = near[lags_s == 0].sum(0)  # in a dead heat, both
    return {
        "slapped": np.full(SECTORS, slapped),
        "tied": np.full(SECTORS, np.count_nonzero(lags_s == 0) > 1),
        "time": np.full(SECTORS, -late_s / LAG_UNIT_S),
        "first": first / (first.sum() + 1e-9) * (ages_s[-1] > 0),
        "touched": touched * (lags_s[whose] < ages_s[-1]),
        "lag": lags_s[whose] / LAG_UNIT_S,
        "left": lefts[whose],
        "down": (touched * (1 + np.tanh((ages_s - lags_s[whose]) / (2 * _TOUCH_S))) / 2).T,
    }


def _flows(given: Tensor) -> tuple[Tensor, Tensor]:
    cells, votes = given[..., FEATURES : FEATURES + FLOW_CELLS], given[..., FEATURES + FLOW_CELLS : -2]
    return cells.unflatten(-1, (len(Flow), *STRIP)), votes.unflatten(-1, (2, len(Flow)))


def _augment(given: Tensor, rng: Generator) -> None:
    """On hands that it has never met, the arm network sometimes has a heap upside down, or sees no heap."""
    augment(given[..., :FEATURES], rng)
    cells, votes = parts(given[..., :FEATURES])
    if rng.random() < 0.07:
        cells[:, :, Cell.LEVEL] *= -1
        votes[..., [Vote.OVER, Vote.UNDER]] = votes[..., [Vote.UNDER, Vote.OVER]]
    if rng.random() < 0.3:
        faded = rng.random() ** 2
        cells[:, :, Cell.LEVEL] *= faded
        layers, there = votes[..., Vote.OVER : Vote.PALM_ALONG], (6 * votes[..., :1]).clamp(max=1)
        layers.mul_(faded).sub_(there, alpha=0.8 * (1 - faded))
    given[..., FEATURES:-2] *= float(np.exp(rng.normal(0, 0.1)))


def batch_of(views: list[View], rng: Generator, augmented: bool) -> Batch:
    examples = [_example(views[index], rng, augmented) for index in rng.integers(len(views), size=_SLAPS)]
    return {name: torch.stack([example[name] for example in examples]) for name in examples[0]}


def losses_of(net: OrderNet, batch: Batch) -> Tensor:
    def mean(losses: Tensor, weights: Tensor) -> Tensor:
        return (losses * weights).sum() / (weights.sum() + 1)

    heads, down = (each.float() for each in forward(net, batch["given"]))
    overall, has_first = heads.mean(1), batch["first"].sum(1)
    odds, touched = functional.binary_cross_entropy_with_logits, batch["touched"]
    lag = functional.smooth_l1_loss(heads[..., Head.LAG], batch["lag"], reduction="none", beta=0.1)
    # A Laplace distribution's likelihood, which leaves the lag itself to the loss above.
    spread = heads[..., Head.SPREAD]
    doubt = (heads[..., Head.LAG].detach() - batch["lag"]).abs() * 2**0.5 * (-spread).exp() + spread
    time = functional.smooth_l1_loss(overall[:, Head.TIME], batch["time"][:, 0], reduction="none", beta=0.1)
    losses = [
        functional.cross_entropy(heads[..., Head.FIRST], batch["first"]),
        odds(overall[:, Head.SLAPPED], batch["slapped"][:, 0]),
        mean(odds(overall[:, Head.TIED], batch["tied"][:, 0], reduction="none"), has_first),
        mean(time, has_first),
        mean(doubt, touched) / 5,
        3 * odds(heads[..., Head.TOUCHED], touched),
        mean(lag, touched),
        mean(odds(heads[..., Head.LEFT], batch["left"], reduction="none"), touched) / 3,
        10 * mean(odds(down, batch["down"].transpose(1, 2), reduction="none"), batch["given"][..., -1].float()),
    ]
    return torch.stack(losses)


def rebuild(folder: Path, hands: Path, count: int, steps: int, arms: Path, out: Path) -> None:
    folders, (ordinary, close) = clip_folders(folder, film_clip, watch_clip, hands, arms), seeds_of(count)
    seeds = np.random.default_rng(0).permutation([*ordinary, *close]).tolist()
    in_own_process(folders.fill, seeds)
    torch.manual_seed(0)
    checked = max(round(count * _CHECKED_SHARE), 1)
    unseen, views, net = _load(folders, seeds[:checked]), _load(folders, seeds[checked:]), OrderNet()
    checks = [batch_of(unseen, np.random.default_rng(each), False) for each in range(12)]
    linear = (layer.weight for layer in net.modules() if isinstance(layer, nn.Linear))
    kernels = [kernel for kernel in linear if min(kernel.shape) > len(Head)]
    run = cache_folder(folders.watched, "training", __name__, count, steps)
    train_loop(net, kernels, lambda rng: batch_of(views, rng, True), losses_of, checks, steps, run)
    export(net, out)


def export(net: OrderNet, out: Path) -> None:
    torch.onnx.export(net, (EXAMPLE,), out, input_names=["sectors"], opset_version=17, dynamo=False)
