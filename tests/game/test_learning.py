import math
import random
from pathlib import Path

import pytest

from referee.game import taught
from referee.game.learning import fit, teach, teach_again
from referee.rules.learning.calibration import Label


def labels(seed, count, offset=0.0, mislabelled=0.0):
    """Vision's log-odds are off by `offset`."""
    chance, made = random.Random(seed), []
    for t in range(count):
        odds = chance.uniform(0.5, 6)
        right = chance.random() < 1 / (1 + math.exp(-odds - offset))
        made.append(Label(t, "first", 1 / (1 + math.exp(-odds)), right != (chance.random() < mislabelled)))
    return made


def test_a_table_at_which_vision_is_too_sure_is_found_out():
    (learnt,) = fit(labels(0, 200, offset=-2.5))
    assert learnt.question == "first"
    assert 4 / learnt.temperature + learnt.offset == pytest.approx(4 - 2.5, abs=0.6)
    assert sum(bool(fit(labels(seed, 60, offset=-2.5))) for seed in range(40)) >= 36


def test_nothing_is_learnt_from_a_few_wrong_labels_where_vision_is_right():
    assert sum(bool(fit(labels(seed, 60, mislabelled=0.05))) for seed in range(100)) <= 2


def test_one_mishap_is_not_learnt_since_the_other_labels_do_not_bear_it_out():
    good, mishap = [Label(0, "first", 0.97, True)] * 24, [Label(0, "first", 0.97, False)] * 10
    assert fit(good + mishap + good) == []


def test_a_review_replaces_the_labels_of_its_game_at_its_table(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_HOME", str(tmp_path))
    assert teach("Phone", Path("a.jsonl"), labels(0, 100)).calibrations == []
    teach_again(Path("other.jsonl"), labels(0, 100, offset=-3))
    assert taught.load("Phone").calibrations == []
    teach_again(Path("a.jsonl"), labels(0, 90, offset=-3))
    table = taught.load("Phone")
    assert ([len(each) for each in table.labels.values()], len(table.calibrations)) == ([90], 1)
