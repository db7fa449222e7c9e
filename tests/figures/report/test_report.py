import base64
import csv
import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from faceviz.cli.reporting import show_evaluation
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.errors import InputError
from faceviz.figures.report.folder import write_report
from faceviz.figures.report.page import report_page
from faceviz.figures.report.tables import latex_table
from faceviz.figures.study.error_curves import draw_eer
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.storage.corrections import Correction
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.recipes import departures, read_recipe, recipe_of, write_recipe
from faceviz.workflows.study.results import Evaluation, FaceSet, Item
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study

ODD_NAME = "<b>$x_1$ & 5%"


def made(source):
    """Eight people at 0° and 45°, and nobody at 90°. The second method has a gap at 0°."""
    random = np.random.default_rng(0)
    people = ("=1+1", "#2", "007", "7", "<i>", "a,b", "g", "h")
    claimed, real = np.tile(np.indices((8, 8)).reshape(2, -1), 2)
    yaw, genuine = np.repeat([0.0, 45.0], 64), claimed == real
    wiam, other = random.normal(size=(2, 128)) + genuine
    scores = {"wiam": wiam, "other": np.where(yaw == 0, np.nan, other)}
    trials = TrialTable(genuine, scores, claimed, real, yaw, gallery=claimed, probe=real)
    items = [Item(Entry(f"{p}.png", None, p), f"d{n}", 0, crop=np.full((9, 8), 90.0)) for n, p in enumerate(people)]
    items[0] = replace(items[0], correction=Correction(yaw=0.0))
    faces = FaceSet(DataSet(source, "Test", ()), tuple(items), (Skipped("<u>.png", "empty"),), (), "given")
    study, names = Study(source, settings=Settings(seed=4)), {"wiam": "WIAM", "other": ODD_NAME}
    return Evaluation(study, trials, names, people, (0, 45, 90), faces, protocol="Halves.", digests={"data": "abc"})


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "notes.txt").write_text("mine")
    evaluation = made(folder.parent / "faces")
    summary = summarise(evaluation)
    write_report(folder, evaluation, summary)
    return folder, evaluation, summary


def test_figures_are_a_column_wide_and_other_files_stay(report):
    folder, _, _ = report
    stems = {"eer"} | {
        f"{kind}_{yaw}" for kind in ("det", "roc", "cmc", "histograms", "tippett") for yaw in ("0", "+45")
    }
    assert {path.name for path in folder.glob("figures/*")} == {s + end for s in stems for end in (".pdf", ".svg")}
    assert all('width="244.8pt"' in path.read_text() for path in folder.glob("figures/*.svg"))
    assert (folder / "notes.txt").read_text() == "mine"


def test_the_curve_has_gaps_and_styles_that_differ_in_grey(report):
    _, evaluation, summary = report
    figure = Figure()
    draw_eer(figure, summary, evaluation.method_names)
    wiam, other = figure.axes[0].lines
    np.testing.assert_allclose(other.get_ydata(), [np.nan, 100 * summary.row("other", 45).eer, np.nan])
    assert wiam.get_marker() != other.get_marker()
    assert wiam.get_linestyle() != other.get_linestyle()


def test_tables_hold_the_summary(report):
    folder, _, summary = report
    rows = list(csv.DictReader((folder / "results.csv").read_text().splitlines()))
    assert [float(row["eer"]) if row["eer"] else None for row in rows] == [row.eer for row in summary.rows]
    (row,) = csv.DictReader((folder / "differences.csv").read_text().splitlines())
    assert float(row["difference"]) == summary.row("other", 45).eer - summary.row("wiam", 45).eer
    latex = (folder / "table.tex").read_text()
    assert r"\textless{}b\textgreater{}\$x\_1\$ \& 5\%" in latex
    assert r"Method & 0$^\circ$ & +45$^\circ$ & +90$^\circ$ \\" in latex
    assert rf" & {100 * summary.row('wiam', 45).eer:.1f} & -- \\" in latex


@pytest.mark.parametrize(("file", "method"), [("by_yaw/wiam_+45.csv", "wiam"), ("other.csv", "other")])
def test_exported_scores_read_back(report, file, method):
    folder, _, summary = report
    path = folder / "scores" / file
    (row,) = summarise(evaluate(Study(path, is_scores=True))).rows
    assert (row.eer, row.genuine, row.impostor, row.failed) == (summary.row(method, 45).eer, 8, 56, 0)
    assert ",=" not in path.read_text()


