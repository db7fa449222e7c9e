"""Loading the face finders, and choosing between them."""

import os
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from faceviz.engine.faces.face import FaceFinder
from faceviz.engine.faces.finding.yaw import YawEstimator
from faceviz.engine.faces.finding.yunet import YuNet, YuNetFinder
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.array_files import read_arrays

FORMAT, VERSION = "faceviz-finder", 1


def load_finder() -> FaceFinder:
    """The finder that FACEVIZ_DETECTOR names; by default the downloaded YuNet, or else the built-in one."""
    choice = os.environ.get("FACEVIZ_DETECTOR", "").strip()
    if choice.lower() == "builtin":
        return load_builtin_finder()
    if choice:
        return load_yunet(Path(choice).expanduser())
    downloaded = locations.detector_path()
    return load_yunet(downloaded) if downloaded.exists() else load_builtin_finder()


@lru_cache(maxsize=2)
def load_yunet(path: Path) -> FaceFinder:
    try:
        return YuNetFinder(YuNet(path.read_bytes()), load_yaw_estimator())
    except (OSError, cv2.error) as error:
        raise InputError(f"{path}: is missing or damaged. Run `faceviz data get detector`.") from error


def load_builtin_finder() -> FaceFinder:
    raise InputError("The built-in finder is not trained yet. Set FACEVIZ_DETECTOR to a YuNet file.")


@cache
def load_yaw_estimator() -> YawEstimator:
    arrays = read_arrays(locations.resource("models", "finder.npz"), FORMAT, VERSION)[1]
    return YawEstimator(arrays["yaw"].astype(np.float32))
