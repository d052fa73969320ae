"""What becomes of a touch that may have been a hover. The judge's answers are given."""

import numpy as np
import pytest

from referee.rules.hint import Hint
from referee.rules.observations import Slap
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import Shots
from referee.vision.slap.tracker import SlapTracker
from referee.vision.slap.verdict import Verdict
from tests.vision.drawn import PILE, ExactMaps, Lying, frame

HOVER = Slap(1.0, "Ann", ("Ann",), None, 0.99, "", 0.6)
PLAIN = Slap(1.8, "Bo", ("Bo",), None, 0.99, "", 0.999)


class Judge:
    def judge(self, moment, *_, last):
        return None if moment.raised else Verdict({HOVER.t: HOVER, PLAIN.t: PLAIN}[moment.t], 6)

    def is_over(self, moment, now):
        return True

    def finish(self, slap, *_):
        return slap.t


def reported(slaps, leaves_t, *, pattern=True, taken_t=None):
    """Ann's hand is over the pile until `leaves_t`."""
    shots = Shots(ExactMaps(), PILE, frame(0, [Lying("thief")]))
    tracker, told = SlapTracker(Judge(), shots, None), []
    for t in np.arange(10, 42, 2) / 10:
        shots.see(frame(t, [Lying("thief")], [(0, -0.4)] * int(t < leaves_t)))
        tracker.notice([Moment("slap", slap.t, 5) for slap in slaps if slap.t == t], np.zeros(2))
        told += tracker.judge(np.zeros(2), Hint(slappable=pattern), 0.5)
        told += tracker.taken() if t == taken_t else []
    return told


def test_a_hover_over_a_pattern_wins_nothing():
    assert reported([HOVER], leaves_t=1.5) == []


def test_a_hover_does_not_hide_the_slap_that_follows():
    assert reported([HOVER, PLAIN], leaves_t=1.5) == [PLAIN]


def test_a_slap_on_a_hand_that_may_have_been_down_is_a_tie():
    (slap,) = reported([HOVER, PLAIN], leaves_t=9)
    assert (slap.player, slap.order) == (None, ("Ann", "Bo"))


@pytest.mark.parametrize(("leaves_t", "taken_t"), [(9, None), (1.5, 2.0)], ids=["it stays", "the pile is taken"])
def test_a_doubtful_touch_counts_once_it_is_borne_out(leaves_t, taken_t):
    assert reported([HOVER], leaves_t, taken_t=taken_t) == [HOVER]


def test_a_doubtful_touch_on_no_pattern_goes_to_the_rules_with_its_doubt():
    assert reported([HOVER], leaves_t=1.5, pattern=False) == [HOVER]
