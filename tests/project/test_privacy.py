"""Nothing leaves the machine.

Three dependencies can report usage:

- MediaPipe does from 0.10.35, with no switch. Its address is not in plain text, but its library gains network calls.
- ONNX Runtime does from 1.29, unless `ORT_DISABLE_TELEMETRY` is set. Older Windows builds need a call too.
- FastAPI exports OpenTelemetry if the environment asks it to, unless the app says no.

Before raising the bound on one, read its release notes, run these tests with it, and then raise `READ_UP_TO`.
"""

import itertools
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from unittest.mock import Mock

import pytest
from fastapi import FastAPI
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from referee.base.paths import DEMO
from referee.evaluate.health import OUR_OPENCV, QUIET_MEDIAPIPES
from referee.sound import download
from referee.video.file import VideoFile
from referee.video.writer import VideoWriter
from referee.vision.slap.hand_model import hand_model
from referee.web import server as server_module
from referee.web import serving

ROOT = Path(__file__).resolve().parents[2]
DECLARED = list(map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
READ_UP_TO = {"mediapipe": "0.10.34", "onnxruntime": "1.33", "fastapi": "0.169"}  # the first that was not
COLLECTORS = (
    b"events.data.microsoft.com",
    b"google-analytics.com",
    b"play.googleapis.com",
    b"OTEL_EXPORTER_OTLP",
    b"posthog.com",
    b"scarf.sh",
    b"sentry.io",
)


@pytest.fixture(scope="module")
def dependencies():
    """Every package that playing installs, by name."""
    found, seen, waiting = {}, set(), [(requirement, "") for requirement in DECLARED]
    while waiting:
        requirement, extra = waiting.pop()
        if str(requirement) in seen or (requirement.marker and not requirement.marker.evaluate({"extra": extra})):
            continue
        seen.add(str(requirement))
        package = found[canonicalize_name(requirement.name)] = metadata.distribution(requirement.name)
        waiting += [
            (Requirement(line), extra) for line in package.requires or [] for extra in ["", *requirement.extras]
        ]
    return found


def holds(package, words, native_only=False):
    for file in package.files:
        native = ".so" in file.suffixes or file.suffix in (".pyd", ".dll", ".dylib")
        if native or (file.suffix == ".py" and not native_only):
            # Read, and not mapped: a mapped file that cannot be read ends the whole run with SIGBUS.
            data = file.locate().read_bytes()
            if any(word in data for word in words):
                return True
    return False


@pytest.mark.parametrize("name", READ_UP_TO)
def test_no_version_that_nobody_has_read_can_be_installed(name):
    requirements = [requirement for requirement in DECLARED if requirement.name == name]
    assert requirements
    for requirement in requirements:
        bounds = [Version(clause.version) for clause in requirement.specifier if clause.operator in ("==", "<")]
        assert min(bounds) <= Version(READ_UP_TO[name])
        assert READ_UP_TO[name] not in requirement.specifier
    assert Version(metadata.version(name)) < Version(READ_UP_TO[name])


def test_the_doctor_trusts_the_mediapipes_that_we_install():
    pins = {str(requirement.specifier) for requirement in DECLARED if requirement.name == "mediapipe"}
    assert pins == {f"=={version}" for version in QUIET_MEDIAPIPES}


def test_no_other_dependency_knows_where_to_report(dependencies):
    knowing = {name for name, package in dependencies.items() if holds(package, COLLECTORS)}
    assert {"fastapi"} <= knowing <= {"fastapi", "onnxruntime"}
    assert "opentelemetry-sdk" not in dependencies


@pytest.mark.skipif(sys.platform != "linux", reason="the lists are those of the Linux wheels")
def test_no_other_native_library_can_look_up_a_host(dependencies):
    able = {name for name, package in dependencies.items() if holds(package, [b"\0getaddrinfo\0"], native_only=True)}
    # FFmpeg opens streams, Pillow and Qt can reach an X server, and cryptography carries all of OpenSSL.
    assert {"av"} <= able <= {"av", OUR_OPENCV, "pillow", "onnxruntime", "cryptography"}


def test_onnx_runtime_still_has_its_switch(dependencies):
    package = dependencies["onnxruntime"]
    assert holds(package, [b"ORT_DISABLE_TELEMETRY"], native_only=True) or not holds(package, COLLECTORS)


def test_the_switch_is_thrown_whatever_the_environment_says(python, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    script = "import os, sys, referee; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert python(script).stdout == "1 False\n"


def test_whatever_imports_onnx_runtime_makes_the_call_that_windows_needs():
    sources = [path.read_text("utf-8") for path in (ROOT / "referee").rglob("*.py") if "training" not in path.parts]
    importers = [source for source in sources if re.search(r"^\s*(import|from) onnxruntime", source, re.MULTILINE)]
    assert importers
    assert all("onnxruntime.disable_telemetry_events()" in source for source in importers)


def test_fastapi_reports_nothing_even_if_the_environment_asks(monkeypatch):
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    assert FastAPI()._telemetry["auto_configure"]
    apps = []
    monkeypatch.setattr(serving, "FastAPI", lambda **settings: apps.append(FastAPI(**settings)) or apps[-1])
    server_module.make_app(Mock())
    (app,) = apps
    assert not any(app._telemetry.values())


def test_one_package_provides_cv2(dependencies):
    assert [name for name in dependencies if name.startswith("opencv")] == [OUR_OPENCV]


# Ends the process at the first try, before anything is sent, and where nothing can catch it.
OFFLINE = """
import os, sys

def refuse(event, arguments):
    network = event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
    if network or event == "urllib.Request" or (event == "subprocess.Popen" and "pip" in arguments[1]):
        print("Wanted the network:", event, flush=True)
        os._exit(99)

sys.addaudithook(refuse)
from referee.cli.main import main
main()
"""


def test_after_the_first_run_nothing_wants_the_network(python, tmp_path):
    hand_model()
    for file in download.voice_files():
        download.fetch(file)
    with VideoWriter(tmp_path / "game.mp4") as writer:
        for frame in itertools.islice(VideoFile(DEMO / "game.mp4"), 45):
            writer.write(frame)
    for arguments in (["doctor", "--camera", writer.path], ["replay", writer.path, "--render", tmp_path / "out.mp4"]):
        done = python(OFFLINE, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_first_run_is_seen_to_want_it(python, tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path))
    monkeypatch.delenv("REFEREE_MODELS", raising=False)
    done = python(OFFLINE, "doctor")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (99, "Wanted the network: subprocess.Popen")
