import itertools
import re
import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorRange
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from referee import InputError
from referee.video import track
from referee.video.clock import Clock
from referee.video.file import VideoFile
from referee.video.track import Sound, read_audio


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("plain.mp4", {}),
        ("browser.webm", {"codec": "libvpx-vp9"}),
        ("webcam.avi", {"codec": "mjpeg", "pix_fmt": "yuvj422p"}),
        ("ten-bit.MOV", {"codec": "libx265", "pix_fmt": "yuv420p10le"}),
        ("slow-motion.mp4", {"fps": 120}),
        ("camcorder.ts", {}),
        ("Zoë 游戏 1.mkv", {}),
        ("concat:12:30 100%d.mp4", {}),
    ],
)
def test_every_form_gives_the_same_frames(studio, monkeypatch, name, form):
    monkeypatch.chdir(studio.film(name, **form).parent)
    video = VideoFile(name)
    frames = list(video)
    fps = form.get("fps", 30)
    assert [frame.t for frame in frames] == pytest.approx(np.arange(6) / fps, abs=0.001)
    assert max(studio.error(frame.image) for frame in frames) <= 6
    assert (video.size, video.warning, video.has_sound) == ((96, 64), None, False)
    assert video.duration_s == pytest.approx(6 / fps, abs=0.04)
    assert len(list(video)) == 6


def test_a_tag_in_an_old_encoding_does_no_harm(studio):
    path = studio.film("old.mkv", dress=lambda stream: stream.metadata.update(title="Zo?'s game"))
    path.write_bytes(path.read_bytes().replace(b"Zo?'s", "Zoë's".encode("latin-1")))
    assert len(list(VideoFile(path))) == 6


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_tagged_video_is_shown_upright(studio, degrees, mirrored):
    # The tag tells a player to turn the picture anticlockwise, and then to mirror it.
    upright = studio.picture()
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -degrees // 90).copy()
    path = studio.film("phone.mov", image=stored, dress=lambda s: s.set_display_rotation(degrees, hflip=mirrored))
    video = VideoFile(path)
    assert video.size == (96, 64)
    assert max(studio.error(frame.image) for frame in video) <= 6


@pytest.mark.parametrize(("size", "shown"), [((3840, 2160), (1280, 720)), ((1080, 1920), (720, 1280))])
def test_a_large_picture_is_shrunk(studio, size, shown):
    (frame,) = VideoFile(studio.film("large.mp4", [0], image=studio.picture(size)))
    assert frame.image.shape == (shown[1], shown[0], 3)
    assert studio.error(frame.image) <= 6


