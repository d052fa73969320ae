"""What may have been a flip, and all the evidence about it: the movement that was seen, and the card that it left."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from referee.base.arrays import Floats
from referee.rules.labels import UNKNOWN
from referee.rules.turns import Turns
from referee.vision.closeup.moments import Moment
from referee.vision.evidence import Evidence
from referee.vision.pile.layout import Placed
from referee.vision.pile.looks import Look
from referee.vision.pile.memory import PileMemory

_UNNOTICED_ODDS = -6.0  # what the network is taken to say of a card that it did not notice
_AS_LIKELY_ODDS = 3.0
_SEEN_AREA = 0.3  # square widths of new print


class State(Enum):
    """A flip starts at `READING`, and goes back to it if its hand moves again before a face has been named."""

    READING = auto()
    IN_HAND = auto()  # its card was read under the fingers, and may yet go back with them
    PLACED = auto()  # its card is in the layout
    DISMISSED = auto()  # its own evidence is against a card, though the turns may overrule that
    EMPTY = auto()  # the arm has gone, and has plainly left nothing


@dataclass(eq=False)
class Flip:
    """It has several `moments` if its hand put the card down, and then pushed it into place.

    It has none if only the pile's new look gave it away, at `seen_t` and `seen_place`.
    """

    moments: list[Moment]
    seen_t: float
    seen_place: Floats
    state: State = State.READING
    is_held: bool = False  # its hand has not yet left the card
    turns: Turns | None = None  # as the rules had them, if they had heard of everything before this
    follows_s: float = np.inf  # since the last likely card
    after_slap: bool = False
    after_win: bool = False  # the pile had been won, and had not yet gone
    is_slap: bool = False  # the same movement was judged to be a slap
    was_covered: bool = False  # by a slap, as soon as it had landed
    lingered: bool = False  # its arm had not left since the card before
    pushed_t: float = -np.inf  # when its flipper last moved it
    pushed_to: Floats | None = None
    look: Look | None = None  # the best so far
    before: PileMemory | None = None  # the pile as it lay before that look
    signs: Evidence = field(default_factory=dict)  # how the two differ
    label: str = UNKNOWN
    face_odds: float = -np.inf
    looks: int = 0
    vain_looks: int = 0  # those that found no card
    looked_area: float = 0.0  # the most of the card that any look had in view
    fresh_area: float = 0.0
    has_lain: bool = False  # that look was of a card at rest
    was_doubted: bool = False  # it was dismissed while the network thought little of it
    is_back: bool = False
    card: Placed | None = None  # once it has been read, if it brought one

    @property
    def moment(self) -> Moment | None:
        """The likeliest."""
        if len(self.moments) == 1:
            return self.moments[0]
        return max(self.moments, key=lambda moment: moment.odds, default=None)

    @property
    def t(self) -> float:
        return max(self._last.t, self.pushed_t) if self.moments else self.seen_t

    @property
    def place(self) -> Floats:
        return self.landing_place if self.pushed_to is None else self.pushed_to

    @property
    def landing_place(self) -> Floats:
        return self._last.place if self.moments else self.seen_place

    @property
    def _last(self) -> Moment:
        """The last that is not far less likely than the best."""
        if len(self.moments) == 1:
            return self.moments[0]
        least = max(moment.odds for moment in self.moments) - _AS_LIKELY_ODDS
        return next(moment for moment in reversed(self.moments) if moment.odds > least)

    @property
    def noticed(self) -> float:
        """The network's log-odds."""
        return max(moment.odds, _UNNOTICED_ODDS) if (moment := self.moment) else _UNNOTICED_ODDS

    @property
    def is_read(self) -> bool:
        return self.state is not State.READING

    @property
    def is_named(self) -> bool:
        """Whether it brought a card whose face is known."""
        return self.card is not None and self.label != UNKNOWN

    def forget_look(self) -> None:
        self.look, self.signs, self.label, self.has_lain = None, {}, UNKNOWN, False
        self.face_odds, self.looks, self.vain_looks, self.looked_area = -np.inf, 0, 0, 0

    @property
    def evidence(self) -> Evidence:
        """That a card landed."""
        return {
            "noticed": self.noticed / 3,
            "unnoticed": self.moment is None,
            "fresh": min(self.fresh_area, 0.6) / 0.6,
            "hasty": max(1 - abs(self.follows_s) / 0.4, 0),
            "after_slap": self.after_slap,
            "after_win": self.after_win,
            "slapping": self.is_slap,
            "unseen": self.look is None and not self.was_covered and max(1 - self.fresh_area / _SEEN_AREA, 0),
            "lingered": self.lingered,
            "elusive": self.vain_looks / (self.looks + 1),
            **self.signs,
        }


def face_evidence(look: Look, flip: Flip, signs: Evidence) -> Evidence:
    """That the look's guess is the face of this flip's card."""
    reading = look.reading
    rival = max((score for label, score in reading.candidates if label != look.guess), default=0)
    lead = min(reading.score - max(rival, 0.5), 0.3)
    return {
        "named": look.named,
        "clean": reading.clean,
        "lacked": look.lacked and not look.named,
        "grouped": look.lacked and look.named,
        "score": (max(reading.score, 0.4) - 0.8) / 0.1,
        "lead": lead / 0.1,
        "digit_held": look.may_hide_digit,
        "hidden": 3 * (1 - reading.visible),
        "found": look.found,
        "off_place": min(float(np.linalg.norm(look.place(look.shot.lens) - flip.landing_place)), 1) / 0.3,
        **{name: signs[name] for name in ("old", "same_face", "replaced")},
    }
