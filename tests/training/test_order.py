"""The order network that we ship, on slaps that it was not trained on."""

import json

import numpy as np
import pytest

from referee.base.onnx import Network
from referee.base.paths import MODELS
from referee.rules.seats import clock_gap_hours
from referee.training.moments.dataset import LEVELS
from referee.training.order.clips import film_clip, seeds_of, slaps_recipe
from referee.training.order.dataset import watch_slap
from referee.training.sim.plan.recipe import HELD_OUT
from referee.video.file import VideoFile
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.slap.order import Order, window


@pytest.fixture(scope="module")
def views(renderer, tmp_path_factory):
    folder, rng, views = tmp_path_factory.mktemp("clips"), np.random.default_rng(0), []
    for seed in range(69_997, 70_000):
        film_clip(seed, folder, None)
        frames, slaps = list(VideoFile(folder / f"{seed}.mp4")), json.loads((folder / f"{seed}.json").read_text())
        views += [watch_slap(rng, frames, t, touches, ArmNetwork()) for t, touches in slaps]
    return views


def order_of(rows, ages_s):
    return Order(Network(MODELS / "order.onnx").run(window(rows / LEVELS, ages_s)[None])[0][0])


def test_slaps_are_told_from_flinches_tidying_and_flips(views):
    for slapped in (True, False):
        right = [(order_of(*seen).odds > 0) == slapped for *seen, touches in views if bool(len(touches)) == slapped]
        assert len(right) >= 8
        assert np.mean(right) >= 0.9


@pytest.mark.parametrize("timed_by", [0, 1], ids=["the first hand", "the second"])
def test_the_first_hand_is_found_whichever_hand_the_slap_was_timed_by(views, timed_by):
    right = []
    for rows, ages_s, touches in (view for view in views if len(view[2]) > 1 and view[2][1, 1] > 0.033):
        order = order_of(rows, ages_s - touches[timed_by, 1])
        right.append(np.argmin([clock_gap_hours(order.clock, clock) for clock in touches[:, 0]]) == 0)
    assert len(right) >= 8
    assert np.mean(right) >= 0.85


def test_no_training_clip_has_a_style_that_is_held_out():
    styles = {style for seeds in seeds_of(28) for seed in seeds for style in slaps_recipe(seed).styles.slaps}
    assert not styles & {*HELD_OUT.slaps}
