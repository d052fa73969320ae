import pytest

from referee.game import taught
from referee.game.taught import Taught, TaughtPlayer
from referee.web import family_data

FROZEN = b'{"players": {"Ann": {}}, "calibrations": [{"t": 0, "question": "slap", "temperature": 0}]}'
ANN = {"Ann": TaughtPlayer(arm_clocks=[5.2, 6.9], looks=[[0.1, 0.4]])}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_HOME", str(tmp_path))


def test_each_camera_keeps_its_own_until_it_is_forgotten():
    taught.update("../Lamp cam", players=ANN)
    taught.update("Phone")
    assert (taught.load("../Lamp cam").players, taught.load("Phone").players) == (ANN, {})
    taught.forget("../Lamp cam")
    assert taught.load("../Lamp cam") == Taught(camera="../Lamp cam")


def test_the_family_can_list_it_and_delete_it():
    taught.update("Lamp cam", players=ANN)
    (item,) = (item for item in family_data.listing()["items"] if item["kind"] == "table")
    assert item["name"] == "Lamp cam"
    family_data.delete(item["key"])
    assert taught.paths() == []


@pytest.mark.parametrize("content", [b"", b"[1", b'{"players": 3}', b"\xff\x00\xfe", FROZEN])
def test_a_damaged_file_has_taught_nothing(content):
    taught.update("Phone", players=ANN)
    taught.paths()[0].write_bytes(content)
    assert taught.load("Phone").players == {}


def test_a_later_release_s_fields_outlast_an_update():
    taught.update("Phone")
    taught.paths()[0].write_text('{"lamp": 3}')
    taught.update("Phone", players=ANN)
    assert '"lamp":3' in taught.paths()[0].read_text()
