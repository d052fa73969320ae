"""Reads a game log, which is JSON Lines, however it was saved or cut off."""

import contextlib
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from referee.base.errors import InputError, nearest, quote
from referee.base.language import tr
from referee.base.text import read_text
from referee.log.fields import is_time
from referee.log.lines import (
    CORRECTIONS,
    MISSPELT_LIKENESS,
    SEEN,
    Line,
    misspelling,
    read_call,
    read_observation,
    read_setup,
)
from referee.log.order import judging_order
from referee.rules.calls import Call, identity
from referee.rules.game import Game
from referee.rules.observations import Join, Observation, SeatFound, Shout, Sighting
from referee.rules.seats import Seat, clock_gap_hours, name_key, same_name
from referee.rules.setup import Setup

# An hour of play makes about half a megabyte, in lines of under 300 characters.
MAX_LOG_BYTES = 64 * 2**20
MAX_LINE_CHARS = 100_000
MAX_WARNINGS = 10

_LOG_ENDINGS = (".jsonl", ".ndjson", ".json", ".log", ".txt")
_SNIFFED_BYTES = 256
_LONG_LINE = re.compile(rf"(?m)^.{{{MAX_LINE_CHARS + 1}}}")


@dataclass
class GameLog:
    """`calls` are those that were logged and not withdrawn. `header` is the whole `setup` line.

    `line_numbers` holds the line of each of the `observations`.
    """

    setup: Setup = field(default_factory=Setup)
    observations: list[Observation] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    last_t: float = 0.0
    footage_ends_t: float = math.inf  # known only if the log was closed after its last sighting
    warnings: list[str] = field(default_factory=list)
    header: Line = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """Of everybody who sat at the table."""
        newcomers = (each.player for each in self.observations if isinstance(each, SeatFound | Join))
        return list(dict.fromkeys((*(seat.name for seat in self.setup.seats), *newcomers)))

    def judged(self, *, self_check: bool = True) -> Game:
        """The game, judged afresh to the end of its footage."""
        game = Game(self.setup, self.observations, self_check=self_check)
        game.finish(self.footage_ends_t)
        return game

    def warn(self, text: str) -> None:
        if len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(text)
        elif len(self.warnings) == MAX_WARNINGS:
            self.warnings.append(f"There are more than {MAX_WARNINGS} warnings. Mend these to see the rest.")


def is_log(path: Path) -> bool:
    """Whether a file is meant as a log and not as a video."""
    if path.suffix.lower() in _LOG_ENDINGS:
        return True
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_SNIFFED_BYTES)
            return start.decode(json.detect_encoding(start), "replace").lstrip().startswith("{")
    return False


def read_lines(path: Path, log: GameLog | None = None) -> Iterator[tuple[int, Line]]:
    """Each line with its number. A torn last line is left out, with a warning to `log`."""
    whole = read_text(path, MAX_LOG_BYTES, may_be_torn=True).rstrip()
    if long := _LONG_LINE.search(whole):
        number = whole.count("\n", 0, long.start()) + 1
        raise InputError(
            tr(
                "{path}, line {number}: it is longer than the limit of {max_line_chars} characters.",
                path=path,
                number=number,
                max_line_chars=MAX_LINE_CHARS,
            )
        )
    texts = whole.split("\n")
    is_first = True
    for number, text in enumerate(texts, 1):
        if not (text := text.strip().lstrip("\ufeff")):
            continue
        try:
            line = json.loads(text)
        except (ValueError, RecursionError) as error:
            if number == len(texts) and not is_first:
                if log:
                    log.warn(f"{path}, line {number}: the last line is cut off or damaged, and was left out.")
                return
            if is_first and not text.startswith("{"):
                raise InputError(
                    tr(
                        "{path} is not a video or a game log: line {number} is {text}.",
                        path=path,
                        number=number,
                        text=quote(text),
                    )
                ) from None
            where = f" ({error.msg}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(
                tr(
                    "{path}, line {number}: {text} is not a line of JSON{where}.",
                    path=path,
                    number=number,
                    text=quote(text),
                    where=where,
                )
            ) from None
        if not isinstance(line, dict):
            raise InputError(
                tr(
                    "{path}, line {number}: {text} is not a JSON object, as a log's lines are.",
                    path=path,
                    number=number,
                    text=quote(text),
                )
            )
        is_first = False
        yield number, line


def read_log(path: Path, seats: Sequence[Seat] = ()) -> GameLog:
    """Raises `InputError`, naming the line and the value at fault. `seats` replace the log's, even found ones."""
    reader = _Reader(path)
    for number, line in read_lines(path, reader.log):
        reader.number = number
        try:
            reader.read(line)
        except InputError as error:
            raise InputError(tr("{path}, line {number}: {error}", path=path, number=number, error=error)) from None
    return reader.finish(tuple(seats))


