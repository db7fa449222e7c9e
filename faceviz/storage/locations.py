"""Where shipped resources and the user's downloads live."""

import os
from pathlib import Path

import platformdirs


def resource(*parts: str) -> Path:
    """Locate a shipped file. A checkout's own folder wins, since an editable install's copy goes stale."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_resources"
    return (installed if installed.is_dir() else package.parent / "resources").joinpath(*parts)


def home() -> Path:
    chosen = os.environ.get("FACEVIZ_HOME")
    # Resolved, since the Microsoft Store's Python keeps it elsewhere than it says, and messages name it.
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("faceviz", appauthor=False).resolve()


def detector_path() -> Path:
    return home() / "detector" / "face_detection_yunet_2023mar.onnx"


def network_path() -> Path:
    return home() / "network" / "face_recognition_sface_2021dec.onnx"


def london_path() -> Path:
    return home() / "data" / "london"


def lfw_path() -> Path:
    return home() / "data" / "lfw"


def cache_folder() -> Path:
    if os.environ.get("FACEVIZ_HOME"):
        return home() / "cache"
    return platformdirs.user_cache_path("faceviz", appauthor=False)
