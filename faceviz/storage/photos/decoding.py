"""From a photo's file or an array to upright 8-bit RGB, at a size that is quick to work with."""

import bz2
import io
import math
import struct
import warnings
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from faceviz.engine.arrays import Pixels
from faceviz.errors import InputError
from faceviz.storage.photos import rendered_notes

MAX_MEGAPIXELS = 250
MAX_UNPACKED_BYTES = 256 * 2**20
LONGEST_SIDE = 3200

# Left out on purpose: formats such as EPS, which Pillow reads by starting another program.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "JPEG2000", "AVIF", "HEIF")
_STRIP_ROWS = 256
# By EXIF orientation: whether to transpose, then the steps down and across.
_UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}

# Pillow's own limit is lower than ours, which `_decode` enforces.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_MEGAPIXELS * 10**6)


class Decoded(NamedTuple):
    """A decoded photo. `pixels` (h, w, 3) may be a reduced copy, and `size` (width, height) is the original's."""

    pixels: Pixels
    size: tuple[int, int]
    rendered_note: str | None = None


def decode_file(name: str, file: io.BufferedReader) -> Decoded:
    start = file.peek(3)[:3]
    if not start:
        raise InputError(f"{name}: the file is empty. Copy or download the photo again.")
    return _decode(name, _unpacked(name, file) if start == b"BZh" else file)


def decode_array(name: str, array: NDArray[Any]) -> Decoded:
    if array.ndim == 2:
        array = array[..., None]
    elif array.ndim == 3 and array.shape[0] in (1, 3, 4) and array.shape[2] > 4:  # Channels first, as PyTorch has them.
        array = np.moveaxis(array, 0, 2)
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or not array.size or array.dtype.kind not in "uif":
        raise InputError(
            f"{name}: an array of shape {array.shape} and type {array.dtype} is not a photo. "
            "Give numbers shaped (height, width) or (height, width, 3)."
        )
    _refuse_if_huge(name, array.shape[1], array.shape[0])
    colour = array[..., :3] if array.shape[2] >= 3 else array[..., 0]
    image = Image.fromarray(_to_eight_bits(colour, _checked_peak(name, colour.min(), colour.max())))
    return Decoded(_reduced_rgb(name, image), image.size)


def decode_image(name: str, image: Image.Image) -> Decoded:
    """Decode an open Pillow image as its file would be: turned upright, and with any rendered head's note."""
    _refuse_if_huge(name, *image.size)
    try:
        upright = ImageOps.exif_transpose(image) if _orientation(image) in _UPRIGHT else image
        return Decoded(_reduced_rgb(name, upright), upright.size, image.info.get(rendered_notes.KEY))
    except InputError:
        raise
    except Exception as error:  # Pillow reads the pixels only now.
        raise InputError(f"{name}: is empty, closed or damaged ({error}). Open it again, or give its path.") from error


def _unpacked(name: str, file: IO[bytes]) -> IO[bytes]:
    try:
        with bz2.open(file) as packed:
            data = packed.read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError) as error:
        raise _damaged(name, error) from error
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Unpack it and save a smaller copy."
        )
    return io.BytesIO(data)


def _decode(name: str, file: IO[bytes]) -> Decoded:
    start = file.read(30)
    _refuse_if_huge(name, *_webp_size(start))
    file.seek(0)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_formats_to_try(start)) as image:
            _refuse_if_huge(name, *image.size)
            stated_size = image.size
            reduction = math.ceil(max(image.size) / LONGEST_SIDE)
            drafted = image.draft(None, (max(image.width // reduction, 1), max(image.height // reduction, 1)))
            if image.format == "WEBP" and reduction > 1:
                pixels = _reduced_webp(file, reduction)
            else:
                # TIFF and HEIC turn themselves upright while loading, and then drop the tag.
                image.load()
                pixels = _reduced_rgb(name, image)
            width, height = stated_size if drafted else image.size
            transpose, down, across = _UPRIGHT.get(_orientation(image), (False, 1, 1))
            note = image.info.get(rendered_notes.KEY)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name}: is not an image that faceviz can read, or its start is damaged. "
            "Use a JPEG, PNG, HEIC, WebP, TIFF, BMP, GIF or PGM/PPM file."
        ) from error
    except Exception as error:  # Decoders raise all sorts on damaged data.
        raise _damaged(name, error) from error
    if transpose:
        pixels, width, height = pixels.swapaxes(0, 1), height, width
    pixels = np.ascontiguousarray(pixels[::down, ::across])
    return Decoded(pixels, (width, height), note)


def _formats_to_try(start: bytes) -> list[str]:
    if start.startswith((b"\xff\xd8\xff", b"\x89PNG")):
        Image.preinit()  # Importing every other decoder would take longer than the photo does.
        return ["JPEG", "PNG"]
    if "HEIF" not in Image.OPEN:
        import pillow_heif

        Image.init()
        pillow_heif.register_heif_opener()
    return [name for name in _FORMATS if name in Image.OPEN]


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, TypeError, ValueError, struct.error):  # A broken tag should not cost a whole photo.
        return 1


