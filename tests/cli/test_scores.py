import json

import pytest
from pytest import approx

from faceviz.cli import main
from faceviz.workflows.study.recipes import read_recipe

WORKED = [(1, 0.9), (1, 0.8), (1, 0.4), (0, 0.5), (0, 0.3), (0, 0.2), (0, 0.1), (1, float("nan"))]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["evaluate", "scores", *map(str, arguments)])
        return stopped.value.code, *capsys.readouterr()

    return run


def labelled(tmp_path, trials):
    path = tmp_path / "system.csv"
    path.write_text("label,score\n" + "".join(f"{label},{score}\n" for label, score in trials))
    return path


def test_the_worked_case(run, tmp_path):
    status, out, err = run(labelled(tmp_path, WORKED), "--json")
    found = json.loads(out)
    assert (status, err) == (0, "")
    assert [found[key] for key in ("eer", "auc", "genuine", "impostor", "failed")] == pytest.approx(
        [0.25, 11 / 12, 3, 4, 1]
    )
    assert 0.35 < found["threshold"] < 0.45
    assert (found["hter"], found["resampled"]) == (None, "trials")
    printed = run(labelled(tmp_path, WORKED))[1]
    assert "25.0%" in printed and "EER: equal error rate." in printed


def test_distances_warn_and_their_threshold_is_a_distance(run, tmp_path):
    path = labelled(tmp_path, [(label, 10 - score) for label, score in WORKED])
    assert "--distances" in run(path)[2]
    _, out, err = run(path, "--distances", "--json")
    assert (json.loads(out)["eer"], err) == (pytest.approx(0.25), "")
    assert 9.55 < json.loads(out)["threshold"] < 9.65


def test_two_lists_make_a_report_whose_scores_read_back(run, tmp_path):
    (tmp_path / "g").write_text("0.9\n0.8\n0.4\nnan\n")
    (tmp_path / "i").write_text("0.5\n0.3\n0.2\n0.1\n-inf\n")
    first = json.loads(run(tmp_path / "g", tmp_path / "i", "--json", "--report", tmp_path / "out")[1])
    again = json.loads(run(tmp_path / "out/scores/scores.csv", "--json")[1])
    assert first["eer"] == pytest.approx(0.2)
    assert first | {"protocol": "", "understood": ""} == again | {"protocol": "", "understood": ""}


def test_one_kind_of_trial_is_refused(run, tmp_path):
    status, out, err = run(labelled(tmp_path, WORKED[:3]))
    assert (status, out) == (2, "")
    assert "system.csv: has no impostor trial" in err


@pytest.fixture
def systems(tmp_path):
    """`good` errs on t2 and t3, and `poor` on t0 and t6 too. Its file is in another order."""
    good = [0.9, 0.8, 0.1, 0.7, 0.6, 0.65, 0.3, 0.2, 0.15, 0.25]
    poor = [0.05, 0.85, 0.1, 0.7, 0.6, 0.65, 0.95, 0.2, 0.15, 0.25]
    labels = [1, 1, 1, 0, 1, 1, 0, 0, 0, 0]
    for name, scores, step in (("good", good, 1), ("poor", poor, -1)):
        lines = [f"<e>,t{n},{label},{score}\n" for n, (label, score) in enumerate(zip(labels, scores, strict=True))]
        (tmp_path / f"{name}.csv").write_text("gallery,probe,label,score\n" + "".join(lines[::step]))
    return tmp_path / "good.csv", tmp_path / "poor.csv"


def test_two_labelled_files_are_two_systems_joined_by_trial(run, systems):
    found = json.loads(run(*systems, "--json")[1])
    assert [(each["name"], each["eer"]) for each in found["systems"]] == [("good", approx(0.2)), ("poor", approx(0.4))]
    (pair,) = found["differences"]
    assert (pair["difference"], pair["only_first_wrong"], pair["only_second_wrong"]) == (approx(0.2), 0, 2)
    assert [(each["trial"], each["wrong"]) for each in found["disagreements"]] == [
        ("<e> t0", "poor"),
        ("<e> t6", "poor"),
    ]
    assert "poor − good" in run(*systems)[1]


def test_systems_with_other_unnamed_trials_are_measured_apart(run, tmp_path):
    (tmp_path / "other").write_text("0 0.1\n1 0.9\n0 0.2\n")
    _, out, err = run(labelled(tmp_path, WORKED), tmp_path / "other", "--json")
    assert [(each["eer"], each["failed"]) for each in json.loads(out)["systems"]] == [(approx(0.25), 1), (0, 0)]
    assert (json.loads(out)["differences"], "no paired differences" in err) == ([], True)


def test_a_report_of_systems_has_their_recipe_and_then_gives_way_to_the_next_run(run, systems, tmp_path):
    out = tmp_path / "out"
    first = run(*systems, systems[0], "--column", "4", "--label-column", "label", "--json", "--report", out)[1]
    assert read_recipe(out / "recipe.json").study.score_files == (*systems, systems[0])
    assert [each["name"] for each in json.loads(first)["systems"]] == ["good", "poor", "good 2"]
    assert "good,poor,<e> t0,True,poor,0.9,0.05" in (out / "disagreements.csv").read_text()
    assert "&lt;e&gt; t0" in (out / "report.html").read_text()
    (out / "scores" / "mine.csv").write_text("mine")
    (out / "scores" / "poor.csv").write_text("edited")
    run(out / "scores" / "good.csv", "--report", out)
    assert not (out / "disagreements.csv").exists()
    assert sorted(path.stem for path in (out / "scores").iterdir()) == ["good", "mine", "poor", "scores"]
