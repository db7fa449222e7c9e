import json
import re
from pathlib import Path

import numpy as np
import pytest

import faceviz
from faceviz.engine.methods.free_parts import many_trials
from faceviz.storage import cache
from faceviz.workflows.study.run import rule_scores

FLAGS = ("--components", 4, "--overlap", 0.5, "--descriptors", "none", "--no-tuned", "--jobs", 1)


def my_wiam(p):
    return np.log((p.delta * p.posterior).sum(-1) / p.delta.sum(-1))


@pytest.mark.parametrize("options", [{}, {"t_norm": True}, {"weighted_adaptation": True}, {"oracle": "leaky"}])
def test_wiam_as_a_users_rule_reproduces_the_built_in_curve(evaluate, options, recwarn):
    study = evaluate(rules={"mine": my_wiam}, **options)
    assert study.trials["mine"] == pytest.approx(study.trials["wiam"], abs=1e-3 if "t_norm" in options else 1e-6)
    mine, built_in = (
        [(row["yaw"], row["eer"], row["low"], row["high"]) for row in study.results if row["method"] == key]
        for key in ("mine", "wiam")
    )
    assert mine == built_in
    assert {(row["difference"], row["low"], row["high"]) for row in study.difference("wiam", "mine")} == {(0, 0, 0)}


def test_a_second_rule_computes_no_density(evaluate, monkeypatch):
    evaluate(rules={"first": my_wiam})
    monkeypatch.setattr(rule_scores, "block_evidence", None)
    monkeypatch.setattr(rule_scores, "enrol_once", None)
    study = evaluate(rules={"second": lambda p: np.log(p.posterior.mean(-1))})
    assert study.trials["second"] == pytest.approx(study.trials["am"])


def test_a_rule_sees_a_block_at_a_time_even_without_a_cache(evaluate, monkeypatch):
    evaluate()
    sizes = []
    monkeypatch.setattr(many_trials, "_TRIALS_PER_TASK", 7)
    monkeypatch.setattr(cache, "write_entry", lambda path, array: None)
    study = evaluate(rules={"mine": lambda p: sizes.append(len(p.delta)) or my_wiam(p)})
    assert max(sizes) <= 7
    assert study.trials["mine"] == pytest.approx(study.trials["wiam"], abs=1e-4)


def test_a_rule_cannot_corrupt_the_next(evaluate):
    def vandal(p):
        for array in vars(p).values():
            array[:] = 1
        return p.delta[:, 0]

    for rules in ({"vandal": vandal, "mine": my_wiam}, {"mine": my_wiam}):
        trials = evaluate(rules=rules).trials
        assert trials["mine"] == pytest.approx(trials["wiam"])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda p: p.posterio, "raised AttributeError"),
        (lambda p: np.stack([]), "raised ValueError"),
        (lambda p: p.delta.sum(-1) * np.nan, "returned NaN"),
        (lambda p: p.delta.sum(), r"returned the shape \(\)"),
        (lambda p: p.delta.sum(0), "returned the shape"),
        (lambda p: None, "returned a NoneType"),
        (lambda p: p.delta.sum(-1) * 1j, "returned a ndarray, not real numbers"),
    ],
)
def test_a_faulty_rule_is_named_with_its_line(evaluate, rule, message):
    where = re.escape(f"{Path(__file__).name}, line {rule.__code__.co_firstlineno})")
    with pytest.raises(faceviz.InputError, match=f"Rule 'bad' .*{where}: {message}"):
        evaluate(rules={"good": my_wiam, "bad": rule})


@pytest.mark.parametrize("name", ["wiam", "WIAM", "joint-bayes", "igm_leaky", "yaw", "My Rule", "", "_hidden", 3])
def test_names_are_checked_before_any_work(name):
    with pytest.raises(faceviz.InputError, match=f"Rule {name!r}: "):
        faceviz.evaluate("no-such-folder", rules={"my_rule": my_wiam, name: my_wiam})


def test_rules_are_functions_and_need_photos(embeddings):
    for rules, message in (([my_wiam], "Give a dict"), ({"a": "a.py:f"}, "is a str"), ({"a": my_wiam}, "no photos")):
        with pytest.raises(faceviz.InputError, match=message):
            faceviz.evaluate(embeddings[0], rules=rules)


