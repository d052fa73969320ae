"""A session with a fake camera and scripted vision. Everything else is the real thing."""

import contextlib
import functools
import json
import queue
import threading
import time

import numpy as np

from referee import InputError
from referee.base.paths import BUILTIN_DECK
from referee.cards.deck.folder import load_deck
from referee.cards.find.outline import moved
from referee.cards.read.cutout import TO_PIXELS
from referee.game import referee
from referee.game.framing import Pile
from referee.game.settings import load_settings, settings_path
from referee.rules.observations import Card, Slap, Take
from referee.video.capture import Camera
from referee.video.frame import Frame
from referee.vision.view import HandView, PhotoFinish, Still, View
from referee.web import camera_input, services
from referee.web.lobby import pile_spotter, teaching
from referee.web.lobby import screen as lobby
from referee.web.server import PageServer
from referee.web.services import Services
from referee.web.session import Session

FRAME_S = 0.1
ZOE = "<b>Zoë</b>"


@functools.cache
def cutouts():
    return {photo.label: photo.cutout for photo in load_deck(BUILTIN_DECK).photos}


def show(faces, name):
    """Lets `faces` see one of the built-in cards, and returns what it calls it."""
    cutout = cutouts()[name]
    return faces.remember(cutout.image, faces.read(cutout.image, moved(cutout.outline, TO_PIXELS)))


class FakeCamera(Camera):
    """Gives a frame whenever it is read, unless it has a `problem`."""

    def __init__(self, name, stage):
        super().__init__(name)
        self.fps, self.t, self._stage = 30.0, 0.0, stage

    def now(self):
        return self.t

    def read(self, timeout_s):
        if not timeout_s or self._over:
            return None
        if self._stage.running:
            time.sleep(FRAME_S)
        self.t += FRAME_S
        return None if self.problem else Frame(self.t, self._stage.picture)


class Script:
    """Stands in for the watcher and the deck's learner: reports, at the next frame, whatever the stage hands it."""

    def __init__(self, faces, stage):
        self.faces, self._stage = faces, stage
        self.horizon, self.view, self.finishes, self.seats, self.closed = 0.0, View(), [], None, False

    def see(self, frame, hint=None):
        self.horizon, seen = frame.t, []
        if frame.t > 0:  # a card in a game's first frame would be a left-over
            with contextlib.suppress(queue.Empty):
                seen = self._stage.cues.get_nowait()(self, frame.t)
        return seen

    def flush(self):
        return []

    def pop_finishes(self):
        finishes, self.finishes = self.finishes, []
        return finishes

    def recall(self, players):
        self.players = players

    def reseat(self, seats):
        self.seats = seats

    def close(self):
        self.closed = True


