import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt, QUrl
from PySide6.QtWidgets import QFileDialog

from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.gui.pages.compare.map_panel import MapPanel
from faceviz.gui.pages.study import train_step
from faceviz.gui.progress_strip import TimeLeft
from faceviz.storage import locations
from faceviz.storage.corrections import Correction, read_correction
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.storage.models.library import library_models, library_path
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.previews import holds_scores
from faceviz.storage.tables.records import write_table
from faceviz.workflows import example_set
from faceviz.workflows.study.settings import Settings, Study

SMALL = Settings(components=4, overlap=0.5, descriptors=("lbp",), fisher=False)


def write_set(folder, heads):
    rows = []
    for (person, yaw), head in heads.items():
        name = f"p{person}_{yaw}.png"
        write_rendered(folder / name, head.image, head.face)
        rows.append([name, f"p{person}", yaw, *head.face.array.ravel().tolist()])
    columns = ["path", "person", "yaw", *(f"{name}_{axis}" for name in POINT_NAMES for axis in "xy")]
    write_table(folder / "manifest.csv", columns, rows)
    return folder


@pytest.fixture(scope="module")
def rendered():
    views = [(person, yaw) for person in range(12) for yaw in (0, 25, 60) if yaw != 25 or person < 3]
    return {(person, yaw): render_head(person, yaw, shot=yaw) for person, yaw in views}


@pytest.fixture(scope="module")
def dozen(tmp_path_factory, rendered):
    return write_set(tmp_path_factory.mktemp("dozen"), {key: head for key, head in rendered.items() if key[1] != 25})


@pytest.fixture(scope="module")
def few(tmp_path_factory, rendered):
    """Three people, a photo with no face and a file that is no photo."""
    folder = write_set(tmp_path_factory.mktemp("few"), {key: head for key, head in rendered.items() if key[0] < 3})
    Image.new("RGB", (200, 200), "grey").save(folder / "blank.png")
    (folder / "broken.png").write_text("not a photo")
    with (folder / "manifest.csv").open("a") as manifest:
        manifest.write(f"blank.png,p2,25{',' * 10}\nbroken.png,p2,60{',' * 10}\n")
    return folder


@pytest.fixture
def page(user):
    user.window.show_page("study")
    user.window.study.set_settings(SMALL)
    return user.page


def choose(user, name):
    sheet = user.page.data.sheet
    index = sheet.crops.index([item.entry.name for item in sheet.crops.items].index(name))
    user.drag(sheet.viewport(), QPointF(sheet.visualRect(index).center()))
    return user.page.data.editor


def item_named(page, name):
    return next(item for item in page.controller.faces.items if item.entry.name == name)


def answer_dialogs(monkeypatch, *paths):
    answers, titles = iter(paths), []

    def ask(_parent, title, *_rest):
        titles.append(title)
        return str(next(answers)), ""

    monkeypatch.setattr(QFileDialog, "getOpenFileName", ask)
    return titles


def test_listed_pairs_show_their_worst_faces_and_open_with_the_users_model(user, page, dozen):
    user.drop(page.welcome, str(dozen))
    user.do(next(entry for entry in page.bar.protocol.menu.actions() if entry.text() == "Listed pairs"))
    user.do(page.bar.evaluate)
    trials = page.results.trials
    assert "Joint Bayesian has an EER" in page.answer.words()[0]
    assert not page.controller.is_stale
    assert [crop.shape for crop in trials.grid.tile_at(0).crops] == [(115, 98)] * 2
    assert "opens with your model" in trials.why_closed.text()
    user.do(trials.open)
    assert user.controller.pair.trial.genuine
    assert not user.controller.pair.trial.model
    assert "joint_bayes" in user.scores()


