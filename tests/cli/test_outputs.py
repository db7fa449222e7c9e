"""Every command that writes, with each output aimed at each input and at a stranger's file. Nothing may be lost."""

import errno
import json
import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

import faceviz
from docs.generate import commands
from faceviz.errors import Cancelled, InputError
from faceviz.storage import locations
from faceviz.storage.outputs import FileSet, writing
from faceviz.storage.tables.records import write_table
from faceviz.workflows.render_set import render_set
from tests.storage.readers import RELEASED

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")

PHOTO, POINTS = "photos/0-front.png", "photos/0-again.pts"
PAIR = f"{PHOTO} photos/0-turned.png --oracle photos/0-again.png --also-gallery photos/1-front.png --model model.npz"
OF_THE_PAIR = [PHOTO, "photos/0-turned.png", "photos/0-again.png", "photos/1-front.png", "model.npz"]
OF_THE_SET, REPORT = ["manifest.csv", PHOTO, POINTS], ["table.tex", "results.csv", "recipe.json", "report.html"]
POSE = "evaluate pose manifest.csv --model model.npz --rule rule.py:mine"
# A command that writes to `out…`, the files that it reads, those that it is told to write, and those that it names.
WRITERS = [
    (f"compare {PAIR} --patches out.csv --figure out.pdf", OF_THE_PAIR, ["out.csv", "out.pdf"], []),
    ("score pairs.csv --model model.npz -o out.csv", ["pairs.csv", PHOTO, "model.npz"], ["out.csv"], []),
    ("train X.npy --labels y.npz -o out.npz", ["X.npy", "y.npz"], ["out.npz"], []),
    ("train X.npy -o out.npz", ["X.npy", "y.npz"], ["out.npz"], []),
    ("train . -o out.npz", OF_THE_SET, ["out.npz"], []),
    ("calibrate manifest.csv --model model.npz -o out.npz", [*OF_THE_SET, "model.npz"], ["out.npz"], []),
    (f"{POSE} --figure out.pdf", [*OF_THE_SET, "model.npz", "rule.py"], ["out.pdf"], ["out.pdf.csv"]),
    (f"{POSE} --report out", OF_THE_SET, [], ["out/figures/det_+40.svg", "out/scores/mine.csv", "out/table.tex"]),
    ("evaluate pose manifest.csv --sweep relevance=4,8 --report out", [PHOTO], [], ["out/relevance_8/table.tex"]),
    ("evaluate pairs X.npy --pairs pairs.csv --report out", ["y.npz", "pairs.csv"], [], ["out/det.pdf"]),
    ("evaluate scores a.csv b.csv --trials t.csv --report out", ["b.csv", "t.csv"], [], [f"out/{n}" for n in REPORT]),
    ("evaluate recipe recipe.json --report out", ["recipe.json", "manifest.csv"], [], ["out/recipe.json"]),
    *(
        (f"check {name} manifest.csv --model model.npz --report out", [PHOTO, "model.npz"], [], [f"out/{name}.png"])
        for name in ("deletion", "delta", "geometry", "jitter")
    ),
    ("lesson export week.lesson -o out", ["week.lesson"], [], ["out/slides.pdf", "out/key.pdf"]),
    ("lesson copy week.lesson -o out.lesson", ["week.lesson"], [], ["out.lesson"]),
    ("data render out --people 1", [], [], ["out/manifest.csv"]),
    ("open work.faceviz --screenshot out.png", ["work.faceviz", PHOTO], ["out.png"], []),
]


def contents(folder=Path()):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _at_the_desk(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True))
    labels = np.arange(60) // 3
    np.save("X.npy", np.random.default_rng(0).normal(size=(60, 4)) + labels[:, None])
    np.savez("y.npz", labels=labels)
    write_table(Path("pairs.csv"), ["gallery", "probe"], [[PHOTO, "photos/0-turned.png"]])
    for name in ("a.csv", "b.csv", "t.csv"):
        write_table(Path(name), ["label", "score"], [[n % 2, n % 2 + n / 7] for n in range(20)])
    Path("rule.py").write_text("def mine(p):\n    return p.posterior.mean(-1)\n")
    Path(POINTS).write_text("version: 1\n")


