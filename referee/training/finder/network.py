"""The finder's Ultralytics network, its loss, and its export to ONNX."""

import copy
import io
import os
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# Ultralytics reads these as it is imported: no network, no installs, no usage reports, nothing in the user's home.
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=tempfile.mkdtemp(prefix="yolo-"))

import onnx
import torch
from ultralytics import settings
from ultralytics.nn.tasks import SegmentationModel
from ultralytics.utils.loss import v8SegmentationLoss

from referee.training.finder.scenes import MASK_PX, SIDE_PX

settings.update(sync=False)

LAYERS = Path(__file__).with_name("finder.yaml")
_BOX_SLACK_CELLS = 2  # masks are taught this far past their box, so that a tight box cannot clip an outline


def build() -> Any:
    model = SegmentationModel(str(LAYERS), verbose=False)
    model.args = SimpleNamespace(box=5.0, cls=1.0, dfl=1.0, overlap_mask=False)
    return model.to(memory_format=torch.channels_last)


class Loss(v8SegmentationLoss):  # type: ignore[misc]
    """Ultralytics' loss, with the masks of a batch scored in one product: a loop over pictures is slow on a CPU."""

    def calculate_segmentation_loss(
        self, chosen: Any, masks: Any, card: Any, boxes: Any, picture_of_mask: Any, protos: Any, weights: Any, _: Any
    ) -> Any:
        picture = chosen.nonzero()[:, 0]
        first_mask = torch.searchsorted(picture_of_mask.flatten().long(), picture)
        order = chosen.float().topk(int(chosen.sum(1).max()), 1).indices.sort(1).values
        picked = weights.gather(1, order[..., None].expand(-1, -1, weights.shape[2]))
        drawn = (picked @ protos.flatten(2))[chosen.gather(1, order)].view(-1, MASK_PX, MASK_PX)
        error = torch.nn.functional.binary_cross_entropy_with_logits(
            drawn, masks[first_mask + card[chosen]], reduction="none"
        )
        box, cells = boxes[chosen] * MASK_PX / SIDE_PX, torch.arange(MASK_PX, device=boxes.device) + 0.5
        within = (cells > box[:, :2, None] - _BOX_SLACK_CELLS) & (cells < box[:, 2:, None] + _BOX_SLACK_CELLS)
        near = within[:, 0, None, :] & within[:, 1, :, None]
        return 3 * ((error * near).sum((1, 2)) / (box[:, 2:] - box[:, :2]).prod(1)).mean()


def exported(model: Any) -> bytes:
    """An ONNX network that takes BGR in 0..1, at any size divisible by 32, and gives detections and prototypes."""
    fused = copy.deepcopy(model).to(memory_format=torch.contiguous_format).eval().fuse(verbose=False)
    head = fused.model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    torch.onnx.export(
        fused,
        (torch.zeros(1, 3, SIDE_PX, SIDE_PX),),
        content := io.BytesIO(),  # type: ignore[arg-type, unused-ignore]
        input_names=["image"],
        output_names=["detections", "prototypes"],
        dynamic_axes={"image": {2: "height", 3: "width"}, "detections": {2: "cells"}, "prototypes": {2: "y", 3: "x"}},
        opset_version=17,
        dynamo=False,
    )
    onnx.checker.check_model(content.getvalue())
    return content.getvalue()
