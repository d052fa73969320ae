"""Who led, and when: each player's cards through a game, as SVG."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import TypeAlias

from referee.game.recap import AWARDS, Recap
from referee.game.retelling import Retelling
from referee.log.file import GameLog
from referee.rules.state import PlayerState

# Each player's cards, by name, at rising times.
Counts: TypeAlias = list[tuple[float, dict[str, int]]]

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM, _BAND = 860, 340, 44, 830, 40, 300, 16
_MOST_TICKS = 6


def card_counts(log: GameLog, games: Sequence[Recap]) -> Iterator[Counts]:
    """For each game: at its deal, whenever a pile has been won, and at its end. In between, cards lie on the pile."""
    retelling = Retelling(log)

    def at(t: float) -> dict[str, int]:
        retelling.reach(t)
        return _cards(retelling.game.state.players)

    for game in games:
        won_t = sorted({max(call.t, call.at) + 0.001 for call in game.calls if call.call in AWARDS})
        counts = [(t, at(t)) for t in (game.start_t - 0.001, *won_t) if t < game.end_t]
        yield [*counts, (game.end_t, _cards(game.result.players))]


def leaders(counts: Counts) -> Iterator[tuple[float, float, str]]:
    """From when until when somebody had more cards than anybody else."""
    for (since_t, cards), (until_t, _) in itertools.pairwise(counts):
        most = [name for name in cards if cards[name] == max(cards.values())]
        if len(most) == 1:
            yield since_t, until_t, most[0]


def longest_leader(counts: Counts) -> tuple[str, float] | None:
    """With their share of the game's time."""
    led_ms = Counter[str]()
    for since_t, until_t, name in leaders(counts):
        led_ms[name] += round((until_t - since_t) * 1000)
    return next(((name, ms / 1000 / (counts[-1][0] - counts[0][0])) for name, ms in led_ms.most_common(1)), None)


def chart(counts: Counts, colours: Mapping[str, str], label: str) -> str:
    """The band along the top has the leader's colour. Times are the video's, as in the list of slaps."""
    start_t, end_t = counts[0][0], counts[-1][0]
    most = max(max(cards.values(), default=0) for _, cards in counts) or 1

    def x(t: float) -> str:
        return f"{_LEFT + (t - start_t) / (end_t - start_t) * (_RIGHT - _LEFT):.1f}"

    def y(cards: int) -> str:
        return f"{_BOTTOM - cards / most * (_BOTTOM - _TOP):.1f}"

    parts = [f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(label)}">']
    for cards in range(0, most + 1, _step(most, (1, 2, 5, 10, 20, 50, 100, 200))):
        parts.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(cards)}" y2="{y(cards)}"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y(cards)}" dy=".35em" text-anchor="end">{cards}</text>')
    step_s = _step(end_t - start_t, (1, 5, 10, 30, 60, 120, 300, 600, 1800))
    for t in range(-int(-start_t // step_s) * step_s, int(end_t) + 1, step_s):
        parts.append(f'<text x="{x(t)}" y="{_HEIGHT - 8}" text-anchor="middle">{t // 60}:{t % 60:02}</text>')
    for since_t, until_t, name in leaders(counts):
        if name in colours:
            parts.append(f'<path d="M{x(since_t)} 4H{x(until_t)}v{_BAND}H{x(since_t)}z" fill="{colours[name]}"/>')
    for name, colour in reversed(list(colours.items())):
        points = " ".join(f"{x(t)},{y(cards[name])}" for t, cards in counts if name in cards)
        parts.append(f'<polyline points="{points}" stroke="{colour}"><title>{escape(name)}</title></polyline>')
    return "\n".join([*parts, "</svg>"])


def _step(span: float, steps: Sequence[int]) -> int:
    return next((step for step in steps if span / step <= _MOST_TICKS), int(span / _MOST_TICKS))


def _cards(players: Sequence[PlayerState]) -> dict[str, int]:
    return {player.name: player.cards for player in players}