def test_the_page_stands_alone_and_has_faces_only_on_request(report):
    folder, evaluation, summary = report
    page = (folder / "report.html").read_text()
    assert re.findall(r'(?:src|href)="([^;"]*)', page) == ["data:image/svg+xml"] * 11
    assert "faceviz evaluate recipe" in page
    assert str(folder.parent) not in page
    with_faces = report_page(evaluation, summary, recipe_of(evaluation), {("eer", None): b""}, with_faces=True)
    face = Image.open(io.BytesIO(base64.b64decode(re.search('image/jpeg;base64,([^"]*)', with_faces)[1])))
    assert (face.size, face.getextrema(), dict(face.getexif())) == ((8, 9), (90, 90), {})
    assert not any(text in with_faces for text in (ODD_NAME, "<i>", "<u>"))


def test_an_input_is_never_overwritten(tmp_path):
    source = tmp_path / "results.csv"
    source.write_text("1 1\n-1 0\n")
    evaluation = evaluate(Study(source, is_scores=True))
    with pytest.raises(InputError, match="one of the inputs"):
        write_report(tmp_path, evaluation, summarise(evaluation))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["1 1\n-1 0\n"]


def test_a_recipe_moves_with_its_data_and_tells_what_changed(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    evaluation = made(old / "faces")
    evaluation = replace(evaluation, study=replace(evaluation.study, model=str(old / "m.npz")))
    write_recipe(old / "out/recipe.json", recipe_of(evaluation))
    shutil.move(old, new)
    recipe = read_recipe(new / "out/recipe.json")
    assert recipe.study == Study(new / "faces", model=str(new / "m.npz"), settings=Settings(seed=4))
    assert recipe.corrections == {"d0": Correction(yaw=0.0)}
    assert departures(recipe, evaluation) == []
    other = replace(recipe, digests={"data": "x"}, corrections={}, versions={**recipe.versions, "numpy": "1.0"})
    said = departures(other, evaluation)
    assert [word in line for word, line in zip(("data", "corrections", "numpy"), said, strict=True)] == [True] * 3


def test_the_terminal_shows_gaps_and_skipped_files(report, capsys):
    show_evaluation(report[1], False)
    out, err = capsys.readouterr()
    assert re.search(r"wiam +\+90° +– ", out)
    assert re.search(rf"wiam +\+45° +{100 * report[2].row('wiam', 45).eer:.1f}%", out)
    assert "<u>.png: empty" in err


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Every method, and a stray photo that has −90° to itself."""
    evaluation = made(tmp_path_factory.mktemp("crowded"))
    trials = evaluation.trials
    names = dict(zip(METHOD_NAMES, ("GM", "AM", "WIAM", "WUGM", "IGM", *["A longer name"] * 6), strict=True))
    yaw = np.where((trials.yaw == 0) & (trials.real == 0), -90, trials.yaw)
    trials = replace(trials, yaw=yaw, scores=dict.fromkeys(names, trials.scores["wiam"]))
    return summarise(replace(evaluation, trials=trials, method_names=names, poses=())), names


def test_all_methods_differ_in_grey_and_their_legend_fits(crowded):
    figure = Figure((3.4, 3.4))
    draw_eer(figure, *crowded)
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= figure.bbox.x1
    assert len({line.get_marker() for line in legend.get_lines()}) == 11
    assert len({mark_of(LIGHT, key, crowded[1]).dashes for key in crowded[1]}) == 11


def test_many_yaws_make_several_tables_that_fit_a_page(crowded):
    summary, names = crowded
    yaws = tuple(range(-90, 91, 15))
    rows = tuple(replace(summary.row(method, 0), yaw=yaw) for method in names for yaw in yaws)
    latex = latex_table(replace(summary, yaws=yaws, rows=rows), names, "")
    assert [line.count("&") for line in latex.splitlines() if line.startswith("Method")] == [5, 4, 4]


def test_a_pose_with_one_genuine_trial_has_no_interval_and_is_off_the_curve(crowded):
    summary, names = crowded
    stray, full = summary.row("gm", -90), summary.row("gm", 0)
    assert (stray.genuine, stray.low, stray.auc.low, summary.difference("gm", "am", -90).low) == (1, None, None, None)
    assert full.low < full.high
    figure = Figure()
    draw_eer(figure, summary, names)
    curve, lone = figure.axes[0].lines[:2]
    assert list(curve.get_ydata()) == [100 * full.eer, 100 * summary.row("gm", 45).eer]
    assert (list(lone.get_ydata()), lone.get_linestyle()) == ([100 * stray.eer], "None")
