"""`referee hear`: says which sound files hold a "stop"."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError
from referee.cli.options import reading


def hear(
    files: Annotated[list[str], typer.Argument(metavar="AUDIO...", help="Sound files, or videos with sound.")],
    voices: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Add a tab and the speaker, or `-`. DIR/NAME/ holds their clips.")
    ] = None,
) -> None:
    """Listen for "stop" in recordings. Prints a line a file: path, tab, `stop` or `-`."""
    from referee.sound.listener import Listener, shipped_network
    from referee.sound.taught import speakers_in
    from referee.video.track import read_audio

    network, failed = shipped_network(), False
    with reading("--voices"):
        speakers = speakers_in(voices, network) if voices else None
    for file in files:
        try:
            samples = read_audio(file)
        except InputError as error:  # one bad file does not cost the answers for the rest
            print(f"referee: {error}", file=sys.stderr)
            failed = True
        else:
            players = {shout.player for shout in Listener(network, speakers).hear_all(samples)}
            speaker = next(iter(players)) if len(players) == 1 else None
            print(file, "stop" if players else "-", *([speaker or "-"] if speakers else []), sep="\t", flush=True)
    if failed:
        raise typer.Exit(2)
