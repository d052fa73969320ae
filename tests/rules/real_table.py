"""Whole games with 55 actual cards, played by a table that knows nothing of the referee, and spoilt copies of them."""

import random
from collections import deque
from dataclasses import replace

from referee.rules.observations import Card, Deal, Gap, Slap, Stack, Take

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
FOODS = tuple(f"food{number}" for number in range(11))
DECK = (*FOODS * 4, *["thief"] * 3, *(f"muncher-{number % 3 + 1}" for number in range(8)))
FACES = tuple(dict.fromkeys(DECK))


class RealTable:
    """`seen` is what a perfect camera would report, and `calls` what a perfect referee would say: (t, call, player).

    `stacks_seen` has the times at which a stack went or came back. Children hesitate, and now and then all stop.
    """

    def __init__(self, seed, players=None, deck=DECK):
        self.chance = chance = random.Random(seed)
        cards = chance.sample(deck, len(deck))
        self.names = NAMES[: players or 2 + seed % 5]
        self.players = ",".join(f"{name}@{2 * number + 1}" for number, name in enumerate(self.names))
        self.stacks = {name: deque(cards.pop() for _ in range(len(deck) // len(self.names))) for name in self.names}
        self.skill = dict(zip(chance.sample(self.names, len(self.names)), (8, 2, 1.5, 1, 1, 0.5), strict=False))
        self.under, self.pile = cards[:-1], cards[-1:]
        self.seen, self.calls, self.stacks_seen = [Card(0.0, card, None) for card in self.pile], [], []
        self.t, self.out = 1.0, set()
        self.due, self.muncher, self.owed, self.top_player = chance.choice(self.names), None, 0, None
        while len(self.names) - len(self.out) > 1:
            self._turn()
        (self.winner,) = set(self.names) - self.out
        self.calls.append((self.calls[-1][0], "win", self.winner))

    def _wait(self, least, most):
        self.t = round(self.t + self.chance.uniform(least, most), 3)

    def _after(self, name):
        start = self.names.index(name) + 1
        return next((other for other in self.names[start:] + self.names[:start] if self.stacks[other]), name)

    def _pattern(self):
        top, below = self.pile[-1], self.pile[-2::-1][:2]
        if top in FOODS and top in below:
            return "double_decker" if below[0] == top else "slamwich"
        return "thief" if top == "thief" else None

    def _lay(self, name):
        self.pile.append(card := self.stacks[name].popleft())
        self.seen.append(Card(self.t, card, name))
        self.top_player = name
        if not self.stacks[name]:
            self.stacks_seen.append((self.t, name, False))
        return card

    def _turn(self):
        self._wait(0.5, 1.5)
        if (luck := self.chance.random()) < 0.03:
            self._wait(*((8, 20) if luck < 0.002 else (1, 3.5)))
        name = self.due
        card = self._lay(name)
        if card.startswith("muncher") and self._after(name) != name:
            self.due, self.muncher, self.owed = self._after(name), name, int(card[-1])
            self.calls.append((self.t, "muncher", self.due))
        elif self.muncher:
            self.owed -= 1
        else:
            self.due = self._after(name)
        paid = self.muncher and not (self.owed and self.stacks[self.due])
        if self._slapped(must=paid or not self.stacks[name]):
            return
        if paid:
            munched_t = round(self.t + 2, 3)
            self._wait(2.9, 3.5)
            self._take(self.muncher, "munched", munched_t)
            return
        self._put_out(self.t)
        if len(self.names) - len(self.out) > 1 and not self.muncher and not self._pattern():
            self._slip()

    def _slip(self):
        name = self.chance.choice([name for name in self.names if self.stacks[name]])
        if self.chance.random() < 0.015 and len(self.stacks[name]) > 1:
            self._wait(0.7, 0.9)
            self.seen.append(Slap(self.t, name, (name,)))
            self.calls.append((self.t, "slip_slap", name))
            self._wait(2.2, 2.9)
            self._lay(name)
            self._slapped(must=False)

    def _slapped(self, must):
        if not (pattern := self._pattern()) or not (must or self.chance.random() < 0.9):
            return False
        hands = [name for name in self.names if name not in self.out]
        (name,) = self.chance.choices(hands, [self.skill[name] for name in hands])
        self._wait(0.35, 0.9)
        self.seen.append(Slap(slap_t := self.t, name, (name,)))
        self._wait(0.3, 3.5)
        self._take(name, pattern, slap_t)
        return True

    def _take(self, name, call, t):
        if not self.stacks[name]:
            self.stacks_seen.append((self.t + 1, name, True))
        self.stacks[name] += self.chance.sample(won := self.under + self.pile, len(won))
        self.under, self.pile, self.due, self.muncher = [], [], name, None
        self.seen.append(Take(self.t, name))
        self.calls.append((t, call, name))
        self._put_out(t)
        self.last_take_t = self.t
        if len(self.names) - len(self.out) > 1:
            self._wait(0.9, 3.8)

    def _put_out(self, t):
        for name in sorted(self.names, key=lambda name: name == self.top_player):
            is_out = not self.stacks[name] and name != self.muncher
            if is_out and name not in self.out and len(self.names) - len(self.out) > 1:
                self.out.add(name)
                self.calls.append((t, "out", name))


def spoilt(table, share, chance, *, confidences=False):
    """Each observation is dropped, doubled or changed with this chance. Half of those show it in their confidences."""
    seen = [Deal(0.5)] if confidences else []
    for each in table.seen:
        is_card = isinstance(each, Card)
        fault = chance.choice(("drop", "double", "player", "face")[: 3 + is_card]) if chance.random() < share else None
        shows = confidences and chance.random() < 0.5
        low = chance.uniform(0.5, 0.95) if shows else 0.995
        if is_card and confidences:
            each = replace(each, confidence=0.995 if chance.random() < 0.97 else 0.9, flipper_confidence=0.999)
        if each.t == 0 and fault != "drop":
            fault = None
        if fault == "drop":
            seen += [Gap(each.t, "hidden pile", 0.3)] * (shows and is_card and each.t > 0)
        elif fault == "double":
            again = replace(each, t=round(each.t + chance.uniform(0.0, 1.2), 3))
            seen += [each, replace(again, confidence=low) if is_card and confidences else again]
        elif fault == "player":
            other = chance.choice([name for name in table.names if name != each.player])
            each = replace(each, player=other, **({"order": (other,)} if isinstance(each, Slap) else {}))
            seen.append(replace(each, flipper_confidence=low) if is_card and confidences else each)
        elif fault == "face":
            face = chance.choice([face for face in FACES if face != each.card])
            seen.append(replace(each, card=face, confidence=low if confidences else None))
        else:
            seen.append(each)
    return sorted(seen, key=lambda each: each.t)


def with_stacks(table, seen, chance):
    """Two stacks in three lie in view. One change in ten is missed, and children pick a stack up and put it down."""
    in_view = [name for name in table.names if chance.random() < 2 / 3]
    changes = [(0.0, name, True) for name in in_view]
    changes += [change for change in table.stacks_seen if change[1] in in_view and chance.random() < 0.9]
    for card in table.seen:
        if isinstance(card, Card) and card.player in in_view and chance.random() < 0.01:
            back_t = card.t + chance.uniform(2, 20)
            if not any(name == card.player and card.t <= t <= back_t + 2 for t, name, _ in table.stacks_seen):
                changes += [(card.t, card.player, False), (back_t, card.player, True)]
    stacks = [Stack(round(t + chance.uniform(0.5, 1.5), 3), name, there, 0.97) for t, name, there in changes]
    return sorted(seen + stacks, key=lambda each: each.t)


def without_deck(seen):
    return [replace(each, card=f"face-{FACES.index(each.card)}") if isinstance(each, Card) else each for each in seen]
