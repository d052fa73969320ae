"""Scores broken down by what the simulator knows of each card and slap."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import TypeAdapter

from referee.evaluate.scoring import CLOSE_MS, Pair, Score
from referee.log.lines import Line
from referee.rules.doubt import LIKELY, SURE
from referee.rules.head_start import first_hand
from referee.rules.observations import Slap
from referee.training.sim.plan.people import SKINS
from referee.training.sim.plan.recipe import HELD_OUT

_MARGINS_MS = (20, CLOSE_MS, 66, 133)
_MARGINS = (
    "dead heat",
    *(f"{low} to {high} ms" for low, high in zip((0, *_MARGINS_MS), _MARGINS_MS, strict=False)),
    f"{_MARGINS_MS[-1]} ms or more",
    "one hand",
)
_ORDER = (*_MARGINS, *SKINS)
_CONFIDENCES = (0, LIKELY, 0.9, SURE, 2)
_ALL = "all"
_TIMED_MS = 25
_HEAD_STARTS_MS = (50, 100, 150)
_SLAP = TypeAdapter(Slap)


@dataclass(frozen=True)
class Scored:
    """One clip. `header` is the setup line of its truth."""

    header: Line
    score: Score


# The groups that a true event belongs to, given the clip's header and its own line.
_Grouping = Callable[[Line, Line], Iterable[str]]


def breakdown(clips: Sequence[Scored]) -> str:
    """Tables in Markdown."""
    tables = [
        _scenarios(clips),
        _games(clips),
        _calibration(clips),
        _cards("Cards by circumstance", clips, lambda _, card: card.get("tags", ())),
        _cards("Cards by style of flip", clips, lambda _, card: _styles([card.get("style")], HELD_OUT.flips)),
        _cards("Cards by frame rate", clips, _frame_rate),
        _slaps("Slaps by margin", clips, lambda _, slap: [_margin(slap.get("margin_ms"))]),
        _timing(clips),
        _head_starts(clips),
        _slaps("Slaps by the first hand's skin", clips, lambda _, slap: [slap["skin"]] if "skin" in slap else []),
        _slaps("Slaps by frame rate", clips, _frame_rate),
        _slaps("Slaps by circumstance", clips, lambda _, slap: slap.get("tags", ())),
        _slaps("Slaps by the first hand's style", clips, lambda _, s: _styles(s.get("styles", [])[:1], HELD_OUT.slaps)),
    ]
    return "\n\n".join(filter(None, tables))


def _frame_rate(header: Line, _: Line) -> list[str]:
    return [f"{header['fps']} a second"] if "fps" in header else []


def _styles(styles: Sequence[str | None], held_out: Sequence[str]) -> list[str]:
    return [f"{style} (held out)" if style in held_out else style for style in styles if style]


def _margin(margin_ms: float | None) -> str:
    return _MARGINS[-1 if margin_ms is None else (margin_ms > 0) + sum(margin_ms >= limit for limit in _MARGINS_MS)]


def _by_scenario(clips: Sequence[Scored]) -> dict[str, Score]:
    scores: defaultdict[str, Score] = defaultdict(Score)
    for clip in clips:
        scores[str(clip.header.get("scenario", "none given"))] += clip.score
    return scores | {_ALL: sum(scores.values(), Score())}


def _games(clips: Sequence[Scored]) -> str:
    rows = [
        (group, s.winners, s.wrong_winners, s.false_outs, s.questions, s.players_too_many)
        for group, s in _by_scenario(clips).items()
        if s.winners.total or s.wrong_winners or s.false_outs or s.questions or s.players_too_many
    ]
    return _table(("Games", "Winners", "Wrong winners", "False outs", "Questions", "Players too many"), rows)


def _scenarios(clips: Sequence[Scored]) -> str:
    rows = [
        (group, f"{s.seconds:.0f}", s.cards, s.calls, s.slip_slaps, s.clear_slaps, s.close_slaps, s.blunders)
        for group, s in _by_scenario(clips).items()
    ]
    return _table(
        ("Scenario", "Seconds", "Cards", "Calls", "Slip slaps", "Clear slaps", "Close slaps", "Blunders"), rows
    )


def _calibration(clips: Sequence[Scored]) -> str:
    """How many were true, of the things that the referee was this sure of."""
    claims, bands = [claim for clip in clips for claim in clip.score.claims], list(pairwise(_CONFIDENCES))
    rows = []
    for thing in dict.fromkeys(thing for thing, _, _ in claims):
        truths = [[true for each, sure, true in claims if each == thing and low <= sure < high] for low, high in bands]
        rows.append((thing, *(f"{sum(band)}/{len(band)}" for band in truths)))
    return _table(("True, by confidence", *(f"From {low:g}" for low, _ in bands)), rows)


def _cards(title: str, clips: Sequence[Scored], grouping: _Grouping) -> str:
    rows = []
    for group, pairs in _grouped("card", clips, grouping):
        right, missed = sum(pair.right for pair in pairs), sum(pair.seen is None for pair in pairs)
        rows.append((group, len(pairs), right, missed, len(pairs) - right - missed))
    return _table((title, "Cards", "Right", "Missed", "Wrong face or flipper"), rows)


def _slaps(title: str, clips: Sequence[Scored], grouping: _Grouping) -> str:
    rows = []
    for group, pairs in _grouped("slap", clips, grouping):
        missed = sum(pair.seen is None for pair in pairs)
        named = [pair.right for pair in pairs if pair.seen and pair.seen.get("player")]
        wrong = named.count(False)
        share = f"{wrong / len(named):.1%}" if named else "-"
        rows.append((group, len(pairs), sum(named), len(pairs) - missed - len(named), missed, wrong, share))
    return _table((title, "Slaps", "Named rightly", "Too close", "Missed", "Named wrongly", "Of those named"), rows)


def _timing(clips: Sequence[Scored]) -> str:
    """A hand that was not seen counts as mistimed."""
    errors_ms: defaultdict[int, list[float]] = defaultdict(list)
    for pair in (pair for clip in clips for pair in clip.score.pairs if pair.kind == "slap" and pair.true):
        true, seen = _hand_times_ms(pair.true), _hand_times_ms(pair.seen)
        for place, name in enumerate(list(true)[:3], 1):
            errors_ms[place].append(abs(seen.get(name, math.inf) - true[name]))
    rows = [(place, len(each), sum(ms <= _TIMED_MS for ms in each)) for place, each in errors_ms.items()]
    return _table(("Hand of the slap", "Hands", f"Timed within {_TIMED_MS} ms"), rows)


def _head_starts(clips: Sequence[Scored]) -> str:
    """Each hand of a contested slap has the head start in turn."""
    pairs = [pair for clip in clips for pair in clip.score.pairs if pair.kind == "slap"]
    rows = []
    for ms in _HEAD_STARTS_MS:
        right: list[bool | None] = []
        for pair in pairs:
            true = _hand_times_ms(pair.true)
            for favoured in true if len(true) > 1 and pair.seen else ():
                slap = _SLAP.validate_python(pair.seen)
                named = first_hand(slap, {name: ms * (name == favoured) for name in (*true, *slap.order)})
                times = {name: t - ms * (name == favoured) for name, t in true.items()}
                right.append(None if named is None else times.get(named) == min(times.values()))
        rows += [(f"{ms} ms", len(right), *map(right.count, (True, None, False)))] * bool(right)
    return _table(("Head start", "Cases", "Named rightly", "Too close", "Named wrongly"), rows)


def _hand_times_ms(slap: Line | None) -> dict[str, float]:
    lags = zip(slap.get("order", ()), slap.get("lags_ms", ()), strict=False) if slap else ()
    return {name: 1000 * slap["t"] + lag_ms for name, lag_ms in lags if slap}


def _grouped(kind: str, clips: Sequence[Scored], grouping: _Grouping) -> list[tuple[str, list[Pair]]]:
    """Invented events belong to no group: they show in the table of scenarios."""
    groups: defaultdict[str, list[Pair]] = defaultdict(list)
    every = []
    for clip in clips:
        for pair in clip.score.pairs:
            if pair.kind == kind and pair.true:
                every.append(pair)
                for group in grouping(clip.header, pair.true):
                    groups[group].append(pair)
    names = sorted(groups, key=lambda group: (_ORDER.index(group) if group in _ORDER else 0, group))
    return [*((name.replace("_", " "), groups[name]) for name in names), (_ALL, every)] if groups else []


def _table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows] if rows else []
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