class Stage:
    """Steps when told to, or on a thread of its own after `serve`."""

    def __init__(self, patch):
        self.cameras = [(0, "Lid camera"), (1, "Desk camera")]
        self.picture = np.full((180, 320, 3), 150, np.uint8)
        self.cards = [Pile(160, 90, 45)]
        self.cues = queue.SimpleQueue()
        self.said, self.told, self.running = [], [], False
        self.session = self.script = self._thread = self._server = None
        patch.setattr(camera_input, "open_camera", self._open_camera)
        patch.setattr(camera_input, "list_cameras", lambda: self.cameras)
        patch.setattr(lobby, "list_cameras", lambda: self.cameras)
        patch.setattr(pile_spotter.PileSpotter, "_find", lambda *_: self.cards)
        patch.setattr(pile_spotter, "_LOOK_EVERY_S", 0)
        patch.setattr(services, "hand_model", lambda: None)
        patch.setattr(referee, "_make_watcher", self._script)
        patch.setattr(teaching, "DeckLearner", self._script)

    def open(self, **options):
        """What `referee play` does. A session that is still open is closed first."""
        self.close()
        settings = load_settings(settings_path(), self.told.append)
        services = Services(
            settings, mute=True, on_call=lambda call: self.said.append(call.text), tell=self.told.append
        )
        self.session = Session(services, **{"address": "127.0.0.1"} | options)
        self.session.look_for_unfinished()
        self.session.open_lobby(settings.players, settings.deck, settings.rules)
        self.wait(FRAME_S)
        return self

    def serve(self, port=0):
        self._server, self.running = PageServer(self.session, port), True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self._server.url

    def close(self):
        if self.running:
            self.running = False
            self._thread.join()
            self._server.close()
        if self.session:
            self.session.close()
            self.session.services.close()
            self.session = None

    @property
    def camera(self):
        return self.session.services.camera_input.camera

    @property
    def state(self):
        if not self.running:
            self.session.publish()
        return json.loads(self.session.published)

    @property
    def game(self):
        return self.state["game"]

    @property
    def counts(self):
        return {player["name"]: player["cards"] for player in self.game["players"]}

    def do(self, action, /, **fields):
        done = self.session.post(action, fields)
        if not self.running:
            self.session.serve()
        done.result(60)

    def tap(self, stamp, action, **fields):
        """As the page does it, while it shows the state with this `stamp`."""
        done = self.session.post(action, fields, stamp)
        self.session.serve()
        done.result(60)

    def correct(self, kind, /, **fields):
        self.do("correct", correction={"type": kind, **fields})

    def wait(self, seconds):
        """Lets that much of the camera's time pass."""
        for _ in range(round(seconds / FRAME_S)):
            time.sleep(FRAME_S) if self.running else self.session.step()

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            self.wait(FRAME_S)

    def seat(self, **clocks):
        for name, clock in clocks.items():
            self.do("add_player", name=name)
            self.do("seat_player", name=name, clock=clock)

    def start(self, deck="printed", **clocks):
        self.seat(**(clocks or {"Ann": 6, "Bo": 12}))
        self.do("start", deck=deck)
        self.wait(2 * FRAME_S)
        return self

    def flip(self, player, card):
        self.cue(lambda script, t: [Card(t, card if card in script.faces.labels else show(script.faces, card), player)])

    def deal(self, card):
        def learn(script, _):
            known = script.faces.labels
            return [label for label in [show(script.faces, card)] if label not in known]

        self.cue(learn)

    def slap(self, *order, tie=False, margin_ms=45.0):
        """It comes late enough after the last card to be judged on it."""

        margin_ms = margin_ms if len(order) > 1 else None

        def report(script, t):
            player = None if tie else order[0]
            square = np.array([[20, 20], [90, 20], [90, 90], [20, 90]], np.float32)
            hands = tuple(HandView(name, (square + 30 * index,)) for index, name in enumerate(order))
            stills = tuple(Still(t + step / 30, self.picture[:180, :180], hands) for step in range(-2, 4))
            script.finishes.append(PhotoFinish(t, player, order, margin_ms, 0.9, "stopped first", stills))
            return [Slap(t, player, order, margin_ms)]

        self.wait(0.7)
        self.cue(report)

    def take(self, player):
        self.cue(lambda _, t: [Take(t, player)])

    def double_decker(self, *order, card="cheese", tie=False):
        self.flip("Ann", card)
        self.flip("Bo", card)
        self.slap(*order, tie=tie)

    def short_game(self):
        """With four cards in the deck, Bo wins it."""
        for player, card in (("Ann", "egg"), ("Bo", "jam"), ("Ann", "jam")):
            self.flip(player, card)
        self.slap("Bo", "Ann")

    def cue(self, report):
        self.cues.put(report)
        self.until(self.cues.empty)
        self.wait(2 * FRAME_S)

    def _run(self):
        while self.running:
            self.session.step()

    def _script(self, faces, seats=None):
        self.script = Script(faces, self)
        return self.script

    def _open_camera(self, source, **_):
        names = {str(index): name for index, name in self.cameras}
        if source not in names:
            raise InputError(f"There is no camera {source}.")
        return FakeCamera(names[source], self)
