"""Photos, from files and from arrays. Pillow is imported on first use, so that the window opens sooner."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import Face, as_points, to_grey
from faceviz.engine.heads.scene import Scene
from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.photos.rendered_notes import read_note, rendered_note, write_png

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo. `pixels` (h, w, 3) may be a reduced copy; `size` (width, height) and all points are the original's."""

    name: str
    pixels: Pixels
    size: tuple[int, int]
    rendered: bool = False
    exact_face: Face | None = None
    scene: Scene | None = None

    @cached_property
    def grey(self) -> Pixels:
        return to_grey(self.pixels)

    @property
    def is_as_rendered(self) -> bool:
        """Whether the pixels are those that the renderer made, and so show one upright, bare face."""
        return self.exact_face is not None or self.scene is not None

    def to_reduced(self, face: Face) -> Face:
        return _rescaled(face, np.divide(self.pixels.shape[1::-1], self.size))

    def from_reduced(self, face: Face) -> Face:
        return _rescaled(face, np.divide(self.size, self.pixels.shape[1::-1]))


def read_photo(path: Path) -> Photo:
    from faceviz.storage.photos.decoding import decode_file

    try:
        with path.open("rb") as file:
            pixels, size, note = decode_file(str(path), file)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file. Check the path.") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({cause}). Choose a photo that you may open.") from error
    return Photo(str(path), pixels, size, note is not None, *read_note(note, pixels))


def photo_from_array(array: NDArray[Any], name: str) -> Photo:
    """A photo from a grey (H, W), RGB or RGBA (H, W, C) array: integers of up to 16 bits, or floats up to 1 or 255."""
    from faceviz.storage.photos.decoding import decode_array

    pixels, size, _ = decode_array(name, array)
    return Photo(name, pixels, size)


def photo_from_image(image: "Image", name: str) -> Photo:
    from faceviz.storage.photos.decoding import decode_image

    pixels, size, note = decode_image(name, image)
    return Photo(name, pixels, size, note is not None, *read_note(note, pixels))


def write_rendered(path: Path, pixels: Pixels, face: Face, scene: Scene | None = None) -> None:
    """Save a PNG that says it is rendered and carries its exact points."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        write_png(file, pixels, rendered_note(pixels, face, scene))


def _rescaled(face: Face, scale: NDArray[Any]) -> Face:
    return face if (scale == 1).all() else replace(face, points=as_points((face.array + 0.5) * scale - 0.5))
