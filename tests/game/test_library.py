"""The public functions, and the examples and tables of the manual."""

import re
import shutil
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import typer

import referee
from referee.base.paths import BUILTIN_DECK
from referee.cli.main import app
from referee.log.lines import CORRECTIONS, SEEN
from referee.rules.house import HouseRules
from referee.rules.wording import _TEXTS
from tests.game.fakes import frames, write_video
from tests.rules.script import TWO

DOCS = Path(__file__).parents[2] / "docs"
PUBLIC_CLASSES = (referee.Call, referee.GameResult, referee.PlayerResult, referee.SlapResult, referee.HandResult)
PICTURE = np.zeros((90, 160, 3), np.uint8)


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_library_examples_run(sees, tmp_path, monkeypatch, capsys):
    sees("Ann:egg Bo:egg Bo!")
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "game.mp4", 4)
    (tmp_path / "my-deck").mkdir()
    for name in ("egg.webp", "thief.webp"):
        shutil.copy(BUILTIN_DECK / name, "my-deck")
    for example in examples("library.md", "python"):
        exec(example, {})
    call = "Double Decker! Bo takes 2 cards."
    assert capsys.readouterr().out.splitlines() == [f"3.0 s: {call}", "Bo", "1 Bo 28", "2 Ann 26", "3.0 Bo None", call]


def test_the_log_examples_are_judged_as_the_page_says(tmp_path):
    game, correction = examples("log.md", "json")
    path = tmp_path / "game.jsonl"
    path.write_text(game, encoding="utf-8")
    (call,) = referee.replay(path)
    assert call.text in game
    path.write_text(game + correction + '{"t": 1', encoding="utf-8")
    with pytest.warns(UserWarning, match="cut off"):
        assert [call.player for call in referee.replay(path)] == ["Ann"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("log.md", [*SEEN, *CORRECTIONS, *_TEXTS]),
        ("rules.md", [rule.name for rule in fields(HouseRules)]),
        ("library.md", [*referee.__all__, *(field.name for kind in PUBLIC_CLASSES for field in fields(kind))]),
    ],
)
def test_the_manual_names_everything(name, words):
    assert [word for word in words if not re.search(f"`{word}[`(]", page(name))] == []


def test_the_manual_names_every_command_and_option():
    def words(name, command):
        yield name
        yield from (text for option in command.params for text in option.opts if text.startswith("--"))
        for inner_name, inner in getattr(command, "commands", {}).items():
            yield from words(f"{name} {inner_name}", inner)

    assert [word for word in words("referee", typer.main.get_command(app)) if word not in page("commands.md")] == []


def test_a_result_is_the_same_from_several_videos_as_from_their_log(sees, tmp_path):
    sees("Ann:egg Bo:jam Ann:jam +0.4 Bo,Ann! Bo<")
    videos = [write_video(tmp_path / f"{part}.mp4", 3) for part in "ab"]
    result = referee.result(videos, players=TWO, rules={"cards": 4}, events=tmp_path / "a.jsonl")
    assert result == referee.result(tmp_path / "a.jsonl")
    assert (type(result), result.winners, result.earlier) == (referee.GameResult, ("Bo",), ())
    assert result.players == (
        referee.PlayerResult("Bo", 1, 4, False, 1, 1, 1, 0, 400, 400),
        referee.PlayerResult("Ann", 2, 0, False, 2, 1, 0, 0, 450, 450),
    )
    hands = referee.HandResult("Bo", 0, 400), referee.HandResult("Ann", 50, 450)
    assert result.slaps == (referee.SlapResult(3.4, hands, 50, "Bo", False, "double_decker"),)


@pytest.mark.parametrize(
    "keywords",
    [
        *({"players": {"Ann": 6, "Bo": 12}}, {"players": ["Ann@6"]}, {"rules": ["coach=true"]}, {"rules": {1: 2}}),
        *({"deck": 3}, {"events": True}, {"speed": "4"}, {"speed": 0}, {"source": None}, {"source": []}),
    ],
    ids=str,
)
def test_a_value_of_the_wrong_kind_is_bad_input_and_is_named(keywords):
    with pytest.raises(referee.InputError, match=f"^{next(iter(keywords))} "):
        next(referee.replay(**{"source": "game.mp4"} | keywords))


def test_a_private_name_cannot_be_had_from_the_package():
    assert not hasattr(referee, "judge_log")


def test_watch_gives_each_call_before_it_asks_for_the_next_picture(sees):
    sees("Ann:thief Bo!")
    source = iter([(frame.t + 77, frame.image) for frame in frames(4)])
    call = next(referee.watch(source, players=TWO))
    assert (call.call, call.t, next(source)[0] - 77) == ("thief", 2, pytest.approx(call.at + 0.1))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ((1, None), "not a NumPy array"),
        ((1, PICTURE[..., 0]), "not a NumPy array"),
        ((1, PICTURE / 255), "not a NumPy array"),
        ((1, PICTURE[1:]), "has the shape"),
        ((0, PICTURE), "must be later"),
        ((float("nan"), PICTURE), "must be later"),
    ],
)
def test_watch_refuses_a_bad_picture(sees, second, message):
    sees("")
    with pytest.raises(referee.InputError, match=f"Picture 2 .*{message}"):
        list(referee.watch([(0, PICTURE), second]))


@pytest.mark.parametrize("calls", [lambda: referee.replay("game.mp4"), lambda: referee.watch([])])
def test_a_library_that_does_not_load_is_a_setup_error(monkeypatch, calls):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(referee.SetupError, match="cv2"):
        next(calls())
