"""One line of the game log, to and from the thing that it records."""

from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any, TypeAlias, cast

from referee.base.errors import InputError, nearest, quote
from referee.base.language import tr
from referee.log.fields import FORMS, form_of, is_time
from referee.rules import observations as told
from referee.rules.calls import Call
from referee.rules.house import HouseRules
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Observation
from referee.rules.seats import format_seats, parse_seats
from referee.rules.setup import Setup

Line: TypeAlias = dict[str, Any]

VERSION = 1
# How alike a key must be to a missing one, from 0 to 1, to pass for a misspelling and not for a field of a later day.
MISSPELT_LIKENESS = 0.72

SEEN: dict[str, type[Observation]] = {
    "card": told.Card,
    "slap": told.Slap,
    "take": told.Take,
    "shout": told.Shout,
    "gap": told.Gap,
    "deal": told.Deal,
    "stack": told.Stack,
    "retract": told.Retract,
    "seat_found": told.SeatFound,
    "warm_up": told.WarmUp,
    "track_record": told.TrackRecord,
    "calibration": told.Calibration,
}
CORRECTIONS: dict[str, type[Observation]] = {
    "overrule": told.Overrule,
    "name_shouter": told.NameShouter,
    "fix_card": told.FixCard,
    "fix_slap": told.FixSlap,
    "fix_take": told.FixTake,
    "add_take": told.AddTake,
    "add_card": told.AddCard,
    "add_slap": told.AddSlap,
    "remove": told.Remove,
    "mark": told.Mark,
    "undo": told.Undo,
    "award": told.Award,
    "fix_count": told.FixCount,
    "back_in": told.BackIn,
    "set_rule": told.SetRule,
    "pause": told.Pause,
    "listen": told.Listen,
    "swap": told.Swap,
    "move": told.Move,
    "join": told.Join,
    "leave": told.Leave,
}
_HEADS = {kind: {"type": name} for name, kind in SEEN.items()} | {
    kind: {"type": "correction", "action": name} for name, kind in CORRECTIONS.items()
}
SETUP_KEYS = ("type", "version", "players", "rules", "listening", "stacks", "unmarked", "colours")


def line_of(thing: Observation | Call) -> Line:
    """What is left at its default is left out, but for the fields that every reader may rely on."""
    if isinstance(thing, Call):
        line = {"t": thing.t, "type": "call", "call": thing.call, "player": thing.player}
        words = {"text": thing.text, "speech": thing.speech if thing.spoken else ""}
        line |= {"head_start": True} if thing.head_start else {}
        return line | ({} if thing.count is None else {"count": thing.count}) | {"at": thing.at} | words
    values = {
        field.name: value
        for field in fields(thing)
        if (value := getattr(thing, field.name)) != field.default
        or field.name in ("player", "order", "margin_ms", "paused")
    }
    return {"t": thing.t} | _HEADS[type(thing)] | values


def setup_line(setup: Setup) -> Line:
    line: Line = {"type": "setup", "version": VERSION, "players": format_seats(setup.seats)}
    optional = {"rules": setup.rules.differences(), "listening": setup.listening, "stacks": dict(setup.stacks or {})}
    optional["unmarked"] = list(setup.unmarked)
    if any(setup.colours.get(seat.name, number) != number for number, seat in enumerate(setup.seats)):
        optional["colours"] = dict(setup.colours)
    return line | {key: value for key, value in optional.items() if value}


def read_setup(line: Line, warn: Callable[[str], None]) -> Setup:
    version = line.get("version")
    if version is not None and (isinstance(version, bool) or version not in (VERSION, str(VERSION))):
        raise InputError(
            tr(
                "the log is of version {version}, and this referee reads version {ours}.",
                version=quote(version),
                ours=VERSION,
            )
        )
    for key in SETUP_KEYS:
        if hint := misspelling(line, key, SETUP_KEYS):
            if key == "players":
                raise InputError(hint)
            warn(hint)
    given = {key: FORMS[key].read(key, line[key]) for key in SETUP_KEYS[2:] if line.get(key) is not None}
    return Setup(
        parse_seats(given["players"]) if given.get("players", "").strip() else (),
        HouseRules().changed(given.get("rules", {})),
        given.get("listening", False),
        given.get("stacks") or None,
        given.get("unmarked", ()),
        given.get("colours") or {},
    )


def read_observation(kind: type[Observation], line: Line, warn: Callable[[str], None]) -> Observation:
    """Raises `InputError` for a field that is missing or cannot be what it is said to be."""
    values: dict[str, Any] = {}
    declared = fields(kind)
    for field in declared:
        name, value = field.name, line.get(field.name)
        if value is not None:
            values[name] = form_of(cast(type, kind), name).read(name, value)
            continue
        hint = name not in line and misspelling(line, name, ("type", "action", *(each.name for each in declared)))
        if hint and (field.default is MISSING or name == "player"):
            raise InputError(hint)
        if hint and (name == "order" or kind in CORRECTIONS.values()):
            warn(hint)
        if field.default is not MISSING:
            continue
        if name == "player" and kind in (told.Card, told.Slap, told.Take):
            values[name] = None
        elif name == "card":
            values[name] = UNKNOWN
        else:
            raise InputError(tr('"{name}" is missing.', name=name))
    observation = kind(**values)
    if isinstance(observation, told.SetRule):
        HouseRules().changed({observation.rule: observation.value})
    return observation


def checked(observation: Observation) -> Observation:
    """The observation as it will be read back from the log, or `InputError` if it could not be."""
    return read_observation(type(observation), line_of(observation), lambda _: None)


def read_call(line: Line) -> Call | None:
    """Calls are never judged again, so a line that makes no sense as one is passed over."""
    t, at, call, player, count = (line.get(key) for key in ("t", "at", "call", "player", "count"))
    if not (is_time(t) and isinstance(call, str) and isinstance(player, str | None) and isinstance(count, int | None)):
        return None
    text, speech = (str(line.get(key, "")) for key in ("text", "speech"))
    at, head_start = line["at" if is_time(at) else "t"], line.get("head_start") is True
    return Call(line["t"], call, player, at, text, count, speech=speech, head_start=head_start)


def misspelling(line: Line, key: str, known: tuple[str, ...]) -> str | None:
    """A sentence that names the key which was probably meant to be `key`."""
    if key in line:
        return None
    strangers = {other.strip(): other for other in line if other not in known}
    typed = nearest(key, strangers, MISSPELT_LIKENESS)
    return typed and tr('there is no "{key}". Is {typed} meant to be "{key}"?', key=key, typed=quote(strangers[typed]))
