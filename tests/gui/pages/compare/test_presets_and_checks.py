"""The tuned preset, the error bars and the truth beside δ, in the real window."""

import json
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import QPointF, Qt
from scipy.stats import rankdata

from faceviz.engine.evaluation.reference import Reference, Trials
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.figures.pair import patch_maps
from faceviz.figures.pair.score_curves import score_curves
from faceviz.gui.pair import scoring
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.photos.photo import photo_from_array, read_photo
from faceviz.workflows.pair.jitter import score_spreads, shaken_scorer
from faceviz.workflows.pair.visibility import true_visibility
from faceviz.workflows.study.analyse.trial import TrialSubjects
from faceviz.workflows.workspace import load_workspace


def test_the_switch_changes_the_rules_and_is_undone_with_its_masked_patches(user):
    user.show_details()
    controller, commands, published = user.controller, user.page.commands, user.scores()
    assert controller.scores.other_wiam[1].score == published["wiam_tuned"]
    controller.mask([3, 4], out=True)
    user.qtbot.mouseClick(user.page.scores.switch[1], Qt.MouseButton.LeftButton)
    user.wait()
    assert (user.scores()["wiam"], controller.scores.other_wiam[1].score) == (
        published["wiam_tuned"],
        published["wiam"],
    )
    assert controller.comparison.used.all()
    assert "tuned wiam" in user.page.answer.words().headline.lower()
    assert list(user.page.scores.rows) == ["gm", "am", "wiam", controller.comparison.deciding_method]
    user.press(Qt.Key.Key_A)
    assert user.page.scores.keys == ["gm", "am", "wiam", "wugm", "igm", "joint_bayes", "cross_pose", "fisher"]
    user.do(user.commands.undo)
    assert commands.presets["free_parts"].isChecked()
    assert np.flatnonzero(~controller.comparison.used).tolist() == [3, 4]


def test_a_model_without_the_preset_says_so(user, tmp_path):
    commands, published = user.page.commands, user.scores()["wiam"]
    user.do(commands.presets["tuned"])
    user.controller.mask([600], out=True)
    save_model(tmp_path / "plain.npz", load_model("rendered").without("tuned"), {})
    user.controller.choose_model(str(tmp_path / "plain.npz"))
    user.wait()
    assert (commands.presets["free_parts"].isChecked(), commands.presets["tuned"].isEnabled()) == (True, False)
    assert "lacks this preset" in commands.presets["tuned"].toolTip()
    assert (user.scores()["wiam"], user.controller.pair.masked) == (pytest.approx(published), frozenset())


def test_the_window_is_decided_by_the_method_that_decides_the_command(user):
    comparison = user.controller.comparison
    flawless = MethodScore(1.0, Reference({"studio": Trials(np.ones(200), np.zeros(200))}))
    scores = {"gm": comparison.scores["gm"], "wiam": comparison.scores["wiam"], "wiam_tuned": flawless}
    headline, note, _ = user.page.answer_words(replace(comparison, scores=scores))
    assert headline.startswith("Same person.") and note.startswith("Decided by tuned WIAM")


def test_a_workspace_keeps_the_preset_and_the_clicked_method(user, tmp_path):
    controller, workspace, path = user.controller, user.window.workspace, tmp_path / "a.faceviz"
    user.do(user.page.commands.presets["tuned"])
    user.show_details()
    user.drag(user.page.scores.rows["cross_pose"], QPointF(20, 10))
    assert (user.window.page_key, controller.mapped_method) == ("joint-bayes", "cross_pose")
    workspace.save(path)
    saved, older = load_workspace(path), json.loads(path.read_text())
    del older["pair"]["tuned"], older["pair"]["joint_method"]
    path.write_text(json.dumps(older))
    for content, expected in ((load_workspace(path), (False, "joint_bayes")), (saved, (True, "cross_pose"))):
        workspace.restore(path, content)
        user.wait()
        assert (controller.comparison.model.preset == "tuned", controller.mapped_method) == expected


def test_a_trial_opens_on_its_methods_page_and_preset(user):
    controller, pair, compare = user.controller, user.controller.pair, user.page.compare
    user.do(user.page.commands.leak)
    expected = user.scores()
    expected["igm_leaky"] = expected["igm"]
    for method, page, shown in (
        ("wiam_tuned", "compare", "wiam"),
        ("igm_leaky", "compare", "igm"),
        ("cross_pose", "joint-bayes", "cross_pose"),
        ("joint_bayes", "joint-bayes", "joint_bayes"),
    ):
        controller.open_trial(
            partial(TrialSubjects, pair.gallery, pair.probe, pair.probe, "rendered", True, method), ""
        )
        user.wait()
        assert (user.window.page_key, compare.rule if page == "compare" else controller.mapped_method) == (page, shown)
        assert user.scores()[shown] == expected[method]


