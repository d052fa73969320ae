"""What a table has taught the referee, kept for the next evening. A table is known by the name of its camera."""

import contextlib
import hashlib
from pathlib import Path
from typing import Literal

import pydantic

from referee.base.errors import InputError
from referee.base.files import cause, write_whole
from referee.base.language import tr
from referee.base.paths import home_dir
from referee.base.text import read_text
from referee.log.lines import checked
from referee.rules.learning.calibration import Label
from referee.rules.observations import Calibration

_MAX_BYTES = 4 * 2**20


class _Stored(pydantic.BaseModel):
    """Fields of a later release are kept as they are."""

    model_config = pydantic.ConfigDict(extra="allow", allow_inf_nan=False)


class TaughtPlayer(_Stored):
    """`arm_clocks` are the directions from which their arms came, in hours. Each of `looks` describes one arm."""

    arm_clocks: list[float] = []
    looks: list[list[float]] = []


class Taught(_Stored):
    """`players` are by name, and `labels` by game, the oldest first. `calibrations` were fitted to those."""

    version: Literal[1] = 1
    camera: str = ""
    players: dict[str, TaughtPlayer] = {}
    labels: dict[str, list[Label]] = {}
    calibrations: list[Calibration] = []

    @pydantic.field_validator("calibrations")
    @classmethod
    def _fit_for_a_log(cls, calibrations: list[Calibration]) -> list[Calibration]:
        for each in calibrations:
            checked(each)
        return calibrations


def load(camera: str) -> Taught:
    return read(_path(camera)).model_copy(update={"camera": camera})


def read(path: Path) -> Taught:
    """A file that is missing or damaged has taught nothing, and the shipped weights serve."""
    with contextlib.suppress(InputError, pydantic.ValidationError):
        return Taught.model_validate_json(read_text(path, _MAX_BYTES))
    return Taught()


def update(camera: str, **changes: object) -> None:
    """Replaces these fields, and leaves the others. Raises `InputError`."""
    path, taught = _path(camera), load(camera).model_copy(update=changes)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, taught.model_dump_json().encode(), mode=0o600)
    except OSError as error:
        raise InputError(
            tr("What I have learnt cannot be kept in {path}: {cause}.", path=path, cause=cause(error))
        ) from None


def forget(camera: str) -> None:
    path = _path(camera)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(tr("{path} cannot be deleted: {cause}.", path=path, cause=cause(error))) from None


def paths() -> list[Path]:
    """Of every table, the one taught last first."""
    try:
        return sorted((home_dir() / "tables").glob("*.json"), key=lambda path: -path.stat().st_mtime)
    except OSError:
        return []


def _path(camera: str) -> Path:
    return home_dir() / "tables" / f"{hashlib.sha256(camera.encode(errors='replace')).hexdigest()[:16]}.json"
