"""Judges evenings at good and bad tables with the rules alone: python -m tests.rules.bad_tables [--tables N]

No video is made. Whole games are reported as by a camera that is sure of itself, and wrong in one table's way.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from referee.game.learning import fit
from referee.rules.game import Game
from referee.rules.observations import Card, Deal, Gap, Overrule, Slap, Take
from tests.rules.real_table import FACES, RealTable
from tests.rules.script import table
from tests.rules.whole_games import score

SETTLING_S = 120


class Faults(NamedTuple):
    """The chance of each, at a card or at a slap. Half of those at a card show in its confidences."""

    missed_card: float = 0.003
    doubled_card: float = 0.001
    wrong_face: float = 0.002
    wrong_flipper: float = 0.003
    false_slap: float = 0.001
    missed_slap: float = 0.02
    wrong_hand: float = 0.015
    unseen_taker: float = 0.1
    wrong_label: float = 0.0  # a cheat takes the pile, or a tap gives it to the wrong child


TABLES = {
    "good": Faults(),
    "good, wrong labels": Faults(wrong_label=0.04),
    "arms": Faults(wrong_hand=0.35, wrong_flipper=0.08, false_slap=0.03, unseen_taker=0.6),
    "skin": Faults(false_slap=0.06, missed_slap=0.2, wrong_hand=0.25, missed_card=0.06, unseen_taker=0.4),
    "lens": Faults(wrong_face=0.15, missed_card=0.03, wrong_hand=0.1),
    "light": Faults(missed_card=0.08, doubled_card=0.04, wrong_face=0.08, wrong_hand=0.15, unseen_taker=0.3),
}


def seen_at(real, faults, chance):
    seen = [Deal(0.5)]

    def happens(share):
        return chance.random() < share

    def other(name):
        return chance.choice([each for each in real.names if each != name])

    def sure(*, wrong):
        return chance.uniform(0.75, 0.97) if happens(0.5 if wrong else 0.04) else 0.995

    def slap(t, first, second, *, wrong):
        confidence = chance.uniform(0.9, 0.98) if happens(0.5 if wrong else 0.15) else 0.997
        return Slap(t, first, (first, second), 80, confidence, touch_confidence=0.999)

    for each in real.seen:
        if isinstance(each, Take):
            seen.append(Take(each.t, None) if happens(faults.unseen_taker) else replace(each, confidence=0.99))
        elif isinstance(each, Slap) and not happens(faults.missed_slap):
            is_cheat = happens(faults.wrong_label / 2)  # to the referee, the first hand then loses the pile
            wrong, hands = happens(faults.wrong_hand), (each.player, other(each.player))
            seen.append(slap(each.t, *(hands[::-1] if wrong or is_cheat else hands), wrong=wrong))
            if happens(faults.wrong_label / 2):
                seen.append(Overrule(each.t + 0.25, each.t, hands[1], "takes"))
        elif isinstance(each, Card) and not each.t:
            seen.append(each)
        elif isinstance(each, Card) and happens(faults.missed_card):
            seen += [Gap(each.t, "doubtful card", 0.25)] * happens(0.5)
        elif isinstance(each, Card):
            face = chance.choice(FACES) if happens(faults.wrong_face) else each.card
            player = other(each.player) if happens(faults.wrong_flipper) else each.player
            seen.append(Card(each.t, face, player, sure(wrong=face != each.card), sure(wrong=player != each.player)))
            if happens(faults.doubled_card):
                seen.append(replace(seen[-1], t=each.t + chance.uniform(0.2, 0.5), confidence=sure(wrong=True)))
            if happens(faults.false_slap):
                hand = chance.choice(real.names)
                seen.append(slap(each.t + 0.3, hand, other(hand), wrong=False))
    return sorted(seen, key=lambda each: each.t)


def evening(seed, faults, games, *, self_check=True):
    """Rematches at one table. The tally leaves out the first two minutes."""
    tally, experience, labels = Counter(), [], []
    for number in range(games):
        real = RealTable(seed * games + number, 2 + seed % 5)
        seen = seen_at(real, faults, random.Random(f"bad table {seed} {number}"))
        game = Game(table(real.players), [*experience, *seen], self_check=self_check)
        game.finish(real.t + 7)
        if self_check:
            labels += game.labels
            experience = [*game.state.track_record, *fit(labels)]
        tally["humble"] |= any(call.call.startswith("doubts") for call in game.calls)
        since_t = 0 if number else min(SETTLING_S, real.t)
        real.calls = [call for call in real.calls if call[0] >= since_t]
        tally.update(score(real, [call for call in game.calls if call.t >= since_t]))
        tally["seconds"] -= since_t
    tally["learnt"] = len(experience) > len(game.state.track_record)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="of each kind")
    parser.add_argument("--games", type=int, default=3, help="at each table")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--kind", choices=TABLES, nargs="+", default=TABLES)
    args = parser.parse_args()
    for kind in args.kind:
        for self_check in (False, True):
            total = Counter()
            for seed in range(args.first_seed, args.first_seed + args.tables):
                total.update(evening(seed, TABLES[kind], args.games, self_check=self_check))
            rate = 1200 / total["seconds"]
            false = (f"{name[6:]} {n * rate:.1f}" for name, n in total.most_common() if name.startswith("false"))
            print(
                f"{kind}, {'with' if self_check else 'without'} the self-check: humble at {total['humble']} and "
                f"calibrated at {total['learnt']} of {args.tables} tables, winners {total['right win']}/"
                f"{total['games']}, calls {total['right'] / total['calls']:.1%}; in 20 of {total['seconds'] / 60:.0f} "
                f"minutes {total['blunders'] * rate:.1f} blunders ({', '.join(false)}).",
                flush=True,
            )


if __name__ == "__main__":
    main()
