"""`replay --report` and `--highlights`, of one game and of a folder, with scripted eyes in place of vision."""

import csv
import os
import re
import shutil
from datetime import datetime
from pathlib import Path

import av
import numpy as np
import pytest

from referee.base.paths import BUILTIN_DECK
from referee.log.lines import line_of
from referee.show import call_sounds, highlights
from referee.video.track import read_audio
from tests.cli.test_replay import SEATED, append
from tests.game.fakes import write_log, write_video
from tests.rules.script import sightings

OVERRULE = {"t": 3.9, "type": "correction", "action": "overrule", "target": 3, "player": "Bo"}


def words(folder):
    page = Path(folder, "index.html").read_text(encoding="utf-8")
    return " ".join(re.sub("(?s)<style>.*</style>|<svg.*?</svg>|<.*?>|&nbsp;", " ", page).split())


def write_game(path, names, script, **setup):
    """The script's Ann, Bo and Cy have these names, and two cards each."""
    seats = ",".join(f"{name}@{clock}" for name, clock in zip(names, (6, 10, 2), strict=False))
    named = dict(zip(("Ann", "Bo", "Cy"), names, strict=False))
    lines = [line_of(each) | {"player": named[each.player], "order": []} for each in sightings(script)]
    path.parent.mkdir(exist_ok=True)
    return write_log(path, {"type": "setup", "players": seats, "rules": {"cards": 2 * len(names)}} | setup, *lines)


BO_WINS = "Ann:egg Bo:jam Ann:jam Bo! Bo<"


@pytest.fixture
def log(tmp_path, sees, run):
    sees("Ann:egg Bo:egg Cy,Bo!")
    filmed_s = datetime(2024, 3, 9, 12).timestamp()
    os.utime(write_video(tmp_path / "game.mp4", 4), (filmed_s, filmed_s))
    assert run("replay", "game.mp4", *SEATED, "--events", "game.jsonl", "--report", "out").code == 0
    return tmp_path / "game.jsonl"


@pytest.fixture
def shown(monkeypatch):
    """What the highlights draw, and with "said" before it what they say."""
    texts, put = [], highlights.put_label
    monkeypatch.setattr(highlights, "put_label", lambda *a: texts.append(a[1]) or put(*a))
    speak = lambda call: texts.append(f"said {call.speech}") or np.full(4000, 0.5)  # noqa: E731
    monkeypatch.setattr(call_sounds, "_piper_speech", lambda: speak)
    return texts


def test_a_log_gives_the_report_of_its_video(run, log, tmp_path):
    from_video = (tmp_path / "out/index.html").read_bytes()
    assert run("replay", log, "--report", "out").code == 0
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [from_video]
    assert from_video.count(b"<img ") == 3 + 3, "a best play each, and three frames of the slap"
    assert all(text in words("out") for text in ("March 9, 2024", "1. Cy", "Cy Quickest win: 1.00 s", "Bo +50 ms"))


def test_a_report_keeps_its_pictures_when_the_video_has_gone(run, log, tmp_path):
    (tmp_path / "game.mp4").unlink()
    before = words("out")
    assert (run("replay", log, "--report", "out").code, words("out")) == (2, before)
    done = run("replay", log, "--report", "other")
    assert (done.code, "has no pictures" in done.err, "1. Cy" in words("other")) == (0, True, True)


def test_the_cameras_own_date_outlasts_a_copy(run, sees, tmp_path):
    sees("Ann:egg")
    with av.open(write_video(tmp_path / "a.mp4", 2)) as plain, av.open(tmp_path / "b.mp4", "w") as tagged:
        tagged.metadata["creation_time"] = datetime(2023, 7, 1, 12).astimezone().isoformat()
        stream = tagged.add_stream_from_template(plain.streams.video[0])
        for packet in filter(lambda packet: packet.size, plain.demux()):
            packet.stream = stream
            tagged.mux(packet)
    run("replay", "b.mp4", *SEATED, "--report", "out")
    assert "July 1, 2023" in words("out")


def test_an_overruled_slap_is_shown_as_the_tables_decision(run, log, shown):
    append(log, OVERRULE)
    assert run("replay", log, "--report", "out", "--highlights", "best.mp4").code == 0
    assert "Bo takes 2 cards. The table&#x27;s decision The camera saw: Cy Bo +50 ms" in words("out")
    assert {"The table's decision", "Bo +50 ms", "said Bo! Double Decker!"} <= set(shown)


def test_highlights_have_a_title_everybodys_clip_the_spoken_calls_and_the_winner(run, tmp_path, shown):
    write_video(tmp_path / "a.mp4", 7)
    assert run("replay", write_game(tmp_path / "a.jsonl", ("Ann", "Bo"), BO_WINS), "--highlights", "b.mp4").code == 0
    told = ["Slamwich highlights", "Ann: The first card", "Bo: Quickest win", "said Bo! Double Decker!", "Bo wins!"]
    assert [text for text in dict.fromkeys(shown) if text in told] == told
    loud = abs(read_audio(tmp_path / "b.mp4"))[: -16_000 * 3].reshape(-1) > 0.3
    assert (shown[-1], bool(loud[: 16_000 * 5].any()), bool(loud[-16_000:].any())) == ("said Bo wins!", False, True)


