import numpy as np
import pytest

from referee import InputError, SetupError
from referee.base.paths import home_dir
from referee.game.framing import Pile
from referee.rules.seats import Seat
from referee.web import services
from referee.web.lobby import screen as lobby
from referee.web.lobby.roster import Roster, empty_seat
from tests.web.stage import ZOE


def seats(stage):
    return {player["name"]: player["clock"] for player in stage.state["setup"]["players"]}


def titles(stage):
    return [advice["title"] for advice in stage.state["camera"]["advice"]]


def test_set_up_is_remembered_and_the_camera_found_by_its_name(stage):
    stage.open().do("choose_camera", source="1")
    stage.do("set_rule", rule="minutes", value="10")
    stage.start(**{ZOE: 6, "Bo": 1.5})
    stage.cameras = [(0, "Desk camera"), (1, "Lid camera")]
    setup = stage.open().state["setup"]
    assert (stage.camera.name, seats(stage), setup["rules"]["minutes"]) == ("Desk camera", {ZOE: 6, "Bo": 1.5}, "10")
    assert setup["ready"]
    stage.do("start", deck="same")
    assert "cheese" in stage.script.faces.labels


def test_another_camera_is_not_offered_as_last_times(stage):
    stage.open().do("choose_camera", source="1")
    stage.start()
    stage.cameras = [(0, "Lid camera")]
    assert not stage.open().state["setup"]["ready"]


def test_with_no_camera_it_says_so_and_looks_again(stage):
    stage.cameras = []
    assert "no camera" in stage.open().state["camera"]["problem"]
    with pytest.raises(InputError, match="Choose a camera"):
        stage.start()
    stage.cameras = [(2, "Phone")]
    stage.do("find_cameras")
    stage.wait(0.1)
    assert stage.state["camera"]["on"]


def test_a_camera_that_will_not_open_leaves_the_old_one(stage):
    with pytest.raises(InputError, match="no camera 7"):
        stage.open().do("choose_camera", source="7")
    assert stage.camera.name == "Lid camera"
    assert not stage.camera.ended


@pytest.mark.parametrize(
    ("level", "fps", "lag_s", "pile", "expected"),
    [
        (150, 30, 0, Pile(160, 90, 45), []),
        (20, 30, 0, Pile(160, 90, 45), ["Too dark."]),
        (150, 15, 0, Pile(160, 90, 45), ["Too slow."]),
        (150, 30, 1, Pile(160, 90, 45), ["Lagging."]),
        (150, 30, 0, Pile(160, 90, 20), ["Too far."]),
        (150, 30, 0, Pile(160, 90, 80), ["Too close."]),
        (150, 30, 0, Pile(20, 90, 45), ["Pile at the edge."]),
        (150, 30, 0, None, ["Pile not in view."]),
    ],
)
def test_it_says_what_to_fix(stage, level, fps, lag_s, pile, expected):
    stage.picture[:], stage.cards = level, [pile] if pile else []
    stage.open()
    stage.camera.fps, stage.camera.lag_s = fps, lag_s
    stage.until(lambda: stage.state["camera"]["checked"])
    assert titles(stage) == expected


@pytest.mark.parametrize(("middle", "expected"), [([], None), ([Pile(176, 90, 45)], [0.55, 0.5])])
def test_a_players_stack_is_not_taken_for_the_pile(stage, middle, expected):
    stage.cards = [Pile(160, 150, 45), Pile(60, 60, 45), *middle]
    stage.open().until(lambda: stage.state["camera"]["checked"])
    assert stage.state["camera"]["pile"] == expected


def test_a_black_cloth_in_good_light_is_not_too_dark(stage):
    stage.picture[:] = 20
    stage.picture[60:120, 135:185] = 220
    assert titles(stage.open()) == []


