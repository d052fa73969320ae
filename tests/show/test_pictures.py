"""The overlay, the lettering and the photo finish."""

import numpy as np
import pytest

from referee.rules.observations import Slap
from referee.show.colours import player_colours
from referee.show.lettering import bgr, put_label
from referee.show.overlay import Overlay, still_picture
from referee.video.frame import Frame
from referee.vision.view import View
from tests.game.fakes import photo_finish
from tests.rules.script import play, table


def has_colour(image, colour):
    return bool((image == bgr(colour)).all(axis=2).any())


@pytest.mark.parametrize("names", [("Zoë", "Zoé"), ("Олесь", "Ганна"), ("Νίκος", "Ελένη")])
def test_letters_beyond_ascii_are_drawn_and_not_boxed(names):
    pictures = np.zeros((2, 60, 200, 3), np.uint8)
    for picture, name in zip(pictures, names, strict=True):
        put_label(picture, name, (100, 30), 24)
    assert (pictures[0] != pictures[1]).any()


@pytest.mark.parametrize("shape", [(720, 1280), (1280, 720), (16, 16)])
@pytest.mark.parametrize("view", [View(), View((-50.0, 9000.0), 80.0, np.zeros((0, 2), np.float32))])
def test_the_overlay_fits_any_picture_and_leaves_the_frame_alone(shape, view):
    game = play("Ann:muncher-1", table(f"Ann@6,{'W' * 40}@12,Cy@3"))
    frame, overlay = Frame(1.0, np.zeros((*shape, 3), np.uint8)), Overlay()
    overlay.tell(game.calls)
    drawn = overlay.draw(frame, view, game.state)
    assert (drawn.shape, drawn.any(), frame.image.any()) == (frame.image.shape, True, False)


def test_a_name_is_drawn_at_its_seat():
    state = play("", table("Ann@9,Bo@3")).state
    drawn = Overlay().draw(Frame(0.0, np.zeros((720, 1280, 3), np.uint8)), View(), state)
    colours = player_colours(state)
    assert [[has_colour(half, colour) for colour in colours.values()] for half in np.hsplit(drawn, 2)] == [
        [True, False],
        [False, True],
    ]


def test_a_close_up_outlines_a_hand_in_its_players_colour():
    colours = {"Ann": "#e69f00", "Bo": "#56b4e9"}
    picture = still_picture(photo_finish(Slap(2, "Bo", ("Bo", "Ann"), 45)).stills[0], colours, 400)
    assert (has_colour(picture[75:85], colours["Bo"]), has_colour(picture, colours["Ann"])) == (True, False)
