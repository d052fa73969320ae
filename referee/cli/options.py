"""The options that more than one command takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError
from referee.base.language import languages, system_language, use_language
from referee.log.sources import MAX_SPEED
from referee.rules.house import HouseRules
from referee.rules.rule_parsing import split_rules
from referee.rules.seats import Seat, typed_seats

DeckOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A folder with a photo of each face. Without it, faces are learnt.")
]
PlayersOption = Annotated[
    str | None,
    typer.Option(metavar="SEATS", help='Names and clock positions: "Ann@6,Bo@9,Cy@1:30". Without it, seats are found.'),
]
RuleOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a house rule, such as coach=true. May be repeated.")
]
EventsOption = Annotated[Path | None, typer.Option(metavar="OUT.jsonl", help="Write the game log here.")]
SpeedOption = Annotated[
    float | None,
    typer.Option(metavar="TIMES", help="For slow motion: how many times it was slowed, such as 4 or 8."),
]
MuteOption = Annotated[bool, typer.Option("--mute", help="Make no sound.")]
LanguageOption = Annotated[
    str | None,
    typer.Option(metavar="CODE", help=f"One of {', '.join(languages())}. Without it, the system's or the browser's."),
]


@contextmanager
def reading(option: str) -> Iterator[None]:
    """An `InputError` from within names the option."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def speak_language(typed: str | None) -> None:
    with reading("--language"):
        use_language(system_language() if typed is None else typed)


def seats_of(players: str | None) -> tuple[Seat, ...]:
    with reading("--players"):
        return () if players is None else typed_seats(players)


def speed_of(typed: float | None) -> float | None:
    """A quarter of the speed and four times as slow are one thing, and a game that is sped up cannot be judged."""
    if typed is not None and not 1 / MAX_SPEED <= typed <= MAX_SPEED:
        raise InputError(f"--speed takes how many times the video was slowed, from 1 to {MAX_SPEED}, not {typed:g}.")
    return typed and max(typed, 1 / typed)


def rules_of(typed: list[str] | None) -> dict[str, str]:
    """For `HouseRules.changed`, which will accept them."""
    with reading("--rule"):
        values = split_rules(typed or ())
        HouseRules().changed(values)
    return values
