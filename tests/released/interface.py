"""The public interface as it is now, in the form of `interface.json`, which holds what has been released."""

import csv
import dataclasses
import inspect
import json
import re
import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np

import faceviz

RELEASED = Path(__file__).with_name("version_1")

PINNED = json.loads(Path(__file__).with_name("interface.json").read_bytes())


def python():
    rows, labels = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) // 4
    result = faceviz.compare(*(RELEASED / "photos" / f"0-{name}.png" for name in ("front", "turned")))
    names = {"faceviz": [*faceviz.__all__, "__version__"], "compare": _parameters(faceviz.compare)}
    for name, value in (("result", result), ("score", result.scores["wiam"]), ("face", result.probe)):
        names[name] = [field.name for field in dataclasses.fields(value)]
    for fitted in (faceviz.DiagonalGMM(2).fit(rows), faceviz.JointBayesian().fit(rows, labels)):
        kind = type(fitted)
        names[kind.__name__] = _parameters(kind)
        names[f"fitted {kind.__name__}"] = [name for name in vars(fitted) if name[0] != "_" and name[-1] == "_"]
        for name, method in vars(kind).items():
            if inspect.isfunction(method) and name[0] != "_" and not name.startswith("set_"):
                names[f"{kind.__name__}.{name}"] = _parameters(method)
    names["explanation"] = [field.name for field in dataclasses.fields(fitted.explain(*rows[:2]))]
    return names | _models_and_studies(result)


def _models_and_studies(result):
    given = {}

    def rule(p):
        given.update(vars(p))
        return p.posterior.mean(-1)

    model = faceviz.load_model(RELEASED / "model.npz")
    with warnings.catch_warnings(action="ignore"):
        study = faceviz.evaluate(RELEASED / "manifest.csv", model=model, rules={"mine": rule}, jobs=1)
    names = {
        name: _parameters(getattr(faceviz, name)) for name in ("train", "calibrate", "load_model", "evaluate", "search")
    }
    for kind, value in (("result", result), ("model", model), ("study", study)):
        methods = inspect.getmembers(value, inspect.ismethod)
        names |= {f"{kind}.{name}": _parameters(method) for name, method in methods if name[0] != "_"}
    with tempfile.TemporaryDirectory() as folder:
        study.report(folder)
        settings = json.loads(Path(folder, "recipe.json").read_bytes())["settings"]
    return names | {
        "study settings": [f"{name}={tuple(x) if isinstance(x, list) else x!r}" for name, x in settings.items()],
        "a rule's argument": list(given),
        "study.results": list(study.results[0]),
        "study.trials": list(study.trials),
        "study.difference rows": list(study.difference("wiam", "mine")[0]),
    }


def _parameters(function):
    """Those that may be given by position carry it."""
    return [
        ("" if each.kind is each.KEYWORD_ONLY else f"{place}: ") + str(each.replace(annotation=each.empty))
        for place, each in enumerate(inspect.signature(function).parameters.values())
    ]


def has_spelling(help_text, spelling):
    """Whether a command's help shows a pinned "--flag", "--flag CHOICE", "argument N" or "argument N CHOICE"."""
    words = spelling.split()
    if words[0] == "argument":
        usage = re.search(r"\[OPTIONS\](.*)", help_text)[1].split()
        return len(usage) >= int(words[1]) and all(word in help_text for word in words[2:])
    return all(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", help_text) for word in words)


def outputs(run, folder):
    """The keys of each command's JSON, and the columns and files that it writes."""
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
    front, turned, again = (folder / "photos" / f"0-{name}.png" for name in ("front", "turned", "again"))
    model, rows = ("--model", folder / "model.npz"), folder / "embeddings.csv"
    (folder / "pairs.csv").write_text(f"gallery,probe\n{front},{turned}\n")
    (folder / "trials.txt").write_text("a a 1 0.9\nb b 2 0.4\na b 2 0.5\nb a 1 0.1\n")
    (folder / "photos" / "1-front.png").write_bytes(b"")
    with rows.open("a") as file:
        random = np.random.default_rng(0)
        file.writelines(f"q{n // 3},{','.join(map(str, random.normal(size=4)))}\n" for n in range(36))
    with_json = {
        "detect": (front, folder / "missing.png"),
        "compare": (front, turned, "--oracle", again, *model, "--patches", folder / "patches.csv"),
        "search": (folder / "photos", front, *model),
        "evaluate pose": (folder / "manifest.csv", *model, "--jobs", 1),
        "evaluate pairs": (rows, "--experiment", "matrices"),
        "evaluate scores": (folder / "trials.txt", "--report", folder / "report"),
        "lesson list": (),
        "lesson answers": (folder / "week.lesson",),
    }
    found = {}
    for name, arguments in with_json.items():
        result = run(*name.split(), *arguments, "--json")
        assert result.status == 0, result.err
        found[name] = list(dict.fromkeys(keys(json.loads(result.out))))
    assert run("score", folder / "pairs.csv", "-o", folder / "scores.csv", *model).status == 0
    report = sorted(path.relative_to(folder).as_posix() for path in folder.glob("report/**/*.*"))
    for name in ("patches.csv", "scores.csv", *(name for name in report if name.endswith(".csv"))):
        found[name] = next(csv.reader((folder / name).read_text("utf-8").splitlines()))
    return found | {"report": report}


def keys(value, start=""):
    """An entry under `variants` or `baselines` is like a method's, so only its name is listed."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, start)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield start + key
            if not start.endswith(("variants.", "baselines.")):
                yield from keys(inner, f"{start}{key}.")
