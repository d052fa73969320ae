"""A filmed game's cards and calls in order, as the page lists them beside the video."""

import bisect
import math
from collections.abc import Iterable, Sequence
from typing import Any

from referee.base.language import trn
from referee.log.lines import line_of
from referee.review.questions import Answered, Question
from referee.rules.calls import SLAP_CALLS, Call
from referee.rules.observations import FixCount, Gap, Sighting, Slap, Undoable
from referee.rules.state import GameState
from referee.web.match import view
from referee.web.match.snapshots import best_seen_t

_UNLISTED = ("countdown", "coach_turn", "coach_penalty", "coach_pattern")
_AROUND_S = 0.5


def rows(
    events: Sequence[Sighting | Gap],
    calls: Sequence[Call],
    doubts: Sequence[Question],
    settled: Answered,
    slaps_as_seen: Iterable[Slap],
    corrections: Iterable[Undoable],
) -> list[dict[str, Any]]:
    """A slap and its call are one row. `still` is the time of the frame that shows a row best."""
    doubted, times = {each.t for each in doubts}, [*(event.t for event in events), math.inf]
    slaps = {event.t for event in events if isinstance(event, Slap)}
    verdicts = {call.t: call for call in calls if call.call in (*SLAP_CALLS, "takes") and call.t in slaps}
    finishes = {slap.t: view.proof(slap) | {"url": f"review/finish?t={slap.t}"} for slap in slaps_as_seen}
    listed = []
    for event in events:
        row = {key: value for key, value in line_of(event).items() if key in ("t", "type", "player", "card", "order")}
        row |= {"doubted": event.t in doubted, "confirmed": settled.has(row["type"], event.t)}
        row["still"] = best_seen_t(event, times[bisect.bisect(times, event.t)])
        if isinstance(event, Slap):
            row["finish"] = finishes.get(event.t)
            if call := verdicts.get(event.t):
                row |= {"call": call.call, "called": call.player, "text": call.text}
        listed.append(row)
    others = (call for call in calls if verdicts.get(call.t) is not call and call.call not in _UNLISTED)
    listed += [
        {"t": call.t, "still": call.t, "type": "call", "call": call.call, "player": call.player, "text": call.text}
        for call in others
    ]
    counts = {(each.target, each.player): each.cards for each in corrections if isinstance(each, FixCount)}
    for (t, name), cards in counts.items():
        if t is not None:
            text = trn("{name} holds {count} card", "{name} holds {count} cards", cards, name=name)
            listed.append({"t": t, "still": t, "type": "count", "player": name, "text": text, "confirmed": True})
    return sorted(listed, key=lambda row: row["t"])


def asked(question: Question, listed: Sequence[dict[str, Any]], game: GameState) -> dict[str, Any]:
    """With its row, the stretch of video that answers it and whose card was due."""
    kind = {"face": "card", "flipper": "card", "missed_card": "gap", "missed_slap": "take"}.get(question.kind, "slap")
    row = next(row for row in listed if (row["type"], row["t"]) == (kind, question.t))
    start_t = question.since_t if kind in ("gap", "take") else question.t - _AROUND_S
    before: dict[str, Any] = next(
        (each for each in reversed(listed) if each["t"] < question.t and each["type"] in ("card", "take")), {}
    )
    names = [player.name for player in sorted(game.players, key=lambda player: player.clock)]
    due = before.get("player")
    if due in names and before["type"] == "card":
        due = names[(names.index(due) + 1) % len(names)]
    row = row | {"still": min(row["still"], question.until_t)}
    end_t = min(max(row["still"], question.t + _AROUND_S * (kind != "card")), question.until_t)
    return {"key": question.key, "kind": question.kind, "row": row, "from": max(0, start_t), "to": end_t, "due": due}
