"""The stop-word network, and how it is fitted."""

import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from referee.base.arrays import Floats
from referee.sound.features import BANDS, WINDOW
from referee.sound.listener import Network

_BATCH = 128
_WIDTH = 96
# An example is drawn in proportion to its last error, within these bounds: most are soon too easy to teach anything,
# and a few are beyond hearing.
_EASY, _HARD = 0.04, 0.25


def _layer(
    inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int], across: bool = False
) -> nn.Module:
    """`across` takes in all the bands that are left."""
    padding = (size[0] // 2, 0 if across else size[1] // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class StopNetwork(nn.Module):  # type: ignore[misc, unused-ignore]
    """Layers that slide over pitch as well as time, so that a higher voice is little new, then layers over time."""

    def __init__(self) -> None:
        super().__init__()
        self.sounds = nn.Sequential(
            _layer(1, 16, (5, 5), (2, 1)),
            nn.MaxPool2d((1, 2)),
            _layer(16, 32, (3, 3), (1, 2)),
            _layer(32, 48, (3, 3), (2, 1)),
            _layer(48, 48, (3, 3), (1, 2)),
            _layer(48, _WIDTH, (3, BANDS // 8), (1, 1), across=True),
        )
        self.order = nn.ModuleList(_layer(_WIDTH, _WIDTH, (7, 1), (1, 1)) for _ in range(2))
        self.verdict = nn.Sequential(nn.Dropout(0.2), nn.Linear(_WIDTH, 1))
        self.threshold = 0.0

    def forward(self, windows: Tensor) -> Tensor:
        found = self.sounds(windows[:, None].contiguous(memory_format=torch.channels_last))
        for layer in self.order:
            found = found + layer(found)
        return self.verdict(found[:, :, 8:19].amax((2, 3)))[:, 0] - self.threshold


def fit(windows: Floats, is_stop: Floats, steps: int, seed: int) -> StopNetwork:
    """Returns the running mean of the weights, which does better on new speakers than the last of them."""
    torch.manual_seed(seed)
    network = StopNetwork()
    network.to(memory_format=torch.channels_last)
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995), use_buffers=True)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.1)
    inputs, targets = torch.from_numpy(windows), torch.from_numpy(is_stop) * 0.98 + 0.01
    has_bfloat = bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
    errors = torch.full((len(inputs),), _HARD)
    recent = 0.7
    for step in range(steps):
        chances = errors.clamp(_EASY, _HARD).cumsum(0)
        batch = torch.searchsorted(chances, torch.rand(_BATCH) * chances[-1])
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat):
            scores = network(_masked(inputs[batch].float()))
        loss = nn.functional.binary_cross_entropy_with_logits(scores.float(), targets[batch])
        errors[batch] = (scores.detach().float().sigmoid() - targets[batch]).abs()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        mean.update_parameters(network)
        recent += 0.02 * (loss.item() - recent)
        if step % 500 == 499:
            print(f"step {step + 1} of {steps}: loss {recent:.3f}", flush=True)
    network.load_state_dict(mean.module.state_dict())
    network.eval()
    return network


def _masked(windows: Tensor) -> Tensor:
    """Blanks a few bands and a few slices of each window, so that no one detail carries the word."""
    fill = windows.mean((1, 2), keepdim=True)
    for axis, size, most in ((2, BANDS, 7), (1, WINDOW, 7)):
        offset = torch.arange(size) - torch.randint(size, (len(windows), 1))
        hidden = (offset >= 0) & (offset < torch.randint(most, (len(windows), 1)))
        windows = torch.where(hidden.unsqueeze(3 - axis), fill, windows)
    return windows


def scorer(network: StopNetwork) -> Network:
    """The network as the listener calls it."""

    def score(windows: Floats) -> Floats:
        with torch.inference_mode():
            return np.asarray(network(torch.from_numpy(windows)))

    return score


def export(network: StopNetwork, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(1, WINDOW, BANDS),)
        torch.onnx.export(
            network,
            example,
            str(path),
            input_names=["windows"],
            output_names=["score"],
            dynamic_axes={"windows": {0: "batch"}, "score": {0: "batch"}},
            dynamo=False,
        )
