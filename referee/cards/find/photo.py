"""Reads a photo as phones and scanners save it."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from referee.base.arrays import Image, Mask
from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.find.archive import read_zipped

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

PHOTO_ENDINGS = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".bmp", ".tif", ".tiff"}
)
MAX_PHOTO_BYTES = 200_000_000
MAX_PHOTO_PIXELS = 120_000_000  # phones save up to 108 megapixels
_LEAST_SIDE_PX = 24
_LONGEST_SIDE_PX = 1400  # a card that spans a tenth of the photo keeps all the detail that the classifier uses
_UNDER_TRANSPARENCY = (70, 90, 40)  # a dark green, which few cards have at their edge


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright picture. `opaque` is None unless part of the file is transparent."""

    image: Image
    opaque: Mask | None = None


def read_photo(path: Path, longest_px: int = _LONGEST_SIDE_PX) -> Photo:
    return decode_photo(photo_bytes(path), path, longest_px)


def photo_bytes(path: Path) -> bytes:
    try:
        zipped = None if path.is_file() else read_zipped(path, MAX_PHOTO_BYTES + 1)
        if zipped is None and not path.is_file():
            raise InputError(
                tr("{path} is not a photo file.", path=path)
                if path.exists()
                else tr("There is no such photo: {path}", path=path)
            )
        if (path.stat().st_size if zipped is None else len(zipped)) > MAX_PHOTO_BYTES:
            raise InputError(
                tr("{path} is larger than {most} MB, the limit for a photo.", path=path, most=MAX_PHOTO_BYTES // 10**6)
            )
        return path.read_bytes() if zipped is None else zipped
    except OSError as error:
        raise InputError(tr("Cannot read {path}: {cause}.", path=path, cause=error.strerror)) from error


def decode_photo(content: bytes, path: Path, longest_px: int = _LONGEST_SIDE_PX) -> Photo:
    """The format is told from the content, so a wrong ending does no harm. `path` is for messages."""
    # A deck that has been cut out before needs no decoder, and these are slow to import.
    import pillow_heif
    from PIL import Image as Pillow
    from PIL import ImageOps, UnidentifiedImageError

    pillow_heif.register_heif_opener()
    too_large = InputError(
        tr("{path} has more than {most} megapixels. Save it smaller.", path=path, most=MAX_PHOTO_PIXELS // 10**6)
    )
    formats = [name for ending, name in Pillow.registered_extensions().items() if ending in PHOTO_ENDINGS]
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(io.BytesIO(content), formats=formats) as file:
            if file.width * file.height > MAX_PHOTO_PIXELS:
                raise too_large
            if min(file.size) < _LEAST_SIDE_PX:
                raise InputError(
                    tr(
                        "{path} is only {width} x {height} pixels: too small to show a card.",
                        path=path,
                        width=file.width,
                        height=file.height,
                    )
                )
            file.draft(None, (longest_px * 2 // 3,) * 2)
            pixels = _eight_bit(ImageOps.exif_transpose(file))
    except Pillow.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise InputError(tr("{path} is not a photo. JPEG, PNG, WebP and HEIC all work.", path=path)) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(
            tr("{path} is damaged or cut short ({cause}). Copy it or take it again.", path=path, cause=error)
        ) from error
    scale = longest_px / max(pixels.shape)
    if scale < 1:
        size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    image = np.ascontiguousarray(pixels[..., 2::-1])
    if pixels.shape[2] == 3 or pixels[..., 3].min() > 127:
        return Photo(image)
    opaque = pixels[..., 3] > 127
    image[~opaque] = _UNDER_TRANSPARENCY
    return Photo(image, opaque)


def _eight_bit(picture: "Picture") -> Image:
    """RGB or RGBA. Pillow's own conversion would clip 16-bit grey to white."""
    if picture.mode.startswith("I"):
        return np.dstack([(np.asarray(picture) >> 8).astype(np.uint8)] * 3)
    return np.asarray(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))
