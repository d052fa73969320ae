"""Plays a game: decides who does what, has the scene act it out, and keeps the truth."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from referee.log.lines import line_of
from referee.rules.labels import THIEF
from referee.rules.observations import Card, Sighting, Slap, Take
from referee.training.sim.film.decks import MUNCHERS
from referee.training.sim.plan import gestures, handling, slaps
from referee.training.sim.plan.exact_rules import ExactRules
from referee.training.sim.plan.people import SMALL_SIZE, Hand
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.plan.scene import PITCH, Act, Player, Scene

_Item = TypeVar("_Item")
_MOST_UNDERCUT_MARGIN_S = 0.09
_LATE_UNDER_MARGINS_S = (0.08, 0.15)
_QUICK_SLAP_S = 0.35
_TALL_PILE_CARDS = 15
_OWN_REACTION_S = (0.26, 0.55)
_FIDGETS = 0.07
_CLOSEST_CARDS_S, _QUICKEST_FLIP_S = 0.26, 0.45


class Director:
    """`foods` are what a rigged deck draws from. With none, each card is the one on top of its stack."""

    def __init__(self, scene: Scene, recipe: Recipe, foods: Sequence[str]) -> None:
        self.scene = scene
        self.rules = ExactRules(scene.players, next(iter(scene.players)), None)
        self.slaps = 0
        self._rng, self._habits, self._styles = scene.rng, recipe.habits, recipe.styles
        self._foods, self._hurry_s = foods, recipe.seconds
        self._games: list[ExactRules] = []
        self._began_t = 0.0
        self._favourite: str | None = None
        self._lines: list[dict[str, Any]] = []
        self._lingering: str | None = None  # who has just laid a card by hand, with nothing since
        self._gestures: Counter[str] = Counter()
        self._card_t = 0.0
        self._card_tags: list[str] = []
        self._next_tags: list[str] = []
        self._flip_styles = {name: self._any(recipe.styles.flips) for name in scene.players}
        self._paces = {name: recipe.habits.pace * self._rng.uniform(*recipe.habits.tempo) for name in scene.players}

    def truth(self) -> list[dict[str, Any]]:
        """Every line after the setup, in order of time."""
        lines = [*self._lines, *(call for game in self._games for call in game.calls), *self.scene.marks]
        return sorted(lines, key=lambda line: line["t"])

    def begin(self, starter: str, favourite: str | None = None) -> None:
        """A game starts from the stacks and the pile as they are."""
        left_over = self.scene.pile[-1].label if self.scene.pile else None
        self.rules = ExactRules(self.scene.players, starter, left_over)
        self._games.append(self.rules)
        self._began_t, self._favourite, self._lingering = self.scene.t, favourite, None
        if left_over and self.scene.pile[-1].from_t < 0:
            self._note(Card(0.0, left_over, None))

    def turn(self) -> None:
        """One card, and whatever comes of it."""
        habits, scene, rules = self._habits, self.scene, self.rules
        flipper = rules.due
        self.flip(flipper)
        if rules.pattern and (rules.gatherer or not self._odds(habits.missed)):
            self._contest(self._slappers(good=True), flipper)
        elif rules.gatherer:
            self.gather(rules.gatherer)
        elif not rules.pattern and not rules.winner:
            if self._odds(habits.slips) and len(scene.pile) > 1:
                self._contest(self._slappers(good=False), flipper)
            else:
                self._maybe_gesture()

    def flip(self, name: str, label: str | None = None) -> None:
        scene, habits, player = self.scene, self._habits, self.scene.players[name]
        top = player.stack.labels.popleft()
        label = label or (self._rigged_label() if self._foods else top)
        in_hand = self._lingering == name and self._odds(habits.two_in_hand)
        style = self._flip_styles[name] if self._odds(0.7) else self._any(self._styles.flips)
        style = "place" if in_hand else style
        landing = "square" if self._odds(habits.square) else "beside" if self._odds(habits.beside) else "loose"
        # A push would outlast the wait for slaps at the end of a Muncher's count.
        landing = "miss" if scene.pile and not self.rules.debt and self._odds(habits.miss) else landing
        gestures.fidget(scene, scene.t, _FIDGETS)
        pace = self._paces[name]
        if in_hand:
            piece, t = handling.keep_in_hand(scene, player, label)
        else:
            start_t = max(scene.t, self._card_t + _CLOSEST_CARDS_S - _QUICKEST_FLIP_S * pace)
            piece, t = handling.pick_up(scene, player, label, start_t, pace)
        facts = {
            "same_food": bool(scene.pile) and scene.pile[-1].label == label,
            landing: landing != "loose" and bool(scene.pile),
            "tall_pile": len(scene.pile) >= _TALL_PILE_CARDS,
            "held_stack": player.other.holds_stack,
            "two_in_hand": in_hand,
            "sideways": piece.track.last[PITCH] == 0,
        }
        self._card_tags, self._next_tags = [tag for tag, holds in facts.items() if holds] + self._next_tags, []
        self._card_t = handling.flip(scene, player, piece, t, style, landing, pace, habits)
        scene.acts.append(Act("card", self._card_t, player.main, piece.track.last[:2]))
        t, until, calls_before = round(float(self._card_t), 3), {}, len(self.rules.calls)
        if landing == "miss":
            self._card_t = handling.push_on(scene, player, self._card_t)
            until = {"until": round(float(self._card_t), 3)}
        self._note(Card(t, label, name), style=style, tags=self._card_tags, **until)
        self.rules.card(t, name, label)
        for call in (calls := self.rules.calls[calls_before:]):
            call.update(until)
        self._lingering = None if until or style in ("toss", "throw", "let-fall") else name
        scene.t = self._card_t + self._rng.uniform(0.15, 0.6) * habits.pace**2 + habits.pause_s * bool(calls)
        if not until and self._odds(habits.brisk):
            scene.t = self._card_t - self._rng.uniform(0, 0.5)
            self._next_tags.append("brisk")

    def gesture(self, kind: str, name: str) -> None:
        scene, self._lingering = self.scene, None
        start_t = self._card_t + (self._rng.uniform(0.15, 0.4) if kind == "flinch" else 0.4)
        scene.t = max(scene.t, gestures.GESTURES[kind](scene, scene.players[name], start_t))
        self._next_tags.append(f"after_{kind}")

    def slap(
        self,
        names: list[str],
        kind: str | None = None,
        margin_s: float | None = None,
        reaction_s: float | None = None,
        own: str | None = None,
    ) -> None:
        """The hands land in the order of `names`, as a `heap`, an `undercut`, `late_under` or `side_by_side`.

        No margin is a tie. `own` slaps with the hand that laid the card.
        """
        scene, rng, habits = self.scene, self._rng, self._habits
        kind, self._lingering = kind or self._kind_of_slap(len(names)), None
        strikes = self._strikes(names[:2] if kind == "side_by_side" else names, kind, margin_s, own)
        if stays := any(strike.hand.person.name == own for strike in strikes):
            handling.stay_over_pile(scene, scene.players[str(own)].main)
        reaction_s = reaction_s or rng.uniform(*habits.reaction_s)
        t = slaps.slap(scene, strikes, self._card_t, reaction_s, kind)
        scatters, is_good = self._odds(habits.scatter), bool(self.rules.pattern)
        slaps.jolt(scene, strikes[0], t, scatters)
        due, snatches = self.rules.due, is_good and self._odds(habits.snatch)
        taps = not snatches and self._odds(habits.tap)
        if due not in names and scene.players[due].stack.labels and self._odds(habits.false_start):
            handling.false_start(scene, scene.players[due], max(t - rng.uniform(0.3, 0.7), self._card_t))
        self._note_slap(strikes, t, kind, scatter=scatters, tap=taps, snatch=snatches, own_slap=stays)
        hands = [strike.hand for strike in strikes]
        if snatches:
            slaps.withdraw(scene, hands[1:], max(hand.free_t for hand in hands) + rng.uniform(0, 0.2))
            self._take(names[0], hands[0], t + rng.uniform(0.06, 0.25), "snatch")
            return
        if taps:
            tapping = [strike for strike in strikes if strike is strikes[0] or self._odds(0.6)]
            for strike in tapping:
                slaps.rebound(scene, strike.hand, t + strike.lag_s)
            hands = [strike.hand for strike in strikes if strike not in tapping]
        t = max(strike.hand.free_t for strike in strikes) + rng.uniform(0.12, 0.4) * habits.pace + habits.pause_s / 2
        if is_good and not taps and len({hand.person for hand in hands[:2]}) > 1 and self._odds(habits.tug):
            t = gestures.tug(scene, hands[:2], slaps.withdraw(scene, hands[2:], t))
            hands = hands[:2]
        proves = self._odds(habits.proof) and len(scene.pile) > 1
        if is_good and not taps and not proves and not self._odds(habits.lets_go):
            self._take(names[0], hands[0], slaps.withdraw(scene, hands[1:], t))
            return
        t = slaps.withdraw(scene, hands, t)
        if proves:
            t = gestures.spread(scene, scene.players[names[0]], t)
        if is_good:
            self._take(names[0], scene.players[names[0]].main, t + rng.uniform(0.25, 0.7))
        else:
            scene.t = t + rng.uniform(0.2, 0.6) + habits.pause_s
            self._next_tags.append("after_scatter" if scatters else "after_slip")

    def gather(self, name: str) -> None:
        """The Muncher's player takes the pile, before the wait for slaps is over or after it."""
        hand = self.scene.players[name].main
        self._take(name, hand, max(self._card_t + self._rng.uniform(0.6, 1.9) + self._habits.pause_s, hand.free_t))

    def _contest(self, names: list[str], flipper: str) -> None:
        """A slap, with what leads up to it."""
        habits, rules = self._habits, self.rules
        may_slap = flipper not in rules.out and (rules.pattern or self.scene.players[flipper].stack.labels)
        if self._lingering and may_slap and self._odds(habits.own_slap):
            if flipper not in names:
                names.insert(int(names[0] == self._favourite or self._odds(0.5)), flipper)
            self.slap(names, reaction_s=self._rng.uniform(*_OWN_REACTION_S), own=flipper)
        elif rules.pattern and not rules.gatherer and self._odds(habits.hover_first):
            hovering = self.scene.players[self._any([*names, *(player.name for player in self._with_cards())])]
            gestures.hover(self.scene, hovering, self._card_t + self._rng.uniform(0, 0.3))
            self.slap(names, reaction_s=hovering.main.free_t - self._card_t + self._rng.uniform(0.25, 0.9))
        else:
            self.slap(names)

    def _maybe_gesture(self) -> None:
        """Of those that the dice allow, the one seen least, so that a short clip has every kind."""
        kinds = [kind for kind, odds in self._habits.gestures.items() if self._odds(odds)]
        kinds = [kind for kind in kinds if kind not in ("tidy", "spread") or len(self.scene.pile) > 2]
        if kinds:
            kind = min(kinds, key=self._gestures.__getitem__)
            self._gestures[kind] += 1
            self.gesture(kind, self._any(self._with_cards()).name)

    def _take(self, name: str, hand: Hand, t: float, style: str | None = None) -> None:
        scene, style, spot = self.scene, style or self._any(self._styles.takes), self.scene.pile_spot
        left_t, t = handling.take(scene, scene.players[name], hand, t, style, self._habits.pace)
        scene.acts.append(Act("take", left_t, hand, spot))
        self._note(Take(round(float(left_t), 3), name), style=style)
        self.rules.take(round(float(left_t), 3), name)
        self._lingering = None
        scene.t = t + self._rng.uniform(0, 0.25) * self._habits.pace**2 + self._habits.pause_s

    def _note(self, sighting: Sighting, **extra: object) -> None:
        self._lines.append(line_of(sighting) | extra)

    def _note_slap(self, strikes: list[slaps.Strike], t: float, kind: str, **how: bool) -> None:
        first, people = strikes[0], list(dict.fromkeys(strike.hand.person for strike in strikes))
        lags_ms = tuple(round(1000 * min(s.lag_s for s in strikes if s.hand.person is each), 1) for each in people)
        margin_ms = lags_ms[1] if len(people) > 1 else None
        facts = {
            kind: len(people) > 1,
            "alone": len(people) == 1,
            "three_hands": len(people) == 3,
            "crowd": len(people) > 3,
            "both": len(strikes) > len(people),
            **how,
            "ready": first.hand.ready_m is not None,
            "quick_slap": t - self._card_t < _QUICK_SLAP_S,
            "left_hand": first.hand.left,
            "small_hand": people[0].size < SMALL_SIZE,
            "long_sleeve": people[0].sleeve == "long",
        }
        if facts["quick_slap"]:
            self._card_tags.append("quick_slap")
        self.slaps += 1
        t, winner = round(float(t), 3), None if margin_ms == 0 else people[0].name
        self.rules.slap(t, winner)
        self._note(
            Slap(t, winner, tuple(person.name for person in people), margin_ms, lags_ms=lags_ms),
            undercut=kind == "undercut",
            styles=[strike.style for strike in strikes],
            skin=people[0].skin,
            tags=[tag for tag, holds in facts.items() if holds],
        )

    def _kind_of_slap(self, hands: int) -> str:
        if hands == 2 and self._maybe(self._habits.late_under):
            return "late_under"
        undercut, side_by_side = self._habits.undercut, self._habits.side_by_side
        odds = (undercut, side_by_side, 1 - undercut - side_by_side)
        return str(self._rng.choice(["undercut", "side_by_side", "heap"], p=odds)) if 1 < hands < 4 else "heap"

    def _strikes(self, names: list[str], kind: str, margin_s: float | None, own: str | None) -> list[slaps.Strike]:
        margin_s = self._margin_s(kind) if margin_s is None else margin_s
        lags_s = (0.0, margin_s, *(margin_s + self._rng.uniform(0.02, 0.18, len(names)).cumsum()))
        strikes = []
        for index, (name, lag_s) in enumerate(zip(names, lags_s, strict=False)):
            player = self.scene.players[name]
            is_busy = player.main.free_t > self._card_t + self._habits.reaction_s[0] - 0.2
            other_odds = 0.9 if player.other.ready_m is not None else 0.5 if is_busy else self._habits.other_hand
            uses_other = not player.other.holds_stack and self._habits.other_hand > 0 and self._odds(other_odds)
            hands = [player.other, player.main] if uses_other and name != own else [player.main, player.other]
            style = ("under", "over")[index] if kind == "undercut" and index < 2 else self._any(self._styles.slaps)
            style = "under" if kind == "late_under" and index else style
            shape = self._any(("cupped", "claw", "fist")) if self._maybe(self._habits.curled) else "flat"
            # Hands side by side have only their fingers on the pile, so a skid would touch the table short of it.
            style = "dart" if (kind, style) == ("side_by_side", "skid") else style
            if name == own:  # It is there already, and can only come down.
                style = self._any(("arc", "pat", "soft"))
            strikes.append(slaps.Strike(hands[0], style, lag_s, shape))
            if kind == "heap" and not player.other.holds_stack and self._odds(self._habits.both):
                strikes.append(slaps.Strike(hands[1], style, lag_s + self._rng.uniform(0.005, 0.1)))
        return sorted(strikes, key=lambda strike: strike.lag_s)

    def _margin_s(self, kind: str) -> float:
        if kind == "side_by_side" and self._maybe(self._habits.dead_heat):
            return 0.0
        least_s, most_s = _LATE_UNDER_MARGINS_S if kind == "late_under" else self._habits.margins_s
        most_s = min(most_s, _MOST_UNDERCUT_MARGIN_S) if kind == "undercut" else most_s
        return round(float(np.exp(self._rng.uniform(np.log(least_s), np.log(most_s)))), 4)

    def _slappers(self, good: bool) -> list[str]:
        """In a rigged game those who are short of cards win more, which keeps everybody in."""
        habits, out, favourite = self._habits, self.rules.out, self._favourite
        able = [player for player in self.scene.players.values() if player.name not in out]
        able = able if good else self._with_cards()
        count = min(1 + self._rng.choice(3, p=habits.hands if good else (0.7, 0.3, 0)), len(able))
        count = len(able) if good and self._odds(habits.crowd) else count
        weights = np.array([(len(player.stack.labels) + 1.0) ** -(good and bool(self._foods)) for player in able])
        names = [able[index].name for index in self._rng.choice(len(able), count, False, weights / weights.sum())]
        favour = np.interp(self.scene.t - self._began_t, (0, self._hurry_s), (habits.favourite, 1))
        if good and favourite and favourite not in out and self._odds(float(favour)):
            names = [favourite, *(name for name in names if name != favourite)][:count]
        return names

    def _rigged_label(self) -> str:
        habits, top = self._habits, [piece.label for piece in self.scene.pile[:-3:-1]]
        if len(self.scene.pile) >= habits.least_pile:
            if self._odds(habits.munchers):
                return self._any(MUNCHERS)
            depth = self._rng.choice(3, p=habits.pattern_mix)
            if self._odds(habits.patterns):
                if depth == 2:
                    return THIEF
                if depth < len(top) and top[depth] in self._foods:
                    return top[depth]
        return self._any([food for food in self._foods if food not in top])

    def _with_cards(self) -> list[Player]:
        return [player for player in self.scene.players.values() if player.stack.labels]

    def _odds(self, odds: float) -> bool:
        return bool(self._rng.random() < odds)

    def _maybe(self, odds: float) -> bool:
        """Throws no dice for a habit that the table lacks, so that its game is the same as without the habit."""
        return odds > 0 and self._odds(odds)

    def _any(self, items: Sequence[_Item]) -> _Item:
        return items[int(self._rng.integers(len(items)))]
