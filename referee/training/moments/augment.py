"""Varies a stretch of sectors in place, for training. It has the shape shots x sectors x features."""

import numpy as np
import torch
from torch import Tensor

from referee.vision.closeup.sectors import CELLS, SECTORS, STRIP, Cell, Vote

MIRROR = torch.from_numpy(-np.arange(SECTORS) % SECTORS)  # where each sector goes
_NOISE = torch.randn(192 * SECTORS * CELLS, generator=torch.Generator().manual_seed(0)).bfloat16()


def parts(shots: Tensor) -> tuple[Tensor, Tensor]:
    return shots[..., :CELLS].unflatten(-1, (len(Cell), *STRIP)), shots[..., CELLS:-1].unflatten(-1, (2, len(Vote)))


def mirror(shots: Tensor) -> None:
    """Each sector within itself."""
    cells, votes = parts(shots)
    cells[:] = cells.flip(-1)
    cells[:, :, Cell.FROM_ACROSS] *= -1
    votes[..., [Vote.PALM_ACROSS, Vote.LEFT, Vote.TURN]] *= -1


def augment(shots: Tensor, rng: np.random.Generator) -> None:
    """The arm network errs on real hands as it never does on ours, and most of all in whether one is flat."""
    cells, votes = parts(shots)
    if rng.random() < 0.6:
        gain, bias = rng.uniform(0, 1), rng.uniform(-0.7, 0.4)
        cells[:, :, Cell.FLAT].mul_(gain).add_(cells[:, :, Cell.HAND], alpha=bias)
        votes[..., Vote.FLAT].mul_(gain).add_((6 * votes[..., Vote.AREA]).clamp(max=1), alpha=bias)
    cells *= torch.from_numpy(np.exp(rng.normal(0, 0.13, (len(Cell), 1, 1)))).bfloat16()
    if rng.random() < 0.3:
        cells[:, :, rng.integers(Cell.HAND, len(Cell))] = 0
    start = rng.integers(len(_NOISE) - cells.numel())
    cells.addcmul_(
        cells.abs() + 0.15, _NOISE[start : start + cells.numel()].view(cells.shape), value=rng.uniform(0, 0.35)
    )
    votes[..., : Vote.FLAT] *= float(np.exp(rng.normal(0, 0.12)))
    votes += torch.randn_like(votes) * rng.uniform(0, 0.05) * (votes[..., :1] > 0.05)
