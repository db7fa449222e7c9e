import json

import pytest

from faceviz.cli import main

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
    assert "25.0%" in run(labelled(tmp_path, WORKED))[1]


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
    assert first | {"protocol": ""} == again | {"protocol": ""}


def test_one_kind_of_trial_is_refused(run, tmp_path):
    status, out, err = run(labelled(tmp_path, WORKED[:3]))
    assert (status, out) == (2, "")
    assert "system.csv: has no impostor trial" in err
