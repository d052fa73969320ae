"""Trains the card finder from a seed."""

import io
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from referee.base.files import write_whole
from referee.training.common.cache import cache_folder
from referee.training.common.hand_photos import read_hand_photos
from referee.training.common.optimiser import Optimiser
from referee.training.common.train_loop import DEVICE, forward, in_own_process
from referee.training.finder.network import LAYERS, Loss, build, exported
from referee.training.finder.scenes import Scene, make_scenes

_BATCH = 32
_PEAK_RATE = 3e-3
_SAVE_EVERY_STEPS = 500
_AVERAGING = 0.99  # the exported weights are a running mean over about a hundred steps


def batch_of(rng: Generator, scenes: list[Scene]) -> dict[str, Any]:
    """Scenes in one of their eight orientations, each in a light of its own."""
    chosen = [scenes[number] for number in rng.integers(len(scenes), size=_BATCH)]
    mirror, upend, transpose = rng.random(3) < 0.5

    def turned(picture: Any) -> Any:
        picture = cv2.flip(picture, 1) if mirror else picture
        picture = cv2.flip(picture, 0) if upend else picture
        return cv2.transpose(picture) if transpose else picture

    images = []
    for scene in chosen:
        grey = rng.uniform(-0.2, 0.5)
        mix = np.eye(3)[rng.permutation(3) if rng.random() < 0.2 else np.arange(3)] * (1 - grey) + grey / 3
        light = np.hstack([mix * np.exp(rng.normal(0, 0.06, (3, 1)) + rng.normal(0, 0.17)), np.zeros((3, 1))])
        light[:, 3] = rng.uniform(-15, 25)
        images.append(cv2.transform(turned(scene.image), light))
    corners = np.concatenate([scene.boxes for scene in chosen]).reshape(-1, 2, 2)
    centres, sizes = np.abs(np.array([mirror, upend]) - corners.mean(1)), corners[:, 1] - corners[:, 0]
    boxes = np.hstack([centres[:, ::-1], sizes[:, ::-1]] if transpose else [centres, sizes])
    return {
        "img": torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).float().div_(255),
        "bboxes": torch.from_numpy(boxes).float(),
        "cls": torch.zeros(len(boxes)),
        "batch_idx": torch.tensor([number for number, scene in enumerate(chosen) for _ in scene.boxes]).float(),
        "masks": torch.from_numpy(np.stack([turned(mask) for scene in chosen for mask in scene.masks])) / 255,
    }


def train(scenes: list[Scene], steps: int, seed: int, checkpoint: Path) -> Any:
    torch.manual_seed(seed)
    model = build().to(DEVICE).train()
    mean = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(_AVERAGING), use_buffers=True)
    criterion = Loss(model)
    optimiser = Optimiser(model, [module.conv.weight for module in model.modules() if hasattr(module, "bn")])
    parts, done = [model, mean, optimiser], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, DEVICE)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    losses = []
    for step in range(done + 1, steps + 1):
        batch = batch_of(np.random.default_rng([seed, step]), scenes)
        batch = {name: values.to(DEVICE) for name, values in batch.items()}
        raw = forward(model, batch["img"])
        loss = criterion({key: value if key == "feats" else value.float() for key, value in raw.items()}, batch)[0]
        model.zero_grad()
        (loss.sum() / _BATCH).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 10, foreach=True)
        optimiser.step(_PEAK_RATE * min(step / 50, 1, 1.25 * (1 - (step - 1) / steps)))
        mean.update_parameters(model)
        losses.append(loss.detach().cpu().numpy()[:4] / _BATCH)
        if step % 100 == 0:
            recent = np.mean(losses[-100:], 0).round(3)
            print(f"step {step}: box, mask, score, edge losses {recent}, {time.process_time():.0f} CPU s", flush=True)
        if step % _SAVE_EVERY_STEPS == 0 or step == steps:
            torch.save((step, [part.state_dict() for part in parts]), content := io.BytesIO())
            write_whole(checkpoint, content.getvalue())
    return mean.module.cpu()


def rebuild(folder: Path, hands: Path | None, seed: int, scenes: int, steps: int, out: Path) -> None:
    cv2.setNumThreads(1)
    run = cache_folder(folder, "training", __name__, hands, LAYERS, seed, scenes, steps)
    drawn = make_scenes(seed, scenes, in_own_process(read_hand_photos, hands) if hands else ())
    write_whole(out, exported(train(drawn, steps, seed, run / "checkpoint.pt")))
