"""Text to sound. The one place that imports piper."""

import ctypes
import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import tr
from referee.sound.download import fetch, voice_files
from referee.sound.pronounce import for_english_voice, for_letter_voice
from referee.sound.resample import Resampler

VOICE_RATE_HZ = 22_050
# The voice was recorded reading books. A referee is brisker.
_LENGTH_SCALE = 0.8
# Piper pads what it says with near-silence, which would delay the first sound. This is 40 dB below the peak.
_QUIET = 0.01
# Kept on either side of the trimmed sound, so that a soft "th" or "f" stays whole.
_MARGIN_S = 0.02
# Just under full scale, which leaves room for resampling and encoding.
_PEAK = 0.9
_MAX_PATH_CHARS = 32_767
# Piper reads [[...]] as phonemes, and its C library stops at a NUL. A name is only ever text.
_NOT_TEXT = re.compile(r"[\[\]<>\x00-\x1f\ud800-\udfff]")


class Piper:
    """One of piper's voices, on one thread. With no files given it is the language's, downloaded if need be."""

    def __init__(self, files: tuple[Path, Path] | None = None) -> None:
        try:
            from piper import PiperConfig, PiperVoice
            from piper.phonemize_espeak import ESPEAK_DATA_DIR

            from referee.base.onnx import open_network
        except (ImportError, OSError) as error:
            raise SetupError(tr("piper does not load ({error}). Install the referee again.", error=error)) from error
        espeak_data = _name_for_espeak(ESPEAK_DATA_DIR)
        settings, network = files or map(fetch, voice_files())
        try:
            session = open_network(str(network), fixed_size=False)
            config = PiperConfig.from_dict(json.loads(settings.read_bytes()))
            self._voice = PiperVoice(session, config, espeak_data_dir=espeak_data)
            self("Go.")  # much of piper loads only now
        except Exception as error:  # its errors share no class
            raise SetupError(tr("piper does not speak ({error}). Install the referee again.", error=error)) from error

    def __call__(self, text: str, length_scale: float = _LENGTH_SCALE) -> Floats:
        """Mono samples at `VOICE_RATE_HZ`, with no silence around them. Empty if there is nothing to pronounce."""
        from piper import SynthesisConfig

        style = SynthesisConfig(length_scale=length_scale)
        chunks = [chunk.audio_float_array for chunk in self._voice.synthesize(self._readable(text), style)]
        samples = np.concatenate([np.zeros(0, np.float32), *chunks])
        samples = Resampler(self._voice.config.sample_rate, VOICE_RATE_HZ)(samples, last=True)
        loud = np.flatnonzero(np.abs(samples) > _QUIET)
        if not loud.size:
            return samples[:0]
        margin = round(_MARGIN_S * VOICE_RATE_HZ)
        trimmed: Floats = samples[max(0, loud[0] - margin) : loud[-1] + margin] * np.float32(_PEAK)
        return trimmed

    def phonemes(self, reader: str, text: str) -> str:
        """`text` in IPA, as espeak's language `reader` says it.

        It goes through a voice, since those share one espeak. A phonemizer of our own would start espeak again, which
        frees the phoneme table that it goes on using: the next word can then crash the process.
        """
        from piper import PhonemeType

        config = replace(self._voice.config, phoneme_type=PhonemeType.ESPEAK, espeak_voice=reader, vowel_clusters=None)
        voice = replace(self._voice, config=config, use_tashkeel=False)
        return " ".join(map("".join, voice.phonemize(text)))

    def _readable(self, text: str) -> str:
        text, config = _NOT_TEXT.sub(" ", text), self._voice.config
        if config.phoneme_type == "text":
            return for_letter_voice(text, config.phoneme_id_map, self.phonemes)
        return for_english_voice(text, self.phonemes) if config.espeak_voice.startswith("en") else text


def _name_for_espeak(folder: Path) -> Path:
    """On Windows espeak reads a path's UTF-8 as the ANSI code page, and ends the process if its data is not there."""
    if str(folder).isascii() or not _is_windows():
        return folder
    if (short := _short_name(folder)) and short.isascii():
        return Path(short)
    raise SetupError(
        tr(
            "The voice cannot read {folder}, because of the accents or other scripts in that name. "
            "Install the referee in a plain folder, such as C:\\referee.",
            folder=folder,
        )
    )


def _is_windows() -> bool:
    return sys.platform == "win32"


def _short_name(folder: Path) -> str:
    """Windows' old form of a path, as in C:\\Users\\JOS~1. A disk that keeps none gives the long one back."""
    name = ctypes.create_unicode_buffer(_MAX_PATH_CHARS)
    if sys.platform == "win32":
        ctypes.windll.kernel32.GetShortPathNameW(str(folder), name, len(name))
    return name.value
