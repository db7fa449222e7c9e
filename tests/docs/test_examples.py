"""The manual's examples, as typed, in a folder with the files that they name."""

import shlex
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table
from tests.docs.pages import MANUAL, blocks, name


@pytest.fixture(scope="module")
def desk(tmp_path_factory, heads):
    folder, rows = tmp_path_factory.mktemp("desk"), []
    for file, head in (("gallery.jpg", heads.front), ("probe.jpg", heads.turned)):
        Image.open(head).save(folder / file)
    for person in range(6):
        (folder / "my-faces" / f"p{person}").mkdir(parents=True)
        for shot, yaw in enumerate((0, 40)):
            head, path = render_head(person, yaw, seed=5, shot=shot, size=160), f"p{person}/{shot}.png"
            write_rendered(folder / "my-faces" / path, head.image, head.face, head.scene)
            rows.append([path, f"p{person}", yaw, "yes" if person % 2 else "no", *head.face.array.ravel().tolist()])
    points = [f"{point}_{axis}" for point in POINT_NAMES for axis in "xy"]
    write_table(folder / "my-faces" / "manifest.csv", ["path", "person", "yaw", "glasses", *points], rows)
    for seed, file in enumerate(("ours.csv", "theirs.csv")):
        labels = np.arange(40) % 2
        scores = labels + np.random.default_rng(seed).normal(size=40)
        write_table(folder / file, ["label", "score"], list(zip(labels.tolist(), scores.tolist(), strict=True)))
    return folder


@pytest.fixture(autouse=True)
def _at_the_desk(desk, home, monkeypatch):
    monkeypatch.chdir(desk)
    monkeypatch.setenv("FACEVIZ_HOME", str(desk / "home"))  # One cache, so that the folds are trained once.


@pytest.mark.parametrize("page", [page for page in MANUAL if blocks(page, "sh")], ids=name)
def test_commands(page, faceviz_command):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "faceviz"
        if arguments[0] == "open":  # A window needs a process of its own, and a way to end.
            subprocess.run([sys.executable, "-m", program, *arguments, "--screenshot", "window.png"], check=True)
        else:
            result = faceviz_command(*arguments)
            assert result.status == 0, f"{line}\n{result.err}"


@pytest.mark.filterwarnings("ignore::UserWarning")  # Of so small a set.
@pytest.mark.parametrize("page", [page for page in MANUAL if blocks(page, "python")], ids=name)
def test_python(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["scores"].shape == (1, 1)
    assert names["study"].difference("wiam", "d2")
    assert sum(names["parts"].by_direction) == pytest.approx(names["parts"].score)
