"""Accuracy on our own clips may not fall. When it rises, raise `baseline.json` to match."""

import json
from pathlib import Path

import pytest

from referee.evaluate.checking import check_cases, find_cases
from referee.evaluate.scoring import Score, Withheld

DATASETS = Path(__file__).parents[2] / "datasets"
BASELINE = json.loads(Path(__file__).with_name("baseline.json").read_text())


@pytest.mark.parametrize("name", BASELINE)
def test_accuracy_has_not_fallen(name):
    folder, _, without = name.partition(" without ")
    cases, _ = find_cases(DATASETS / folder)
    results = check_cases(cases, jobs=2, without=[Withheld(word) for word in without.split()])
    score = sum((result.score for result in results), Score())
    least, misses = BASELINE[name], "\n".join(map(str, score.misses))
    named = score.clear_slaps.right + score.close_slaps.right
    assert score.cards.right >= least["cards right"], misses
    assert score.calls.right >= least["calls right"], misses
    assert named >= least["slaps named"], misses
    assert len([pair for pair in score.misses if pair.true is None]) <= least["invented"], misses
    assert score.blunders <= least["blunders"], misses
    assert score.winners.right >= least["winners right"], misses
    assert score.wrong_winners + score.false_outs <= least["false outs and wins"], misses
    assert score.questions <= least["questions"], misses
    assert score.wrong_hands <= least["wrong hands"], misses
