"""The one object that runs a game. The command line, the page and the library are shells around it."""

from __future__ import annotations

import math
import threading
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from referee.base.errors import InputError
from referee.base.paths import tuned_networks
from referee.game.protocols import ListenerLike, WatcherLike
from referee.log.file import GameLog, read_log
from referee.log.lines import checked
from referee.log.writer import LogWriter
from referee.rules.calls import Call, identity
from referee.rules.game import Game
from referee.rules.learning.calibration import Label
from referee.rules.observations import (
    Card,
    Correction,
    Experience,
    Gap,
    Observation,
    Retract,
    Seen,
    Shout,
    Sighting,
    Slap,
    Undoable,
)
from referee.rules.seats import Seat
from referee.rules.setup import Setup
from referee.rules.state import GameState
from referee.video.frame import Frame
from referee.vision.view import PhotoFinish, View

if TYPE_CHECKING:
    from referee.base.arrays import Floats
    from referee.cards.deck.faces import Faces
    from referee.vision.seats.seating import Learnt

# The longest that the rules wait for the listener, in case the sound has stopped.
MAX_LISTENER_LAG_S = 1.0
# Between the last frame of a game and the first of its resumption, so that times keep rising.
RESUME_GAP_S = 0.1
# Times are kept to the millisecond, so that the log holds exactly what was judged.
_DIGITS = 3


