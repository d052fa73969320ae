"""The order network: the same few layers in every sector, which look both ways in time and to either side."""

import torch
from torch import Tensor, nn

from referee.vision.slap.order import INPUTS, Head

_WIDTH = 48
_REACHES = (1, 2, 4)  # in shots
_DROPOUT = 0.2  # or it learns each of its dead heats and flinches by heart


def _everybody(sectors: Tensor) -> Tensor:
    return torch.cat([sectors.mean(-2, keepdim=True), sectors.amax(-2, keepdim=True)], -1)


class Block(nn.Module):  # type: ignore[misc, unused-ignore]
    """With a `reach` it takes slaps x shots x sectors x features, and without one there are no shots."""

    def __init__(self, width: int, reach: int = 0) -> None:
        super().__init__()
        self.reach = reach
        self.own = nn.Linear((3 if reach else 2) * width, 2 * width)
        self.everybody = nn.Linear(2 * width, 2 * width, bias=False)
        self.out = nn.Linear(2 * width, width)
        nn.init.normal_(self.out.weight, std=0.03)

    def forward(self, now: Tensor) -> Tensor:
        across, along = now.chunk(2, -1)
        around = [now, across.roll(1, -2), across.roll(-1, -2)]
        if reach := self.reach:
            padded = nn.functional.pad(along, (0, 0, 0, 0, reach, reach))
            around += [padded[:, : -2 * reach], padded[:, 2 * reach :]]
        return now + self.out((self.own(torch.cat(around, -1)) + self.everybody(_everybody(now))).relu_())


class OrderNet(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Linear(INPUTS, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, _WIDTH))
        self.clock = nn.Linear(2, _WIDTH)
        self.shots = nn.Sequential(*(Block(_WIDTH, reach) for reach in _REACHES))
        self.down = nn.Linear(_WIDTH, 1)
        self.whole = nn.Sequential(Block(2 * _WIDTH), Block(2 * _WIDTH), nn.Linear(2 * _WIDTH, len(Head)))

    def forward(self, given: Tensor) -> tuple[Tensor, Tensor]:
        """Each sector's `Head`s, and for training the log-odds at each shot that its hand has touched."""
        there = given[..., -1:]
        shots = self.shots((self.first(given) + self.clock(given[..., -2:])) * there) * there
        summary = torch.cat([shots.sum(1) / (there.sum(1) + 1), shots.amax(1)], -1)
        return self.whole(nn.functional.dropout(summary, _DROPOUT, self.training)), self.down(shots)[..., 0]
