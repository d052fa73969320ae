import contextlib
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee import InputError
from referee.base.paths import BUILTIN_DECK
from referee.game.settings import MAX_SETTINGS_BYTES, Settings, load_settings, save_settings
from referee.rules.house import HouseRules
from referee.rules.seats import Seat

TEXT = """\
version = 1
camera = "1"
camera_name = "Caméra"
players = "Zoë@6,Bo@1:30"
deck = "printed"
microphone = false

[rules]
minutes = 12.5
coach = true
"""
MEANT = Settings(
    "1", "Caméra", (Seat("Zoë", 6), Seat("Bo", 1.5)), BUILTIN_DECK, False, HouseRules(coach=True, minutes=12.5)
)


def load(folder, content, warn=pytest.fail):
    path = folder / "settings.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(path, warn)


def test_the_format_is_the_documented_one(tmp_path):
    save_settings(MEANT, tmp_path / "new" / "settings.toml")
    assert (tmp_path / "new" / "settings.toml").read_text(encoding="utf-8") == TEXT


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n\n"),
        TEXT.rstrip(),
        TEXT.replace(" = ", "\xa0=\xa0").replace("printed", "Printed"),
        TEXT + "\x1a",
        TEXT.replace('"1"', "1").replace("version = 1\n", "# ours\n"),
    ],
    ids=range(11),
)
def test_it_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert load(tmp_path, saved) == MEANT


@pytest.mark.parametrize("last", ["microphone = no", "microphone = fal", "microphone =", "micro", "\0\0\0"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_last_line_that_cannot_be_read_is_named_and_turns_no_microphone_on(tmp_path, last, end):
    with pytest.raises(InputError, match="is not TOML") as raised:
        load(tmp_path, f'players = "Ann@6,Bo@12"\n{last}{end}')
    assert last.strip("\0") in str(raised.value)


@pytest.mark.parametrize(("name", "encoding"), [("Оля", "cp1251"), ("Zoë", "cp1252")])
def test_a_code_page_is_named_and_never_guessed(tmp_path, name, encoding):
    with pytest.raises(InputError, match=rf"line 2: .*Windows-{encoding[2:]}.*Save it as UTF-8"):
        load(tmp_path, f'version = 1\nplayers = "{name}@6,Bo@12"\n'.encode(encoding))


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
def test_settings_whose_link_dangles_are_not_the_defaults(tmp_path):
    (tmp_path / "settings.toml").symlink_to("on a disk that is unplugged")
    with pytest.raises(InputError, match="no such file"):
        load_settings(tmp_path / "settings.toml", pytest.fail)


def test_no_file_and_an_empty_one_give_the_defaults(tmp_path):
    assert load_settings(tmp_path / "settings.toml", pytest.fail) == load(tmp_path, "") == Settings()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('playrs = "Ann@6,Bo@12"\n', '"playrs". The nearest is "players"'),
        ("[rules]\ncaoch = true\n", '"caoch". The nearest is "coach"'),
        ("coach = true\n", r"belongs under a line that says \[rules\]"),
        ('[rules]\ndeck = "x"\n', "belongs above"),
        ('microphone = "off"\n', 'true or false, not "off"'),
        ("camera = true\n", '"camera" takes'),
        ('players = "Ann@6"\n', "2 to 6 players"),
        ("version = 2\n", 'version "2"'),
        ("camera = \u201c1\u201d\n", "straight quotes"),
        ('deck = "C:\\Users\\cards"\n', "single quotes"),
        ('deck = "D:\\toys\\box"\n', "single quotes"),
        ('deck = "printed."\n', 'The built-in one is "printed"'),
        ("camera = 1\ncamera = 2\n", "line 2"),
        ("a = " + "[" * 5000 + "\n", "nested too deeply"),
        ("#" * (MAX_SETTINGS_BYTES + 1), "larger than the limit"),
    ],
    ids=range(15),
)
def test_a_fault_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=words) as raised:
        load(tmp_path, text)
    assert "settings.toml" in str(raised.value)


def test_awkward_names_and_paths_come_back_as_they_were(tmp_path):
    seats = (Seat('<b>"Zoë", \\Jr@', 3), Seat("李", 9.25))
    settings = Settings("rtsp://me:s3cret@phone/a b", None, seats, tmp_path / "卡片 1")
    save_settings(settings, tmp_path / "settings.toml")
    assert load_settings(tmp_path / "settings.toml", pytest.fail) == settings
    assert sys.platform == "win32" or (tmp_path / "settings.toml").stat().st_mode & 0o077 == 0


def test_a_relative_deck_is_beside_the_file(tmp_path):
    assert load(tmp_path, 'deck = "decks/Deck 1"').deck == tmp_path / "decks" / "Deck 1"


@given(st.integers(0, len(TEXT)), st.integers(0, 12), st.binary(max_size=8) | st.text('[]"=.\n\\1~a').map(str.encode))
def test_any_damage_gives_settings_or_a_message(tmp_path_factory, start, length, junk):
    content = TEXT.encode()
    with contextlib.suppress(InputError):
        damaged = content[:start] + junk + content[start + length :]
        assert isinstance(load(tmp_path_factory.getbasetemp(), damaged, lambda _: None), Settings)


@pytest.mark.parametrize("end", ["", "\n", "  # the baby sleeps\n"])
def test_a_switch_in_capitals_is_read_and_its_spelling_named(tmp_path, end):
    warnings = []
    settings = load(tmp_path, f'# ours\nplayers = "Zoë@6,Bo@1:30"\nmicrophone = False{end}', warnings.append)
    assert (settings.players, settings.microphone) == (MEANT.players, False)
    assert 'line 3: "False" is spelt false' in warnings[0]


def test_the_limit_on_keys_spares_long_values_and_comments(tmp_path):
    address = "http://phone/" + "a." * 500
    assert load(tmp_path, f"# {'-' * 500}\ncamera = '{address}'\n").camera == address


def test_the_roster_and_handicaps_are_read_as_typed_and_a_bad_colour_is_named(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text('[rules]\nhead_start = "Bo:150"\n[roster]\n"Mary Jo" = "7"\nBo = 1.0\n', encoding="utf-8")
    settings = load_settings(path, pytest.fail)
    assert (settings.roster, settings.rules.head_start) == ({"Mary Jo": 7, "Bo": 1}, {"Bo": 150})
    save_settings(settings, path)
    assert load_settings(path, pytest.fail) == settings
    path.write_text("[roster]\nAnn = 0\nBo = 12\n", encoding="utf-8")
    with pytest.raises(InputError, match='from 0 to 11, not "Bo = 12"'):
        load_settings(path, pytest.fail)
