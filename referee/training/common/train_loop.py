"""The training loop of the arm, moments and order networks. It uses a GPU where there is one."""

import io
import multiprocessing
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from referee.base.files import write_whole
from referee.training.common.optimiser import Optimiser

Batch: TypeAlias = dict[str, Tensor]
_Result = TypeVar("_Result")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
PEAK_RATE = 4e-3
_CHECK_STEPS = 250
# Without these instructions bfloat16 is emulated, and slower than float32.
_HAS_BFLOAT16 = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


def forward(net: nn.Module, given: Tensor) -> Any:
    """In bfloat16 where that is quicker."""
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=_HAS_BFLOAT16):
        return net(given if _HAS_BFLOAT16 else given.float())


def in_own_process(work: Callable[..., _Result], *arguments: object) -> _Result:
    """For work that renders: Mesa and torch each bring an LLVM, and a process with the first crashes on the second."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def train_loop(
    net: nn.Module,
    kernels: Sequence[Tensor],
    batch_of: Callable[[Generator], Batch],
    losses_of: Callable[[Any, Batch], Tensor],
    checks: Sequence[Batch],
    steps: int,
    folder: Path,
    peak_rate: float = PEAK_RATE,
) -> None:
    """Goes on from the folder's checkpoint, and leaves the network on the CPU. `checks` are never trained on."""

    def losses(batch: Batch) -> Tensor:
        return losses_of(net, {name: values.to(DEVICE) for name, values in batch.items()})

    optimiser, checkpoint = Optimiser(net.to(DEVICE).train(), kernels), folder / "checkpoint.pt"
    done, recent = 0, []
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint, DEVICE)
        net.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in range(done + 1, steps + 1):
        each = losses(batch_of(np.random.default_rng([1, step])))
        net.zero_grad()
        each.sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2.0, foreach=True)
        optimiser.step(peak_rate * min(step / 60, 1, (1.005 - step / steps) / 0.7))
        recent.append(each.detach())
        if step % _CHECK_STEPS == 0 or step == steps:
            with torch.no_grad():
                net.eval()
                unseen = [losses(batch) for batch in checks]
                net.train()
            for name, rows in (("trained", recent), ("checked", unseen))[: 1 + bool(unseen)]:
                means = torch.stack(rows).mean(0).cpu().numpy().round(3)
                print(step, f"{time.process_time():.0f} s", name, *means, flush=True)
            recent.clear()
            torch.save((net.state_dict(), optimiser.state_dict(), step), content := io.BytesIO())
            write_whole(checkpoint, content.getvalue())
    net.cpu().eval()
