"""A clip as the network gets it: each slap through a lens as badly aimed, and a camera as poor, as in play."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats
from referee.cards.find.outline import moved, placement
from referee.training.common.camera_faults import CameraFaults
from referee.training.moments.dataset import LEVELS
from referee.training.order.clips import GLANCES_S, SIDE_PX, SPAN_WIDTHS, span
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.vision.closeup import maps
from referee.vision.closeup.arms import clock_of
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.shots import ArmNetwork, Shots
from referee.vision.slap.order import rows_of
from referee.vision.steady import TableFrame

_LINGER_S = 0.1  # a glance is shown twice, since what has just changed is not yet taken for table


def watch_clip(video: Path, network: ArmNetwork) -> list[Floats]:
    """What `watch_slap` gives for each slap and decoy, in a row."""
    rng, frames = np.random.default_rng([int(video.stem), 5]), list(VideoFile(video))
    slaps = json.loads(video.with_suffix(".json").read_bytes())
    return [array for t, touches in slaps for array in watch_slap(rng, frames, t, touches, network)]


def watch_slap(
    rng: Generator, frames: list[Frame], t: float, touches: list[dict[str, Any]], network: ArmNetwork
) -> tuple[Floats, Floats, Floats]:
    """Each shot's rows and its time since the first touch, and each touch's clock, lag and whether it is a left."""
    (start, end), width_px = span(t, touches), SIDE_PX / SPAN_WIDTHS
    x, y = (SIDE_PX - 1) / 2 + rng.normal(0, 0.25 * width_px, 2)
    to_image = placement((x, y), 1, rng.normal(0, 0.15))
    lens = Lens(0, 0, width_px * np.exp(rng.normal(0, 0.1)), maps.SPAN_WIDTHS)
    camera, edge, cut_px = CameraFaults(rng, loses_data=True), int(rng.integers(4)), int(rng.integers(60))
    cut_px *= rng.random() < 0.15

    def seen_as(frame: Frame) -> TableFrame:
        image = camera(frame.image, frame.t)
        np.rot90(image, edge)[:cut_px] = 0
        return TableFrame(frame.t, image, to_image)

    skip = int(rng.choice([1, 2, 3], p=(0.89, 0.09, 0.02)))
    earlier = [frame for frame in frames if t - GLANCES_S[0] - _LINGER_S < frame.t < start - 2 * _LINGER_S]
    glances = [seen_as(frame) for frame in (earlier or frames[:1])[-2:]]
    shots = Shots(network, lens, glances[0])
    for glance in glances[1:]:
        shots.see(glance)
        shots.see(replace(glance, t=glance.t + _LINGER_S))
    during = [frame for frame in frames if start <= frame.t <= end][rng.integers(skip) :: skip]
    for frame in during:
        shots.see(seen_as(frame))
    seen = shots.between(start, end)
    rows = np.round(rows_of(seen, {}) * LEVELS).astype(np.int8)
    hands = [(_clock(touch, lens, to_image), touch["t"] - t, touch["left"]) for touch in touches]
    return rows, np.array([shot.t - t for shot in seen[1:]]), np.array(hands).reshape(-1, 3)


def _clock(touch: dict[str, Any], lens: Lens, to_image: Floats) -> float:
    line = np.array([touch["palm"], np.add(touch["palm"], touch["way"])])
    palm, further = lens.to_widths(moved(line, np.linalg.inv(to_image)))
    return clock_of(palm + (further - palm) / np.linalg.norm(further - palm) * maps.SHOULDER_WIDTHS)
