"""What set-up remembers for next time: a TOML file, read however an editor saved it."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from referee.base.errors import InputError, nearest, quote
from referee.base.files import cause, write_whole
from referee.base.language import known_language, tr
from referee.base.paths import BUILTIN_DECK, home_dir
from referee.base.text import read_text
from referee.rules.house import HouseRules
from referee.rules.seats import COLOURS, Seat, clean_name, format_seats, parse_seats

VERSION = 1
MAX_SETTINGS_BYTES = 2**20  # the referee writes under a thousandth of this
MAX_KEY_CHARS = 100  # TOML's reader takes memory by the square of a key's dots
_PRINTED = "printed"  # stands for the built-in deck, whose folder moves with the installation
_MISSPELT = 0.8  # of likeness
_STRING_OR_COMMENT = re.compile(r"""(?s:("{3}|'{3}).*?(?:\1|\Z))|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*""")
_SWITCH = re.compile(r"([\w\t -]+=[\t ]*)(true|false)([\t ]*(?:#.*)?)", re.IGNORECASE)
_ESCAPED_PATH = re.compile(r"[A-Za-z]:[\b\t\n\f\r]")  # as TOML reads "C:\new"

_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class _File(BaseModel):
    """Each description says what its key takes."""

    model_config = ConfigDict(strict=True, extra="forbid")

    camera: _Text | int = Field("", description="a number, or an address or a file in quotes")
    camera_name: _Text = Field("", description="a name in quotes")
    players: _Text = Field("", description='text such as "Ann@6,Bo@12"')
    deck: _Text = Field("", description=f'a folder in quotes, or "{_PRINTED}"')
    microphone: bool = Field(True, description="true or false")
    language: _Text = Field("", description='a code in quotes, such as "uk"')
    rules: dict[str, Any] = Field({}, description="a table that starts with the line [rules]")
    roster: dict[str, Annotated[int, Field(ge=0, lt=COLOURS, strict=False)]] = Field(
        {}, description=f"a table of names, each with the number of a colour from 0 to {COLOURS - 1}"
    )


@dataclass(frozen=True)
class Settings:
    """`camera` is as after `--camera`. A webcam is found again by `camera_name`, since its number can change."""

    camera: str | None = None
    camera_name: str | None = None
    players: tuple[Seat, ...] = ()
    deck: Path | None = None
    microphone: bool = True
    rules: HouseRules = field(default_factory=HouseRules)
    language: str | None = None  # without one, the system's or the browser's
    roster: Mapping[str, int] = field(default_factory=dict)  # everybody's colour; whoever played last is first


def settings_path() -> Path:
    return home_dir() / "settings.toml"


def load_settings(path: Path, warn: Callable[[str], None]) -> Settings:
    """The defaults if there is no file. Raises `InputError`, naming the key or the line at fault."""
    if not os.path.lexists(path):
        return Settings()
    text, problems = read_text(path, MAX_SETTINGS_BYTES), list[str]()
    try:
        _check_keys(text)
        settings = _settings(_parse(_as_meant(text, problems.append)), path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error} Mend the file, or delete it to set up afresh.") from None
    for problem in problems:
        warn(f"{path}: {problem}")
    return settings


def save_settings(settings: Settings, path: Path) -> None:
    """A crash meanwhile leaves the old file whole. Only its owner can read it: an address may hold a password."""
    values = {
        "version": VERSION,
        "camera": settings.camera,
        "camera_name": settings.camera_name,
        "players": format_seats(settings.players) or None,
        "deck": _PRINTED if settings.deck == BUILTIN_DECK else settings.deck and str(settings.deck),
        "microphone": settings.microphone,
        "language": settings.language,
        "rules": settings.rules.differences() or None,
        "roster": dict(settings.roster) or None,
    }
    text = tomli_w.dumps({key: value for key, value in values.items() if value is not None})
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, text.encode(errors="replace"), mode=0o600)
    except OSError as error:
        raise InputError(tr("The settings cannot be kept in {path}: {cause}.", path=path, cause=cause(error))) from None


