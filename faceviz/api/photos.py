"""Photos as a caller gives them: paths, arrays or Pillow images."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from faceviz.errors import InputError
from faceviz.storage.photos.photo import Photo, photo_from_array, photo_from_image, read_photo

PhotoLike: TypeAlias = str | os.PathLike[str] | NDArray[Any] | Image


def as_photo(source: PhotoLike, argument: str) -> Photo:
    if isinstance(source, str | os.PathLike):
        return read_photo(Path(source))
    if isinstance(source, Image):
        return photo_from_image(source, f"the {argument} image")
    try:
        array = np.asarray(source)
    except (TypeError, ValueError, RuntimeError) as error:  # Rows of unequal length, or a tensor on another device.
        raise InputError(f"{argument}: cannot be made an array ({error}). Give a path, array or image.") from error
    if array.dtype.kind in "OSU" or not array.ndim:
        raise InputError(f"{argument}: is a {type(source).__name__}. Give one path, array or Pillow image.")
    return photo_from_array(array, f"the {argument} array")


def photo_list(sources: PhotoLike | Iterable[PhotoLike], argument: str) -> list[PhotoLike]:
    """The argument as a list of photos. A single photo becomes a list of one."""
    is_one_array = isinstance(sources, np.ndarray) and (
        sources.ndim == 2 or (sources.ndim == 3 and sources.shape[2] <= 4)
    )
    if is_one_array or isinstance(sources, str | os.PathLike | Image):
        return [sources]  # type: ignore[list-item]
    if isinstance(sources, np.ndarray) and sources.ndim == 3 and len(sources) == 3 and _look_like_channels(sources):
        raise InputError(
            f"{argument}: an array of shape {sources.shape} may be one photo with its channels first, or three grey "
            "photos. Give [array] for one, or list(array) for three."
        )
    if not isinstance(sources, Iterable) or isinstance(sources, Mapping | bytes) or getattr(sources, "ndim", 1) == 0:
        raise InputError(f"{argument}: is a {type(sources).__name__}. Give a list of paths, arrays or Pillow images.")
    return list(sources)


def _look_like_channels(planes: NDArray[Any]) -> bool:
    """Whether three planes seem to be one photo's channels: they differ, but have their edges in the same places."""
    if planes.dtype.kind not in "uif" or not planes.size or (planes == planes[0]).all():
        return False
    with np.errstate(all="ignore"):
        return bool(np.corrcoef(np.diff(planes.astype(float)).reshape(3, -1)).min() > 0.7)