def test_error_bars_arrive_are_drawn_to_scale_and_go_with_an_edit(user):
    user.show_details()
    controller, panel = user.controller, user.page.scores
    controller.measures_spreads = True
    controller.swap()
    user.wait()
    expected = score_spreads(shaken_scorer(controller.comparison.model, controller.pair.gallery, controller.pair.probe))
    assert scoring.spreads_for_figure(controller.pair) == pytest.approx(expected)
    del expected["wiam_tuned"]  # It has a row in the figure, but not on the page.
    assert controller.spreads == pytest.approx(expected)
    row = panel.rows["wiam"]
    assert f"±{controller.spreads['wiam']:.3f}" in row.tip

    method = controller.comparison.scores["wiam"]
    curves = score_curves(method.reference)
    spread = (curves.high - curves.low) / 5
    pictures = []
    for controller.spreads in ({}, {"wiam": spread}):
        controller.changed.emit()
        pictures.append(user.pixels(panel))
    down, across = np.nonzero((pictures[0] != pictures[1]).any(axis=2))
    assert row.y() < down.min() < down.max() < row.geometry().bottom()
    length = np.ptp(np.clip([method.score - spread, method.score + spread], curves.low, curves.high))
    axis = row.strip.chart.x
    assert np.ptp(across) == pytest.approx(length / (axis.high - axis.low) * row.strip.width(), abs=4)
    controller.swap()
    assert controller.spreads == {}


def test_error_bars_hold_up_no_other_job_and_stale_ones_are_dropped(user, monkeypatch):
    controller, started, release = user.controller, threading.Event(), threading.Event()

    def stuck(*_, **__):
        started.set()
        release.wait(60)
        return {"wiam": 1.0}

    user.show_details()
    monkeypatch.setattr(scoring, "score_spreads", stuck)
    controller.measures_spreads = True
    controller.swap()
    user.qtbot.waitUntil(started.is_set, timeout=60_000)
    controller.measures_spreads, done, before = False, [], user.scores()
    controller.swap()
    controller.jobs.submit("download", lambda _: 1, done.append, done.append, lambda *_: None)
    user.wait()
    release.set()
    # This queues behind the stale job, so that one has ended and been heard from, or not, by the time this is.
    controller.jobs.submit("after it", lambda _: None, bool, print, is_extra=True)
    user.wait()
    assert (done, controller.spreads) == ([1], {})
    assert user.scores() != before


@pytest.mark.parametrize("preset", ["free_parts", "tuned"])
def test_the_truth_takes_the_fourth_maps_place_in_deltas_colours(user, preset):
    page = user.page
    user.do(page.commands.fourth_maps["truth"])
    user.do(page.commands.presets[preset])
    page.display.opacity_slider.setValue(100)
    comparison, pixels = user.controller.comparison, user.pixels(user.face_map(3))
    truth, colours = true_visibility(comparison), patch_maps.delta_map(comparison).colours
    on_head = np.isfinite(truth)
    assert not on_head.all()
    for patch in range(3 * comparison.grid.columns, comparison.grid.count - 2 * comparison.grid.columns):
        point = user.patch_centre(user.face_map(3), patch)
        colour = pixels[int(point.y()), int(point.x())]
        assert (colour == (colours[round(255 * truth[patch])] if on_head[patch] else colour[0])).all()
    correlation = np.corrcoef(rankdata(truth[on_head]), rankdata(comparison.evidence.delta[on_head]))[0, 1]
    assert page.maps[3].heading.subtitle.endswith(f"{correlation:+.2f}".replace("-", "−"))


def test_photos_have_no_truth_and_equal_poses_no_correlation(user, heads):
    page, truth = user.page, user.page.commands.fourth_maps["truth"]
    user.do(truth)
    user.open(heads.front, heads.again)
    assert "no correlation" in page.maps[3].heading.subtitle
    user.controller.open_photo("probe", lambda: photo_from_array(read_photo(heads.turned).pixels, "a photo"))
    user.wait()
    assert (truth.isEnabled(), truth.isChecked()) == (False, False)
    assert "only for rendered heads" in truth.toolTip()
    assert page.maps[3].heading.title == "Share of WIAM"


@pytest.mark.parametrize(("preset", "last_rules"), [("free_parts", {"tuned WIAM", "WUGM"}), ("tuned", {"tuned WUGM"})])
def test_the_figure_names_every_method_once_and_no_words_overlap(user, tmp_path, monkeypatch, preset, last_rules):
    texts = []

    def measure(figure, *_, **__):
        figure.draw_without_rendering()
        drawn = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
        texts.extend((text.get_text(), text.get_window_extent()) for text in drawn if text.get_text())
        assert all(figure.bbox.contains(*box.p1) for _, box in texts)

    user.page.compare.set_view(rule="igm")
    for command in (user.page.commands.leak, user.page.commands.presets[preset]):
        user.do(command)
    save = Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: (measure(*a), save(*a, **k)))
    user.page.figure_writer()(tmp_path / "figure.svg")
    for name in {"Joint Bayesian", "Cross-pose", "tuned WIAM", *last_rules}:
        assert [words for words, _ in texts].count(name) == 1
    assert not [(a, b) for n, (a, one) in enumerate(texts) for b, other in texts[:n] if one.overlaps(other)]
