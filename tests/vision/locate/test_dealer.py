import numpy as np
import pytest

from referee.rules.seats import parse_seats
from referee.vision.closeup.lens import Lens
from referee.vision.locate.deal import DealWatch
from referee.vision.seats.seating import Seating

PLACES = {"Ann": np.s_[150:180, 105:135], "Bo": np.s_[75:105, 20:50], "Cy": np.s_[75:105, 190:220]}


@pytest.mark.parametrize(
    ("moving", "dealer"),
    [
        pytest.param(lambda n: ["Cy", "Ann" if n % 6 < 3 else "Bo"], "Cy", id="Cy deals round"),
        pytest.param(lambda n: ["Cy"], None, id="Cy fidgets"),
        pytest.param(lambda n: ["Cy", "Ann"] * (n < 15), None, id="the deal ended a while ago"),
    ],
)
def test_a_dealer_never_rests_and_reaches_to_every_seat(moving, dealer):
    deal = DealWatch(None)
    for glance in range(50):
        mask = np.zeros((180, 240), bool)
        for name in moving(glance):
            mask[PLACES[name]] = True
        deal.see_motion(glance / 10, mask, 2)
    assert deal.dealer_before(5, Lens(240, 180, 50, 5.4), Seating(parse_seats("Ann@6,Bo@9,Cy@3")).nearest) == dealer
