import json
import sys

import pandas as pd
import pytest

import faceviz


def test_a_study_has_the_commands_numbers(evaluate, people, faceviz_command, capfd):
    study = evaluate()
    assert capfd.readouterr() == ("", "")
    flags = ("--components", 4, "--overlap", 0.5, "--descriptors", "none", "--no-tuned", "--jobs", 1, "--json")
    printed = json.loads(faceviz_command("evaluate", "pose", people, *flags).out)
    assert study.results == printed["results"]
    pairs = [row for row in printed["differences"] if (row["first"], row["second"]) == ("gm", "wiam")]
    assert study.difference("gm", "wiam") == pairs
    assert [row["difference"] for row in study.difference("wiam", "gm")] == [-row["difference"] for row in pairs]


def test_trials_make_a_data_frame_and_are_copies(evaluate):
    study = evaluate()
    study.trials["wiam"][:] = 0
    frame = pd.DataFrame(study.trials)
    assert (frame.genuine == (frame.gallery_person == frame.probe_person)).all()
    assert frame.probe[0].endswith(".png")
    assert frame.wiam[frame.genuine].mean() > frame.wiam[~frame.genuine].mean()


def test_wrong_keys(evaluate):
    study = evaluate()
    with pytest.raises(faceviz.InputError, match=r"second: 'WIAM' .*Did you mean 'wiam'"):
        study.difference("gm", "WIAM")
    with pytest.raises(faceviz.InputError, match="two different methods"):
        study.difference("gm", "gm")
    with pytest.raises(faceviz.InputError, match=r"evaluate: 'sead' .*'seed'"):
        evaluate(sead=1)


def test_a_users_text_is_escaped_in_a_notebook(evaluate):
    study = evaluate(rules={"a<b>$^$": lambda p: p.posterior.mean(-1)})
    for html in (study._repr_html_(), study.difference("wiam", "a<b>$^$")._repr_html_()):
        assert "a&lt;b&gt;" in html
        assert "<b>" not in html


def test_progress_shows_on_a_terminal(evaluate, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    evaluate()
    assert "Measuring errors" in capsys.readouterr().err


def test_listed_pairs_show_and_tabulate_without_yaws(embeddings):
    with pytest.warns(UserWarning, match="no header"), pytest.warns(UserWarning, match="Cosine wins"):
        study = faceviz.evaluate(embeddings[0], protocol="pairs", jobs=1)
    assert "<td>All</td>" in study._repr_html_()
    assert "yaw" not in study.trials
    assert {column.shape for column in study.trials.values()} == {study.trials["genuine"].shape}
