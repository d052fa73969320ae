"""The report of a game: its date and places, who led, everybody's best play, and the photo finish of each slap."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from html import escape
from typing import TYPE_CHECKING

from referee.base.language import later, tr, trn
from referee.game.recap import JudgedSlap, Recap
from referee.log.file import GameLog
from referee.rules.calls import clock_text
from referee.rules.house import amount_for
from referee.rules.play.flips import ADVICE
from referee.rules.state import PlayerState
from referee.rules.wording import cards_text, count_text
from referee.show.chart import Counts, card_counts, chart, longest_leader
from referee.show.clips import BestPlay, Clip, StillsAt, best_plays, hand_text, is_overruled, slap_clips
from referee.show.colours import NOBODY_COLOUR, player_colours
from referee.show.page import element, name_tag, page, table
from referee.show.words import date_text, game_title, offset_text, result_text, seconds_text

if TYPE_CHECKING:
    from referee.vision.view import Still

_HEADINGS = (
    *(later("Player"), later("Cards"), later("Flips"), later("Slaps"), later("Won"), later("Slips")),
    *(later("Fastest"), later("Average")),
)
_BEST_PX, _STRIP_PX, _QUALITY = 420, 260, 80
_ON_ITS_WAY_S, _DOWN_S, _SETTLED_S = -0.07, 0.06, 0.3  # from the first touch


def report(log: GameLog, games: Sequence[Recap], day: date, stills_at: StillsAt) -> bytes:
    """`games` are some or all of the log's, in order."""
    body: list[str] = []
    for number, (game, counts) in enumerate(zip(games, card_counts(log, games), strict=True), 1):
        body += _game(game, game_title(day, number, len(games)), counts, stills_at)
    return page(tr("Slamwich, {date}", date=date_text(day)), body)


def _game(game: Recap, title: str, counts: Counts, stills_at: StillsAt) -> Iterator[str]:
    colours, players = player_colours(game.result), game.result.players
    yield element('p class="date"', tr("Slamwich, {date}", date=title))
    yield element("h1", result_text(game.result.winners))
    rows = ((f"{each.place}. {name_tag(each.name, colours[each.name])}", _figures(each)) for each in players)
    yield table([tr(heading) for heading in _HEADINGS], rows)
    yield from (element('p class="note"', text) for text in _handicaps(game))
    blind = [call for call in game.calls if call.call in ADVICE.values()]
    yield from (element("p", f"{clock_text(call.t)} {call.text}") for call in blind)
    if len(counts) > 1:
        yield element("h2", tr("Who led"))
        yield chart(counts, colours, tr("Each player's cards through the game"))
        tags = " ".join(name_tag(name, colour) for name, colour in colours.items())
        yield f"<p>{tags}</p>"
        if leader := longest_leader(counts):
            name, share = leader[0], format(leader[1], ".0%")
            yield element(
                'p class="note"', tr("{player} led longest, for {share} of the game.", player=name, share=share)
            )
    bests, slaps = best_plays(game), slap_clips(game)
    cards: dict[str, str] = {}
    proofs: list[tuple[bool, str]] = []
    # In order of time, so that the footage is read once, and forwards.
    for t in sorted({clip.t for clip in (*slaps, *(best.clip for best in bests))}):
        stills = stills_at(t)
        cards |= {best.player: _best(best, colours, stills) for best in bests if best.clip.t == t}
        for clip in slaps:
            if clip.t == t and clip.slap:
                proofs.append((is_overruled(clip.slap), _slap(clip, clip.slap, colours, stills)))
    if bests:
        yield element("h2", tr("Best plays"))
        yield "\n".join(['<div class="best">', *(cards[best.player] for best in bests), "</div>"])
    if slaps:
        yield element("h2", tr("Photo finishes"))
        yield from (proof for overruled, proof in proofs if overruled)
        if others := [proof for overruled, proof in proofs if not overruled]:
            summary = element("summary", trn("Show {count} slap", "Show {count} slaps", len(others)))
            yield "\n".join([f'<details class="all">{summary}', *others, "</details>"])


