"""The dataset and a saved moment, from the start of a rendered game with real models."""

import io
import json
import zipfile

import cv2
import numpy as np
import pytest

from referee.base.drafts import Draft
from referee.base.paths import BUILTIN_DECK
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.game.filmed import FilmedGame
from referee.game.replay import judge_log
from referee.review.saved_moment import save_moment
from referee.video.file import VideoFile
from tests.datasets import SHORT
from tests.game.fakes import lines_of, write_log

TRUTH = lines_of(SHORT / "game.truth.jsonl")
SLAP = next(line for line in TRUTH if line["type"] == "slap")
CARDS = [line for line in TRUTH if line["type"] == "card" and line["t"] < SLAP["t"]]
NAMES = [seat.partition("@")[0] for seat in TRUTH[0]["players"].split(",")]


@pytest.fixture
def log(tmp_path):
    """The referee could not read the second card, and the table has named it."""
    (tmp_path / "games").mkdir()
    setup = TRUTH[0] | {"video": str(SHORT / "game.mp4"), "deck": str(BUILTIN_DECK)}
    cards = [card | {"card": "unknown"} if card is CARDS[1] else card for card in CARDS]
    fix = {"t": 30, "type": "correction", "action": "fix_card", "target": CARDS[1]["t"], "card": CARDS[1]["card"]}
    return write_log(tmp_path / "games/Zoë's.jsonl", setup, *cards, SLAP, fix)


def test_exported_labels_sit_on_their_cards_and_say_who_confirmed_them(run, log, tmp_path):
    done = run("export", "games", "out")
    assert (done.code, "No game could be kept out" in done.err) == (0, True)
    labels, faces = lines_of(tmp_path / "out/labels.jsonl"), Faces(load_deck(BUILTIN_DECK))
    assert [(line["card"], line["confirmed"]) for line in labels] == [(c["card"], c is CARDS[1]) for c in CARDS]
    for line in labels:
        image = cv2.imread(str(tmp_path / "out" / line["image"]))
        text = (tmp_path / "out" / line["image"].replace("images", "labels")).with_suffix(".txt").read_text()
        outline = np.array(text.splitlines()[0].split()[1:], np.float32).reshape(-1, 2) * len(image)
        assert faces.read(image, outline).label == line["card"]
    (slap,) = lines_of(tmp_path / "out/slaps.jsonl")
    assert slap["player"] == f"Player {NAMES.index(SLAP['player']) + 1}"
    assert 0.6 < slap["t"] < 0.8 < VideoFile(tmp_path / "out" / slap["clip"]).duration_s


KILLED_EXPORT = """
import os, pathlib, sys
from referee.review import export

def write(cases, folder, tell):
    (folder / "table.jpg").write_bytes(b"picture")
    os._exit(9)

export._write = write
export.export_games([], pathlib.Path(sys.argv[1]), print)
"""


def test_the_next_export_removes_a_killed_ones_draft_and_no_running_ones(run, python, log, tmp_path):
    with Draft(tmp_path) as running:
        assert python(KILLED_EXPORT, tmp_path / "out").returncode == 9
        assert len(list(tmp_path.rglob("table.jpg"))) == 1
        assert run("export", "games", "other").code == 0
        assert list(tmp_path.glob(".*")) == [running]


def test_an_export_leaves_another_dataset_alone(run, log, tmp_path):
    (tmp_path / "out/images").mkdir(parents=True)
    done = run("export", "games", "out")
    assert (done.code, "not the referee's" in done.err, (tmp_path / "out/images").is_dir()) == (2, True, True)


def test_a_saved_moment_tells_nothing_private_and_is_a_test_case(run, log, tmp_path):
    moment = save_moment(FilmedGame(log), SLAP["t"])
    with zipfile.ZipFile(io.BytesIO(moment.zip)) as packed:
        assert packed.namelist() == list(moment.files)
        text = packed.read("moment.jsonl").decode()
        clip = VideoFile(packed.extract("moment.mp4", tmp_path / "clip"))
    assert not any(secret in text for secret in (*NAMES, "Zoë", str(SHORT), str(BUILTIN_DECK)))
    assert (clip.has_sound, clip.size[0] == clip.size[1], clip.duration_s < 10) == (False, True, True)
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/bug.zip").write_bytes(moment.zip)
    done = run("check", "reports", "--at-least", 100)
    assert (done.code, "calls 1/1" in done.out) == (0, True), done.out


def test_a_zip_that_is_no_moment_is_refused(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as packed:
        packed.writestr("moment.jsonl", json.dumps(TRUTH[0] | {"video": str(SHORT / "game.mp4")}))
    (tmp_path / "b.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:40])
    for name, message in (("a.zip", "names a file outside it"), ("b.zip", "cannot be unpacked")):
        done = run("check", name)
        assert (done.code, message in done.err) == (2, True)


def test_a_saved_moment_holds_the_tables_answer(log, tmp_path):
    answer = {"t": 31, "type": "correction", "action": "overrule", "target": SLAP["t"], "player": SLAP["player"]}
    write_log(log, *lines_of(log), answer | {"outcome": "slip"})
    zipfile.ZipFile(io.BytesIO(save_moment(FilmedGame(log), SLAP["t"]).zip)).extractall(tmp_path / "moment")
    assert judge_log(tmp_path / "moment/moment.jsonl")[0].calls[-1].call == "slip_slap"