def test_only_the_chosen_clips_are_shown(run, log, shown):
    assert run("replay", log, "--highlights", "best.mp4", "--clip", "ann").code == 0
    assert ("Ann: The first card" in shown, "Double Decker!" in shown) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["game.jsonl", "--clip", "3"], "Give --highlights"),
        (["game.jsonl", "--highlights", "b.mp4", "--clip", "9:00"], "no slap at that time"),
        (["game.mp4", *SEATED, "--highlights", "b.mp4", "--clip", "Di"], '--clip "Di"'),
        ([".", "--highlights", "b.mp4"], "--highlights is for one game"),
    ],
)
def test_a_choice_that_cannot_be_met_writes_nothing(run, log, tmp_path, arguments, message):
    done = run("replay", *arguments, "--report", "new")
    assert (done.code, message in done.err, (tmp_path / "new").exists()) == (2, True, False)


def test_the_last_to_go_out_is_second_and_the_commentary_is_left_out(run, tmp_path):
    script = "Ann:egg Bo:jam Cy:tuna Ann:bacon Bo:bacon Bo! Bo< Bo:egg Cy:muncher-1 Bo:egg Bo! Bo<"
    run("replay", write_game(tmp_path / "a.jsonl", ("Ann", "Bo", "Cy"), script), "--report", "out")
    assert re.findall(r"\d\. (\w+)", words("out"))[:3] == ["Bo", "Cy", "Ann"]
    assert not re.search("owes|is out", words("out"))


def test_handicaps_are_told_with_what_they_decided(run, log):
    run("replay", log, "--rule", "head_start=Bo:150", "--report", "out")
    assert "Bo had a head start of 150 ms. Slaps that it won: 1." in words("out")


def test_a_deck_cannot_name_the_faces_of_a_log_and_says_so(run, log, tmp_path):
    done = run("replay", write_game(tmp_path / "a.jsonl", ("Ann", "Bo"), "Ann:face-1"), "--deck", BUILTIN_DECK)
    assert (done.code, "Replay its video with --deck" in done.err, done.out) == (2, True, "")
    done = run("replay", log, "--deck", BUILTIN_DECK)
    assert (done.code, "changes nothing" in done.err) == (0, True)


def rows(folder):
    with Path(folder, "standings.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_gives_a_terms_table_in_which_each_game_counts_once(run, tmp_path):
    games = tmp_path / "games"
    write_game(games / "2024-01-08_16-00-00.jsonl", ("Ann", "Оля"), BO_WINS, fingerprint="1")
    write_game(games / "2024-01-15_16-00-00.jsonl", ("оля", "Cy"), BO_WINS)
    write_game(games / "2024-02-05_16-00-00.jsonl", ("Cy", "Оля"), BO_WINS)
    write_game(games / "2024-02-12_16-00-00.jsonl", ("Ann", "Cy"), "Ann:egg")
    shutil.copy(games / "2024-01-08_16-00-00.jsonl", games / "2024-01-08_16-00-00 copy.jsonl")
    (games / "notes.jsonl").write_text("Buy bread.")
    for _ in range(2):
        done = run("replay", "games", "--report", "term")
    assert done.out == "1. Оля. Wins: 2 of 3.\n2. Cy. Wins: 1 of 2.\n3. Ann. Wins: 0 of 1.\n"
    assert (done.code, "notes.jsonl" in done.err, "the same game" in done.err) == (0, True, True)
    assert list(rows("term")[0].values()) == ["Оля", "1", "3", "2", "1.33", "2", "2", "0", "1000"]
    assert re.search("January 8, 2024 . February 12, 2024 Standings", words("term"))
    assert len(list(games.iterdir())) == 6, "nothing is left among the logs"


@pytest.mark.parametrize("name", ["=1+1", "+Bo", "-2", "007", "TRUE", "'Bo", '"><i>;=A1'])
def test_a_name_stays_text_in_a_terms_table(run, tmp_path, name):
    write_game(tmp_path / "games/a.jsonl", ("Zoë; =A1", name), BO_WINS)
    assert run("replay", "games", "--report", "term").code == 0
    assert [row["name"] for row in rows("term")] == [f"'{name}", "Zoë; =A1"]
    assert "<i>" not in Path("term/index.html").read_text(encoding="utf-8")


def test_a_spreadsheet_of_the_familys_own_is_not_replaced(run, tmp_path):
    write_game(tmp_path / "games/a.jsonl", ("Ann", "Bo"), BO_WINS)
    (tmp_path / "standings.csv").write_text("name,wins\nAnn,9\n")
    assert (run("replay", "games", "--report", ".").code, rows(".")) == (2, [{"name": "Ann", "wins": "9"}])
