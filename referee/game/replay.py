"""Judges a game log again. It loads no NumPy, OpenCV or PyAV."""

import os
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from referee.base.errors import InputError, quote
from referee.log.file import GameLog, read_log
from referee.log.lines import SETUP_KEYS, line_of
from referee.log.sources import moved_fields, named_sources
from referee.log.writer import LogWriter, make_room
from referee.rules.calls import Call
from referee.rules.game import Game
from referee.rules.house import HouseRules
from referee.rules.labels import is_untold
from referee.rules.seats import Seat


def judge_log(
    path: Path, seats: tuple[Seat, ...] = (), rules: Mapping[str, object] | None = None, events: Path | None = None
) -> tuple[Game, list[str]]:
    """The finished game, and warnings about the file. `seats` and `rules` take the place of the log's own."""
    log = changed_log(path, seats, rules or {})
    game = log.judged()
    for number, observation in zip(log.line_numbers, log.observations, strict=True):
        if cause := game.refusal(observation):
            log.warn(f'{path}, line {number}: the correction "{line_of(observation)["action"]}" was refused. {cause}')
    if events:
        make_room(events, log.warnings.append)
        log.header |= moved_fields(path, log.header, events)
        _write_judged(log, game.calls, events)
    return game, log.warnings


def changed_log(path: Path, seats: tuple[Seat, ...], rules: Mapping[str, object]) -> GameLog:
    log = read_log(path, seats)
    HouseRules().changed(rules).check_names(log.names)
    log.setup = replace(log.setup, rules=log.setup.rules.changed(rules))
    log.setup.check()
    return log


def deck_warning(path: Path, log: GameLog, deck: Path) -> str | None:
    """A log holds labels and no pictures, so no deck can change it. Raises `InputError` if one was meant to."""
    if unnamed := [label for label in Game(log.setup, log.observations).untold_faces if is_untold(label)]:
        raise InputError(
            f"--deck cannot name the faces of {path}, such as {quote(unnamed[0])}: the log was made with no deck, and "
            "holds no pictures. Replay its video with --deck, or name the faces with `referee review`."
        )
    own = named_sources(path, log.header).deck
    if own and os.path.realpath(own) == os.path.realpath(deck):
        return None
    return f"--deck {deck} changes nothing: the cards of {path} have been read already. Replay its video to use it."


def _write_judged(log: GameLog, calls: list[Call], path: Path) -> None:
    """The observations keep their order, on which corrections depend. Each call goes where it was made."""
    waiting = deque(calls)
    with LogWriter(
        path, log.setup, {key: value for key, value in log.header.items() if key not in SETUP_KEYS}
    ) as writer:
        for observation in log.observations:
            while waiting and waiting[0].at < observation.t:
                writer.write(waiting.popleft())
            writer.write(observation)
        for call in waiting:
            writer.write(call)
        if log.footage_ends_t <= log.last_t:
            writer.end_footage(log.footage_ends_t)
    if writer.problem:
        raise InputError(writer.problem)