class Referee:
    """Frames, sound and corrections go in, and each returns the calls that are new. Everything is logged as it goes.

    Times go in on the source's clock and come out counted from the first frame. `see`, `hear` and `correct` may each
    have a thread of their own. `extra` holds further fields for the log's setup line. A `past` that is `finished` is
    opened for corrections alone.
    """

    def __init__(
        self,
        setup: Setup,
        faces: Faces | None,
        log_path: Path | None = None,
        *,
        watcher: WatcherLike | None = None,
        listener: ListenerLike | None = None,
        extra: Mapping[str, object] | None = None,
        past: GameLog | None = None,
        finished: bool = False,
    ) -> None:
        setup.check()
        self.setup = setup
        self.now = past.last_t if past else 0.0
        self._first_t = round(self.now + RESUME_GAP_S, _DIGITS) if past else 0.0
        self._shift_s: float | None = None
        self._logged_until_t = -math.inf
        self._lock = threading.RLock()
        self._game = Game(setup, past.observations if past else ())
        self._shouts: deque[Shout] = deque()  # heard, but ahead of what vision has decided
        self._new_seats: tuple[Seat, ...] | None = None
        self._closed = False
        self._resumed_in_play = self._game.state.phase != "waiting" or bool(self._game.state.earlier_winners)
        self._watcher = watcher or _make_watcher(faces, self._seats() if setup.seats else None)
        self._listener = (listener or _make_listener(self._seats())) if setup.listening else None
        try:
            extra = {**(extra or {}), "networks": str(networks)} if (networks := tuned_networks()) else extra
            self._log = LogWriter(log_path, None if past else setup, extra) if log_path else None
        except InputError:
            self._watcher.close()
            raise
        if past:
            self._catch_up(past, finished)

    @classmethod
    def resume(cls, log_path: Path, faces: Faces | None, *, watcher: WatcherLike | None = None) -> Self:
        """Goes on with the game in a log, adding to it. The next frame follows on from its last line."""
        past = read_log(log_path)
        return cls(past.setup, faces, log_path, watcher=watcher, past=past)

    def run_up(self, frame: Frame) -> None:
        """Shows vision a frame of the past, so that a resumed video has no seam. Frames then keep the log's clock."""
        self._shift_s, self._logged_until_t = 0.0, self._first_t
        self._watcher.see(frame, self._game.hint)

    def see(self, frame: Frame) -> list[Call]:
        """Takes the next frame."""
        if self._shift_s is None:
            self._shift_s = self._first_t - frame.t
        if self._shift_s:
            frame = replace(frame, t=frame.t + self._shift_s)
        if self._new_seats:
            with self._lock:
                seats, self._new_seats = self._new_seats, None
            self._watcher.reseat(seats)
        seen = [each for each in self._watcher.see(frame, self._game.hint) if each.t > self._logged_until_t]
        with self._lock:
            if frame.t > self.now:
                self.now = round(frame.t, _DIGITS)
            calls = self._tell_seen(seen) if seen else []
            return calls + self._advance(self._horizon())

    def hear(self, t: float, samples: Floats) -> list[Call]:
        """Takes mono sound at 16 kHz that starts at `t` on the frames' clock. It counts from the first frame on."""
        if self._listener is None or self._shift_s is None:
            return []
        shouts = self._listener.feed(t + self._shift_s, samples, self._game.hint.thief_open)
        if not shouts:
            return []
        with self._lock:
            self._note(shouts)
            return self._advance(self._horizon())

    def correct(self, correction: Correction) -> list[Call]:
        """Takes what the table says, as of now. If it cannot apply, raises `InputError` and logs nothing."""
        with self._lock:
            told = checked(replace(correction, t=self.now))
            assert isinstance(told, Correction)
            self._game.check(told)
            self._write(told)
            seats = self._seats()
            calls = self._tell(told)
            if self._seats() != seats:
                self._new_seats = self._seats()
            return calls

    def recall(self, experience: Experience) -> list[Call]:
        """Takes what is known of this table from before the game, such as a warm-up, as of now."""
        with self._lock:
            told = checked(replace(experience, t=self.now))
            self._write(told)
            return self._tell(told)

    def recall_players(self, players: Mapping[str, Learnt]) -> None:
        """Takes the arms and looks that a warm-up has taught, before the first frame."""
        if players:
            self._watcher.recall(players)

    def finish(self) -> list[Call]:
        """The footage has ended: what is undecided is decided, and pending waits run out. Corrections still count."""
        seen = self._watcher.flush()
        with self._lock:
            calls = self._tell_seen(seen)
            self._note(self._listener.flush() if self._listener else ())
            while self._shouts:
                calls += self._tell(self._shouts.popleft())
            calls += self._logged(self._game.finish(self.now, self.now))
            if self._log:
                self._log.end_footage(self.now)
            return calls

    def close(self) -> None:
        """Lets go of the models and the log. A game that was not finished can be resumed."""
        with self._lock:
            if not self._closed:
                self._closed = True
                self._watcher.close()
                if self._log:
                    self._log.close()

    @property
    def state(self) -> GameState:
        with self._lock:
            return self._game.state

    @property
    def revision(self) -> int:
        """Goes up whenever `state`, `calls` or `history` may have changed."""
        return self._game.revision

    @property
    def calls(self) -> list[Call]:
        """The calls that stand, after every correction so far."""
        with self._lock:
            return list(self._game.calls)

    def history(self, count: int | None = None) -> list[Sighting]:
        """The last `count` sightings, or all of them, as corrected. The `t` of each is a correction's `target`."""
        with self._lock:
            return self._game.history(count)

    def as_log(self) -> GameLog:
        """The game so far, as reading its log would give it, whether or not one is kept."""
        with self._lock:
            return GameLog(self.setup, self._game.observations, last_t=self.now, footage_ends_t=self.now)

    def state_at(self, t: float) -> GameState:
        """The game as it stood then, with every correction so far."""
        with self._lock:
            return self._game.state_at(t)

    @property
    def slaps_as_seen(self) -> list[Slap]:
        """As vision reported them, whatever the table has said of them since."""
        with self._lock:
            return self._game.slaps_as_seen

    @property
    def gaps(self) -> list[Gap]:
        with self._lock:
            return self._game.gaps

    @property
    def undoable(self) -> dict[int, Undoable]:
        """The corrections in force, oldest first. Each has a number that no other ever gets."""
        with self._lock:
            return self._game.undoable

    @property
    def faces_played(self) -> list[str]:
        """The labels of the cards that stand, before any mark."""
        with self._lock:
            return self._game.faces_played

    @property
    def untold_faces(self) -> list[str]:
        """The faces that nobody has marked yet, in the order in which they first showed."""
        with self._lock:
            return self._game.untold_faces

    @property
    def labels(self) -> list[Label]:
        """What the table has shown of vision's confidences."""
        with self._lock:
            return list(self._game.labels)

    @property
    def log_problem(self) -> str | None:
        """Why the log is no longer being written, if it is not."""
        return self._log.problem if self._log else None

    @property
    def view(self) -> View:
        return self._watcher.view

    def pop_finishes(self) -> list[PhotoFinish]:
        """The evidence for the slaps that were judged since the last time. Call it on the thread of `see`."""
        return self._watcher.pop_finishes()

    def _seats(self) -> tuple[Seat, ...]:
        return tuple(Seat(player.name, player.clock) for player in self._game.state.players)

    def _catch_up(self, past: GameLog, finished: bool) -> None:
        """Logs any call that the crash kept from being logged."""
        self._game.advance(self.now)
        if finished:
            self._game.finish(past.footage_ends_t)
        logged = Counter(identity(call) for call in past.calls)
        for call in self._game.calls:
            logged[identity(call)] -= 1
            if logged[identity(call)] < 0:
                self._write(call)
        if not self.setup.seats and len(seats := self._seats()) > 1:
            self._new_seats = seats

    def _horizon(self) -> float:
        horizon = min(self._watcher.horizon, self.now)
        if self._listener and self._game.awaits_shout:
            return min(horizon, max(self._listener.horizon, self.now - MAX_LISTENER_LAG_S))
        return horizon

    def _advance(self, horizon: float) -> list[Call]:
        calls: list[Call] = []
        while self._shouts and (self._shouts[0].t <= horizon or self._game.awaits_shout):
            calls += self._tell(self._shouts.popleft())
        waited = self._game.advance(horizon, self.now)
        return calls + self._logged(waited) if waited else calls

    def _note(self, shouts: Iterable[Shout]) -> None:
        for shout in shouts:
            self._shouts.append(Shout(_rounded(shout.t), shout.player))
            self._write(self._shouts[-1])

    def _tell_seen(self, seen: Iterable[Seen]) -> list[Call]:
        calls, revision = [], list[Seen]()
        for raw in seen:
            if isinstance(raw, Card) and raw.t <= self._first_t:
                # What lies on the pile when a game is resumed has been counted already.
                if self._resumed_in_play:
                    continue
                raw = replace(raw, t=0.0)
            observation = checked(_tidy(raw))
            assert isinstance(observation, Seen)
            while self._shouts and self._shouts[0].t <= observation.t:
                calls += self._tell(self._shouts.popleft())
            self._write(observation)
            if revision or isinstance(observation, Retract):
                revision.append(observation)
            else:
                calls += self._tell(observation)
        return calls + self._logged(self._game.revise(revision, self.now)) if revision else calls

    def _tell(self, observation: Observation) -> list[Call]:
        return self._logged(self._game.tell(observation, self.now))

    def _logged(self, calls: list[Call]) -> list[Call]:
        for call in self._game.pop_withdrawn():
            if self._log:
                self._log.withdraw(call)
        for call in calls:
            self._write(call)
        return calls

    def _write(self, thing: Observation | Call) -> None:
        if self._log:
            self._log.write(thing)


