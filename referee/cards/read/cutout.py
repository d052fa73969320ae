"""One card, cut out of a picture and brought to a standard size."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.cards.find.outline import centre_and_width, filled, moved, placement, resample

WIDTH_PX = 168  # enough for a contact sheet, and three times what the classifier looks at
_SIDE_PX = 304  # holds a card three times as long as it is broad
_WAISTED, _CROWNED = 0.985, 0.0005  # bread fills less of its hull than this, and is this much broader at the top
_LONGEST_BREAD = 1.33  # times its breadth
CENTRE = ((_SIDE_PX - 1) / 2, (_SIDE_PX - 1) / 2)
TO_PIXELS = placement(CENTRE, WIDTH_PX)


@dataclass(frozen=True, eq=False)
class Cutout:
    """`outline` is in card widths from the card's centre; `TO_PIXELS` maps those into `image`."""

    image: Image
    outline: Points

    @classmethod
    def of(cls, image: Image, outline: Points) -> "Cutout":
        """The card within `outline`, with its long sides upright."""
        pose = _upright_pose(outline)
        return cls.at(image, pose, moved(outline, np.linalg.inv(pose)))

    @classmethod
    def at(cls, image: Image, pose: Floats, outline: Points) -> "Cutout":
        """The card that `pose` maps from card widths into `image`."""
        return cls(resample(image, pose @ np.linalg.inv(TO_PIXELS), (_SIDE_PX, _SIDE_PX)), outline)

    def mirrored(self) -> "Cutout":
        return Cutout(cv2.flip(self.image, 1), self.outline[::-1] * np.array([-1, 1], np.float32))

    def with_alpha(self) -> Image:
        """The card alone in BGRA. Whatever lay around it, a child's hand included, is erased."""
        inside = filled(moved(self.outline, TO_PIXELS), _SIDE_PX, _SIDE_PX)
        return np.asarray(np.dstack([self.image, np.full(inside.shape, 255, np.uint8)]) * inside[..., None])

    def png(self) -> bytes:
        return cv2.imencode(".png", self.with_alpha())[1].tobytes()

    def picture(self, ground: int = 255) -> Image:
        """The card on a plain square, for people to look at."""
        card = self.with_alpha()
        cover = cv2.blur(card[..., 3], (2, 2)).astype(np.float32)[..., None] / 255
        margin = max(0, int(_SIDE_PX / 2 - (np.abs(self.outline).max() + 0.04) * WIDTH_PX))
        picture = (self.image * cover + ground * (1 - cover)).astype(np.uint8)
        return np.ascontiguousarray(picture[margin : _SIDE_PX - margin, margin : _SIDE_PX - margin])


def _upright_pose(outline: Points) -> Floats:
    """Maps card widths to the picture. Bread stands on its foot; other cards turn the least that stands them up."""
    outline = np.asarray(outline, np.float32)
    centre, width_px = centre_and_width(outline)
    _, (across, down), degrees = cv2.minAreaRect(outline)
    degrees += 90 * (across > down)
    oblong = max(across, down) > _LONGEST_BREAD * min(across, down)
    if not oblong and width_px**2 < _WAISTED * cv2.contourArea(cv2.convexHull(outline)):
        poses = [placement(centre, width_px, np.radians(degrees + turn)) for turn in (0, 90, 180, 270)]
        crowns = [-cv2.moments(moved(outline, np.linalg.inv(pose)))["nu21"] for pose in poses]
        if max(crowns) > _CROWNED:
            return poses[int(np.argmax(crowns))]
    period = 180 if max(across, down) > 1.12 * min(across, down) else 90
    return placement(centre, width_px, np.radians((degrees + period / 2) % period - period / 2))
