"""Whatever stops a writer, the old file stays whole. And what is written carries nothing of a photo's metadata."""

import ast
import base64
import errno
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import faceviz
from faceviz.errors import Cancelled, InputError
from faceviz.figures.charts.saving import saved_figure
from faceviz.figures.pair.comparison_figure import save_comparison_figure
from faceviz.storage.atomic import replacing
from faceviz.storage.corrections import Correction, write_correction
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.photos.photo import read_photo, write_rendered
from faceviz.storage.scores.files import write_scores
from faceviz.storage.tables.records import write_table
from faceviz.storage.workspaces.files import write_workspace
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.study.recipes import read_recipe, write_recipe
from faceviz.workflows.workspace import load_workspace, save_workspace, saved_subject
from tests.pairs import compare_subjects
from tests.storage.readers import RELEASED


def write_figure(path):
    with saved_figure(path, (1, 1)):
        pass


def write_head(path):
    photo = read_photo(RELEASED / "photos" / "0-front.png")
    write_rendered(path, photo.pixels, photo.exact_face)


WRITERS = {
    "table.csv": lambda path: write_table(path, ["a"], [["text"]] * 9),
    "scores.csv": lambda path: write_scores(path, np.ones(9), {}),
    "model.npz": lambda path: save_model(path, load_model(RELEASED / "model.npz"), {}),
    "embeddings.npz": lambda path: save_model(path, load_model(RELEASED / "embeddings-model.npz", True), {}),
    "work.faceviz": lambda path: write_workspace(path, load_workspace(RELEASED / "work.faceviz")),
    "recipe.json": lambda path: write_recipe(path, read_recipe(RELEASED / "recipe.json")),
    "corrections/ab.json": lambda path: write_correction("ab", Correction(yaw=5.0)),
    "head.png": write_head,
    "figure.svg": write_figure,
}


@pytest.fixture(params=WRITERS)
def write_again(request, home):
    """Afterwards, the old file must be whole and alone."""
    path = home / request.param
    path.parent.mkdir(exist_ok=True)
    path.write_text("old")
    yield lambda: WRITERS[request.param](path)
    assert [file.read_text() for file in home.rglob("*") if file.is_file()] == ["old"]


def test_a_disk_that_fills_halfway(write_again):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match=f"cannot be written.*{os.strerror(errno.EFBIG)}.*has room"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, limits[1]))
        try:
            write_again()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_a_cancel_before_the_file_is_on_the_disk(write_again, monkeypatch, stop):
    def interrupted(_):
        raise stop

    monkeypatch.setattr(os, "fsync", interrupted)
    with pytest.raises(stop):
        write_again()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs a signal that cannot be caught")
def test_a_process_that_is_killed_halfway(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    code = (
        "import os, pathlib, sys; from faceviz.storage.tables.records import write_table;"
        "write_table(pathlib.Path(sys.argv[1]), 'a', ([n < 10**5 or os.kill(os.getpid(), 9)] for n in range(10**6)))"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"]).returncode == -signal.SIGKILL
    (half,) = tmp_path.glob(".*")
    assert half.stat().st_size > 0
    assert (tmp_path / "a.csv").read_text() == "old"


def test_every_other_writer_goes_through_a_temporary_name():
    writes = {"write_text", "write_bytes", "savefig", "save", "savez", "savez_compressed", "savetxt", "copyfile"}

    def direct(node):
        if isinstance(node, ast.With) and any("replacing(" in ast.unparse(item) for item in node.items):
            return False
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            modes = [each.value for each in node.args if isinstance(each, ast.Constant)]
            if ast.unparse(node.func) == "pages.savefig":  # PdfPages takes a figure, and writes to its stream.
                return False
            if node.func.attr in writes or (node.func.attr == "open" and {"w", "wb", "a"} & {*modes}):
                return ast.unparse(node.args[0]) not in ("file", "svg")  # These are streams.
        return any(map(direct, ast.iter_child_nodes(node)))

    root = Path(faceviz.__file__).parent
    sources = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in root.rglob("*.py")}
    suspects = {name: text for name, text in sources.items() if re.search(rf"\.(open|{'|'.join(writes)})\(", text)}
    found = {name for name, text in suspects.items() if direct(ast.parse(text))}
    # Into a temporary folder, twice; and a controller's own `save`.
    assert found <= {"storage/downloads/archives.py", "figures/report/font.py", "gui/workspace/actions.py"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    with replacing(tmp_path / "a") as temporary:
        temporary.write_text("new")
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("new", 0o600)


def test_exports_carry_no_exif_or_gps_and_take_no_name_for_mathematics(tmp_path):
    exif, path = Image.Exif(), tmp_path / "$x^$.jpg"
    exif[ExifTags.Base.Artist] = "private name"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "private place"}
    Image.open(RELEASED / "photos" / "0-front.png").save(
        path, exif=exif, xmp=b"private note", comment="private comment"
    )
    assert path.read_bytes().count(b"private") == 4
    workspace = load_workspace(RELEASED / "work.faceviz")
    subject = Subject(read_photo(path), (), workspace.pair.galleries[0].face)
    save_comparison_figure(tmp_path / "a.png", compare_subjects(subject, subject, model=RELEASED / "model.npz"))
    exports = [(tmp_path / "a.png").read_bytes()]
    path.unlink()  # So that the workspace has to hold the picture.
    pair = replace(workspace.pair, probe=saved_subject(subject))
    save_workspace(tmp_path / "a.faceviz", replace(workspace, pair=pair))
    exports.append(base64.b64decode(json.loads((tmp_path / "a.faceviz").read_bytes())["pair"]["probe"]["photo"]["png"]))
    assert not [word for word in (b"private", b"Exif\0", b"eXIf") for export in exports if word in export]
