"""Results, dates and times, as the report and the highlights write them."""

from collections.abc import Sequence
from datetime import date

from babel.dates import format_date
from babel.numbers import format_decimal

from referee.base.language import language, tr


def result_text(winners: Sequence[str]) -> str:
    if not winners:
        return tr("The game was not played to its end.")
    if len(winners) == 1:
        return tr("{player} wins!", player=winners[0])
    return tr("It is a draw: {names}!", names=", ".join(winners))


def date_text(day: date) -> str:
    return format_date(day, "long", language())


def game_title(day: date, number: int, games: int) -> str:
    return tr("{date}, game {number}", date=date_text(day), number=number) if games > 1 else date_text(day)


def seconds_text(ms: float | None) -> str:
    if ms is None:
        return "\N{EN DASH}"
    return tr("{seconds} s", seconds=format_decimal(ms / 1000, "0.00", language()))


def offset_text(ms: float) -> str:
    """`+45 ms`, from a slap's first touch."""
    return tr("{ms} ms", ms=format(round(ms), "+"))
