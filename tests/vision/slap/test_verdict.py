"""Two networks and MediaPipe are heard, with the weights that we ship."""

import numpy as np
import pytest

from referee.rules.doubt import is_sure
from referee.rules.seats import parse_seats
from referee.vision.closeup import heads
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.sectors import SECTORS
from referee.vision.evidence import Weights
from referee.vision.seats.seating import Seating
from referee.vision.slap.landmarks import Followed, Pose
from referee.vision.slap.order import Head, Order
from referee.vision.slap.verdict import decide

ANN, BO, CY = 11, 19, 3  # the sectors of their right arms
NO_HANDS = Followed()


def pose(sector, masked=1.0):
    return Pose(0.1, (0.2, 0.2), 1, False, sector / 2, masked)


def verdict(ordered, noticed, hands=NO_HANDS, lags=((ANN, 0), (BO, 0.6)), heaped=True, tied=-20, touch=1.0):
    """The first two are each network's log-odds for Ann against Bo."""
    order, moment = Order(np.full((SECTORS, len(Head)), -20.0)), Moment("slap", 1.0)
    moment.heads[:, heads.Head.SLAP] = -20
    order.heads[:, [Head.TIED, Head.TIME, Head.SPREAD]] = tied, 0.2, np.log(0.15)
    order.heads[[ANN, BO], Head.FIRST], moment.heads[[ANN, BO], heads.Head.SLAP] = (ordered, 0), (noticed, 0)
    for sector, lag in lags:
        order.heads[sector, [Head.TOUCHED, Head.LAG]] = 5, lag
    seating = Seating(parse_seats("Ann@6,Bo@10,Cy@2"))
    return decide(moment, order, hands, seating, Weights(), heaped=heaped, touch=touch).slap


def test_a_plain_first_hand_is_named_with_its_rival_and_margin():
    said = verdict(8, 8)
    assert (said.player, said.order, said.margin_ms) == ("Ann", ("Ann", "Bo"), pytest.approx(60))
    assert is_sure(said.confidence)


def test_the_order_network_settles_what_the_moments_network_cannot():
    assert verdict(7, 0).player == "Ann"


@pytest.mark.parametrize(("ordered", "noticed"), [(0.5, 0.5), (3, -7)], ids=["both in doubt", "at odds"])
def test_doubt_is_a_tie_between_the_two_hands(ordered, noticed):
    said = verdict(ordered, noticed)
    assert (said.player, set(said.order)) == (None, {"Ann", "Bo"})


def test_a_likely_dead_heat_names_nobody_however_sure_the_order_is():
    said = verdict(9, 2, lags=((ANN, 0), (BO, 0.03)), heaped=False, tied=0)
    assert (said.player, said.order) == (None, ("Ann", "Bo"))


def test_a_slight_chance_of_a_dead_heat_is_a_tie_unless_the_second_hand_is_plainly_late_or_on_top():
    cases = ((0.1, False), (0.6, False), (0.1, True))
    said = [verdict(8, 8, lags=((ANN, 0), (BO, lag)), heaped=heaped, tied=-4).player for lag, heaped in cases]
    assert said == [None, "Ann", "Ann"]


def test_a_hand_that_may_have_hovered_beats_no_other():
    raced, alone = verdict(8, 8, touch=0.93), verdict(8, 8, lags=((ANN, 0),), heaped=False, touch=0.93)
    assert (raced.player, raced.order, alone.player) == (None, ("Ann", "Bo"), "Ann")


def test_hands_within_a_frame_are_told_apart_if_they_cannot_have_tied():
    assert verdict(4, 2, lags=((ANN, 0), (BO, 0.1))).player == "Ann"


def test_each_hand_has_its_own_time_and_doubt():
    said = verdict(8, 8, lags=((ANN, 0), (BO, 1.5), (CY, 0.7)))
    assert (said.t, said.order) == (pytest.approx(1.02), ("Ann", "Cy", "Bo"))
    assert (said.lags_ms, said.spreads_ms) == (pytest.approx((0, 70, 150)), pytest.approx((0, 15, 15)))


def test_a_hand_that_mediapipe_sees_down_and_the_networks_do_not_makes_the_call_unsure():
    own, other = (Followed(at=(pose(sector),), after=(pose(sector),)) for sector in (ANN, CY))
    agreed, disputed = (verdict(4, 3, hands, lags=((ANN, 0),), heaped=False) for hands in (own, other))
    assert (is_sure(agreed.confidence), is_sure(disputed.confidence)) == (True, False)


def test_nobody_is_named_when_the_arm_network_does_not_see_the_hand_that_mediapipe_does():
    said = verdict(9, 9, Followed(at=(pose(BO, masked=0),)))
    assert (said.player, said.order) == (None, ("Bo",))


def test_a_later_hand_is_vouched_for_only_if_it_is_plainly_its_players():
    plain, between = (verdict(8, 8, lags=((ANN, 0), (sector, 0.6))) for sector in (BO, 0))
    assert (is_sure(plain.order_confidence), is_sure(between.order_confidence)) == (True, False)


def test_a_heap_in_which_one_arm_shows_may_hide_the_first_hand():
    alone, heap = (verdict(4, 3, lags=((ANN, 0),), heaped=heaped) for heaped in (False, True))
    assert (is_sure(alone.confidence), is_sure(heap.confidence)) == (True, False)
