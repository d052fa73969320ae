"""One step of a game: the waits that end before an event, and then whichever part of `play` judges it."""

from dataclasses import replace

from referee.base.errors import InputError
from referee.rules.observations import (
    Adjustment,
    Card,
    Counts,
    Deal,
    Experience,
    Fine,
    Gap,
    Listen,
    Pause,
    Seating,
    Sighting,
    Slap,
    Stack,
    Take,
)
from referee.rules.play import checks
from referee.rules.play.corrections import apply_adjustment, apply_counts, check_adjustment
from referee.rules.play.deals import judge_deal, judge_stack
from referee.rules.play.ending import settle
from referee.rules.play.flips import judge_gap
from referee.rules.play.pile import Laid
from referee.rules.play.position import Position
from referee.rules.play.slaps import judge_fine, judge_shout
from referee.rules.play.waits import run_waits
from referee.rules.record import Record, is_added
from referee.rules.timeline import Corrected, Event


def step(position: Position, record: Record, event: Event) -> None:
    run_waits(position, event.t)
    position.t = event.t
    if isinstance(event, Corrected):
        checks.see_correction(position, event, lambda label: record.face(label)[0])
    elif isinstance(event, Experience):
        checks.recall(position, event)
    elif not record.is_back(event):
        checks.review(position)
        _judge(position, record, event)
        checks.review(position)


def _judge(position: Position, record: Record, event: Event) -> None:
    assert not isinstance(event, Corrected | Experience)
    if isinstance(event, Listen):
        position.listening = event.listening
    elif isinstance(event, Deal):
        if position.paused_t is None or position.winners:
            label, untold = record.face(event.left_over or "")
            judge_deal(position, Laid(label, None, 0.0, untold) if label else None)
            position.stack_clocks = event.stack_clocks
    elif isinstance(event, Stack):
        if position.paused_t is None:
            judge_stack(position, event)
    elif isinstance(event, Fine):
        judge_fine(position, event)
    elif isinstance(event, Counts):
        for fix in event.fixes:
            _note_refusal(position, record, fix)
        apply_counts(position, event)
    elif not isinstance(event, Sighting | Gap):
        _note_refusal(position, record, event)
        apply_adjustment(position, event)
    elif isinstance(event, Gap):  # A lost camera pauses the game, but not the children.
        judge_gap(position, event)
    elif position.paused_t is not None and not is_added(event):
        if isinstance(event, Card | Take):
            position.lose_sight(of_the_top=True)
        return
    elif isinstance(event, Card):
        label, untold = record.face(event.card)
        checks.see_card(position, replace(event, card=label), untold=untold)
    elif isinstance(event, Slap):
        checks.see_slap(position, event)
    elif isinstance(event, Take):
        checks.see_take(position, event)
    else:
        judge_shout(position, event)
    settle(position)


def _note_refusal(position: Position, record: Record, adjustment: Adjustment | Seating | Pause) -> None:
    record.refusals.pop(id(adjustment), None)
    try:
        check_adjustment(position, adjustment)
    except InputError as error:
        record.refusals[id(adjustment)] = str(error)
