"""Compares what the referee logged with what really happened."""

import bisect
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from referee.log.fields import is_time
from referee.log.file import read_lines, read_log
from referee.log.lines import Line, line_of
from referee.rules.calls import PATTERN_NAMES
from referee.rules.labels import UNKNOWN, is_untold
from referee.rules.observations import Card, Slap, was_told
from referee.rules.seats import clock_gap_hours, parse_seats

# Two events further apart than this are two events: flips follow each other at about a second.
SAME_EVENT_S = 0.6
# How much sooner and later than the truth a thing may be logged. A pile is munched when it is gathered or when the
# wait runs out. That a player is out may show only when their turn comes round.
_AT_ONCE_S, _MUNCHED_S, _OUT_S = (SAME_EVENT_S, SAME_EVENT_S), (1.5, 3.0), (10.0, 10.0)
# A call that is made this long after the event is not spoken.
_TOO_LATE_S = 3.0
# Hands that land within one frame at 30 a second: "too close to call" is then a right call.
CLOSE_MS = 33
# What lies on the table when the footage begins was not seen to land.
SCORED_FROM_S = 0.5

_ANSWERS = (*PATTERN_NAMES, "slip_slap", "tie")
# A call can stand in for another of its group, rightly or wrongly. The first two groups are made against the clock.
_GROUPS = (
    (_ANSWERS, _AT_ONCE_S),
    (("muncher",), _AT_ONCE_S),
    (("munched",), _MUNCHED_S),
    (("out",), _OUT_S),
    (("win",), _OUT_S),
)
# These are no part of the share of calls, but a false one is a blunder.
_REMARKS = ("out_of_turn", "mirrored", "back_in")
_QUESTIONS = ("tie", "unsure", "who_first", "lost_count")
_NEED_A_DECK = ("thief", "muncher", "munched", "slip_slap")


class Withheld(StrEnum):
    """What a replay can be made to do without, as on a first use."""

    DECK = "deck"
    SEATS = "seats"


class Pair(NamedTuple):
    """A true event and the one that was logged for it. A missed event has no `seen`, and an invented one no `true`."""

    kind: Literal["card", "slap", "call", "remark"]
    true: Line | None
    seen: Line | None
    right: bool

    @property
    def t(self) -> float:
        return float((self.true or self.seen or {})["t"])

    def __str__(self) -> str:
        return f"{self.t:7.2f} s  {self.kind}: wanted {_describe(self.true)}, got {_describe(self.seen)}"


class Share(NamedTuple):
    right: int
    total: int

    @property
    def percent(self) -> float:
        """100 if there was nothing to get wrong."""
        return 100 * self.right / self.total if self.total else 100.0

    def __str__(self) -> str:
        return f"{self.right}/{self.total}"


