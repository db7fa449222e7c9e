import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import faceviz
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.figures.pair.patch_maps import share_map
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows import wording
from faceviz.workflows.pair.compare import compare_photos
from faceviz.workflows.pair.inspection import inspect_patch
from faceviz.workflows.pair.subjects import find_subject
from tests.pairs import compare_subjects


@pytest.fixture
def comparison(heads):
    return compare_photos(read_photo(heads.front), read_photo(heads.turned))


def test_importing_loads_nothing_heavy():
    program = "import faceviz.cli, sys; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"PySide6", "matplotlib", "sklearn", "cv2", "numpy"}


def test_paths_and_arrays_give_the_same_result(heads):
    from_paths = faceviz.compare(str(heads.front), heads.again)
    arrays = (read_photo(path).pixels for path in (heads.front, heads.again))
    assert faceviz.compare(*arrays, model="rendered").scores == from_paths.scores
    assert from_paths.posterior.shape == from_paths.delta.shape == (25, 21)
    assert list(from_paths.scores) == ["gm", "am", "wiam", "wugm", "wiam_tuned", "joint_bayes", "cross_pose", "fisher"]


def test_a_person_outscores_another(heads):
    genuine, impostor = (faceviz.compare(heads.front, probe) for probe in (heads.again, heads.other))
    assert (genuine.verdict, impostor.verdict) == ("same", "different")


def test_delta_is_flat_at_equal_poses_and_blind_to_who_is_in_the_gallery(heads):
    assert (faceviz.compare(heads.front, heads.turned, gallery_yaw=0, probe_yaw=0).delta == 1).all()
    one, other = (faceviz.compare(gallery, heads.turned, gallery_yaw=0) for gallery in (heads.front, heads.other))
    np.testing.assert_array_equal(one.delta, other.delta)
    assert one.delta.min() < 0.1


def test_either_photo_may_be_turned(heads):
    result = faceviz.compare(heads.turned, heads.front)
    assert result.gallery.yaw > 25
    assert result.scores["wiam"].score != result.scores["am"].score
    assert result.verdict is not None


def test_igm_needs_its_oracle_and_a_leaky_one_gets_no_verdict(heads):
    honest, leaky = (faceviz.compare(heads.front, heads.turned, oracle=path) for path in (heads.oracle, heads.turned))
    assert honest.scores["igm"].verdict is not None
    assert leaky.scores["igm"].verdict is None
    assert leaky.scores["igm"].score > honest.scores["igm"].score
    assert "leaky" in " ".join(leaky.warnings)
    askew = faceviz.compare(heads.front, heads.turned, oracle=heads.again)
    assert askew.scores["igm"].verdict is None
    assert "should be at the probe's" in " ".join(askew.warnings)


def test_a_second_gallery_photo_joins_the_client(heads):
    alone, helped = (faceviz.compare(heads.front, heads.turned, also_gallery=more) for more in ([], [heads.oracle]))
    assert helped.scores["am"].score > alone.scores["am"].score
    assert "2 gallery photos" in " ".join(helped.warnings)


def test_a_rendered_head_under_the_model_for_photos_is_pointed_out(heads):
    assert "is a rendered head" in " ".join(faceviz.compare(heads.front, heads.again, model="photos").warnings)


@pytest.mark.parametrize("trials", [0, 99])
def test_too_few_reference_trials_give_no_verdict(heads, tmp_path, trials):
    few = Reference({"rendered": Trials(np.linspace(-1, 0, trials), np.linspace(-2, -1, 500))})
    bands = (Band(0, 180, {"wiam": few}),) if trials else ()
    save_model(tmp_path / "m.npz", replace(load_model("rendered"), bands=bands), {})
    result = faceviz.compare(heads.front, heads.again, model=tmp_path / "m.npz")
    assert {result.verdict, *(score.verdict for score in result.scores.values())} == {None}
    assert "No verdict" in " ".join(result.warnings)


def with_scores(comparison, **scores):
    """Each method's (score, gap): the wider the gap between its reference scores, the lower its EER."""
    line = np.linspace(-1, 1, 200)
    made = {
        key: MethodScore(s, Reference({"studio": Trials(line + gap, line - gap)})) for key, (s, gap) in scores.items()
    }
    return replace(comparison, scores=made)


