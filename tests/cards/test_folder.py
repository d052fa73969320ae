"""Deck folders as people make them."""

import contextlib
import io
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from referee.base.errors import InputError
from referee.base.paths import cache_dir
from referee.cards.deck import cuts
from referee.cards.deck.faces import Faces
from referee.cards.deck.files import MAX_PHOTOS, deck_files
from referee.cards.deck.folder import load_deck
from referee.cards.find.by_colour import card_on_any_table
from referee.cards.find.by_shape import card_of_shape
from referee.cards.find.outline import overlap
from referee.cards.find.photo import MAX_PHOTO_BYTES, decode_photo, read_photo
from referee.training.common.paint import pattern


def pillow(image):
    return Image.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))


def turned_by_exif(picture, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)


SAVERS = {
    "egg.JPG": lambda picture, path: picture.save(path),
    "egg.webp": lambda picture, path: picture.save(path),
    "egg.HEIC": lambda picture, path: picture.save(path, enc_params={"preset": "ultrafast"}),
    "egg.jpeg": turned_by_exif,
    "opaque-alpha.png": lambda picture, path: picture.convert("RGBA").save(path),
    "palette.png": lambda picture, path: picture.quantize().save(path),
    "cmyk.jpg": lambda picture, path: picture.convert("CMYK").save(path),
    "really-a-png.jpg": lambda picture, path: picture.save(path, "PNG"),
    "48-megapixels.jpg": lambda picture, path: picture.resize((6928, 6928), Image.Resampling.NEAREST).save(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_of_saving_gives_the_same_face(art, on_table, tmp_path, name):
    SAVERS[name](pillow(on_table(art["egg"])[0]), tmp_path / name)
    reading = Faces(load_deck(tmp_path)).read(*on_table(art["egg"], degrees=0, width_px=80))
    assert reading.label == Path(name).stem
    assert reading.score > 0.9


def test_exif_rotation_is_applied(art, on_table, tmp_path):
    image = on_table(art["egg"])[0][:300]
    turned_by_exif(pillow(image), tmp_path / "egg.jpg")
    assert cv2.absdiff(read_photo(tmp_path / "egg.jpg").image, image).mean() < 3


def test_labels_are_read_as_people_type_them(tmp_path):
    names = ["Muncher 2.JPG", "muncher_3.png", "THIEF/a.heic", "THIEF/b.jpg", "Back.webp", "Käse.jpeg", "face-10.png"]
    litter = ["._Käse.jpeg", ".DS_Store", "Thumbs.db", "notes.txt", "__MACOSX/egg.jpg", "THIEF/._a.heic"]
    for name in [*names, "face-2.png", *litter]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    labels = [label for label, _ in deck_files(tmp_path)]
    assert labels == ["back", "face-2", "face-10", "Käse", "muncher-2", "muncher-3", "thief", "thief"]


def test_one_label_may_have_several_artworks(photo_deck, art, on_table):
    faces = Faces(load_deck(photo_deck({"thief/1.png": "thief", "thief/2.png": "tuna", "egg.png": "egg"})))
    assert [faces.read(*on_table(art[shown], degrees=99)).label for shown in ("thief", "tuna")] == ["thief", "thief"]


def test_bread_cropped_to_its_edges_is_cut_out(photo_deck, art, on_table):
    def cropped(label):
        image, outline = on_table(art[label], degrees=0)
        left, top, width, height = cv2.boundingRect(outline)
        return image[top : top + height, left : left + width]

    deck = load_deck(photo_deck({f"{label}.png": cropped(label) for label in ("egg", "jam", "tuna")}))
    assert [photo.width_px for photo in deck.photos] == pytest.approx([150] * 3, rel=0.08)


def test_a_scanned_rectangle_is_the_card_and_its_picture_is_not(photo_deck):
    scans = {name: np.full((280, 200, 3), 245, np.uint8) for name in ("ball.png", "flag.png", "roof.png", "bar.png")}
    cv2.circle(scans["ball.png"], (100, 140), 60, (40, 40, 210), -1)
    cv2.rectangle(scans["flag.png"], (45, 90), (155, 190), (200, 90, 30), -1)
    cv2.fillPoly(scans["roof.png"], [np.array([(30, 190), (170, 190), (100, 70)])], (30, 150, 40))
    cv2.ellipse(scans["bar.png"], (100, 140), (35, 100), 20, 0, 360, (20, 170, 230), -1)
    deck = load_deck(photo_deck(scans))
    assert [photo.width_px for photo in deck.photos] == pytest.approx([np.sqrt(280 * 200)] * 4, rel=0.05)


GINGHAM = pattern(np.random.default_rng(1), 360, 360, 80, (235, 235, 235), (50, 40, 190))


@pytest.mark.parametrize("table", [np.full((360, 360, 3), 99, np.uint8), GINGHAM], ids=["plain", "gingham"])
def test_a_photo_with_no_card_is_named(photo_deck, art, on_table, table):
    cards = {f"{label}.png": on_table(art[label], table=table)[0] for label in ("egg", "jam", "tuna")}
    with pytest.raises(InputError, match=r"^There is no card to be seen in [^\n]*ham\.png[^\n]*$"):
        load_deck(photo_deck(cards | {"ham.png": table}))


def test_a_back_with_no_card_in_it_is_left_out(photo_deck):
    deck = load_deck(photo_deck({"egg.png": "egg", "back.png": np.full((360, 360, 3), 99, np.uint8)}))
    assert (deck.labels, [path.name for path in deck.left_out]) == (("egg",), ["back.png"])


def test_a_white_round_card_scanned_on_white_is_cut_round(photo_deck):
    scans = {f"{count}.png": np.full((300, 300, 3), 252, np.uint8) for count in (5, 6, 7)}
    for count, scan in enumerate(scans.values(), 5):
        for turn in np.arange(count) * 2 * np.pi / count:
            place = np.round(150 + 105 * np.array([np.cos(turn), np.sin(turn)])).astype(int).tolist()
            cv2.drawMarker(scan, place, (40, 30 * count, 200), count - 4, 45, 7)
    assert [photo.width_px for photo in load_deck(photo_deck(scans)).photos] == pytest.approx([255] * 3, rel=0.08)


@pytest.mark.parametrize("check_px", [36, 45])
def test_a_checked_cloth_is_not_a_cropped_card(photo_deck, art, on_table, check_px):
    y, x = np.mgrid[:360, :360]
    stripes = sum(((line / check_px + 0.5) // 1 % 2) for line in (x + y, x - y))  # every corner is in a pale square
    cloth = np.array([(190, 190, 180), (120, 145, 100), (60, 105, 5)], np.uint8)[stripes.astype(int)]
    deck = load_deck(photo_deck({f"{label}.png": on_table(art[label], table=cloth)[0] for label in ("egg", "jam")}))
    assert [photo.width_px for photo in deck.photos] == pytest.approx([150] * 2, rel=0.1)


def test_a_vignetted_table_is_not_a_cropped_card(photo_deck, art, on_table):
    y, x = np.mgrid[-1:1:360j, -1:1:360j]
    photo = on_table(art["jam"], table=(170, 150, 120))[0] * (1 - 0.3 * (x * x + y * y))[..., None]
    assert load_deck(photo_deck({"jam.png": photo.astype(np.uint8)})).photos[0].width_px == pytest.approx(150, rel=0.05)


def test_a_card_that_the_finder_misses_is_cut_by_colour_or_by_the_decks_outline(art, on_table, builtin):
    cloth = pattern(np.random.default_rng(1), 360, 360, 30, (235, 215, 200), (160, 70, 30))
    image, outline = on_table(art["tuna"], degrees=200, table=cloth)
    shape = builtin.photos[0].cutout.outline
    assert overlap(card_of_shape(image, shape, 135), outline) > 0.8  # either edge of the crust will do
    assert overlap(card_on_any_table(image), outline) > 0.8
    assert card_of_shape(GINGHAM, shape, 135) is card_on_any_table(GINGHAM) is None


def test_every_file_at_fault_is_named_at_once(photo_deck):
    folder = photo_deck({"egg.png": "egg", "omelette.png": "egg", "unknown.png": "jam"})
    (folder / "text.jpg").write_text("not a photo")
    (folder / "torn.png").write_bytes((folder / "egg.png").read_bytes()[:900])
    with pytest.raises(InputError) as raised:
        load_deck(folder)
    text, torn, unknown, twice = str(raised.value).splitlines()
    assert "text.jpg is not a photo" in text
    assert "torn.png is damaged" in torn
    assert "Rename" in unknown
    assert all(words in twice for words in ("egg.png", "omelette.png", "same picture"))


def test_a_deck_that_is_missing_empty_or_a_file_says_so(tmp_path):
    (tmp_path / "notes.txt").touch()
    for path, cause in (
        (tmp_path / "gone", "no such deck"),
        (tmp_path, "empty"),
        (tmp_path / "notes.txt", "is a file"),
    ):
        with pytest.raises(InputError, match=cause):
            load_deck(path)


def test_too_many_photos_are_refused_unread(tmp_path):
    for number in range(MAX_PHOTOS + 1):
        (tmp_path / f"{number}.jpg").touch()
    with pytest.raises(InputError, match=f"more than {MAX_PHOTOS} photos"):
        load_deck(tmp_path)


def test_too_large_a_photo_is_refused_undecoded(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 8, 2, 0, 0, 0))
    with pytest.raises(InputError, match="megapixels"):
        decode_photo(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"), Path("vast.png"))
    with (tmp_path / "long.jpg").open("wb") as file:
        file.truncate(MAX_PHOTO_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        read_photo(tmp_path / "long.jpg")


@settings(max_examples=150)
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF", "BMP"]), st.dictionaries(st.integers(0, 150), st.integers(0, 255))
)
def test_a_damaged_photo_is_read_or_refused(form, damage):
    pillow(GINGHAM[::6, ::6]).save(file := io.BytesIO(), form)
    content = bytearray(file.getvalue())
    for place, value in damage.items():
        content[place] = value
    with contextlib.suppress(InputError):
        image = decode_photo(bytes(content), Path("photo")).image
        assert (image.ndim, image.shape[2], image.dtype) == (3, 3, np.uint8)


def test_the_cache_is_outside_the_deck_and_survives_damage(photo_deck, monkeypatch, tmp_path):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    folder = photo_deck({"egg.png": "egg"})
    first = load_deck(folder).photos[0].cutout.image
    assert [path.name for path in folder.iterdir()] == ["egg.png"]
    for stored in cache_dir().rglob("*.npz"):
        stored.write_bytes(stored.read_bytes()[:500])
    assert np.array_equal(load_deck(folder).photos[0].cutout.image, first)
    monkeypatch.setattr(cuts, "candidates", lambda *_: pytest.fail("a cached photo was searched again"))
    monkeypatch.setattr(cuts, "out_of_sleeves", lambda *_: pytest.fail("a cached deck's cuts were chosen again"))
    assert np.array_equal(load_deck(folder).photos[0].cutout.image, first)


def test_a_deck_loads_with_nowhere_to_cache_it(photo_deck, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "file"))
    assert load_deck(photo_deck({"egg.png": "egg"})).labels == ("egg",)
