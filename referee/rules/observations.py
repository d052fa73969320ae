"""Everything that the rules are told: what was seen or heard, and what the table said about it.

`t` is in seconds from the first frame. For a correction it is when the table made it, and `target` is the `t` of the
event that it corrects.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

# Whose hand was first, slip slaps, patterns, Munchers with their counts, and whose turn it is.
CallKind: TypeAlias = Literal["hands", "fines", "patterns", "munchers", "turns"]
# What a confidence is about: that this card landed, that it was a slap, and that this hand was first.
Weighed: TypeAlias = Literal["card", "slap", "first"]


@dataclass(frozen=True)
class Card:
    """A card came to rest on the pile. With no `player` it is the due player's; at `t` 0 it is a left-over.

    `confidence` is the chance that a card with this face landed, and `flipper_confidence` that `player` laid it.
    """

    t: float
    card: str
    player: str | None
    confidence: float | None = None
    flipper_confidence: float | None = None


@dataclass(frozen=True)
class Slap:
    """All the hands of one slap, first touch at `t`. `player` is None when it is too close to call.

    `touch_confidence` is the chance that it was a slap at all, and `confidence` that `player` was then the first.
    `order_confidence` is the chance that each later player in `order` had a hand in it too.
    `lags_ms` says how long after `t` each of `order` came down, and `spreads_ms` is each lag's standard deviation.
    """

    t: float
    player: str | None
    order: tuple[str, ...] = ()
    margin_ms: float | None = None
    confidence: float | None = None
    reason: str = ""
    touch_confidence: float | None = None
    order_confidence: float | None = None
    lags_ms: tuple[float, ...] = ()
    spreads_ms: tuple[float, ...] = ()


@dataclass(frozen=True)
class Take:
    """`player` took the pile. None means that it went, but nobody was seen to take it.

    `confidence` is the chance that it was `player` by the arm alone, whoever had been called.
    """

    t: float
    player: str | None
    confidence: float | None = None


@dataclass(frozen=True)
class Shout:
    """Somebody shouted "Stop Thief!". `player` is None if the voice is unknown."""

    t: float
    player: str | None = None


@dataclass(frozen=True)
class Gap:
    """The pile was not followed for a stretch that ends at `t`. `confidence` is the chance that a card went unseen."""

    t: float
    reason: str = ""
    confidence: float | None = None


@dataclass(frozen=True)
class Deal:
    """A deal was seen, and ended about `t`. Once play has begun, it starts a new game.

    `left_over` is the face on top of the cards that were left over, if they start the pile. `stack_clocks` are
    where its stacks lay, if no seats were given and every stack seems to have been seen.
    """

    t: float
    left_over: str | None = None
    stack_clocks: tuple[float, ...] = ()


@dataclass(frozen=True)
class Stack:
    """`player`'s stack has come into view on the table, or the place where it lay is bare. `t` may be a little late."""

    t: float
    player: str
    present: bool
    confidence: float | None = None


@dataclass(frozen=True)
class Retract:
    """The referee takes back its own observation of this `kind` at `target`."""

    t: float
    target: float
    kind: Literal["card", "slap", "take", "shout", "gap", "deal", "stack", "seat_found"]


@dataclass(frozen=True)
class SeatFound:
    """Vision found a seat that nobody had named. Its player was in the deal."""

    t: float
    player: str
    clock: float


@dataclass(frozen=True)
class Overrule:
    """Changes the call on the slap at `target`, or settles its tie.

    `first`: `player`'s hand was first, and the cards decide what follows. `takes`: `player` takes the pile, whatever
    the cards say. `slip`: `player` pays for a slip slap, whatever the cards say.
    """

    t: float
    target: float
    player: str
    outcome: Literal["first", "takes", "slip"] = "first"


@dataclass(frozen=True)
class NameShouter:
    """Says who shouted "Stop Thief!" first, for the slap at `target`."""

    t: float
    target: float
    player: str


@dataclass(frozen=True)
class FixCard:
    """Gives the card at `target` another face, another flipper, or both. None keeps what was seen."""

    t: float
    target: float
    card: str | None = None
    player: str | None = None


@dataclass(frozen=True)
class FixSlap:
    """`player`'s hand was first in the slap at `target`. It says nothing of who then took the pile."""

    t: float
    target: float
    player: str


@dataclass(frozen=True)
class FixTake:
    """It was `player` who took the pile at `target`."""

    t: float
    target: float
    player: str


@dataclass(frozen=True)
class AddTake:
    """`player` took the pile at `target`, and the camera missed it."""

    t: float
    target: float
    player: str


@dataclass(frozen=True)
class AddCard:
    """A card that the camera missed landed at `target`."""

    t: float
    target: float
    card: str
    player: str | None = None


@dataclass(frozen=True)
class AddSlap:
    """A slap that the camera missed began at `target`, and `player`'s hand was first."""

    t: float
    target: float
    player: str


@dataclass(frozen=True)
class Remove:
    """The event of this `kind` at `target` never happened."""

    t: float
    target: float
    kind: Literal["card", "slap", "take", "shout", "gap", "deal", "stack"]


