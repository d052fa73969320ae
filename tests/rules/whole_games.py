"""Judges spoilt whole games with the rules alone: python -m tests.rules.whole_games [--games N] [--spoil PERCENT]"""

import argparse
import math
import random
from collections import Counter

from referee.rules.game import Game
from referee.rules.observations import Take
from tests.rules.real_table import RealTable, spoilt, with_stacks, without_deck
from tests.rules.script import table

KINDS = ("bare", "confidences", "stacks", "no-deck")
# How far a call may be from the true one, in seconds.
WINDOWS_S = {"out": 10, "win": 10, "munched": 2}
FALSE_IF_UNMATCHED = {"double_decker", "slamwich", "thief", "slip_slap", "muncher", "munched", "out", "win"}
ALWAYS_FALSE = {"out_of_turn", "mirrored", "back_in"}
NEED_A_DECK = {"thief", "slip_slap", "muncher", "munched"}


def judge(real, kind, share, seed):
    """A `bare` log has no confidences, and does not say when its footage ended. The others end on a still table."""
    chance = random.Random(f"spoil {seed}")
    seen = spoilt(real, share, chance, confidences=kind != "bare")
    seen = with_stacks(real, seen, chance) if kind == "stacks" else without_deck(seen) if kind == "no-deck" else seen
    ends_t = math.inf if kind == "bare" else real.t + (7 if isinstance(real.seen[-1], Take) else 4.5)
    game = Game(table(real.players), [each for each in seen if each.t < ends_t], self_check=False)
    game.finish(ends_t)
    return game


def score(real, calls, *, deck=True):
    """With no `deck`, a call that needs one counts only if it is made."""
    wanted = list(real.calls)
    tally = Counter(games=1, seconds=real.t, calls=len(wanted), outs=len(real.names) - 1)
    for call in calls:
        near = (
            true
            for true in wanted
            if true[1:] == (call.call, call.player) and abs(true[0] - call.t) <= WINDOWS_S.get(call.call, 0.6)
        )
        if true := next(near, None):
            wanted.remove(true)
            tally.update(["right", f"right {call.call}"])
        elif call.call in FALSE_IF_UNMATCHED | ALWAYS_FALSE:
            tally.update(["blunders", f"false {call.call}"])
        tally["questions"] += call.call in ("tie", "unsure", "lost_count")
    tally["calls"] -= 0 if deck else sum(true[1] in NEED_A_DECK for true in wanted)
    tally["wrong winner"] = any(call.call == "win" and call.player != real.winner for call in calls)
    return tally


def scores(seeds, kind, share):
    total = Counter()
    for seed in seeds:
        real = RealTable(seed)
        total.update(score(real, judge(real, kind, share, seed).calls, deck=kind != "no-deck"))
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--spoil", type=float, nargs="+", default=[1, 5], metavar="PERCENT")
    parser.add_argument("--kind", choices=KINDS, nargs="+", default=KINDS)
    args = parser.parse_args()
    for percent in args.spoil:
        for kind in args.kind:
            total = scores(range(args.first_seed, args.first_seed + args.games), kind, percent / 100)
            rate = 1200 / total["seconds"]
            false = ", ".join(f"{name[6:]} {count}" for name, count in total.most_common() if name.startswith("false"))
            print(
                f"{percent:g}% {kind}: winners {total['right win']}/{total['games']}, wrong {total['wrong winner']}, "
                f"outs {total['right out'] / total['outs']:.1%}, calls {total['right'] / total['calls']:.1%}; in 20 "
                f"minutes {total['blunders'] * rate:.1f} blunders and {total['questions'] * rate:.1f} questions. "
                f"False in {total['seconds'] / 3600:.0f} hours: {false or 'none'}.",
                flush=True,
            )


if __name__ == "__main__":
    main()
