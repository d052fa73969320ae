"""`referee demo`: referees a short rendered game, through the same path as any other video."""

import contextlib
import itertools
import os
from pathlib import Path

from referee.base.outputs import check_outputs
from referee.base.paths import BUILTIN_DECK, DEMO, cache_dir
from referee.base.system import has_screen
from referee.cli.live_options import NoBrowserOption, PortOption, open_session, tell
from referee.cli.options import EventsOption, LanguageOption, MuteOption
from referee.cli.transcript import Transcript
from referee.game.playback import Step
from referee.log.file import read_log

_VIDEO = DEMO / "game.mp4"
_SETUP = DEMO / "setup.jsonl"  # who sits where, and with how many cards: all that a table would say
_RENDERED_NAME = "referee-demo.mp4"


def demo(
    events: EventsOption = None,
    port: PortOption = None,
    no_browser: NoBrowserOption = False,
    mute: MuteOption = False,
    language: LanguageOption = None,
) -> None:
    """Watch the referee judge a short game, from its deal to its winner. With no screen, it writes a video of that."""
    from referee.game.referee import Referee
    from referee.show.rendering import Rendering, is_rendering
    from referee.video.file import VideoFile
    from referee.web.host import Host

    setup = read_log(_SETUP).setup
    rendered = None if has_screen() else (Path() if os.access(".", os.W_OK) else cache_dir()) / _RENDERED_NAME
    if rendered and rendered.exists() and not is_rendering(rendered):
        numbered = (rendered.with_stem(f"{rendered.stem}-{number}") for number in itertools.count(2))
        rendered = next(path for path in numbered if not path.exists() or is_rendering(path))
    check_outputs(_VIDEO, {"--events": events, "the demo's video": rendered})
    session = open_session(mute=mute, events=events, language=language)
    with Host(session, port, browser=not no_browser) as host, contextlib.ExitStack() as stack:
        session.services.camera_input.choose(str(_VIDEO))
        host.open_page()
        if rendered:
            tell(f"There is no screen here, so the game is also written to {rendered.absolute()}")
            rendering = stack.enter_context(
                contextlib.closing(Rendering(rendered, VideoFile(_VIDEO).fps, Transcript().warn))
            )

        def render(referee: Referee, step: Step) -> None:
            rendering.add(step, referee.view, referee.state)

        host.wait_for_audience()
        session.start(setup, BUILTIN_DECK, demo=True, on_step=render if rendered else None)
        host.run()