@dataclass(frozen=True)
class Mark:
    """Every card that was read as `face`, before and after, is a `label`. Marking a face as itself makes it a food."""

    t: float
    face: str
    label: str


@dataclass(frozen=True)
class Undo:
    """Takes back the newest correction that is still in force. Pauses stay, and changes of seat unless `seats`."""

    t: float
    seats: bool = False


@dataclass(frozen=True)
class Award:
    """The table gives `player` the pile now: the one that lies there, or else the one that was just taken.

    What it means depends on when it was said, so the page writes a `FixTake` or an `AddTake`, which name their pile.
    """

    t: float
    player: str


@dataclass(frozen=True)
class FixCount:
    """`player` holds this many cards at `target`, or else now. The difference goes to or comes from the others.

    With `by`, the table only said that they hold so many more than was shown, and that holds if the past changes.
    """

    t: float
    player: str
    cards: int
    by: Literal[-1, 1] | None = None
    target: float | None = None


@dataclass(frozen=True)
class BackIn:
    """`player` was called out, but still has cards."""

    t: float
    player: str


@dataclass(frozen=True)
class SetRule:
    """A house rule changes from now on. `value` is as typed after `--rule NAME=`."""

    t: float
    rule: str
    value: str


@dataclass(frozen=True)
class Pause:
    """Play stops or goes on. While it is stopped, nothing seen counts and no wait runs."""

    t: float
    paused: bool = True


@dataclass(frozen=True)
class Listen:
    """The microphone has gone silent, or hears again. Without it, a Thief goes to the first hand."""

    t: float
    listening: bool


@dataclass(frozen=True)
class Swap:
    """Two players change places, and take their cards with them. If it was `seen`, nobody had to say so."""

    t: float
    player: str
    other: str
    seen: bool | None = None


@dataclass(frozen=True)
class Move:
    """`player` moves to a free place. If it was `seen`, nobody had to say so."""

    t: float
    player: str
    clock: float
    seen: bool | None = None


@dataclass(frozen=True)
class Join:
    """A new player sits down with `cards` from the others: by default an even share. `colour` is as in `Setup`."""

    t: float
    player: str
    clock: float
    cards: int | None = None
    colour: int | None = None


@dataclass(frozen=True)
class Leave:
    """`player` leaves, and their cards are dealt to those who are still in."""

    t: float
    player: str


@dataclass(frozen=True)
class Fine:
    """`player` slides a card under the pile, for a slip slap whose pile they kept. It follows from an `Overrule`."""

    t: float
    player: str


@dataclass(frozen=True)
class WarmUp:
    """How many flips and slaps a warm-up asked for, and how many were seen with the right player.

    `slaps_misnamed` were given to another player. The rest were missed, or too close to call.
    """

    t: float
    flips_asked: int = 0
    flips_seen: int = 0
    slaps_asked: int = 0
    slaps_seen: int = 0
    slaps_misnamed: int = 0


@dataclass(frozen=True)
class Counts:
    """What the table says that players held at `t`, in the order in which it was said.

    It follows from the `FixCount`s with that `target`, and has each player once.
    """

    t: float
    fixes: tuple[FixCount, ...]

    def with_fix(self, fix: FixCount) -> "Counts":
        return Counts(self.t, (*(each for each in self.fixes if each.player != fix.player), fix))


@dataclass(frozen=True)
class TrackRecord:
    """How often this table has found one `kind` of call right and wrong. `doubt` is the log-odds that follow."""

    t: float
    kind: CallKind
    right: int = 0
    wrong: int = 0
    doubt: float = 0.0
    humble: bool = False


@dataclass(frozen=True)
class Calibration:
    """From now on, the log-odds of this `question` are divided by `temperature`, and `offset` is added."""

    t: float
    question: Weighed
    offset: float = 0.0
    temperature: float = 1.0


Sighting: TypeAlias = Card | Slap | Take | Shout
Fix: TypeAlias = Overrule | NameShouter | FixCard | FixSlap | FixTake
Addition: TypeAlias = AddCard | AddSlap | AddTake
Edit: TypeAlias = Fix | Addition | Remove | Mark  # these change the past
Adjustment: TypeAlias = Award | FixCount | BackIn | SetRule  # these hold from their own time on
Seating: TypeAlias = Swap | Move | Join | Leave
Undoable: TypeAlias = Edit | Adjustment | Seating
Correction: TypeAlias = Undoable | Pause | Listen | Undo
Seen: TypeAlias = Card | Slap | Take | Gap | Deal | Stack | Retract | SeatFound | Move | Swap  # all that vision reports
Experience: TypeAlias = WarmUp | TrackRecord | Calibration  # brought to a game from earlier at this table
Observation: TypeAlias = Seen | Shout | Correction | Fine | Counts | Experience


def was_told(observation: Observation) -> bool:
    """Whether it is a correction that vision would not come to by itself."""
    return isinstance(observation, Correction) and not (isinstance(observation, Move | Swap) and observation.seen)
