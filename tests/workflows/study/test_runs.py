"""Grouping, ranks, sweeps, overlays and figures, on embeddings, which need no time to prepare."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from faceviz import InputError
from faceviz.engine.evaluation.bootstrap import People
from faceviz.engine.evaluation.cmc import cmc_of
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.methods.embeddings.training import fit_vector_model
from faceviz.figures.study.paper_figure import PaperFigure
from faceviz.storage.tables.records import write_table
from faceviz.workflows.study.analyse.overlay import compared
from faceviz.workflows.study.analyse.runs import Run, RunList, evaluated, swept, titles
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.analyse.trial import trial_subjects
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study

YAWS = (0, 0, -80, -50, 40, 70)


def quiet(doing, fraction):
    pass


def vectors(people, shots, spreads, seed=0):
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(people), shots)
    return random.normal(size=(people, len(spreads)))[labels] + spreads * random.normal(
        size=(len(labels), len(spreads))
    ), labels


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows, people = vectors(24, len(YAWS), np.geomspace(0.4, 3, 10))
    path, header = tmp_path_factory.mktemp("runs") / "set.csv", ["person", "yaw", *(f"f{n}" for n in range(10))]
    write_table(
        path, header, [[f"p{p}", yaw, *row] for p, yaw, row in zip(people, YAWS * 24, rows.tolist(), strict=True)]
    )
    return path


def with_column(table, label):
    faces = prepare_faces(Study(table), quiet)
    return replace(
        faces, items=tuple(replace(i, entry=replace(i.entry, columns=(("team", label(i)),))) for i in faces.items)
    )


def test_ranks_count_ties_against_the_probe_and_leave_out_one_that_met_nobody():
    probe, genuine = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, 3]), np.array([1, 0, 0] * 3 + [1], bool)
    scores = np.array([3, 1, 2, 2, 2, np.nan, 0, 1, 2, 9])
    found = cmc_of(scores, genuine, probe, People(probe, probe, 4), 0)
    assert (found.rank1.value, list(found.rates)) == (1 / 3, [1 / 3, 2 / 3, 1])


def test_sides_are_pooled_and_bands_take_the_nearest_probes(faceviz_command, table):
    def genuine_by_yaw(*flags):
        rows = json.loads(faceviz_command("evaluate", "pose", table, "--json", *flags).out)["results"]
        assert all(row["rank1_low"] <= row["rank1"] <= row["rank1_high"] and row["gallery_size"] == 12 for row in rows)
        return {row["yaw"]: row["genuine"] for row in rows}

    assert genuine_by_yaw("--pool-sides") == {0: 24, 40: 24, 50: 24, 70: 24, 80: 24}
    assert genuine_by_yaw("--bands", "0; 45°, 90") == {-90: 24, -45: 24, 0: 24, 45: 24, 90: 24}
    assert genuine_by_yaw("--bands", "0,90", "--pool-sides") == {0: 48, 90: 72}
    for flags, words in ((("--bands", "0,wide"), "give numbers"), (("--group-by", "sex"), "has no column 'sex'")):
        assert words in faceviz_command("evaluate", "pose", table, *flags).err


@pytest.mark.parametrize("of_people", [True, False])
def test_groups_share_one_threshold_and_a_trait_of_people_keeps_its_impostors_within(table, of_people):
    def is_red(item):
        return int(item.entry.person[1:]) < 9 if of_people else item.yaw > 0

    faces = with_column(table, lambda item: ("Red", " red")[item.yaw > 50] if is_red(item) else "blue")
    evaluation = evaluate(Study(table, settings=Settings(pool_sides=True, bands=(0, 60), group_by="Team")), faces)
    summary, trials = summarise(evaluation), evaluation.trials
    red = np.array([is_red(item) for item in faces.items])
    inside = (trials.yaw == 60) & red[trials.probe] & (red[trials.gallery] | (not of_people))
    (row,) = (row for row in summary.groups if (row.method, row.yaw, row.group) == ("cosine", 60, "Red"))
    scores, genuine = trials.scores["cosine"][inside], trials.genuine[inside]
    assert row.threshold == summary.row("cosine", 60).threshold
    assert (row.far.value, row.frr.value) == (
        np.mean(scores[~genuine] >= row.threshold),
        np.mean(scores[genuine] < row.threshold),
    )
    assert row.eer.low < row.eer.value == Roc.of(scores, genuine).equal_error.rate < row.eer.high


def test_a_tables_other_columns_group_its_rows_and_name_their_photos(heads, tmp_path):
    rows, people = vectors(8, 2, np.ones(16))
    cells = ([f"p{p}", "ab"[p % 2], str(heads.front), *row] for p, row in zip(people, rows.tolist(), strict=True))
    write_table(tmp_path / "set.csv", ["person", "Team", "source", *(f"f{n}" for n in range(16))], list(cells))
    evaluation = evaluate(Study(tmp_path / "set.csv", settings=Settings(group_by="team")))
    assert {row.group: row.genuine for row in summarise(evaluation).groups} == {"a": 4, "b": 4}
    assert trial_subjects(evaluation, 0).probe.photo.name == str(heads.front)


def test_an_overlay_keeps_each_runs_rows_and_pairs_the_trials_that_they_share(table):
    runs = [evaluated(Run(Study(table, settings=Settings(impostors=n))), None, Settings(), quiet) for n in (3, 100)]
    joined, summary = compared(runs, "cosine", quiet)
    assert list(joined.method_names.values()) == ["impostors 3", "impostors 100"]
    assert [summary.row(key, 40).eer for key in summary.methods] == [
        run.results[1].row("cosine", 40).eer for run in runs
    ]
    assert summary.row("cosine@1", 40).eer != summary.row("cosine@2", 40).eer
    assert summary.difference("cosine@1", "cosine@2", 40)[3:] == (0, 0, 0, 24, 72)
    index = int(np.flatnonzero(~np.isnan(joined.trials.scores["cosine@1"]))[50])
    assert trial_subjects(joined, index, "cosine@1").embeddings.cosine == pytest.approx(
        joined.trials.scores["cosine@1"][index]
    )


def test_a_repeated_run_keeps_its_place_and_name_and_a_deleted_one_makes_way(table):
    low, middle, high = (Run(each) for each in swept(Study(table), "Dimensions", "2, 4;8"))
    kept = RunList().with_run(high).renamed("mine").with_overlay_of([low, middle, high])
    assert (titles(kept.runs), kept.shown, kept.comparable) == (
        ["mine", "dimensions 2", "dimensions 4"],
        (1, 2, 0),
        [1, 2, 0],
    )
    assert (titles(kept.without_leader().runs), kept.without_leader().shown) == (["mine", "dimensions 4"], (1, 0))
    assert kept.with_run(Run(Study(table.with_name("other.csv")))).shown == (3,)
    for setting, values in (("seed", "1,2"), ("relevance", "4,4"), ("components", "2.5,3")):
        with pytest.raises(InputError, match=setting):
            swept(Study(table), setting, values)


def test_the_command_sweeps_and_draws_a_figure_with_its_numbers(faceviz_command, table, tmp_path):
    figure = tmp_path / "f.svg"
    found = json.loads(
        faceviz_command("evaluate", "pose", table, "--sweep", "dimensions=2,9", "--json", "--figure", figure).out
    )
    assert [(run["name"], run["settings"]["dimensions"]) for run in found["runs"]] == [
        ("dimensions 2", 2),
        ("dimensions 9", 9),
    ]
    first, second = ({(row["method"], row["yaw"]): row["eer"] for row in run["results"]} for run in found["runs"])
    for row in found["differences"]:
        assert row["difference"] == pytest.approx(second[row["method"], row["yaw"]] - first[row["method"], row["yaw"]])
    numbers = list(csv.DictReader((tmp_path / "f.svg.csv").read_text("utf-8-sig").splitlines()))
    drawn = {float(row["yaw"]): float(row["eer"]) for row in numbers if row["series"] == "Joint Bayesian, dimensions 9"}
    assert drawn == {yaw: eer for (method, yaw), eer in second.items() if method == "joint_bayes"}
    assert re.search(r'width="([\d.]+)pt"', figure.read_text())[1] == "244.8"


@pytest.mark.parametrize(
    ("width", "kind", "inches", "least"),
    [("column", "cmc", 3.4, 7), ("page", "eer", 7, 7), ("slide", "det", 13.33, 18)],
)
def test_a_figure_has_its_true_size_and_no_text_too_small_or_outside(table, width, kind, inches, least):
    evaluation = evaluate(Study(table))
    figure = PaperFigure(evaluation, summarise(evaluation), kind, width, 40).drawn()
    figure.draw_without_rendering()
    (axes,), (legend,) = figure.axes, figure.legends
    texts = [*legend.texts, *axes.texts, axes.xaxis.label, axes.yaxis.label, *axes.get_xticklabels()]
    assert figure.get_figwidth() == pytest.approx(inches, abs=0.01)
    assert min(text.get_fontsize() for text in texts) >= least
    assert all(figure.bbox.contains(*corner) for text in texts for corner in text.get_window_extent().corners())


@pytest.mark.parametrize(("spreads", "most"), [(np.full(128, 2.2), 1.15), (np.geomspace(0.3, 8, 32), 0.6)])
def test_a_small_set_is_shrunk_to_match_cosine_unless_there_is_something_to_learn(spreads, most):
    (rows, labels), (tried, people) = vectors(20, 4, spreads), vectors(60, 3, spreads, seed=1)
    model, (first, second) = fit_vector_model(rows, labels, 300, 0), np.triu_indices(len(tried), 1)
    reduced, unit = model.reduction.apply(tried), tried / np.linalg.norm(tried, axis=1, keepdims=True)
    joint, cosine = (
        Roc.of(scores[first, second], people[first] == people[second]).equal_error.rate
        for scores in (model.model.form.score_matrix(reduced, reduced), unit @ unit.T)
    )
    assert joint < most * cosine


def test_it_is_said_when_cosine_wins(table, tmp_path):
    rows, labels = vectors(12, 2, np.ones(16))
    np.savez(tmp_path / "few.npz", embeddings=rows, labels=labels)
    said = [
        any("Cosine wins" in line for line in evaluate(Study(path)).warnings) for path in (tmp_path / "few.npz", table)
    ]
    assert said == [True, False]
