"""The `referee` command: the list of subcommands, and errors turned into exit codes.

A command's module imports OpenCV, MediaPipe, PyAV and the like inside its function, so that the others start quickly.
"""

import codecs
import io
import sys

import typer

from referee.base.errors import InputError, RefereeError
from referee.base.memory import share_one_heap
from referee.base.quiet import keep_own_stderr
from referee.cli.bench import bench
from referee.cli.check import check
from referee.cli.deck import deck
from referee.cli.demo import demo
from referee.cli.doctor import doctor
from referee.cli.export import export
from referee.cli.hear import hear
from referee.cli.identify import identify
from referee.cli.play import play
from referee.cli.replay import replay
from referee.cli.review import review

_LENIENT = "referee-lenient"

app = typer.Typer(
    name="referee",
    help="A camera referee for Slamwich. Start with `referee demo`, then `referee play`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


# Commands, in the order of --help.
app.command()(demo)
app.command()(play)
app.command()(replay)
app.command()(review)
app.add_typer(deck)
app.command()(identify)
app.command()(check)
app.command()(export)
app.command()(bench)
app.command()(hear)
app.command()(doctor)


def _write_anyway(error: UnicodeError) -> tuple[str | bytes, int]:
    """A file name's undecodable bytes go out as they came in, and a letter that the terminal lacks as its code."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def main() -> None:
    """Exits with 0 on success, 2 on bad input and 1 when the machine lacks something."""
    keep_own_stderr()
    share_one_heap()
    codecs.register_error(_LENIENT, _write_anyway)
    for stream in (sys.stdout, sys.stderr):
        # A name in any script must not crash a terminal that cannot show it.
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            stream.reconfigure(errors=_LENIENT)
    try:
        app(prog_name="referee")
    except RefereeError as error:
        print(f"referee: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except ImportError as error:
        from referee.base.system import explain_load_failure

        print(f"referee: {explain_load_failure(error)}", file=sys.stderr)
        sys.exit(1)
