import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

import faceviz
from faceviz.engine.evaluation.reference import Trials
from faceviz.errors import Cancelled
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.compare import compare_with
from faceviz.workflows.pair.subjects import find_subject
from faceviz.workflows.search import gallery as galleries
from faceviz.workflows.search.gallery import SIGNATURE, list_gallery, prepare_gallery, record_of
from faceviz.workflows.search.ranking import Ranking, Search, answer, search_methods


def quiet(doing, fraction):
    pass


@pytest.fixture
def folder(heads, tmp_path):
    for name, path in (("ann/1", heads.turned), ("ann/2", heads.front), ("bob/1", heads.other), ("bob/2", heads.blank)):
        (tmp_path / "people" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / "people" / f"{name}.png")
    (tmp_path / "people" / "bob" / "3.png").write_text("not a photo")
    return tmp_path / "people"


@pytest.mark.parametrize("weighted", [False, True])
def test_every_score_is_the_one_that_compare_gives(folder, heads, weighted):
    gallery, probe = prepare_gallery(list_gallery(folder), "rendered", quiet), find_subject(read_photo(heads.oracle))
    subjects, model = [find_subject(read_photo(entry.path)) for entry in gallery.entries], gallery.model
    if weighted:
        recipe = replace(model.worlds.recipe, adaptation=replace(model.worlds.recipe.adaptation, weighted=True))
        model = replace(model, trained={model.preset: replace(model.worlds, recipe=recipe)})
        gallery = replace(gallery, model=model, records=np.array([record_of(each, model) for each in subjects]))
    search, pairs = Search(gallery, (probe,)), [compare_with(model, each, probe) for each in subjects]
    assert search_methods(model) == list(pairs[0].scores)
    for key in search_methods(model):
        search = search.ranked_by(key, quiet)
        assert search.rankings[key].scores[0] == pytest.approx([each.scores[key].score for each in pairs], abs=1e-4)
        for match in search.rankings[key].matches(2):
            alone = pairs[match.photo].scores[key]
            assert (match.pair.verdict, match.pair.log10_lr) == (alone.verdict, pytest.approx(alone.log10_lr, abs=1e-3))


def test_the_command_lists_each_person_once_and_a_bad_probe_keeps_its_place(faceviz_command, folder, heads):
    result = faceviz_command("search", folder, heads.blank, heads.again, "--json")
    failed, found = json.loads(result.out)
    assert (result.status, failed["matches"], found["error"]) == (0, [], None)
    assert "blank.png: no face was found" in failed["error"]
    assert [(match["person"], match["verdict"]) for match in found["matches"]] == [
        ("ann", "same"),
        ("bob", "different"),
    ]
    assert found["matches"][0]["path"] == str(folder / "ann" / "2.png")
    assert "bob/2.png: no face was found" in result.err and "bob/3.png: is not an image" in result.err
    for arguments, words in (([heads.blank], "no face"), ([heads.again, "--method", "igm"], "Choose from gm")):
        refused = faceviz_command("search", folder, *arguments)
        assert refused.status == 2 and words in refused.err


def test_only_a_new_photo_is_prepared_and_a_cancel_keeps_what_was(folder, heads, monkeypatch):
    prepared, prepare = [], galleries._prepare
    monkeypatch.setattr(galleries, "_PHOTOS_PER_TASK", 2)
    monkeypatch.setattr(galleries, "_prepare", lambda paths, *rest: prepared.extend(paths) or prepare(paths, *rest))

    def cancelling(doing, fraction):
        if doing.startswith("Preparing") and fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        prepare_gallery(list_gallery(folder), "rendered", cancelling)
    prepare_gallery(list_gallery(folder), "rendered", quiet)
    assert prepared.count(folder / "ann" / "1.png") == 1
    prepared.clear()
    (folder / "bob" / "3.png").unlink()
    (folder / "bob" / "1.png").rename(folder / "bob" / "moved.png")
    shutil.copy(heads.again, folder / "ann" / "new.png")
    assert len(prepare_gallery(list_gallery(folder), "rendered", quiet).entries) == 4
    assert prepared == [folder / "ann" / "new.png"]


def test_in_a_plain_folder_each_photo_is_a_person(heads, tmp_path):
    for name in ("front", "other"):
        shutil.copy(getattr(heads, name), tmp_path)
    (best,) = faceviz.search(tmp_path, heads.again, top=1, method="wiam")
    assert (best.person, best.score) == (
        "front",
        pytest.approx(faceviz.compare(heads.front, heads.again).scores["wiam"].score),
    )
    with pytest.warns(UserWarning, match="same photo as front.png"):
        faceviz.search(tmp_path, heads.front)
    with pytest.raises(faceviz.InputError, match="top=0"):
        faceviz.search(tmp_path, heads.again, top=0)


def test_a_score_that_is_same_for_a_pair_is_not_in_a_crowd(folder, heads):
    small = Search(prepare_gallery(list_gallery(folder), "rendered", quiet), (find_subject(read_photo(heads.again)),))
    ranking = small.ranked_by("wiam", quiet).rankings["wiam"]
    reference = load_model("rendered").band(0, 0).references["wiam"]

    def among(count, best, others=-9.0):
        entries = tuple(replace(small.gallery.entries[1], person=f"p{number}") for number in range(count))
        crowd = replace(
            small.gallery,
            entries=entries,
            records=small.gallery.records[["estimate", "severities", "rendered", SIGNATURE]][[1] * count],
        )
        return Ranking(crowd, ranking.probes, "wiam", np.append(best, np.full(count - 1, others))[None])

    just_same = reference.same_above + 0.01
    assert [among(count, just_same).matches(1)[0].verdict for count in (1, 1000)] == ["same", "inconclusive"]
    assert answer(among(1000, just_same))[0] == "Nobody here is a clear match."
    assert answer(among(1000, 5.0))[0] == "p0 stands out by WIAM."
    assert "chance that a stranger" in among(5, just_same).matches(1)[0].withheld[0]
    # Where everyone scores high, as look-alikes do, the best must stand as far above them.
    clear = reference.pooled.genuine.max()
    assert [among(9, clear, others).matches(1)[0].verdict for others in (-9, clear - 0.05)] == ["same", "inconclusive"]
    assert answer(among(1000, -8.0))[0] == "Nobody here: WIAM rejects everyone."


def test_the_impostors_tail_is_continued_on_the_safe_side():
    trials = Trials(np.ones(1), norm.ppf((np.arange(2000) + 0.5) / 2000))
    assert [trials.share_reaching(score) for score in (0, 1.7)] == pytest.approx(norm.sf([0, 1.7]), rel=0.05)
    assert norm.sf(4) < trials.share_reaching(4) < 10 * norm.sf(4)
