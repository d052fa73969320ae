"""A game as the page is told of it. Until a hand is down, nothing here says whether the pile holds a pattern."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from referee.base.language import tr
from referee.game.recap import AWARDS
from referee.rules.calls import SLAP_CALLS, TOGETHER_S, Call
from referee.rules.learning.self_check import is_given_up
from referee.rules.observations import Card, Sighting, Slap
from referee.rules.play.checks import face_question
from referee.rules.state import GameState
from referee.rules.timeline import TARGET_SLACK_S
from referee.rules.wording import call_text
from referee.show.colours import player_colour
from referee.vision.view import PhotoFinish
from referee.web.house_rules import rules_state

_CALL_SHOWN_S = 6.0  # long enough to read it, argue and gather the pile
_MOST_TOGETHER = 3
_OVERRULE_CARDS = 3  # a slap stays one tap from an overrule until this many cards have followed it
_LEAST_MARGIN_MS = 1  # there is none if the order is known from how the hands lie, and not from the clock


def table_state(state: GameState, now: float) -> dict[str, Any]:
    """The players and what is pending."""
    humble = [each.kind for each in state.track_record if each.humble]
    return {
        "phase": state.phase,
        "paused": state.paused,
        "players": [asdict(player) | {"colour": player_colour(player.number)} for player in state.players],
        "due": state.due,
        "pile_cards": state.pile_cards,
        "aside_cards": state.aside_cards,
        "muncher": state.muncher and asdict(state.muncher),
        "question": state.question and asdict(state.question),
        "winners": state.winners,
        "wants_counts": state.wants_counts,
        "track_record": [asdict(each) | {"humble": is_given_up(each.kind, humble)} for each in state.track_record],
        "face_guesses": [
            asdict(each) | {"question": call_text(*face_question(each.label))} for each in state.face_guesses
        ],
        "earlier_winners": state.earlier_winners,
        "seconds_left": None if state.ends_at is None or state.paused else max(0, math.ceil(state.ends_at - now)),
        "rules": rules_state(state.rules, [player.name for player in state.players]),
    }


def announcement(
    calls: Sequence[Call], recent: Sequence[Sighting], now: float, *, asking: bool
) -> list[dict[str, Any]]:
    """The newest calls, until play moves on. A question stays for as long as the referee is `asking` it."""
    said = [call for call in calls[-20:] if call.spoken]
    if not said:
        return []
    newest_at = max(call.at for call in said)
    together = [call for call in said if newest_at - call.at <= TOGETHER_S]
    awards = [index for index, call in enumerate(together) if call.call in AWARDS]
    # A pile that has changed hands is announced as its last holder's only.
    together = together[awards[-1] if len(awards) > 1 else 0 :][-_MOST_TOGETHER:]
    if _cards_after(max(call.t for call in together), recent) or (now - newest_at > _CALL_SHOWN_S and not asking):
        return []
    return [{key: getattr(call, key) for key in ("t", "call", "player", "text", "speech")} for call in together]


def ruling(calls: Sequence[Call], recent: Sequence[Sighting]) -> dict[str, Any] | None:
    """The last call that gave a pile or a penalty, while the table may still want to change it."""
    call = next((call for call in reversed(calls) if call.call in (*SLAP_CALLS, "takes", "munched")), None)
    if call is None:
        return None
    on_slap = call.call != "munched" and any(isinstance(each, Slap) and each.t == call.t for each in recent)
    # A pile that no slap won can be given to another player only until the next lead.
    if _cards_after(call.t, recent) >= (_OVERRULE_CARDS if on_slap else 1):
        return None
    return {"t": call.t, "call": call.call, "player": call.player, "on_slap": on_slap, "text": call.text}


def is_unnamed(call_t: float, calls: Sequence[Call]) -> bool:
    """Whether the referee kept the first hand of this slap to itself."""
    return any((call.t, call.call) == (call_t, "who_first") for call in calls[-20:])


def called_t(finish: PhotoFinish, calls: Sequence[Call]) -> float | None:
    """The time of this slap's call. Grabbing after an award and slaps during the deal get none, and so no finish."""
    near = (call for call in calls[-20:] if abs(call.t - finish.t) <= TARGET_SLACK_S)
    return next((call.t for call in near if call.call in SLAP_CALLS), None)


def finish_state(finish: PhotoFinish, url: str, call_t: float, recent: Sequence[Sighting]) -> dict[str, Any]:
    return proof(finish) | {"url": url, "fresh": not _cards_after(call_t, recent)}


def proof(finish: PhotoFinish | Slap) -> dict[str, Any]:
    """What the camera made of a slap's hands."""
    margin_ms = finish.margin_ms
    return {
        "player": finish.player,
        "order": finish.order,
        "margin_ms": float(margin_ms) if margin_ms is not None and _LEAST_MARGIN_MS <= margin_ms < math.inf else None,
        "reason": finish.reason and tr(finish.reason),
    }


def _cards_after(t: float, recent: Sequence[Sighting]) -> int:
    return sum(isinstance(each, Card) and each.t > t for each in recent)