def _check_keys(text: str) -> None:
    bare = _STRING_OR_COMMENT.sub(lambda part: "_" + "\n" * part[0].count("\n"), text)
    bare = bare.translate(dict.fromkeys(map(ord, " \t\xa0")))
    if long := re.search(rf"(?<![\w.-])[\w.-]{{{MAX_KEY_CHARS + 1}}}", bare):
        number = bare.count("\n", 0, long.start()) + 1
        raise InputError(f"line {number} has a key longer than the limit of {MAX_KEY_CHARS} characters.")


def _as_meant(text: str, warn: Callable[[str], None]) -> str:
    """Mends what TOML forbids, and can mean only one thing."""
    # Text pasted from a web page brings no-break spaces, which TOML allows only inside quotes.
    text = re.sub(r"(?m)^[\w\t \xa0]*=?[\t \xa0]*", lambda key: key[0].replace("\xa0", " "), text.rstrip("\x1a"))
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if (switch := _SWITCH.fullmatch(line)) and not switch[2].islower():
            lines[index] = switch[1] + switch[2].lower() + switch[3]
            warn(f"line {index + 1}: {quote(switch[2])} is spelt {switch[2].lower()} in TOML, and was read as that.")
    return "\n".join(lines)


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("its brackets are nested too deeply.") from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        raise InputError(f"{quote(line)} is not TOML: {error}.{_hint(line)}") from None


def _hint(line: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return " Use straight quotes."
    if re.search(r"(?i)=\s*(yes|no|on|off)\b", line):
        return " Write true or false."
    return " Put a path with backslashes in single quotes." if "\\" in line else ""


def _settings(values: dict[str, Any], folder: Path) -> Settings:
    version = values.pop("version", VERSION)
    if isinstance(version, bool) or version not in (VERSION, str(VERSION)):
        raise InputError(f"the file is of version {quote(version)}, and this referee reads version {VERSION}.")
    try:
        file = _File.model_validate(values)
    except ValidationError as error:
        if entry := next((fault for fault in error.errors() if fault["loc"][:-1] == ("roster",)), None):
            raise InputError(_fault("roster", f"{entry['loc'][1]} = {entry['input']}")) from None
        faulty = {fault["loc"][0] for fault in error.errors()}
        raise InputError(_fault(*next(item for item in values.items() if item[0] in faulty))) from None
    if stray := next((key for key in file.rules if key in _File.model_fields), None):
        raise InputError(f'"{stray}" belongs above the line that says [rules].')
    camera, name, players, deck = (
        str(text).strip() for text in (file.camera, file.camera_name, file.players, file.deck)
    )
    if mangled := next((text for text in (camera, deck) if _ESCAPED_PATH.match(text)), None):
        raise InputError(f"{quote(mangled)} has lost a backslash. Put a path with backslashes in single quotes.")
    is_near = deck.casefold() != _PRINTED and nearest(unicodedata.normalize("NFKC", deck), [_PRINTED], _MISSPELT)
    if is_near and not os.path.lexists(folder / deck):
        raise InputError(f'there is no deck {quote(deck)}. The built-in one is "{_PRINTED}".')
    return Settings(
        camera=camera or None,
        camera_name=name or None,
        players=parse_seats(players) if players else (),
        deck=BUILTIN_DECK if deck.casefold() == _PRINTED else folder / os.path.expanduser(deck) if deck else None,  # noqa: PTH111
        microphone=file.microphone,
        rules=HouseRules().changed(file.rules),
        language=known_language(file.language) if file.language.strip() else None,
        roster={clean_name(name): colour for name, colour in file.roster.items()},
    )


def _fault(key: str, value: object) -> str:
    if key in _File.model_fields:
        return f'"{key}" takes {_File.model_fields[key].description}, not {quote(value)}.'
    if key in vars(HouseRules()):
        return f'the house rule "{key}" belongs under a line that says [rules].'
    return f'there is no setting {quote(key)}. The nearest is "{nearest(key, [*_File.model_fields, "version"])}".'