@dataclass(frozen=True)
class Score:
    """Scores add up with `+`. An invented card or call counts against its share, as a missed one does."""

    pairs: list[Pair] = field(default_factory=list)
    seconds: float = 0  # of play
    questions: int = 0
    players_too_many: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(getattr(self, name) + getattr(other, name) for name in vars(self)))

    @property
    def cards(self) -> Share:
        """A card is right when its face and its flipper are."""
        return _share(self._of("card"))

    @property
    def calls(self) -> Share:
        return _share(self._of("call"))

    @property
    def slip_slaps(self) -> Share:
        pairs = (pair for pair in self._of("call") if pair.true and pair.true["call"] == "slip_slap")
        return _share(pair._replace(right=pair.right and (pair.seen or {})["call"] != "tie") for pair in pairs)

    @property
    def winners(self) -> Share:
        """Of the games that were won, those whose winner was named in time."""
        return _share(pair for pair in self._of("call") if pair.true and pair.true["call"] == "win")

    @property
    def wrong_winners(self) -> int:
        """Wins that were called for the wrong player, or at the wrong time."""
        return self._said_falsely("win")

    @property
    def false_outs(self) -> int:
        return self._said_falsely("out")

    @property
    def blunders(self) -> int:
        """False things that the table heard. Silence, a tie and "I am not sure" lose a call, but are no blunder."""
        heard = (pair for pair in self.misses if pair.kind in ("call", "remark"))
        return sum(pair.seen is not None and pair.seen["call"] != "tie" for pair in heard) + self.players_too_many

    @property
    def claims(self) -> list[tuple[str, float, bool]]:
        """Each confidence that was given: what it was about, how high it was, and whether the thing was true."""
        claims = []
        for kind, true, seen, right in self.pairs:
            if kind == "card" and seen and "confidence" in seen:
                face = true is not None and seen["card"] in (UNKNOWN, true.get("card", seen["card"]))
                claims.append(("card", seen["confidence"], face or right))
                if true and "flipper_confidence" in seen:
                    claims.append(("flipper", seen["flipper_confidence"], true.get("player") == seen["player"]))
            elif kind == "slap" and seen and "touch_confidence" in seen:
                claims.append(("slap", seen["touch_confidence"], true is not None))
                if true and seen["order"]:
                    claims.append(("first hand", seen["confidence"], true.get("player") == seen["order"][0]))
        return claims

    @property
    def clear_slaps(self) -> Share:
        return _share(pair for pair in self._known_slaps() if pair.true and not _is_close(pair.true))

    @property
    def close_slaps(self) -> Share:
        return _share(pair for pair in self._known_slaps() if pair.true and _is_close(pair.true))

    @property
    def wrong_hands(self) -> int:
        """Real slaps for which the wrong player was named."""
        return sum(bool(pair.seen and pair.seen.get("player") and not pair.right) for pair in self._known_slaps())

    @property
    def false_slaps(self) -> int:
        return sum(pair.true is None for pair in self._of("slap"))

    @property
    def delays_s(self) -> list[float]:
        """From each slap or Muncher until its call was made, on the footage's clock, shortest first."""
        timed = (*_ANSWERS, "muncher")
        return sorted(
            pair.seen["at"] - pair.t
            for pair in self._of("call")
            if pair.true and pair.seen and pair.true["call"] in timed and "at" in pair.seen
        )

    @property
    def misses(self) -> list[Pair]:
        return [pair for pair in self.pairs if not pair.right]

    def __str__(self) -> str:
        shares = {"cards": self.cards, "calls": self.calls, "winners": self.winners}
        shares |= {"slip slaps": self.slip_slaps, "clear slaps": self.clear_slaps, "close slaps": self.close_slaps}
        parts = [f"{name} {share}" for name, share in shares.items() if share.total]
        parts += [f"blunders {self.blunders}", f"wrong hands {self.wrong_hands}", f"false slaps {self.false_slaps}"]
        rarer = {"questions": self.questions, "wrong winners": self.wrong_winners, "false outs": self.false_outs}
        parts += [f"{name} {n}" for name, n in (rarer | {"players too many": self.players_too_many}).items() if n]
        if delays := self.delays_s:
            parts.append(f"95% of calls within {delays[len(delays) * 95 // 100] * 1000:.0f} ms")
        return ", ".join(parts)

    def _said_falsely(self, call: str) -> int:
        return sum(pair.seen is not None and pair.seen.get("call") == call for pair in self.misses)

    def _known_slaps(self) -> list[Pair]:
        """A tie that the table never settled says nothing of whose hand was first."""
        return [pair for pair in self._of("slap") if pair.true and pair.true.get("player")]

    def _of(self, kind: str) -> list[Pair]:
        return [pair for pair in self.pairs if pair.kind == kind]


def compare(truth: Sequence[Line], seen: Sequence[Line], without: Collection[Withheld] = ()) -> Score:
    """Matches the lines of two logs one to one. A call that was later withdrawn still counts: the table heard it."""
    header = next((line for line in truth if line.get("type") == "setup"), {})
    start = header["from"] if is_time(header.get("from")) else SCORED_FROM_S
    late = {(line["call"], line["t"]) for line in truth if _is_late(line)}
    seen, too_many = [line for line in seen if not _is_late(line) or (line["call"], line["t"]) in late], 0
    if Withheld.SEATS in without and header.get("players"):
        seen, too_many = _under_true_names(seen, header["players"])

    def matched(kind: str, calls: Sequence[str] = (), window_s: tuple[float, float] = _AT_ONCE_S) -> list[_Match]:
        true, got = (
            [x for x in lines if x.get("type") == kind and x["t"] >= start and (not calls or x.get("call") in calls)]
            for lines in (truth, seen)
        )
        return _match(true, got, window_s)

    cards, slaps = matched("card"), matched("slap")
    meanings = _meanings(cards)
    close = {true["t"] for true, _ in slaps if true and _is_close(true)}
    pairs = [Pair("card", a, b, bool(a and b and _same_card(a, b, meanings))) for a, b in cards]
    pairs += [Pair("slap", a, b, bool(a and b and a.get("player") == b.get("player"))) for a, b in slaps]
    for calls, window_s in _GROUPS:
        for a, b in matched("call", calls, window_s):
            if Withheld.DECK in without and a and not b and a["call"] in _NEED_A_DECK:
                continue
            pairs.append(Pair("call", a, b, bool(a and b and _same_call(a, b, close))))
    for a, b in matched("call", _REMARKS):
        if b:
            pairs.append(Pair("remark", a, b, bool(a and _same_call(a, b, close))))
    seconds = max(line.get("t", 0) for line in [{}, *truth])
    questions = sum(line.get("type") == "call" and line.get("call") in _QUESTIONS for line in seen)
    return Score(sorted(pairs, key=lambda pair: pair.t), seconds, questions, too_many)


def logged_lines(path: Path) -> list[Line]:
    """A log as it was written, less the observations that were retracted, for the `seen` side of `compare`."""
    lines: list[Line] = []
    for _, line in read_lines(path):
        if line.get("type") == "retract":
            lines = [old for old in lines if (old.get("type"), old.get("t")) != (line.get("kind"), line.get("target"))]
        else:
            lines.append(line)
    return lines


