"""One run of the referee: which screen is up, and the one loop that runs it.

Frames and the page's requests take turns on the thread that calls `step`, so no screen needs a lock. The server's
thread only posts requests and reads what was last published.
"""

import contextlib
import functools
import json
import queue
import re
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from referee.base.errors import InputError, RefereeError
from referee.base.language import language, retranslated, tr
from referee.game.playback import Step
from referee.game.referee import Referee
from referee.game.settings import settings_path
from referee.log.file import read_log
from referee.log.rename import checked_name
from referee.rules.house import HouseRules
from referee.rules.seats import MAX_NAME_CHARS, MAX_PLAYERS, MIN_PLAYERS, Seat, same_name
from referee.rules.setup import Setup
from referee.web import bookmarks, family_data, storage
from referee.web.actions import perform
from referee.web.devices.manager import Devices
from referee.web.lobby.roster import choose_colours
from referee.web.lobby.screen import Lobby
from referee.web.lobby.teaching import Teaching
from referee.web.match.screen import Match
from referee.web.match.starting import Plan
from referee.web.past_games import PastGames, Tonight
from referee.web.review import stored
from referee.web.review.films import Films
from referee.web.review.screen import Review
from referee.web.services import Services
from referee.web.taps import Taps

_WAIT_S = 0.05  # for a frame, before the page's requests get their turn
_REFRESH_S = 0.2  # between states when nothing has happened, for meters, clocks and advice
_LIMITS = {"min_players": MIN_PLAYERS, "max_players": MAX_PLAYERS, "name_chars": MAX_NAME_CHARS}


