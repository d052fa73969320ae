"""Does the suggested head start even a game out? With the rules alone: python -m tests.rules.head_starts [--games N]

A quick and a slow player play until there is a suggestion, as a family would, and then one game with it. Each pair has
its own gap. The referee sees every hand's time with an error, and no hand that is over 300 ms late.
"""

import argparse
import random
from collections import Counter

from referee.game.history import summarise
from referee.log.file import GameLog
from referee.rules.calls import PATTERN_NAMES
from referee.rules.game import Game
from referee.rules.head_start import suggest_head_starts
from referee.rules.observations import Slap
from tests.rules.real_table import RealTable
from tests.rules.script import table

QUICK, SLOW = "Ann", "Bo"
GAPS_MS = (60, 220)  # between the two players' mean reactions
SCATTER_MS = {QUICK: 55, SLOW: 80}
SEEN_MS, TIE_MS = 300, 17
MOST_SLAPS = 60  # a game is stopped there, since an even one can last for hours


class Race(RealTable):
    """The pile goes to the first hand, less its head start. `truth` has that player and the first hand, by time."""

    def __init__(self, seed, gap_ms, head_start_ms, error_ms):
        self.gap_ms, self.head_start_ms, self.error_ms, self.truth = gap_ms, head_start_ms, error_ms, {}
        super().__init__(seed, players=2)

    def _turn(self):
        super()._turn()
        if len(self.truth) == MOST_SLAPS:
            self.out = self.out or {SLOW}

    def _slapped(self, must):
        if not (pattern := self._pattern()):
            return False
        gauss = self.chance.gauss
        late_ms = self.gap_ms + gauss(0, SCATTER_MS[SLOW]) - gauss(0, SCATTER_MS[QUICK])
        spread_ms = self.error_ms or 10 + abs(late_ms) / 8
        seen_ms = late_ms + gauss(0, spread_ms)
        order, lag_ms = (QUICK, SLOW) if seen_ms > 0 else (SLOW, QUICK), round(abs(seen_ms))
        self._wait(0.35, 0.9)
        if lag_ms > SEEN_MS:
            slap = Slap(self.t, order[0], order[:1], None, 0.99)
        else:
            times = {"lags_ms": (0, lag_ms), "spreads_ms": (0, self.error_ms or 10 + lag_ms / 8)}
            slap = Slap(self.t, order[0] if lag_ms > TIE_MS else None, order, lag_ms, 0.99, **times)
        self.seen.append(slap)
        self.truth[slap.t] = SLOW if late_ms < self.head_start_ms else QUICK, SLOW if late_ms < 0 else QUICK
        self._wait(0.5, 2)
        self._take(self.truth[slap.t][0], pattern, slap.t)
        return True


class Tally(Counter):
    def share(self, games):
        """The slow player's, of the slaps that the referee gave to somebody."""
        return self[games, SLOW] / (self[games, SLOW] + self[games, QUICK])

    def right_winners(self):
        return self["given", "right"] / (self["given", SLOW] + self["given", QUICK])

    def judge(self, games, real):
        game = Game(table(real.players, head_start={SLOW: real.head_start_ms}), real.seen)
        for call in game.calls:
            if call.call in (*PATTERN_NAMES, "tie"):
                winner, first = real.truth[call.t]
                self.update([(games, call.player), (games, "slaps")])
                self[games, "right"] += call.player == winner
                self[games, "ties to the first"] += (call.player or first) == SLOW


def even_out(seeds, error_ms=None):
    tally = Tally()
    for seed in seeds:
        gap_ms, past, suggested = random.Random(seed).uniform(*GAPS_MS), [], {}
        while not suggested:
            real = Race(f"{seed} {len(past)} {tally.total()}", gap_ms, 0, error_ms)
            tally.judge("level", real)
            past += summarise(GameLog(table(real.players), real.seen)).slaps
            suggested = suggest_head_starts([QUICK, SLOW], past)
        tally.judge("given", Race(f"{seed} again", gap_ms, suggested[SLOW], error_ms))
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--error-ms", type=float, help="of a hand's time; by default 10 and an eighth of its lag")
    args = parser.parse_args()
    tally = even_out(range(args.first_seed, args.first_seed + args.games), args.error_ms)
    slaps = tally["given", "slaps"]
    print(
        f"The slow player won {tally.share('level'):.1%} of the named slaps with no head start, and "
        f"{tally.share('given'):.1%} with the suggested one. Of those {slaps} slaps {tally['given', None] / slaps:.1%} "
        f"were ties, and {tally.right_winners():.1%} of the named winners were right. With every tie given to the "
        f"first hand, the share is {tally['given', 'ties to the first'] / slaps:.1%}."
    )


if __name__ == "__main__":
    main()
