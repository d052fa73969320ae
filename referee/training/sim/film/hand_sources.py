"""Where the players' hands come from: a mesh by its name, or a folder of photographs."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from numpy.random import Generator

from referee.base.errors import InputError
from referee.training.common.hand_photos import HandPhoto, read_hand_photos
from referee.training.common.inflated_hand import inflated
from referee.training.common.makehuman_hand import makehuman_hand
from referee.training.sim.plan.people import SMALL_SIZE, Person
from referee.training.sim.plan.recipe import MAKEHUMAN, WEBXR


def give_hands(rng: Generator, person: Person, source: str, *, recoloured: bool) -> None:
    """A photographed hand keeps its own skin, unless it is `recoloured` to the person's."""
    if source == WEBXR:
        return
    person.build = replace(person.build, width=1.0, fingers=1.0, plump_m=0.0)
    if source == MAKEHUMAN:
        person.hand = makehuman_hand(person.size < 1.15 * SMALL_SIZE)
        return
    photos = _flat_photos(Path(source))
    photo = photos[rng.integers(len(photos))]
    person.hand = inflated(photo)
    if not recoloured:
        person.skin_colour, person.skin = photo.skin, photo.name.rpartition("-")[0]


@cache
def _flat_photos(folder: Path) -> list[HandPhoto]:
    if photos := [photo for photo in read_hand_photos(folder) if photo.posture == "flat"]:
        return photos
    raise InputError(f"{folder} has no photo of a flat hand.")
