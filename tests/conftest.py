import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("FACEVIZ_TEST_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def _shared(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        reason = f"needs shared/{'/'.join(parts)} beside the checkout (see docs/development.md)"
        if os.environ.get("FACEVIZ_TEST_REQUIRE_SHARED"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test starts as a new user: nothing downloaded, nothing set."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FACEVIZ_HOME", str(folder))
    monkeypatch.delenv("FACEVIZ_DETECTOR", raising=False)
    return folder


@pytest.fixture(scope="session")
def shared_data():
    return _shared("data")


@pytest.fixture(scope="session")
def yunet_path():
    return _shared("models", "face_detection_yunet_2023mar.onnx")
