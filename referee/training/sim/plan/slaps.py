"""Slaps. The hand that touches first lies lowest, unless it springs up, and no hand passes through another."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats
from referee.training.sim.plan.people import DIP, HEADING, HEIGHT, POSTURE, Hand
from referee.training.sim.plan.scene import HAND_THICKNESS_M, YAW, Act, Scene
from referee.training.sim.plan.track import slowing, smooth, towards

# How long each style takes from rest to touch, and how high it goes.
_SECONDS_AND_LIFT_M = {
    "arc": ((0.18, 0.32), (0.04, 0.11)),
    "dart": ((0.14, 0.24), (0.015, 0.035)),
    "drop": ((0.45, 0.7), (0.08, 0.14)),
    "skid": ((0.16, 0.26), (0.02, 0.04)),
    "swipe": ((0.2, 0.32), (0.03, 0.07)),
    "windup": ((0.3, 0.42), (0.12, 0.19)),
    "bounce": ((0.18, 0.28), (0.06, 0.12)),
    "stutter": ((0.36, 0.52), (0.04, 0.08)),
    "soft": ((0.16, 0.3), (0.01, 0.08)),
    "pat": ((0.26, 0.42), (0.01, 0.06)),
    "slide": ((0.2, 0.36), (0.004, 0.008)),
    "creep": ((0.5, 0.7), (0.02, 0.05)),
    "lob": ((0.3, 0.42), (0.14, 0.2)),
    "rake": ((0.18, 0.28), (0.04, 0.09)),
    "under": ((0.13, 0.19), (0.004, 0.012)),
    "over": ((0.3, 0.4), (0.06, 0.1)),
}
_KEYS_PER_S = 240
_SETTLE_S = 0.16
_LEAST_SECONDS = 0.12
# Palms nearer than the first overlap for certain, and those further than the second cannot.
_OVERLAP_M = (0.13, 0.22)


@dataclass(frozen=True)
class Strike:
    """One hand's part: it touches the pile, or the hand below it, `lag_s` after the first touch."""

    hand: Hand
    style: str
    lag_s: float
    shape: str = "flat"


def slap(scene: Scene, strikes: list[Strike], seen_t: float, reaction_s: float, kind: str) -> float:
    """Plans the hands' way down, in their order, for a card that could be made out from `seen_t`.

    Returns the first touch, which is later than `reaction_s` only if a hand is not free in time.
    """
    rng, side_by_side = scene.rng, kind == "side_by_side"
    t = max(seen_t + reaction_s, *(strike.hand.free_t + _LEAST_SECONDS - strike.lag_s for strike in strikes))
    spot = scene.pile[-1].track.last[:2] * 0.6 + scene.pile_spot * 0.4
    poses = [_landing(rng, strike, spot, side_by_side) for strike in strikes]
    if side_by_side:
        _part(rng, poses, [strike.hand.person.size for strike in strikes], spot)
    for strike, pose in zip(strikes, poses, strict=True):
        if sum(each.hand.person is strike.hand.person for each in strikes) > 1:  # each keeps to its own side
            pose[:2] += towards(pose[HEADING] + strike.hand.side * np.pi / 2) * rng.uniform(0.015, 0.04)
    for level, (strike, pose) in enumerate(zip(strikes, poses, strict=True)):
        below = [] if kind in ("side_by_side", "late_under") else [lower.hand for lower in strikes[:level]]
        pose[HEIGHT] = scene.pile_height_m + HAND_THICKNESS_M * len(below)
        if below:
            pose[POSTURE:].reshape(5, 3, 2)[1:, :, 1] += np.radians([5, 12, 16]) * rng.uniform(0.3, 1.2)
        times, path = _path(rng, strike, pose, t + strike.lag_s, max(seen_t - 0.1, strike.hand.free_t))
        for lower in below:
            _keep_above(times, path, lower)
        if kind == "late_under" and not level:
            risen = (times - t) / (strikes[1].lag_s - 0.02)
            path[:, HEIGHT] += HAND_THICKNESS_M * (smooth(risen) + 0.6 * np.sin(np.pi * np.clip(risen / 1.8, 0, 1)))
        strike.hand.track.follow(times, path)
        strike.hand.free_t = times[-1]
        scene.acts.append(Act("touch", t + strike.lag_s, strike.hand, spot, t))
    return t


