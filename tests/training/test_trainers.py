"""Each trainer takes a few steps and exports a network that play can run. They need torch: `pytest -m trainers`."""

import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.base.onnx import Network
from referee.base.paths import MODELS
from referee.training.common.hand_sprites import sprite_bank
from referee.training.sim.clip import plan, write_clip
from referee.training.sim.suites import SUITES

pytestmark = pytest.mark.trainers


def train(*arguments):
    done = subprocess.run([sys.executable, "-m", "referee.training", *map(str, arguments)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def in_python(code):
    """torch cannot share a process with the renderer."""
    return float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)


def shapes(path):
    session = Network(path)._session
    return [each.shape for each in (*session.get_inputs(), *session.get_outputs())]


@pytest.fixture(scope="module")
def hands(renderer, tmp_path_factory):
    """Rendered hands on green stand in for photographs."""
    folder = tmp_path_factory.mktemp("hands")
    for number, sprite in enumerate(sprite_bank(0, 12)):
        cover = sprite.alpha[:260, :, None] / 255
        picture = sprite.shade[:260] / 128 * (130, 160, 215) * cover + (1 - cover) * (60, 150, 50)
        cv2.imwrite(os.fspath(folder / f"drawn-{number}.jpg"), picture.clip(0, 255).astype(np.uint8))
    return folder


@pytest.mark.parametrize(
    ("name", "size"),
    [("finder", "--scenes=40"), ("arms", "--scenes=40"), ("moments", "--clips=2"), ("order", "--clips=2")],
)
def test_a_trainer_exports_a_network_like_the_shipped_one(hands, tmp_path, name, size):
    train(name, tmp_path, *["--hands"] * (name == "finder"), hands, size, "--steps=2", "--out", tmp_path / "new.onnx")
    assert shapes(tmp_path / "new.onnx") == shapes(MODELS / f"{name}.onnx")


@pytest.mark.parametrize(
    ("name", "net", "example", "load"),
    [
        ("order", "OrderNet()", "order.EXAMPLE", "load_linear"),
        ("moments", "OneShot(MomentsNet())", "OneShot.example()", "load_linear"),
        ("arms", "ArmNet()", "torch.zeros(1, 6, 112, 112)", "load_arms"),
    ],
)
def test_shipped_weights_come_back_into_torch(name, net, example, load):
    error = in_python(f"""
from referee.base.onnx import Network
from referee.training.tuning.train import *
torch.manual_seed(0)
net, given, path = {net}, torch.rand_like({example}) / 4, MODELS / "{name}.onnx"
{load}(net, path, given)
own, wanted = net.eval()(given), Network(path).run(given.numpy())[0]
print(np.abs((own[0] if isinstance(own, tuple) else own).detach().numpy() - wanted).mean() / np.abs(wanted).mean())
""")
    assert error < 0.25  # 8 bits stray by about a tenth on noise, and wrong weights wholly


def test_tuning_scores_a_game_that_it_left_out(renderer, tmp_path):
    for seed in (1, 2):
        write_clip(
            plan(replace(SUITES["short"][0], name=f"game-{seed}", seed=seed, script="rigged", seconds=12)), tmp_path
        )
    said = train("tune", tmp_path, tmp_path / "networks", "--steps=3")
    assert "Before: cards" in said
    assert "After: cards" in said
    assert (tmp_path / "networks/order.onnx").exists() != ("nothing was written" in said)
