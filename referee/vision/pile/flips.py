"""What may have been a flip, and all the evidence about it: the movement that was seen, and the card that it left."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from referee.base.arrays import Floats
from referee.rules.labels import UNKNOWN
from referee.rules.turns import Turns
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import area, grown
from referee.vision.pile.looks import Look
from referee.vision.pile.memory import PileMemory
from referee.vision.scales import Evidence

_UNNOTICED_ODDS = -6.0  # what the network is taken to say of a card that it did not notice
_AS_LIKELY_ODDS = 3.0
_TOUCHING_AREA = 0.1  # square widths
_UNLIKE = 0.4  # with less likeness than this to what lay there, a card has not lain there all along


@dataclass(eq=False)
class Flip:
    """It has several `moments` if its hand put the card down, and then pushed it into place.

    It has none if only the pile's new look gave it away, at `seen_t` and `seen_place`.
    """

    moments: list[Moment]
    seen_t: float
    seen_place: Floats
    turns: Turns | None = None  # as the rules had them, if they had heard of everything before this
    follows_s: float = np.inf  # since the last likely card
    after_slap: bool = False
    pushed_t: float = -np.inf  # when its flipper last moved it
    pushed_to: Floats | None = None
    look: Look | None = None  # the best so far
    signs: Evidence = field(default_factory=dict)  # how that look differs from the pile before
    label: str = UNKNOWN
    face_odds: float = -np.inf
    looks: int = 0
    vain_looks: int = 0  # those that found no card
    looked_area: float = 0.0  # the most of the card that any look had in view
    fresh_area: float = 0.0
    is_read: bool = False  # no more looks are wanted
    was_doubted: bool = False  # it was dismissed while the network thought little of it
    is_back: bool = False

    @property
    def moment(self) -> Moment | None:
        """The likeliest."""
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
        least = max(moment.odds for moment in self.moments) - _AS_LIKELY_ODDS
        return next(moment for moment in reversed(self.moments) if moment.odds > least)

    @property
    def noticed(self) -> float:
        """The network's log-odds."""
        return max(self.moment.odds, _UNNOTICED_ODDS) if self.moment else _UNNOTICED_ODDS

    def forget_look(self) -> None:
        self.look, self.signs, self.label = None, {}, UNKNOWN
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
            "elusive": self.vain_looks / (self.looks + 1),
            **self.signs,
        }


def signs_of(
    look: Look, memory: PileMemory, top: Look | None, lying: Sequence[Look], labels: Sequence[str]
) -> Evidence:
    """Whether the look shows one more card. `lying` are all the earlier looks at this pile, and `labels` its cards."""
    shot, face = look.shot, look.shot.inside(look.outline)
    whole = memory.likeness(shot, grown(face, -2))
    around = memory.likeness(shot, grown(shot.inside(top.outline)) & ~grown(face, 2)) if top else None
    old = any(look.repeats(other) for other in lying) and (whole is None or whole > _UNLIKE)
    known = look.named and not old
    same = known and top is not None and bool(labels) and look.guess == labels[-1]
    return {
        "old": old,
        "old_in_view": old * (1 - look.hidden_share),
        "new_face": known and look.guess not in labels,
        "buried_face": known and not same and look.guess in labels,
        "same_face": same,
        "turned": min(look.turn_rad(top), 0.6) / 0.6 if same and top else 0,
        "novel": (look.reading.novel and not old) * (1 - max(whole or 0, 0)),
        "lacked": look.lacked and not old,
        "found": look.found and not old,
        "apart": top is not None and area(face & shot.inside(top.outline)) < _TOUCHING_AREA,
        "replaced": 0 if whole is None else 1 - 2 * max(whole, 0),
        "others_stayed": 0 if around is None else 2 * max(around, 0) - 1,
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
        "twin": lead < 0.04,
        "hidden": 3 * (1 - reading.visible),
        "found": look.found,
        "off_place": min(float(np.linalg.norm(look.place(look.shot.lens) - flip.landing_place)), 1) / 0.3,
        **{name: signs[name] for name in ("old", "buried_face", "same_face", "replaced")},
    }
