"""The family's past games as the page is told of them: the list, this evening's standings, and personal bests."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.game.history import History, is_dated, logs_in, played_at
from referee.log.rename import rename_player
from referee.rules.head_start import suggest_head_starts
from referee.rules.seats import name_key, same_name
from referee.rules.standings import Standing, standings
from referee.rules.state import Result
from referee.show.colours import player_colour
from referee.web import storage

LOGS_A_PAGE = 10
_EVENING_GAP = timedelta(hours=5)  # from the start of one game to that of the next; a night is longer
# A head start is suggested from these.
_RECENT_LOGS = 30
_PATIENCE_S = 0.3  # for judging logs that have no summary yet, before the page gets an answer and asks again


@dataclass(frozen=True)
class Tonight:
    """Who is at the table, and the remembered `colours`. The `results` of the open game replace those of its `log`."""

    players: Sequence[str] = ()
    colours: Mapping[str, int] = field(default_factory=dict)
    log: Path | None = None
    results: Sequence[Result] = ()

    def colour(self, name: str, otherwise: int) -> str:
        return player_colour(next((n for known, n in self.colours.items() if same_name(known, name)), otherwise))


class PastGames:
    """Any thread may ask. Only `bests` looks at every log, so the rest is as quick for a thousand games as for ten."""

    def __init__(self) -> None:
        self._history = History()

    def page(self, tonight: Tonight, start: int = 0) -> dict[str, Any]:
        """The games of the next few logs, the newest first. `next` is the `start` of the page after, if any."""
        names, end = logs_in(storage.games_folder()), start + LOGS_A_PAGE
        return {
            "games": [row for log in _paths(names[start:end]) for row in self._rows(log, tonight)],
            "next": end if end < len(names) else None,
            "standings": self._standings(names, tonight),
        }

    def evening(self, tonight: Tonight) -> dict[str, Any]:
        """For the results and for set-up."""
        names = logs_in(storage.games_folder())
        summaries = filter(None, map(self._history.summary, _paths(names[:_RECENT_LOGS])))
        slaps = [slap for summary in summaries for slap in summary.slaps[::-1]]
        return {
            "standings": self._standings(names, tonight),
            "head_starts": suggest_head_starts(tonight.players, slaps),
            "new_bests": self._new_bests(names, tonight) if tonight.results else [],
        }

    def bests(self, tonight: Tonight) -> dict[str, Any]:
        """Of the logs that have been read. `unread` counts the others, which later calls will get to."""
        results, unread = self._stored_results(logs_in(storage.games_folder()), tonight)
        table = standings([*results, *tonight.results])
        return {"players": [_shown(each, tonight) | {"places": []} for each in table], "unread": unread}

    def log(self, key: str) -> Path:
        """The one that the page names by this."""
        for name in logs_in(storage.games_folder()):
            if storage.key_of(name) == key:
                return storage.games_folder() / name
        raise InputError(tr("That game is no longer there."))

    def rename(self, log: Path, old: str, new: str) -> None:
        rename_player(log, old, new)
        self._history.forget(log)

    def has_played_lately(self, name: str) -> bool:
        summaries = filter(None, map(self._history.summary, _paths(logs_in(storage.games_folder())[:_RECENT_LOGS])))
        players = (player for summary in summaries for result in summary.results for player in result.players)
        return any(same_name(player.name, name) for player in players)

    def _results(self, log: Path, tonight: Tonight) -> Sequence[Result] | None:
        if log == tonight.log:
            return tonight.results
        summary = self._history.summary(log)
        return summary.results if summary else None

    def _rows(self, log: Path, tonight: Tonight) -> Iterator[dict[str, Any]]:
        results = self._results(log, tonight)
        with contextlib.suppress(OSError):  # It has just been deleted.
            row = {"log": storage.key_of(log.name), "played_at": played_at(log).isoformat(), "open": log == tonight.log}
            if results is None:
                yield row | {"damaged": quote(log.name), "winners": [], "players": []}
            for result in reversed(results or ()):
                players = [
                    {"name": each.name, "place": each.place, "colour": tonight.colour(each.name, each.number)}
                    for each in result.players
                ]
                yield row | {"winners": result.winners, "players": players}

    def _standings(self, names: list[str], tonight: Tonight) -> list[dict[str, Any]]:
        """Of the games that were played live this evening, and finished."""
        logs, next_began = [], datetime.now()
        for log in _paths(filter(is_dated, names)):
            if next_began - (began := played_at(log)) > _EVENING_GAP:
                break
            logs.append(log)
            next_began = min(next_began, began)
        stored = (result for log in logs[::-1] if log != tonight.log for result in self._results(log, tonight) or ())
        return [_shown(each, tonight) for each in standings(r for r in (*stored, *tonight.results) if r.winners)]

    def _stored_results(self, names: list[str], tonight: Tonight) -> tuple[list[Result], int]:
        logs = [log for log in _paths(names) if log != tonight.log]
        summaries, unread = self._history.summaries(logs, _PATIENCE_S)
        return [result for summary in summaries[::-1] for result in summary.results], unread

    def _new_bests(self, names: list[str], tonight: Tonight) -> list[dict[str, Any]]:
        """Those of the last game. A first game sets none, and none is claimed while a log is unread."""
        results, unread = self._stored_results(names, tonight)
        before = {name_key(each.name): each for each in standings([*results, *tonight.results[:-1]])}
        bests: list[dict[str, Any]] = []
        for now in () if unread else standings(tonight.results[-1:]):
            if then := before.get(name_key(now.name)):
                if now.best_reaction_ms and then.best_reaction_ms and now.best_reaction_ms < then.best_reaction_ms:
                    bests.append({"name": now.name, "best_reaction_ms": now.best_reaction_ms})
                if now.most_slaps_won > then.most_slaps_won:
                    bests.append({"name": now.name, "most_slaps_won": now.most_slaps_won})
        return bests


def _paths(names: Iterable[str]) -> Iterator[Path]:
    folder = storage.games_folder()
    return (folder / name for name in names)


def _shown(standing: Standing, tonight: Tonight) -> dict[str, Any]:
    return asdict(standing) | {"games": len(standing.places), "colour": tonight.colour(standing.name, standing.number)}
