"""Puts a live game together, new or resumed. If any part cannot be had, the others are let go."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import cause
from referee.base.language import tr
from referee.game import taught
from referee.game.live import LiveGame
from referee.game.opening import is_audible, with_deck
from referee.game.playback import Step
from referee.game.referee import RESUME_GAP_S, Referee
from referee.game.warm_up.players import from_store
from referee.log.sources import Sources
from referee.log.writer import make_room
from referee.rules.observations import AddCard, Card, Experience, FixCard, Listen, Mark, Observation
from referee.rules.setup import Setup
from referee.sound.microphone import Microphone
from referee.video.file import VideoFile
from referee.video.recorder import Recorder
from referee.web import bookmarks, storage
from referee.web.family_deck import FamilyDeck
from referee.web.services import Services


@dataclass(frozen=True)
class Plan:
    """A game to start. A `demo` drops no frame, and unless `log` is given it leaves nothing behind."""

    setup: Setup
    deck: Path
    log: Path | None = None
    record: bool = False
    demo: bool = False
    on_step: Callable[[Referee, Step], None] | None = None  # is shown each frame with its calls
    experience: tuple[Experience, ...] = ()  # of this evening, such as a warm-up


def start_game(services: Services, plan: Plan, deck: FamilyDeck, log_path: Path | None) -> LiveGame:
    services.camera_input.restart(patient=plan.demo)
    video = services.camera_input.video
    has_track = video is not None and is_audible(VideoFile(video))
    services.await_hand_model()
    with contextlib.ExitStack() as undo:
        microphone = _open_microphone(services, undo)
        setup = replace(plan.setup, listening=has_track or microphone is not None)
        if not storage.is_own_deck(deck.folder):  # on the page, each face was marked as it was named
            setup = with_deck(setup, deck.faces.labels, services.tell)
        setup.check()
        recorder = _open_recorder(log_path if plan.record else None, setup, undo)
        if log_path:
            make_room(log_path, services.tell)
        referee = Referee(setup, deck.faces, log_path, extra=_sources(log_path, deck, video, recorder))
        undo.pop_all()
    live = _go_live(services, referee, microphone, recorder)
    for each in plan.experience:
        live.recall(each)
    return live


def resume_game(services: Services, game: bookmarks.Unfinished, deck: FamilyDeck, *, record: bool) -> LiveGame:
    """A file goes on from where the log stops, and a game that was paused stays so."""
    same_video = game.bookmark.video is not None and game.bookmark.video == services.camera_input.video
    services.camera_input.restart(start_s=game.log.last_t + RESUME_GAP_S if same_video else 0.0)
    services.await_hand_model()
    with contextlib.ExitStack() as undo:
        microphone = _open_microphone(services, undo) if game.log.setup.listening else None
        recorder = _open_recorder(game.path if record else None, game.log.setup, undo)
        referee = Referee.resume(game.path, deck.faces)
        undo.pop_all()
    live = _go_live(services, referee, microphone, recorder)
    if services.camera_input.phone and services.camera_input.frame is None:
        live.await_camera()
    heard = next((each.listening for each in reversed(game.log.observations) if isinstance(each, Listen)), True)
    hears = bool(microphone or services.camera_input.video)
    if game.log.setup.listening and hears != heard:
        live.correct(Listen(0, hears))
    return live


def labels_in(observations: list[Observation]) -> set[str]:
    """Those that a resumed game must not give to a new face."""
    cards = {each.card for each in observations if isinstance(each, Card | AddCard | FixCard) and each.card}
    return cards | {label for each in observations if isinstance(each, Mark) for label in (each.face, each.label)}


def _sources(
    log_path: Path | None, deck: FamilyDeck, video: str | None, recorder: Recorder | None
) -> dict[str, object]:
    """For the log's setup. A recording is still to be made, so it has no fingerprint."""
    filmed = Sources((Path(video),)).fields(log_path) if video and log_path else {}
    return ({"video": recorder.path.name} if recorder else filmed) | {"deck": str(deck.folder)}


def _go_live(
    services: Services, referee: Referee, microphone: Microphone | None, recorder: Recorder | None
) -> LiveGame:
    # A live camera has gone on while the models loaded, and those frames are no part of the game.
    camera = services.camera_input.camera if services.camera_input.video else services.camera_input.restart()
    assert camera is not None
    if table := services.camera_input.table_name:
        referee.recall_players(from_store(taught.load(table)))
    return LiveGame(referee, camera, services.on_call, voice=services.voice, microphone=microphone, recorder=recorder)


def _open_microphone(services: Services, undo: contextlib.ExitStack) -> Microphone | None:
    """A file is heard on its own sound track."""
    if services.camera_input.video or not services.settings.microphone:
        return None
    microphone = services.camera_input.phone_microphone(services.voice) or Microphone(services.voice)
    undo.callback(microphone.close)
    if microphone.start():
        return microphone
    services.tell(tr("No microphone, so a Thief goes to the first hand. {problem}", problem=microphone.problem))
    return None


def _open_recorder(log_path: Path | None, setup: Setup, undo: contextlib.ExitStack) -> Recorder | None:
    if log_path is None:
        return None
    try:
        log_path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            tr("The recording cannot be kept in {parent}: {cause}.", parent=log_path.parent, cause=cause(error))
        ) from None
    return undo.enter_context(Recorder(storage.recording_path(log_path), sound=setup.listening))
