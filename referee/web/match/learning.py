"""What a live game takes from its table's earlier games, and leaves for the next."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from referee.base.errors import InputError
from referee.game import taught
from referee.game.learning import teach
from referee.game.live import LiveGame
from referee.rules.learning.calibration import Label
from referee.rules.observations import Calibration


class Learning:
    """With no `table`, as in the demo, nothing is used or kept. The labels are kept under the name of `game`."""

    def __init__(self, live: LiveGame, table: str | None, game: Path | None) -> None:
        self.problem: str | None = None
        self._live, self._table, self._game = live, table if game else None, game
        self._labels: list[Label] = []
        self._forgotten_t = 0.0
        self._use(taught.load(self._table) if self._table else taught.Taught())

    def state(self) -> dict[str, Any]:
        return {
            "labels": sum(map(len, self._taught.labels.values())),
            "calibrations": [asdict(each) for each in self._taught.calibrations],
            "players": list(self._taught.players),
        }

    def learn(self) -> None:
        """For when a game is over, so that no slap waits for it."""
        labels = [label for label in self._live.referee.labels if label.t >= self._forgotten_t]
        if self._table and self._game and labels != self._labels:
            self._labels = labels
            try:
                self._use(teach(self._table, self._game, labels))
            except InputError as error:
                self.problem = str(error)

    def do_forget_table(self) -> None:
        if self._table:
            taught.forget(self._table)
        self._labels, self._forgotten_t = [], self._live.referee.now
        self._use(taught.Taught())

    def _use(self, table: taught.Taught) -> None:
        self._taught, self.problem = table, None
        in_use = {each.question: each for each in self._live.referee.state.calibrations}
        wanted = {question: Calibration(0.0, question) for question in in_use}
        wanted |= {each.question: each for each in table.calibrations}
        for question, each in wanted.items():
            if each != in_use.get(question) and not self._live.ended:
                self._live.recall(each)
