"""`referee review`: goes through a filmed game on the page."""

from pathlib import Path
from typing import Annotated

import typer

from referee.base.outputs import check_outputs
from referee.cli.live_options import PortOption, open_session, tell
from referee.cli.options import (
    DeckOption,
    EventsOption,
    LanguageOption,
    MuteOption,
    PlayersOption,
    RuleOption,
    SpeedOption,
    rules_of,
    seats_of,
    speed_of,
)
from referee.rules.house import HouseRules
from referee.rules.setup import Setup


def review(
    files: Annotated[list[Path], typer.Argument(metavar="VIDEO...|LOG", help="A game's videos in order, or its log.")],
    deck: DeckOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    events: EventsOption = None,
    speed: SpeedOption = None,
    port: PortOption = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Serve the page, but open no window.")] = False,
    mute: MuteOption = False,
    language: LanguageOption = None,
) -> None:
    """Go through a filmed game on the page: answer the referee's questions, and correct its calls."""
    seats, rules, speed = seats_of(players), rules_of(rule), speed_of(speed)
    setup = Setup.typed(seats, rules) if seats else Setup(rules=HouseRules().changed(rules))
    setup.check()
    for path in files:
        check_outputs(path, {"--events": events})
    session = open_session(mute=True, events=None, language=language)

    from referee.cards.deck.folder import load_deck
    from referee.web.host import Host
    from referee.web.review.stored import find_film
    from referee.web.storage import new_deck_folder

    film, settings = find_film(files, events, speed, session.services.warn), session.services.settings
    if deck:
        load_deck(deck)
        deck = deck.absolute()
    if film.begun and (deck or players or rule):
        tell(
            "This review has begun, and keeps its own deck, players and rules. “Start again” on the page changes them."
        )
    with Host(session, port, browser=not no_browser) as host:
        if seats and not film.begun:
            session.films.start(film, setup, deck or new_deck_folder())
        else:
            session.films.take_up(film, settings.players, deck or settings.deck, settings.rules.changed(rules))
        host.open_page()
        host.run()
