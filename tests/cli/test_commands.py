import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import faceviz
from faceviz.storage.photos.photo import read_photo

ROOT = Path(__file__).resolve().parents[2]
POINTS = ["left_eye", "right_eye", "nose", "left_mouth", "right_mouth"]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def program(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT, **options)


def test_compare_prints_the_apis_numbers_and_a_table_that_gives_them_again(faceviz_command, heads, tmp_path):
    run = faceviz_command("compare", heads.front, heads.turned, "--json", "--patches", tmp_path / "p.csv")
    printed, result = json.loads(run.out), faceviz.compare(heads.front, heads.turned)
    assert run.status == 0
    assert list(printed["probe"]["points"]) == POINTS
    assert (printed["verdict"], printed["warnings"]) == (result.verdict, result.warnings)
    assert printed["log10_lr"] == result.log10_lr == result.scores[result.decided_by].log10_lr
    assert result.log10_lr > 0
    for key, method in result.scores.items():
        for name in ("score", "threshold", "verdict", "log10_lr"):
            assert printed["scores"][key][name] == getattr(method, name)
    joint = result.scores["joint_bayes"]
    assert printed["scores"]["joint_bayes"]["terms"] == joint.terms
    assert joint.by_region.sum() + joint.terms["constant"] == pytest.approx(joint.score, abs=1e-8)

    table = np.genfromtxt(tmp_path / "p.csv", delimiter=",", names=True)
    names = "row col x y log_client log_world_gallery log_world_probe posterior delta gm_to_am am_to_wiam"
    assert table.dtype.names == tuple(names.split())
    assert tuple(table[22])[:4] == (1, 1, 4, 4)
    client, world, turned_world = (np.exp(table[name]) for name in table.dtype.names[4:7])
    again = {
        "gm": np.log(table["posterior"]).mean(),
        "am": np.log(table["posterior"].mean()),
        "wiam": np.log(np.average(table["posterior"], weights=table["delta"])),
        "wugm": np.log((client + turned_world) / (client + world + 2 * turned_world)).mean(),
    }
    assert {key: printed["scores"][key]["score"] for key in again} == pytest.approx(again, abs=1e-9)
    steps = table["gm_to_am"].sum(), table["am_to_wiam"].sum()
    assert steps == pytest.approx((again["am"] - again["gm"], again["wiam"] - again["am"]), abs=1e-9)


def test_compare_in_words_labels_rendered_heads_and_warns_on_standard_error(faceviz_command, heads):
    run = faceviz_command("compare", heads.front, heads.front)
    assert "rendered head" in run.out
    assert run.out.endswith("verdict: same\n")
    assert "to 1 for one person (log10 LR +" in run.out
    assert "same photo" in run.err


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("PNG", b"\x89PNG")])
def test_figures(faceviz_command, heads, tmp_path, suffix, start):
    awkward = shutil.copy(heads.front, tmp_path / "$^$.png")
    path = tmp_path / f"f.{suffix}"
    run = faceviz_command(
        "compare", heads.front, heads.turned, "--oracle", heads.oracle, "--also-gallery", awkward, "--figure", path
    )
    assert run.status == 0
    assert path.read_bytes().startswith(start)
    if suffix == "PNG":
        pixels = read_photo(path).pixels.astype(int)
        assert (np.ptp(pixels, axis=2) > 60).mean() > 0.03


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare front blank", "blank.png: no face was found"),
        ("compare gone.jpg front", "gone.jpg: there is no such file"),
        ("compare front turned --model nonsense", "nonsense: there is no such model"),
        ("compare front turned --probe-yaw nan", "is not a yaw"),
        ("compare front turned --figure f.doc", "must end in .pdf"),
        ("compare front turned --figure front", "would be lost"),
        ("compare front turned --model other --patches other", "would be lost"),
        pytest.param(f"train gone -o {'x' * 300}/m.npz", "cannot be written", id="long model name"),
        pytest.param(f"compare front turned --patches {'x' * 300}.csv", "cannot be written", id="long file name"),
        pytest.param(f"data render {'x' * 300}", "cannot be", id="long folder name"),
        ("detect gone.jpg", "gone.jpg: there is no such file"),
        ("score gone.csv -o s.csv", "gone.csv: cannot be read"),
        ("open front", "open takes two photos"),
        ("open --against other", "is a second probe"),
        ("open front turned --against gone.jpg", "gone.jpg: there is no such file"),
        ("open --size big", "such as 1280x720"),
        ("data render folder", "not an empty folder"),
    ],
)
def test_bad_input_exits_2_with_one_message(faceviz_command, heads, arguments, message):
    run = faceviz_command(*(getattr(heads, word, word) for word in arguments.split()))
    assert (run.status, run.out, len(run.err.splitlines())) == (2, "", 1)
    assert message in run.err


def test_scores_never_replace_a_photo_of_the_list(faceviz_command, heads, tmp_path):
    (photo := tmp_path / "a.png").write_bytes(heads.front.read_bytes())
    (tmp_path / "p.csv").write_text(f"gallery,probe\n{heads.turned},a.png\n")
    assert faceviz_command("score", tmp_path / "p.csv", "-o", photo).status == 2
    assert photo.read_bytes() == heads.front.read_bytes()


