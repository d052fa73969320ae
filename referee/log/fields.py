"""What each field of a log's line may hold, and the words for a value that it may not."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, cast, get_args, get_type_hints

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

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.rules.labels import MAX_LABEL_CHARS, normalise_label
from referee.rules.rule_parsing import MAX_CARDS, split_rules
from referee.rules.seats import COLOURS, clean_name

MAX_T_S = 1e7  # nearly four months, and far short of a date given in seconds
MAX_HANDS = 24
MAX_TALLY = 1_000_000


def is_time(value: object) -> bool:
    return _MEASURE.read("t", value) is not None


class Form(NamedTuple):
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
def form_of(kind: type, name: str) -> Form:
    """A field that has no entry below takes the choices that its observation declares."""
    if name in FORMS:
        return FORMS[name]
    choices = get_type_hints(kind)[name]
    return Form(TypeAdapter(choices), lambda: tr("one of {choices}", choices=", ".join(map(str, get_args(choices)))))


def _between(least: float, most: float) -> Form:
    adapter = TypeAdapter[float](Annotated[float, Field(strict=True, ge=least, le=most)])
    return Form(adapter, lambda: tr("a number from {least} to {most}", least=least, most=most))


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
_MEASURE = Form(TypeAdapter(_Measure), None)  # a call can be made without one
FORMS: dict[str, Form] = {
    **dict.fromkeys(
        ("t", "target"),
        Form(TypeAdapter(_Time), lambda: tr("a number of seconds from 0 to {most}", most=round(MAX_T_S))),
    ),
    **dict.fromkeys(("player", "other"), Form(TypeAdapter(_Name), lambda: tr("a player's name"))),
    **dict.fromkeys(
        ("card", "face", "label", "left_over"),
        Form(TypeAdapter(_Label), lambda: tr("a label of 1 to {most} characters", most=MAX_LABEL_CHARS)),
    ),
    **dict.fromkeys(
        ("margin_ms", "confidence", "flipper_confidence", "touch_confidence", "order_confidence"), _MEASURE
    ),
    **dict.fromkeys(
        ("reason", "rule", "value"), Form(TypeAdapter(Annotated[Any, AfterValidator(str)]), lambda: tr("text"))
    ),
    **dict.fromkeys(
        ("paused", "seats", "listening", "present", "humble"),
        Form(TypeAdapter(StrictBool), lambda: tr("true or false")),
    ),
    **dict.fromkeys(("lags_ms", "spreads_ms"), Form(TypeAdapter(_Measures), None)),
    "by": Form(TypeAdapter(Literal[-1, 1]), lambda: tr("one of {choices}", choices="-1, 1")),
    "order": Form(TypeAdapter(_Order), lambda: tr("a list of at most {most} names", most=MAX_HANDS)),
    "clock": Form(TypeAdapter(_Clock), lambda: tr("a number of hours from 0 to 12")),
    "stack_clocks": Form(TypeAdapter(Annotated[tuple[_Clock, ...], Field(max_length=MAX_HANDS)]), None),
    "cards": Form(TypeAdapter(_Count), _cards_wanted),
    **dict.fromkeys(
        ("flips_asked", "flips_seen", "slaps_asked", "slaps_seen", "slaps_misnamed", "right", "wrong"),
        Form(TypeAdapter(_Tally), lambda: tr("a whole number from 0 to {most}", most=MAX_TALLY)),
    ),
    "colour": Form(TypeAdapter(_Colour), None),
    "colours": Form(TypeAdapter(dict[StrictStr, _Colour]), None),
    **dict.fromkeys(("doubt", "offset"), _between(-100, 100)),
    "temperature": _between(0.01, 100),
    "unmarked": Form(TypeAdapter(tuple[_Label, ...]), lambda: tr("a list of labels")),
    "players": Form(TypeAdapter(StrictStr), lambda: tr('text such as "Ann@6,Bo@12"')),
    "rules": Form(TypeAdapter(_Rules), lambda: tr("an object such as {example}", example='{"penalty": "bottom"}')),
    "stacks": Form(
        TypeAdapter(dict[_Name, _Count]),
        lambda: tr("an object such as {example}, each with {cards}", example='{"Ann": 27}', cards=_cards_wanted()),
    ),
}
