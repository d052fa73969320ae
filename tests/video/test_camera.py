"""Fake webcams and a stream of our own on loopback. Tests wait for things to happen, and time nothing."""

import itertools
import os
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from referee import InputError, SetupError
from referee.video import watchdog, webcam
from referee.video.camera import open_camera
from referee.video.capture import Camera
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.stream import ClockSync, Stream


class Rig:
    """The cameras of a machine. `fault` is what the open one does instead of working."""

    def __init__(self, picture):
        self.picture = picture
        self.cameras = [(0, "Desk camera"), (1, "Lid camera")]
        self.fault = None
        self.refusals = 0
        self.opened = []
        self.grabs = 0
        self.over = threading.Event()


class FakeCapture:
    def __init__(self, rig, index):
        self.rig, self.index, self.settings, self.released = rig, index, {}, False
        self.thread = threading.current_thread()
        self.open = index in dict(rig.cameras) and rig.refusals <= 0
        self.fault = None
        rig.refusals -= 1
        rig.opened.append(self)

    def isOpened(self):
        return self.open

    def set(self, name, value):
        self.settings[name] = value

    def grab(self):
        self.fault = self.fault or self.rig.fault  # A handle never recovers: only opening again helps.
        if self.fault == "blocks":
            self.rig.over.wait()
        time.sleep(1 / 60 if self.settings.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG") else 1 / 10)
        if self.fault == "raises":
            raise cv2.error("gone")
        self.rig.grabs += self.fault is None
        return self.fault in (None, "repeats")

    def retrieve(self):
        image = self.rig.picture.copy()
        image[0, 0] = (self.rig.grabs % 256, self.rig.grabs // 256, self.index)
        return True, image

    def release(self):
        self.released = True


@pytest.fixture
def rig(monkeypatch, studio):
    rig = Rig(studio.picture())
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, _: FakeCapture(rig, index))
    monkeypatch.setattr(webcam, "list_cameras", lambda: rig.cameras)
    monkeypatch.setattr(webcam, "_platform", lambda: "linux")
    monkeypatch.setattr(webcam, "_RETRY_S", 0.01)
    monkeypatch.setattr(webcam, "_FAILED_READ_PAUSE_S", 0.001)
    yield rig
    rig.over.set()


@pytest.fixture
def impatient(monkeypatch):
    for name, seconds in {"_SILENT_S": 0.3, "_FROZEN_S": 0.4, "_RECONNECT_S": 0.1, "_STUCK_S": 0.6}.items():
        monkeypatch.setattr(watchdog, name, seconds)


@pytest.fixture
def phone(studio):
    """Serves JPEGs at /video for as long as it is awake, `recording` at /h264, and a page at /."""
    jpeg = cv2.imencode(".jpg", studio.picture())[1].tobytes()
    part = b"--part\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            video = self.path.startswith("/video")
            refusal = {"/locked": 401, "/gone": 404}.get(self.path)
            self.send_response(refusal or (200 if server.awake else 503))
            if self.path == "/measured":
                self.send_header("Content-Length", "25")
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=part" if video else "text/html")
            self.end_headers()
            try:
                if self.path == "/h264":
                    self.wfile.write(server.recording)
                for _ in range(3000):
                    if not (video and server.awake):
                        break
                    self.wfile.write(part)
                    time.sleep(1 / 60)
                self.wfile.write(b"<html>A camera app</html>")
            except OSError:
                pass

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.awake, server.address = True, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.awake = False
        server.shutdown()


def frames_of(camera):
    while not camera.ended:
        if frame := camera.read(0.2):
            yield frame


@pytest.mark.parametrize("kind", ["webcam", "stream", "file"])
def test_every_source_keeps_the_same_contract(studio, rig, phone, kind):
    source = {"webcam": "0", "stream": f"{phone.address}/video", "file": studio.film("game.mp4")}[kind]
    with open_camera(source, loop=True) as camera:
        frames = list(itertools.islice(frames_of(camera), 10))
        assert all(a.t < b.t for a, b in itertools.pairwise(frames))
        assert 0 <= frames[0].t < frames[-1].t <= camera.now() + 0.02
        assert max(studio.error(frame.image) for frame in frames) <= 6
        assert not camera.ended
    assert (camera.ended, camera.read(60)) == (True, None)
    studio.wait(lambda: not any(thread.name == "camera" for thread in threading.enumerate()))
    assert all(capture.released for capture in rig.opened)


def test_a_file_plays_at_its_own_speed_with_a_replays_times_and_sound(studio):
    path = studio.film("game.mp4", np.arange(12) / 30, sound=(0, studio.beep(0.2, 0.4)))
    times, sounds = [], []
    with open_camera(path, patient=True) as camera:
        for frame in frames_of(camera):
            assert camera.now() >= frame.t - 0.02
            times.append(frame.t)
            sounds += camera.sounds()
        sounds += camera.sounds()
    assert times == [frame.t for frame in VideoFile(path)]
    assert studio.onset(sounds) == pytest.approx(0.2, abs=0.01)


def test_a_file_can_start_part_way(studio):
    path = studio.film("game.mp4", [0, 1, 600, 600.1, 600.2])
    with open_camera(path, start_s=599.5, patient=True) as camera:
        assert camera.now() == 599.5
        assert [frame.t for frame in frames_of(camera)] == pytest.approx([600, 600.1, 600.2])
    with open_camera(path, start_s=700) as camera:
        assert list(frames_of(camera)) == []


@pytest.mark.parametrize("times", [np.arange(100) / 250, [0, 0.05, 0.6]], ids=["many", "far apart"])
def test_a_patient_file_waits_for_a_slow_reader(studio, times):
    with open_camera(studio.film("game.mp4", times), patient=True) as camera:
        first = camera.read(30)
        time.sleep(0.8)
        assert camera.now() <= times[min(9, len(times) - 1)] + 0.001
        assert [frame.t for frame in [first, *frames_of(camera)]] == pytest.approx(times, abs=0.001)
        assert camera.dropped == 0


def test_a_patient_file_can_be_closed_while_it_waits(studio):
    with open_camera(studio.film("game.mp4"), loop=True, patient=True) as camera:
        camera.read(30)
        studio.wait(lambda: len(camera._frames) == 8)
    studio.wait(lambda: not any(thread.name == "camera" for thread in threading.enumerate()))


def test_a_slow_reader_never_falls_behind_and_drops_are_counted(studio, rig):
    with open_camera(0) as camera:
        first = camera.read(30)
        studio.wait(lambda: camera.dropped >= 10)
        with camera._changed:  # Holds capture still while the books are checked.
            waiting = list(iter(lambda: camera.read(0), None))
            skipped = int(waiting[0].image[0, 0, 0]) - int(first.image[0, 0, 0]) - 1
            assert camera.dropped == skipped % 256
            assert waiting[-1].t - waiting[0].t <= 0.5


def test_compressed_720p_is_asked_for(rig):
    open_camera(0).close()
    asked = rig.opened[0].settings
    assert asked[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
    assert (asked[cv2.CAP_PROP_FRAME_WIDTH], asked[cv2.CAP_PROP_FRAME_HEIGHT]) == (1280, 720)


def test_the_rate_is_measured_and_dim_light_gets_a_warning(studio):
    camera, t = Camera("Desk camera"), 0.0
    for fps, slow in [(30, False), (15, True), (23.976, False)]:
        for _ in range(round(3 * fps)):
            t += 1 / fps
            camera._put(Frame(t, studio.picture()))
        assert camera.fps == pytest.approx(fps)
        assert camera.slow == slow == ("Add light" in (camera.warning or ""))


@pytest.mark.parametrize(
    ("steps", "advice"),
    [([1, 2], "Add light"), ([1, 1, 4, 2, 1, 3], "too busy")],
    ids=["20 a second on a clock of 30", "stalls"],
)
def test_pictures_that_a_busy_processor_loses_are_not_blamed_on_the_light(studio, steps, advice):
    camera = Camera("Desk camera")
    for t in np.cumsum(steps * 30) / 30:
        camera._put(Frame(t, studio.picture()))
    assert advice in camera.warning
    assert (camera.slow, camera.starved) == (advice == "Add light", advice == "too busy")


def test_times_are_the_clocks_and_not_the_rate_that_was_asked_for(rig, monkeypatch):
    monkeypatch.setattr(FakeCapture, "set", lambda *_: None)  # It stays at 10 a second.
    with open_camera(0) as camera:
        frames = list(itertools.islice(frames_of(camera), 4))
    assert frames[3].t - frames[0].t >= 0.28


@pytest.mark.parametrize("fault", ["fails", "raises", "blocks", "repeats"])
def test_an_unplugged_camera_is_lost_and_then_comes_back(studio, rig, impatient, fault):
    with open_camera(0) as camera:
        before = camera.read(30)
        rig.fault = fault
        studio.wait(lambda: camera.lost and len(rig.opened) > 1)
        assert "Desk camera" in camera.problem
        list(iter(lambda: camera.read(0), None))
        assert (camera.read(0.1), camera.ended) == (None, False)
        rig.fault, rig.picture = None, studio.picture((192, 128))
        after = camera.read(30)
        studio.wait(lambda: not camera.lost)
    assert after.t > before.t + 0.3
    assert after.image.shape == before.image.shape


def test_the_camera_that_inherits_a_lost_ones_number_is_left_off(studio, rig, impatient):
    with open_camera(0) as camera:
        rig.cameras, rig.opened[0].fault = [(0, "Lid camera")], "fails"
        studio.wait(lambda: camera.lost)
        time.sleep(0.3)
        rig.cameras = [(0, "Lid camera"), (1, "Desk camera")]
        studio.wait(lambda: not camera.lost)
    assert {capture.index for capture in rig.opened[1:]} == {1}


def test_macos_is_tried_again_on_the_main_thread_while_it_asks(rig, monkeypatch):
    monkeypatch.setattr(webcam, "_platform", lambda: "darwin")
    rig.refusals = 3
    open_camera(0).close()
    assert [capture.thread for capture in rig.opened] == [threading.main_thread()] * 4


def test_after_dont_allow_macos_gets_one_try_and_one_message(rig, monkeypatch, capfd):
    def refuse(index, _):
        os.write(2, b"OpenCV: camera failed to properly initialize!\n")
        return FakeCapture(rig, index)

    device = SimpleNamespace(authorizationStatusForMediaType_={"vide": 2}.get)
    monkeypatch.setitem(sys.modules, "AVFoundation", SimpleNamespace(AVCaptureDevice=device, AVMediaTypeVideo="vide"))
    monkeypatch.setattr(webcam, "_platform", lambda: "darwin")
    monkeypatch.setattr(cv2, "VideoCapture", refuse)
    rig.refusals = 10**6
    with pytest.raises(SetupError, match="Privacy & Security > Camera"):
        open_camera(0)
    assert (len(rig.opened), capfd.readouterr().err) == (1, "")


def test_a_mac_that_lists_cameras_only_on_the_main_thread_finds_a_replugged_one(studio, rig, impatient, monkeypatch):
    def list_cameras():
        if threading.current_thread() is threading.main_thread():
            rig.cameras = plugged_in
        return rig.cameras

    plugged_in = rig.cameras
    monkeypatch.setattr(webcam, "_platform", lambda: "darwin")
    monkeypatch.setattr(webcam, "list_cameras", list_cameras)
    with open_camera(0) as camera:
        rig.cameras, rig.opened[0].fault = [(0, "Lid camera")], "fails"
        plugged_in = [(0, "Lid camera"), (1, "Desk camera")]
        studio.wait(lambda: camera.lost)
        studio.wait(lambda: camera.read(0) and not camera.lost)
    assert rig.opened[-1].index == 1


def test_pictures_that_windows_pads_a_dim_camera_with_are_not_counted(rig, monkeypatch):
    def retrieve(capture):
        image = rig.picture.copy()
        image[0, 0] = rig.grabs // 6 % 256  # ten a second are new
        return True, image

    monkeypatch.setattr(FakeCapture, "retrieve", retrieve)
    with open_camera(0) as camera:
        numbers = [int(frame.image[0, 0, 0]) for frame in itertools.islice(frames_of(camera), 14)]
        assert len(set(numbers)) == 14
        assert "Add light" in camera.warning


def test_frames_are_not_timed_by_the_clock_that_ticks_coarsely_on_windows(rig, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    with open_camera(0) as camera:
        frames = list(itertools.islice(frames_of(camera), 4))
        assert camera.now() >= frames[3].t >= 3 / 60 * 0.9


@pytest.mark.parametrize(
    ("system", "cure"), [("darwin", "System Settings"), ("win32", "Privacy"), ("linux", "usermod")]
)
def test_a_camera_that_will_not_open_says_what_to_do(rig, monkeypatch, system, cure):
    monkeypatch.setattr(webcam, "_platform", lambda: system)
    monkeypatch.setattr(webcam, "_PERMISSION_WAIT_S", 0.03)
    rig.refusals = 10**6
    with pytest.raises(SetupError, match=f"Desk camera.*{cure}"):
        open_camera(0)


def test_a_camera_that_opens_and_shows_nothing_is_let_go(rig):
    rig.fault = "fails"
    with pytest.raises(SetupError, match="gives no picture"):
        open_camera(0)
    assert rig.opened[0].released


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("7", r"no camera 7.*0 \(Desk camera\), 1 \(Lid camera\)"),
        ("-1", "no camera -1"),
        (" ", "No camera was named"),
        ("gone.mp4", "gone.mp4: no such file"),
        ("file:///game.mp4", "not a camera's address"),
        ("http://", "not a camera's address"),
        ("http://[", "cannot be read"),
        pytest.param("http://" + "a" * 2000, "limit of 2000", id="long"),
    ],
)
def test_a_source_that_names_nothing_is_refused(rig, source, cause):
    with pytest.raises(InputError, match=cause):
        open_camera(source)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/", "not with video"), ("/measured", "not with video"), ("/gone", "/video"), ("/locked", "NAME:PASSWORD@")],
)
def test_an_address_that_answers_with_no_picture_says_what_to_type(phone, path, cause):
    with pytest.raises(InputError, match=cause):
        open_camera(phone.address + path)