@pytest.mark.parametrize("name", ["con", "NUL", "com1.old"])
def test_a_model_cannot_take_the_name_of_a_windows_device(faceviz_command, heads, name):
    run = faceviz_command("train", heads.folder, "-o", name)
    assert run.status == 2 and "device" in run.err


def test_ctrl_c_exits_130_and_leaves_the_old_scores(faceviz_command, heads, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("faceviz.workflows.pair.score_pairs.read_photo", interrupt)
    (tmp_path / "p.csv").write_text(f"gallery,probe\n{heads.front},{heads.turned}\n")
    (tmp_path / "s.csv").write_text("old")
    assert faceviz_command("score", tmp_path / "p.csv", "-o", tmp_path / "s.csv").status == 130
    assert (tmp_path / "s.csv").read_text() == "old"


def test_detect_goes_on_past_no_face_and_bad_files(faceviz_command, heads, tmp_path):
    (tmp_path / "empty.jpg").touch()
    run = faceviz_command("detect", heads.blank, tmp_path / "empty.jpg", heads.front, "--json")
    blank, empty, front = json.loads(run.out)
    assert run.status == 0
    assert blank == {"path": str(heads.blank), "faces": []}
    assert "empty" in empty["error"]
    assert "Skipped 1 of 3" in run.err
    exact = read_photo(heads.front).exact_face
    np.testing.assert_allclose(list(front["faces"][0]["points"].values()), exact.points, atol=0.1 * exact.size)


def test_score_keeps_every_row_in_order(faceviz_command, heads, tmp_path):
    shutil.copytree(heads.folder, tmp_path / "in")
    (tmp_path / "in" / "cut.png").write_bytes(heads.front.read_bytes()[:3000])
    probes = ["in\\turned.png", "in/blank.png", "in/cut.png", "", "in/other.png"]
    (tmp_path / "p.csv").write_text("Label;Gallery;Probe\n" + "".join(f"007;in/front.png;{p}\n" for p in probes))
    run = faceviz_command("score", tmp_path / "p.csv", "-o", tmp_path / "s.csv")
    rows = read_csv(tmp_path / "s.csv")
    assert run.status == 0
    assert "2 scored" in run.err
    assert "3 failed" in run.err
    assert [(row["Probe"], row["Label"]) for row in rows] == [(probe, "007") for probe in probes]
    assert float(rows[0]["wiam"]) == faceviz.compare(heads.front, heads.turned).scores["wiam"].score
    assert (rows[4]["verdict"], rows[4]["error"]) == ("different", "")
    assert float(rows[4]["log10_lr"]) < 0
    assert rows[4]["decided_by"] == faceviz.compare(heads.front, heads.other).decided_by
    for row, cause in zip(rows[1:4], ("no face", "truncated", "line 5 has no probe"), strict=True):
        assert (row["gm"], row["verdict"]) == ("", "")
        assert cause in row["error"]


def test_render_writes_nine_poses_and_a_manifest(faceviz_command, tmp_path):
    assert faceviz_command("data", "render", tmp_path / "set", "--people", 1, "--seed", 5).status == 0
    rows = read_csv(tmp_path / "set" / "manifest.csv")
    assert [int(row["yaw"]) for row in rows] == [-60, -40, -25, -15, 0, 15, 25, 40, 60]
    photo = read_photo(tmp_path / "set" / rows[1]["path"])
    assert photo.rendered
    assert photo.exact_face.points[2][0] == pytest.approx(float(rows[1]["nose_x"]), abs=1e-3)


@pytest.mark.parametrize("start", [["main.py"], ["-m", "faceviz"]])
def test_the_entry_points_are_one_program(start):
    assert program(*start, "--version").stdout == f"faceviz {faceviz.__version__}\n"


def test_only_open_imports_qt(heads, tmp_path):
    run = program("-X", "importtime", "main.py", "compare", heads.front, heads.turned, "--figure", tmp_path / "f.png")
    assert run.returncode == 0
    assert "matplotlib" in run.stderr
    assert "PySide6" not in run.stderr


def assert_finished_screenshot(path, *arguments):
    run = program("main.py", "open", *arguments, "--size", "1280x720", "--screenshot", path, timeout=120)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr
    with Image.open(path) as image:
        assert image.size == (1280, 720)
        maps = np.asarray(image.convert("RGB"), int)[200:380, 420:980]
    assert (np.ptp(maps, axis=2) > 50).mean() > 0.3


def test_a_second_probe_and_details_reach_the_window(faceviz_command, heads, monkeypatch):
    from faceviz.gui import app

    calls = []
    monkeypatch.setattr(app, "run", lambda paths, *rest: calls.append((paths, rest[-1])))
    assert faceviz_command("open", heads.front, heads.turned, "--against", heads.other, "--details").status == 0
    assert calls == [([heads.front, heads.turned, heads.other], True)]


def test_a_screenshot_of_the_opening_example(tmp_path):
    assert_finished_screenshot(tmp_path / "s.png", "--theme", "dark")


def test_a_screenshot_of_a_london_pair(london, either_finder, tmp_path):
    assert_finished_screenshot(tmp_path / "s.png", london.front, london.turned)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_explained():
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    run = program("main.py", env=bare)
    assert run.returncode == 2
    assert "no display" in run.stderr
