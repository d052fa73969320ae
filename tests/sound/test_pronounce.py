"""Names in any script, as the real espeak reads them."""

import json
import unicodedata

import pytest

from referee.base.language import use_language
from referee.rules.wording import brief_speeches, call_speech
from referee.sound.download import fetch, voice_files
from referee.sound.piper import VOICE_RATE_HZ, Piper
from referee.sound.pronounce import for_english_voice, for_letter_voice

UKRAINIAN = unicodedata.normalize("NFD", "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя !',-.:?")


@pytest.fixture(scope="module")
def piper():
    return Piper()


@pytest.mark.parametrize(
    "name", ["Софійка", "Алёша", "Νίκος", "محمد", "נועה", "आरव", "민준", "さくら", "小明", "ნინო", "Nguyễn", "OLIVIA"]
)
def test_a_name_takes_as_long_as_a_name_and_not_as_its_spelling(piper, name):
    assert 0.15 < len(piper(f"{name}!")) / VOICE_RATE_HZ < 1.0


@pytest.mark.parametrize(
    ("typed", "read"),
    [("Zoë", "Zoë"), ("BO!", "Bo!"), ("AJ", "AJ"), ("Łucja", "Lucja"), ("Bo🦄", "Bo"), ("🦄!", "unicorn !")],
)
def test_latin_letters_stay_letters(piper, typed, read):
    assert for_english_voice(typed, piper.phonemes).strip() == read


@pytest.mark.parametrize(("typed", "read"), [("Софійка!", "софійка!"), ("Max!", "макс!"), ("Νίκος", "нікос")])
def test_a_voice_that_reads_letters_gets_a_name_in_its_own(piper, typed, read):
    use_language("uk")
    assert unicodedata.normalize("NFC", for_letter_voice(typed, UKRAINIAN, piper.phonemes)) == read


def test_every_ukrainian_call_is_in_letters_that_its_voice_can_read():
    use_language("uk")
    full = [call_speech("takes", "Іра", cards, full=True) for cards in range(56)]
    for speech in brief_speeches("Іра") + full:
        assert set(unicodedata.normalize("NFD", speech.lower())) <= set(UKRAINIAN), speech


def test_piper_runs_a_voice_that_reads_letters_at_another_rate(tmp_path):
    """The English network stands in, so the sound is nonsense."""
    settings, network = map(fetch, voice_files())
    letters = {letter: [number] for number, letter in enumerate(dict.fromkeys("_^$" + UKRAINIAN))}
    changes = {"phoneme_type": "text", "phoneme_id_map": letters, "audio": {"sample_rate": 16_000}}
    (tmp_path / "voice.json").write_text(json.dumps(json.loads(settings.read_bytes()) | changes))
    use_language("uk")
    assert Piper((tmp_path / "voice.json", network))("Max! Слемвіч!").max() > 0.3