@pytest.mark.parametrize(
    ("action", "fields", "words"),
    [
        ("add_player", {"name": " ann "}, "playing already"),
        ("add_player", {"name": "x" * 41}, "longer than 40"),
        ("add_player", {"name": " "}, "Type a name"),
        ("add_player", {"name": 7}, "valid string"),
        ("add_player", {}, "required"),
        ("seat_player", {"name": "Cy", "clock": 3}, "not among the players"),
        ("seat_player", {"name": "Ann", "clock": float("nan")}, "finite"),
        ("set_rule", {"rule": "minutes", "value": "-1"}, "above 0"),
        ("start", {"deck": "new"}, "at least 2"),
        ("start", {"deck": "saved", "folder": "elsewhere"}, "no longer there"),
        ("correct", {"correction": {"type": "undo"}}, "on this screen"),
        ("resume", {}, "no unfinished game"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(stage, action, fields, words):
    stage.open().seat(Ann=6)
    with pytest.raises(InputError, match=words):
        stage.do(action, **fields)
    assert seats(stage) == {"Ann": 6}


def test_a_seventh_player_is_refused(stage):
    stage.open().seat(A=2, B=4, C=6, D=8, E=10, F=12)
    with pytest.raises(InputError, match="at most 6"):
        stage.do("add_player", name="G")


def test_a_name_dropped_on_another_swaps_with_it(stage):
    stage.open().seat(Ann=6, Bo=12)
    stage.do("seat_player", name="Ann", clock=11.8)
    assert seats(stage) == {"Ann": 0, "Bo": 6}


def test_a_place_that_is_free_unseats_nobody():
    for clock in np.arange(5, 7, 0.01):
        roster = Roster([Seat("Ann", 6)])
        roster.add("Bo")
        if roster.at(clock) is None:
            roster.seat("Bo", clock)
            assert roster.complete, clock


@pytest.mark.parametrize(("clocks", "expected"), [([6], 0), ([0, 3], 7.5), ([11, 1, 5], 8)])
def test_a_newcomer_sits_in_the_widest_gap(clocks, expected):
    assert empty_seat(clocks, clocks) == expected


def test_the_microphone_test_says_why_it_cannot_hear(stage):
    stage.open().do("test_microphone", on=True)
    assert stage.state["setup"]["microphone"]["problem"] == "No microphone was found."


def test_the_microphone_test_counts_shouts_and_then_lets_go(stage, monkeypatch):
    class Open:
        problem, level, closed = None, 0.5, False

        def start(self):
            return True

        def read(self):
            return [(0.0, np.ones(160, np.float32))]

        def close(self):
            self.closed = True

    microphone = Open()
    monkeypatch.setattr(lobby, "Microphone", lambda _: microphone)
    monkeypatch.setattr(lobby.Listener, "feed", lambda _self, _t, _samples, wanted: ["stop"] * wanted)
    stage.open().do("test_microphone", on=True)
    stage.wait(0.1)
    assert stage.state["setup"]["microphone"] == {"wanted": True, "problem": None, "level": 0.5, "shouts": 1}
    stage.start()
    assert microphone.closed


def test_a_failed_download_keeps_the_set_up_and_can_be_tried_again(stage, monkeypatch):
    def offline():
        raise SetupError("The hand model could not be downloaded.")

    stage.open()
    with monkeypatch.context() as patch, pytest.raises(SetupError, match="could not be downloaded"):
        patch.setattr(services, "hand_model", offline)
        stage.start()
    stage.do("start", deck="new")
    assert list(stage.counts) == ["Ann", "Bo"]


def test_settings_that_cannot_be_kept_are_a_note_and_no_obstacle(stage):
    stage.open()
    (home_dir() / "settings.toml").mkdir()
    assert "cannot be kept" in stage.start().state["notes"][0]


def test_a_name_of_no_width_is_no_name(stage):
    stage.open().do("add_player", name="\u200bCy")
    with pytest.raises(InputError, match="Type a name"):
        stage.do("add_player", name="\u200b")
    stage.do("remove_player", name="Cy")
    with pytest.raises(InputError, match="Type a name"):
        stage.start().correct("join", player="\u200b", clock=3)
