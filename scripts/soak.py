"""Referees one whole game over and over for an hour, and prints the time and memory used: `python scripts/soak.py`."""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from referee.evaluate.checking import find_cases
from referee.game.opening import open_referee
from referee.log.file import read_log
from referee.video.file import VideoFile
from referee.video.frame import Frame

GAMES = 3  # at each end of the run, which are compared: about five minutes
MOST_GROWTH = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    (case,), _ = find_cases(Path(__file__).parents[1] / "datasets" / "whole")
    video, minutes = VideoFile(case.video), parser.parse_args().minutes
    used_mb, costs, now = list[float](), list[float](), 0.0
    with tempfile.TemporaryDirectory() as scratch:
        referee = open_referee(read_log(case.log).setup, case.deck, Path(scratch) / "log.jsonl")
        while now < 60 * minutes or len(costs) < 2 * GAMES:
            start, judging_s, began_s = now + 1 / video.fps, 0.0, time.process_time()
            for frame in video:
                now, before_s = start + frame.t, time.thread_time()
                referee.see(Frame(now, frame.image))
                judging_s += time.thread_time() - before_s
            # Decoding is the same work in every game, so the ratio to it does not depend on what else the machine does.
            costs.append(judging_s / (time.process_time() - began_s - judging_s))
            used_mb.append(psutil.Process().memory_info().rss / 1e6)
            print(f"{now / 60:.0f} min: {used_mb[-1]:.0f} MB, {costs[-1]:.1f} times the decoding", flush=True)
        said = Counter(call.call for call in referee.calls)
        referee.close()
    memory, cost = max(used_mb[GAMES - 1 :]) / used_mb[GAMES - 1] - 1, sum(costs[-GAMES:]) / sum(costs[:GAMES]) - 1
    print(f"{len(costs)} games, {said['new_game'] + 1} seen as games, and {said['win']} winners named.")
    print(f"After the first {GAMES}, memory changed by at most {memory:+.1%}, and the time for a frame by {cost:+.1%}.")
    raise SystemExit(max(memory, cost) >= MOST_GROWTH)


if __name__ == "__main__":
    main()
