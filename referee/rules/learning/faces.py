"""Works out which untold faces are the Thief and the Munchers, from what the table does when they land."""

from typing import NamedTuple

from referee.rules.labels import MUNCHERS, THIEF, muncher_count
from referee.rules.state import FaceGuess
from referee.rules.turns import MOST_OWED

# A face's support for a label goes up by one each time that the table treats it so. Twice is worth a question, and
# after a third time the referee goes by it, with room for one pattern that nobody noticed.
_ASKED, _PRESUMED = 1.5, 2.5
_PASSED_OVER, _TREATED_OTHERWISE = -0.5, -2.0
_LEAST, _MOST = -1.0, 5.0
_LABELS = (THIEF, *MUNCHERS)


class _Played(NamedTuple):
    face: str | None  # None for one that is known
    player: str | None
    is_muncher: bool


class FaceGuesses:
    def __init__(self) -> None:
        self._support: dict[tuple[str, str], float] = {}
        self._asked: dict[str, str] = {}  # the label that each face was last asked about
        self._pile: list[_Played] = []  # the last cards since a take, a slap or a gap, the top one last
        self._hands: tuple[str, ...] | None = None  # of a slap on the top card

    @property
    def guesses(self) -> tuple[FaceGuess, ...]:
        """Those that have been asked about and still stand, the newest last."""
        standing = (each for each in self._asked.items() if self._support[each] >= _ASKED)
        return tuple(FaceGuess(face, label, self.presumed(face) == label) for face, label in standing)

    def presumed(self, face: str) -> str:
        """What the face is taken for."""
        label = self._asked.get(face, face)
        return label if self._support.get((face, label), 0.0) >= _PRESUMED else face

    def see_card(self, label: str, player: str | None, *, untold: bool) -> None:
        if self._hands is not None:
            self.lose_sight()
        pile = self._pile
        if pile:
            self._add(pile[-1].face, THIEF, _PASSED_OVER)
        run = self._run()
        # Whoever came after it has stopped paying and nobody took the pile, unless they passed the debt on.
        if player and 0 < run < len(pile) and not pile[-1].is_muncher:
            for each in _LABELS[1:]:
                if player != pile[-1].player or muncher_count(each) == run:
                    self._add(pile[-run - 1].face, each, _PASSED_OVER)
        is_muncher = muncher_count(self._asked.get(label, label)) is not None
        self._pile = [*pile[-MOST_OWED:], _Played(label if untold else None, player, is_muncher)]

    def see_slap(self, hands: tuple[str, ...]) -> None:
        self._hands = (*(self._hands or ()), *hands)

    def see_take(self, taker: str | None) -> str | None:
        """The label that is now worth a question, if there is one."""
        pile, hands, run = self._pile, self._hands, self._run()
        self.lose_sight()
        muncher = pile[-run - 1] if 0 < run < len(pile) else None
        if pile and hands is not None:
            # The hand of a Muncher's player who gathers the pile can pass for a slap.
            may_gather = muncher is not None and set(hands) <= {muncher.player} and (run > 1 or muncher.is_muncher)
            return None if may_gather else self._treated_as(pile[-1].face, THIEF)
        if muncher and muncher.player and taker in (None, muncher.player):
            return self._treated_as(muncher.face, _LABELS[run])
        return None

    def lose_sight(self) -> None:
        """Also for a pattern, which explains a take by itself."""
        self._pile, self._hands = [], None

    def _run(self) -> int:
        """How many cards the top one's player has laid in a row. 0 if nobody was seen."""
        players = [each.player for each in reversed(self._pile)]
        if not players or players[0] is None:
            return 0
        return next((run for run, player in enumerate(players) if player != players[0]), len(players))

    def _treated_as(self, face: str | None, label: str) -> str | None:
        if face is None:
            return None
        for each in _LABELS:
            is_rival = THIEF not in (each, label) and self._support.get((face, each), 0.0) > 0
            self._add(face, each, 1.0 if each == label else _TREATED_OTHERWISE * is_rival)
        if self._support[face, label] < _ASKED or self._asked.get(face) == label or self.presumed(face) != face:
            return None
        self._asked.pop(face, None)
        self._asked[face] = label
        return label

    def _add(self, face: str | None, label: str, support: float) -> None:
        if face:
            self._support[face, label] = min(_MOST, max(_LEAST, self._support.get((face, label), 0.0) + support))
