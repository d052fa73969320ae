"""A term's table: the standings of many games as a page, and as CSV for a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from datetime import date
from html import escape
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from referee.base.language import later, tr
from referee.rules.seats import name_key
from referee.rules.standings import Standing
from referee.rules.state import Result
from referee.show.colours import player_colour
from referee.show.page import element, name_tag, page, table
from referee.show.words import date_text, result_text, seconds_text

CSV = "standings.csv"
_COLUMNS = ("name", "rank", "games", "wins", "mean_place", "slaps", "slaps_won", "slips", "best_reaction_ms")
_HEADINGS = (
    *(later("Player"), later("Games"), later("Wins"), later("Slaps"), later("Slaps won")),
    *(later("Slips"), later("Fastest")),
)


class PlayedGame(NamedTuple):
    day: date
    result: Result


def term_page(games: Sequence[PlayedGame], standings: Sequence[Standing]) -> bytes:
    """`games` are in the order of play."""
    colours = {name_key(each.name): player_colour(each.number) for each in standings}

    def tag(place: int, name: str) -> str:
        return f"{place}.&nbsp;{name_tag(name, colours[name_key(name)])}"

    def places(result: Result) -> str:
        unfinished = "" if result.winners else f"<br><small>{escape(result_text(()))}</small>"
        return " ".join(tag(player.place, player.name) for player in result.players) + unfinished

    days = " \N{EN DASH} ".join(dict.fromkeys(date_text(game.day) for game in (games[0], games[-1])))
    title = tr("Slamwich, {date}", date=days)
    body = [
        element('p class="date"', title),
        element("h1", tr("Standings")),
        table([tr(each) for each in _HEADINGS], ((tag(each.rank, each.name), _figures(each)) for each in standings)),
        element("h2", tr("Games")),
        *(f'<p class="note">{element("time", date_text(game.day))}{places(game.result)}</p>' for game in games[::-1]),
    ]
    return page(title, body)


def term_csv(standings: Sequence[Standing]) -> bytes:
    """With a byte-order mark, without which Excel takes UTF-8 for a code page."""
    text = io.StringIO()
    rows = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow(_COLUMNS)
    for each in standings:
        games = len(each.places), each.wins, round(mean(each.places), 2) if each.places else None
        slaps = each.slaps, each.slaps_won, each.slips, each.best_reaction_ms and round(each.best_reaction_ms)
        rows.writerow((_as_text(each.name), each.rank, *games, *slaps))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def is_term_csv(path: Path) -> bool:
    heading = term_csv(())
    with path.open("rb") as file:
        return file.read(len(heading)) == heading


def _figures(each: Standing) -> Sequence[object]:
    return len(each.places), each.wins, each.slaps, each.slaps_won, each.slips, seconds_text(each.best_reaction_ms)


def _as_text(name: str) -> str:
    """A spreadsheet would run `=1+1` and make a number of `007`, in quotes or not. An apostrophe stops both."""
    return name if name[0].isalpha() and name.casefold() not in ("true", "false") else f"'{name}"
