"""A paper's experiments in the window: runs, their overlay, a trial of one, and the figure."""

import csv
import re
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

import faceviz
from faceviz.gui.pages.study.results.export import FigureDialog
from faceviz.storage.locations import resource
from faceviz.storage.models.library import library_path
from faceviz.workflows.study.settings import Settings, Study
from faceviz.workflows.workspace import load_workspace


def reopened(user, path):
    user.window.workspace.save(path)
    user.window.workspace.start_anew()
    user.wait()
    user.window.workspace.restore(path, load_workspace(path))
    user.wait()
    assert not user.window.workspace.is_modified


def test_from_cfp_through_two_settings_and_a_mended_pair_to_a_figure(
    user, shared_data, yunet_path, tmp_path, monkeypatch
):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    for person in sorted((shared_data / "cfp").iterdir())[:10]:
        for name in ("frontal/01.jpg", "frontal/02.jpg", "profile/01.jpg", "profile/02.jpg"):
            (tmp_path / "cfp" / person.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(person / name, tmp_path / "cfp" / person.name / name)
    user.window.show_page("study")
    page, study, view = user.page, user.window.study, user.page.results
    study.set_settings(Settings(components=4, overlap=0.5, descriptors=(), tuned=False))
    user.drop(page, tmp_path / "cfp")
    user.do(page.bar.evaluate)
    user.do(view.grouping.pool)
    user.do(view.grouping.bands[0, 90])
    assert study.summary.yaws == (0, 90)
    page.training.form.numbers["relevance"].stepBy(-7)
    user.do(page.bar.evaluate)
    user.do(view.runs.every)
    rates = [run.results[1].row("wiam", 90).eer for run in study.runs.runs]
    headline, note = view.headline()
    assert f"relevance 16 has an EER of {rates[0]:.1%}; relevance 2 has {rates[1]:.1%}" in headline
    assert "95% interval" in note

    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: ("sharp", True))
    user.do(view.runs.rename)
    reopened(user, tmp_path / "paper.faceviz")
    assert list(study.shown[0].method_names.values()) == ["sharp", "relevance 16"]
    assert [run.results[1].row("wiam", 90).eer for run in study.runs.runs] == rates

    def choose(dialog):
        dialog.runs.item(0).setCheckState(Qt.CheckState.Checked)
        dialog.methods.item(0).setCheckState(Qt.CheckState.Checked)
        user.wait()
        return not dialog.preview.pixmap().isNull()

    monkeypatch.setattr(FigureDialog, "exec", choose)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "eer.pdf"), ""))
    user.do(user.window.export_figure)
    assert b"/MediaBox [ 0 0 244.8 " in (tmp_path / "eer.pdf").read_bytes()
    rows = csv.DictReader((tmp_path / "eer.pdf.csv").read_text("utf-8-sig").splitlines())
    drawn = {row["series"]: float(row["eer"]) for row in rows if float(row["yaw"]) == 90}
    assert [drawn["WIAM, relevance 16"], drawn["WIAM, sharp"]] == rates and "GM, sharp" in drawn

    user.do(view.runs.alone)
    user.do(view.lists["fixed"])
    score = study.evaluation.trials.scores["wiam"][view.state.listed[0]]
    user.do(view.trials.open)
    assert user.scores()["wiam"] == pytest.approx(score, abs=1e-4)
    assert re.fullmatch(r".* rightly \w+ this pair and GM wrongly \w+ it\.", user.page.answer.words().headline)
    user.drag(user.face_map(0), user.patch_centre(user.face_map(0), 40))
    assert user.page.inspector.isVisible()


def test_a_trial_of_embeddings_is_taken_apart_and_so_is_a_pair_under_a_trained_model(user, tmp_path):
    random, people = np.random.default_rng(0), np.repeat(np.arange(20), 4)
    rows = random.normal(size=(20, 8))[people] + random.normal(size=(80, 8))
    np.savez(tmp_path / "set.npz", embeddings=rows, labels=people)
    user.window.show_page("study")
    page, study = user.page, user.window.study
    study.open(Study(tmp_path / "set.npz"), then_evaluate=True)
    user.wait()
    score = study.evaluation.trials.scores["joint_bayes"][page.results.state.listed[0]]
    user.do(page.results.trials.open)
    panel = user.page.embeddings
    assert sum(step.change for step in panel.terms.steps[:-1]) == pytest.approx(score)
    assert not user.page.maps.isVisible() and np.ptp(user.pixels(panel.bars)) > 100
    reopened(user, tmp_path / "w.faceviz")
    assert user.controller.pair.embeddings.terms.by_direction.sum() == pytest.approx(score)
    assert "Joint Bayesian wrongly rejected this pair" in user.page.answer.words().headline

    user.window.show_page("study")
    user.do(page.training.train)
    user.do(page.training.use)
    expected = faceviz.load_model("my model").score_matrix(rows[:1], rows[1:2], "joint_bayes")
    assert (user.window.page_key, panel.terms.steps[-1].change) == ("joint-bayes", pytest.approx(expected.item()))
    assert user.controller.pair.model is None


def test_the_library_lists_a_model_that_is_saved_while_it_shows(user, users_files):
    user.window.show_page("study")
    user.drop(user.page, *users_files.studies[3])
    user.do(user.page.steps["train"])
    library_path("from a notebook").parent.mkdir()
    shutil.copy(resource("models", "inspector.npz"), library_path("from a notebook"))
    user.qtbot.waitUntil(lambda: user.page.training.models.count() == 1)
    assert user.page.training.models.item(0).text() == "from a notebook"