@pytest.mark.parametrize(
    ("scores", "verdict", "headline"),
    [
        ({"gm": (0, 0.2), "wiam": (2, 0.5)}, "same", "Same person. WIAM accepts the pair; GM is inconclusive."),
        (
            {"gm": (-2, 0.6), "wiam": (2, 0.5)},
            "different",
            "Different people. The weaker WIAM accepts the pair; GM rejects it.",
        ),
        (
            {"gm": (0, 0.2), "am": (0, 0.5), "wiam": (0, 0.5)},
            "inconclusive",
            "Inconclusive. WIAM and GM are inconclusive.",
        ),
        ({"gm": (2, 0.2), "wiam": (2, 0.5), "wugm": (2, 0.6)}, "same", "Same person. WIAM and GM accept the pair."),
        (
            {"gm": (2, 0.2), "wiam": (2, 0.5), "fisher": (-2, 0.6)},
            "different",
            "Different people. The weaker WIAM and GM accept the pair.",
        ),
    ],
)
def test_the_method_with_the_lowest_reference_eer_decides(comparison, scores, verdict, headline):
    made = with_scores(comparison, **scores)
    assert (made.verdict, wording.headline(made)) == (verdict, headline)
    rejected = with_scores(comparison, gm=(-2, 0.5))
    assert wording.headline(made, rejected) == f"Probe 1: {headline.split('.')[0].lower()}. Probe 2: different people."


def test_the_deciding_method_is_the_best_on_its_worst_kind_of_photo(comparison):
    def judged(**gaps):
        lines = {"studio": np.linspace(-1, 1, 2000), "everyday": np.linspace(-1, 1, 100)}
        return MethodScore(0.3, Reference({k: Trials(lines[k] + gap, lines[k] - gap) for k, gap in gaps.items()}))

    scores = {"gm": judged(studio=1, everyday=0.3), "am": judged(studio=0.6, everyday=0.6), "igm": judged(studio=1)}
    made = replace(comparison, scores=scores)
    assert (made.deciding_method, made.log10_lr) == ("am", scores["am"].log10_lr)
    assert scores["gm"].reference_eer == pytest.approx(0.35, abs=0.01)


def test_the_inspector_reports_the_numbers_behind_the_maps(comparison):
    detail = inspect_patch(comparison, 200, "wiam")
    client, gallery_world, probe_world = np.exp(list(detail.log_densities.values()))
    assert detail.posterior == pytest.approx(client / (client + gallery_world))
    assert detail.delta == pytest.approx(min(1, gallery_world / probe_world))
    evidence = comparison.evidence
    assert detail.share == pytest.approx(detail.delta * detail.posterior / (evidence.delta @ evidence.posterior))
    assert detail.pixels.sum() / 16 == pytest.approx(detail.coefficients[0], abs=1e-4)


def test_the_tuned_view_shows_the_score_that_is_reported_as_wiam_tuned(heads):
    gallery, probe = (find_subject(read_photo(path)) for path in (heads.front, heads.turned))
    published, tuned = (compare_subjects(gallery, probe, tuned=is_on) for is_on in (False, True))
    assert tuned.scores["wiam"].as_json() == published.scores["wiam_tuned"].as_json()
    assert tuned.scores["cross_pose"].as_json() == published.scores["cross_pose"].as_json()
    assert (published.grid.shape, tuned.grid.shape, tuned.method_label("gm")) == ((25, 21), (29, 21), "tuned GM")


def test_the_cross_pose_score_is_an_exact_sum_over_regions(heads):
    score = faceviz.compare(heads.front, heads.turned, also_gallery=[heads.again]).scores["cross_pose"]
    assert score.by_region.shape == (3, 16, 16)
    assert score.by_region.sum() + score.terms["constant"] == pytest.approx(score.score, abs=1e-8)
    assert score.by_direction.sum() == pytest.approx(score.score, abs=1e-8)
    assert score.verdict == "same"


def test_wiams_share_map_says_where_it_failed_its_check(heads):
    gallery, probe = read_photo(heads.front), read_photo(heads.turned)
    notes = [share_map(compare_photos(gallery, probe, probe_yaw=yaw), "wiam").note for yaw in (40, 90)]
    assert (notes[0], "unreliable" in notes[1]) == ("", True)


def test_copies_of_a_gallery_photo_count_once(heads, tmp_path):
    Image.open(heads.front).resize((200, 200)).save(tmp_path / "copy.jpg", quality=90)
    once = faceviz.compare(heads.front, heads.turned)
    thrice = faceviz.compare(heads.front, heads.turned, also_gallery=[heads.front, tmp_path / "copy.jpg"])
    assert (thrice.scores, thrice.verdict) == (once.scores, once.verdict)
    assert sum("counts once" in warning for warning in thrice.warnings) == 2


def test_several_gallery_photos_are_judged_on_the_scale_of_one_and_by_those_nearest_in_pose(heads):
    front, again, turned, probe = map(read_photo, (heads.front, heads.again, heads.oracle, heads.turned))
    both, *singly = (
        compare_photos(first, probe, also_gallery=more) for first, *more in ((front, again), (front,), (again,))
    )
    for key in ("gm", "wiam", "wiam_tuned", "joint_bayes"):
        assert both.scores[key].level == pytest.approx(np.mean([each.scores[key].score for each in singly]))
    mixed, alone = compare_photos(front, probe, also_gallery=[turned]), compare_photos(turned, probe)
    assert (mixed.band, mixed.log10_lr) == (alone.band, pytest.approx(alone.log10_lr))
    assert "rests on the 1 of the 2 gallery photos" in " ".join(mixed.warnings)
