import errno
import subprocess
import sys
import threading

import numpy as np
import pytest

from referee import InputError
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.recorder import Recorder
from referee.video.track import Sound, read_audio
from referee.video.writer import VideoWriter

TIMES = np.cumsum([0, *[1 / 30] * 40, 0.2, *[1 / 15] * 10])


@pytest.mark.parametrize("name", ["游戏 12:30.mp4", "game.MOV", "game.mkv"])
@pytest.mark.parametrize(
    "make", [lambda path: VideoWriter(path, sound_rate_hz=16000), lambda path: Recorder(path, True)]
)
def test_what_is_written_reads_back_in_step(studio, name, make):
    with make(studio.folder / name) as writer:
        for number, t in enumerate(TIMES):
            writer.write(Frame(100 + t, studio.picture((97, 65))))
            if number == 36:  # It comes 0.4 s late.
                writer.add_sound(100.7, studio.beep(0.1, 0.3, 16000))
            if isinstance(writer, Recorder):
                studio.wait(writer._waiting.empty)
    video = VideoFile(studio.folder / name)
    items = list(video.with_sound())
    frames = [item for item in items if isinstance(item, Frame)]
    assert [frame.t for frame in frames] == pytest.approx(TIMES, abs=0.001)
    assert max(studio.error(frame.image) for frame in frames) <= 8
    assert studio.onset(item for item in items if isinstance(item, Sound)) == pytest.approx(0.8, abs=0.01)
    assert video.warning is None


def test_sounds_mix_and_the_last_one_is_not_cut_short(studio):
    with VideoWriter(studio.folder / "out.mp4", sound_rate_hz=22050) as writer:
        writer.write(Frame(0, studio.picture()))
        for _ in range(2):
            writer.add_sound(0.5, 0.6 * studio.beep(1.0, 1.2, 22050))
    assert np.abs(read_audio(writer.path)[24200:25400]).max() == pytest.approx(0.6, abs=0.06)


@pytest.mark.parametrize(
    ("name", "cause"), [("out.gif", "must end in"), ("no/out.mp4", "no folder"), ("folder.mp4", "directory|denied")]
)
def test_a_path_that_cannot_be_written_is_refused_before_any_work(studio, name, cause):
    (studio.folder / "folder.mp4").mkdir()
    with pytest.raises(InputError, match=cause):
        VideoWriter(studio.folder / name)


def test_no_file_is_lost_or_left_when_nothing_is_written(studio):
    old = studio.film("old.mp4")
    kept = old.read_bytes()
    VideoWriter(old).close()
    VideoWriter(studio.folder / "new.mp4").close()
    with pytest.raises(InputError, match="never replaces"):
        Recorder(old)
    assert (list(studio.folder.iterdir()), old.read_bytes()) == ([old], kept)


CRASH = """
import os, sys, time
import numpy as np
from referee.video.frame import Frame
from referee.video.recorder import Recorder

recorders = [Recorder(path, sound="sound" in os.path.basename(path)) for path in sys.argv[1:]]
for n in range(150):
    for recorder in recorders:
        recorder.write(Frame(n / 30, np.full((64, 96, 3), n, np.uint8)))
        while not recorder._waiting.empty():
            time.sleep(0.001)
os._exit(0)
"""


def test_a_recording_survives_a_crash(studio):
    lost_s = {"a.mkv": 0.7, "a.mp4": 0.7, "sound.mkv": 2.0, "sound.mp4": 2.0}
    subprocess.run([sys.executable, "-c", CRASH, *(studio.folder / name for name in lost_s)], check=True)
    for name, most_s in lost_s.items():
        times = [frame.t for frame in VideoFile(studio.folder / name)]
        assert times == pytest.approx(np.arange(len(times)) / 30, abs=0.001)
        assert times[-1] > 5 - most_s


def test_a_stalled_disk_costs_frames_and_never_holds_up_the_game(studio, monkeypatch):
    free = threading.Event()
    monkeypatch.setattr(VideoWriter, "write", lambda *_: free.wait())
    with Recorder(studio.folder / "game.mkv") as recorder:
        for n in range(100):
            recorder.write(Frame(n / 30, studio.picture()))
        assert recorder.dropped == 70
        free.set()


def test_a_full_disk_ends_the_recording_and_says_so(studio, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(VideoWriter, "_write_sound", full)
    with Recorder(studio.folder / "game.mkv") as recorder:
        recorder.write(Frame(0, studio.picture()))
        studio.wait(lambda: recorder.problem)
        recorder.write(Frame(1, studio.picture()))
    assert "game.mkv failed: No space left" in recorder.problem
    assert recorder.dropped == 1
