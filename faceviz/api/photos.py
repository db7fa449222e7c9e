"""Photos as a caller gives them: paths, arrays or Pillow images."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from faceviz.errors import InputError
from faceviz.storage.photos import Photo, photo_from_array, photo_from_image, read_photo

PhotoLike: TypeAlias = str | os.PathLike[str] | NDArray[Any] | Image


def as_photo(source: PhotoLike, argument: str) -> Photo:
    if isinstance(source, str | os.PathLike):
        return read_photo(Path(source))
    if isinstance(source, Image):
        return photo_from_image(source, f"the {argument} image")
    return photo_from_array(np.asarray(source), f"the {argument} array")


def photo_list(sources: PhotoLike | Iterable[PhotoLike], argument: str) -> list[PhotoLike]:
    """One photo counts as a list of one."""
    is_one_array = isinstance(sources, np.ndarray) and (
        sources.ndim == 2 or (sources.ndim == 3 and sources.shape[2] <= 4)
    )
    if is_one_array or isinstance(sources, str | os.PathLike | Image):
        return [sources]  # type: ignore[list-item]
    if not isinstance(sources, Iterable):
        raise InputError(f"{argument}: is a {type(sources).__name__}. Give a list of paths, arrays or Pillow images.")
    return list(sources)
