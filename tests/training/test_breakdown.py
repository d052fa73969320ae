from referee.evaluate.scoring import compare
from referee.training.sim.breakdown import Scored, breakdown

SETUP = {"type": "setup", "seats": [{"name": "Ann", "clock": 6}, {"name": "Bo", "clock": 12}]}


def slap(lag_ms, **more):
    return {"type": "slap", "t": 1.0, "player": "Ann", "order": ["Ann", "Bo"], "lags_ms": [0, lag_ms], **more}


def test_a_mistimed_hand_shows_in_the_timing_and_in_the_head_start_that_it_spoils():
    score = compare([SETUP, slap(120)], [SETUP, slap(80, spreads_ms=[0, 5], confidence=0.99)])
    rows = breakdown([Scored(SETUP, score)]).splitlines()
    assert {"| 1 | 1 | 1 |", "| 2 | 1 | 0 |"} <= {*rows}
    assert {"| 50 ms | 2 | 2 | 0 | 0 |", "| 100 ms | 2 | 1 | 0 | 1 |", "| 150 ms | 2 | 2 | 0 | 0 |"} <= {*rows}
