"""A report's recipe: all that is needed to make its numbers again, and to tell why they came out otherwise."""

import os
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import faceviz
from faceviz.storage.corrections import Correction
from faceviz.storage.json_files import read_json, write_json
from faceviz.storage.library import BUILT_IN, library_models
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.settings import Settings, Study

FORMAT, VERSION = "faceviz-recipe", 1

_PACKAGES = ("numpy", "scipy", "scikit-learn", "opencv-python-headless", "pillow")


@dataclass(frozen=True)
class StudyRecipe:
    """`corrections` are by the digest of the photo."""

    study: Study
    versions: Mapping[str, str]
    digests: Mapping[str, str]
    finder: str | None
    corrections: Mapping[str, Correction]


def recipe_of(evaluation: Evaluation) -> StudyRecipe:
    faces = evaluation.faces
    corrections = {item.digest: item.correction for item in faces.items if item.correction} if faces else {}
    return StudyRecipe(evaluation.study, _versions(), evaluation.digests, faces.finder if faces else None, corrections)


def write_recipe(path: Path, recipe: StudyRecipe) -> None:
    """Paths are relative to the recipe, so that it can move together with the data."""
    study, folder = recipe.study, path.parent
    is_named = study.model in (None, *BUILT_IN, *library_models())
    content = {
        "source": _relative(study.source, folder),
        "is_scores": study.is_scores,
        "companion": _relative(study.companion, folder),
        "distances": study.distances,
        "model": study.model if is_named else None,
        "model_file": None if is_named else _relative(Path(str(study.model)), folder),
        "settings": study.settings.as_json(),
        "versions": dict(recipe.versions),
        "digests": dict(recipe.digests),
        "finder": recipe.finder,
        "corrections": {digest: correction.as_json() for digest, correction in recipe.corrections.items()},
    }
    write_json(path, FORMAT, VERSION, content)


def read_recipe(path: Path) -> StudyRecipe:
    def located(relative: str) -> Path:
        return (path.resolve().parent / relative).resolve()

    def parse(content: dict[str, Any]) -> StudyRecipe:
        model = str(located(content["model_file"])) if content["model_file"] else content["model"]
        if not isinstance(model, str | None) or not all(type(content[k]) is bool for k in ("is_scores", "distances")):
            raise ValueError("model, is_scores or distances is of the wrong type")
        study = Study(
            located(content["source"]),
            content["is_scores"],
            located(content["companion"]) if content["companion"] else None,
            content["distances"],
            model,
            Settings.from_json(content["settings"]),
        )
        corrections = {digest: Correction.from_json(entry) for digest, entry in content["corrections"].items()}
        return StudyRecipe(study, {**content["versions"]}, {**content["digests"]}, content["finder"], corrections)

    return read_json(path, FORMAT, VERSION, parse)


def departures(recipe: StudyRecipe, evaluation: Evaluation) -> list[str]:
    """A sentence for each way in which this evaluation was not made as the recipe's was."""
    now = recipe_of(evaluation)
    found = [
        f"The digest of the {name} differs from the recipe's: the input has changed."
        for name in _differing(recipe.digests, now.digests)
    ]
    if now.finder != recipe.finder:
        found.append(f"Points were placed by {now.finder}, and in the recipe by {recipe.finder}.")
    if photos := len(_differing(recipe.corrections, now.corrections)):
        found.append(f"The corrections differ from the recipe's for {photos} of the photos.")
    return found + [
        f"{name} is version {now.versions.get(name, 'none')}, and the recipe has {recipe.versions.get(name, 'none')}."
        for name in _differing(recipe.versions, now.versions)
    ]


def _differing(first: Mapping[str, object], second: Mapping[str, object]) -> list[str]:
    return [name for name in {**first, **second} if first.get(name) != second.get(name)]


def _versions() -> dict[str, str]:
    installed = {name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)}
    return {"faceviz": faceviz.__version__, "python": platform.python_version(), **installed}


def _relative(path: Path | None, folder: Path) -> str | None:
    if path is None:
        return None
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return path.resolve().as_posix()