def test_the_command_runs_a_rule_and_its_recipe_never_does(people, warm_home, faceviz_command, tmp_path):
    file, ran, report = tmp_path / "rules.py", tmp_path / "ran", tmp_path / "report"
    file.write_text(
        f"open({str(ran)!r}, 'a').write('x')\nprint('loading')\n"
        "def best(p):\n    print('scoring')\n    return p.posterior.max(-1)\n"
        "def mean(p):\n    return p.posterior.mean(-1)\n"
    )
    command = ("evaluate", "pose", people, *FLAGS, "--rule", f"{file}:best", "--rule", f"{file}:mean")
    printed = json.loads(faceviz_command(*command, "--json", "--report", report).out)
    assert {("wiam", "best"), ("wiam", "mean")} <= {(row["first"], row["second"]) for row in printed["differences"]}
    assert (report / "scores" / "best.csv").exists()
    assert "is not rerun" in (report / "report.html").read_text("utf-8")
    assert ran.read_text() == "x"

    recipe = json.loads((report / "recipe.json").read_bytes())
    assert recipe["rules_not_rerun"] == ["best", "mean"]
    recipe["rules_not_rerun"].append(f"{file}:best")
    (report / "recipe.json").write_text(json.dumps(recipe))
    again = faceviz_command("evaluate", "recipe", report / "recipe.json", "--json")
    assert "'best' is not rerun" in again.err
    assert "best" not in {row["method"] for row in json.loads(again.out)["results"]}
    assert ran.read_text() == "x"
    assert "best − WIAM" in faceviz_command(*command).out


def test_only_the_rule_option_runs_code():
    """So no workspace, recipe, model or lesson can: the import contracts keep their readers from the commands."""
    root = Path(faceviz.__file__).parent
    running = re.compile(
        r"(?<![.\w])(exec|eval)\(|runpy|spec_from_file|SourceFileLoader|pickle\.load|allow_pickle=True"
    )
    sources = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in root.rglob("*.py")}
    assert [name for name, text in sources.items() if running.search(text)] == ["cli/own_rules.py"]
    arguments = [found for text in sources.values() for found in re.findall(r"(?<!def )load_rules\((\w+)", text)]
    assert set(arguments) == {"rule"}


@pytest.mark.parametrize(
    ("source", "option", "message"),
    [
        ("", "rules.py", "give a Python file and a function"),
        ("", "gone.py:f", "cannot be read"),
        ("def g(p): ...", "rules.py:f", "has no f. It defines: g."),
        ("\ndef f(p:", "rules.py:f", "Rule 'f' (rules.py, line 2): its file raised SyntaxError"),
        ("\n\nraise SystemExit", "rules.py:f", "Rule 'f' (rules.py, line 3): its file raised SystemExit"),
        ("def gm(p): ...", "rules.py:gm", "Rule 'gm': its name collides"),
        ("def g():\n    1 / 0\ndef f(p):\n    g()", "rules.py:f", "Rule 'f' (rules.py, line 2): raised ZeroDivision"),
    ],
)
def test_a_faulty_file(people, warm_home, faceviz_command, tmp_path, monkeypatch, source, option, message):
    monkeypatch.chdir(tmp_path)
    Path("rules.py").write_text(source)
    run = faceviz_command("evaluate", "pose", people, *FLAGS, "--rule", option)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_photo_that_is_skipped_does_not_shift_a_rules_trials(people, tiny, warm_home):
    header, first, *rest = people.read_text().splitlines()
    (people.parent / "broken.png").write_text("no picture")
    manifest = people.with_name("with-a-broken-photo.csv")
    manifest.write_text("\n".join([header, first.replace("0-0.png", "broken.png"), first, *rest]))
    with pytest.warns(UserWarning) as told:
        study = faceviz.evaluate(manifest, rules={"mine": my_wiam}, **tiny)
    assert any("broken.png" in str(each.message) for each in told)
    assert study.trials["mine"] == pytest.approx(study.trials["wiam"], abs=1e-6)
