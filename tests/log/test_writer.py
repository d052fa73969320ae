from contextlib import closing

import pytest

from referee.log.file import read_log
from referee.log.writer import LogWriter, make_room
from referee.rules.observations import Move, Swap, was_told
from referee.rules.seats import parse_seats
from referee.rules.setup import Setup


@pytest.mark.parametrize("seen", [None, True])
@pytest.mark.parametrize(("kind", "to"), [(Move, 9.0), (Swap, "Bo")])
def test_a_change_of_seats_is_the_tables_work_unless_the_referee_saw_it(tmp_path, kind, to, seen):
    path = tmp_path / "game.jsonl"
    with closing(LogWriter(path, Setup(parse_seats("Ann@6,Bo@12")))) as writer:
        writer.write(kind(1.0, "Ann", to, seen))
    assert list(map(was_told, read_log(path).observations)) == [not seen]
    make_room(path, print)
    assert (tmp_path / "game.kept-1.jsonl").exists() == (not seen)
