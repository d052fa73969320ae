"""A few seconds of a game as one zip, fit to be shown to a stranger and to be a test case."""

import io
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.folder import inspect_deck
from referee.evaluate.saved_moments import LOG_NAME
from referee.game.filmed import FilmedGame
from referee.game.retelling import Retelling
from referee.log.writer import LogWriter
from referee.review.card_search import CardSearch
from referee.review.clips import close_ups, write_clip
from referee.review.questions import PATTERN_CARDS
from referee.rules.house import amount_for
from referee.rules.observations import Card, Overrule, Shout, Sighting, Slap, Take
from referee.rules.record import Record
from referee.rules.seats import Seat
from referee.rules.setup import Setup
from referee.rules.timeline import Ruling

CLIP_NAME = "moment.mp4"
_LEAD_S = 0.9  # before a pattern's first card: a flip, and time to find the pile in
_MOST_BEFORE_S, _AFTER_S = 8.0, 2.0
_BETWEEN_S = 0.5  # a clip does not start or end this near an event, whose hand it would cut in two


@dataclass(frozen=True)
class SavedMoment:
    """`names` gives what each player is called in it, and `files` the size of each file in the zip."""

    zip: bytes
    clip: bytes
    seconds: float
    names: dict[str, str]
    files: dict[str, int]


def save_moment(filmed: FilmedGame, t: float) -> SavedMoment:
    history = [event for event in filmed.game.history() if not isinstance(event, Shout)]
    start_t, end_t = _stretch(history, t)
    with tempfile.TemporaryDirectory() as scratch, closing(CardSearch(filmed.footage, filmed.deck, history)) as search:
        folder = Path(scratch)
        frames = close_ups(filmed.footage, search.place_at(t), start_t, end_t)
        times = write_clip(folder / CLIP_NAME, frames, filmed.footage.fps)
        if times is None or times[1] < t - _BETWEEN_S:
            raise InputError(tr("The video ends before that moment."))
        names = _write_log(folder / LOG_NAME, filmed, history, *times)
        files = {name: (folder / name).read_bytes() for name in (CLIP_NAME, LOG_NAME)}
    # Cut out, the cards bring neither the room nor a camera's tags with them.
    for number, photo in enumerate(inspect_deck(filmed.deck)[0].photos if filmed.deck else (), 1):
        files[f"deck/{photo.label}/{number}.png"] = cv2.imencode(".png", photo.cutout.with_alpha())[1].tobytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # with no date
    sizes = {name: len(content) for name, content in files.items()}
    return SavedMoment(packed.getvalue(), files[CLIP_NAME], times[1] - times[0], names, sizes)


def _stretch(history: Sequence[Sighting], t: float) -> tuple[float, float]:
    taken_t = max((each.t for each in history if isinstance(each, Take) and each.t < t - _AFTER_S), default=0.0)
    cards = [each.t for each in history if isinstance(each, Card) and max(taken_t, t - _MOST_BEFORE_S) < each.t <= t]
    first_t = min(cards[-PATTERN_CARDS:], default=t)
    before_t = max((each.t for each in history if 0 < each.t < first_t), default=-_LEAD_S)
    start_t = max(first_t - _LEAD_S, (before_t + first_t) / 2 - 0.1, 0.0)
    end_t = t + _AFTER_S
    for event in reversed(history):
        if isinstance(event, Card) and event.t > t and abs(event.t - end_t) < _BETWEEN_S:
            end_t = max(event.t - _BETWEEN_S, t + _BETWEEN_S)
    return start_t, end_t


def _write_log(
    path: Path, filmed: FilmedGame, history: Sequence[Sighting], start_t: float, end_t: float
) -> dict[str, str]:
    """A game of its own, which begins with the counts and the top card of that time. Returns the new names."""
    retelling = Retelling(filmed.log)
    retelling.reach(start_t)
    state = retelling.game.state
    everybody = dict.fromkeys(player.name for player in (*state.players, *filmed.game.state.players))
    names = {name: f"Player {number}" for number, name in enumerate(everybody, 1)}
    to_forgive = {
        names[player.name]: left
        for player in state.players
        if (left := amount_for(player.name, state.rules.forgiven_slips) - player.stats.slips_forgiven) > 0
    }
    setup = Setup(
        tuple(Seat(names[player.name], player.clock) for player in state.players),
        replace(state.rules.renamed(names), minutes=None, forgiven_slips=to_forgive, starting_cards={}),
        stacks={names[player.name]: player.cards for player in state.players},
        unmarked=filmed.log.setup.unmarked,
    )
    seated = {player.name: names[player.name] for player in state.players}
    rulings = (each for each in Record(filmed.log.setup, filmed.log.observations).events if isinstance(each, Ruling))
    outcomes = {ruling.t: ruling.outcome for ruling in rulings if ruling.outcome != "first"}
    earlier = [each for each in history if each.t <= start_t and isinstance(each, Card | Take)]
    with LogWriter(path, setup, {"video": CLIP_NAME, "from": 0.1} | ({"deck": "deck"} if filmed.deck else {})) as log:
        if earlier and isinstance(earlier[-1], Card) and state.pile_cards:
            log.write(Card(0.0, earlier[-1].card, None))
        for event in history:
            if start_t < event.t <= end_t:
                log.write(moved := retimed(event, start_t, seated))
                if isinstance(moved, Slap) and moved.player and (outcome := outcomes.get(event.t)):
                    log.write(Overrule(moved.t, moved.t, moved.player, outcome))
        log.end_footage(round(end_t - start_t, 3))
    return seated


def retimed(event: Sighting, start_t: float, names: Mapping[str, str]) -> Sighting:
    """As a truth on a clip's clock: under other names, and without the referee's doubts and reasons."""
    kept: dict[str, Any] = {key: value for key, value in vars(event).items() if key in ("card", "margin_ms")}
    if order := getattr(event, "order", ()):
        kept["order"] = tuple(names[name] for name in order if name in names)
        kept["lags_ms"] = getattr(event, "lags_ms", ()) if len(kept["order"]) == len(order) else ()
    return type(event)(t=round(event.t - start_t, 3), player=names.get(event.player or ""), **kept)