def true_lines(path: Path) -> list[Line]:
    """A log as the table corrected it, with the calls that follow from that, for the `truth` side of `compare`."""
    log = read_log(path)
    game = log.judged(self_check=False)
    # Fields of the file's own, such as a simulated slap's scenario or a card's `until`, are kept.
    logged = logged_lines(path)
    written = {(line["type"], line["t"]): line for line in logged if line.get("type") in ("card", "slap")}
    until = {line["t"]: {"until": line["until"]} for line in written.values() if "until" in line}
    lines = [line_of(event) for event in game.history() if isinstance(event, Card | Slap)]
    lines = [written.get((line["type"], line["t"]), {}) | line for line in lines]
    calls = [line_of(call) for call in game.calls]
    if log.calls and not any(map(was_told, log.observations)):
        calls = [line_of(call) | until.get(call.t, {}) for call in log.calls]
    return [log.header, *lines, *calls]


_Match = tuple[Line | None, Line | None]


def _is_late(line: Line) -> bool:
    return line.get("type") == "call" and (line.get("at") or 0) - line["t"] >= _TOO_LATE_S


def _under_true_names(seen: Sequence[Line], players: str) -> tuple[list[Line], int]:
    """A found player, who is named for their clock, stands for the nearest true one. Counts those too many."""
    seats, names = parse_seats(players), {}
    for name in {line.get("player") or "" for line in seen if line.get("type") in ("card", "slap", "take", "call")}:
        if digits := re.search(r"(\d+)(?::(\d+))?", name):
            clock = int(digits[1]) + int(digits[2] or 0) / 60
            names[name] = min((clock_gap_hours(seat.clock, clock), seat.name) for seat in seats)[1]
    renamed = [
        line
        | ({"player": names[line["player"]]} if line.get("player") in names else {})
        | ({"order": [names.get(name, name) for name in line["order"]]} if "order" in line else {})
        for line in seen
    ]
    return renamed, len(names) - len(set(names.values()))


def _match(true: list[Line], seen: list[Line], window_s: tuple[float, float]) -> list[_Match]:
    """The nearest in time are matched first. A card that fell short may be logged `until` it was pushed on."""
    seen = sorted(seen, key=lambda line: line["t"])
    times = [line["t"] for line in seen]
    gaps = sorted(
        (abs(times[j] - line["t"]), line.get("player") != seen[j].get("player"), i, j)
        for i, line in enumerate(true)
        for j in range(
            bisect.bisect_left(times, line["t"] - window_s[0]), bisect.bisect(times, _end_t(line) + window_s[1])
        )
    )
    partners: dict[int, Line] = {}
    unused = dict(enumerate(seen))
    for *_, i, j in gaps:
        if i not in partners and j in unused:
            partners[i] = unused.pop(j)
    return [*((line, partners.get(i)) for i, line in enumerate(true)), *((None, line) for line in unused.values())]


def _end_t(line: Line) -> float:
    return float(line["until"] if is_time(line.get("until")) else line["t"])


def _meanings(cards: list[_Match]) -> dict[str, str]:
    """What each face that the referee grouped by itself stands for. A true face has one group at the most."""
    together = Counter((b["card"], a.get("card", UNKNOWN)) for a, b in cards if a and b and is_untold(b["card"]))
    meanings: dict[str, str] = {}
    for (group, face), _ in together.most_common():
        if group not in meanings and face not in meanings.values():
            meanings[group] = face
    return meanings


def _same_card(true: Line, seen: Line, meanings: dict[str, str]) -> bool:
    """What the truth does not know either cannot be got wrong."""
    face = meanings.get(seen["card"], UNKNOWN) if is_untold(seen["card"]) else seen["card"]
    return true.get("card", UNKNOWN) in (UNKNOWN, face) and true.get("player") in (None, seen.get("player"))


def _same_call(true: Line, seen: Line, close: set[float]) -> bool:
    if seen["call"] == "tie" and true["t"] in close:
        return True
    return all(true.get(key) == seen.get(key) for key in ("call", "player", "count"))


def _is_close(slap: Line) -> bool:
    return slap.get("player") is None or (slap.get("margin_ms") is not None and slap["margin_ms"] < CLOSE_MS)


def _share(pairs: Iterable[Pair]) -> Share:
    verdicts = [pair.right for pair in pairs]
    return Share(sum(verdicts), len(verdicts))


def _describe(line: Line | None) -> str:
    if line is None:
        return "nothing"
    what = " ".join(str(line[key]) for key in ("card", "call", "count") if line.get(key) is not None)
    margin = f" by {line['margin_ms']:g} ms" if line.get("margin_ms") is not None else ""
    player = line.get("player") or "nobody"
    return f"{what} ({player})" if what else f"{player} first{margin}"
