"""Who sits where: names, and clock positions around the pile."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from referee.base.errors import InputError, quote
from referee.base.language import later, tr, trn

MIN_PLAYERS, MAX_PLAYERS = 2, 6
COLOURS = 12  # so many players can each keep one of their own
MAX_NAME_CHARS = 40
MAX_SEATS_CHARS = 2000
# Arms that come from closer together than this cannot be told apart.
MIN_SEAT_GAP_HOURS = 0.25
BY_STACK_HOURS = 1.8  # from a seat, as its first flip shows it, to its player's stack

_CLOCK = re.compile(r"([0-9]{1,2})(?::([0-5][0-9])|(\.[0-9]{1,6}))?")
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Hangul's fillers, and Braille's blank
_PASTED_MARKS = "\u200b\u200e\u200f\u2060\ufeff"  # of no width, and picked up from messages and web pages
_EXAMPLE = '"Ann@6,Bo@9,Cy@1:30"'
# Each is a message of its own, for a voice that cannot read digits.
_HOURS = (
    *(later("12 o'clock"), later("1 o'clock"), later("2 o'clock"), later("3 o'clock")),
    *(later("4 o'clock"), later("5 o'clock"), later("6 o'clock"), later("7 o'clock")),
    *(later("8 o'clock"), later("9 o'clock"), later("10 o'clock"), later("11 o'clock")),
)


@dataclass(frozen=True)
class Seat:
    """A player's place in the upright picture, in hours from 0 up to 12. Both 0 and 12 are the top."""

    name: str
    clock: float


def parse_seats(text: str) -> tuple[Seat, ...]:
    """Reads `Ann@6,Bo@9,Cy@1:30`."""
    if len(text) > MAX_SEATS_CHARS:
        raise InputError(tr("The list of players is longer than {most} characters.", most=MAX_SEATS_CHARS))
    seats = []
    for entry in split_names(text):
        name, at, clock = entry.rpartition("@")
        if not at:
            raise InputError(
                tr(
                    "{entry} has no seat. Give each name a clock position, as in {example}.",
                    entry=quote(entry.strip()),
                    example=_EXAMPLE,
                )
            )
        name = clean_name(name, entry.strip())
        seats.append(Seat(name, _parse_clock(clock.strip(), name)))
    check_seats(seats)
    return tuple(seats)


def split_names(text: str) -> list[str]:
    """The entries between commas. A backslash before a comma makes it part of a name."""
    return [re.sub(r"\\([,\\])", r"\1", entry) for entry in re.findall(r"(?:\\.|[^,])+", text) if entry.strip()]


def escape_name(name: str) -> str:
    """As `split_names` reads it."""
    return re.sub(r"([,\\])", r"\\\1", name)


def typed_seats(text: str) -> tuple[Seat, ...]:
    """`parse_seats`, for players who are named now."""
    seats = tuple(Seat(visible_name(seat.name), seat.clock) for seat in parse_seats(text))
    check_seats(seats)
    return seats


def format_seats(seats: Iterable[Seat]) -> str:
    """The text that `parse_seats` reads back, to the minute."""
    return ",".join(escape_name(seat.name) + "@" + format_clock(seat.clock) for seat in seats)


def format_clock(clock: float) -> str:
    """`6` or `1:30`."""
    hours, minutes = divmod(round(clock * 60) % 720, 60)
    return f"{hours or 12}:{minutes:02}" if minutes else str(hours or 12)


def clock_name(clock: float) -> str:
    """A name for a seat that vision found. Seats an hour or more apart never share one."""
    return tr(_HOURS[int(clock + 0.5) % 12])


def names_at(seats: Sequence[Seat]) -> list[str]:
    """With no seats, every name that vision can give to one."""
    return [seat.name for seat in seats] or [tr(hour) for hour in _HOURS]


def clock_gap_hours(a: float, b: float) -> float:
    """The shorter way round the table from one position to another."""
    return abs((a - b + 6) % 12 - 6)


def clean_name(name: str, quoted_as: str = "") -> str:
    """A player's name without the space around it, or an error if it cannot be one."""
    name = name.strip()
    if not name:
        advice = tr("{entry} has no name. Write NAME@CLOCK, as in {example}.", entry=quote(quoted_as), example=_EXAMPLE)
        raise InputError(advice if quoted_as else tr("Type a name."))
    if len(name) > MAX_NAME_CHARS:
        raise InputError(tr("The name {name} is longer than {most} characters.", name=quote(name), most=MAX_NAME_CHARS))
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in name):
        raise InputError(tr("The name {name} holds a character that cannot be shown.", name=quote(name)))
    return name


def visible_name(name: str) -> str:
    """`clean_name`, for a name that is typed now. One that nobody can see is none, though an old log may hold it."""
    is_seen = any(unicodedata.category(char)[0] not in "CMZ" and char not in _BLANK_LETTERS for char in name)
    return clean_name(name.strip().strip(_PASTED_MARKS) if is_seen else "")


def name_key(name: str) -> str:
    """Equal for all the ways of typing one name."""
    return unicodedata.normalize("NFC", name).casefold()


def same_name(a: str, b: str) -> bool:
    """Whether two names would sound and look alike in a call."""
    return name_key(a) == name_key(b)


def nearest_clock(clock: float, clocks: Sequence[float], most_hours: float) -> float | None:
    near = (other for other in clocks if clock_gap_hours(clock, other) <= most_hours)
    return min(near, key=lambda other: clock_gap_hours(clock, other), default=None)


def check_seats(seats: Sequence[Seat]) -> None:
    """Refuses a table that no game can be played at."""
    if not MIN_PLAYERS <= len(seats) <= MAX_PLAYERS:
        names = ", ".join(f'"{seat.name}"' for seat in seats)
        given = trn("{count} is given: {names}", "{count} are given: {names}", len(seats), names=names)
        raise InputError(
            tr(
                "A game needs {least} to {most} players, but {given}. List them as in {example}.",
                least=MIN_PLAYERS,
                most=MAX_PLAYERS,
                given=given if seats else tr("none is given"),
                example=_EXAMPLE,
            )
        )
    for index, seat in enumerate(seats):
        clean_name(seat.name)
        for other in seats[:index]:
            if same_name(seat.name, other.name):
                raise InputError(
                    tr('The name "{name}" is given twice. Each player needs a name of their own.', name=seat.name)
                )
            if clock_gap_hours(seat.clock, other.clock) < MIN_SEAT_GAP_HOURS - 1e-9:
                raise InputError(
                    tr(
                        '"{name}" and "{other}" are on the same seat, at {clock}. Give each their own clock position.',
                        name=other.name,
                        other=seat.name,
                        clock=format_clock(seat.clock),
                    )
                )


def _parse_clock(text: str, name: str) -> float:
    match = _CLOCK.fullmatch(text)
    if not match or int(match[1]) > 12:
        raise InputError(
            tr(
                'The seat {text} of "{name}" is not a clock position. Use 1 to 12, as in {example}.',
                text=quote(text),
                name=name,
                example=_EXAMPLE,
            )
        )
    minutes = int(match[2] or 0) + round(float(match[3] or 0) * 60)
    return (int(match[1]) * 60 + minutes) % 720 / 60
