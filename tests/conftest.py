import hashlib
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from PIL import Image

from faceviz.cli import main
from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.faces.finding.builtin import BuiltinFinder
from faceviz.engine.faces.finding.yunet import YuNetFinder
from faceviz.engine.heads.render import render_head
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table
from tests.fake_host import FakeHost

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("FACEVIZ_TEST_SHARED", Path(__file__).resolve().parents[2] / "shared"))
# They start first, or one core would finish them alone.
_LONG_FILES = ("test_accuracy.py", "test_strangers.py", "test_random_user.py", "test_study.py")
_OF_THE_FINDERS = ("test_finding.py", "test_finders.py")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """The whole suite is spread over the cores, file by file. Named tests, or `-n 0`, run in this process."""
    is_whole_suite = config.args_source == pytest.Config.ArgsSource.TESTPATHS
    if is_whole_suite and config.getoption("numprocesses", "no xdist") is None and not hasattr(config, "workerinput"):
        vars(config.option).update(numprocesses="logical", maxprocesses=4, dist="loadfile", loadscopereorder=False)
        # The workers inherit this. Idle BLAS threads spin, on the core that another worker needs.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    return (yield)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in _LONG_FILES)


def _shared(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        reason = f"needs shared/{'/'.join(parts)} beside the checkout (see docs/reference/development.md)"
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
def _found_faces():
    return {}


@pytest.fixture(autouse=True)
def _each_picture_is_searched_once(request, monkeypatch, _found_faces):
    """Hundreds of tests open the same few heads, and finding them anew took a third of the window's tests' time."""

    def remembering(find):
        def remembered(finder, image):
            key = finder, image.shape, hashlib.sha256(image.tobytes()).digest()
            if key not in _found_faces:
                _found_faces[key] = find(finder, image)
            return list(_found_faces[key])

        return remembered

    if request.path.name not in _OF_THE_FINDERS:
        for kind in (BuiltinFinder, YuNetFinder):
            monkeypatch.setattr(kind, "find", remembering(kind.find))


@pytest.fixture(scope="session")
def shared_data():
    return _shared("data")


@pytest.fixture(scope="session")
def yunet_path():
    return _shared("models", "face_detection_yunet_2023mar.onnx")


@pytest.fixture(scope="session")
def network_path():
    return _shared("models", "mobilefacenet.onnx")


@pytest.fixture(params=["yunet", "builtin"])
def either_finder(request, monkeypatch):
    choice = request.getfixturevalue("yunet_path") if request.param == "yunet" else "builtin"
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(choice))
    return request.param


@pytest.fixture(scope="session")
def london(shared_data):
    """Photos of two people that the built-in models were not trained on."""
    root = shared_data / "london"
    return SimpleNamespace(
        root=root,
        front=root / "neutral_front" / "003_03.jpg",
        smiling=root / "smiling_front" / "003_08.jpg",
        turned=root / "neutral_right_3quarter" / "003_04.jpg",
        turned_smiling=root / "smiling_right_3quarter" / "003_09.jpg",
        profile=root / "neutral_right_profile" / "003_05.jpg",
        other=root / "neutral_front" / "012_03.jpg",
    )


@pytest.fixture(scope="session")
def heads(tmp_path_factory):
    """Rendered heads as files, for tests that must run without real faces."""
    folder = tmp_path_factory.mktemp("heads")
    views = {"front": (2, 0, 0), "again": (2, 0, 1), "turned": (2, 40, 2), "oracle": (2, 40, 3), "other": (3, 0, 0)}
    for name, (person, yaw, shot) in views.items():
        head = render_head(person, yaw, shot=shot)
        write_rendered(folder / f"{name}.png", head.image, head.face, head.scene)
    Image.new("RGB", (300, 300), "grey").save(folder / "blank.png")
    return SimpleNamespace(folder=folder, **{name: folder / f"{name}.png" for name in (*views, "blank")})


@pytest.fixture(scope="session")
def twelve_people(tmp_path_factory):
    """A manifest of twelve rendered people in two teams, with four frontal shots each: just enough to calibrate on."""
    folder, rows = tmp_path_factory.mktemp("twelve"), []
    for person in range(12):
        for shot in range(4):
            head, name = render_head(person, 0, seed=7, shot=shot, size=160), f"{person}-{shot}.png"
            write_rendered(folder / name, head.image, head.face, head.scene)
            rows.append(
                [name, f"person {'abcdefghijkl'[person]}", 0, "xy"[person % 2], *head.face.array.ravel().tolist()]
            )
    points = [f"{point}_{axis}" for point in POINT_NAMES for axis in "xy"]
    write_table(folder / "manifest.csv", ["path", "person", "yaw", "team", *points], rows)
    return folder / "manifest.csv"


@pytest.fixture
def server(monkeypatch):
    """A local stand-in for the download hosts, with every address in the catalogue pointed at it."""
    with FakeHost(monkeypatch) as host:
        yield host


@pytest.fixture
def faceviz_command(capfd):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run