def test_from_import_through_training_and_the_curve_to_a_patch_map(user, page, dozen):
    user.drop(page.welcome, str(dozen))
    assert page.answer.words()[0] == "24 photos of 12 people at 2 poses."

    user.do(page.steps["train"])
    worlds, joint = page.training.convergence.values()
    blank = user.pixels(worlds)
    user.do(page.training.train)
    assert list(library_models()) == ["my model"]
    assert all(gains[-1] > 0 for gains in worlds.gains().values())
    assert sorted(joint.gains()) == ["LBP", "LBP, cheek", "LBP, midline"]
    assert list(worlds.gains()) == ["0°", "±60°"]
    for plot in (worlds, joint):
        assert np.ptp(user.pixels(plot.graphics), axis=2).max() > 100 > np.ptp(blank, axis=2).max()
    preview = user.pixels(page.training.preview)
    assert preview.std() > 25
    assert (preview == (0xFF, 0xD2, 0x3F)).all(axis=2).sum() > 50
    assert "no verdicts" in page.notices.toPlainText()
    user.do(page.training.use)
    assert user.controller.pair.model == "my model"
    assert user.controller.comparison.grid.stride == 8

    user.do(page.bar.evaluate)
    assert page.results.isVisible()
    assert page.answer.words() == page.results.headline()
    results, trials = page.results, page.controller.evaluation.trials
    user.do(results.all_methods)
    for method, lands_on in (("joint_bayes", "joint-bayes"), ("wiam", "compare")):
        user.window.show_page("study")
        point = page.controller.summary.row(method, 60)
        user.drag(results.curve, results.curve.to_widget(*results.curve.places[point]))
        assert results.state.point.row is point
        user.drag(results.trials.grid, results.trials.grid.boxes()[0].center())
        worst = trials.scores[method][trials.genuine & (trials.yaw == 60)].min()
        assert user.page is user.window.pages[lands_on]
        assert user.scores()[method] == pytest.approx(worst, rel=1e-5)
    assert user.controller.comparison.grid.shape == (13, 11)
    patch_map = next(panel for panel in user.page.findChildren(MapPanel) if panel.isVisible())
    assert (np.ptp(user.pixels(patch_map), axis=2) > 40).mean() > 0.1

    user.window.show_page("study")
    assert not page.stale_mark.isVisible()
    page.bar.seed.setValue(5)
    assert page.controller.study.settings == SMALL.changed(seed=5)
    assert page.stale_mark.isVisible()
    assert "out of date" in page.notices.toPlainText()
    page.bar.seed.setValue(0)
    assert not page.stale_mark.isVisible()

    user.do(page.steps["train"])
    view = page.view_state()
    user.do(results.plots["det"])
    assert results.isVisible()
    page.restore_view(view)
    assert page.training.isVisible()
    assert results.state.selection.plot == "scores"


def test_the_table_and_the_lists_account_for_every_file(user, page, few):
    user.drop(page.welcome, str(few / "manifest.csv"))
    data, counts = page.data, page.data.table.counts
    cells = [[counts.index(row, column).data() for column in range(3)] for row in range(3)]
    assert cells == [["1", "1", "1"], ["1", "1", "1"], ["1", "1!", "1!"]]
    assert user.pixels(data.sheet.viewport())[5:80, 5:70].std() > 25
    data.table.selectColumn(1)
    assert [item.entry.name for item in data.sheet.crops.items] == ["p0_25.png", "p1_25.png", "p2_25.png", "blank.png"]
    user.do(data.everyone)
    user.do(data.lists["marked"])
    assert [item.entry.name for item in data.sheet.crops.items] == ["blank.png", "broken.png"]
    user.do(data.lists["skipped"])
    assert data.skipped.isVisible()
    assert data.skipped.reasons.rowCount() == 2
    assert data.skipped.reasons.index(0, 0).data().startswith("blank.png\nno face was found")


def test_a_drag_is_one_correction_which_undo_takes_back(user, page, few):
    files = {path: path.read_bytes() for path in few.iterdir()}
    user.drop(page.welcome, str(few))
    editor, before = choose(user, "p1_0.png"), item_named(page, "p1_0.png")
    target = before.face.array[2] + (0, 6)
    user.drag(editor.view, editor.view.to_view(before.face.array[2]), editor.view.to_view(target))
    after = item_named(page, "p1_0.png")
    assert len(page.controller.undo_steps) == 1
    assert after.face.array[2] == pytest.approx(target)
    assert np.abs(after.crop - before.crop).max() > 20
    assert "● \nYour corrections apply" in page.notices.toPlainText()

    choose(user, "p0_0.png")
    user.do(page.data.undo)
    assert read_correction(before.digest) is None
    assert editor.item.entry.name == "p1_0.png"
    assert editor.subject.face.points == before.face.points
    user.do(page.data.redo)
    assert read_correction(before.digest) == Correction(points=after.face.points)
    assert files == {path: path.read_bytes() for path in few.iterdir()}