def _reduced_rgb(name: str, image: Image.Image) -> Pixels:
    """The image as RGB without alpha, reduced to `LONGEST_SIDE`. It goes by strips, so as not to copy a huge photo."""
    reduction = math.ceil(max(image.size) / LONGEST_SIDE)
    rows = _STRIP_ROWS * reduction
    boxes = [(0, top, image.width, min(top + rows, image.height)) for top in range(0, image.height, rows)]
    strips = (image.crop(box) for box in boxes)
    if image.mode.startswith(("I", "F")):
        ranges = np.array([(a.min(), a.max()) for a in (np.asarray(image.crop(box)) for box in boxes)])
        peak = _checked_peak(name, ranges.min(), ranges.max())
        strips = (Image.fromarray(_to_eight_bits(np.asarray(strip), peak)) for strip in strips)
    return np.concatenate([np.asarray(strip.convert("RGB").reduce(reduction)) for strip in strips])


def _webp_size(start: bytes) -> tuple[int, int]:
    """A WebP's width and height from its header, else zeros. Pillow would allocate it whole before telling."""
    if start[:4] == b"RIFF" and start[8:12] == b"WEBP":
        # By the first chunk: where the width and the height start, the bits of each and between them, and their least.
        fields = {b"VP8 ": (26, 14, 16, 0), b"VP8L": (21, 14, 14, 1), b"VP8X": (24, 24, 24, 1)}
        if start[12:16] in fields:
            at, bits, step, least = fields[start[12:16]]
            both = int.from_bytes(start[at:], "little")
            return both % 2**bits + least, (both >> step) % 2**bits + least
    return 0, 0


def _reduced_webp(file: IO[bytes], reduction: int) -> Pixels:
    """Decode and reduce a large WebP with OpenCV, which holds one copy of it in memory where Pillow holds four."""
    file.seek(0)
    full = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if full is None:
        raise ValueError("the WebP data cannot be decoded")
    size = [math.ceil(side / reduction) for side in full.shape[1::-1]]
    return np.asarray(cv2.resize(full, size, interpolation=cv2.INTER_AREA), np.uint8)[..., ::-1]


def _checked_peak(name: str, lowest: Any, highest: Any) -> float:
    if not (np.isfinite(highest) and lowest >= 0):
        raise InputError(f"{name}: has pixels that are negative or not finite. Scale them to 0..1 or 0..255.")
    return float(highest)


def _to_eight_bits(values: NDArray[Any], peak: float) -> Pixels:
    """Scale pixels to 8 bits. Cameras store 10, 12 or 14 bits in 16, so the `peak` decides how many are in use."""
    if values.dtype.kind == "f" and peak < 2:
        return np.rint(np.minimum(values, 1) * 255).astype(np.uint8)
    bits = max(8, 2 * math.ceil(int(peak).bit_length() / 2))
    return (values // 2 ** (bits - 8)).astype(np.uint8)


def _refuse_if_huge(name: str, width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: has more than {MAX_MEGAPIXELS} megapixels. Save a smaller copy.")


def _damaged(name: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())
    return InputError(f"{name}: the image is truncated or damaged ({cause}). Copy or download it again.")
