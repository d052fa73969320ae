"""The game at one moment, and the steps that flips, slaps and corrections all end in: awards, outs and the win."""

from dataclasses import dataclass, field

from referee.rules.calls import Call
from referee.rules.play.pile import Pile
from referee.rules.play.table import Table
from referee.rules.setup import Setup
from referee.rules.state import Question
from referee.rules.wording import call_speech, call_text

# How long the pile stays open once a Muncher is paid, pattern or not, so that silence gives nothing away.
MUNCH_WAIT_S = 2.0


@dataclass
class Debt:
    """A Muncher's count. `closes_s` is set once there is no more to pay.

    A count that is `doubted` may have been paid further or less far than we think, so only the table ends it.
    """

    player: str | None
    ower: str | None
    count: int
    owed: int
    closes_s: float | None = None
    doubted: bool = False


@dataclass
class Awarded:
    """The pile has gone to `player`, and nobody has led yet."""

    player: str
    cards: int
    taken: bool = False
    # Offenders whose penalty was counted with the pile, and may still be on its way there.
    late_payers: list[str] = field(default_factory=list)


@dataclass
class Disputed:
    """Whoever takes the pile has it. Once it is `gone` with no taker seen, whoever leads has it."""

    since_s: float
    question: Question | None
    gone: bool = False
    suspect: str | None = None  # whose slap it was, in case the table makes them pay for it


@dataclass
class AwaitingShout:
    """`player` was first on a Thief at `t`; None in a tie. If the pile is `gone`, `taker` did not wait for the call."""

    t: float
    since_s: float
    player: str | None
    touches_s: dict[str, float]  # of the hands that count, in their order
    gone: bool = False
    taker: str | None = None


