"""The rows of the photo table that are about reading. Those about faces are in workflows/test_hard_photos.py."""

import bz2
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from faceviz import InputError
from faceviz.engine.faces.face import Face
from faceviz.storage.photos import decoding
from faceviz.storage.photos.photo import photo_from_array, read_photo

Turn = Image.Transpose
# What a camera did to the upright picture, for each orientation tag.
STORED_AS = {
    1: None, 2: Turn.FLIP_LEFT_RIGHT, 3: Turn.ROTATE_180, 4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE, 6: Turn.ROTATE_90, 7: Turn.TRANSVERSE, 8: Turn.ROTATE_270,
}  # fmt: skip
LOSSY = 3
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def picture(heads):
    """Taller than wide and with no symmetry, so that a wrong turn shows."""
    with Image.open(heads.turned) as image:
        return Image.fromarray(np.asarray(image.crop((60, 20, 300, 340))))


def difference(path, expected):
    photo = read_photo(path)
    assert photo.size == expected.size
    return np.abs(photo.pixels - np.asarray(expected.convert("RGB"), float)).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_exif_orientation_comes_out_upright(tmp_path, picture, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = picture if orientation == 1 else picture.transpose(STORED_AS[orientation])
    stored.save(tmp_path / f"a.{suffix}", exif=exif)
    assert difference(tmp_path / f"a.{suffix}", picture) < LOSSY


def test_a_broken_exif_block_does_not_cost_the_photo(tmp_path, picture):
    picture.save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\xff\xff\xff\xffnonsense")
    assert difference(tmp_path / "a.jpg", picture) < LOSSY


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
@pytest.mark.parametrize("factor", [257, 256, 4095 / 255, 16, 4, 1])
def test_sixteen_bit_grey_is_the_same_as_eight(tmp_path, picture, suffix, factor):
    grey = picture.convert("L")
    Image.fromarray(np.rint(np.asarray(grey, float) * factor).astype(np.uint16)).save(tmp_path / f"a.{suffix}")
    assert difference(tmp_path / f"a.{suffix}", grey) == 0


def test_a_pgm_that_declares_twelve_bits(tmp_path, picture):
    grey = picture.convert("L")
    values = np.rint(np.asarray(grey, float) * 4095 / 255).astype(">u2")
    (tmp_path / "a.pgm").write_bytes(b"P5 %d %d 4095\n" % grey.size + values.tobytes())
    assert difference(tmp_path / "a.pgm", grey) == 0


@pytest.mark.parametrize(
    ("mode", "suffix", "tolerance"),
    [
        ("LA", "png", 0),
        ("RGBA", "png", 0),
        ("P", "png", 0),
        ("CMYK", "tif", 0),
        ("CMYK", "jpg", LOSSY),
        ("1", "png", 0),
    ],
)
def test_other_modes_are_the_same_as_rgb(tmp_path, picture, mode, suffix, tolerance):
    converted = picture.convert(mode)
    expected = converted.convert("RGB")
    if mode.endswith("A"):
        converted.putalpha(200)
    converted.save(tmp_path / f"a.{suffix}")
    assert difference(tmp_path / f"a.{suffix}", expected) <= tolerance


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a", "Zoë Ångström/顔 1 (копия).jpeg"])
@pytest.mark.parametrize("content", ["JPEG", "WEBP", "BMP", "GIF", "PPM", "TIFF"])
def test_files_are_read_by_content_whatever_their_name(tmp_path, picture, content, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    picture.save(tmp_path / name, content)
    assert difference(tmp_path / name, picture) < LOSSY


@pytest.mark.parametrize("name", ["quadrants.heic", "quadrants-turned.heic"])
def test_heic(name):
    """Red and green over blue and white, 64 by 96. The second is stored on its side, as phones do."""
    photo = read_photo(SAMPLES / name)
    assert photo.size == (64, 96)
    corners = photo.pixels[[10, 10, 85, 85], [10, 54, 10, 54]]
    np.testing.assert_allclose(corners, [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]], atol=8)


def test_a_compressed_ppm(tmp_path, picture):
    picture.save(tmp_path / "a.ppm")
    (tmp_path / "a.ppm.bz2").write_bytes(bz2.compress((tmp_path / "a.ppm").read_bytes()))
    assert difference(tmp_path / "a.ppm.bz2", picture) == 0


def test_a_two_frame_mpo_gives_its_first_frame(tmp_path, picture):
    picture.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[Image.new("RGB", (40, 30))])
    assert difference(tmp_path / "a.jpg", picture) < LOSSY


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_a_reduced_photo_keeps_the_originals_coordinates(tmp_path, picture, monkeypatch, suffix):
    monkeypatch.setattr(decoding, "LONGEST_SIDE", 80)
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.transpose(STORED_AS[6]).save(tmp_path / f"a.{suffix}", exif=exif)
    photo = read_photo(tmp_path / f"a.{suffix}")
    assert (photo.size, photo.pixels.shape) == ((240, 320), (80, 60, 3))
    assert np.abs(photo.pixels - np.asarray(picture.reduce(4), float)).mean() < LOSSY
    assert photo.from_reduced(Face(((0.0, 79.0),) * 5, 0, "given")).points[0] == (1.5, 317.5)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "bmp", "gif", "tif", "ppm"])
