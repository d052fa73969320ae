"""The game at one time, and the steps that flips, slaps and corrections share: awards, and a Muncher's count."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from referee.rules.calls import Call
from referee.rules.counts.belief import Belief
from referee.rules.counts.guess import Guess
from referee.rules.counts.piles import after_munch
from referee.rules.doubt import AGREED
from referee.rules.house import amount_for
from referee.rules.labels import THIEF
from referee.rules.learning.faces import FaceGuesses
from referee.rules.learning.outcomes import Outcomes
from referee.rules.learning.self_check import SelfCheck
from referee.rules.observations import Calibration, Card, Weighed
from referee.rules.play.pile import Pile
from referee.rules.play.table import Player, Table
from referee.rules.setup import Setup
from referee.rules.state import Question, Result
from referee.rules.turns import GATHERING_S
from referee.rules.wording import call_speech, call_text

# How long the pile stays open once a Muncher is paid, pattern or not, so that silence gives nothing away.
MUNCH_WAIT_S = 2.0


@dataclass
class Debt:
    """A Muncher's count, as the likeliest guess has it. `closes_s` is set once there is no more to pay.

    A count that is `doubted` may have been paid further or less far than we think, so only the table ends it.
    """

    player: str
    ower: str | None
    count: int
    owed: int
    closes_s: float | None = None
    doubted: bool = False


@dataclass
class Awarded:
    """The pile has gone to `player`, and nobody has led yet."""

    player: str
    taken: bool = False
    # Offenders whose penalty was counted with the pile, and may still be on its way there.
    late_payers: list[str] = field(default_factory=list)


@dataclass
class Disputed:
    """Whoever takes the pile has it. Once it is `gone` with no taker seen, whoever leads has it."""

    since_s: float
    question: Question | None
    gone: bool = False
    slapped: bool = True


@dataclass
class AwaitingShout:
    """`player` was first on a Thief at `t`; None in a tie. If the pile is `gone`, `taker` did not wait for the call."""

    t: float
    since_s: float
    player: str | None
    touches_s: dict[str, float]  # of the hands that count, in their order, each less its head start
    head_starts_s: dict[str, float]
    without_head_starts: "AwaitingShout | None" = None  # the same race, to tell whether they decided it
    gone: bool = False
    taker: str | None = None


class Position:
    """Times named `_s` are on the clock of play, which stops during a pause. A `t` is on the camera's."""

    def __init__(self, setup: Setup, *, seats_given: bool = True, self_check: bool = True) -> None:
        self.rules = setup.rules
        self.listening = setup.listening
        self.stacks = setup.stacks
        self.table = Table(setup.seats, setup.colours)
        self.contested = len(setup.seats) > 1  # the only seat found so far has beaten nobody
        self.seats_known = seats_given  # found seats are all known once play has come round
        self.stack_clocks: tuple[float, ...] = ()  # or once each stack of the deal has a player
        self.followed: set[str] = set()  # whose neighbour has been seen to play after them
        self.t = 0.0
        self.paused_t: float | None = None
        self.stopped_s = 0.0
        self.earlier: tuple[Result, ...] = ()
        self.untold_explained = False  # the table has heard that a slap on an untold face is its own to settle
        self.said: list[Call] = []
        self.check = SelfCheck(active=self_check)
        self.outcomes, self.faces = Outcomes(self.check), FaceGuesses()
        self.learnt: dict[Weighed, Calibration] = {}
        self.begin_game()

    def begin_game(self) -> None:
        table = self.table
        table.players = {name: Player(name, each.clock, each.number) for name, each in table.players.items()}
        self.pile = Pile()
        self.deal()
        self.lose_track()
        self.started_s: float | None = None
        self.last_card: Card | None = None
        self.starter: str | None = None
        self.seen_t = self.t  # when the table was last seen to play
        self.still_since_s = self.now_s  # from when on a table that plays on would have laid a card
        self.out_of_turn: tuple[str, float] | None = None  # who and when, until the next card bears it out
        self.next_flip_excused = False  # after an overrule, the table may have played on as it was first called
        self.debt: Debt | None = None
        self.claim: Awarded | Disputed | AwaitingShout | None = None
        self.shouters: dict[str | None, float] = {}  # when each first shouted since the top card landed, in order
        self.grace_ends_s = -1.0
        self.quiet_since_s: float | None = None  # None once the coach has said whose turn it is
        self.pattern_named = False
        self.time_up = False
        self.too_close_to_count = False  # time is up, and the counts do not tell who has most
        self.counting = False  # the table is stepping those counts, and has not said that they are right
        self.winners: tuple[str, ...] = ()

    def deal(self) -> None:
        cards = self.table.deal(self.rules.deck_cards, self.stacks or self.rules.starting_stacks(self.table.order))
        self.belief = Belief.dealt(self.table.order, cards, self.stacks or (), munchers=self.rules.munchers)

    @property
    def now_s(self) -> float:
        # Rounded, so that a hand at exactly the end of a wait is on time whatever the floats do.
        return round((self.t if self.paused_t is None else self.paused_t) - self.stopped_s, 6)

    @property
    def best(self) -> Guess:
        """The likeliest guess of those in which nobody who was called out has cards."""
        out = {player.name for player in self.table.players.values() if player.out}
        return next((guess for guess in self.belief.guesses if out <= guess.turns.empty), self.belief.guesses[0])

    @property
    def next_to_lay(self) -> str | None:
        """Whose card should land next, if that is beyond doubt."""
        name = self.best.turns.next_to_lay
        return name if self.seats_known and self.belief.chance(lambda t: t.next_to_lay == name) >= AGREED else None

    @property
    def pattern(self) -> str | None:
        """The call that a slap would certainly earn, if any."""
        return self.pile.pattern(self.rules)

    @property
    def might_be_good(self) -> bool:
        return self.pile.might_be_good(self.rules)

    @property
    def needs_shout(self) -> bool:
        """Whether a slap would win the pile only with a shout."""
        return self.pattern == THIEF and self.listening and self.rules.thief_shout

    @property
    def gatherer(self) -> str | None:
        """The Muncher's player, once there is no more to pay."""
        return self.debt.player if self.debt and self.debt.closes_s is not None else None

    def may_slap(self, name: str) -> bool:
        return not self.table[name].out or self.rules.slap_back_in

    def head_starts_ms(self, names: Iterable[str]) -> dict[str, int]:
        return {name: amount_for(name, self.rules.head_start) for name in names}

    def knows_who_follows(self, name: str) -> bool:
        """Whether no seat that is still to be found can lie between this player and the next."""
        return self.seats_known or name in self.followed

    def say(
        self,
        call: str,
        player: str | None = None,
        number: int = 0,
        *,
        t: float | None = None,
        pattern: str = "",
        head_start: bool = False,
    ) -> None:
        """Makes a call about what happened at `t`, or else now. A humble referee may say less, or nothing."""
        if not (call := self.check.softened(call)):
            return
        player = None if call == "muncher_count" else player
        count = number if call in ("muncher", "muncher_count", "countdown") else None
        text = call_text(call, player, number, pattern, head_start=head_start)
        speech = call_speech(call, player, number, pattern, full=self.rules.full_calls, head_start=head_start)
        t = self.t if t is None else t
        self.said.append(Call(t, call, player, self.t, text, count, speech=speech, head_start=head_start))

    def note_play(self, *, gathering: bool) -> None:
        self.seen_t, self.still_since_s = self.t, self.now_s + (GATHERING_S if gathering else 0.0)

    def lose_sight(self, *, of_the_top: bool) -> None:
        """A card may have gone unseen just now. If that is likely, we no longer know what is `of_the_top`."""
        if self.started_s is None:
            return
        self.pile.doubt()
        self.out_of_turn = None
        if of_the_top:
            self.pile.forget(self.now_s)
            self.lose_track()

    def expect_penalty(self, name: str, *, said: bool) -> None:
        """The next cards show whether it is paid, unless it goes under the pile or among those owed to a Muncher."""
        turns = self.best.turns
        is_owed = turns.offenders == (name,) if said else self.rules.penalty == "top" and self.best.cards[name] > 0
        shows = is_owed and not (turns.due == name and turns.muncher)
        self.outcomes.expect_penalty(name if shows else None, is_due=turns.due == name, said=said)

    def lose_track(self) -> None:
        """What the table does next says nothing of what came before."""
        self.outcomes.lose_sight()
        self.faces.lose_sight()

    def put_back_in(self, name: str) -> None:
        if self.table[name].out:
            self.table[name].out = False
            if self.table[name].told_out:
                self.say("back_in", name)
            if not self.time_up:
                self.winners = ()

    def put_out(self, name: str, *, aloud: bool = True) -> None:
        aloud = aloud and self.check.trusts("turns")
        player = self.table[name]
        player.out, player.told_out = True, aloud
        # With counts in doubt it can take several rounds to be sure, and another may be called out meanwhile.
        player.out_s = self.now_s if self.belief.exact else player.in_s
        if aloud:
            self.say("out", name)

    def award(
        self,
        name: str,
        call: str,
        belief: Belief,
        *,
        t: float | None = None,
        taken: bool = False,
        head_start: bool = False,
    ) -> None:
        """Says that this player has the pile, as `belief` now has it. A pile that was already awarded changes hands."""
        offenders = self.best.turns.offenders
        late_payers = [offender for offender in offenders if offender != name and call == "munched"]
        if self.pile.top_player in self.table.players:
            self.table[self.pile.top_player].note_still_open(self.now_s)
        self.belief = belief
        cards = next((guess.won for guess in belief.guesses if guess.turns.taker == name), self.best.pile)
        self.claim = Awarded(name, taken, late_payers)
        self.pile, self.debt, self.grace_ends_s, self.out_of_turn = Pile(), None, -1.0, None
        self.quiet_since_s = self.now_s
        self.say(call, name, cards, t=t, head_start=head_start)

    def munch(self, *, taken: bool = False, may_be_slapped: bool = False) -> None:
        """Ends a Muncher's count in its player's favour. If they may have won it by a slap, it only says who has it."""
        if self.debt:
            call = "takes" if may_be_slapped else "munched"
            self.award(self.debt.player, call, after_munch(self.belief, self.debt.player), taken=taken)

    def follow_count(self, count: int = 0) -> None:
        """Brings the Muncher's count up to date with the belief. A new Muncher asks for `count`."""
        turns, debt = self.best.turns, self.debt
        if turns.muncher is None or turns.at_most or self.winners or self.time_up or isinstance(self.claim, Awarded):
            self.debt = None
            return
        if count or debt is None or debt.player != turns.muncher:
            debt = Debt(turns.muncher, turns.ower, count or turns.owed, turns.owed)
        agreed = self.belief.chance(
            lambda other: (
                (other.muncher, other.due) == (turns.muncher, turns.due) and (turns.is_paid or other.owed == turns.owed)
            )
        )
        closes_s = (debt.closes_s or self.now_s + MUNCH_WAIT_S) if turns.is_paid else None
        doubted = agreed < AGREED or not (self.check.trusts("munchers") and self.check.trusts("turns"))
        self.debt = replace(debt, ower=turns.ower, owed=turns.owed, closes_s=closes_s, doubted=doubted)