def test_oblong_pixels_are_made_square(studio):
    def dress(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    assert next(iter(VideoFile(studio.film("dv.mp4", dress=dress)))).image.shape == (64, 128, 3)


@pytest.mark.parametrize("levels", [ColorRange.MPEG, ColorRange.JPEG])
@pytest.mark.parametrize(("matrix", "tag"), [("itu601", 6), ("itu709", 1)])
def test_the_colour_matrix_and_range_are_those_that_the_file_names(studio, matrix, tag, levels):
    frame = av.VideoFrame.from_ndarray(studio.picture(), "bgr24")
    frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=levels)

    def dress(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = tag, levels

    path = studio.film("hd.webm", image=frame, codec="libvpx-vp9", dress=dress)
    assert studio.error(next(iter(VideoFile(path))).image) <= 6


@pytest.mark.parametrize("size", [(97, 65), (98, 66)])
def test_any_size_is_kept(studio, size):
    (frame,) = VideoFile(studio.film("odd.webm", [0], image=studio.picture(size), codec="libvpx-vp9"))
    assert frame.image.shape == (size[1], size[0], 3)
    assert np.abs(frame.image[10:20, -20:].astype(int) - studio.picture(size)[10:20, -20:]).max() <= 6


def hlg(light):
    scene = 0.265 * light ** (1 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


def pq(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


@pytest.mark.parametrize(("curve", "tag"), [(hlg, 18), (pq, 16)])
def test_hdr_comes_out_in_ordinary_colours(studio, curve, tag):
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    signal = curve((studio.picture()[..., ::-1] / 255) ** 2.4 @ to_bt2020.T)
    frame = av.VideoFrame.from_ndarray((signal * 65535).astype(np.uint16), "rgb48le")
    frame = frame.reformat(format="yuv420p10le", dst_colorspace="bt2020")

    def dress(stream):
        context = stream.codec_context
        context.color_trc, context.color_primaries, context.colorspace = tag, 9, 9

    path = studio.film("hdr.mov", image=frame, codec="libx265", pix_fmt="yuv420p10le", dress=dress)
    assert studio.error(frame.to_ndarray(format="bgr24")) > 40
    assert studio.error(next(iter(VideoFile(path))).image) <= 10


@pytest.mark.parametrize("name", ["uneven.mp4", "uneven.mkv", "uneven.ts"])
def test_times_come_from_timestamps_and_count_from_the_first_frame(studio, name):
    times = np.array([0, 0.033, 0.1, 0.133, 0.4, 0.45, 2.0])
    video = VideoFile(studio.film(name, times + 7.3))
    assert [frame.t for frame in video] == pytest.approx(times, abs=0.001)
    assert video.duration_s == pytest.approx(2.03, abs=0.4)
    assert video.warning is None


def test_two_recordings_joined_end_to_end_play_on_at_one_size(studio):
    first = studio.film("a.ts", np.arange(30) / 30).read_bytes()
    second = studio.film("b.ts", np.arange(30) / 30, image=studio.picture((192, 128))).read_bytes()
    (studio.folder / "joined.ts").write_bytes(first + second)
    frames = list(VideoFile(studio.folder / "joined.ts"))
    assert [frame.t for frame in frames] == pytest.approx(np.arange(60) / 30, abs=0.001)
    assert {frame.image.shape for frame in frames} == {(64, 96, 3)}


def test_a_phone_that_turns_to_portrait_is_not_squashed(studio):
    first = studio.film("a.ts", np.arange(5) / 30).read_bytes()
    second = studio.film("b.ts", np.arange(5) / 30, image=np.full((96, 64, 3), 200, np.uint8)).read_bytes()
    (studio.folder / "turned.ts").write_bytes(first + second)
    *_, last = VideoFile(studio.folder / "turned.ts")
    assert last.image.shape == (64, 96, 3)
    assert np.count_nonzero(last.image[32, :, 0] > 100) == 43


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([5, 5, 5.2, 5.2, 5.4], [0, 0.05, 0.2, 0.25, 0.4]),
        ([0, 0.2, 0.1, 0.3], [0, 0.2, 0.25, 0.3]),
        ([None, None, None], [0, 0.1, 0.2]),
        ([9, 9.1, 0, 0.1], [0, 0.1, 0.2, 0.3]),
    ],
)
def test_bad_timestamps_are_mended_without_drift(stamps, times):
    assert list(map(Clock(0.1).time, stamps)) == pytest.approx(times)


@given(st.lists(st.none() | st.floats(-1e5, 1e5), min_size=1))
def test_times_always_rise_from_zero(stamps):
    times = list(map(Clock(1 / 30).time, stamps))
    assert times[0] == 0
    assert all(earlier < later for earlier, later in itertools.pairwise(times))


def test_a_recording_that_was_cut_off_is_read_as_far_as_it_goes(studio):
    path = studio.film("cut.mkv", np.arange(120) / 30, codec="mjpeg", pix_fmt="yuvj420p")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = VideoFile(path)
    frames = list(video)
    assert len(frames) == pytest.approx(60, abs=4)
    assert f"cut.mkv is cut off at {frames[-1].t:.1f} s of 4.0 s" in video.warning


def test_sound_that_outlasts_the_picture_is_not_a_cut(studio):
    video = VideoFile(studio.film("long.mkv", sound=(0, studio.beep(0, 2))))
    assert (len(list(video)), video.warning) == (6, None)


def write_wav(path, samples, rate_hz, channels=1):
    with wave.open(str(path), "wb") as out:
        out.setparams((channels, 2, rate_hz, 0, "NONE", ""))
        out.writeframes((np.repeat(samples, channels) * 32767).astype("<i2").tobytes())


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("gone.mp4", lambda *_: None, "no such file"),
        ("folder.mp4", lambda path, _: path.mkdir(), "is a folder"),
        ("empty.mp4", lambda path, _: path.touch(), "is empty"),
        ("words.mp4", lambda path, _: path.write_text("hello " * 200), "not a video"),
        ("notes.txt", lambda path, _: path.write_text("hello\n" * 2000), "not a video"),
        ("list.mp4", lambda p, s: p.write_text(f"ffconcat version 1.0\nfile {s.film('a.mp4').name}\n"), "not a video"),
        ("card.jpg", lambda path, studio: cv2.imwrite(str(path), studio.picture()), "still picture"),
        ("card.png", lambda path, studio: cv2.imwrite(str(path), studio.picture()), "still picture"),
        ("talk.wav", lambda path, studio: write_wav(path, studio.beep(0, 0.2), 48000), "no pictures"),
        ("cut.mp4", lambda path, studio: path.write_bytes(studio.film("a.mp4").read_bytes()[:700]), "no index"),
        ("wide.mp4", lambda path, studio: studio.film(path.name, [0], image=studio.picture((8200, 16))), "limit is"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(studio, name, make, cause):
    make(studio.folder / name, studio)
    with pytest.raises(InputError, match=f"{re.escape(name)}.*{cause}"):
        VideoFile(studio.folder / name)


@pytest.mark.parametrize("name", ["hurt.mp4", "hurt.mkv", "hurt.ts"])
def test_damage_anywhere_gives_frames_or_a_message(studio, name):
    path = studio.film(name, sound=(0, studio.beep(0, 0.2)))
    whole = path.read_bytes()

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True), st.booleans())
    def damage(random, cut):
        data = bytearray(whole)
        for _ in range(8):
            data[random.randrange(len(data))] = random.randrange(256)
        path.write_bytes(data[: random.randrange(len(data))] if cut else data)
        try:
            times = [item.t for item in VideoFile(path).with_sound()]
        except InputError as error:
            assert name in str(error)
        else:
            assert times[0] == 0
            assert times == sorted(times)

    damage()


