"""Learning a deck from a drawn game, in which the stacks show their backs between the flips."""

import cv2
import numpy as np
import pytest

from referee.cards.deck.faces import Faces
from referee.video.frame import Frame
from referee.vision.learner import DeckLearner
from tests.web.stage import cutouts

PILE, STACKS, SIDE_PX = (320, 180), ((110, 180), (530, 180)), 130


def learnt(landings):
    """Each landing is a built-in card's name and a place. What lay there is gone for a moment first."""
    table, faces = np.full((360, 640, 3), (70, 110, 60), np.uint8), Faces()
    learner, image, t = DeckLearner(faces), table.copy(), 0.0
    for number, (name, (x, y)) in enumerate(landings):
        card = cv2.resize(cutouts()[name].with_alpha(), (SIDE_PX,) * 2, interpolation=cv2.INTER_AREA)
        card = cv2.warpAffine(card, cv2.getRotationMatrix2D((SIDE_PX / 2,) * 2, 50 * number, 1), (SIDE_PX,) * 2)
        x += 14 * (number % 3)
        bare = image.copy()
        bare[:, max(0, x - 100) : x + 100] = table[:, max(0, x - 100) : x + 100]
        image, alpha = bare.copy(), card[..., 3:] / 255
        part = image[y - SIDE_PX // 2 : y + SIDE_PX // 2, x - SIDE_PX // 2 : x + SIDE_PX // 2]
        part[:] = part * (1 - alpha) + card[..., :3] * alpha
        for picture in [bare] * 3 + [image] * 4:
            learner.see(Frame(t := t + 0.11, picture))
    return faces.labels


@pytest.mark.parametrize(("on_stacks", "labels"), [(False, ("face-1", "face-2")), (True, ("face-1", "back"))])
def test_the_back_is_what_keeps_showing_where_no_other_face_lies(on_stacks, labels):
    landings = [[("egg", PILE), ("back", STACKS[number % 2] if on_stacks else PILE)] for number in range(8)]
    assert learnt([each for pair in landings for each in pair]) == labels
