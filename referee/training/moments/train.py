"""Trains the moments network from a seed."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from referee.base.arrays import Floats
from referee.training.common.cache import cache_folder
from referee.training.common.clip_folders import ClipFolders, clip_folders
from referee.training.common.train_loop import Batch, forward, in_own_process, train_loop
from referee.training.moments.augment import MIRROR, augment, mirror
from referee.training.moments.clips import FIRST_SEED, film_clip
from referee.training.moments.dataset import LEVELS, answers, watch_clip
from referee.training.moments.network import MomentsNet, OneShot
from referee.vision.closeup.heads import KINDS, Head

_GAMES, _SHOTS = 6, 96  # in a batch
_WARMING_SHOTS = 14  # at the start of a stretch, which the network sees too little of the past to answer for
_CHECKED_SHARE = 0.03  # of the clips are not trained on


def _load(folders: ClipFolders, seeds: range) -> Iterator[dict[str, Floats]]:
    for seed in seeds:
        times, sectors = folders.seen(seed)
        yield answers(json.loads(folders.truth(seed).read_bytes()), times) | {"shots": sectors}


def long_enough(clips: Iterable[dict[str, Floats]]) -> list[Batch]:
    kept = (clip for clip in clips if len(clip["shots"]) >= _SHOTS)
    return [{name: torch.from_numpy(values) for name, values in clip.items()} for clip in kept]


def batch_of(clips: list[Batch], rng: np.random.Generator, augmented: bool) -> Batch:
    stretches = []
    for index in rng.integers(len(clips), size=_GAMES):
        spare = len(clips[index]["shots"]) - _SHOTS
        start = int(np.clip(rng.integers(-_SHOTS // 4, spare + _SHOTS // 4), 0, spare))
        stretch = {name: values[start : start + _SHOTS].clone() for name, values in clips[index].items()}
        for name in stretch.keys() - {"shots"}:
            stretch[name][: _WARMING_SHOTS * (start > 0)] = 0
        stretch["shots"] = stretch["shots"].bfloat16().div_(LEVELS)
        if augmented:
            stretch = _mirrored(stretch) if rng.random() < 0.5 else stretch
            augment(stretch["shots"], rng)
        stretches.append(stretch)
    return {name: torch.stack([stretch[name] for stretch in stretches]) for name in stretches[0]}


def _mirrored(stretch: Batch) -> Batch:
    stretch |= {name: stretch[name][:, MIRROR] for name in ("shots", "sectors", "flip", "touch")}
    mirror(stretch["shots"])
    stretch["flip"][..., 0], stretch["touch"][..., 3] = 1 - stretch["flip"][..., 0], 1 - stretch["touch"][..., 3]
    stretch["flip"][..., 2] *= -1
    return stretch


def losses_of(net: MomentsNet, batch: Batch) -> Tensor:
    def mean(losses: Tensor, weights: Tensor) -> Tensor:
        return (losses * weights).sum() / (weights.sum() + 1)

    def odds(got: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
        return mean(functional.binary_cross_entropy_with_logits(got, wanted, reduction="none"), weights)

    own, shared = (each.float() for each in forward(net, batch["shots"]))
    flip, touch = batch["flip"], batch["touch"]
    ages = shared[..., :-1].unflatten(-1, (len(KINDS), -1)).log_softmax(-1)
    wanted, sectors = batch["ages"], batch["sectors"]
    # Whether there was a moment at all counts twice: its time is only roughly known, even to the truth.
    whether = wanted[..., :-1].sum(-1) * ages[..., :-1].logsumexp(-1) + wanted[..., -1] * ages[..., -1]
    timing = -(wanted * ages).sum(-1).mean((0, 1))
    whose = -(sectors * own[..., : len(KINDS)].log_softmax(-2)).sum((0, 1, 2)) / (sectors.sum((0, 1, 2)) + 20)
    place = functional.smooth_l1_loss(
        own[..., Head.PLACE_ALONG : Head.TOUCHED], flip[..., 1:], reduction="none", beta=0.1
    )
    lag = functional.smooth_l1_loss(own[..., Head.LAG], touch[..., 2], reduction="none", beta=0.2)
    others = [
        odds(own[..., Head.LEFT], flip[..., 0], sectors[..., 0]) / 10,
        mean(place.sum(-1), sectors[..., 0]) / 2,
        odds(own[..., Head.TOUCHED], touch[..., 0], touch[..., 1]),
        mean(lag, touch[..., 0]) / 4,
        odds(own[..., Head.SLAP_LEFT], touch[..., 3], touch[..., 0]) / 10,
        odds(shared[..., -1], batch["empty"][..., 1], batch["empty"].sum(-1)) / 2,
    ]
    stakes = own.new_tensor([1, 1.5, 0.4])
    return torch.cat([-2 * whether.mean((0, 1)) * stakes, timing * stakes, whose * stakes / 4, torch.stack(others)])


def rebuild(folder: Path, hands: Path, count: int, steps: int, arms: Path, out: Path) -> None:
    folders, seeds = clip_folders(folder, film_clip, watch_clip, hands, arms), range(FIRST_SEED, FIRST_SEED + count)
    in_own_process(folders.fill, seeds)
    torch.manual_seed(0)
    clips, net = long_enough(_load(folders, seeds)), MomentsNet()
    checked = max(round(len(clips) * _CHECKED_SHARE), 1)
    checks = [batch_of(clips[:checked], np.random.default_rng(each), False) for each in range(12)]
    linear = (layer.weight for layer in net.modules() if isinstance(layer, nn.Linear))
    kernels = [kernel for kernel in linear if len(kernel) >= len(net.own.weight.T)]
    run = cache_folder(folders.watched, "training", __name__, count, steps)
    train_loop(net, kernels, lambda rng: batch_of(clips[checked:], rng, True), losses_of, checks, steps, run)
    export(net, out)


def export(net: MomentsNet, out: Path) -> None:
    torch.onnx.export(OneShot(net), (OneShot.example(),), out, input_names=["sectors"], opset_version=17, dynamo=False)