@pytest.mark.parametrize("name", ["talk.mp4", "talk.mkv"])
@pytest.mark.parametrize("sound_start_s", [0.5, 1.0, 1.6])
def test_sound_stays_in_step_whenever_it_starts(studio, name, sound_start_s):
    sound = (sound_start_s, studio.beep(2.0 - sound_start_s, 2))
    items = list(VideoFile(studio.film(name, 1 + np.arange(45) / 30, sound=sound)).with_sound())
    times = [item.t for item in items]
    assert times == sorted(times)
    assert times[0] == 0
    assert studio.onset(item for item in items if isinstance(item, Sound)) == pytest.approx(1.0, abs=0.025)


@pytest.mark.parametrize(("rate_hz", "channels"), [(16000, 1), (8000, 1), (44100, 2), (48000, 6)])
def test_any_sound_file_is_read_as_16_khz_mono(studio, rate_hz, channels):
    write_wav(studio.folder / "ой.wav", studio.beep(0.25, 0.5, rate_hz), rate_hz, channels)
    samples = read_audio(studio.folder / "ой.wav")
    assert (samples.dtype, samples.shape) == (np.float32, (8000,))
    assert np.abs(samples - studio.beep(0.25, 0.5, 16000)).max() < 0.04


def test_sound_is_refused_if_there_is_none_or_too_much(studio, monkeypatch):
    with pytest.raises(InputError, match=r"mute\.mp4 has no sound"):
        read_audio(studio.film("mute.mp4"))
    monkeypatch.setattr(track, "MAX_AUDIO_S", 60)
    write_wav(studio.folder / "long.wav", np.zeros(61 * 8000), 8000)
    with pytest.raises(InputError, match=r"long\.wav is longer than the limit"):
        read_audio(studio.folder / "long.wav")
