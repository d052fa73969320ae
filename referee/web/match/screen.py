"""The game screen: a live game, with its photo finish and its bookmark."""

import contextlib
import secrets
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from referee.base.language import later
from referee.game.framing import Pile
from referee.game.live import LiveGame
from referee.game.playback import Step
from referee.rules import observations as told
from referee.rules.seats import MIN_PLAYERS, Seat
from referee.rules.setup import Setup
from referee.rules.state import GameState
from referee.show.colours import player_colours
from referee.show.live_stills import LiveStills
from referee.video.frame import Frame
from referee.vision.view import PhotoFinish
from referee.web import bookmarks, storage
from referee.web.family_deck import FamilyDeck
from referee.web.lobby.advice import too_busy
from referee.web.lobby.roster import choose_colours, with_players
from referee.web.match import view
from referee.web.match.corrections import Corrections
from referee.web.match.learning import Learning
from referee.web.match.snapshots import Snapshots
from referee.web.match.starting import Plan, labels_in, resume_game, start_game
from referee.web.services import Services


class ShownFinish(NamedTuple):
    """The page fetches its stills by `key`."""

    key: str
    slap: PhotoFinish
    call_t: float
    colours: dict[str, str]


class Match:
    def __init__(self, services: Services, plan: Plan, deck: FamilyDeck, live: LiveGame, log_path: Path | None) -> None:
        self.plan, self.deck, self.live, self.log_path = plan, deck, live, log_path
        self.id = secrets.token_hex(4)
        self.finish: ShownFinish | None = None
        self.corrections = Corrections(live.referee, deck, self._tell)
        self.stills = LiveStills(live.referee)
        self.snapshots = Snapshots()
        self._services = services
        self._referee = live.referee
        self._video, self._phone = services.camera_input.video, services.camera_input.phone is not None
        self.learning = Learning(
            live,
            None if plan.demo else services.camera_input.table_name,
            Path(self._video) if self._video else log_path,
        )
        self._uncalled: PhotoFinish | None = None
        self._bookmarked = False
        self._put_aside = False
        self._keep_up()

    @classmethod
    def start(cls, services: Services, plan: Plan) -> Self:
        log_path = plan.log or (None if plan.demo else storage.new_log_path())
        deck = FamilyDeck(plan.deck, log_path)
        return cls(services, plan, deck, start_game(services, plan, deck, log_path), log_path)

    @classmethod
    def resume(cls, services: Services, game: bookmarks.Unfinished, *, record: bool) -> Self:
        deck = FamilyDeck(game.deck or storage.new_deck_folder(), game.path, labels_in(game.log.observations))
        plan = Plan(game.log.setup, deck.folder, game.path, record)
        return cls(services, plan, deck, resume_game(services, game, deck, record=record), game.path)

    @property
    def game(self) -> GameState:
        return self.corrections.game

    @property
    def colours(self) -> dict[str, int]:
        return {player.name: player.number for player in self.game.players}

    @property
    def notes(self) -> list[str]:
        return [*self.live.problems, *self.deck.unfit, *filter(None, [self.deck.problem, self.learning.problem])]

    @property
    def microphone_open(self) -> bool:
        return self.live.microphone_open

    @property
    def begun(self) -> bool:
        return self.game.phase != "waiting" or bool(self.game.earlier_winners)

    @property
    def over(self) -> bool:
        return self.live.ended or self.game.phase == "over"

    def rematch(self) -> Plan:
        """The same table, as it now sits, with a fresh deal and a log of its own."""
        if self.plan.demo:
            return replace(self.plan, log=None, on_step=None)
        seats = tuple(Seat(player.name, player.clock) for player in self.game.players)
        setup = Setup(seats if len(seats) >= MIN_PLAYERS else (), self.game.rules, colours=self.colours)
        record = tuple(each for each in self.game.track_record if each != told.TrackRecord(0.0, each.kind))
        return replace(self.plan, setup=setup, log=None, experience=record)

    def step(self, frame: Frame | None) -> bool:
        """Whether there is news for the page."""
        was_ended, calls = self.live.ended, self.live.step(frame)
        if self.plan.on_step and (frame or self.live.ended) and not was_ended:
            self.plan.on_step(self._referee, Step(frame, None, calls))
        if frame and (still := self.stills.see(frame)) and not self.game.paused:
            self.snapshots.add(still)
        for finish in self._referee.pop_finishes():
            self.stills.add(finish)
            if len(set(finish.order)) > 1 and finish.stills:
                self._uncalled = finish
        return self._keep_up()

    def state(self) -> dict[str, Any]:
        game, now, corrections, finish = self.game, self._referee.now, self.corrections, self.finish
        shown = view.table_state(game, now) | corrections.state(with_cards=game.paused or self.over)
        shown |= {
            "id": self.id,
            "snapshots": self._snapshots_for(shown["question"], shown["ruling"], shown["undo"], *shown["history"]),
            "ended": self.live.ended,
            "learnt": self.learning.state(),
            "calls": view.announcement(corrections.calls, corrections.recent, now, asking=game.question is not None),
            "finish": finish
            and view.finish_state(finish.slap, f"finish/{finish.key}", finish.call_t, corrections.recent),
            "filmed": bool(
                self.log_path and (self.live.recorder or self._services.camera_input.video) and not self.plan.demo
            ),
            "recording": bool(self.live.recorder and not self.live.recorder.problem and not self.live.ended),
        }
        seen = self._referee.view
        pile = Pile(*map(float, (*seen.pile, seen.card_width_px))) if seen.pile and seen.card_width_px else None
        camera = self._services.camera_input.state(pile)
        camera["dropped"] = self.live.dropped
        if self.live.overloaded and asdict(too_busy()) not in camera["advice"]:
            camera["advice"].append(asdict(too_busy()))
        return {"screen": "game", "camera": camera, "game": shown}

    def end(self) -> None:
        """The table has left this game. If that is midway, it stays in the list of those that can be resumed."""
        if self._bookmarked and self.log_path and not self._put_aside:
            self._put_aside = True
            self._set_bookmark(self.log_path)
        if not self.plan.demo and any(isinstance(each, told.Join) for each in self._referee.undoable.values()):
            self._services.remember(roster=with_players(self._services.settings.roster, self.colours))
        self.live.finish()
        self.learning.learn()
        self._keep_up()

    def close(self) -> None:
        self.learning.learn()
        self.live.close()
        if self.log_path and not (self.plan.log or self.live.recorder or self.begun):
            with contextlib.suppress(OSError):  # Nothing was played.
                self.log_path.unlink()

    def summary(self) -> list[str]:
        """Lines for the terminal, once it is closed."""
        live, recorder = self.live, self.live.recorder
        share = live.dropped / max(1, live.delivered + live.dropped)
        lines = [f"Frames: {live.delivered} delivered, {live.dropped} dropped ({share:.1%})."]
        if self.log_path and self.log_path.is_file():
            lines.append(f"Log: {self.log_path}")
        if recorder and recorder.path.is_file():
            left_out = f" ({recorder.dropped} frames are missing from it)" if recorder.dropped else ""
            lines.append(f"Recording: {recorder.path}{left_out}")
        if self._bookmarked:
            lines.append("The game is not finished. `referee play` will offer to resume it.")
        return lines

    def _snapshots_for(self, *shown: dict[str, Any] | None) -> list[dict[str, Any]]:
        times = {each["t"] for each in shown if each and each["t"] is not None}
        taken = ((t, self.snapshots.taken_for(t, self.corrections.recent)) for t in sorted(times))
        return [{"t": t, "picture": f"snapshot?game={self.id}&t={at}"} for t, at in taken if at is not None]

    def _tell(self, correction: told.Correction) -> None:
        """A house rule is remembered for the next game, and so is its undoing."""
        if isinstance(correction, told.Join):
            (colour,) = choose_colours([correction.player], self._services.settings.roster, self.colours).values()
            correction = replace(correction, colour=colour)
        before = asdict(self._referee.state.rules)
        self.live.correct(correction)
        changed = {rule: value for rule, value in asdict(self._referee.state.rules).items() if value != before[rule]}
        if changed and not self.plan.demo:
            self._services.remember(rules=replace(self._services.settings.rules, **changed))
        self._keep_up()

    def _set_bookmark(self, log_path: Path) -> None:
        log = str(log_path.absolute())
        bookmarks.set_bookmark(
            bookmarks.Bookmark(log=log, video=self._video, phone=self._phone, put_aside=self._put_aside)
        )

    def _keep_up(self) -> bool:
        """Does what is due whenever the game has changed, and says whether it has."""
        changed = self.corrections.keep_up()
        if self._uncalled and (call_t := view.called_t(self._uncalled, self.corrections.calls)) is not None:
            if view.is_unnamed(call_t, self.corrections.calls):
                self._uncalled = replace(
                    self._uncalled, player=None, margin_ms=None, reason=later("could not tell whose hand")
                )
            self.finish = ShownFinish(secrets.token_hex(4), self._uncalled, call_t, player_colours(self.game))
            self._uncalled, changed = None, True
        if changed and self.over:
            self.learning.learn()
        unfinished = self._put_aside or (self.begun and not self.over and not self.plan.demo)
        if self.log_path and unfinished != self._bookmarked:
            self._bookmarked, changed = unfinished, True
            if unfinished:
                self._set_bookmark(self.log_path)
            else:
                bookmarks.clear_bookmark(self.log_path)
        return changed