def _rounded(value: float) -> float:
    return max(0.0, round(float(value), _DIGITS))


def _tidy(seen: Seen) -> Seen:
    """Plain floats, with no more digits than they deserve. A confidence is rounded down, so that it gains nothing."""
    values: dict[str, Any] = {}
    for name, value in vars(seen).items():
        if name in ("t", "target"):
            values[name] = _rounded(value)
        elif name == "clock":
            values[name] = _rounded(value % 12)
        elif name == "margin_ms" and value is not None:
            values[name] = round(value) if math.isfinite(value) else None
        elif name in ("lags_ms", "spreads_ms"):
            values[name] = tuple(round(each) for each in value)
        elif name.endswith("confidence") and value is not None:
            values[name] = math.floor(value * 10**_DIGITS + 1e-9) / 10**_DIGITS
    return replace(seen, **values)


def _make_watcher(faces: Faces | None, seats: tuple[Seat, ...] | None) -> WatcherLike:
    from referee.cards.deck.faces import Faces
    from referee.vision.watcher import Watcher

    return Watcher(Faces(None) if faces is None else faces, seats)


def _make_listener(seats: tuple[Seat, ...]) -> ListenerLike:
    from referee.sound.listener import Listener
    from referee.sound.taught import speakers_at_table

    return Listener(speakers=speakers_at_table(seat.name for seat in seats))
