"""One line of the game log, to and from the thing that it records."""

from collections.abc import Callable
from dataclasses import MISSING, fields
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, cast, get_args, get_type_hints

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
)

from referee.base.errors import InputError, nearest, quote
from referee.base.language import tr
from referee.rules import observations as told
from referee.rules.calls import Call
from referee.rules.house import HouseRules
from referee.rules.labels import MAX_LABEL_CHARS, UNKNOWN, normalise_label
from referee.rules.observations import Observation
from referee.rules.rule_parsing import MAX_CARDS, split_rules
from referee.rules.seats import COLOURS, clean_name, format_seats, parse_seats
from referee.rules.setup import Setup

Line: TypeAlias = dict[str, Any]

VERSION = 1
MAX_T_S = 1e7  # nearly four months, and far short of a date given in seconds
MAX_HANDS = 24
MAX_TALLY = 1_000_000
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
    given = {key: _FORMS[key].read(key, line[key]) for key in SETUP_KEYS[2:] if line.get(key) is not None}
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
            values[name] = _form(cast(type, kind), name).read(name, value)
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


def is_time(value: object) -> bool:
    return _MEASURE.read("t", value) is not None


def misspelling(line: Line, key: str, known: tuple[str, ...]) -> str | None:
    """A sentence that names the key which was probably meant to be `key`."""
    if key in line:
        return None
    strangers = {other.strip(): other for other in line if other not in known}
    typed = nearest(key, strangers, MISSPELT_LIKENESS)
    return typed and tr('there is no "{key}". Is {typed} meant to be "{key}"?', key=key, typed=quote(strangers[typed]))


class _Form(NamedTuple):
    """What a field may hold. With no words for what is `wanted`, a value that makes no sense is only dropped."""

    adapter: TypeAdapter[Any]
    wanted: Callable[[], str] | None

    def read(self, key: str, value: object) -> Any:
        try:
            return self.adapter.validate_python(value)
        except ValidationError as error:
            if self.wanted is None:
                return None
            raise InputError(
                tr(
                    '"{key}" must be {wanted}, not {value}.',
                    key=key,
                    wanted=self.wanted(),
                    value=quote(error.errors()[0]["input"]),
                )
            ) from None


@cache
def _form(kind: type, name: str) -> _Form:
    """A field that has no entry below takes the choices that its observation declares."""
    if name in _FORMS:
        return _FORMS[name]
    choices = get_type_hints(kind)[name]
    return _Form(TypeAdapter(choices), lambda: tr("one of {choices}", choices=", ".join(map(str, get_args(choices)))))


def _between(least: float, most: float) -> _Form:
    adapter = TypeAdapter[float](Annotated[float, Field(strict=True, ge=least, le=most)])
    return _Form(adapter, lambda: tr("a number from {least} to {most}", least=least, most=most))


def _cards_wanted() -> str:
    return tr("a whole number of cards from 0 to {most}", most=MAX_CARDS)


def _split_if_typed(rules: object) -> object:
    is_typed = isinstance(rules, list) and all(isinstance(entry, str) for entry in rules)
    return split_rules(cast(list[str], rules)) if is_typed else rules


_Number = Annotated[float, Field(strict=True, ge=0)]
_Trimmed = Annotated[StrictStr, AfterValidator(str.strip), Field(min_length=1)]
_Time = Annotated[_Number, Field(le=MAX_T_S), AfterValidator(lambda t: round(t, 6))]
_Clock = Annotated[_Number, Field(le=12), AfterValidator(lambda hours: hours % 12)]
_Count = Annotated[_Number, Field(le=MAX_CARDS, multiple_of=1), AfterValidator(round)]
_Tally = Annotated[_Number, Field(le=MAX_TALLY, multiple_of=1), AfterValidator(round)]
_Colour = Annotated[int, Field(ge=0, lt=COLOURS)]
_Label = Annotated[_Trimmed, Field(max_length=MAX_LABEL_CHARS), AfterValidator(normalise_label)]
_Name = Annotated[_Trimmed, AfterValidator(lambda name: clean_name(name))]
_Order = Annotated[
    list[_Name | None], Field(max_length=MAX_HANDS), AfterValidator(lambda names: tuple(filter(None, names)))
]
_Rules = Annotated[dict[Any, Any], BeforeValidator(_split_if_typed)]
_Measure = Annotated[StrictInt, Field(ge=0, le=MAX_T_S)] | Annotated[_Number, Field(le=MAX_T_S)]
_Measures = Annotated[tuple[_Measure, ...], Field(max_length=MAX_HANDS)]

_MEASURE = _Form(TypeAdapter(_Measure), None)  # a call can be made without one
_FORMS: dict[str, _Form] = {
    **dict.fromkeys(
        ("t", "target"),
        _Form(TypeAdapter(_Time), lambda: tr("a number of seconds from 0 to {most}", most=round(MAX_T_S))),
    ),
    **dict.fromkeys(("player", "other"), _Form(TypeAdapter(_Name), lambda: tr("a player's name"))),
    **dict.fromkeys(
        ("card", "face", "label", "left_over"),
        _Form(TypeAdapter(_Label), lambda: tr("a label of 1 to {most} characters", most=MAX_LABEL_CHARS)),
    ),
    **dict.fromkeys(
        ("margin_ms", "confidence", "flipper_confidence", "touch_confidence", "order_confidence"), _MEASURE
    ),
    **dict.fromkeys(
        ("reason", "rule", "value"), _Form(TypeAdapter(Annotated[Any, AfterValidator(str)]), lambda: tr("text"))
    ),
    **dict.fromkeys(
        ("paused", "seats", "listening", "present", "humble"),
        _Form(TypeAdapter(StrictBool), lambda: tr("true or false")),
    ),
    **dict.fromkeys(("lags_ms", "spreads_ms"), _Form(TypeAdapter(_Measures), None)),
    "by": _Form(TypeAdapter(Literal[-1, 1]), lambda: tr("one of {choices}", choices="-1, 1")),
    "order": _Form(TypeAdapter(_Order), lambda: tr("a list of at most {most} names", most=MAX_HANDS)),
    "clock": _Form(TypeAdapter(_Clock), lambda: tr("a number of hours from 0 to 12")),
    "stack_clocks": _Form(TypeAdapter(Annotated[tuple[_Clock, ...], Field(max_length=MAX_HANDS)]), None),
    "cards": _Form(TypeAdapter(_Count), _cards_wanted),
    **dict.fromkeys(
        ("flips_asked", "flips_seen", "slaps_asked", "slaps_seen", "slaps_misnamed", "right", "wrong"),
        _Form(TypeAdapter(_Tally), lambda: tr("a whole number from 0 to {most}", most=MAX_TALLY)),
    ),
    "colour": _Form(TypeAdapter(_Colour), None),
    "colours": _Form(TypeAdapter(dict[StrictStr, _Colour]), None),
    **dict.fromkeys(("doubt", "offset"), _between(-100, 100)),
    "temperature": _between(0.01, 100),
    "unmarked": _Form(TypeAdapter(tuple[_Label, ...]), lambda: tr("a list of labels")),
    "players": _Form(TypeAdapter(StrictStr), lambda: tr('text such as "Ann@6,Bo@12"')),
    "rules": _Form(TypeAdapter(_Rules), lambda: tr("an object such as {example}", example='{"penalty": "bottom"}')),
    "stacks": _Form(
        TypeAdapter(dict[_Name, _Count]),
        lambda: tr("an object such as {example}, each with {cards}", example='{"Ann": 27}', cards=_cards_wanted()),
    ),
}
