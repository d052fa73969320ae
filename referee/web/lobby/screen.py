"""The set-up screen: a camera, the players and their seats, house rules, the microphone and a choice of deck."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

from referee.base.errors import InputError, RefereeError
from referee.base.language import language, later, tr
from referee.base.paths import BUILTIN_DECK, typed_path
from referee.cards.deck.check import unmarked
from referee.cards.deck.fitness import unfit_folder
from referee.game import taught
from referee.rules.house import HouseRules, amount_for
from referee.rules.observations import Experience
from referee.rules.rule_parsing import HANDICAPS
from referee.rules.seats import Seat
from referee.sound.listener import Listener
from referee.sound.microphone import Microphone
from referee.video.frame import Frame
from referee.video.webcam import list_cameras
from referee.web import storage
from referee.web.house_rules import rule_value, rules_state
from referee.web.lobby.pile_spotter import PileSpotter
from referee.web.lobby.roster import Roster
from referee.web.lobby.voice_recording import VoiceRecorder
from referee.web.lobby.warm_up import WarmUpPanel
from referee.web.services import Services

_NO_CAMERA = later("I found no camera. Plug in a webcam and tap “Look again”, or use a phone.")


class Lobby:
    """`players`, `deck` and `rules` are what it starts with. Whatever is changed is remembered."""

    def __init__(self, services: Services, players: tuple[Seat, ...], deck: Path | None, rules: HouseRules) -> None:
        self.roster = Roster(players, services.settings.roster)
        self.rules = rules
        self._services = services
        self._camera_input = services.camera_input
        self.deck = deck
        self._decks = self._list_decks()
        self._cameras = list_cameras()
        self._unfit = {folder: " ".join(unfit_folder(folder)) for folder in self._decks}
        is_fit = deck == BUILTIN_DECK or (deck in self._decks and not self._unfit[deck])
        self._as_last_time = self.roster.complete and is_fit
        self._camera_is_known = True
        self.experience: tuple[Experience, ...] = ()  # the last warm-up's result
        self._warm_up: WarmUpPanel | None = None
        self._taught: tuple[str, Collection[str]] | None = None  # a table, and the players whom it knows
        self._microphone: Microphone | None = None
        self.microphone_open = False
        self._listener = Listener()
        self._shouts = 0
        self.voice_recorder = VoiceRecorder(services, lambda: list(self.roster.names))
        self._spotter = PileSpotter()

    @property
    def notes(self) -> list[str]:
        return []

    def wake_camera(self) -> None:
        """Opens last time's camera, or else the first. A failure is shown in place of the picture."""
        settings = self._services.settings
        named = [str(index) for index, name in self._cameras if name == settings.camera_name]
        source = settings.camera if settings.camera in named or not settings.camera_name else next(iter(named), None)
        self._camera_is_known &= source is not None
        if source is None and not self._cameras:
            self._camera_input.problem = tr(_NO_CAMERA)
            return
        try:
            self._camera_input.choose(source or str(self._cameras[0][0]))
            self._camera_input.by_default = True
        except RefereeError as error:
            self._camera_input.problem = str(error)

    def step(self, frame: Frame | None) -> bool:
        """Whether there is news for the page."""
        if self._microphone:
            for t, samples in self._microphone.read():
                shouts = self._listener.feed(t, samples, True)
                self._shouts += len(shouts)
                self.voice_recorder.hear(samples, self._listener.last_sound if shouts else None)
        if warm_up := self._warm_up:
            news = warm_up.step(frame)
            if news and warm_up.run.verdict:
                self.experience, self._taught = (warm_up.run.verdict.tally,), None
                self._players_changed()
            return news
        if frame:
            self._spotter.see(frame.image)
        return False

    def state(self) -> dict[str, Any]:
        camera, microphone = self._camera_input.camera, self._microphone
        cameras = {str(index): name for index, name in self._cameras}
        if camera and self._camera_input.source:
            cameras.setdefault(self._camera_input.source, camera.name)
        setup = {
            "cameras": [{"source": source, "name": name} for source, name in cameras.items()],
            "players": self.roster.state(),
            "absent": self.roster.absent(),
            "warm_up": self._warm_up and self._warm_up.state(),
            "offers_warm_up": not set(self.roster.names) <= set(self._known_players()),
            "rules": rules_state(self.rules, self.roster.names),
            "decks": [
                {
                    "folder": str(folder),
                    "name": folder.name,
                    "faces": len(labels),
                    "own": storage.is_own_deck(folder),
                    "chosen": folder == self.deck,
                    "warning": self._unfit[folder] or unmarked(labels, munchers=self.rules.munchers),
                }
                for folder, labels in self._decks.items()
            ],
            "deck": tr("the printed deck") if self.deck == BUILTIN_DECK else self.deck and self.deck.name,
            "ready": self._as_last_time and self._camera_is_known and self.roster.complete and camera is not None,
            "voices": self.voice_recorder.state(),
            "microphone": {
                "wanted": self._services.settings.microphone,
                "problem": microphone and microphone.problem,
                "level": round(microphone.level, 2) if microphone else 0,
                "shouts": self._shouts,
            },
        }
        pile = self._warm_up.run.pile if self._warm_up else self._spotter.pile
        picture = self._camera_input.state(pile, wants_pile=self._spotter.sure and not self._warm_up)
        return {"screen": "setup", "camera": picture, "setup": setup}

    def deck_folder(self, deck: Literal["same", "new", "saved", "printed"], folder: str | None) -> Path:
        if deck == "saved":
            if (saved := next((each for each in self._decks if str(each) == folder), None)) is None:
                raise InputError(tr("That deck is no longer there."))
            return saved
        if deck == "printed":
            return BUILTIN_DECK
        return (self.deck if deck == "same" else None) or storage.new_deck_folder()

    def remember(self, deck: Path) -> None:
        """A game has started with this deck."""
        self._remember_camera(players=self.roster.seats(), roster=self.roster.remembered, deck=deck, rules=self.rules)

    def close(self) -> None:
        self.do_test_microphone(False)
        self.do_stop_warm_up()
        self._spotter.close()

    def do_find_cameras(self) -> None:
        self._cameras = list_cameras()
        self._camera_input.renumber(self._cameras)
        if self._camera_input.camera is None:
            self.wake_camera()

    def do_choose_camera(self, source: str) -> None:
        self._camera_input.choose(typed_path(source))
        self._remember_camera()
        self.look_afresh()

    def look_afresh(self) -> None:
        """There is another camera."""
        self._camera_is_known |= self._camera_input.phone is not None
        self._spotter.close()
        self.do_stop_warm_up()
        self._spotter, self.experience = PileSpotter(), ()

    def do_add_player(self, name: str) -> None:
        self.do_stop_warm_up()
        self.roster.add(name)
        self._players_changed()

    def do_remove_player(self, name: str) -> None:
        self.do_stop_warm_up()
        self.roster.remove(name)
        self._players_changed()

    def do_forget_player(self, name: str) -> None:
        """Their colour and their handicaps. Their games stay."""
        self.roster.forget(name)
        self.rules = self.rules.changed({rule: {name: 0} for rule in HANDICAPS})
        self._services.remember(roster=self.roster.remembered, rules=self.rules)

    def rename_player(self, old: str, typed: str) -> None:
        """For a name that was misspelt. The handicaps go with it."""
        if new := self.roster.rename(old, typed):
            moved = {rule: {old: 0, new: amount_for(old, getattr(self.rules, rule))} for rule in HANDICAPS}
            self.rules = self.rules.changed(moved)
            self._services.remember(roster=self.roster.remembered, rules=self.rules)
            self._players_changed()

    def do_seat_player(self, name: str, clock: float) -> None:
        self.roster.seat(name, clock)
        self._players_changed()

    def do_warm_up(self) -> None:
        self.do_stop_warm_up()
        self._warm_up = WarmUpPanel(self._services, self.roster, self.deck)

    def do_stop_warm_up(self) -> None:
        if self._warm_up:
            self._warm_up.close()
        self._warm_up = None

    def do_set_rule(self, rule: str, value: str, player: str | None = None) -> None:
        rules = self.rules.changed({rule: rule_value(rule, value, player)})
        if rule == "starting_cards" and value.strip() not in ("", "0"):
            rules.check_deal(self.roster.names)
        self.rules = rules
        self._services.remember(rules=self.rules)
        self._services.prepare_voice(self.roster.names, self.rules)

    def do_use_microphone(self, on: bool) -> None:
        self._services.remember(microphone=on)

    def do_choose_language(self, code: str) -> None:
        self._services.choose_language(code)
        self._services.remember(language=language())

    def do_test_microphone(self, on: bool) -> None:
        self.voice_recorder.stop()
        if self._microphone:
            self._microphone.close()
        self._microphone, self._shouts, self.microphone_open = None, 0, False
        if on:
            self._microphone = self._camera_input.phone_microphone(self._services.voice) or Microphone(
                self._services.voice
            )
            self.microphone_open = self._microphone.start()

    def _remember_camera(self, **more: object) -> None:
        name = next((name for index, name in self._cameras if str(index) == self._camera_input.source), None)
        camera = {} if self._camera_input.phone else {"camera": self._camera_input.source, "camera_name": name}
        self._services.remember(**camera, **more)

    def _known_players(self) -> Collection[str]:
        table = self._camera_input.table_name or ""
        if self._taught is None or self._taught[0] != table:
            self._taught = table, taught.load(table).players
        return self._taught[1]

    def _players_changed(self) -> None:
        if self.roster.complete:
            self._services.remember(players=self.roster.seats(), roster=self.roster.remembered)
        self._services.prepare_voice(self.roster.names, self.rules)

    def _list_decks(self) -> dict[Path, set[str]]:
        first = [self.deck] if self.deck and self.deck != BUILTIN_DECK else []
        return {folder: labels for folder in (*first, *storage.own_decks()) if (labels := storage.labels_of(folder))}