def _figures(player: PlayerState) -> list[object]:
    stats = player.stats
    counts = count_text(player.cards, about=player.about), stats.flips, stats.slaps, stats.slaps_won, stats.slips
    return [*counts, seconds_text(stats.best_reaction_ms), seconds_text(stats.mean_reaction_ms)]


def _handicaps(game: Recap) -> Iterator[str]:
    for player in game.result.players:
        name = player.name
        if head_start_ms := amount_for(name, game.rules.head_start):
            won = sum(slap.winner == name and slap.calls[-1].head_start for slap in game.slaps)
            yield tr(
                "{player} had a head start of {ms} ms. Slaps that it won: {count}.",
                player=name,
                ms=head_start_ms,
                count=won,
            )
        if forgiven := player.stats.slips_forgiven:
            yield tr("Slip slaps forgiven to {player}: {count}.", player=name, count=forgiven)
        if cards := amount_for(name, game.rules.starting_cards):
            yield tr("{player} started with {cards}.", player=name, cards=cards_text(cards))


def _best(best: BestPlay, colours: Mapping[str, str], stills: Sequence["Still"]) -> str:
    clip, colour = best.clip, colours[best.player]
    hand = next((hand for hand in clip.slap.hands if hand.player == best.player), None) if clip.slap else None
    down_s = (hand.lag_ms or 0) / 1000 + _DOWN_S if hand else _SETTLED_S
    if hand and clip.slap and clip.slap.winner == best.player:
        figure = seconds_text(hand.reaction_ms) if hand.reaction_ms else ""
    else:
        figure = offset_text(hand.lag_ms) if hand and hand.lag_ms else ""
    title = ": ".join(filter(None, (tr(best.title), figure.replace(" ", "\N{NO-BREAK SPACE}"))))
    picture = _picture(_nearest(stills, clip.t + down_s), colours, _BEST_PX, title) if stills else ""
    head = f"{element('h3', best.player)}{element('p', title)}"
    return f'<article style="--colour: {colour}">{head}{picture}<p><small>{_told(clip)}</small></p></article>'


def _slap(clip: Clip, slap: JudgedSlap, colours: Mapping[str, str], stills: Sequence["Still"]) -> str:
    """Closed until it is tapped, unless the table overruled it."""
    hands = " ".join(name_tag(hand_text(hand), colours.get(hand.player, NOBODY_COLOUR)) for hand in slap.hands)
    lags_s = ((hand.lag_ms or 0) / 1000 for hand in slap.hands[1:2])
    times = sorted({_ON_ITS_WAY_S, 0, *lags_s, _SETTLED_S} | ({_DOWN_S} if len(slap.hands) < 2 else set()))
    strip = ""
    for still in dict.fromkeys(_nearest(stills, slap.t + after_s) for after_s in times if stills):
        ms = offset_text((still.t - slap.t) * 1000)
        strip += f"<figure>{_picture(still, colours, _STRIP_PX, ms)}{element('figcaption', ms)}</figure>"
    colour = colours.get(slap.calls[-1].player or "", NOBODY_COLOUR)
    saw = escape(tr("The camera saw:"))
    return (
        f'<details style="--colour: {colour}"{" open" if is_overruled(slap) else ""}><summary>{_told(clip)}</summary>'
        f'<p class="note">{saw} {hands}</p><div class="strip">{strip}</div></details>'
    )


def _told(clip: Clip) -> str:
    mark = " " + element("mark", tr("The table's decision")) if clip.slap and clip.slap.by_table else ""
    return f"<time>{clock_text(clip.t)}</time>{escape(clip.call.text if clip.call else '')}{mark}"


def _nearest(stills: Sequence["Still"], t: float) -> "Still":
    return min(stills, key=lambda still: abs(still.t - t))


def _picture(still: "Still", colours: Mapping[str, str], side_px: int, alt: str) -> str:
    import cv2

    from referee.show.overlay import still_picture

    jpeg = cv2.imencode(".jpg", still_picture(still, colours, side_px), [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1]
    return f'<img src="data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}" alt="{escape(alt)}">'
