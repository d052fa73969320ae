"""House rules: the switches that a table can set, and each player's handicaps."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from referee.base.errors import InputError, nearest, quote
from referee.base.language import tr
from referee.rules.rule_parsing import HANDICAPS, read_rule
from referee.rules.seats import name_key, same_name

BOXED_CARDS = 55
EASY_GAME_CARDS = 47  # the boxed deck without its eight Munchers


@dataclass(frozen=True)
class HouseRules:
    """The defaults are the published game. A handicap goes by name, and waits for a player who is not at the table."""

    muncher_pairs: bool = False
    grace_s: float = 0.6
    all_slip_slappers_pay: bool = False
    penalty: Literal["top", "bottom"] = "top"
    slap_back_in: bool = False
    thief_shout: bool = True
    munchers: bool = True
    cards: int | None = None
    minutes: float | None = None
    coach: bool = False
    full_calls: bool = False
    head_start: Mapping[str, int] = field(default_factory=dict)  # in milliseconds
    forgiven_slips: Mapping[str, int] = field(default_factory=dict)
    starting_cards: Mapping[str, int] = field(default_factory=dict)

    @property
    def deck_cards(self) -> int:
        """How many cards are dealt."""
        return self.cards or (BOXED_CARDS if self.munchers else EASY_GAME_CARDS)

    def changed(self, values: Mapping[str, object]) -> "HouseRules":
        """These rules with others set. A value is as typed after `NAME=`, or as JSON gives it.

        A handicap changes only for the players whom it names, and 0 takes it away.
        """
        changes = dict(read_rule(name, value) for name, value in values.items())
        for rule in changes.keys() & HANDICAPS:
            entries = {name_key(entry[0]): entry for entry in (*getattr(self, rule).items(), *changes[rule].items())}
            changes[rule] = {name: amount for name, amount in entries.values() if amount}
        return replace(self, **changes)

    def differences(self) -> dict[str, object]:
        """The rules that are not at their defaults, in the form that `changed` reads."""
        defaults = asdict(HouseRules())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}

    def renamed(self, names: Mapping[str, str]) -> "HouseRules":
        """With the handicaps of these players alone, each under the name that they are mapped to."""
        handicaps: dict[str, Any] = {
            rule: {new: amount for old, new in names.items() if (amount := amount_for(old, getattr(self, rule)))}
            for rule in HANDICAPS
        }
        return replace(self, **handicaps)

    def starting_stacks(self, players: Collection[str]) -> dict[str, int] | None:
        """The cards of those who are dealt a set number. None if that would leave another player with no card."""
        stacks = {name: cards for name in players if (cards := amount_for(name, self.starting_cards))}
        return stacks if sum(stacks.values()) + len(players) - len(stacks) <= self.deck_cards else None

    def check_deal(self, players: Collection[str]) -> None:
        """Raises `InputError` unless each of these players can be dealt a card."""
        if self.deck_cards < len(players):
            raise InputError(
                tr(
                    'The house rule "cards" is {cards}: too few for {players} players.',
                    cards=self.cards,
                    players=len(players),
                )
            )
        if self.starting_stacks(players) is None:
            raise InputError(
                tr(
                    "The starting cards come to {cards}. The deck has only {total}, and every player needs one.",
                    cards=sum(amount_for(name, self.starting_cards) for name in players),
                    total=self.deck_cards,
                )
            )

    def check_names(self, players: Collection[str]) -> None:
        """For rules that were typed for one game, where a handicap for anybody else is a slip."""
        for rule in HANDICAPS:
            for name in getattr(self, rule):
                if not any(same_name(name, player) for player in players):
                    raise InputError(
                        tr(
                            'The house rule "{rule}" names {name}, who is not among the players. The nearest is '
                            '"{nearest}".',
                            rule=rule,
                            name=quote(name),
                            nearest=nearest(name, players) or "",
                        )
                    )


def amount_for(player: str, handicap: Mapping[str, int]) -> int:
    """However the name was typed. It is 0 for a player who has no such handicap."""
    return next((amount for name, amount in handicap.items() if same_name(name, player)), 0)
