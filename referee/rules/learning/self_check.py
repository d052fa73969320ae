"""The referee's record at a table, for each kind of call, and which kinds it no longer trusts itself with.

A kind of call either works at a table or does not, and where one fails the others often do. The table's feedback
moves the log-odds of its own kind, and through them the chances of the rest.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, get_args

from referee.rules.observations import CallKind, TrackRecord, WarmUp

KINDS: tuple[CallKind, ...] = get_args(CallKind)

# How often the table disagrees where a kind works, with its cheats and mistaken taps, and where it does not.
_DISAGREES: dict[CallKind, tuple[float, float]] = {
    "hands": (0.045, 0.25),
    "fines": (0.12, 0.6),
    "patterns": (0.02, 0.15),
    "munchers": (0.035, 0.18),
    "turns": (0.012, 0.07),
}
_BAD_TABLE, _FAILS_AT_A_BAD_TABLE, _FAILS_AT_A_GOOD_TABLE = 0.05, 0.6, 0.02
# A lamp goes off or a camera is moved, so no record is so long that a few calls cannot turn it.
_LEAST_DOUBT, _MOST_DOUBT = -1.5, 7.0
# The chance that a kind fails here, at which it is given up. It takes less to stop blaming.
_HUMBLE: dict[CallKind, float] = dict.fromkeys(KINDS, 0.6) | {"fines": 0.3}
_SURE_AGAIN = 0.15
# A fine also rests on whose hand it was, and on there being no pattern.
_UNDER_A_FINE = frozenset({"hands", "patterns", "turns"})
# What is said in place of a call by a referee that is humble about its kind. Slaps are left to the table instead.
_SOFTER: dict[CallKind, dict[str, str]] = {
    "turns": {"muncher": "muncher_count", "munched": "takes"}
    | dict.fromkeys(("out_of_turn", "mirrored", "coach_turn"), ""),
    "munchers": {"muncher": "", "muncher_count": "", "munched": "takes"},
    "patterns": {"coach_pattern": ""},
}
_COUNTED = 0.4  # feedback that weighs less is left out of the tally
# Nobody cheats in a warm-up. A slap that is missed there is a bad sign, though it would have blamed nobody.
_WARM_UP_WEIGHT, _MISSED_WEIGHT = 1.5, 0.5


class Feedback(NamedTuple):
    """What the table made of one call. `weight` is 1 if that was plain, and seen without help from the call."""

    kind: CallKind
    right: bool
    weight: float = 1.0


class SelfCheck:
    """A referee that is not `active` keeps its record, and trusts itself whatever that says."""

    def __init__(self, *, active: bool = True) -> None:
        self._active = active
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._records = {kind: TrackRecord(0.0, kind) for kind in KINDS}
        self._humble: frozenset[CallKind] = frozenset()
        self._later: list[tuple[float, Feedback]] = []
        self._is_stale = False

    @property
    def records(self) -> tuple[TrackRecord, ...]:
        """With all feedback so far, even what does not yet bear on the calls."""
        records = dict(self._records)
        for _, feedback in self._later:
            records[feedback.kind] = _after(records[feedback.kind], feedback)
        return tuple(replace(record, humble=kind in self._humble) for kind, record in records.items())

    def trusts(self, kind: CallKind) -> bool:
        return not self._active or not is_given_up(kind, self._humble)

    def softened(self, call: str) -> str:
        """Empty if nothing is to be said."""
        for kind, softer in _SOFTER.items():
            call = call if self.trusts(kind) else softer.get(call, call)
        return call

    def score(self, feedback: Feedback) -> None:
        self._records[feedback.kind] = _after(self._records[feedback.kind], feedback)
        self._is_stale = True

    def score_from(self, t: float, feedback: Feedback) -> None:
        """A correction bears only on the calls that come after it was made."""
        self._later.append((t, feedback))

    def recall(self, record: TrackRecord) -> None:
        self._records[record.kind] = replace(record, doubt=_bounded(record.doubt))
        self._humble = self._humble | {record.kind} if record.humble else self._humble - {record.kind}
        self._is_stale = True

    def warm_up(self, warm_up: WarmUp) -> None:
        self._start_afresh()
        flips, slaps = min(warm_up.flips_seen, warm_up.flips_asked), min(warm_up.slaps_seen, warm_up.slaps_asked)
        misnamed = min(warm_up.slaps_misnamed, warm_up.slaps_asked - slaps)
        missed = (warm_up.slaps_asked - slaps - misnamed) * _MISSED_WEIGHT
        self._start("turns", flips, warm_up.flips_asked - flips)
        self._start("hands", slaps, misnamed, missed)

    def review(self, t: float) -> str | None:
        """Weighs the feedback up to `t`. Returns the call to make, if it has just grown humble or sure again."""
        if self._later:
            for said_t, feedback in sorted(self._later):
                if said_t <= t:
                    self.score(feedback)
            self._later = [each for each in self._later if each[0] > t]
        if not self._is_stale:
            return None
        self._is_stale, was, fails = False, self._humble, self._chances_of_failing()
        limits = _HUMBLE | dict.fromkeys(was, _SURE_AGAIN)
        self._humble = frozenset(kind for kind in KINDS if fails[kind] > limits[kind])
        if not self._active or bool(was) == bool(self._humble):
            return None
        return "sure_again" if was else f"doubts_{max(sorted(self._humble), key=fails.__getitem__)}"

    def _start(self, kind: CallKind, right: int, wrong: int, missed: float = 0.0) -> None:
        doubt = right * _log_ratio(kind, right=True) + (wrong + missed) * _log_ratio(kind, right=False)
        self._records[kind] = TrackRecord(0.0, kind, right, wrong, _bounded(_WARM_UP_WEIGHT * doubt))
        self._is_stale = True

    def _chances_of_failing(self) -> dict[CallKind, float]:
        ratios = {kind: math.exp(record.doubt) for kind, record in self._records.items()}
        fails, total = dict.fromkeys(KINDS, 0.0), 0.0
        for prior, share in ((_BAD_TABLE, _FAILS_AT_A_BAD_TABLE), (1 - _BAD_TABLE, _FAILS_AT_A_GOOD_TABLE)):
            fits = {kind: 1 - share + share * ratio for kind, ratio in ratios.items()}
            weight = prior * math.prod(fits.values())
            total += weight
            for kind in KINDS:
                fails[kind] += weight * share * ratios[kind] / fits[kind]
        return {kind: weight / total for kind, weight in fails.items()}


def is_given_up(kind: CallKind, humble: Collection[CallKind]) -> bool:
    return kind in humble or (kind == "fines" and not _UNDER_A_FINE.isdisjoint(humble))


def _after(record: TrackRecord, feedback: Feedback) -> TrackRecord:
    counted = feedback.weight >= _COUNTED
    right, wrong = record.right + (counted and feedback.right), record.wrong + (counted and not feedback.right)
    doubt = record.doubt + feedback.weight * _log_ratio(record.kind, right=feedback.right)
    return TrackRecord(0.0, record.kind, right, wrong, _bounded(doubt))


def _log_ratio(kind: CallKind, *, right: bool) -> float:
    works, fails = _DISAGREES[kind]
    return math.log((1 - fails) / (1 - works) if right else fails / works)


def _bounded(doubt: float) -> float:
    return round(min(_MOST_DOUBT, max(_LEAST_DOUBT, doubt)), 3)
