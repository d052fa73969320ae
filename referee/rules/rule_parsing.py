"""Reads house rules as people type them, and as TOML and JSON give them."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from referee.base.errors import InputError, nearest, quote
from referee.base.language import later, tr
from referee.rules.seats import clean_name, split_names

MAX_CARDS = 1000
MAX_GRACE_S = 60
MAX_MINUTES = 24 * 60
MAX_HEAD_START_MS = 250  # vision times a hand up to about 300 ms after the first
MAX_FORGIVEN_SLIPS = 99


class _Rule(NamedTuple):
    """`wanted` says what it takes, with `most` as its limit. A handicap has an `example`, and a value per player."""

    adapter: TypeAdapter[Any]
    wanted: str
    most: int = 0
    example: str = ""


def _whole(least: int, most: int, unit: str = "") -> Any:
    bare = BeforeValidator(lambda text: text.removesuffix(unit))
    return Annotated[float, Field(ge=least, le=most, multiple_of=1), AfterValidator(round), bare]


def _or_none(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(Annotated[kind | None, BeforeValidator(lambda text: None if text == "none" else text)])


_SWITCH = _Rule(
    TypeAdapter(Annotated[Literal["true", "false"], AfterValidator(lambda text: text == "true")]),
    later("true or false"),
)
_COUNT = later("a whole number from 0 to {most}")
_RULES = {
    "muncher_pairs": _SWITCH,
    "grace_s": _Rule(
        TypeAdapter(Annotated[float, Field(ge=0, le=MAX_GRACE_S)]),
        later("a number of seconds from 0 to {most}"),
        MAX_GRACE_S,
    ),
    "all_slip_slappers_pay": _SWITCH,
    "penalty": _Rule(TypeAdapter(Literal["top", "bottom"]), later("top or bottom")),
    "slap_back_in": _SWITCH,
    "thief_shout": _SWITCH,
    "munchers": _SWITCH,
    "cards": _Rule(_or_none(_whole(2, MAX_CARDS)), later("a whole number from 2 to {most}"), MAX_CARDS),
    "minutes": _Rule(
        _or_none(Annotated[float, Field(ge=0.001, le=MAX_MINUTES)]),
        later("a number above 0 and up to {most}"),
        MAX_MINUTES,
    ),
    "coach": _SWITCH,
    "full_calls": _SWITCH,
    "head_start": _Rule(
        TypeAdapter(_whole(0, MAX_HEAD_START_MS, unit="ms")),
        later("a whole number of milliseconds from 0 to {most}"),
        MAX_HEAD_START_MS,
        "Bo:150",
    ),
    "forgiven_slips": _Rule(TypeAdapter(_whole(0, MAX_FORGIVEN_SLIPS)), _COUNT, MAX_FORGIVEN_SLIPS, "Bo:2"),
    "starting_cards": _Rule(TypeAdapter(_whole(0, MAX_CARDS)), _COUNT, MAX_CARDS, "Bo:30"),
}
HANDICAPS = tuple(name for name, rule in _RULES.items() if rule.example)


def split_rules(typed: Iterable[str]) -> dict[str, str]:
    """Reads `NAME=VALUE` settings for `HouseRules.changed`. The last of a name wins, for each player of a handicap."""
    values: dict[str, str] = {}
    for entry in typed:
        name, equals, value = entry.partition("=")
        name = _known_name(name)
        if not equals:
            raise InputError(
                tr(
                    'The house rule "{name}" has no value. Write {name}=VALUE, with {wanted}.',
                    name=name,
                    wanted=_wanted_in_full(name),
                )
            )
        values[name] = f"{values[name]},{value}" if name in values and name in HANDICAPS else value
    return values


def read_rule(typed: str, value: object) -> tuple[str, Any]:
    """The rule's own name, and its value. That of a handicap is by player."""
    name = _known_name(typed)
    if name not in HANDICAPS:
        return name, _read_value(name, value, value)
    if isinstance(value, Mapping):
        entries = [(str(player), amount) for player, amount in value.items()]
    else:
        entries = [entry.rpartition(":")[::2] for entry in split_names(str(value))] or [("", "")]
    if not all(player.strip() for player, _ in entries):
        raise _refusal(name, value)
    return name, {clean_name(player): _read_value(name, amount, f"{player}:{amount}") for player, amount in entries}


def wanted_by(name: str) -> str:
    """What the rule takes, in words; for a handicap, what it takes for one player."""
    return tr(_RULES[name].wanted, most=_RULES[name].most)


def _wanted_in_full(name: str) -> str:
    if name not in HANDICAPS:
        return wanted_by(name)
    return tr("a name and {wanted}, as in {example}", wanted=wanted_by(name), example=_RULES[name].example)


def _known_name(typed: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    if name not in _RULES:
        raise InputError(
            tr(
                'There is no house rule {typed}. The nearest is "{nearest}".',
                typed=quote(typed),
                nearest=nearest(name, _RULES),
            )
        )
    return name


def _read_value(name: str, value: object, quoted_as: object) -> Any:
    try:
        return _RULES[name].adapter.validate_python(str(value).strip().lower())
    except ValidationError:
        raise _refusal(name, quoted_as) from None


def _refusal(name: str, value: object) -> InputError:
    wanted = _wanted_in_full(name)
    return InputError(
        tr('The house rule "{name}" takes {wanted}, not {value}.', name=name, wanted=wanted, value=quote(value))
    )
