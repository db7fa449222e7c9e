"""Workspaces, trials and the model library, in the real window."""

import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QToolButton

from faceviz.gui.shell import model_menu
from faceviz.gui.widgets.dialogs import Role, ask
from faceviz.gui.workspace import actions
from faceviz.storage import locations
from faceviz.storage.corrections import Correction, read_correction
from faceviz.storage.models.files import model_path
from faceviz.storage.models.library import library_models, library_path
from faceviz.storage.photos.photo import photo_from_array, read_photo, write_rendered
from faceviz.storage.workspaces.recent import recent_workspaces
from faceviz.workflows.study.analyse.trial import TrialSubjects
from faceviz.workflows.study.settings import Settings, Study


@pytest.fixture
def dialogs(monkeypatch):
    """`answers` are given in turn, to questions and file dialogs alike. An unexpected dialog fails the test."""
    script = SimpleNamespace(answers=[], asked=[])

    def answer(_parent, question, *_):
        script.asked.append(question)
        return str(script.answers.pop(0))

    for module in (actions, model_menu):
        monkeypatch.setattr(module, "ask", answer)
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *arguments: (answer(*arguments), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", answer)
    yield script
    assert not script.answers


@pytest.fixture
def files(user, dialogs):
    commands = user.window.workspace_actions

    def run(command, *answers):
        dialogs.answers += answers
        user.do(getattr(commands, command))

    return run


@pytest.fixture
def project(user, heads, tmp_path):
    folder = shutil.copytree(heads.folder, tmp_path / "project" / "photos")
    user.open(folder / "front.png", folder / "turned.png")
    return folder.parent


def copy_of_a_model(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(model_path("photos"), path)


def test_everything_comes_back_after_a_move(user, files, project, heads, tmp_path):
    controller, window, compare = user.controller, user.window, user.page.compare
    controller.add_to_gallery([lambda: photo_from_array(read_photo(heads.again).pixels, "pasted picture")])
    user.wait()
    controller.set_points("probe", tuple((x + 1.25, y) for x, y in controller.pair.probe.face.points), None)
    user.do(user.page.commands.leak)
    controller.mask([4, 9], out=True)
    compare.set_view(rule="gm", smooth=True)
    user.page.display.set(opacity=0.3)
    compare.set_focus(pinned=40, selected=frozenset({1, 2}))
    window.show_page("joint-bayes")
    user.page.state.set_view(detail="split", rank=3)
    user.wait()
    scores, views = user.scores(), window.view_states()
    assert window.isWindowModified()
    files("save", project / "a")
    assert (window.windowTitle(), window.isWindowModified()) == ("a[*] – faceviz", False)

    files("new")
    assert (compare.view.rule, controller.pair.example.genuine, window.workspace.path) == ("wiam", True, None)
    window.show_page("compare")
    path = project.rename(tmp_path / "moved") / "a.faceviz"
    user.drop(user.page.cards["probe"], str(path))
    assert (user.scores(), window.view_states(), window.page_key) == (scores, views, "joint-bayes")
    assert (compare.focus.pinned, window.pages["compare"].display.opacity_slider.value()) == (40, 30)
    assert controller.pair.oracle.photo is controller.pair.probe.photo
    assert not window.isWindowModified()
    assert recent_workspaces()[0] == path
    window.workspace_actions.recent.aboutToShow.emit()
    window.show_page("compare")
    user.do(window.workspace_actions.recent.actions()[0])
    assert window.page_key == "joint-bayes"


def test_only_work_is_asked_about(user, files, dialogs, tmp_path):
    window, controller, own = user.window, user.controller, user.controller.pair
    files("new", "Cancel")
    files("new", "Save", "")
    window.asks_before_closing = True
    dialogs.answers.append("Cancel")
    closed, window.asks_before_closing = window.close(), False
    assert (closed, window.isVisible(), controller.pair) == (False, True, own)
    files("new", "Don't save")
    user.do(user.page.commands.rules["igm"])
    assert controller.pair.oracle
    assert not window.isWindowModified()

    files("save", tmp_path / "example.faceviz")
    scores = user.scores()
    controller.swap()
    assert window.isWindowModified()
    user.do(user.commands.undo)
    files("open", tmp_path / "example.faceviz")
    assert user.scores() == scores
    assert "In truth: one person." in user.page.answer.words().note
    assert controller.pair.credit == "Rendered heads: not real people."


def test_running_work_is_asked_about_before_it_is_stopped(user, dialogs):
    window, go_on = user.window, threading.Event()
    window.jobs.submit("report", lambda _: go_on.wait(60), id, id, lambda *_: None)
    try:
        dialogs.answers += ["Don't save", "Keep working"]
        assert window.workspace_actions.may_discard()
        assert not window.workspace_actions.may_discard(quitting=True)
        window.study.faces = object()  # Never read: the training waits behind the report.
        with QSignalBlocker(window.study):
            window.study.train("slow")
        window.study.faces = None
        dialogs.answers += ["Keep working", "Stop it", "Cancel", "Stop it", "Don't save"]
        for task in ("train", "train", ""):
            window.workspace_actions.new.trigger()
            assert window.study.task == task
    finally:
        window.study.cancel()
        go_on.set()
    assert dialogs.asked[1:3] == ["A report is being written. Stop it?", "A model is training. Stop it?"]
    assert not library_models()


def test_a_missing_photo_is_remembered_and_located_later(user, files, dialogs, project, tmp_path):
    path, scores = project / "a.faceviz", user.scores()
    files("save", path)
    written, photos = path.read_text(), (project / "photos").rename(tmp_path / "elsewhere")
    files("open", path, "Skip all")
    assert dialogs.asked[-1] == "The photo front.png is missing."
    assert "turned.png: is missing" in user.page.notices.toPlainText()
    assert user.page.answer.words()[0] == "The gallery photo is missing."
    files("save")
    assert path.read_text() == written

    files("locate", "Locate…", photos / "front.png")
    assert (user.scores(), user.window.isWindowModified()) == (scores, True)
    files("save")
    shutil.copyfile(photos / "other.png", photos / "front.png")
    files("open", path)
    assert "front.png is not the photo that this workspace was saved with" in user.page.notices.toPlainText()


def test_a_photo_that_changes_on_disk_is_saved_as_it_shows(user, files, project):
    scores, probe = user.scores(), user.controller.pair.probe
    write_rendered(project / "photos" / "turned.png", np.zeros_like(probe.photo.pixels), probe.face)
    files("save", project / "a")
    files("open", project / "a.faceviz")
    assert user.scores() == scores


def test_failures_change_nothing(user, files, project):
    path, pair = project / "a.faceviz", user.controller.pair
    files("new", "Save", project / "photos" / "front.png" / "a.faceviz")
    assert "cannot be written" in user.controller.error
    files("save", path)
    content = json.loads(path.read_text())
    content["pair"]["probe"]["photo"] = {"name": "pasted picture", "rendered": False, "png": "cG5n"}
    for damaged, reason in ((content, "a picture in it cannot be read"), ({**content, "version": 9}, "version 9")):
        (project / "b.faceviz").write_text(json.dumps(damaged))
        files("open", project / "b.faceviz")
        assert reason in user.page.notices.toPlainText()
        assert (user.controller.pair, user.window.workspace.path, recent_workspaces()) == (pair, path, [path])


def test_a_trial_keeps_its_folds_model_and_its_outcome(user, files, heads, tmp_path):
    controller, own, own_scores = user.controller, user.controller.pair, user.scores()
    fold = copy_of_a_model(locations.cache_folder() / "fold.npz")
    trial = TrialSubjects(own.gallery, own.probe, None, str(fold), False)
    for method, page in (("joint_bayes", "joint-bayes"), ("am", "compare")):
        controller.open_trial(partial(replace, trial, method=method), "In the study: a false accept.")
        user.wait()
        assert user.window.page_key == page
    scores = user.scores()
    assert (user.page.compare.rule, user.commands.trial_model.isChecked()) == ("am", True)
    assert scores != own_scores
    files("save", tmp_path / "a")
    shutil.rmtree(locations.cache_folder())
    files("save")
    files("open", tmp_path / "a.faceviz")
    assert user.scores() == scores
    assert "In truth: two different people." in user.page.answer.words().note
    assert "a false accept. The model is this fold's, which has never seen these people" in user.notices()
    controller.open_file("probe", heads.turned)
    user.wait()
    assert user.scores() == scores
    assert "still that of the study's trial" in user.notices()
    assert "false accept" not in user.notices() and "In truth" not in user.page.answer.words().note
    user.do(user.commands.models[None])
    assert (user.scores(), controller.pair.trial) == (own_scores, None)


def test_a_library_model_is_listed_and_outlives_its_deletion_in_a_workspace(user, files, dialogs, tmp_path):
    menu, automatic = user.window.model_menu, user.scores()
    copy_of_a_model(library_path("mine"))
    menu.aboutToShow.emit()
    user.do(menu.library["mine"])
    scores = user.scores()
    assert menu.library["mine"].isChecked()
    assert scores != automatic
    files("save", tmp_path / "a")
    files("open", tmp_path / "a.faceviz")
    assert user.controller.pair.model == "mine"
    for answer, left in (("Cancel", ["mine"]), ("Delete", [])):
        dialogs.answers.append(answer)
        user.do(menu.deletions["mine"])
        assert list(library_models()) == left
    assert user.scores() == automatic
    files("open", tmp_path / "a.faceviz", "Don't save")
    assert user.scores() == scores


def test_a_set_comes_back_with_its_corrections_even_after_going_missing(user, files, heads, home, tmp_path):
    study, path, correction = user.window.study, tmp_path / "a.faceviz", Correction(left_out=True)
    for person, photo in (("a", heads.front), ("a", heads.turned), ("b", heads.other)):
        (tmp_path / "set" / person).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, tmp_path / "set" / person)
    user.window.show_page("study")
    study.open(Study(tmp_path / "set", settings=Settings(seed=3)))
    user.wait()
    digest = study.faces.items[0].digest
    study.correct(digest, correction)
    user.wait()
    user.page.show_step("train")
    files("save", path)
    written, moved = path.read_text(), (tmp_path / "set").rename(tmp_path / "renamed")
    shutil.rmtree(home / "corrections")

    files("open", path, "Skip")
    assert (study.faces, user.window.isWindowModified()) == (None, False)
    assert "this data set is missing" in study.error
    files("save")
    assert path.read_text() == written
    files("open", path, "Locate a folder…", moved)
    assert (study.study.source, study.study.settings.seed, user.page.step) == (moved, 3, "train")
    assert study.faces.items[0].correction == read_correction(digest) == correction


def test_an_evaluated_study_is_evaluated_again(user, files, tmp_path):
    study, scores = user.window.study, tmp_path / "scores.txt"
    scores.write_text("1 3\n1 2\n1 0.5\n-1 1\n-1 0\n-1 -1\n")
    study.open(Study(scores, is_scores=True))
    user.wait()
    files("save", tmp_path / "a")
    files("new")
    assert study.evaluation is None
    files("open", tmp_path / "a.faceviz")
    assert study.evaluation.trials.genuine.sum() == 3
    assert not user.window.isWindowModified()


def test_the_pairs_buttons_and_keys_rest_on_the_study_page(user):
    window, commands, pair = user.window, user.commands, user.controller.pair
    window.show_page("study")
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    for key in (Qt.Key.Key_J, Qt.Key.Key_T, Qt.Key.Key_Z):
        user.qtbot.keyClick(window, key, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert user.controller.pair is pair
    shown = [made.defaultAction() for made in window.findChildren(QToolButton) if made.isVisible()]
    assert not {commands.genuine, commands.impostor, commands.undo} & set(shown)
    user.do(commands.models["photos"])
    assert user.controller.pair.model == "photos"


@pytest.mark.parametrize(("key", "expected"), [(Qt.Key.Key_Escape, "Stay"), (Qt.Key.Key_Return, "Go")])
def test_a_question_is_answered_from_the_keyboard(qtbot, key, expected):
    QTimer.singleShot(0, lambda: qtbot.keyClick(QApplication.activeModalWidget(), key))
    assert ask(None, "Go?", "", {"Go": Role.AcceptRole, "Stay": Role.RejectRole}) == expected
