"""Calibrating a model on one's own people, and auditing a model's or a system's errors by group."""

import json

import numpy as np
import pytest

import faceviz
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.tables.records import write_table
from faceviz.workflows.pair.subjects import Subject
from tests.pairs import compare_subjects
from tests.storage.readers import RELEASED


def with_first(manifest, rows, name):
    lines = manifest.read_text("utf-8").splitlines()
    manifest.with_name(name).write_text("\n".join(lines[: 1 + rows]), "utf-8")
    return manifest.with_name(name)


def test_calibration_changes_verdicts_and_no_score(faceviz_command, twelve_people, heads):
    """To the model of photos all rendered heads look alike, until it has references of them."""
    done = faceviz_command("calibrate", twelve_people, "-o", "mine", "--json")
    (change,) = json.loads(done.out)["changes"]
    assert (change["poses"], change["genuine"]) == ("Frontal gallery, at equal poses", 144)
    assert change["genuine_same_before"] == 0 and change["genuine_same_after"] > 0.2
    assert change["impostor_same_after"] <= 0.01
    assert "is for real photos, and this set is not" in done.err

    before, after = (faceviz.compare(heads.front, heads.other, model=name) for name in ("photos", "mine"))
    assert {key: each.score for key, each in after.scores.items()} == {k: s.score for k, s in before.scores.items()}
    np.testing.assert_array_equal(after.scores["fisher"].by_region, before.scores["fisher"].by_region)
    assert (before.verdict, after.verdict) == ("inconclusive", "different") and "drawn" in before.withheld[0]
    base, mine = load_model("photos"), load_model("mine")
    assert mine.band(0, 0).adjusted["fisher"].by_kind.keys() == {"held-out"}
    assert mine.band(0, 45).adjusted["fisher"].same_above == base.band(0, 45).adjusted["fisher"].same_above


def test_python_calibrates_an_older_model_and_tells_what_changed(twelve_people):
    model = faceviz.calibrate(twelve_people, model=RELEASED / "model.npz")
    assert "48 photos of 12 people" in model.changes[0] and "144 genuine pairs" in model.changes[1]
    with pytest.warns(UserWarning) as told:
        faceviz.evaluate(twelve_people, model=model, jobs=1)
    assert any("calibrated on 48 of these photos" in str(each.message) for each in told)


@pytest.mark.parametrize(
    ("rows", "more"), [(36, "Add 1 more person with 4"), (8, "Add 8 more people with 4"), (1, "Add 10")]
)
def test_too_small_a_set_is_told_how_many_more_it_needs(faceviz_command, twelve_people, home, rows, more):
    refused = faceviz_command("calibrate", with_first(twelve_people, rows, f"{rows}.csv"), "-o", "mine")
    assert refused.status == 2 and f"{rows}.csv: is too small" in refused.err and more in refused.err
    assert not list(home.glob("models/*"))


def test_calibration_never_replaces_its_base_or_its_data(faceviz_command, twelve_people, tmp_path):
    (base := tmp_path / "base.npz").write_bytes((RELEASED / "model.npz").read_bytes())
    for output in (base, twelve_people):
        refused = faceviz_command("calibrate", twelve_people, "--model", base, "-o", output)
        assert refused.status == 2 and "is one of the inputs" in refused.err


def test_a_finished_models_groups_have_the_verdicts_that_compare_gives(faceviz_command, twelve_people, tmp_path):
    manifest = with_first(twelve_people, 16, "four.csv")
    arguments = "evaluate", "pose", manifest, "--model", "rendered", "--group-by", "team", "--jobs", 1
    groups = json.loads(faceviz_command(*arguments, "--json", "--report", tmp_path / "report").out)["groups"]
    (row,) = (each for each in groups if (each["method"], each["group"]) == ("verdict", "x"))
    pairs = [(own, other, shot) for own in (0, 2) for other in (0, 2) for shot in (1, 2, 3)]

    def with_the_manifests_points(person, shot):
        photo = read_photo(manifest.with_name(f"{person}-{shot}.png"))
        return Subject(photo, (), photo.exact_face)

    sides = [(with_the_manifests_points(a, 0), with_the_manifests_points(b, n)) for a, b, n in pairs]
    called = np.array([compare_subjects(*pair, model="rendered").verdict for pair in sides])
    genuine = np.array([own == other for own, other, _ in pairs])
    assert (row["genuine"], row["impostor"]) == (6, 6)
    assert [row["genuine_same"], row["impostor_same"]] == [
        np.mean(called[kind] == "same") for kind in (genuine, ~genuine)
    ]
    assert row["genuine_same_low"] < row["genuine_same"] and row["impostor_same_high"] > row["impostor_same"]
    assert "Impostors called same" in faceviz_command(*arguments).out
    assert "Genuine called same" in (tmp_path / "report" / "report.html").read_text("utf-8")


# Group b's impostors score as its genuine pairs do. The shared threshold is 0.5.
TRIALS = [
    (f"g{n}", f"p{n}", n % 2, "ab"[n // 8], [0.1, 0.9, 0.1, 0.9, 0.1, 0.9, 0.1, 0.9, 0.8, 0.9, 0.8, 0.2][n])
    for n in range(12)
]
SCORE_FILES = {
    "one column": lambda write: [
        write("s.csv", "label,Team,score", [(t[2], t[3].upper() if t[2] else t[3], t[4]) for t in TRIALS])
    ],
    "numbered groups": lambda write: [write("s.csv", "same,team,x", [(t[2], "ab".index(t[3]), t[4]) for t in TRIALS])],
    "a column for each side": lambda write: [
        write(
            "s.csv",
            "label,score,bio_ref_team,probe_team",
            [*((t[2], t[4], t[3], t[3]) for t in TRIALS), (0, 0.1, "a", "b"), (1, 0.9, "", "")],
        )
    ],
    "in the trial list": lambda write: [
        write("s.csv", "gallery,probe,score", [(t[0], t[1], t[4]) for t in reversed(TRIALS)]),
        "--trials",
        write("t.csv", "gallery,probe,label,team", [t[:4] for t in TRIALS]),
    ],
    "two lists": lambda write: [
        write(f"{name}.csv", "team,score", [t[3:] for t in TRIALS if t[2] == label])
        for name, label in (("genuine", 1), ("impostor", 0))
    ],
    "in one system's file": lambda write: [
        write("s.csv", "gallery,probe,label,score", [(*t[:3], t[4]) for t in reversed(TRIALS)]),
        write("t.csv", "gallery,probe,label,team,score", TRIALS),
    ],
}


@pytest.mark.parametrize("form", SCORE_FILES)
def test_another_systems_scores_are_audited_by_group(faceviz_command, tmp_path, form):
    def write(name, header, rows):
        write_table(tmp_path / name, header.split(","), rows)
        return tmp_path / name

    arguments = "evaluate", "scores", *SCORE_FILES[form](write), "--group-by"
    first, second, *_ = json.loads(faceviz_command(*arguments, "team", "--json").out)["groups"]
    assert [(row["genuine"], row["impostor"], row["frr"]) for row in (first, second)] == [(4, 4, 0), (2, 2, 0.5)]
    assert first["far"] == 0 < first["far_high"] and second["eer"] == 0.5
    assert "False accepts" in faceviz_command(*arguments, "team", "--report", tmp_path / "report").out
    assert (tmp_path / "report" / "groups.csv").exists()
    refused = faceviz_command(*arguments, "colour")
    assert refused.status == 2 and "no column 'colour'" in refused.err and "Choose from" in refused.err
