"""What was seen in a smeared picture fines nobody, and names nobody on frames that were lost."""

import av
import numpy as np
import pytest

from referee.rules.doubt import is_likely, is_sure, may_fine
from referee.rules.hint import Hint
from referee.rules.observations import Card, Gap, Slap
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.vision.losses import Losses
from referee.vision.view import PhotoFinish

IMAGE = np.zeros((2, 2, 3), np.uint8)


def reported(seen, lost_t, slappable=True):
    losses = Losses()
    for t in np.arange(0, 2.3, 1 / 30):
        losses.see(Frame(t, IMAGE, t - lost_t if t >= lost_t else np.inf))
    return losses.doubted([seen], Hint(slappable=slappable))[0]


def slap(margin_ms=60, touch=0.999):
    return Slap(2.0, "Ann", ("Ann", "Bo"), margin_ms, 0.999, touch_confidence=touch)


@pytest.mark.parametrize(
    ("seen", "lost_t", "player"),
    [(slap(), 1.0, "Ann"), (slap(), 1.95, None), (slap(margin_ms=250), 1.95, "Ann"), (slap(touch=0.9), 1.0, None)],
)
def test_only_a_plain_slap_keeps_its_name_and_none_is_fined(seen, lost_t, player):
    doubted = reported(seen, lost_t)
    assert (doubted.player, may_fine(doubted)) == (player, False)


def test_a_photo_finish_names_nobody_if_its_slap_does_not():
    losses = Losses()
    losses.see(Frame(2.0, IMAGE, 0.0))
    losses.doubted([slap()], Hint(slappable=True))
    finishes = [PhotoFinish(t, "Ann", ("Ann", "Bo"), 60, 0.999, "stopped first", ()) for t in (1.0, 2.0)]
    assert [losses.agreeing(finish).player for finish in finishes] == ["Ann", None]


def test_a_smear_that_looks_like_a_hand_is_a_gap():
    assert isinstance(reported(slap(touch=0.98), 1.0, slappable=False), Gap)


def test_a_smeared_card_is_named_but_is_not_sure():
    card = reported(Card(2.0, "jam", "Ann", 0.999), 1.0)
    assert (is_likely(card.confidence), is_sure(card.confidence)) == (True, False)


def test_a_later_loss_changes_nothing():
    assert reported(slap(), 2.25) == slap()


@pytest.mark.parametrize("reordered", [0, 2])
@pytest.mark.parametrize("seed", range(3))
def test_every_picture_that_a_lost_packet_spoils_is_marked_until_the_next_key_frame(tmp_path, seed, reordered):
    rng, whole, holed = np.random.default_rng(seed), tmp_path / "whole.ts", tmp_path / "holed.ts"
    cloth = rng.integers(0, 256, (24, 32, 3), np.uint8).repeat(5, 0).repeat(5, 1)
    with av.open(whole, "w") as out:
        options = {"g": "20", "bf": str(reordered), "sc_threshold": "0", "preset": "veryfast"}
        stream = out.add_stream("libx264", 30, options, width=160, height=120)
        for step in range(90):
            picture = np.roll(cloth, step * step // 9, 1) // 2 + rng.integers(0, 30, cloth.shape, np.uint8)
            out.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        out.mux(stream.encode(None))
    packets = np.fromfile(whole, np.uint8).reshape(-1, 188)
    np.delete(packets, len(packets) // 3 + rng.integers(0, 60, 2), 0).tofile(holed)
    clean, frames = {round(frame.t * 30): frame for frame in VideoFile(whole)}, list(VideoFile(holed))
    spoilt = [frame for frame in frames if not np.array_equal(frame.image, clean[round(frame.t * 30)].image)]
    assert spoilt
    assert all(frame.is_smeared for frame in spoilt)
    assert not any(frame.is_smeared for frame in [*clean.values(), *frames[:15], *frames[-20:]])
