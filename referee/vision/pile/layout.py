"""The cards on the pile, each an object that stays. A new card is print that no known card, moved, accounts for."""

from collections import deque
from dataclasses import dataclass

from referee.vision.closeup.shots import area, grown
from referee.vision.evidence import Evidence
from referee.vision.pile.looks import Look
from referee.vision.pile.memory import PileMemory

_KEPT = 16  # cards, and looks. Any older is buried out of sight
_TOUCHING_AREA = 0.1  # square widths
_TELLING_AREA = 0.2  # this much of a card's old place shows plainly whether it is still there
_SLANT = 0.25  # two cards under one camera differ in elongation by less
_UNLIKE = 0.4  # with less likeness than this to what lay there, a card has not lain there all along


@dataclass(eq=False)
class Placed:
    """`look` shows where the card lies now, if it was ever seen, and `under` the pile before it came."""

    label: str
    look: Look | None
    under: PileMemory | None = None


class Layout:
    def __init__(self) -> None:
        self.cards: deque[Placed] = deque(maxlen=_KEPT)
        self._looks: deque[Look] = deque(maxlen=_KEPT)

    @property
    def labels(self) -> list[str]:
        """The top one last."""
        return [card.label for card in self.cards]

    @property
    def top(self) -> Look | None:
        """Of the newest card that was seen."""
        return next((card.look for card in reversed(self.cards) if card.look), None)

    def add(self, card: Placed) -> None:
        self.cards.append(card)
        self._looks.extend([card.look] if card.look else [])

    def see_again(self, look: Look) -> None:
        """The look shows no new card. If it has the top card's face, that is where the top card has been pushed."""
        self._looks.append(look)
        if self.cards and look.guess == self.cards[-1].label:
            self.cards[-1].look = look

    def remove(self, card: Placed) -> None:
        self.cards = deque((other for other in self.cards if other is not card), _KEPT)
        self._looks = deque((look for look in self._looks if look is not card.look), _KEPT)

    def clear(self) -> None:
        self.cards.clear()
        self._looks.clear()

    def signs(self, look: Look, memory: PileMemory) -> Evidence:
        """Whether the look shows one more card than `memory` does."""
        shot, face, top, labels = look.shot, look.mask, self.top, self.labels
        whole = memory.likeness(shot, grown(face, -2))
        around = memory.likeness(shot, grown(shot.inside(top.outline)) & ~grown(face, 2)) if top else None
        old = any(look.repeats(other) for other in self._looks) and (whole is None or whole > _UNLIKE)
        known = look.named and not old
        same = known and top is not None and look.guess == labels[-1]
        buried = known and not same and look.guess in labels
        stayed = self._top_stayed(look) if same or buried else 0
        misfit = abs(look.elongation - top.elongation) if top and not look.named else 0
        return {
            "old": old,
            "old_in_view": old * (1 - look.hidden_share),
            "new_face": known and look.guess not in labels,
            "buried_face": buried,
            "same_face": same,
            "turned": min(look.turn_rad(top), 0.6) / 0.6 if same and top else 0,
            "novel": (look.reading.novel and not old) * (1 - max(whole or 0, 0)),
            "misshapen": min(max(misfit / _SLANT - 1, 0), 1),
            "lacked": look.lacked and not old,
            "found": look.found and not old,
            "apart": top is not None and area(face & shot.inside(top.outline)) < _TOUCHING_AREA,
            "replaced": 0 if whole is None else 1 - 2 * max(whole, 0),
            "others_stayed": 0 if around is None else 2 * max(around, 0) - 1,
            "top_stayed": max(stayed, 0),
            "pushed": same * max(-stayed, 0),
            "uncovered": buried * max(-stayed, 0),
        }

    def _top_stayed(self, look: Look) -> float:
        """1 if the top card still shows beside the look's, and -1 if what lay under it shows there instead."""
        top, shot = self.cards[-1], look.shot
        if top.look is None or top.under is None:
            return 0
        lying = PileMemory(top.look.shot)
        lying.aim(shot)
        top.under.aim(shot)
        beside = shot.inside(top.look.outline) & ~grown(look.mask, 2)
        bare = grown(beside & ~shot.card & ~grown(shot.arm, 2), -1)
        stayed = area(beside & ~bare & lying.unchanged(shot) & top.under.changed(shot))
        gone = area(bare | (beside & lying.changed(shot) & top.under.unchanged(shot)))
        return (stayed - gone) / max(stayed + gone, _TELLING_AREA)
