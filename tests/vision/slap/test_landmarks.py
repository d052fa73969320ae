"""MediaPipe finds the slapping hands of the short game, whatever cloth they lie on and with no arm mask."""

from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from referee.evaluate.checking import check_case, find_cases
from referee.training.evidence.score import with_arms_lost
from referee.vision.closeup.maps import SIDE_PX
from referee.vision.closeup.shots import differs, tones_of
from referee.vision.slap.landmarks import Landmarks
from tests.datasets import SHORT

(CASE,), _ = find_cases(SHORT)


def slaps_of(score):
    return [pair for pair in score.pairs if pair.kind == "slap"]


def test_with_the_arm_mask_lost_mediapipe_finds_the_slaps_and_names_no_wrong_hand():
    slaps = slaps_of(with_arms_lost(CASE))
    found = [pair for pair in slaps if pair.true and pair.seen]
    assert len(found) >= 0.8 * len(slaps) >= 4
    assert all(pair.seen["player"] in (None, pair.true["player"]) for pair in found)


def test_with_mediapipe_blinded_too_those_slaps_are_lost(monkeypatch):
    monkeypatch.setattr(Landmarks, "_find", lambda *_: ())
    slaps = slaps_of(with_arms_lost(CASE))
    assert sum(bool(pair.true and pair.seen) for pair in slaps) <= len(slaps) / 2


def on_checks(shot, check_px):
    """The shot, and what in it differs from its bare table."""
    image = shot.frame.image
    rows, columns = np.indices(image.shape[:2]) // check_px % 2
    cloth = np.array([(225, 230, 235), (130, 130, 215), (45, 45, 200)], np.uint8)[rows + columns]
    to_image = shot.frame.to_image @ shot.lens.to_table(SIDE_PX)
    arm = cv2.warpAffine(shot.arm.astype(np.float32), to_image[:2], image.shape[1::-1])
    frame = replace(shot.frame, image=cv2.blendLinear(image, cloth, arm, 1 - arm))
    tones = tones_of(shot.lens.cut(frame, SIDE_PX))
    bare = tones_of(shot.lens.cut(replace(frame, image=cloth), SIDE_PX))
    return replace(shot, frame=frame, tones=tones), differs(tones, bare)


def test_a_checked_cloth_hides_few_hands(monkeypatch):
    asked, poses = [], Landmarks._find
    with monkeypatch.context() as patch:
        patch.setattr(Landmarks, "_find", lambda _, *arguments: asked.append(arguments) or ())
        check_case(CASE)
    with closing(Landmarks()) as landmarks:

        def is_down(*arguments):
            return any(pose.is_on_pile for pose in poses(landmarks, *arguments))

        slaps = [(shot, pile) for shot, came, pile in asked if is_down(shot, came, pile)]
        found = [is_down(*on_checks(shot, check_px), pile) for shot, pile in slaps for check_px in (10, 24)]
    assert len(found) >= 12
    assert np.mean(found) > 0.8
