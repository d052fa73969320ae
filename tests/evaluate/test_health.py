import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from referee import InputError, SetupError
from referee.base import paths, system
from referee.base.onnx import Network
from referee.cli.doctor import doctor
from referee.evaluate import health
from referee.evaluate.health import Finding, Grade
from referee.sound import devices
from referee.video import camera as camera_module
from referee.video import webcam
from referee.video.capture import Camera
from referee.video.frame import Frame


def findings(**options):
    return {finding.subject: finding for finding in health.examine(**options)}


def finding(check, *arguments):
    return health._finding("", lambda: check(*arguments))


@pytest.fixture
def bare(monkeypatch):
    """A machine with no camera and no sound."""

    def no_device(kind):
        raise SetupError(f"No {kind}.")

    monkeypatch.setattr(webcam, "list_cameras", list)
    monkeypatch.setattr(devices, "default_device", no_device)


def test_what_a_game_can_do_without_is_only_a_warning(bare):
    found = findings()
    assert {subject: each.grade for subject, each in found.items() if each.grade is not Grade.GOOD} == {
        "Loudspeaker": Grade.WARNING,
        "Microphone": Grade.WARNING,
        "Camera": Grade.WARNING,
    }
    assert found["Loudspeaker"].text == "Calls will be captions. No output."


def test_it_downloads_nothing_if_told_not_to(bare, monkeypatch, tmp_path):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path))
    monkeypatch.delenv("REFEREE_MODELS", raising=False)
    found = findings(download=False)
    assert all("Not downloaded yet" in found[subject].text for subject in ("Hand model", "Voice"))
    assert list(tmp_path.iterdir()) == []


def test_it_knows_every_model_that_we_ship():
    assert set(health.OUR_MODELS) == {path.name for path in paths.MODELS.glob("*.onnx")}


def test_a_missing_or_damaged_model_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"finder\.onnx is missing"):
        Network(tmp_path / "finder.onnx")
    (tmp_path / "finder.onnx").write_bytes((paths.MODELS / "finder.onnx").read_bytes()[:999])
    with pytest.raises(SetupError, match=r"finder\.onnx does not load"):
        Network(tmp_path / "finder.onnx")


@pytest.mark.parametrize(
    ("installed", "grade", "words"),
    [
        (["opencv-contrib-python"], Grade.GOOD, "opencv-contrib-python 5"),
        (["opencv-contrib-python", "opencv-python"], Grade.WARNING, "uninstall -y opencv-contrib-python opencv-python"),
        (["opencv-python-headless"], Grade.WARNING, "uninstall -y opencv-python-headless"),
        ([], Grade.FAULT, "-m pip install opencv-contrib-python"),
    ],
)
def test_it_spots_a_second_cv2(monkeypatch, installed, grade, words):
    monkeypatch.setattr(health, "_version", dict.fromkeys(installed, "5").get)
    found = finding(health._one_opencv)
    assert (found.grade, words in found.text) == (grade, True)


def test_it_spots_a_mediapipe_that_reports_usage(monkeypatch):
    monkeypatch.setattr(health, "_version", lambda _: "0.10.35")
    found = finding(health._privacy)
    assert (found.grade, found.text.split()[-1]) == (Grade.FAULT, "mediapipe==0.10.33")


def test_it_spots_a_folder_that_cannot_be_written(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REFEREE_HOME", str(tmp_path / "file"))
    found = finding(health._folders)
    assert (found.grade, "Set REFEREE_HOME" in found.text) == (Grade.FAULT, True)


class Reel(Camera):
    """Gives its pictures as fast as they are asked for, and then ends."""

    def __init__(self, fps, level, seconds):
        super().__init__("Desk camera")
        self._reel = (Frame(n / fps, np.full((48, 64, 3), level, np.uint8)) for n in range(round(fps * seconds)))

    def read(self, timeout_s):
        if frame := next(self._reel, None):
            self._put(frame)
        self._over = frame is None
        return super().read(timeout_s)


@pytest.mark.parametrize(
    ("reel", "grade", "words"),
    [
        ((30, 120, 2), Grade.GOOD, "64 by 48 pixels, 30 pictures a second\nFor --camera: 0 is Desk camera, 2 is Phone"),
        ((15, 120, 2), Grade.WARNING, "15 pictures a second, and close slaps need 24"),
        ((30, 10, 2), Grade.WARNING, "dark picture"),
        ((30, 120, 0.1), Grade.FAULT, "too few pictures"),
    ],
)
def test_it_measures_the_camera(monkeypatch, reel, grade, words):
    monkeypatch.setattr(webcam, "list_cameras", lambda: [(0, "Desk camera"), (2, "Phone")])
    monkeypatch.setattr(camera_module, "open_camera", lambda _: Reel(*reel))
    found = finding(health._camera, None)
    assert (found.grade, words in found.text) == (grade, True)


def test_a_camera_that_names_nothing_is_bad_input(bare):
    with pytest.raises(InputError, match=r"gone\.mp4"):
        finding(health._camera, "gone.mp4")


@pytest.mark.parametrize(
    ("grade", "code", "verdict"),
    [(Grade.GOOD, 0, "Ready to play."), (Grade.WARNING, 0, "see the warnings."), (Grade.FAULT, 1, "run this again.")],
)
def test_only_a_fault_fails_the_command(monkeypatch, grade, code, verdict):
    monkeypatch.setattr(health, "examine", lambda *_: [Finding("Camera", grade, "[b]Zoë's[/b]")])
    app = typer.Typer()
    app.command()(doctor)
    done = CliRunner().invoke(app)
    assert (done.exit_code, done.output.endswith(verdict + "\n")) == (code, True)
    assert done.output.split()[:3] == [grade.value, "Camera", "[b]Zoë's[/b]"]


def test_an_intel_mac_is_sent_to_the_mediapipe_that_installs_there(monkeypatch):
    monkeypatch.setattr(health, "_version", lambda _: "0.10.35")
    monkeypatch.setattr(system, "this_machine", lambda: system.Machine("Darwin", "x86_64", (13,), (3, 12)))
    assert finding(health._privacy).text.endswith("mediapipe==0.10.21")


def test_it_outlives_a_voice_that_ends_the_process(monkeypatch, tmp_path):
    (tmp_path / "piper.py").write_text("import os; os.write(2, b'Error processing file phontab'); os._exit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert finding(health._voice, True).text == "It makes no sound: Error processing file phontab"
