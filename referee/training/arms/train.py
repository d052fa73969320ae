"""Trains the arm network from a seed, or further on other scenes."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnxruntime import quantization
from torch import Tensor
from torch.nn import functional

from referee.training.arms import dataset
from referee.training.arms.network import ArmNet, Block
from referee.training.arms.scenes import IGNORED, MAX_ARMS
from referee.training.common.cache import cache_folder
from referee.training.common.train_loop import DEVICE, Batch, forward, in_own_process, train_loop
from referee.vision.closeup.maps import DARKEST_LEVEL, Layer, map_places

_BATCH = 32
_CHECKED_SHARE, _CHECKS = 0.005, 8
_PLACES = torch.from_numpy(map_places()).to(DEVICE)


def _load(folder: Path, scenes: int) -> list[Tensor]:
    data, start = list[Tensor](), 0
    for path, count in dataset.shards(folder, scenes).items():
        with np.load(path) as stored:
            parts = [torch.from_numpy(part) for part in stored.values()]
        data = data or [part.new_empty((scenes, *part.shape[1:])) for part in parts]
        for whole, part in zip(data, parts, strict=True):
            whole[start : start + count] = part
        start += count
    return data


def _batch(data: list[Tensor], rng: Generator) -> Batch:
    """Some scenes in one of their eight mirror images, as `network_input` would give them."""
    chosen = torch.from_numpy(rng.integers(len(data[0]), size=_BATCH))
    pictures, planes, facts = (part[chosen] for part in data)
    mirrored = False
    for axis in (0, 1):
        if rng.random() < 0.5:
            pictures, planes = pictures.flip(2 - axis), planes.flip(2 - axis)
            facts[..., [4 + axis, 6 + axis]] *= -1
            mirrored = not mirrored
    if rng.random() < 0.5:
        pictures, planes = pictures.transpose(1, 2).contiguous(), planes.transpose(1, 2).contiguous()
        facts, mirrored = facts[..., [0, 1, 2, 3, 5, 4, 7, 6]], not mirrored
    if mirrored:
        facts[..., 3] = torch.where(facts[..., 3] == IGNORED, IGNORED, 1 - facts[..., 3])
    level = pictures[:, ::4, ::4, 3:].float().mean((1, 2, 3)).clamp(min=DARKEST_LEVEL)
    mix = torch.eye(6)
    mix[:3, 3:], mix[3:, 3:] = torch.eye(3), -torch.eye(3)
    mixed = pictures.float().sqrt_().view(_BATCH, -1, 6) @ (mix * (2 / level.sqrt()).view(-1, 1, 1))
    mixed -= torch.tensor([2.0, 2, 2, 0, 0, 0])
    return {"pictures": mixed.view(pictures.shape).permute(0, 3, 1, 2), "planes": planes, "facts": facts}


def _losses(net: ArmNet, batch: Batch) -> Tensor:
    out, planes, facts = forward(net, batch["pictures"]).permute(0, 2, 3, 1), batch["planes"], batch["facts"]
    cover = functional.binary_cross_entropy_with_logits(out[..., :2].float(), planes[..., :2] / 255)
    scene, y, x = planes[..., 3].nonzero(as_tuple=True)
    got, labels = out[scene, y, x].float(), planes[scene, y, x]
    wanted, hand = facts[scene, labels[:, 3].long()], labels[:, 2] / 255
    # A hand that is mostly hidden has few pixels, and is the one that matters most.
    arm = scene * (MAX_ARMS + 1) + labels[:, 3]
    weight = (0.35 + hand) / torch.bincount(arm)[arm].float().sqrt() * (wanted[:, 0] != IGNORED)
    weight /= weight.sum()
    known = wanted[:, :3] != IGNORED
    flags = functional.binary_cross_entropy_with_logits(
        got[:, Layer.FLAT : Layer.THUMB_X], wanted[:, :3], reduction="none"
    )
    flat, over, under = weight @ (flags * known)
    across = torch.stack([wanted[:, 5], -wanted[:, 4]], 1) * (2 * wanted[:, 3:4] - 1)
    thumb = weight @ (got[:, Layer.THUMB_X : Layer.FROM_X] - across).square().sum(1)
    way = functional.smooth_l1_loss(got[:, Layer.FROM_X : Layer.PALM_X], wanted[:, 4:6], reduction="none", beta=0.1)
    palm = functional.smooth_l1_loss(got[:, Layer.PALM_X :] + _PLACES[y, x], wanted[:, 6:], reduction="none", beta=0.1)
    is_hand = functional.binary_cross_entropy_with_logits(got[:, Layer.HAND], hand)
    return torch.stack(
        [6 * cover, is_hand / 2, flat / 2, over, under, thumb, weight @ way.sum(1), weight @ palm.sum(1)]
    )


def export(net: ArmNet, examples: Tensor, folder: Path, out: Path) -> None:
    """In whole numbers, which is a third quicker. The last layers keep their fractions, for the palms' places."""
    exact = folder / "exact.onnx"
    torch.onnx.export(net.eval(), (examples[:1],), exact, input_names=["pictures"], opset_version=17, dynamo=False)
    feed = iter({"pictures": example[None].contiguous().numpy()} for example in examples)
    quantization.quantize_static(
        exact,
        out,
        SimpleNamespace(get_next=lambda: next(feed, None)),
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors without VNNI
        activation_type=quantization.QuantType.QUInt8,
        nodes_to_exclude=[node.name for node in onnx.load(exact).graph.node[-4:]],
    )


def rebuild(folder: Path, hands: Path, seed: int, scenes: int, steps: int, out: Path) -> None:
    drawn = cache_folder(folder, "scenes", dataset.__name__, hands, seed, scenes)
    in_own_process(dataset.make_scenes, drawn, scenes, seed, hands)
    torch.manual_seed(seed)
    data, net = _load(drawn, scenes), ArmNet().to(memory_format=torch.channels_last)
    checked = max(round(scenes * _CHECKED_SHARE), 1)
    unseen, seen = [part[:checked] for part in data], [part[checked:] for part in data]
    checks = [_batch(unseen, np.random.default_rng(each)) for each in range(_CHECKS)]
    kernels = [block[0].weight for block in net.modules() if isinstance(block, Block)]
    run = cache_folder(drawn, "training", __name__, steps)
    train_loop(net, kernels, lambda rng: _batch(seen, rng), _losses, checks, steps, run)
    export(net, torch.cat([batch["pictures"] for batch in checks]), run, out)
