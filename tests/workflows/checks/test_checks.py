import json
from dataclasses import replace

import numpy as np
import pytest

from faceviz.engine.evaluation.bootstrap import People
from faceviz.engine.evaluation.reference import Reference, Trials
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.errors import InputError
from faceviz.pools.tasks import working_with
from faceviz.storage.cache import file_digest
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table
from faceviz.workflows.checks import deletion, delta, geometry, jitter
from faceviz.workflows.checks import sample as sampling
from faceviz.workflows.checks.findings import mean_over_people
from faceviz.workflows.examples import rendered_subject
from faceviz.workflows.study.run.fitting import photo_mark
from tests.pairs import compare_subjects
from tests.released import interface

PEOPLE = 6


def quiet(doing, fraction):
    pass


@pytest.fixture(scope="module")
def rendered():
    return [[render_head(person, yaw, shot=shot) for shot, yaw in enumerate((0, 40))] for person in range(PEOPLE)]


@pytest.fixture(scope="module")
def pairs(rendered):
    return [[rendered_subject(head) for head in both] for both in rendered]


@pytest.fixture(scope="module")
def manifest(rendered, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("set"), []
    for head in (head for both in rendered for head in both):
        name = f"{head.scene.person}_{head.scene.shot}.png"
        write_rendered(folder / name, head.image, head.face, head.scene)
        rows.append([name, f"head {head.scene.person}", head.face.yaw, *head.face.array.ravel().tolist()])
    columns = ["path", "person", "yaw", *(f"{name}_{axis}" for name in POINT_NAMES for axis in "xy")]
    write_table(folder / "manifest.csv", columns, rows)
    return folder / "manifest.csv"


def test_more_pairs_of_the_same_people_do_not_narrow_an_interval():
    values, people = np.arange(8.0), np.arange(8)
    once = mean_over_people(values, people, 0)
    assert once.value == 3.5 and 1.5 < once.low < 2.3 and 4.7 < once.high < 5.5
    assert mean_over_people(values.repeat(4), people.repeat(4), 0) == once
    assert mean_over_people(values, people // 2, 0).low is None


def test_a_hidden_cell_is_where_the_map_draws_it_and_scores_are_the_comparisons(pairs):
    gallery, probe = pairs[0]
    comparison, grey = compare_subjects(gallery, probe), probe.photo.grey
    maps = deletion.probe_maps(comparison, probe.face)
    assert list(maps) == ["wiam", "joint_bayes", "cross_pose", "fisher"]
    for method, shown in maps.items():
        assert shown.score([grey]) == pytest.approx(comparison.scores[method].score)
        chosen = np.zeros(shown.cells.shape, bool)
        chosen[3:5, 7:9] = True
        (marked,) = shown.hiding(chosen, [np.zeros_like(grey)], [np.full_like(grey, 255)])
        if method == "wiam":
            crop, wanted = comparison.model.worlds.recipe.crop.cut(marked, probe.face), (6 + 4 * 4, 6 + 8 * 4)
        else:
            system = comparison.explained[method].system
            crop, wanted = (
                system.canvas.without_border(system.canvas.cut(marked, probe.face)),
                (4 * system.region, 8 * system.region),
            )
        centre = [np.average(along, weights=crop) + 0.5 for along in np.indices(crop.shape)]
        assert centre == pytest.approx(wanted, abs=0.4)


def test_the_real_map_passes_deletion_and_a_shuffled_or_negated_one_fails(pairs, monkeypatch):
    monkeypatch.setattr(deletion, "FRACTIONS", (0.2,))
    random, falls = np.random.default_rng(0), {"real": [], "shuffled": [], "negated": []}
    for gallery, probe in pairs:
        shown = deletion.probe_maps(compare_subjects(gallery, probe), probe.face)["joint_bayes"]
        grey, shuffled = probe.photo.grey, random.permutation(shown.cells.ravel()).reshape(shown.cells.shape)
        for kind, cells in zip(falls, (shown.cells, shuffled, -shown.cells), strict=True):
            fill = deletion.blurred(grey, probe.face)
            falls[kind].append(deletion.score_falls(replace(shown, cells=cells), shuffled, [grey], [fill], random))
    said = {
        kind: deletion.deletion_finding({"joint_bayes": np.array(each)}, np.arange(PEOPLE), np.zeros(PEOPLE), 0)
        for kind, each in falls.items()
    }
    assert "map passes" in said["real"].conclusions[0]
    assert "map fails" in said["shuffled"].conclusions[0]
    assert "map fails: hiding its highest regions lowers the score less" in said["negated"].conclusions[0]


def test_a_pass_does_not_hide_a_score_that_rises_or_a_map_that_fits_anyone():
    falls = np.broadcast_to(np.array([-1.0, -1.0, -2.0, -3.0])[:, None], (5, 4, len(deletion.FRACTIONS)))
    (said,) = deletion.deletion_finding({"wiam": falls}, np.arange(5), np.full(5, 90.0), 0).conclusions
    assert "passes" in said and "what matters in any face" in said
    assert said.endswith("At ±90°, hiding even its highest regions raises the score.")


@pytest.mark.parametrize("tuned", [False, True])
def test_a_half_scores_as_if_the_other_were_painted_out(pairs, tuned):
    whole = compare_subjects(*pairs[0], tuned=tuned)
    higher = delta.higher_half(whole.evidence)
    assert abs(higher.sum() - (~higher).sum()) <= 1
    assert whole.evidence.delta[higher].min() >= whole.evidence.delta[~higher].max()
    painted = [compare_subjects(*pairs[0], tuned=tuned, masked=np.flatnonzero(out)) for out in (~higher, higher)]
    scores = delta.half_scores(whole.model.worlds, [whole.client], whole.probe.patches)
    assert scores[0] == pytest.approx([each.scores["am"].score for each in (*painted, whole)])


@pytest.mark.parametrize(
    ("signals", "words"), [((9, 0), "higher δ tell people apart"), ((0, 9), "wrong way"), ((9, 9), "do not show")]
)
def test_the_delta_conclusion_follows_the_rates(signals, words):
    claimed, real = np.indices((20, 20)).reshape(2, -1)
    scores = np.random.default_rng(0).normal(size=(400, 3)) + np.outer(claimed == real, (*signals, 9))
    trials = delta.HalfTrials(People(claimed, real, 20), np.full(400, 45.0), scores)
    finding = delta.delta_finding({"published": trials}, 0)
    (row,) = finding.rows
    assert (row.genuine, row.impostor) == (20, 380)
    assert [row.eers[half].value == 0 for half in ("higher", "lower")] == [signal > 0 for signal in signals]
    assert words in finding.conclusions[0]


@pytest.mark.parametrize(
    ("signal", "noise", "words"), [(1, 0, "closely"), (1, 1, "loosely"), (0, 1, "do not show"), (-1, 0, "against")]
)
def test_the_geometry_conclusion_follows_the_correlation(signal, noise, words):
    random, truth = np.random.default_rng(1), np.append(np.linspace(0, 1, 200), [np.nan] * 50)
    deltas = np.exp(signal * np.nan_to_num(truth) + noise * random.normal(size=(12, 250)))
    found = np.array([geometry.rank_correlations(each, truth, random) for each in deltas])
    finding = geometry.agreement_finding({"tuned": found}, np.arange(12), np.full(12, 40.0), 0)
    assert noise or finding.rows[0].correlation.value == pytest.approx(signal)
    assert words in finding.conclusions[0]


def test_jitter_is_measured_against_the_gap_and_the_verdict():
    reference = Reference({"studio": Trials(np.linspace(4, 14, 101), np.linspace(-4, 6, 101))})
    wobble = jitter.wobble(MethodScore(7.0, reference), np.array([9.0, 9.0, 5.0, 1.0]))
    assert wobble == pytest.approx((np.sqrt(44 / 3), 8, 0.5, 0.25))
    assert jitter.wobble(MethodScore(7.0, None), np.zeros(4)) is None
    both = {"gm": wobble, "am": wobble._replace(deviation=0.4)}
    finding = jitter.jitter_finding([both] * 5, np.arange(5), np.zeros(5), 0)
    assert finding.conclusions[0].startswith("GM is unsteady: jitter moves its score by 48% of the gap, changes 50")
    assert finding.conclusions[1].startswith("AM is steady: jitter moves its score by 5%")


def test_people_that_the_model_was_trained_on_are_left_out(manifest, monkeypatch):
    def drawn(*trained):
        marks = frozenset(photo_mark(file_digest(manifest.parent / name)) for name in trained)
        monkeypatch.setattr(sampling, "load_model", lambda name: replace(load_model(name), trained_on=marks))
        with working_with(1, None):
            return sampling.draw_sample(manifest, None, 100, 0, quiet)

    sample = drawn("2_1.png")
    assert [pair.probe().photo.scene.person for pair in sample.pairs] == [0, 1, 3, 4, 5]
    assert all(pair.gallery().photo.scene.yaw == 0 for pair in sample.pairs)
    with pytest.raises(InputError, match="hold 4 people that the model was not trained on"):
        drawn("2_1.png", "3_0.png")


@pytest.mark.parametrize("check", ["deletion", "delta", "geometry", "jitter"])
def test_each_command_reports_on_a_data_set(check, manifest, faceviz_command, tmp_path, monkeypatch):
    monkeypatch.setattr(deletion, "FRACTIONS", (0.2,))
    monkeypatch.setattr(jitter, "SHAKES", 2)
    done = faceviz_command("check", check, manifest, "--pairs", 5, "--jobs", 1, "--json", "--report", tmp_path)
    assert done.status == 0, done.err
    result = json.loads(done.out)
    assert {*interface.PINNED["checks"][check]} <= {*interface.keys(result)}
    assert "5 pairs of 5 people that the model rendered was not trained on" in result["protocol"]
    assert {row["turn"] for row in result["rows"]} - {None} == {40}
    assert json.loads((tmp_path / f"{check}.json").read_text("utf-8"))["conclusions"] == result["conclusions"]
    assert (tmp_path / f"{check}.pdf").read_bytes().startswith(b"%PDF")


def test_rendered_heads_need_no_data_set_and_cover_every_turn():
    sample = sampling.draw_sample(None, None, 10, 0, quiet, turned_only=True)
    assert sorted(sample.turns) == sorted(2 * sampling.RENDERED_TURNS[1:])
    assert sample.people.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize(
    ("option", "value", "words"), [("--pairs", 2, "5 or more"), ("--seed", -1, "seed -1"), ("--model", "none", "none")]
)
def test_bad_options_are_refused(faceviz_command, option, value, words):
    done = faceviz_command("check", "delta", option, value)
    assert done.status == 2 and words in done.err