def test_every_command_that_writes_is_tried():
    flags = {"--output", "--report", "--figure", "--patches", "--screenshot"}
    found = {name for name, command in commands() if any(flags & {*each.opts} for each in command.params)}
    assert found and all(any(f"faceviz {line}".startswith(name) for line, *_ in WRITERS) for name in found)


@pytest.mark.parametrize(("line", "inputs", "named", "chosen"), WRITERS, ids=[line[:44] for line, *_ in WRITERS])
def test_nothing_is_lost_and_no_work_is_done(faceviz_command, home, line, inputs, named, chosen):
    def assert_refused(output, *causes):
        before, done = contents(), faceviz_command(*line.split())
        assert (done.status, done.out, contents()) == (2, "", before), done.err
        assert any(cause in done.err for cause in causes) and not list(home.glob("cache/*")), done.err
        output.unlink()

    for output in map(Path, [*named, *chosen]):
        output.parent.mkdir(parents=True, exist_ok=True)
        for number, source in enumerate(inputs):
            (output.symlink_to, output.hardlink_to)[number % 2](Path(source).absolute())
            assert_refused(output, "is one of the inputs")
        output.write_text("a stranger's")
        if str(output) in chosen:
            assert_refused(output, f"{output.name} would be replaced", "exists")
        else:
            output.chmod(0o444)
            assert_refused(output, "read-only")


@pytest.mark.parametrize(
    "line", [f"compare {PAIR} --patches a.pdf --figure ./A.pdf", f"{POSE} --report r --figure r/figures/eer.pdf"]
)
def test_two_outputs_may_not_share_a_name(faceviz_command, line):
    assert "is named for two outputs" in faceviz_command(*line.split()).err


def test_python_saves_no_model_over_its_labels():
    with pytest.warns(UserWarning):
        model = faceviz.train("X.npy")
    with pytest.raises(InputError, match=r"y\.npz: is one of the inputs"):
        model.save("y.npz")
    assert faceviz.load_model(model.save("m.npz")).save("m.npz") == Path("m.npz")


def test_a_report_replaces_its_own_files_until_one_is_edited_and_tells_no_folder(faceviz_command, tmp_path):
    def report(*files):
        return faceviz_command("evaluate", "scores", *map(tmp_path.joinpath, files), "--report", "out")

    Path("a.csv").write_text(Path("a.csv").read_text().replace("label", "mystery"))
    assert str(tmp_path) in report("a.csv", "b.csv").err
    assert not [name for name, content in contents(Path("out")).items() if os.fsencode(tmp_path) in content]
    Path("out/notes.txt").write_text("mine")
    assert report("b.csv").status == 0
    assert [
        name for name in sorted(contents(Path("out"))) if "scores/" in name or "notes" in name or "dis" in name
    ] == [
        "notes.txt",
        "scores/scores.csv",
    ]
    Path("out/table.tex").write_text("edited")
    assert "table.tex would be replaced" in report("b.csv").err and Path("out/table.tex").read_text() == "edited"


def test_a_report_names_photos_outside_the_manifests_folder_without_their_folder(faceviz_command, tmp_path):
    Path("lists").mkdir()
    text = Path("manifest.csv").read_text().replace("photos/", f"{tmp_path}/photos/")
    Path("lists/m.csv").write_text(text + f"{tmp_path}/photos/gone.png,0\n")
    model = tmp_path / "model.npz"
    done = faceviz_command("evaluate", "pose", tmp_path / "lists/m.csv", "--model", model, "--report", "out")
    assert done.status == 0 and b"gone.png" in Path("out/report.html").read_bytes()
    assert not [name for name, content in contents(Path("out")).items() if os.fsencode(tmp_path) in content]