class Position:
    """Times named `_s` are on the clock of play, which stops during a pause. A `t` is on the camera's."""

    def __init__(self, setup: Setup) -> None:
        self.rules = setup.rules
        self.listening = setup.listening
        self.stacks = setup.stacks
        self.table = Table(setup.seats)
        self.table.deal(setup.rules.deck_cards, setup.stacks)
        self.contested = len(setup.seats) > 1  # the only seat found so far has beaten nobody
        self.pile = Pile()
        self.t = 0.0
        self.paused_t: float | None = None
        self.stopped_s = 0.0
        self.started_s: float | None = None
        self.due: str | None = None
        self.due_is_guess = False  # nobody was seen to start
        self.previous: str | None = None  # whose flip made `due` the next to play
        self.last_out_of_turn: str | None = None
        self.next_flip_excused = False  # after an overrule, the table may have played on as it was first called
        self.passed_over: tuple[str, ...] = ()  # who has been skipped once since they last flipped
        self.debt: Debt | None = None
        self.penalties: list[str] = []
        self.claim: Awarded | Disputed | AwaitingShout | None = None
        self.shouters: dict[str | None, float] = {}  # when each first shouted since the top card landed, in order
        self.grace_ends_s = -1.0
        self.quiet_since_s: float | None = None  # None once the coach has said whose turn it is
        self.pattern_named = False
        self.counts_doubted = False  # play went on while the camera was lost, and nobody has set a count since
        self.count_asked = False  # by those counts the game is over
        self.time_up = False
        self.winners: tuple[str, ...] = ()
        self.said: list[Call] = []

    @property
    def now_s(self) -> float:
        # Rounded, so that a hand at exactly the end of a wait is on time whatever the floats do.
        return round((self.t if self.paused_t is None else self.paused_t) - self.stopped_s, 6)

    @property
    def next_to_lay(self) -> str | None:
        """Whose card should land next: an offender's comes before the next turn."""
        return self.penalties[0] if self.penalties else self.due

    def say(
        self, call: str, player: str | None = None, number: int = 0, *, t: float | None = None, pattern: str = ""
    ) -> None:
        """Makes a call about what happened at `t`, or else now."""
        count = number if call in ("muncher", "countdown") else None
        text = call_text(call, player, number, pattern)
        speech = call_speech(call, player, number, pattern, full=self.rules.full_calls)
        self.said.append(Call(self.t if t is None else t, call, player, self.t, text, count, speech=speech))

    def lose_sight(self, *, of_the_top: bool) -> None:
        """A card may have gone unseen just now. If that is likely, we no longer know what is `of_the_top`."""
        if self.started_s is None:
            return
        self.pile.doubt()
        if of_the_top:
            self.pile.forget(self.now_s)
            self.previous = None
            if self.debt:
                self.debt.doubted = True

    def put_back_in(self, name: str) -> None:
        if self.table[name].out:
            self.table[name].out = False
            if not self.counts_doubted:
                self.say("back_in", name)
            if not self.time_up:
                self.winners = ()

    def slide_under(self, offender: str) -> None:
        """A penalty card goes to the bottom of the pile."""
        if self.table[offender].cards:
            self.table[offender].cards -= 1
            self.pile.cards += 1

    def slide_penalties_under(self) -> None:
        for offender in self.penalties:
            self.slide_under(offender)
        self.penalties = []

    def award(self, name: str, call: str, *, t: float | None = None, taken: bool = False) -> None:
        """Gives the pile to a player, who then leads. A pile that was already awarded changes hands."""
        late_payers = [offender for offender in self.penalties if offender != name and call == "munched"]
        self.slide_penalties_under()
        cards = self.pile.cards
        if isinstance(self.claim, Awarded) and self.claim.player in self.table:
            holder = self.table[self.claim.player]
            returned = min(self.claim.cards, holder.cards)
            holder.cards -= returned
            cards += returned
        self.table[name].cards += cards
        self.claim = Awarded(name, cards, taken, late_payers)
        self.pile, self.debt, self.grace_ends_s = Pile(), None, -1.0
        self.due, self.due_is_guess, self.previous = name, False, None
        self.quiet_since_s = self.now_s
        self.say(call, name, cards, t=t)
        if cards:
            self.put_back_in(name)

    def munch(self, *, taken: bool = False) -> None:
        """Ends a Muncher's count in its player's favour."""
        if self.debt and self.debt.player:
            self.award(self.debt.player, "munched", taken=taken)
        self.debt = None

    def put_out(self, name: str) -> None:
        """A player's Muncher and penalties go with them."""
        self.table[name].out = True
        self.penalties = [offender for offender in self.penalties if offender != name]
        if self.debt and self.debt.player == name:
            self.due, self.debt = self.debt.ower, None
        if not self.counts_doubted:
            self.say("out", name)

    def settle(self) -> None:
        """Draws the consequences of the counts: a count that cannot be paid, who is out, who has won, who is next."""
        if self.time_up:
            most = max((player.cards for player in self.table.players.values()), default=0)
            self._declare(tuple(player.name for player in self.table.players.values() if player.cards == most))
            return
        if self.started_s is None:
            return
        debt = self.debt
        if debt and debt.closes_s is None and (not debt.owed or (debt.ower and not self.table[debt.ower].cards)):
            debt.closes_s, self.due = self.now_s + MUNCH_WAIT_S, debt.player
        if not (debt and debt.closes_s is not None) and not isinstance(self.claim, Disputed | AwaitingShout):
            self._put_out_the_empty()
        still_in = self.table.still_in()
        self._declare((still_in[0].name,) if len(still_in) == 1 and self.contested else ())
        if self.winners:
            self.debt, self.penalties, self.due = None, [], self.winners[0]
        elif self.due and not self.table[self.due].cards and not self.debt:
            self.due = self.table.after(self.due)

    def _put_out_the_empty(self) -> None:
        top_player = self.pile.seen[0].player if self.pile.seen else None
        empty = [player.name for player in self.table.still_in() if not player.cards]
        # If everybody has run out, the one who held a card longest is left.
        for name in sorted(empty, key=lambda name: name == top_player):
            may_munch = self.debt is not None and self.debt.player == name
            may_slap = name == top_player and self.pile.might_be_good(self.rules)
            if not may_munch and not may_slap and len(self.table.still_in()) > 1:
                self.put_out(name)

    def _declare(self, winners: tuple[str, ...]) -> None:
        if winners and winners != self.winners and self.counts_doubted:
            if not self.count_asked:
                self.say("lost_count")
            self.count_asked = True
            return
        self.count_asked = False
        if winners and winners != self.winners:
            if len(winners) == 1:
                self.say("win", winners[0])
            else:
                self.say("draw")
        self.winners = winners