class _Reader:
    def __init__(self, path: Path) -> None:
        self.log = GameLog()
        self.number = 0
        self._path = path
        self._setup_number = 0
        self._strange_types: set[str] = set()
        self._calls: dict[object, list[Call]] = {}

    def read(self, line: Line) -> None:
        kind, log = type_of(line), self.log
        if not kind:
            if hint := misspelling(line, "type", ()):
                raise InputError(hint)
            self._warn('it has no "type", and was left out.')
        elif kind in SEEN:
            self._add(read_observation(SEEN[kind], line, self._warn))
        elif kind == "correction":
            action = _word(line.get("action"))
            if action in CORRECTIONS:
                self._add(read_observation(CORRECTIONS[action], line, self._warn))
            else:
                meant = nearest(action, CORRECTIONS)
                self._warn(f'the action {quote(action)} was left out. The nearest is "{meant}".')
        elif kind == "setup":
            if log.header:
                raise InputError(
                    tr(
                        "a second setup, after that of line {setup_number}. A log holds one game.",
                        setup_number=self._setup_number,
                    )
                )
            log.setup, log.header = read_setup(line, self._warn), line | {"type": kind}
            self._setup_number = self.number
        elif kind in ("call", "withdrawn"):
            self._note_call(read_call(line), withdrawn=kind == "withdrawn")
        elif kind == "footage_end":
            if is_time(line.get("t")):
                log.footage_ends_t, log.last_t = line["t"], max(log.last_t, line["t"])
        elif len(log.warnings) < MAX_WARNINGS and kind not in self._strange_types:
            self._strange_types.add(kind)
            if meant := nearest(kind, (*SEEN, "setup", "correction"), MISSPELT_LIKENESS):
                self._warn(f'the type {quote(kind)} was left out. Is it meant to be "{meant}"?')

    def finish(self, seats: tuple[Seat, ...]) -> GameLog:
        log = self.log
        if not log.header and not (seats and log.observations):
            hints = "".join(f" {warning}" for warning in log.warnings[:1])
            raise InputError(
                tr('{path} is not a game log: it has no line of type "setup".{hints}', path=self._path, hints=hints)
            )
        setup = replace(log.setup, seats=seats or log.setup.seats)
        newcomers = [each.player for each in log.observations if isinstance(each, SeatFound | Join)]
        names = {name_key(name): name for name in (*reversed(newcomers), *(seat.name for seat in setup.seats))}
        if seats:
            names |= _sitters(log.observations, seats)
        stacks = setup.stacks and {names.get(name_key(name), name): cards for name, cards in setup.stacks.items()}
        heard = any(isinstance(each, Shout) for each in log.observations)
        log.setup = replace(setup, stacks=stacks, listening=setup.listening or heard)
        self.number = self._setup_number
        try:
            log.setup.check()
            if not names and "players" not in log.header:
                raise InputError(tr('the setup has no "players". List them as in "Ann@6,Bo@12".'))
            for index, observation in enumerate(log.observations):
                self.number = log.line_numbers[index]
                log.observations[index] = _with_names(observation, names)
        except InputError as error:
            raise InputError(
                tr("{path}, line {number}: {error}", path=self._path, number=self.number, error=error)
            ) from None
        order = [
            i for i in judging_order(log.observations) if not (seats and isinstance(log.observations[i], SeatFound))
        ]
        log.observations, log.line_numbers = [log.observations[i] for i in order], [log.line_numbers[i] for i in order]
        log.calls = sorted((call for same in self._calls.values() for call in same), key=lambda call: call.at)
        return log

    def _warn(self, text: str) -> None:
        self.log.warn(f"{self._path}, line {self.number}: {text}")

    def _add(self, observation: Observation) -> None:
        self.log.observations.append(observation)
        self.log.line_numbers.append(self.number)
        self.log.last_t = max(self.log.last_t, observation.t)
        if isinstance(observation, Sighting):
            self.log.footage_ends_t = math.inf

    def _note_call(self, call: Call | None, *, withdrawn: bool) -> None:
        if call is None:
            return
        same = self._calls.setdefault(identity(call), [])
        if not withdrawn:
            same.append(call)
            self.log.last_t = max(self.log.last_t, call.at)
        elif same:
            same.pop()


def type_of(line: Line) -> str:
    return _word(line.get("type"))


def _word(value: object) -> str:
    """A type or an action, however it was capitalised or spaced. Empty for what is not text."""
    return unicodedata.normalize("NFKC", value).strip().casefold() if isinstance(value, str) else ""


def _sitters(observations: Sequence[Observation], seats: Sequence[Seat]) -> dict[str, str]:
    """Who sat in each seat that vision found: the player of that name, or else the nearest."""

    def sitter(found: SeatFound) -> str:
        return min(
            seats, key=lambda s: (not same_name(s.name, found.player), clock_gap_hours(s.clock, found.clock))
        ).name

    return {name_key(each.player): sitter(each) for each in observations if isinstance(each, SeatFound)}


def _with_names(observation: Observation, names: Mapping[str, str]) -> Observation:
    """Spells every name as its seat does."""

    def spelt(name: str) -> str:
        if name_key(name) not in names:
            players = ", ".join(quote(player) for player in list(names.values())[:12]) or tr("the setup names none")
            raise InputError(tr("{name} is not among the players: {players}.", name=quote(name), players=players))
        return names[name_key(name)]

    changes: dict[str, Any] = {}
    for key in ("player", "other", "order"):
        if typed := getattr(observation, key, None):
            right = spelt(typed) if isinstance(typed, str) else tuple(map(spelt, typed))
            if right != typed:
                changes[key] = right
    return replace(observation, **changes) if changes else observation
