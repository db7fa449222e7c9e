import numpy as np
import pytest

from faceviz.errors import Cancelled
from faceviz.storage.photos import read_photo
from faceviz.workflows import jitter
from faceviz.workflows.compare import compare_subjects
from faceviz.workflows.subjects import find_subject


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
    options = {"model": None, "also_gallery": [again], "oracle": oracle, "painted_out": range(90), "tuned": True}
    expected = {key: [method.score] for key, method in compare_subjects(*pair, **options).scores.items()}
    assert {key: list(each) for key, each in jitter.jittered_scores(*pair, count=1, **options).items()} == expected


def test_every_score_moves_and_igms_photo_leaves_the_others_alone(pair, heads):
    plain = jitter.jittered_scores(*pair, model=None, count=2)
    with_igm = jitter.jittered_scores(*pair, model=None, count=2, oracle=find_subject(read_photo(heads.oracle)))
    assert with_igm.keys() - plain.keys() == {"igm"}
    for key, scores in plain.items():
        assert scores[0] != scores[1]
        np.testing.assert_array_equal(with_igm[key], scores)


def test_progress_can_cancel(pair):
    def stop(fraction):
        if fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        jitter.jittered_scores(*pair, model=None, on_fraction=stop)
