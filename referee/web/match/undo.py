"""What Undo would take back in a game, in the table's words."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from referee.base.language import later, tr
from referee.review.questions import LONGEST_GAP_S
from referee.rules import observations as told
from referee.rules.calls import Call
from referee.rules.labels import UNKNOWN, is_unnamed_food
from referee.rules.state import GameState
from referee.web.gallery import face_name

_WORDS: dict[type, str] = {
    told.NameShouter: later("{player} shouted first"),
    told.FixSlap: later("{player} was first"),
    told.FixTake: later("The pile went to {player}"),
    told.AddTake: later("The pile went to {player}"),
    told.AddCard: later("A card was added: {card}"),
    told.AddSlap: later("A slap by {player} was added"),
    told.Mark: later("A new card was marked: {label}"),
    told.Award: later("The pile went to {player}"),
    told.FixCount: later("{player}'s count became {cards}"),
    told.BackIn: later("{player} came back in"),
    told.SetRule: later("A house rule was changed"),
    told.Swap: later("{player} and {other} swapped seats"),
    told.Move: later("{player} moved"),
    told.Join: later("{player} joined"),
    told.Leave: later("{player} left"),
}
_OVERRULED = {
    "first": later("{player} was first"),
    "takes": later("The pile went to {player}"),
    "slip": later("{player} pays a card"),
}
_REMOVED = {
    "card": later("A card was removed"),
    "slap": later("A slap was removed"),
    "take": later("A taking of the pile was removed"),
    "shout": later("A shout was removed"),
    "gap": later("No card was missed"),
}


def last_change(undoable: Mapping[int, told.Undoable]) -> list[told.Undoable]:
    """The corrections of the last tap, newest first. New foods, all the counts, and gaps can make several."""
    newest = list(undoable.values())[::-1]
    match newest[:2]:
        case [told.Remove(kind="gap") as gap, told.AddCard() as card] if 0 < gap.target - card.target < LONGEST_GAP_S:
            return [gap, card]
    change = newest[:1]
    for newer, older in itertools.pairwise(newest):
        if newer.t != older.t or not _go_together(newer, older, change):
            break
        change.append(older)
    return change


def _go_together(newer: told.Undoable, older: told.Undoable, change: list[told.Undoable]) -> bool:
    match newer, older:
        case told.Mark(), told.Mark():
            return is_unnamed_food(newer.label) and is_unnamed_food(older.label)
        case told.FixCount(by=None, target=None), told.FixCount(by=None, target=None):
            return all(getattr(each, "player", None) != older.player for each in change)
        case told.Remove(kind="gap"), told.Remove(kind="gap"):
            return newer.target < older.target  # a row of gaps is cleared from its end, and a review's from the start
    return False


def offer(undoable: Mapping[int, told.Undoable], calls: Sequence[Call]) -> dict[str, Any] | None:
    """`rule` is the house rule, if it was one that changed, and `t` the time of the event, if it was about one."""
    if not (change := last_change(undoable)):
        return None
    match change:
        case [told.Mark(), _, *_]:
            words = tr("{count} new cards were marked as foods", count=len(change))
        case [told.FixCount(), _, *_]:
            words = tr("The counts were confirmed")
        case [told.Overrule(target=t, player=name)] if any((call.t, call.call) == (t, "forgiven") for call in calls):
            words = tr("{player} is forgiven a slip slap", player=name)
        case _:
            words = _words(change[-1])
    rule, target = getattr(change[0], "rule", None), getattr(change[-1], "target", None)
    return {"change": max(undoable), "words": words, "rule": rule, "t": target}


def effect(before: GameState, after: GameState) -> str:
    """Whose counts a tap changed, and by how much."""
    held = {player.name: player.cards for player in before.players}
    changes = [
        tr("{name} has {cards} ({change})", name=player.name, cards=player.cards, change=_signed(change))
        for player in after.players
        if (change := player.cards - held.get(player.name, 0))
    ]
    return ", ".join(changes) or tr("No count changed.")


def _signed(number: int) -> str:
    return f"{number:+}".replace("-", "\N{MINUS SIGN}")


def _words(correction: told.Undoable) -> str:
    match correction:
        case told.Overrule():
            words = _OVERRULED[correction.outcome]
        case told.Remove():
            words = _REMOVED[correction.kind]
        case told.Mark(label=label) if label == UNKNOWN:
            words = later("A new card was dropped")
        case told.FixCard():
            words = later("A card was changed to {card}") if correction.card else later("A card became {player}'s flip")
        case _:
            words = _WORDS[type(correction)]
    fields = vars(correction)
    return tr(words, **fields | {key: face_name(fields[key]) for key in ("card", "label") if fields.get(key)})