@pytest.mark.parametrize("ending", ["cancelled", "refused"])
def test_a_correction_is_applied_though_another_task_displaced_it(user, page, few, ending):
    user.drop(page.welcome, str(few))
    page.controller.correct(item_named(page, "p1_0.png").digest, Correction(left_out=True))
    page.controller.open(Study(few / "absent"))
    if ending == "cancelled":
        page.controller.cancel()
    user.wait()
    assert item_named(page, "p1_0.png").correction.left_out
    assert ("absent" in page.notices.toPlainText()) == (ending == "refused")


def test_a_photo_is_posed_left_out_reset_or_mended(user, page, few):
    user.drop(page.welcome, str(few))
    editor = choose(user, "p0_25.png")
    editor.pose.setValue(60)
    user.wait()
    assert [page.data.table.counts.index(0, column).data() for column in range(3)] == ["1", "", "2"]
    user.do(editor.leave_out)
    assert read_correction(editor.item.digest) == Correction(yaw=60, left_out=True)
    assert len(page.controller.faces.usable) == 8
    user.do(editor.reset)
    assert (editor.item.pose, editor.item.fault, editor.leave_out.isChecked()) == (25, "", False)

    user.do(page.data.lists["marked"])
    choose(user, "blank.png")
    points = np.array([[70, 80], [130, 80], [100, 115], [78, 140], [122, 140]])
    for point in points:
        user.drag(editor.view, editor.view.to_view(point))
    assert item_named(page, "blank.png").face.array == pytest.approx(points)
    assert len(page.controller.faces.usable) == 10


def test_another_face_can_be_picked(user, page, tmp_path, rendered):
    (tmp_path / "two").mkdir()
    Image.fromarray(np.hstack([rendered[0, 0].image, rendered[1, 0].image])).save(tmp_path / "two" / "both.png")
    (tmp_path / "manifest.csv").write_text("path,person\ntwo/both.png,two\n")
    user.drop(page.welcome, str(tmp_path))
    editor, middle = page.data.editor, rendered[0, 0].image.shape[1]
    was_left = editor.item.face.array[2, 0] < middle
    user.do(editor.next_face)
    assert (editor.item.face.array[2, 0] < middle) != was_left


def test_a_long_job_locks_what_would_cancel_it_and_cancel_keeps_the_old_model(user, page, few, monkeypatch):
    user.drop(page.welcome, str(few))
    library_path("my model").parent.mkdir()
    library_path("my model").write_bytes(b"earlier")
    monkeypatch.setattr(train_step, "ask", lambda *_: "Cancel")
    page.training.train.trigger()
    assert page.controller.task == ""

    go_on = threading.Event()
    monkeypatch.setattr(train_step, "ask", lambda *_: "Replace")
    user.window.jobs.submit("ahead", lambda _: go_on.wait(60), id, id, lambda *_: None)
    try:
        page.training.train.trigger()
        assert page.progress.isVisible()
        for command in (page.bar.evaluate, page.sources.folder, page.data.editor.leave_out):
            assert not command.isEnabled()
            assert "training" in command.toolTip()
        digest = page.controller.faces.items[0].digest
        page.controller.correct(digest, Correction(left_out=True))
        assert (page.controller.task, read_correction(digest)) == ("train", None)
        page.progress.cancel.trigger()
    finally:
        go_on.set()
    user.wait()
    assert page.bar.isVisible()
    assert library_path("my model").read_bytes() == b"earlier"


def test_a_mix_of_settings_that_cannot_work_is_explained_in_place(user, page, few):
    user.drop(page.welcome, str(few))
    user.do(page.steps["train"])
    form = page.training.form
    form.numbers["patch_size"].setValue(4)
    assert "has only 16" in form.problem.text()
    assert page.controller.study.settings == SMALL
    assert not page.training.train.isEnabled()
    assert not page.bar.evaluate.isEnabled()
    form.numbers["coefficients"].setValue(10)
    form.switches["t_norm"].click()
    assert page.controller.study.settings == SMALL.changed(patch_size=4, coefficients=10, t_norm=True)
    user.do(page.bar.protocol.options["halves"])
    user.do(form.reset)
    assert page.controller.study.settings == Settings(protocol="halves")
    assert form.numbers["patch_size"].value() == 16
    page.training.name.setText("../up")
    assert "cannot name a model" in page.training.name_problem.text()
    assert not page.training.train.isEnabled()


