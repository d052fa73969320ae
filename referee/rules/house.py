"""House rules: the switches that a table can set, and how they are read from what people type."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from referee.base.errors import InputError, nearest, quote
from referee.base.language import later, tr

BOXED_CARDS = 55
EASY_GAME_CARDS = 47  # the boxed deck without its eight Munchers
MAX_CARDS = 1000
MAX_GRACE_S = 60.0
MAX_MINUTES = 24 * 60.0


@dataclass(frozen=True)
class HouseRules:
    """The defaults are the published game."""

    muncher_pairs: bool = False
    grace_s: float = 0.6
    all_slip_slappers_pay: bool = False
    penalty: Literal["top", "bottom"] = "top"
    slap_back_in: bool = False
    thief_shout: bool = True
    munchers: bool = True
    cards: int | None = None
    minutes: float | None = None
    coach: bool = False
    full_calls: bool = False

    @property
    def deck_cards(self) -> int:
        """How many cards are dealt."""
        return self.cards or (BOXED_CARDS if self.munchers else EASY_GAME_CARDS)

    def changed(self, values: Mapping[str, object]) -> "HouseRules":
        """These rules with others set. A value is as typed after `NAME=`, or as JSON gives it."""
        return replace(self, **dict(_read(name, value) for name, value in values.items()))

    def differences(self) -> dict[str, object]:
        """The rules that are not at their defaults, in the form that `changed` reads."""
        defaults = asdict(HouseRules())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}


def split_rules(typed: Iterable[str]) -> dict[str, str]:
    """Reads `NAME=VALUE` settings for `HouseRules.changed`. The last of a name wins."""
    values = {}
    for entry in typed:
        name, equals, value = entry.partition("=")
        if not equals:
            name = _known_name(name)
            raise InputError(
                tr(
                    'The house rule "{name}" has no value. Write {name}=VALUE, with {wanted}.',
                    name=name,
                    wanted=wanted_by(name),
                )
            )
        values[name] = value
    return values


def _switch(text: str) -> bool:
    if text not in ("true", "false"):
        raise ValueError(text)
    return text == "true"


def _number(text: str, least: float, most: float) -> float:
    number = float(text)
    if not least <= number <= most:
        raise ValueError(text)
    return number


def _cards(text: str) -> int | None:
    if text == "none":
        return None
    number = _number(text, 2, MAX_CARDS)
    if not number.is_integer():
        raise ValueError(text)
    return int(number)


def _minutes(text: str) -> float | None:
    return None if text == "none" else _number(text, 0.001, MAX_MINUTES)


def _penalty(text: str) -> str:
    if text not in ("top", "bottom"):
        raise ValueError(text)
    return text


# Each rule's reader, the words for what it takes, and the limit in those words.
_SWITCH = (_switch, later("true or false"), 0)
_READERS: dict[str, tuple[Callable[[str], Any], str, float]] = {
    "muncher_pairs": _SWITCH,
    "grace_s": (lambda text: _number(text, 0, MAX_GRACE_S), later("a number of seconds from 0 to {most}"), MAX_GRACE_S),
    "all_slip_slappers_pay": _SWITCH,
    "penalty": (_penalty, later("top or bottom"), 0),
    "slap_back_in": _SWITCH,
    "thief_shout": _SWITCH,
    "munchers": _SWITCH,
    "cards": (_cards, later("a whole number from 2 to {most}"), MAX_CARDS),
    "minutes": (_minutes, later("a number above 0 and up to {most}"), MAX_MINUTES),
    "coach": _SWITCH,
    "full_calls": _SWITCH,
}


def wanted_by(name: str) -> str:
    _, words, most = _READERS[name]
    return tr(words, most=format(most, "g"))


def _known_name(typed: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    if name not in _READERS:
        raise InputError(
            tr(
                'There is no house rule {typed}. The nearest is "{nearest}".',
                typed=quote(typed),
                nearest=nearest(name, _READERS),
            )
        )
    return name


def _read(typed: str, value: object) -> tuple[str, Any]:
    name = _known_name(typed)
    reader, wanted = _READERS[name][0], wanted_by(name)
    try:
        return name, reader(str(value).strip().lower())
    except ValueError:
        raise InputError(
            tr('The house rule "{name}" takes {wanted}, not {value}.', name=name, wanted=wanted, value=quote(value))
        ) from None
