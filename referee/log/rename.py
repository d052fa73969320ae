"""Gives a player another name all through a stored log."""

import os
import re
from pathlib import Path

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.log.file import GameLog, read_log, type_of
from referee.log.lines import Line
from referee.log.writer import rewrite_lines
from referee.rules.rule_parsing import HANDICAPS, read_rule
from referee.rules.seats import Seat, escape_name, format_seats, same_name, visible_name


def checked_name(log: GameLog, old: str, typed: str) -> str:
    """The name as it would be stored. Raises `InputError` if `old` cannot have it."""
    new = visible_name(typed)
    if old not in log.names:
        raise InputError(tr("{name} is not among the players.", name=quote(old)))
    if any(same_name(new, name) for name in log.names if name != old):
        raise InputError(tr("{name} played in that game too. Each player needs a name of their own.", name=quote(new)))
    return new


def rename_player(path: Path, old: str, typed: str) -> None:
    """The file keeps its time of change, which dates a game whose name does not."""
    log = read_log(path)
    new, before = checked_name(log, old, typed), path.stat()

    def name(value: object) -> object:
        return new if isinstance(value, str) and same_name(value.strip(), old) else value

    def renamed(line: Line) -> Line:
        changes: Line = {key: name(line[key]) for key in ("player", "other") if key in line}
        if isinstance(line.get("order"), list):
            changes["order"] = list(map(name, line["order"]))
        if type_of(line) == "setup":
            changes |= _setup_fields(log, {each: str(name(each)) for each in log.names})
        elif type_of(line) in ("call", "withdrawn") and line.get("player") == old:
            word = re.compile(rf"(?<!\w){re.escape(old)}(?!\w)")
            changes |= {key: word.sub(lambda _: new, str(line[key]), 1) for key in ("text", "speech") if key in line}
        elif line.get("action") == "set_rule" and line.get("rule") in HANDICAPS:
            amounts = read_rule(line["rule"], line["value"])[1].items()
            changes["value"] = ",".join(f"{escape_name(str(name(player)))}:{amount}" for player, amount in amounts)
        return line | changes

    rewrite_lines(path, renamed)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _setup_fields(log: GameLog, names: dict[str, str]) -> Line:
    setup = log.setup
    fields = {
        "players": format_seats(Seat(names[seat.name], seat.clock) for seat in setup.seats),
        "rules": setup.rules.renamed(names).differences(),
        "stacks": {names[name]: cards for name, cards in (setup.stacks or {}).items()},
        "colours": {names[name]: number for name, number in setup.colours.items() if name in names},
    }
    return {key: value for key, value in fields.items() if key in log.header}
