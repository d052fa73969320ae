"""What the report of a game and that of a term share: one file of HTML, which loads nothing from elsewhere."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import MAKER, check_replaceable, holds, write_whole
from referee.base.language import language

PAGE = "index.html"
_MARK = f'<meta name="generator" content="{MAKER}">'
_STYLE = """
* { box-sizing: border-box }
body { margin: 0 auto; padding: 1rem; max-width: 56rem; font: 1.05rem/1.4 ui-rounded, system-ui, sans-serif;
       background: #fff8ea; color: #43220f; overflow-wrap: anywhere; print-color-adjust: exact }
h1 { margin: 0 0 1rem; font-size: 2.4rem; line-height: 1.1 }
h2 { margin: 1.8rem 0 .6rem }
h3, p, figure { margin: 0 }
.date, small, time, figcaption { color: #6b5444 }
.date { margin-top: 1rem }
.note { margin-top: .5rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; overflow-wrap: normal; font-variant-numeric: tabular-nums }
th, td { padding: .4rem .5rem; text-align: right; border-bottom: 1px solid #e2d5b8; white-space: nowrap }
thead th { font-size: .85rem; white-space: normal; vertical-align: bottom }
th:first-child { text-align: left }
.name { display: inline-block; margin: .1rem 0; padding: 0 .6rem; border-radius: 1rem; background: var(--colour);
        color: #1c1e24; font-weight: 700 }
th .name { width: max-content; max-width: 14rem; overflow-wrap: anywhere; white-space: normal }
mark { white-space: nowrap; padding: 0 .5rem; border-radius: .3rem; background: #43220f; color: #fff;
       font-size: .85rem }
svg { display: block; width: 100%; margin-bottom: .4rem; font-size: 16px; fill: #6b5444 }
svg path { shape-rendering: crispEdges }
svg line { stroke: #e2d5b8 }
svg polyline { fill: none; stroke-width: 4; stroke-linejoin: round; stroke-linecap: round }
.best { display: grid; grid-template-columns: repeat(auto-fit, minmax(12.5rem, 1fr)); gap: .8rem }
article, details { padding: .6rem; border-radius: .7rem; background: #fff; break-inside: avoid }
article { border-top: .5rem solid var(--colour) }
article img { margin: .4rem 0 }
details { margin: .4rem 0; border-left: .5rem solid var(--colour) }
details.all { padding: .4rem 0; border: 0; background: none }
summary { cursor: pointer }
time { margin-right: .5rem; font-variant-numeric: tabular-nums }
img { display: block; width: 100%; border-radius: .4rem }
.strip { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(11rem, 45%), 1fr)); gap: .4rem;
         margin-top: .4rem; text-align: center }
@media (max-width: 34rem) { svg { font-size: 30px } th, td { padding: .3rem } h1 { font-size: 1.8rem } }
"""


def page(title: str, body: Iterable[str]) -> bytes:
    head = [
        f'<!doctype html>\n<html lang="{language()}">\n<meta charset="utf-8">\n{_MARK}',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>",
    ]
    return "\n".join([*head, *body, "</html>\n"]).encode("utf-8", errors="replace")


def element(tag: str, text: str) -> str:
    """`tag` may have attributes."""
    return f"<{tag}>{escape(text)}</{tag.split()[0]}>"


def name_tag(text: str, colour: str) -> str:
    return element(f'span class="name" style="--colour: {colour}"', text)


def table(headings: Sequence[str], rows: Iterable[tuple[str, Sequence[object]]]) -> str:
    """Each row has a heading, which is HTML, and its figures, which are text."""
    head = "".join(element("th", heading) for heading in headings)
    body = (f"<tr><th>{name}</th>{''.join(element('td', str(each)) for each in rest)}</tr>" for name, rest in rows)
    return "\n".join([f'<div class="wide"><table><thead><tr>{head}</tr></thead>', *body, "</table></div>"])


def is_report(path: Path) -> bool:
    return holds(_MARK.encode())(path)


def check_folder(folder: Path, name: str = PAGE, is_ours: Callable[[Path], bool] = is_report) -> None:
    """Raises `InputError` unless this file of a report can be written there, at the cost of no other."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"The report needs a folder, and {nearest} is a file.")
        tempfile.TemporaryFile(dir=nearest).close()
        check_replaceable(folder / name, "report", is_ours)
    except OSError as error:
        raise _unwritable(folder, error) from None


def save(folder: Path, content: bytes, name: str = PAGE) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, content)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"The report cannot be written in {folder}: {error.strerror}.")
