"""The way into a review and out of it: choosing a filmed game, and setting it up as a live one is."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Protocol

from referee.base.errors import InputError, RefereeError
from referee.base.language import tr
from referee.base.paths import typed_path
from referee.rules.house import HouseRules
from referee.rules.seats import Seat
from referee.rules.setup import Setup
from referee.web.lobby.screen import Lobby
from referee.web.match.screen import Match
from referee.web.review import stored
from referee.web.review.copies import Copies
from referee.web.review.screen import Review
from referee.web.services import Services


class Screens(Protocol):
    """What a review needs of the session, which imports this package and is never imported by it."""

    services: Services

    @property
    def screen(self) -> object: ...
    def show(self, review: Review | None) -> None: ...
    def open_lobby(self, players: tuple[Seat, ...], deck: Path | None, rules: HouseRules) -> None: ...
    def publish(self) -> None: ...


class Films:
    """`open` is the film that is being set up or reviewed."""

    def __init__(self, session: Screens) -> None:
        self.open: stored.Film | None = None
        self.copies = Copies()
        self._session = session
        self._stored: list[Path] = []

    def list_stored(self) -> None:
        self.do_drop_copies()
        self._stored = stored.reviewable()

    def state(self) -> dict[str, Any]:
        return {
            "open": self.open and {"names": [video.name for video in self.open.videos], "speed": self.open.speed},
            "stored": [{"log": str(log), "name": log.stem} for log in self._stored],
        }

    def take_up(self, film: stored.Film, players: tuple[Seat, ...], deck: Path | None, rules: HouseRules) -> None:
        """Goes on with its review, or else opens set-up, with the video in the camera's place."""
        session = self._session
        if film.begun:
            self._show(Review.reopen(session.services, film))
            return
        session.services.camera_input.choose(str(film.videos[0]))
        self.open = film
        session.open_lobby(players, deck, rules)

    def start(self, film: stored.Film, setup: Setup, deck: Path) -> None:
        self._show(Review.start(self._session.services, film, setup, deck))

    def do_review(self, files: list[str]) -> None:
        """`files` are a game's videos in order, or its log."""
        services, lobby = self._session.services, self._session.screen
        if not isinstance(lobby, Lobby):
            raise InputError(tr("Go back to set-up first."))
        paths = [Path(typed_path(file)) for file in files]
        if not paths:
            raise InputError(tr("Choose a video first."))
        services.warning = None
        players = lobby.roster.seats() if lobby.roster.complete else services.settings.players
        self.take_up(stored.find_film(paths, None, None, services.warn), players, lobby.deck, lobby.rules)

    def do_drop_copies(self) -> None:
        self.copies.tidy(self.open.videos if self.open else ())

    def do_review_this_game(self) -> None:
        match = self._session.screen
        if not isinstance(match, Match) or match.log_path is None:
            raise InputError(tr("There is no game to review."))
        match.end()
        film = stored.find_film([match.log_path], None, None, self._session.services.warn)
        self._session.show(None)
        try:
            self._show(Review.reopen(self._session.services, film))
        except RefereeError:
            self.do_close_film()
            raise

    def do_move_video_up(self, index: int) -> None:
        film = self.open
        if film is None or film.begun or not 0 < index < len(film.videos):
            raise InputError(tr("Go back to set-up first."))
        files = list(map(str, film.videos))
        files.insert(index - 1, files.pop(index))
        self.do_review(files)
        if self.open and not self.open.begun:
            self.open = replace(self.open, speed=film.speed)

    def do_set_speed(self, speed: Literal[4, 8] | None) -> None:
        if self.open is None or self.open.begun:
            raise InputError(tr("Go back to set-up first."))
        self.open = replace(self.open, speed=speed)

    def do_start_again(self) -> None:
        """Its log is kept under another name if it holds any answer."""
        review = self._session.screen
        if not isinstance(review, Review):
            raise InputError(tr("No game is being reviewed."))
        game = review.corrections.game
        seats = tuple(Seat(player.name, player.clock) for player in game.players)
        self.take_up(replace(review.film, begun=False), seats, review.deck.folder, game.rules)

    def do_close_film(self) -> None:
        services = self._session.services
        if isinstance(self._session.screen, Match):
            raise InputError(tr("No game is being reviewed."))
        self.open = services.warning = None
        self._session.show(None)
        self._session.open_lobby(services.settings.players, services.settings.deck, services.settings.rules)

    def _show(self, review: Review) -> None:
        self._session.show(review)
        self.open = replace(review.film, begun=True)
        self.copies.tidy()
        self._session.services.tell(tr("Every answer is saved in {log}", log=review.film.log))
        self._session.publish()
