"""Several games in one log, and counts in doubt, as the terminal and the report give them."""

import pytest

import referee
from tests.game.fakes import lines_of, write_log

SETUP = {"type": "setup", "players": "Ann@6,Bo@12", "stacks": {"Ann": 5, "Bo": 1}}
LINES = (
    {"t": 0.5, "type": "stack", "player": "bo", "present": True, "confidence": 0.9},
    {"t": 1, "type": "card", "card": "egg", "player": "Ann"},
    {"t": 2, "type": "card", "card": "jam", "player": "Bo"},
    {"t": 30, "type": "deal", "left_over": "Muncher 2"},
    {"t": 32, "type": "card", "card": "egg", "player": "Bo"},
    {"t": 40, "type": "gap"},
    {"t": 41, "type": "card", "card": "ham", "player": "Ann"},
    {"t": 42, "type": "deal"},
    {"t": 43, "type": "retract", "kind": "deal", "target": 42},
)


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "games.jsonl", SETUP, *LINES)


def test_the_terminal_gives_each_game(run, log, tmp_path):
    done = run("replay", log, "--events", tmp_path / "again.jsonl")
    assert [line.strip() for line in done.out.splitlines()] == [
        "0:02.0  Bo is out.",
        "0:02.0  Ann wins!",
        "0:30.0  A new game!",
        "Ann has about 26 cards, Bo has about 26 cards; 3 cards on the pile.",
    ]
    assert lines_of(tmp_path / "again.jsonl", "deal")[0] == {"t": 30, "type": "deal", "left_over": "muncher-2"}
    assert "близько 26 карт" in run("replay", log, "--language", "uk").out


def test_the_report_and_the_library_give_each_game(run, log, tmp_path):
    run("replay", log, "--report", "report")
    page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
    assert "game 1</p>\n<h1>Ann wins!" in page
    assert "game 2</p>\n<h1>The game was not played to its end." in page
    assert "<td>about 26</td>" in page
    result = referee.result(log)
    assert [(game.winners, game.players[0].about) for game in (*result.earlier, result)] == [
        (("Ann",), False),
        ((), True),
    ]
