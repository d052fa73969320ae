"""`referee deck`: learns a deck from a video or a photo, checks one, and prints ours."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.base.errors import InputError
from referee.base.paths import cache_dir
from referee.base.system import has_screen
from referee.cli.options import LanguageOption, speak_language
from referee.cli.transcript import Transcript

if TYPE_CHECKING:
    from referee.cards.deck.faces import Faces
    from referee.cards.deck.folder import Deck

deck = typer.Typer(name="deck", help="Learn, check or print a deck.", no_args_is_help=True)

_Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The deck: a folder with a photo of each face, or a zip of it.")
]
_Sheet = Annotated[
    Path | None, typer.Option(metavar="OUT.png", help="Write the contact sheet here, and do not open it.")
]


class _Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


@deck.command()
def learn(
    source: Annotated[
        Path, typer.Argument(metavar="VIDEO|PHOTO", help="Cards being dealt face up or played, or all laid out.")
    ],
    folder: _Folder,
    sheet: _Sheet = None,
) -> None:
    """Make a deck from a video or from one photo of all the cards, or add the faces that a deck lacks."""
    from referee.cards.deck.contact_sheet import check_sheet_path
    from referee.cards.deck.faces import Faces
    from referee.cards.deck.files import deck_files, deck_root
    from referee.cards.deck.folder import load_deck
    from referee.cards.find.archive import is_zip
    from referee.cards.find.photo import PHOTO_ENDINGS

    if sheet:
        check_sheet_path(sheet, folder)
    if is_zip(folder):
        raise InputError(f"Faces cannot be added to the zip file {folder}. Unpack it, or name a new folder.")
    is_photo = source.is_dir() or is_zip(source) or source.suffix.lower() in PHOTO_ENDINGS
    if is_photo and folder.resolve() in (source.resolve(), source.resolve().parent):
        raise InputError(f"{source} is inside {folder}, where it would be taken for a card. Name a new folder.")
    folder = deck_root(folder)
    faces = Faces(load_deck(folder) if folder.exists() and deck_files(folder) else None)
    new = (_learn_photos if is_photo else _learn_video)(source, faces, folder)
    if not new:
        print(f"{source} shows no face that {folder} lacks.")
        return
    learnt = load_deck(folder)
    print(f"New faces in {folder}: {len(new)}")
    _list_faces(learnt, {label: f"seen {faces.sightings(label)}x" for label in new})
    _show(learnt, sheet)
    _say_what_to_rename(learnt, new)
    if not is_photo:
        print(f'If it is a video of a game, you can tap the faces on the page instead: referee review "{source}"')


@deck.command()
def check(folder: _Folder, sheet: _Sheet = None) -> None:
    """Show the faces as they were cut out, and warn of look-alikes, bad photos and missing cards."""
    from referee.cards.deck.check import warnings_of
    from referee.cards.deck.contact_sheet import check_sheet_path
    from referee.cards.deck.files import how_to_split
    from referee.cards.deck.fitness import unfit
    from referee.cards.deck.folder import inspect_deck

    if sheet:
        check_sheet_path(sheet, folder)
    usable, problems = inspect_deck(folder)
    if usable.photos:
        _list_faces(usable, {photo.label: photo.label for photo in usable.photos})
        _show(usable, sheet)
    warnings = warnings_of(usable) if usable.photos else []
    for warning in warnings:
        print(f"warning: {warning}")
    if faults := problems or [f"{folder}: {reason}" for reason in unfit(usable)]:
        is_one_photo = not problems and len(usable.photos) == 1
        raise InputError("\n".join([*faults, how_to_split(usable.photos[0].path)] if is_one_photo else faults))
    print("The deck can be used, but see the warnings." if warnings else "The deck is ready.")


@deck.command("print")
def print_deck(
    out: Annotated[Path, typer.Argument(metavar="OUT.pdf", help="Where to write it.")] = Path("bread-deck.pdf"),
    paper: Annotated[_Paper, typer.Option(case_sensitive=False, help="The size of the paper.")] = _Paper.A4,
    backs: Annotated[bool, typer.Option(help="Put the backs on every other page, for two-sided printing.")] = True,
    language: LanguageOption = None,
) -> None:
    """Write our own deck as a PDF at true size. It needs no teaching."""
    from referee.base.paths import BUILTIN_DECK
    from referee.cards.deck.printing import write_deck_pdf

    speak_language(language)
    if out.suffix.lower() != ".pdf":
        raise InputError(f"The deck is written as a PDF, so {out} must end in .pdf.")
    write_deck_pdf(out, paper.value, backs)
    print(f"Wrote {out}. Print it at 100%{', two-sided' if backs else ''}, on thick matt paper, and cut the cards out.")
    print(f'To play with it, choose the printed deck on the page, or give --deck "{BUILTIN_DECK}".')


def _learn_video(video: Path, faces: "Faces", folder: Path) -> list[str]:
    from referee.video.file import VideoFile
    from referee.vision.learner import DeckLearner

    footage = VideoFile(video)
    faces.save(folder)  # a folder that cannot be made is refused before the wait
    learner, known = DeckLearner(faces), faces.labels
    with Transcript(footage.duration_s) as transcript:
        for frame in footage:
            transcript.reach(frame.t)
            if learner.see(frame):
                faces.save(folder)  # an interruption loses nothing
    transcript.warn(footage.warning)
    if not faces.labels:
        raise InputError(f"No card came to rest face up in {video}. Film from above, and let go of each card.")
    faces.save(folder)
    return [label for label in faces.labels if label not in known]


def _learn_photos(source: Path, faces: "Faces", folder: Path) -> list[str]:
    """`source` is a photo, or a folder or a zip of them."""
    from referee.cards.deck.files import deck_files
    from referee.cards.deck.from_photo import learn_spread, no_card_in
    from referee.cards.find.archive import is_zip
    from referee.cards.find.finder import CardFinder
    from referee.cards.find.photo import read_photo
    from referee.cards.find.spread import SPREAD_SIDE_PX, find_spread

    known, finder, findings = faces.labels, CardFinder(), []
    for path in [path for _, path in deck_files(source)] if source.is_dir() or is_zip(source) else [source]:
        findings.append(learn_spread(find_spread(read_photo(path, SPREAD_SIDE_PX).image, finder), faces, str(path)))
        print(findings[-1].count, flush=True)
    if not any(map(faces.sightings, faces.labels)):
        raise no_card_in(str(source))
    if short := [each for each in findings if each.seems_short]:
        Transcript().warn(short[0].advice)
    else:
        print(findings[0].advice)
    faces.save(folder)
    return [label for label in faces.labels if label not in known]


def _list_faces(cards: "Deck", notes: dict[str, str]) -> None:
    """The photos that have a note, numbered as on the contact sheet."""
    from referee.cards.deck.check import file_name

    for number, photo in enumerate(cards.photos, 1):
        if photo.label in notes:
            print(f"{number:>4}. {file_name(cards, photo):<24}  {notes[photo.label]}")


def _show(cards: "Deck", sheet: Path | None) -> None:
    from referee.cards.deck.contact_sheet import write_sheet

    path = sheet or cache_dir() / "deck-sheet.png"
    write_sheet(cards, path)
    print(f"Contact sheet: {path}")
    if sheet is None and has_screen() and sys.stdout.isatty():
        typer.launch(str(path))


def _say_what_to_rename(cards: "Deck", new: list[str]) -> None:
    from referee.cards.deck.check import alike_groups, listed

    print("\nRename the photos, keeping the ending .png:")
    print("  the Thief as thief.png (several go in a folder called thief)")
    print("  each Muncher by its number, as muncher-1.png, muncher-2.png or muncher-3.png")
    print("  the back, if it is there, as back.png, and each food as you like")
    groups = [[photo.label for photo in group if photo.label in new] for group in alike_groups(cards)[1]]
    for group in groups:
        if len(group) in (2, 3):
            print(f"{listed(group)} differ only in a detail, as Munchers do.")
    print(f'Then run: referee deck check "{cards.folder}"')
