import numpy as np
import pytest

from faceviz.errors import Cancelled
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair import jitter
from faceviz.workflows.pair.subjects import find_subject
from tests.pairs import compare_subjects


@pytest.fixture
def pair(heads):
    return [find_subject(read_photo(path)) for path in (heads.front, heads.turned)]


def test_points_move_by_two_percent_of_the_face_and_the_yaw_stays(pair):
    face, random = pair[1].face, np.random.default_rng(0)
    shaken = [jitter.shaken(pair[1], random).face for _ in range(400)]
    moves = np.array([each.array - face.array for each in shaken]) / face.size
    np.testing.assert_allclose(moves.std(axis=0), 0.02, rtol=0.15)
    np.testing.assert_allclose(moves.mean(axis=0), 0, atol=0.004)
    assert {each.yaw for each in shaken} == {face.yaw}


def test_without_noise_the_scores_are_the_comparisons_own(pair, heads, monkeypatch):
    monkeypatch.setattr(jitter, "JITTER", 0.0)
    again, oracle = (find_subject(read_photo(path)) for path in (heads.again, heads.oracle))
    options = {
        "also_gallery": [again],
        "oracle": oracle,
        "masked": range(90),
    }
    expected = {key: method.score for key, method in compare_subjects(*pair, **options, tuned=True).scores.items()}
    assert jitter.shaken_scorer(load_model("rendered"), *pair, **options, preset="tuned")(1, 2) == expected


def test_every_score_moves_and_igms_photo_leaves_the_others_alone(pair, heads):
    plain = jitter.shaken_scorer(load_model("rendered"), *pair)
    with_igm = jitter.shaken_scorer(load_model("rendered"), *pair, oracle=find_subject(read_photo(heads.oracle)))
    first, other_gallery, other_probe = plain(0, 0), plain(1, 0), plain(0, 1)
    assert all(other_gallery[key] != score != other_probe[key] for key, score in first.items())
    assert with_igm(0, 1).keys() - first.keys() == {"igm"}
    assert other_probe.items() < with_igm(0, 1).items()


@pytest.mark.parametrize("sizes", [(2, 0, 0), (0, 2, 0), (0, 0, 2), (1, 2, 1)])
def test_the_variance_is_unbiased_whether_the_gallery_the_probe_or_their_meeting_causes_it(sizes):
    random, variances = np.random.default_rng(0), []
    for _ in range(600):
        table = sum(random.normal(0, size, shape) for size, shape in zip(sizes, ((6, 1), (1, 6), (6, 6)), strict=True))
        variances.append(jitter.score_spreads(lambda *at, table=table: {"gm": table[at]})["gm"] ** 2)
    assert np.mean(variances) == pytest.approx(np.square(sizes).sum(), rel=0.07)


def test_progress_can_cancel():
    def stop(fraction):
        if fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        jitter.score_spreads(lambda *_: {"gm": 0.0}, on_fraction=stop)
