"""Making a suite, and breaking its scores down."""

import json
import sys
from dataclasses import replace

import pytest

from referee.cards.deck.files import deck_files
from referee.evaluate.checking import find_cases
from referee.log.file import read_log
from referee.training.__main__ import main
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.suites import SUITES
from referee.video.file import VideoFile

TINY = Recipe("tiny", 1, seconds=1.5, deck="round", size=(320, 240), fps=15, players=2)


@pytest.fixture
def simulator(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["training", "sim", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_clip_is_made_once_with_its_truth_and_deck(simulator, renderer, monkeypatch, tmp_path):
    monkeypatch.setitem(SUITES, "tune", [TINY, replace(TINY, name="unwanted")])
    folder = tmp_path / "Zoë's clips"
    code, out, _ = simulator("make", "tune", folder, "--only", "tiny")
    (case,), warnings = find_cases(folder)
    frames = list(VideoFile(case.video))
    assert (code, warnings) == (0, [])
    assert f"{len(frames)} frames" in out
    assert frames[15].t == pytest.approx(1)
    assert frames[0].image.shape == (240, 320, 3)
    labels = {label for label, _ in deck_files(case.deck)}
    assert len(labels) == 16
    assert read_log(case.log).observations[0].card in labels

    assert simulator("make", "tune", folder, "--only", "tiny")[1] == "tiny: kept\n"
    simulator("make", "tune", folder, "--only", "tiny", "--round", 1)
    first, second = (read_log(case.log) for case in find_cases(folder)[0])
    assert first.observations != second.observations


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("make", "slap", "out"), 'no suite "slap". The nearest is "slaps"'),
        (("make", "cards", "out", "--only", "glair"), 'no clip "glair". The nearest is "glare"'),
        (("make", "demo", "file/out"), "file"),
        (("report", "nowhere"), "nowhere: there is no such folder"),
    ],
)
def test_bad_input_names_its_cause(simulator, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    code, _, error = simulator(*arguments)
    assert code == 2
    assert cause in error
    assert not (tmp_path / "out").exists()


def test_the_report_puts_each_miss_in_its_own_rows(simulator, tmp_path):
    def slap(t, player, margin_ms, skin="dark", style="arc"):
        return {"t": t, "type": "slap", "player": player, "margin_ms": margin_ms, "skin": skin, "styles": [style]}

    def card(t, label, *tags):
        return {"t": t, "type": "card", "card": label, "player": "Ann", "tags": tags}

    setup = {"type": "setup", "players": "Ann@6,Bo@12", "scenario": "blur", "fps": 15}
    truth = [card(1, "egg", "square"), card(2, "jam", "square"), card(3, "ham", "beside")]
    truth += [
        slap(10, "Ann", 12),
        slap(20, "Ann", 19.9, "light"),
        slap(30, "Bo", 33, style="rake"),
        slap(40, "Bo", None),
    ]
    seen = [card(1, "egg"), card(2, "egg"), slap(10, "Bo", 5), slap(20, None, 0), slap(30, "Bo", 40), slap(50, "Bo", 9)]
    (tmp_path / "logs").mkdir()
    (tmp_path / "a.mp4").touch()
    for path, lines in (("a.truth.jsonl", truth), ("logs/a.jsonl", seen)):
        (tmp_path / path).write_text("".join(json.dumps(line) + "\n" for line in (setup, *lines)))

    code, out, _ = simulator("report", tmp_path, "--logs", tmp_path / "logs")

    assert code == 0
    assert set(out.splitlines()) >= {
        "| square | 2 | 1 | 0 | 1 |",
        "| beside | 1 | 0 | 1 | 0 |",
        "| 0 to 20 ms | 2 | 0 | 1 | 0 | 1 | 100.0% |",
        "| 33 to 66 ms | 1 | 1 | 0 | 0 | 0 | 0.0% |",
        "| one hand | 1 | 0 | 0 | 1 | 0 | - |",
        "| dark | 3 | 1 | 0 | 1 | 1 | 50.0% |",
        "| light | 1 | 0 | 1 | 0 | 0 | - |",
        "| 15 a second | 4 | 1 | 1 | 1 | 1 | 50.0% |",
        "| rake (held out) | 1 | 1 | 0 | 0 | 0 | 0.0% |",
    }
    (scenario,) = (line for line in out.splitlines() if line.startswith("| blur"))
    assert scenario == "| blur | 40 | 1/3 | 0/0 | 0/0 | 1/2 | 0/2 | 0 |"


def test_a_trainer_without_torch_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "referee.training.order.train", raising=False)
    monkeypatch.setattr(sys, "argv", ["training", "order", str(tmp_path / "clips"), "hands"])
    with pytest.raises(SystemExit, match=r"needs torch: pip install"):
        main()
    assert not list(tmp_path.iterdir())
