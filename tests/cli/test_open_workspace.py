"""Opening a workspace from the command line."""

import subprocess
import sys

import numpy as np
from PIL import Image

from faceviz.storage.workspaces.contents import Link, SavedPair, SavedStudy, SavedSubject, Workspace
from faceviz.workflows.study.settings import Settings
from faceviz.workflows.workspace import save_workspace


def test_a_screenshot_asks_nothing_about_a_missing_photo(tmp_path):
    path, picture = tmp_path / "a.faceviz", tmp_path / "a.png"
    pair = SavedPair(probe=SavedSubject(Link("photo", tmp_path / "gone.jpg", "ab12"), (10, 10), (), None))
    save_workspace(path, Workspace(pair, SavedStudy(Settings().as_json()), "study"))
    command = [sys.executable, "-m", "faceviz", "open", path, "--size", "1280x720", "--screenshot", picture]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert run.returncode == 0, run.stderr
    with Image.open(picture) as image:
        assert image.size == (1280, 720)
        assert np.asarray(image).std() > 5


def test_a_newer_workspace_is_refused_before_any_window(faceviz_command, tmp_path):
    path = tmp_path / "a.faceviz"
    path.write_text('{"format": "faceviz-workspace", "version": 2}')
    run = faceviz_command("open", path)
    assert run.status == 2
    assert "has format version 2" in " ".join(run.err.split())
