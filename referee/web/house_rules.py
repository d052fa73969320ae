"""The house rules as the page shows and types them, at set-up and in a game."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.rules.house import HouseRules, amount_for
from referee.rules.rule_parsing import HANDICAPS, wanted_by
from referee.rules.seats import escape_name
from referee.rules.state import GameState


def rules_state(rules: HouseRules, players: Sequence[str]) -> dict[str, Any]:
    """Each rule as it would be typed; one that is not set is empty. A handicap has a number for each of `players`."""
    typed = {
        name: "" if value is None else f"{value:g}" if isinstance(value, float) else str(value).lower()
        for name, value in asdict(rules).items()
    }
    return typed | {rule: {name: amount_for(name, getattr(rules, rule)) for name in players} for rule in HANDICAPS}


def rule_value(rule: str, typed: str, player: str | None = None) -> str:
    """An emptied box means the default. The page never shows a rule's name, so neither does a refusal."""
    defaults = vars(HouseRules())
    amount = typed.strip() or ("0" if player else str(defaults.get(rule)))
    value = f"{escape_name(player)}:{amount}" if player else amount
    try:
        HouseRules().changed({rule: value})
    except InputError:
        if rule not in defaults:
            raise
        raise InputError(
            tr("That box takes {wanted}, not {value}.", wanted=wanted_by(rule), value=quote(amount))
        ) from None
    return value


def rule_notes(state: GameState, changed: Collection[str], *, listening: bool) -> dict[str, str]:
    """When each rule that cannot take effect now will. `changed` are those that the table has set in this game."""
    total = sum(player.cards for player in state.players) + state.pile_cards + state.aside_cards
    notes = {}
    if total != state.rules.deck_cards:
        note = tr(
            "This game keeps its {total} cards. From the next game, {deck_cards} are dealt.",
            total=total,
            deck_cards=state.rules.deck_cards,
        )
        notes = {rule: note for rule in ("cards", "munchers") if rule in changed}
    if "starting_cards" in changed and state.phase != "waiting":
        notes["starting_cards"] = tr("Starting cards count from the next deal.")
    if state.rules.thief_shout and not listening:
        notes["thief_shout"] = tr("This game has no microphone. The rule counts from the next game that has one.")
    return notes