def jolt(scene: Scene, strike: Strike, t: float, scatter: bool) -> None:
    """The first hand shoves the top cards a little, or sends them sliding."""
    rng = scene.rng
    push = towards(strike.hand.track.last[HEADING]) * (0.012 if strike.style == "skid" else 0.003)
    for depth, piece in enumerate(reversed(scene.pile[-8:])):
        pose = piece.track.last
        pose[:2] += (push + rng.normal(0, 0.0015, 2)) * 0.7**depth
        pose[YAW] += rng.normal(0, 0.04) * 0.7**depth
        if scatter:
            pose[:2] += towards(strike.hand.track.last[HEADING] + rng.normal(0, 1.1)) * rng.uniform(0.012, 0.05)
            pose[YAW] += rng.normal(0, 0.4)
        piece.track.move(t, 0.18 if scatter else 0.08, pose, ease=slowing)


def rebound(scene: Scene, hand: Hand, touch_t: float) -> None:
    """The hand comes off the pile as soon as it has touched."""
    rng = scene.rng
    t = touch_t + rng.uniform(0.03, 0.12)
    pose = hand.track.at(t).copy()
    pose[HEIGHT] += rng.uniform(0.02, 0.07)
    pose[:2] -= towards(pose[HEADING]) * rng.uniform(0, 0.04)
    hand.go_home(hand.track.move(t, rng.uniform(0.08, 0.22), pose, ease=slowing), rng.uniform(0.2, 0.45))


def withdraw(scene: Scene, hands: list[Hand], t: float) -> float:
    """The top hand leaves first. Returns when the hand under all of these can move."""
    for hand in reversed(hands):
        hand.go_home(t, scene.rng.uniform(0.3, 0.45), lift_m=0.04)
        t += scene.rng.uniform(0.1, 0.16)
    return t + 0.08 * bool(hands)


def _landing(rng: Generator, strike: Strike, spot: Floats, closed: bool) -> Floats:
    """People hit the pile with anything from the palm to the fingers."""
    hand, size = strike.hand, strike.hand.person.size * (0.4 if strike.shape == "fist" else 1)
    pose = hand.pose(spot, 0, strike.shape, rng.normal(0, 0.04), spread=rng.uniform(0, 0.25) if closed else None)
    pose[:2] += rng.normal(0, 0.012, 2) - towards(pose[HEADING]) * rng.uniform(-0.005, 0.07) * size
    return pose


def _part(rng: Generator, poses: list[Floats], sizes: list[float], spot: Floats) -> None:
    """Moves two hands apart until they only touch, each keeping as much of the pile as it can."""
    palms = spot + rng.uniform(-0.1, 0.1, (2, 6000, 2))
    spines = [
        palm[:, None] + np.outer(np.linspace(-0.1, 0.1, 7), towards(pose[HEADING])) * size
        for palm, pose, size in zip(palms, poses, sizes, strict=True)
    ]
    gap_m = np.linalg.norm(spines[0][:, :, None] - spines[1][:, None], axis=3).min(axis=(1, 2))
    miss_m = np.maximum(*(np.linalg.norm(spine[:, 3:] - spot, axis=2).min(axis=1) for spine in spines))
    overshoots = np.any(
        [(palm - spot) @ towards(pose[HEADING]) > 0 for palm, pose in zip(palms, poses, strict=True)], 0
    )
    best = np.argmin(miss_m + overshoots + (gap_m < 0.034 * sum(sizes)))
    for pose, palm in zip(poses, palms, strict=True):
        pose[:2] = palm[best]


