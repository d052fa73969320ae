"""The object that runs a game, between scripted eyes and ears."""

from contextlib import closing

import numpy as np
import pytest

from referee import InputError
from referee.game.referee import Referee
from referee.game.replay import judge_log
from referee.log.file import read_log
from referee.rules import observations as told
from referee.rules.setup import Setup
from tests.game.fakes import ScriptedEars, ScriptedEyes, frames, lines_of
from tests.rules.script import counts, said, sightings, table


@pytest.fixture
def log(tmp_path):
    return tmp_path / "game.jsonl"


@pytest.fixture
def start(log):
    started = []

    def referee(script, setup=None, lag_s=0.2, ears=None):
        eyes = ScriptedEyes(sightings(script) if isinstance(script, str) else script, lag_s)
        started.append(Referee(setup or table(), None, log, watcher=eyes, listener=ears))
        return started[-1]

    yield referee
    for each in started:
        each.close()


def watch(referee, seconds, start_t=0.0):
    calls = []
    for frame in frames(seconds, start_t):
        calls += referee.see(frame) + referee.hear(frame.t, np.zeros(1600, np.float32))
    return calls


@pytest.mark.parametrize("start_t", [0, 5000])
def test_calls_bear_the_time_of_the_newest_frame(start, log, start_t):
    referee = start("Ann:muncher-1 Bo:egg +3 Ann:thief Cy!")
    calls = watch(referee, 7, start_t)
    assert [(call.call, call.t) for call in calls] == [("muncher", 1), ("munched", 4), ("thief", 6)]
    assert [call.at - call.t for call in calls] == pytest.approx([0.25] * 3, abs=0.051)
    assert read_log(log).calls == calls
    assert said(judge_log(log)[0].calls) == said(calls)


def test_a_wait_does_not_end_while_vision_is_still_deciding(start):
    referee = start("Ann:muncher-1 Bo:thief +1.9 Cy!", lag_s=0.8)
    assert said(watch(referee, 6)) == "muncher:Bo:1 thief:Cy"


def test_a_card_that_is_taken_back_and_told_again_is_called_once(start, log):
    surer = [told.Retract(1.5, 1, "card"), told.Card(1, "muncher-1", "Ann", 0.9876)]
    referee = start([told.Card(1, "muncher-1", "Ann", 0.8), *surer])
    assert said(watch(referee, 3)) == said(read_log(log).calls) == said(judge_log(log)[0].calls) == "muncher:Bo:1"
    assert [card.confidence for card in referee.history()] == [0.987]


def test_a_sighting_that_is_truly_late_withdraws_a_call(start, log):
    referee = start([told.Card(1, "egg", "Ann"), told.Slap(3, "Cy"), told.Card(2, "egg", "Bo")])
    assert said(watch(referee, 4)) == "slip_slap:Cy double_decker:Cy"
    assert said(referee.calls) == said(read_log(log).calls) == "double_decker:Cy"


def test_a_left_over_may_be_reported_after_the_first_flip(start):
    referee = start([told.Card(0.3, "egg", "Ann"), told.Card(0, "egg", None), told.Slap(1, "Bo")])
    assert said(watch(referee, 2)) == "double_decker:Bo"


@pytest.mark.parametrize(
    ("shout_t", "calls"), [(1.2, "thief:Bo"), (2.95, "thief:Bo"), (3.1, "who_shouted:Bo"), (0.8, "who_shouted:Bo")]
)
def test_the_rules_wait_for_the_listener(start, log, shout_t, calls):
    referee = start("Ann:thief Bo!", table(listening=True), ears=ScriptedEars([told.Shout(shout_t)]))
    assert said(watch(referee, 5) + referee.finish()) == said(judge_log(log)[0].calls) == calls


def test_a_microphone_that_has_stopped_does_not_hold_a_thief_for_ever(start):
    referee = start("Ann:thief Bo!", table(listening=True), ears=ScriptedEars([]))
    assert said(call for frame in frames(5) for call in referee.see(frame)) == "who_shouted:Bo"


def test_the_end_of_the_footage_decides_what_is_pending_and_no_more(start, log):
    referee = start("Ann:muncher-1 Bo:egg", table(minutes=5, coach=True))
    assert said(watch(referee, 2.1) + referee.finish()) == said(judge_log(log)[0].calls) == "muncher:Bo:1 munched:Ann"


def test_a_correction_is_logged_and_judged_the_same_again(start, log):
    referee = start("Ann:thief Bo,Cy! Bo< Bo:egg")
    watch(referee, 5)
    referee.correct(told.Overrule(0, 2, "Cy"))
    assert lines_of(log, "correction") == [
        {"t": 4.9, "type": "correction", "action": "overrule", "target": 2, "player": "Cy"}
    ]
    assert counts(referee) == counts(judge_log(log)[0]) == (17, 17, 19, 1)


def test_a_refused_correction_is_not_logged(start, log):
    with pytest.raises(InputError, match="Zed"):
        start("").correct(told.FixCount(0, "Zed", 3))
    assert len(lines_of(log)) == 1


def test_vision_is_told_of_new_seats():
    eyes = ScriptedEyes([])
    with closing(Referee(table(), None, watcher=eyes)) as referee:
        referee.correct(told.Swap(0, "Ann", "Bo"))
        watch(referee, 0.1)
    assert [(seat.name, seat.clock) for seat in eyes.seats] == [("Ann", 10), ("Bo", 6), ("Cy", 2)]
    assert eyes.closed


def test_found_seats_are_logged(start, log):
    seats = told.SeatFound(0.9, "Ann", 6.1), told.SeatFound(1.9, "Bo", 11.9)
    referee = start([seats[0], *sightings("Ann:egg"), seats[1], *sightings("Bo:egg Ann!", 1)], Setup())
    assert said(watch(referee, 4)) == "double_decker:Ann"
    assert counts(referee) == counts(judge_log(log)[0]) == (28, 26, 0)


def test_a_game_is_resumed_from_a_torn_log(start, log):
    first = start("Ann:egg Bo:muncher-3 Cy:jam")
    watch(first, 3.5)
    first.close()
    log.write_bytes(log.read_bytes()[:-20])
    eyes = ScriptedEyes([told.Card(0, "jam", None), *sightings("Cy:jam Ann!", 4)])
    with closing(Referee.resume(log, None, watcher=eyes)) as resumed:
        assert said(watch(resumed, 4, start_t=900)) == "double_decker:Ann"
    game, warnings = judge_log(log)
    assert (counts(resumed), counts(game), warnings) == ((21, 17, 16, 0), (21, 17, 16, 0), [])
    assert [call.text for call in read_log(log).calls] == [call.text for call in game.calls]


def test_a_player_whom_vision_follows_changes_seats_until_that_is_undone(start, log):
    referee = start([*sightings("Ann:egg Bo:jam"), told.Swap(2.5, "Ann", "Cy")])
    watch(referee, 3)
    assert [player.clock for player in referee.state.players] == [2, 10, 6]
    assert [player.clock for player in judge_log(log)[0].state.players] == [2, 10, 6]
    referee.correct(told.Undo(0, seats=True))
    assert [player.clock for player in referee.state.players] == [6, 10, 2]
