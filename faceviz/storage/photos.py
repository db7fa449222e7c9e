"""Reading photos by their content, upright and at a size that is quick to work with."""

import bz2
import io
import json
import math
import warnings
import zlib
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import Face, as_points, to_grey
from faceviz.engine.faces.scene import Scene
from faceviz.errors import InputError
from faceviz.storage.atomic import replacing

MAX_MEGAPIXELS = 250
MAX_UNPACKED_BYTES = 256 * 2**20
LONGEST_SIDE = 3200

# Left out on purpose: formats such as EPS, which Pillow reads by starting another program.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "JPEG2000", "AVIF", "HEIF")
_RENDERED_KEY = "faceviz rendered head"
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


@dataclass(frozen=True, eq=False)
class Photo:
    """`pixels` (h, w, 3) may be a reduced copy; `size` (width, height) and all points are of the original."""

    name: str
    pixels: Pixels
    size: tuple[int, int]
    rendered: bool = False
    exact_face: Face | None = None
    scene: Scene | None = None

    @cached_property
    def grey(self) -> Pixels:
        return to_grey(self.pixels)

    def to_reduced(self, face: Face) -> Face:
        return _rescaled(face, np.divide(self.pixels.shape[1::-1], self.size))

    def from_reduced(self, face: Face) -> Face:
        return _rescaled(face, np.divide(self.size, self.pixels.shape[1::-1]))


def read_photo(path: Path) -> Photo:
    try:
        with path.open("rb") as file:
            start = file.peek(3)[:3]
            if not start:
                raise InputError(f"{path}: the file is empty. Copy or download the photo again.")
            return _decode(str(path), _unpacked(path, file) if start == b"BZh" else file)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file. Check the path.") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({cause}). Choose a photo that you may open.") from error


def photo_from_array(array: NDArray[Any], name: str) -> Photo:
    """From grey (H, W), RGB or RGBA (H, W, C): whole numbers of up to 16 bits, or floats up to 1 or 255."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or not array.size or array.dtype.kind not in "uif":
        raise InputError(
            f"{name}: an array of shape {array.shape} and type {array.dtype} is not a photo. "
            "Give numbers shaped (height, width) or (height, width, 3)."
        )
    _refuse_if_huge(name, array.shape[1], array.shape[0])
    colour = array[..., :3] if array.shape[2] >= 3 else array[..., 0]
    image = Image.fromarray(_to_eight_bits(colour, _checked_peak(name, colour.min(), colour.max())))
    return Photo(name, _reduced_rgb(name, image), image.size)


def write_rendered(path: Path, pixels: Pixels, face: Face, scene: Scene | None = None) -> None:
    """Save a PNG that says it is rendered and carries its exact points."""
    with replacing(path) as temporary:
        Image.fromarray(pixels).save(temporary, "PNG", pnginfo=rendered_note(pixels, face, scene), compress_level=3)


def rendered_note(pixels: Pixels, face: Face | None, scene: Scene | None) -> PngImagePlugin.PngInfo:
    note: dict[str, Any] = {"version": 1, "crc32": zlib.crc32(pixels.tobytes())}
    note |= {"points": face.points, "yaw": face.yaw} if face else {}
    note |= {"scene": asdict(scene)} if scene else {}
    info = PngImagePlugin.PngInfo()
    info.add_text(_RENDERED_KEY, json.dumps(note))
    return info


def noted_scene(image: Image.Image, pixels: Pixels) -> Scene | None:
    """How a head was rendered, unless the picture was edited since or its note makes no sense."""
    try:
        stored = json.loads(image.info.get(_RENDERED_KEY) or "")
        scene, intact = Scene(**stored["scene"]), stored["crc32"] == zlib.crc32(pixels.tobytes())
    except (InputError, KeyError, TypeError, ValueError):
        return None
    whole = all(type(number) is int for number in (scene.person, scene.seed, scene.shot, scene.size))
    return scene if intact and whole and pixels.shape[:2] == (scene.size, scene.size) else None


def _rescaled(face: Face, scale: NDArray[Any]) -> Face:
    return face if (scale == 1).all() else replace(face, points=as_points((face.array + 0.5) * scale - 0.5))


def _unpacked(path: Path, file: IO[bytes]) -> IO[bytes]:
    try:
        with bz2.open(file) as packed:
            data = packed.read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError) as error:
        raise _damaged(str(path), error) from error
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Unpack it and save a smaller copy."
        )
    return io.BytesIO(data)


def _decode(name: str, file: IO[bytes]) -> Photo:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_readable_formats()) as image:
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
            note = image.info.get(_RENDERED_KEY)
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
    return Photo(name, pixels, (width, height), note is not None, _exact_face(note, pixels), noted_scene(image, pixels))


def _readable_formats() -> list[str]:
    if "HEIF" not in Image.OPEN:
        import pi_heif

        Image.init()
        pi_heif.register_heif_opener()
    return [name for name in _FORMATS if name in Image.OPEN]


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, TypeError, ValueError):  # A broken tag should not cost a whole photo.
        return 1


def _reduced_rgb(name: str, image: Image.Image) -> Pixels:
    """Convert strip by strip, so that a huge photo is in memory only once. Alpha is dropped."""
    reduction = math.ceil(max(image.size) / LONGEST_SIDE)
    rows = _STRIP_ROWS * reduction
    boxes = [(0, top, image.width, min(top + rows, image.height)) for top in range(0, image.height, rows)]
    strips = (image.crop(box) for box in boxes)
    if image.mode.startswith(("I", "F")):
        ranges = np.array([(a.min(), a.max()) for a in (np.asarray(image.crop(box)) for box in boxes)])
        peak = _checked_peak(name, ranges.min(), ranges.max())
        strips = (Image.fromarray(_to_eight_bits(np.asarray(strip), peak)) for strip in strips)
    return np.concatenate([np.asarray(strip.convert("RGB").reduce(reduction)) for strip in strips])


def _reduced_webp(file: IO[bytes], reduction: int) -> Pixels:
    """Pillow's decoder holds four copies of the photo, and OpenCV's one."""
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
    """Cameras store 10, 12 or 14 bits in 16, so the brightest pixel decides how many are in use."""
    if values.dtype.kind == "f" and peak < 2:
        return np.rint(np.minimum(values, 1) * 255).astype(np.uint8)
    bits = max(8, 2 * math.ceil(int(peak).bit_length() / 2))
    return (values // 2 ** (bits - 8)).astype(np.uint8)


def _exact_face(note: str | None, pixels: Pixels) -> Face | None:
    """A rendered head's points, unless the picture was edited after they were written."""
    try:
        stored = json.loads(note or "")
        face = Face(as_points(stored["points"]), float(stored["yaw"]), "given")
        intact = stored["crc32"] == zlib.crc32(pixels.tobytes())
    except (KeyError, TypeError, ValueError):
        return None
    return face if intact and np.isfinite(face.array).all() and abs(face.yaw) <= 180 else None


def _refuse_if_huge(name: str, width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: has more than {MAX_MEGAPIXELS} megapixels. Save a smaller copy.")


def _damaged(name: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())
    return InputError(f"{name}: the image is truncated or damaged ({cause}). Copy or download it again.")
