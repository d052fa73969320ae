"""How long the page waits for its past games, with ten stored and with a thousand: python -m tests.web.history_speed"""

import os
import statistics
import tempfile
import time
import urllib.request
from datetime import datetime, timedelta

import pytest

from referee.game.history import DATE_IN_NAME
from referee.log.writer import LogWriter
from referee.web import storage
from referee.web.past_games import PastGames
from tests.rules.real_table import RealTable
from tests.rules.script import table
from tests.web.stage import Stage


def store(count):
    """Ten whole games, over and over, three to an evening."""
    logs = []
    for number in range(count):
        began = datetime.now() - timedelta(days=number // 3, minutes=20 * (number % 3))
        logs.append(storage.games_folder() / f"{began:{DATE_IN_NAME}}.jsonl")
        if number >= 10:
            logs[-1].write_bytes(logs[number % 10].read_bytes())
            continue
        with LogWriter(logs[-1], table((real := RealTable(number)).players)) as log:
            for each in real.seen:
                log.write(each)


def measure(count):
    """Seconds, through the page's server."""
    with tempfile.TemporaryDirectory() as os.environ["REFEREE_HOME"], pytest.MonkeyPatch.context() as patch:
        store(count)
        stage = Stage(patch).open()
        url, opener = f"{stage.serve()}history/games", urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def wait_s(*, restarted):
            if restarted:
                stage.session.past_games = PastGames()
            start = time.perf_counter()
            opener.open(url).read()
            return time.perf_counter() - start

        times = {"the very first time": wait_s(restarted=True)}
        times["after a restart"] = statistics.median(wait_s(restarted=True) for _ in range(31))
        times["again"] = statistics.median(wait_s(restarted=False) for _ in range(31))
        stage.close()
        return times


if __name__ == "__main__":
    few, many = measure(10), measure(1000)
    for when in few:
        print(f"{when}: {few[when] * 1000:.1f} and {many[when] * 1000:.1f} ms, {many[when] / few[when]:.1f} times")