def test_a_source_is_read_as_people_type_it(rig, phone):
    typed = [" 1 ", "/dev/video1", f"{phone.address.removeprefix('http://')}/video", f"HTTP{phone.address[4:]}/video"]
    for source, name in zip(typed, ["Lid camera"] * 2 + [f"{phone.address}/video"] * 2, strict=True):
        with open_camera(source) as camera:
            assert camera.name == name


def test_the_picture_goes_through_no_proxy(studio, phone, monkeypatch):
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))  # Ours, and not listening.
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        with open_camera(f"{phone.address}/video") as camera:
            assert studio.error(camera.read(30).image) <= 6


def test_a_stream_that_is_not_there_is_named_without_its_password():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # Ours, and not listening.
        with pytest.raises(InputError, match=r"Cannot open http://127.0.0.1:\d+/video: .*same Wi-Fi") as refusal:
            open_camera(f"http://ann:secret@127.0.0.1:{held.getsockname()[1]}/video?key=secret")
    assert "secret" not in str(refusal.value)


def test_an_h264_stream_is_shown_upright_and_timed_by_its_own_stamps(studio, phone, monkeypatch):
    def turn(stream):
        stream.set_display_rotation(90)

    times = np.array([0, 0.04, 0.1, 0.3])
    sideways = np.rot90(studio.picture(), -1).copy()
    phone.recording = studio.film("live.mkv", 50 + times, image=sideways, dress=turn).read_bytes()
    monkeypatch.setattr(ClockSync, "taken", lambda _, arrived_s, stamp_s: stamp_s)
    shots = list(Stream(f"{phone.address}/h264").connect())
    assert [shot.taken_s for shot in shots] == pytest.approx(50 + times, abs=0.001)
    assert max(studio.error(shot.image) for shot in shots) <= 6


def test_a_stream_that_breaks_is_joined_again(studio, phone, impatient):
    with open_camera(f"{phone.address}/video") as camera:
        phone.awake = False
        studio.wait(lambda: camera.lost)
        phone.awake = True
        studio.wait(lambda: not camera.lost)
        assert studio.error(camera.read(30).image) <= 6


def test_network_jitter_does_not_reach_the_times_and_lag_shows():
    stamps = np.arange(300) / 30
    delays = np.random.default_rng(1).uniform(0, 0.08, 300) + (stamps > 8)
    sync = ClockSync()
    arrivals = np.maximum.accumulate(500 + stamps + delays)
    taken = np.array([sync.taken(arrival, stamp) for arrival, stamp in zip(arrivals, stamps, strict=True)])
    assert np.abs(np.diff(taken[30:]) - 1 / 30).max() < 0.015
    assert arrivals[-1] - taken[-1] == pytest.approx(1, abs=0.1)
