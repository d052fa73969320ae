"""A review that commit 2a48296 wrote, with every kind of correction that it had. Never write it again."""

import json
import shutil
from pathlib import Path

from referee.web.review.stored import progress_path
from tests.game.fakes import lines_of
from tests.web.test_review import judged, review

THEN = Path(__file__).parents[1] / "promises/2a48296/review"


def test_it_opens_whole_as_it_was_shown_and_can_be_corrected_further(stage, tmp_path):
    log = shutil.copytree(THEN, tmp_path / "review") / "game.jsonl"
    progress_path(log).parent.mkdir(parents=True)
    shutil.copy(THEN / "place.json", progress_path(log))
    assert len({line["action"] for line in lines_of(log, "correction")}) == 18

    stage.open().do("review", files=[str(log.with_suffix(".mp4"))])
    shown, rows = judged(stage), json.loads(stage.session.screen.timeline)
    assert {
        "players": [[each["name"], each["clock"], each["cards"]] for each in shown["players"]],
        **{key: shown[key] for key in ("pile_cards", "place_t", "questions")},
        "undo": shown["undo"]["words"],
        "rows": [f"{row['t']} {row.get('text') or row.get('card') or row['type']}" for row in rows],
    } == json.loads((THEN / "shown.json").read_text())
    assert log.read_bytes().startswith((THEN / "game.jsonl").read_bytes())

    while offer := review(stage)["undo"]:
        stage.do("undo", change=offer["change"])
    assert review(stage)["asking"]["key"] == "face 2.0"