def _path(rng: Generator, strike: Strike, pose: Floats, touch_t: float, earliest_t: float) -> tuple[Floats, Floats]:
    style, hand = strike.style, strike.hand
    seconds, lift_m = (rng.uniform(*limits) for limits in _SECONDS_AND_LIFT_M[style])
    seconds = max(min(seconds, touch_t - earliest_t), _LEAST_SECONDS)
    share = np.linspace(0, 1, round(seconds * _KEYS_PER_S))
    way, rise = np.asarray(smooth(share * 0.85) / smooth(np.array(0.85))), np.sin(np.pi * share**1.4)
    if style in ("dart", "skid", "under", "pat", "slide"):
        way = share ** rng.uniform(1.1, 2.2)
    elif style == "soft":
        way = smooth(share)
    elif style in ("drop", "over"):
        # It is over the pile well before it comes down. One that is undercut is there before the winner.
        fall_s = rng.uniform(0.08, 0.12)
        waits_s = max(fall_s, strike.lag_s + rng.uniform(0.02, 0.07)) if style == "over" else seconds * 0.45
        way = smooth(share / max(1 - waits_s / seconds, 0.3))
        rise = way * (1 - np.clip(1 - (1 - share) * seconds / min(fall_s, seconds / 2), 0, 1) ** 2)
    elif style == "windup":
        way = smooth((share - 0.3) / 0.8) / smooth(np.array(0.875)) - 0.15 * np.sin(np.pi * np.clip(share / 0.6, 0, 1))
    elif style == "creep":
        pounce = np.clip(1 - (1 - share) * seconds / 0.12, 0, 1)
        way, rise = 0.45 * smooth(share) + 0.55 * pounce**1.5, np.sin(np.pi * pounce)
    elif style == "lob":
        way, rise = np.asarray(slowing(share)), 4 * share * (1 - share)
    elif style == "stutter":
        way = 0.5 * smooth(share / 0.4) + 0.5 * np.clip((share - 0.68) / 0.32, 0, 1) ** 1.5

    start, forward = hand.track.at(touch_t - seconds), towards(pose[HEADING])
    touch = pose.copy()
    touch[:2] -= forward * (rng.uniform(0.03, 0.055) if style == "skid" else rng.uniform(0, 0.005))
    if style == "rake":
        touch[:2] += forward * rng.uniform(0.02, 0.035)
    path = start + np.outer(way, touch - start)
    path[:, POSTURE:] = start[POSTURE:] + np.outer(smooth(share * 1.6), (touch - start)[POSTURE:])
    path[:, HEIGHT] = start[HEIGHT] + (touch - start)[HEIGHT] * smooth(share * 2) + lift_m * rise
    path[:, DIP] -= rise * min(lift_m * 3, 0.45)
    if style == "swipe":
        bow = np.sin(np.pi * way) * hand.side
        path[:, :2] += np.outer(bow, towards(pose[HEADING] + np.pi / 2)) * rng.uniform(0.05, 0.1)
        path[:, HEADING] += bow * 0.25

    after = np.linspace(0, 1, round(_SETTLE_S * _KEYS_PER_S))[1:]
    settling = touch + np.outer(slowing(after * (1.4 if style in ("skid", "rake") else 4)), pose - touch)
    if style == "bounce":
        settling[:, HEIGHT] += rng.uniform(0.008, 0.018) * np.sin(np.pi * after)
        settling[:, :2] -= np.outer(smooth(after), forward) * rng.uniform(0.004, 0.012)
    return np.concatenate([touch_t - (1 - share) * seconds, touch_t + after * _SETTLE_S]), np.vstack([path, settling])


def _keep_above(times: Floats, path: Floats, lower: Hand) -> None:
    under = np.array([lower.track.at(t)[:3] for t in times])
    apart_m = np.linalg.norm(path[:, :2] - under[:, :2], axis=1)
    overlap = smooth((_OVERLAP_M[1] - apart_m) / (_OVERLAP_M[1] - _OVERLAP_M[0]))
    overlap *= smooth((times - times[0]) / 0.04)
    path[:, HEIGHT] = np.maximum(path[:, HEIGHT], (under[:, HEIGHT] + HAND_THICKNESS_M) * overlap)
