"""The moments network: the same few layers in every sector, which look back in time and to either side."""

import torch
from torch import Tensor, nn

from referee.vision.closeup.heads import DILATIONS, SHARED, WIDTH, Head
from referee.vision.closeup.sectors import FEATURES, SECTORS


def _pooled(sectors: Tensor) -> Tensor:
    return torch.cat([sectors.mean(-2, keepdim=True), sectors.amax(-2, keepdim=True)], -1)


class Block(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Linear(3 * WIDTH, 2 * WIDTH)
        self.everybody = nn.Linear(2 * WIDTH, 2 * WIDTH, bias=False)
        self.out = nn.Linear(2 * WIDTH, WIDTH)
        nn.init.normal_(self.out.weight, std=0.03)

    def forward(self, now: Tensor, before: Tensor) -> Tensor:
        half = WIDTH // 2
        beside = [now[..., :half].roll(1, -2), now[..., :half].roll(-1, -2)]
        mixed = self.own(torch.cat([now, before, *beside], -1)) + self.everybody(_pooled(now))
        return now + self.out(mixed.relu_())


class MomentsNet(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Linear(FEATURES, 2 * WIDTH - 16), nn.ReLU(), nn.Linear(2 * WIDTH - 16, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in DILATIONS)
        self.own = nn.Linear(WIDTH, len(Head))
        self.shared = nn.Sequential(nn.Linear(2 * WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, SHARED))

    def forward(self, shots: Tensor) -> tuple[Tensor, Tensor]:
        """From games x shots x sectors x features. Before its first shot, a game looked like that shot."""
        sectors = self.first(shots)
        for block, back in zip(self.blocks, DILATIONS, strict=True):
            sectors = block(sectors, torch.cat([sectors[:, :1].expand(-1, back, -1, -1), sectors[:, :-back]], 1))
        return self.own(sectors), self.shared(_pooled(sectors))[..., 0, :]


class OneShot(nn.Module):  # type: ignore[misc, unused-ignore]
    """The network as play runs it. Each sector's features come with what each layer kept of an earlier shot."""

    def __init__(self, net: MomentsNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, given: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        sectors, kept = self.net.first(given[:, :FEATURES]), []
        for block, before in zip(self.net.blocks, given[:, FEATURES:].split(WIDTH, 1), strict=True):
            kept.append(sectors)
            sectors = block(sectors, before)
        return self.net.own(sectors), self.net.shared(_pooled(sectors))[0], torch.stack(kept)

    @staticmethod
    def example() -> Tensor:
        return torch.zeros(SECTORS, FEATURES + WIDTH * len(DILATIONS))
