"""What the warm-up asks for, in order."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from referee.base.language import tr


class Step(NamedTuple):
    kind: Literal["card", "flip", "slap", "other_hand", "together"]
    names: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        match self.kind:
            case "card":
                return tr("Everybody take a few cards. Lay one face up in the middle.")
            case "flip":
                return tr("{name}! Flip a card onto it.", name=self.names[0])
            case "slap":
                return tr("{name}! Slap the pile.", name=self.names[0])
            case "other_hand":
                return tr("Now with your other hand.")
        return tr("{name} and {other}! Slap together.", name=self.names[0], other=self.names[1])


def steps_for(names: Sequence[str]) -> list[Step]:
    """Six-year-olds do not know left from right, so it is one hand and then the other."""
    flips = [Step("flip", (name,)) for name in names]
    slaps = [step for name in names for step in (Step("slap", (name,)), Step("other_hand", (name,)))]
    return [Step("card"), *flips, *slaps, Step("together", tuple(names[:2]))]
