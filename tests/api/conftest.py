import numpy as np
import pytest

import faceviz
from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table


@pytest.fixture(scope="session")
def people(tmp_path_factory):
    """Ten rendered people, each twice from the front and once turned."""
    folder, rows = tmp_path_factory.mktemp("people"), []
    for person in range(10):
        for shot, yaw in enumerate((0, 0, 40)):
            head = render_head(person, yaw, seed=5, shot=shot, size=160)
            write_rendered(folder / f"{person}-{shot}.png", head.image, head.face, head.scene)
            rows.append([f"{person}-{shot}.png", f"p{person}", yaw, *head.face.array.ravel().tolist()])
    points = [f"{name}_{axis}" for name in POINT_NAMES for axis in "xy"]
    write_table(folder / "manifest.csv", ["path", "person", "yaw", *points], rows)
    return folder / "manifest.csv"


@pytest.fixture(scope="session")
def tiny():
    return {"components": 4, "overlap": 0.5, "descriptors": [], "tuned": False, "jobs": 1}


@pytest.fixture(scope="session")
def warm_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("warm-home")


@pytest.fixture
def warm_home(home, warm_folder, monkeypatch):
    """One cache for many tests, so that the folds are trained once."""
    monkeypatch.setenv("FACEVIZ_HOME", str(warm_folder))


@pytest.fixture
def evaluate(people, tiny, warm_home):
    return lambda **options: faceviz.evaluate(people, **tiny | options)


@pytest.fixture
def embeddings(tmp_path):
    random = np.random.default_rng(0)
    rows = np.repeat(random.normal(size=(40, 6)), 4, axis=0) + 0.3 * random.normal(size=(160, 6))
    (tmp_path / "rows.csv").write_text("".join(f"p{n // 4},{','.join(map(str, row))}\n" for n, row in enumerate(rows)))
    return tmp_path / "rows.csv", rows
