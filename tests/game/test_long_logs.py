"""The work of judging a log grows in step with its length. It is counted in function calls, and never timed."""

import cProfile
import pstats

from referee.game.replay import judge_log
from referee.log.writer import LogWriter
from tests.rules.script import sightings, table

ROUND = "Ann:egg Bo:jam Cy:egg Bo,Cy! Bo< Bo:muncher-1 Cy:ham Bo< Bo:tuna Cy:thief Cy! Cy< "
ROUND += "Cy:jam Ann:ham Bo:egg Cy:tuna Ann:tuna Ann! Bo! Ann< "


def work(folder, rounds):
    with LogWriter(folder / f"{rounds}.jsonl", table(cards=1000)) as writer:
        for observation in sightings(ROUND * rounds):
            writer.write(observation)
    profile = cProfile.Profile()
    profile.runcall(judge_log, folder / f"{rounds}.jsonl", events=folder / f"{rounds} again.jsonl")
    return pstats.Stats(profile).total_calls


def test_a_log_five_times_as_long_takes_about_five_times_the_work(tmp_path):
    work(tmp_path, 1)  # what is done once in a process
    assert work(tmp_path, 50) < 5.5 * work(tmp_path, 10)