def test_a_recipe_takes_the_rule_that_it_asks_for(faceviz_command):
    assert faceviz_command(*POSE.split(), "--report", "out").status == 0
    assert "Add --rule FILE.py:mine" in faceviz_command("evaluate", "recipe", "out/recipe.json").err
    done = faceviz_command("evaluate", "recipe", "out/recipe.json", "--rule", "rule.py:mine", "--json")
    assert "mine" in {row["method"] for row in json.loads(done.out)["results"]} and "not rerun" not in done.err


def test_a_lesson_replaces_its_own_export_and_no_other_lessons(faceviz_command):
    for name in ("one.lesson", "two.lesson"):
        Path(name).write_text("faceviz lesson 2\ntitle: Week\n\n# A step\n\nSome words.\n")
    statuses = [faceviz_command("lesson", "export", f"{name}.lesson", "-o", "out") for name in ("one", "one", "two")]
    assert [done.status for done in statuses] == [0, 0, 2]
    assert "slides.pdf, worksheet.pdf, key.pdf would be replaced" in statuses[2].err


def run(*names, text="new", stop=None):
    with writing([FileSet("report", Path("out"), (), holds_one_run=True)], ()):
        for name in names:
            write_table(Path("out", name), [text], [])
        if stop:
            raise stop


def test_a_file_that_another_program_holds_leaves_the_earlier_set_whole(monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    run("a.csv", "b.csv", "gone.csv", text="old")
    before, replace = contents(), os.replace
    monkeypatch.setattr(os, "replace", lambda *ends: (refuse if Path(ends[1]).name == "b.csv" else replace)(*ends))
    with pytest.raises(InputError, match=r"b\.csv: cannot be written.*close the file"):
        run("a.csv", "deep/new.csv", "b.csv")
    assert contents() == before and not Path("out/deep").exists()


def test_a_cancel_leaves_the_earlier_set_whole_and_no_half_of_a_rendered_one():
    def cancel_later(_doing, fraction):
        if fraction:
            raise Cancelled

    run("a.csv", text="old")
    before = contents()
    with pytest.raises(Cancelled):
        run("a.csv", stop=Cancelled)
    with pytest.raises(Cancelled):
        render_set(Path("heads"), 2, 0, cancel_later)
    assert contents() == before and not Path("heads").exists()


def test_a_name_that_turns_out_to_be_a_strangers_is_refused_at_the_end():
    Path("out").mkdir()
    Path("out/late.csv").write_text("a stranger's")
    with pytest.raises(InputError, match=r"late\.csv would be replaced"):
        run("a.csv", "late.csv")
    assert contents(Path("out")) == {"late.csv": b"a stranger's"}


def test_the_same_scores_under_another_spelling_of_one_name_are_kept():
    """The link stands in for a disk that ignores letter case."""
    run("arcface.csv")
    Path("out/ArcFace.csv").symlink_to("arcface.csv")
    run("ArcFace.csv")
    assert Path("out/ArcFace.csv").read_text("utf-8-sig") == "new\n"


def test_a_link_is_written_through_and_a_pipe_is_written_to(faceviz_command):
    Path("link.csv").symlink_to("elsewhere.csv")
    os.mkfifo("pipe")
    piped = []
    (reader := threading.Thread(target=lambda: piped.append(Path("pipe").read_bytes()), daemon=True)).start()
    for output in ("link.csv", "pipe"):
        assert faceviz_command("score", "pairs.csv", "--model", "model.npz", "-o", output).status == 0
    reader.join()
    assert Path("link.csv").is_symlink() and Path("pipe").is_fifo()
    assert piped == [Path("elsewhere.csv").read_bytes()] and b"gallery,probe,gm" in piped[0]


def test_the_cache_is_private_also_if_an_earlier_release_made_it(faceviz_command):
    locations.cache_folder().mkdir(0o755)
    assert faceviz_command("search", "photos", PHOTO, "--model", "model.npz", "--jobs", 1).status == 0
    assert locations.cache_folder().stat().st_mode & 0o777 == 0o700 and list(locations.cache_folder().iterdir())
