"""Every language has every message, and is chosen as the family would expect."""

import ast
import json
import re
import runpy
from pathlib import Path

import pytest

from referee.base.language import catalogue, languages, system_language, use_language
from referee.rules.seats import clock_name

ROOT = Path(__file__).parents[2]
OLD_GAME = ROOT / "tests/promises/0.1.0/game.jsonl"


@pytest.fixture(scope="module")
def marked():
    messages = runpy.run_path(ROOT / "scripts/update_languages.py")["marked_messages"]()
    return [message for message in messages if message.id]


def forms(words):
    return [words] if isinstance(words, str) else list(words)


def values(words):
    return set(re.findall(r"{.*?}", words))


@pytest.mark.parametrize("code", languages()[1:])
def test_every_message_has_a_translation_with_the_same_values(marked, code):
    known, faults = catalogue(code), []
    for message in marked:
        found, english = known.get(message.id, message.context), forms(message.id)[-1]
        translated = forms(found.string) if found and not found.fuzzy else []
        if len(translated) != (known.num_plurals if message.pluralizable else 1) or not all(translated):
            faults.append(f"no translation: {english}")
        elif any(values(each) != values(english) for each in translated if values(each) or message.context != "aloud"):
            faults.append(f"other values: {english}")
    assert faults == [], "Run scripts/update_languages.py, and fill in the catalogue."
    assert len(known) == len(marked) > 50


# What only a terminal or a program is ever told.
NEVER_ON_A_PAGE = (
    *("cli/", "evaluate/", "training/", "base/system.py", "game/library.py", "game/replay.py", "game/settings.py"),
    *("cards/deck/contact_sheet.py", "cards/deck/printing.py", "phone/parcel.py", "review/export.py", "show/page.py"),
    *("show/clips.py", "sound/taught.py", "base/outputs.py"),
)


def written_out(node):
    """The literal text of an expression, but for what goes through a call, such as `tr`."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return "" if isinstance(node, ast.Call | ast.Subscript) else " ".join(map(written_out, ast.iter_child_nodes(node)))


def test_no_error_that_a_page_can_show_is_unmarked():
    unmarked = []
    for path in (ROOT / "referee").rglob("*.py"):
        if not (name := path.relative_to(ROOT / "referee").as_posix()).startswith(NEVER_ON_A_PAGE):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                is_error = isinstance(node, ast.Call) and ast.unparse(node.func) in ("InputError", "SetupError")
                if is_error and re.search("[a-z]{2}", " ".join(map(written_out, node.args))):
                    unmarked.append(f"{name}:{node.lineno}")
    assert unmarked == [], "Put these through tr()."


def test_the_page_has_no_sentence_that_is_not_marked():
    """Its words start with a capital, as otherwise only the names of keys do."""
    unmarked = []
    for path in (ROOT / "referee/web/static").rglob("*.js"):
        code = re.sub(r"(?m)/\*\*(?s:.*?)\*/|(^| )//.*", "", path.read_text(encoding="utf-8"))
        code = re.sub(r'\b(?:trn?|later)\(".*?"(, ".*?")?', "", code)
        unmarked += re.findall(r'["`]((?!Arrow|Space|Key|Bearer|NotAllowedError)[A-Z][a-z].*?)["`]', code)
    assert unmarked == []


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"LANG": "uk_UA.UTF-8"}, "uk"),
        ({"LANG": "uk_UA.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_GB.UTF-8", "LANGUAGE": "tlh:uk:en"}, "uk"),
        ({"LANG": "tlh"}, "en"),
    ],
)
def test_the_systems_language(monkeypatch, variables, code):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert system_language() == code


@pytest.mark.parametrize(("options", "system"), [(["--language", "UK-ua"], "en"), ([], "uk")])
def test_a_log_is_judged_again_in_another_language(run, monkeypatch, options, system):
    monkeypatch.setenv("LANGUAGE", system)
    done = run("replay", OLD_GAME, "--events", "again.jsonl", *options)
    lines = map(json.loads, Path("again.jsonl").read_text(encoding="utf-8").splitlines())
    said = " ".join(f"{line['text']} {line['speech']}" for line in lines if line["type"] == "call")
    assert "забирає" in said
    assert set(re.findall("[A-Za-zë]+", said + done.out)) <= {"Zoë", "Bo", "Cy", "Di", "Ann"}


def test_seats_that_the_referee_finds_are_named_in_words_of_the_language():
    use_language("uk")
    names = [clock_name(hour) for hour in range(12)]
    assert (names[5], len(set(names)), re.findall("[a-z0-9]", "".join(names))) == ("П'ята година", 12, [])


def test_an_unknown_language_is_refused_with_the_choices(run):
    done = run("replay", OLD_GAME, "--language", "ua")
    assert (done.code, done.err) == (2, "referee: --language: There is no language 'ua'. Choose from en, uk.\n")
