"""`referee play`: referees a live game, with its page."""

from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError
from referee.base.outputs import check_outputs
from referee.cli.live_options import NoBrowserOption, PortOption, open_session
from referee.cli.options import (
    DeckOption,
    EventsOption,
    LanguageOption,
    MuteOption,
    PlayersOption,
    RuleOption,
    reading,
    rules_of,
    seats_of,
)
from referee.rules.house import HouseRules
from referee.rules.setup import Setup


def play(
    camera: Annotated[
        str | None, typer.Option(metavar="INDEX|URL|FILE", help="A webcam's number, a stream's address or a video.")
    ] = None,
    phone: Annotated[bool, typer.Option("--phone", help="Show a QR code that makes a phone the camera.")] = False,
    phone_address: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="This computer's address for phones. Without it, the home network's."),
    ] = None,
    deck: DeckOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    events: EventsOption = None,
    record: Annotated[bool, typer.Option("--record", help="Keep each game's video beside its log.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the last unfinished game at once.")] = False,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
    mute: MuteOption = False,
    language: LanguageOption = None,
) -> None:
    """Referee a live game. With no options, a page in the browser sets it up."""
    seats, rules = seats_of(players), rules_of(rule)
    if seats:  # otherwise set-up is still to name the players
        Setup.typed(seats, rules).check()
    if resume and (deck or players or rule or events):
        raise InputError("--resume takes the deck, the players, the rules and the log from the unfinished game.")
    if phone and camera is not None:
        raise InputError("--phone and --camera each choose the camera. Give only one.")
    from referee.phone.address import own_address

    with reading("--phone-address"):
        address = None if phone_address is None else own_address(phone_address)
    session = open_session(mute=mute, events=events, record=record, language=language, address=address)
    has_camera = phone or camera is not None

    from referee.cards.deck.folder import load_deck
    from referee.web.host import Host
    from referee.web.storage import new_deck_folder, recording_path

    settings, camera_input = session.services.settings, session.services.camera_input
    with Host(session, port, browser=not no_browser) as host:
        if deck:
            load_deck(deck)
            deck = deck.absolute()
        if camera is not None:
            camera_input.choose(camera)
        recording = events.with_suffix(".mkv") if events and events.name and record else None
        check_outputs(
            Path(camera_input.video) if camera_input.video else None, {"--events": events, "--record": recording}
        )
        if recording and recording_path(recording) != recording:
            raise InputError(f"{recording} is there already. Give --events another name.")
        session.look_for_unfinished()
        if resume and not session.unfinished:
            raise InputError("--resume: there is no unfinished game.")
        if phone:
            session.devices.in_terminal = True
            session.devices.use_phone()
        host.open_page()

        def start() -> None:
            if camera_input.video:
                host.wait_for_audience()
            session.start(Setup(seats, HouseRules().changed(rules)), deck or new_deck_folder())

        if any(not game.bookmark.put_aside for game in session.unfinished) and not resume:
            session.services.tell("A game was not finished. It is kept, and the page or --resume goes on with it.")
        if has_camera and seats:
            start()
        else:
            session.open_lobby(seats or settings.players, deck or settings.deck, settings.rules.changed(rules))
            if resume:
                session.do_resume()
            elif has_camera and not host.browser:
                host.wait_in_set_up(start)
        host.run()
