import os
import platform
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from referee.base import system
from referee.base.paths import BUILTIN_DECK
from referee.base.system import Machine, explain_load_failure, install_line, this_machine, unsupported
from referee.video.frame import Frame
from referee.video.writer import VideoWriter

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the wheels bring their own libraries")


@pytest.mark.parametrize(
    ("machine", "cure"),
    [
        (("Linux", "x86_64", (2, 28), (3, 11)), None),
        (("Linux", "x86_64", (2, 41), (3, 14)), None),
        (("Windows", "x86_64", (), (3, 13)), None),
        (("Darwin", "arm64", (14, 0), (3, 13)), None),
        (("Darwin", "x86_64", (13, 7, 1), (3, 12)), None),
        (("Darwin", "x86_64", (10, 16), (3, 11)), None),
        (("Linux", "x86_64", (2, 36), (3, 10)), "Python 3.10, .* Install uv"),
        (("Linux", "x86_64", (2, 36), (3, 15)), "from 3.11 to 3.14"),
        (("Linux", "x86_64", (2, 36), (3, 14), False), "free-threaded.* ordinary one from 3.11 to 3.14"),
        (("Darwin", "x86_64", (14, 0), (3, 13)), "from 3.11 to 3.12"),
        (("Darwin", "arm64", (13, 6), (3, 12)), "macOS 14"),
        (("Darwin", "x86_64", (12, 7), (3, 12)), "macOS 13"),
        (("Windows", "arm64", (), (3, 13)), "winget install --architecture x64"),
        (("Windows", "32-bit", (), (3, 13)), "winget install --architecture x64"),
        (("Linux", "arm64", (2, 36), (3, 11)), "not built for Linux on arm64"),
        (("FreeBSD", "x86_64", (), (3, 11)), "not built for FreeBSD"),
        (("Linux", "x86_64", (2, 27), (3, 11)), "glibc 2.28"),
        (("Linux", "x86_64", (), (3, 11)), "no glibc"),
    ],
)
def test_an_unsupported_machine_is_told_what_to_do(machine, cure):
    obstacle = unsupported(Machine(*machine))
    assert obstacle is None if cure is None else re.search(cure, obstacle)


@pytest.mark.parametrize(("build", "processor"), [("win-amd64", "x86_64"), ("win-arm64", "arm64")])
def test_windows_on_arm_is_judged_by_its_python(monkeypatch, build, processor):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(platform, "machine", lambda: "ARM64")
    monkeypatch.setattr(system.sysconfig, "get_platform", lambda: build)
    assert this_machine()[:2] == ("Windows", processor)


@pytest.mark.parametrize(
    ("installer", "line"),
    [
        ("apt-get", "sudo apt-get update && sudo apt-get install -y libgl1 libegl1"),
        ("dnf", "sudo dnf install -y libglvnd-glx libglvnd-egl"),
        ("pacman", "sudo pacman -S --needed libglvnd"),
    ],
)
def test_the_install_line_is_for_this_machines_installer(monkeypatch, installer, line):
    monkeypatch.setattr(system.shutil, "which", lambda name: name == installer)
    assert install_line(["libGL.so.1", "libEGL.so.1"]) == line


def test_a_missing_windows_library_gets_its_install_line():
    error = ImportError("DLL load failed while importing onnxruntime_pybind11_state")
    assert "winget install Microsoft.VCRedist" in str(explain_load_failure(error))


def without(folder, *libraries):
    """An environment in which the system's own loader fails on each of them."""
    for library in libraries:
        (folder / library).touch()
    return os.environ | {"LD_LIBRARY_PATH": str(folder)}


@linux_only
def test_a_game_with_no_libgl_gets_one_line_for_all_that_is_missing(referee_command, tmp_path):
    with VideoWriter(tmp_path / "game.mp4") as writer:
        writer.write(Frame(0, np.zeros((64, 64, 3), np.uint8)))
    missing = ["libGL.so.1", "libEGL.so.1", "libGLESv2.so.2"]
    done = referee_command("replay", writer.path, "--deck", BUILTIN_DECK, "--mute", env=without(tmp_path, *missing))
    assert done.returncode == 1
    assert install_line(missing) in done.stderr
    assert "Traceback" not in done.stderr


@linux_only
@pytest.mark.parametrize("library", ["libEGL.so.1", "libGLESv2.so.2"])
def test_mediapipe_without_a_library_gets_its_install_line(python, tmp_path, library):
    done = python(
        "from referee.vision.slap.hand_finder import HandFinder; HandFinder()", env=without(tmp_path, library)
    )
    assert f"SetupError: This machine lacks {library}. To fix that, run:\n  {install_line([library])}" in done.stderr


@linux_only
def test_the_doctor_starts_when_vision_cannot(referee_command, tmp_path):
    done = referee_command("doctor", env=without(tmp_path, "libGL.so.1"))
    assert (done.returncode, done.stderr) == (1, "")
    assert install_line(["libGL.so.1"]) in done.stdout


@pytest.mark.parametrize(("given", "used"), [(None, "0"), ("1", "1")])
def test_windows_slow_camera_transforms_are_off_before_opencv_loads(python, monkeypatch, given, used):
    switch = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    monkeypatch.delenv(switch)
    if given:
        monkeypatch.setenv(switch, given)
    script = f"""
import os, sys
sys.addaudithook(lambda event, args: event == "import" and args[0] == "cv2" and print(os.environ["{switch}"]))
import referee.video.camera
"""
    assert set(python(script).stdout.split()) == {used}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems give every process threads of their own")
def test_arithmetic_starts_no_threads():
    """Their threads stall a frame for seconds when another program is using a core."""
    program = (
        "import referee, cv2, numpy, psutil; a = numpy.ones((900, 900), 'f4');"
        "cv2.resize(a @ a, None, fx=2, fy=2); print(psutil.Process().num_threads())"
    )
    plain = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    assert subprocess.check_output([sys.executable, "-c", program], env=plain, text=True).strip() == "1"


def test_a_library_that_windows_blocks_is_not_taken_for_a_missing_one():
    blocked = ImportError("DLL load failed while importing cv2: An Application Control policy has blocked this file.")
    in_french = OSError("Une stratégie de contrôle d'application a bloqué ce fichier")
    in_french.winerror = 4551
    for error in (blocked, in_french):
        advice = str(explain_load_failure(error))
        assert ("Smart App Control" in advice, "VCRedist" in advice) == (True, False)


def test_on_an_intel_mac_the_training_extra_asks_for_no_torch_and_training_says_why(python):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    mac, extra = {"sys_platform": "darwin", "platform_machine": "x86_64"}, project["optional-dependencies"]["training"]
    asked = {each.name for each in map(Requirement, extra) if not each.marker or each.marker.evaluate(mac)}
    assert not asked & {"torch", "torchvision", "ultralytics"}
    script = """
import sys
from referee.base.system import Machine
from referee.training import __main__ as training
training.this_machine = lambda: Machine("Darwin", "x86_64", (14,), (3, 12))
sys.modules["torch"] = sys.modules["ultralytics"] = None
training.main()
"""
    done = python(script, "finder", "work")
    assert (done.returncode, "Intel Mac" in done.stderr) == (1, True), done.stderr
