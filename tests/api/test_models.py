import numpy as np
import pytest

import faceviz
from faceviz.api import models

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_matrix_equals_compare_for_every_method(heads):
    model, galleries, probes = faceviz.load_model("rendered"), [heads.front], [heads.turned, heads.other]
    expected = [faceviz.compare(heads.front, probe, model=model).scores for probe in probes]
    for method in expected[0]:
        assert model.score_matrix(galleries, probes, method).tolist() == [[each[method].score for each in expected]]


def test_each_photo_is_prepared_once(heads, monkeypatch):
    seen, find = [], models.find_subject
    monkeypatch.setattr(models, "find_subject", lambda photo: seen.append(photo.name) or find(photo))
    model, photos = faceviz.load_model("rendered"), [heads.front, heads.turned, heads.other]
    assert model.score_matrix(iter(photos[:2]), photos).shape == (2, 3)
    assert len(seen) == 3
    assert model.score_matrix([], heads.front).shape == (0, 1)


@pytest.mark.parametrize(("method", "message"), [("wima", "Did you mean 'wiam'"), ("igm", "needs an oracle photo")])
def test_a_method_that_cannot_score(heads, method, message):
    with pytest.raises(faceviz.InputError, match=f"method: .*{message}"):
        faceviz.load_model("rendered").score_matrix([heads.front], [heads.turned], method=method)


def test_a_trained_model_is_the_commands_and_survives_saving(people, tiny, heads, faceviz_command, tmp_path, home):
    with pytest.warns(UserWarning, match="no verdicts"):
        model = faceviz.train(people, **tiny)
    flags = ("--components", 4, "--overlap", 0.5, "--descriptors", "none", "--no-tuned", "--jobs", 1)
    assert faceviz_command("train", people, "-o", tmp_path / "command.npz", *flags).status == 0
    assert model.save("mine") == home / "models" / "mine.npz"
    loaded = [faceviz.load_model(each) for each in (model.save(tmp_path / "a.npz"), "mine", tmp_path / "command.npz")]
    assert "'mine'" in repr(loaded[1])
    assert len({each.score_matrix([heads.front], [heads.turned]).item() for each in (model, *loaded)}) == 1
    with pytest.raises(faceviz.InputError, match="'joint_bayes' is not in this model"):
        model.score_matrix([heads.front], [heads.turned], "joint_bayes")


def test_an_unsaved_model_can_be_evaluated_but_not_on_its_own_photos(people, tiny, warm_home):
    with pytest.raises(faceviz.InputError, match="was trained on 30 of this set's photos"):
        faceviz.evaluate(people, model=faceviz.train(people, **tiny))


def test_a_model_for_embeddings_scores_rows_and_refuses_photos(embeddings, heads, tmp_path):
    path, rows = embeddings
    model = faceviz.load_model(faceviz.train(path).save(tmp_path / "rows.npz"))
    assert (model.score_matrix(rows[:1], rows[1:12], "joint_bayes").argmax()) < 3
    for call in (model.score_matrix, lambda *pair: faceviz.compare(*pair, model=model)):
        with pytest.raises(faceviz.InputError, match="for embeddings, and cannot score photos"):
            call(heads.front, heads.turned)
    with pytest.raises(faceviz.InputError, match="Choose from joint_bayes"):
        model.score_matrix(rows, rows)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"componets": 4}, "train: 'componets' .*Did you mean 'components'"),
        ({"impostors": 4}, "train: 'impostors' is not one of its settings"),
        ({"components": np.int64(0)}, "components 0: give a whole number"),
        ({"components": True}, "components True: give a whole number"),
        ({"t_norm": "no"}, "t norm 'no': give True or False"),
        ({"descriptors": "sift,lpb"}, "descriptors lpb"),
        ({"descriptors": 3}, "descriptors 3: give a list"),
        ({"jobs": 0}, "jobs=0"),
        ({"labels": [1, 2]}, "labels: is a list"),
    ],
)
def test_wrong_settings_are_refused_before_any_work(settings, message):
    with pytest.raises(faceviz.InputError, match=message):
        faceviz.train("no-such-folder", **settings)
