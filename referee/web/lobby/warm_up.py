"""The warm-up on the set-up screen: says each step, shows how far it has come, and keeps what it found."""

from pathlib import Path
from typing import Any

from referee.base.errors import InputError
from referee.base.language import retranslated, tr
from referee.cards.deck.faces import Faces
from referee.game import taught
from referee.game.warm_up.players import to_store
from referee.game.warm_up.run import Verdict, WarmUpRun
from referee.rules.calls import Call
from referee.rules.seats import MIN_PLAYERS
from referee.video.frame import Frame
from referee.vision.warm_up_watch import WarmUpWatch
from referee.web import storage
from referee.web.family_deck import FamilyDeck
from referee.web.lobby.roster import Roster
from referee.web.services import Services


class WarmUpPanel:
    """Nothing is changed until the verdict, so stopping halfway loses nobody their seat."""

    def __init__(self, services: Services, roster: Roster, deck: Path | None) -> None:
        if len(roster.names) < MIN_PLAYERS:
            raise InputError(tr("Add at least {min_players} players first.", min_players=MIN_PLAYERS))
        if services.camera_input.camera is None:
            raise InputError(tr("Choose a camera first."))
        self._services, self._roster = services, roster
        services.await_hand_model()
        self._watch = WarmUpWatch(FamilyDeck(deck).faces if deck and storage.labels_of(deck) else Faces(None))
        services.camera_input.restart(loop=True)  # it has gone on while the models loaded
        self.run = WarmUpRun(roster.names, self._watch)
        self._said = 0
        self._problem: str | None = None

    def step(self, frame: Frame | None) -> bool:
        """Whether there is news for the page."""
        run = self.run
        if frame:
            run.see(frame)
        if self._said == run.asks:
            return False
        self._said = run.asks
        if run.verdict:
            self.close()
            self._keep(run.verdict)
        if self._services.voice:
            name = next(iter(run.step.names), None) if not run.verdict else None
            self._services.voice.say(Call(0, "warm_up", name, 0, self._speech, speech=self._speech))
        return True

    def state(self) -> dict[str, Any]:
        run, verdict = self.run, self.run.verdict
        changes = verdict.advice if verdict else []
        advice = [{"title": retranslated(each.title), "text": retranslated(each.text)} for each in changes]
        return {
            "ask": run.asks,
            "words": verdict.words if verdict else run.step.words,
            "speech": self._speech,
            "names": [] if verdict else run.step.names,
            "marks": [*run.marks, *[None] * (len(run.steps) - 1 - len(run.marks))],
            "seats": run.seats,
            "verdict": verdict and {"passed": verdict.passed, "advice": advice, "problem": self._problem},
        }

    def close(self) -> None:
        self._watch.close()

    @property
    def _speech(self) -> str:
        verdict = self.run.verdict
        if verdict is None:
            return self.run.step.words
        ending = tr("Shuffle and deal!") if verdict.passed else retranslated(verdict.advice[0].title)
        return f"{verdict.words} {ending}"

    def _keep(self, verdict: Verdict) -> None:
        """What a table that failed has shown may be wrong. So it moves nobody, and nothing of it is stored."""
        roster, seats = self._roster, self.run.seats
        if verdict.passed:
            roster.unseat_all()
        for name in roster.unseated:
            if name in seats and not roster.at(seats[name]):
                roster.seat(name, seats[name])
        roster.seat_as_before()
        if verdict.passed and (table := self._services.camera_input.table_name):
            try:
                taught.update(table, players=taught.load(table).players | to_store(verdict.players))
            except InputError as error:
                self._problem = str(error)