class Session:
    """`events` names the first game's log, and `record` keeps every game's video. Phones come in at `address`."""

    def __init__(
        self, services: Services, *, events: Path | None = None, record: bool = False, address: str | None = None
    ) -> None:
        self.services = services
        self.devices = Devices(services, functools.partial(self.post, "answer_at_table"), address)
        self.screen: Lobby | Teaching | Match | Review | None = None
        self.films = Films(self)
        self.past_games = PastGames()
        self.unfinished: list[bookmarks.Unfinished] = []  # the one changed last first
        self.published = json.dumps({"screen": None, "notes": []})
        self.pages = 0  # how many are open; the server keeps the count
        self.asked = False  # whether a page has ever asked for anything
        self.behind_s = 0.0  # how old the last frame was when its turn came
        self._events = events
        self._record = record
        self._lobby: Lobby | None = None  # the last one, which waits while a deck is taught
        self._requests: queue.SimpleQueue[tuple[str | None, str, dict[str, Any], Future[None]]] = queue.SimpleQueue()
        self._taps = Taps()
        self._published_at = 0.0
        self._was_watched = False
        self._told: set[str] = set()

    def post(self, action: str, fields: dict[str, Any], stamp: str | None = None) -> Future[None]:
        """From any thread. `stamp` is that of the state on show. The future raises `RefereeError` on a refusal."""
        done = Future[None]()
        self._requests.put((stamp, action, fields, done))
        return done

    def step(self) -> None:
        """One frame, if one comes, and then the page's requests."""
        camera_input = self.services.camera_input
        camera = camera_input.camera
        frame = camera.read(_WAIT_S) if camera else None
        if camera is None or (frame is None and camera.ended):
            time.sleep(_WAIT_S)
        self.behind_s = camera.now() - frame.t - camera.lag_s if frame and camera else 0.0
        camera_input.frame = frame or camera_input.frame
        news = self.screen.step(frame) if self.screen else False
        if isinstance(self.screen, Match) and self.screen.begun and not self.screen.plan.demo:
            self.unfinished = []
        if self._was_watched and not self.pages and isinstance(self.screen, Lobby):
            self.screen.do_test_microphone(False)  # No page is left to show that it is open.
        self._was_watched = self.pages > 0
        self.serve()
        if news or time.monotonic() - self._published_at > _REFRESH_S:
            self.publish()

    def serve(self) -> None:
        """Carries out the requests that are waiting."""
        for _ in range(self._requests.qsize()):
            stamp, action, fields, done = self._requests.get()
            if not done.set_running_or_notify_cancel():
                continue
            self.asked = True
            try:
                if self._taps.is_new(stamp, action, fields):
                    perform((*self._performers(), self.devices), action, fields)
                    self._taps.note(stamp, action, fields)
                    self.publish()
                done.set_result(None)
            except Exception as error:  # noqa: BLE001 - the server raises it again, and the game goes on
                done.set_exception(error)

    def publish(self) -> None:
        screen, voice = self.screen, self.services.voice
        notes = list(map(retranslated, (*self.services.notes, *(screen.notes if screen else ()))))
        state = (screen.state() if screen else {"screen": None}) | {
            "notes": list(dict.fromkeys(notes)),
            "stamp": self._taps.stamp,
            "downloading": self.services.downloading,
            "limits": _LIMITS,
            "microphone_open": isinstance(screen, Lobby | Match) and screen.microphone_open,
            "mute": self.services.voice is None,
            "voice_problem": voice and voice.problem and retranslated(voice.problem),
            "language": language(),
            "demo": isinstance(screen, Match) and screen.plan.demo,
            "unfinished": [] if self.films.open else list(map(_offer, self.unfinished)),
            "films": self.films.state(),
        }
        self.devices.face_jpegs = screen.deck.gallery.jpegs if isinstance(screen, Match) else {}
        state["devices"] = self.devices.keep_up(state)
        self.published, self._published_at = json.dumps(state), time.monotonic()
        camera = self.services.camera_input.camera
        for line in filter(None, (*notes, *((camera.problem, camera.warning) if camera else ()))):
            self._tell_once(line)

    def look_for_unfinished(self) -> None:
        playing = self.screen.log_path if isinstance(self.screen, Match) else None
        found = bookmarks.find_unfinished(self._tell_once)
        self.unfinished = [game for game in found if not (playing and game.path == playing.absolute())]

    def open_lobby(self, players: tuple[Seat, ...], deck: Path | None, rules: HouseRules) -> None:
        self._leave()
        self.screen = self._lobby = Lobby(self.services, players, deck, rules)
        self.films.list_stored()
        self.look_for_unfinished()
        self.publish()
        if self.services.camera_input.video:
            try:
                self.services.camera_input.restart(loop=True)
            except RefereeError:  # The file has gone.
                self.services.camera_input.close()
        if self.services.camera_input.camera is None:
            self._lobby.wake_camera()

    def start(
        self, setup: Setup, deck: Path, *, demo: bool = False, on_step: Callable[[Referee, Step], None] | None = None
    ) -> None:
        """`demo` and `on_step` are as in `Plan`."""
        events, experience = self._events, self.screen.experience if isinstance(self.screen, Lobby) else ()
        if not (demo or setup.colours):
            colours = choose_colours((seat.name for seat in setup.seats), self.services.settings.roster)
            setup = replace(setup, colours=colours)
        for game in self.unfinished:
            if events and events.exists() and not game.bookmark.review and events.samefile(game.path):
                bookmarks.copy_aside(game)
        self._play(
            lambda: Match.start(self.services, Plan(setup, deck, events, self._record, demo, on_step, experience))
        )

    def show(self, review: Review | None) -> None:
        """A review has no use for the camera."""
        self._leave()
        self.services.camera_input.close()
        self.screen = review
        if review:
            bookmarks.set_bookmark(bookmarks.Bookmark(log=str(review.film.log.absolute()), review=True))

    def close(self) -> None:
        """A game or a review in progress stays bookmarked."""
        self._leave(end=False)
        self.devices.close()
        if self.films.open:
            self.services.camera_input.close()
        self.films.copies.tidy()

    def do_delete_family_data(self, key: str | None) -> None:
        """With no `key`, all of it."""
        lobby, services = self._in_lobby(), self.services
        if self.films.open:
            raise InputError(tr("Go back to set-up first."))
        had_settings = settings_path().exists()
        try:
            family_data.delete(key)
        finally:
            services.renew_names(lobby.roster.names)
            if had_settings and not settings_path().exists():
                services.forget_settings()
                self.open_lobby((), None, services.settings.rules)
            else:
                self.open_lobby((), lobby.deck if lobby.deck and lobby.deck.exists() else None, lobby.rules)
                self._in_lobby().roster = lobby.roster

    def tonight(self) -> Tonight:
        """From any thread."""
        screen, colours = self.screen, self.services.settings.roster
        if not isinstance(screen, Match) or screen.plan.demo:
            return Tonight(screen.roster.names if isinstance(screen, Lobby) else (), colours)
        at_table, log = screen.colours, screen.log_path and screen.log_path.absolute()
        return Tonight(list(at_table), {**colours, **at_table}, log, screen.game.results)

    def do_rename_player(self, log: str, player: str, name: str) -> None:
        """In a stored game. If no recent game is left with the old name, it was a slip, and set-up follows."""
        path = self.past_games.log(log)
        if isinstance(self.screen, Match) and path == self.tonight().log:
            if not self.screen.over:
                raise InputError(tr("Go back to set-up first."))
            checked_name(read_log(path), player, name)
            self.do_set_up()  # Its log cannot be written anew while it is open.
        self.past_games.rename(path, player, name)
        if isinstance(self.screen, Lobby) and (
            same_name(player, name) or not self.past_games.has_played_lately(player)
        ):
            self.screen.rename_player(player, name)
        self.look_for_unfinished()

    def do_use_phone(self) -> None:
        lobby = self._in_lobby()
        self.devices.use_phone()
        lobby.look_afresh()

    def do_answer_at_table(self, action: str, fields: dict[str, Any]) -> None:
        """All that a second screen can do."""
        if not isinstance(self.screen, Match):
            raise InputError(tr("That has been settled already."))
        self.screen.corrections.answer(action, fields)

    def do_start(self, deck: Literal["same", "new", "saved", "printed"], folder: str | None = None) -> None:
        lobby = self._in_lobby()
        chosen = lobby.deck_folder(deck, folder)
        setup = Setup(lobby.roster.seats(), lobby.rules, colours=dict(lobby.roster.colours))
        if self.films.open:
            self.films.start(self.films.open, setup, chosen)
            self.services.remember(players=setup.seats, deck=chosen, rules=setup.rules)
        else:
            self.start(setup, chosen)
            lobby.remember(chosen)

    def do_resume(self, key: str | None = None) -> None:
        """With no `key`, the one that was changed last."""
        self.look_for_unfinished()
        game, camera_input = self._unfinished(key), self.services.camera_input
        bookmark, settings = game.bookmark, self.services.settings
        if bookmark.review:
            self.films.take_up(stored.find_film([game.path], None, None, self.services.warn), (), None, settings.rules)
            return
        if bookmark.video and not camera_input.video and Path(bookmark.video).is_file():
            camera_input.choose(bookmark.video)
        elif bookmark.phone and (camera_input.camera is None or camera_input.by_default):
            self.devices.use_phone()
        self._play(lambda: Match.resume(self.services, game, record=self._record))

    def do_give_up(self, key: str) -> None:
        """Takes a game off the list. Its log stays."""
        game = self._unfinished(key)
        bookmarks.clear_bookmark(game.path, review=game.bookmark.review)
        self.look_for_unfinished()

    def do_rematch(self) -> None:
        if not isinstance(self.screen, Match):
            raise InputError(tr("There is no game to play again."))
        last, plan = self.screen, self.screen.rematch()
        last.end()
        self._play(lambda: Match.start(self.services, plan))

    def do_teach(self, folder: str | None = None) -> None:
        lobby = self._in_lobby()
        chosen = lobby.deck_folder("saved" if folder else "new", folder)
        if not storage.is_own_deck(chosen):
            raise InputError(tr("{chosen} is your own folder, which the referee never changes.", chosen=chosen))
        teaching = Teaching(self.services.camera_input, chosen)
        self._leave()
        self.screen = teaching

    def do_save_deck(self) -> None:
        if not isinstance(self.screen, Teaching):
            raise InputError(tr("No deck is being taught."))
        self.screen.finish()
        self.services.remember(deck=self.screen.deck.folder)
        self.do_set_up()

    def do_set_up(self) -> None:
        screen, settings, before = self.screen, self.services.settings, self._lobby
        if isinstance(screen, Teaching) and before:
            self.open_lobby((), screen.deck.folder if screen.deck.faces.labels else settings.deck, before.rules)
            self._in_lobby().roster = before.roster
        elif isinstance(screen, Match) and not screen.plan.demo:
            plan = screen.rematch()
            self.open_lobby(plan.setup.seats, plan.deck, plan.setup.rules)
        elif isinstance(screen, Match):
            self._leave()
            self.services.camera_input.close()
            self.open_lobby(settings.players, settings.deck, settings.rules)

    def _performers(self) -> tuple[object, ...]:
        screen = self.screen
        if isinstance(screen, Match):
            return self, screen.corrections, screen.learning, self.films
        if isinstance(screen, Review):
            return screen, screen.corrections, screen.faces, self.films
        if isinstance(screen, Lobby):
            return self, screen, screen.voice_recorder, self.films
        return (self, screen, screen.edits) if isinstance(screen, Teaching) else (self, self.films)

    def _unfinished(self, key: str | None) -> bookmarks.Unfinished:
        game = next((each for each in self.unfinished if key in (None, each.bookmark.key)), None)
        if game is None:
            raise InputError(tr("There is no unfinished game."))
        return game

    def _tell_once(self, line: str) -> None:
        """The terminal hears of each trouble once, however its figures change."""
        if (kind := re.sub(r"[0-9]+", "", line)) not in self._told:
            self._told.add(kind)
            self.services.tell(line)

    def _in_lobby(self) -> Lobby:
        if not isinstance(self.screen, Lobby):
            raise InputError(tr("Go back to set-up first."))
        return self.screen

    def _play(self, make: Callable[[], Match]) -> None:
        """If the game cannot start, the screen stays as it was."""
        if isinstance(self.screen, Lobby):
            self.screen.do_test_microphone(False)
        try:
            match = make()
        except RefereeError:
            if isinstance(self.screen, Lobby) and self.services.camera_input.video:
                with contextlib.suppress(RefereeError):
                    self.services.camera_input.restart(loop=True)
            raise
        self._leave()
        self.screen, self._events = match, None
        self.look_for_unfinished()
        self.publish()

    def _leave(self, *, end: bool = True) -> None:
        screen, self.screen = self.screen, None
        self._taps.new_screen()
        if isinstance(screen, Lobby | Review):
            screen.close()
            if isinstance(screen, Review) and end:
                bookmarks.clear_bookmark(screen.film.log, review=True)
        elif isinstance(screen, Match):
            if end:
                screen.end()
            screen.close()
            for line in screen.summary():
                self.services.tell(line)


def _offer(game: bookmarks.Unfinished) -> dict[str, Any]:
    mark = game.bookmark
    shown = {"key": mark.key, "review": mark.review, "phone": mark.phone, "put_aside": mark.put_aside}
    return shown | {"players": game.log.names, "changed_at": game.changed_at}
