"""Loading the face finders, the inspector and the grader, and choosing between the finders."""

import os
from dataclasses import fields
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path

import cv2
import numpy as np

from faceviz.engine.arrays import Arrays, Floats
from faceviz.engine.faces.face import FaceFinder
from faceviz.engine.faces.finding.builtin import BuiltinFinder
from faceviz.engine.faces.finding.cascades import Cascades
from faceviz.engine.faces.finding.stages import LOOKS, Network
from faceviz.engine.faces.finding.yaw import YawEstimator
from faceviz.engine.faces.finding.yunet import YuNet, YuNetFinder
from faceviz.engine.faces.inspector import Grader, Inspector
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.array_files import read_arrays
from faceviz.storage.json_files import damaged

FORMAT, VERSION = "faceviz-finder", 1
NETWORK_VERSION = 1
_LARGEST_DETECTOR_BYTES = 16 * 2**20
_DETECTOR_REMEDY = (
    "Download it with `faceviz data get detector`, or set FACEVIZ_DETECTOR to a YuNet file or to `builtin`."
)


def load_finder() -> FaceFinder:
    return finder_from(chosen_detector())


def chosen_detector() -> Path | None:
    """Return the YuNet file that FACEVIZ_DETECTOR names, else the downloaded one. None means the built-in finder."""
    choice = os.environ.get("FACEVIZ_DETECTOR", "").strip()
    if choice:
        return None if choice.lower() == "builtin" else Path(choice).expanduser().absolute()
    return locations.detector_path().absolute() if locations.detector_path().exists() else None


def finder_from(detector: Path | None) -> FaceFinder:
    return load_yunet(detector) if detector else load_builtin_finder()


def load_yunet(path: Path) -> FaceFinder:
    """Load the YuNet finder from its file. It is cached until the file changes."""
    try:
        status = path.stat()
    except OSError as error:
        raise _unreadable(path, error) from error
    return _yunet_finder(path.absolute(), status.st_mtime_ns, status.st_size)


@cache
def load_builtin_finder() -> FaceFinder:
    networks = {stage: Network(*(_shipped(f"{stage}.{part.name}") for part in fields(Network))) for stage in LOOKS}
    return BuiltinFinder(read_cascades(), networks, load_yaw_estimator())


@cache
def load_yaw_estimator() -> YawEstimator:
    return YawEstimator(_shipped("yaw"))


@cache
def load_inspector() -> Inspector:
    return Inspector(_read_network("inspector"))


@cache
def load_grader() -> Grader:
    return Grader(_read_network("grader"))


def network_path(name: str) -> Path:
    return locations.resource("models", f"{name}.npz")


def _read_network(name: str) -> list[Floats]:
    arrays = read_arrays(network_path(name), f"faceviz-{name}", NETWORK_VERSION)[1]
    return [arrays[layer].astype(np.float32) for layer in sorted(arrays)]


def read_yunet(path: Path) -> YuNet:
    try:
        with path.open("rb") as file:
            network = file.read(_LARGEST_DETECTOR_BYTES)
    except OSError as error:
        raise _unreadable(path, error) from error
    # OpenCV logs its own account of a bad file to the terminal before it raises.
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        return YuNet(network)
    except cv2.error as error:
        raise InputError(f"{path}: is damaged or not a YuNet face detector. {_DETECTOR_REMEDY}") from error
    finally:
        cv2.utils.logging.setLogLevel(level)


def read_cascades() -> Cascades:
    folder = resources.files("cv2") / "data"
    try:
        frontal, profile = (
            (folder / f"haarcascade_{name}.xml").read_text(encoding="utf-8")
            for name in ("frontalface_alt2", "profileface")
        )
    except OSError as error:
        raise InputError(
            f"{folder}: lacks the face cascades that the built-in finder needs. "
            "Install opencv-python-headless 4, or run `faceviz data get detector`."
        ) from error
    return Cascades(frontal, profile)


@lru_cache(maxsize=2)
def _yunet_finder(path: Path, modified: int, size: int) -> FaceFinder:
    return YuNetFinder(read_yunet(path), load_yaw_estimator())


def _shipped(name: str) -> Floats:
    try:
        return _shipped_arrays()[name].astype(np.float32)
    except KeyError as error:
        raise damaged(locations.resource("models", "finder.npz"), FORMAT, error) from error


@cache
def _shipped_arrays() -> Arrays:
    return read_arrays(locations.resource("models", "finder.npz"), FORMAT, VERSION)[1]


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: the face detector cannot be read ({error.strerror}). {_DETECTOR_REMEDY}")