def test_embeddings_ask_for_labels_and_have_no_patch_views(user, page, tmp_path, monkeypatch):
    np.save(tmp_path / "vectors.npy", np.random.default_rng(0).normal(size=(12, 5)))
    (tmp_path / "who.txt").write_text("".join(f"00{row // 3}\n" for row in range(12)))
    titles = answer_dialogs(monkeypatch, tmp_path / "who.txt")
    user.drop(page.welcome, str(tmp_path / "vectors.npy"))
    user.qtbot.waitUntil(lambda: page.controller.faces is not None)
    assert titles == ["Open the labels of vectors.npy"]
    assert page.answer.words()[0] == "12 embeddings of 4 people."
    assert page.data.nothing.isVisible()
    assert "Patch views are off" in page.data.nothing.text()
    assert not page.data.editor.isVisible()
    form = page.training.form
    enabled = [key for key, control in (form.numbers | form.switches).items() if control.isEnabled()]
    assert enabled == ["dimensions", "impostors"]


def test_the_methods_menu_names_the_score_file_that_is_open(user, page, tmp_path):
    for name in ("first", "second"):
        (tmp_path / f"{name}.csv").write_text("label,score\n1,.9\n1,.4\n0,.5\n0,.1\n")
        user.drop(page, str(tmp_path / f"{name}.csv"))
        assert [entry.text() for entry in page.results.shown.values()] == [name]


def test_two_score_lists_open_on_their_results_and_flip_as_distances(user, page, tmp_path):
    (tmp_path / "genuine.txt").write_text(".9\n.8\n.4\n")
    (tmp_path / "impostor.txt").write_text(".5\n.3\n.2\n.1\n")

    def genuine_scores():
        trials = page.controller.evaluation.trials
        return next(iter(trials.scores.values()))[trials.genuine].tolist()

    user.drop(page.welcome, str(tmp_path / "impostor.txt"), str(tmp_path / "genuine.txt"))
    assert page.results.isVisible()
    assert not page.steps["train"].isEnabled()
    assert genuine_scores() == pytest.approx([0.9, 0.8, 0.4])
    user.do(page.sources.distances)
    assert genuine_scores() == pytest.approx([-0.9, -0.8, -0.4])

    user.drop(page.results, str(tmp_path / "missing"))
    assert "missing" in page.notices.toPlainText()
    user.drop(page.results, QUrl("https://example.invalid/faces"))
    assert "fetches no links" in page.notices.toPlainText()
    assert len(genuine_scores()) == 3
    user.do(page.sources.close)
    assert page.welcome.isVisible()


def test_the_example_is_rendered_once_and_london_takes_its_place(user, page, server, monkeypatch):
    monkeypatch.setattr(example_set, "EXAMPLE_PEOPLE", 1)
    monkeypatch.setattr("faceviz.workflows.render_set.PAPER_YAWS", (0, 40))
    assert not page.welcome.london.isVisible()
    user.qtbot.mouseClick(page.welcome.rendered, Qt.MouseButton.LeftButton)
    user.wait()
    assert page.answer.words()[0] == "2 photos of 1 person at 2 poses."
    monkeypatch.setattr("faceviz.workflows.render_set.render_head", None)
    user.do(page.sources.close)
    user.do(page.sources.rendered)
    assert page.controller.study.source.is_relative_to(locations.cache_folder())
    server.serve_london(lambda person, yaw: b"photo")
    DOWNLOADS["london"].install(lambda *_: None)
    user.do(page.sources.close)
    assert page.welcome.london.isVisible()
    assert not page.welcome.rendered.isVisible()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a a a/1.jpg 0.5\na b b/1.jpg 0.1\n", True),
        ("\ufeffLabel;Score\r\n1;0,5\r\n", True),
        ("bio_ref_subject_id,probe_subject_id,probe_key,a,b,c,score\n", True),
        ("My faces\nPath,Person,Score\n", False),
        ("anna,0.1,0.2,0.3,0.4,0.5,0.6,0.7\n", False),
    ],
)
def test_a_dropped_table_is_told_by_its_first_lines(tmp_path, text, expected):
    (tmp_path / "dropped.csv").write_text(text, encoding="utf-8")
    assert holds_scores(tmp_path / "dropped.csv") == expected


def test_time_left_follows_the_pace_of_the_current_stage():
    clock = TimeLeft()
    course = (0.0, 100), (0.01, 101), (0.25, 110), (0.5, 220), (0.0, 221), (0.5, 231)
    assert [clock.words(*point) for point in course] == [
        *("", "", "about 30 s left", "about 2 min left"),
        *("", "about 10 s left"),
    ]
