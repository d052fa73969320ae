"""A clip as the network gets it: the sectors of each shot, and what should be said of each."""

from pathlib import Path
from typing import Any

import numpy as np

from referee.base.arrays import Floats
from referee.training.common.camera_faults import CameraFaults
from referee.video.file import VideoFile
from referee.vision.closeup.heads import AGES_S, KINDS, LAG_UNIT_S
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.sectors import ACROSS, CLOCKS, OUTWARD, SECTORS, sectors_of
from referee.vision.closeup.shots import ArmNetwork, Shots
from referee.vision.steady import TableFrame

LEVELS = 127  # sectors are kept as bytes
_BLURRED_S = 0.05  # this near a moment, either answer will do
_SECTOR_SPREAD_HOURS = 0.3


def watch_clip(video: Path, network: ArmNetwork) -> tuple[Floats, Floats]:
    """The shots' times and sectors, through a camera with faults. Some clips are seen near the picture's edge."""
    rng = np.random.default_rng(int(video.stem))
    edge, cut_px = int(rng.integers(4)), int(rng.integers(60)) * (rng.random() < 0.2)
    camera, shots, times, sectors = CameraFaults(rng, loses_data=True), None, list[float](), list[Floats]()
    for frame in VideoFile(video):
        image, side = camera(frame.image, frame.t), len(frame.image)
        np.rot90(image, edge)[:cut_px] = 0
        seen = TableFrame(frame.t, image)
        if shots is None:
            shots = Shots(network, Lens(side / 2, side / 2, side / SPAN_WIDTHS, SPAN_WIDTHS), seen)
        elif shot := shots.see(seen):
            sectors.append(sectors_of(shot, sectors[-1] if sectors else None, shot.t - (times[-1] if times else 0)))
            times.append(shot.t)
    return np.array(times), np.round(np.array(sectors) * LEVELS).astype(np.int8)


def answers(clip: dict[str, Any], times: Floats) -> dict[str, Floats]:
    """Whatever is all zero has no right answer."""
    count = len(times)
    acts = {kind: [act for act in clip["acts"] if act["kind"] == kind] for kind in ("card", "touch", "take")}
    acts["slap"] = [act for act in acts["touch"] if act["t"] == act["since_t"]]
    said = {
        "ages": np.zeros((count, len(KINDS), len(AGES_S) + 1)),
        "sectors": np.zeros((count, SECTORS, len(KINDS))),
        "flip": np.zeros((count, SECTORS, 3)),  # left, and the place along and across
        "touch": np.zeros((count, SECTORS, 4)),  # whether, how much it counts, the lag, and left
        "empty": np.zeros((count, 2)),
    }
    for index, t in enumerate(times):
        for number, kind in enumerate(KINDS):
            act = max((act for act in acts[kind] if act["t"] < t + _BLURRED_S), key=_time, default=None)
            age_s = t - act["t"] if act else np.inf
            said["ages"][index, number, -1] = age_s > AGES_S[-1] + 2 * _BLURRED_S
            if act and 0 <= age_s <= AGES_S[-1]:
                said["ages"][index, number, :-1] = np.maximum(1 - np.abs(AGES_S - age_s) / AGES_S[1], 0)
                said["sectors"][index, :, number] = (near := near_sectors(act["clock"])) / near.sum()
                if kind == "card":
                    said["flip"][index] = np.stack(
                        [[act["left"]] * SECTORS, OUTWARD @ act["place"], ACROSS @ act["place"]], 1
                    )
                elif kind == "slap":
                    said["touch"][index] = _touches([each for each in acts["touch"] if each["since_t"] == act["t"]], t)
        changes = [act for act in acts["card"] + acts["take"] if act["t"] < t + 0.15]
        last = max(changes, key=_time, default=None)
        if last is None or t - last["t"] > 0.2:
            said["empty"][index, int(last["kind"] == "take" if last else not clip["left_over"])] = 1
    return {name: values.astype(np.float32) for name, values in said.items()}


def _time(act: dict[str, Any]) -> float:
    return float(act["t"])


def near_sectors(clock: float) -> Floats:
    """How much each sector is that of an arm from this direction, up to 1."""
    return np.asarray(np.exp(-(((CLOCKS - clock + 6) % 12 - 6) ** 2) / (2 * _SECTOR_SPREAD_HOURS**2)))


def _touches(touches: list[dict[str, Any]], t: float) -> Floats:
    rows = np.tile([0.0, 1, 0, 0], (SECTORS, 1))
    for touch in touches:
        near = near_sectors(touch["clock"])
        if touch["t"] > t:
            rows[(near > 0.05) & (rows[:, 0] == 0), 1] *= touch["t"] > t + _BLURRED_S
            continue
        own = near > np.maximum(rows[:, 0], 0.05)
        rows[own] = 0, 1, (touch["t"] - touch["since_t"]) / LAG_UNIT_S, touch["left"]
        rows[own, 0] = np.minimum(1.4 * near[own], 1)
    return rows
