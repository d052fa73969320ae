"""Follows a player who has moved round the table: their look has flipped twice running from another place."""

from collections.abc import Sequence

from referee.rules.observations import Move, Swap
from referee.rules.seats import Seat, clock_gap_hours

_SAME_PLACE_HOURS = 1.0


class Moves:
    def __init__(self) -> None:
        self._seen_at: dict[str, float] = {}

    def stay(self, name: str | None) -> None:
        """This player flipped from their own seat."""
        self._seen_at.pop(name or "", None)

    def see(self, t: float, name: str, clock: float, seats: Sequence[Seat]) -> Move | Swap | None:
        """They flipped as if they sat at `clock`. Whoever sat there has changed places with them."""
        before = self._seen_at.pop(name, None)
        if before is None or clock_gap_hours(before, clock) > _SAME_PLACE_HOURS:
            self._seen_at[name] = clock
            return None
        others = (seat for seat in seats if seat.name != name)
        nearest = min(others, key=lambda seat: clock_gap_hours(seat.clock, clock), default=None)
        if nearest is None or clock_gap_hours(nearest.clock, clock) > _SAME_PLACE_HOURS:
            return Move(t, name, round(clock, 3) % 12, seen=True)
        self.stay(nearest.name)
        return Swap(t, name, nearest.name, seen=True)


def after_move(seats: Sequence[Seat], move: Move | Swap) -> list[Seat]:
    clocks = {seat.name: seat.clock for seat in seats}
    if isinstance(move, Swap):
        clocks[move.player], clocks[move.other] = clocks[move.other], clocks[move.player]
    else:
        clocks[move.player] = move.clock
    return [Seat(name, clock) for name, clock in clocks.items()]