def test_a_truncated_file_is_refused_by_name(tmp_path, picture, suffix):
    path = tmp_path / f"cut.{suffix}"
    picture.save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=rf"cut\.{suffix}: .*damaged"):
        read_photo(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"dear diary", "not an image"), (b"%!PS-Adobe-3.0 EPSF", "not an image"), (b"BZh9xx", "damaged")],
)
def test_other_content_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.jpg: .*{cause}"):
        read_photo(tmp_path / "bad.jpg")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_photo(tmp_path / "gone.jpg")
    with pytest.raises(InputError, match="cannot be read"):
        read_photo(tmp_path)


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_over_250_megapixels_is_refused_from_the_header(tmp_path, side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))
    with pytest.raises(InputError, match="more than 250 megapixels"):
        read_photo(tmp_path / "a.png")


def test_a_bz2_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_UNPACKED_BYTES", 2**20)
    (tmp_path / "a.bz2").write_bytes(bz2.compress(bytes(2**21)))
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read_photo(tmp_path / "a.bz2")


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a / 255, lambda a: a.astype(np.float32), lambda a: a.astype(int), lambda a: a * np.uint16(257),
        lambda a: np.dstack([a, a[..., 0]]), np.asfortranarray,
    ],
)  # fmt: skip
def test_arrays_of_any_usual_kind(picture, convert):
    np.testing.assert_array_equal(photo_from_array(convert(np.asarray(picture)), "a").pixels, np.asarray(picture))


@pytest.mark.parametrize(
    "array", [np.zeros(5), np.zeros((7, 40, 40)), np.zeros((0, 4)), np.full((4, 4), np.nan), -np.ones((4, 4))]
)
def test_arrays_that_are_no_photo_are_refused(array):
    with pytest.raises(InputError, match=r"^the array: "):
        photo_from_array(array, "the array")


@pytest.mark.parametrize("change", [lambda note: note.replace('"version": 1', '"version": 2'), lambda note: "[" * 9999])
def test_a_note_that_is_newer_or_makes_no_sense_costs_only_the_points(tmp_path, heads, change):
    from PIL.PngImagePlugin import PngInfo

    with Image.open(heads.turned) as image:
        info = PngInfo()
        for key, text in image.text.items():
            info.add_text(key, change(text))
        image.save(tmp_path / "a.png", pnginfo=info)
    photo = read_photo(tmp_path / "a.png")
    assert (photo.rendered, photo.exact_face, photo.scene) == (True, None, None)


def test_a_rendered_head_stays_labelled_but_loses_its_points_when_edited(tmp_path, heads):
    from PIL.PngImagePlugin import PngInfo

    assert read_photo(heads.turned).exact_face.yaw == 40
    with Image.open(heads.turned) as image:
        info = PngInfo()
        for key, text in image.text.items():
            info.add_text(key, text)
        image.transpose(Turn.FLIP_LEFT_RIGHT).save(tmp_path / "a.png", pnginfo=info)
    edited = read_photo(tmp_path / "a.png")
    assert edited.rendered
    assert edited.exact_face is None
