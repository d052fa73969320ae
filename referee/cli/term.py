"""`referee replay FOLDER`: the standings of all the games in a folder."""

import os
from pathlib import Path

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cli.transcript import Transcript
from referee.game.dates import played_on
from referee.game.history import logs_in, summarise
from referee.log.file import read_log
from referee.log.sources import fingerprints
from referee.rules.observations import was_told
from referee.rules.standings import standings
from referee.show import page
from referee.show.term import CSV, PlayedGame, is_term_csv, term_csv, term_page


def sum_up(folder: Path, report: Path | None) -> None:
    if report:
        page.check_folder(report)
        page.check_folder(report, CSV, is_term_csv)
    games = _games_in(folder, Transcript())
    if not games:
        raise InputError(f"{folder} is a folder, and holds no log (.jsonl) of a game in which a card was played.")
    table = standings(game.result for game in games)
    for each in table:
        figures = tr("Wins: {wins} of {games}.", wins=each.wins, games=len(each.places))
        print(f"{each.rank}. {each.name}. {figures}")
    if report:
        page.save(report, term_page(games, table))
        page.save(report, term_csv(table), CSV)


def _games_in(folder: Path, transcript: Transcript) -> list[PlayedGame]:
    """The first played comes first. Of several logs of one video, the most corrected counts, or else the newest."""
    counted: dict[object, tuple[int, Path, list[PlayedGame]]] = {}
    for path in (folder / name for name in reversed(logs_in(folder))):
        try:
            log = read_log(path)
            footage = tuple(fingerprints(path, log.header)) or os.path.realpath(path)
        except InputError as error:
            transcript.warn(f"A file was left out. {error}")
            continue
        for warning in log.warnings:
            transcript.warn(warning)
        day, corrections = played_on(path, log.header), sum(map(was_told, log.observations))
        entry = corrections, path, [PlayedGame(day, result) for result in summarise(log).results]
        if other := counted.get(footage):
            other, entry = (other, entry) if corrections >= other[0] else (entry, other)
            transcript.warn(f"{other[1]} was left out: it is the same game as {entry[1]}.")
        counted[footage] = entry
    return sorted((game for _, _, games in counted.values() for game in games), key=lambda game: game.day)
