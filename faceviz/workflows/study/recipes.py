"""A report's recipe: all that is needed to reproduce its numbers, and to explain why a rerun differs."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import NotRequired, TypedDict

import faceviz
from faceviz.engine.methods.registry import METHODS, is_built_in
from faceviz.engine.schemas import Digest, Json, checked
from faceviz.storage.corrections import Correction
from faceviz.storage.json_files import read_json, write_json
from faceviz.storage.models.files import method_digest
from faceviz.storage.models.library import BUILT_IN, library_models
from faceviz.storage.relative_paths import restored_path, stored_path
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.settings import Settings, Study

FORMAT, VERSION = "faceviz-recipe", 1

_PACKAGES = ("numpy", "scipy", "scikit-learn", "opencv-python-headless", "pillow")


@dataclass(frozen=True)
class StudyRecipe:
    """How a study was run. `corrections` are by photo digest. `rules_not_rerun` are names only, with no code."""

    study: Study
    versions: Mapping[str, str]
    digests: Mapping[str, str]
    finder: str | None
    corrections: Mapping[str, Correction]
    rules_not_rerun: tuple[str, ...] = ()


class _RecipeFile(TypedDict):
    source: str
    is_scores: bool
    companion: str | None
    distances: bool
    model: str | None
    model_file: str | None
    settings: Json
    versions: dict[str, str]
    digests: dict[str, str]
    finder: str | None
    corrections: dict[Digest, Correction]
    pair_list: NotRequired[str | None]
    rules_not_rerun: NotRequired[list[str]]
    more_scores: NotRequired[list[str]]
    columns: NotRequired[list[str]]
    label_column: NotRequired[str | None]


def recipe_of(evaluation: Evaluation) -> StudyRecipe:
    faces = evaluation.faces
    corrections = {item.digest: item.correction for item in faces.items if item.correction} if faces else {}
    finder = faces.finder if faces else None
    return StudyRecipe(evaluation.study, _versions(), evaluation.digests, finder, corrections, evaluation.own_rules)


def write_recipe(path: Path, recipe: StudyRecipe) -> None:
    """Write the recipe as JSON. Paths are stored relative to it, so that it can move together with the data."""
    study = recipe.study
    is_named = study.model in (None, *BUILT_IN, *library_models())
    content = {
        "source": study.source and stored_path(study.source, path),
        "is_scores": study.is_scores,
        "companion": study.companion and stored_path(study.companion, path),
        "pair_list": study.pair_list and stored_path(study.pair_list, path),
        "more_scores": [stored_path(file, path) for file in study.more_scores],
        "columns": study.columns,
        "label_column": study.label_column,
        "distances": study.distances,
        "model": study.model if is_named else None,
        "model_file": None if is_named else stored_path(Path(str(study.model)), path),
        "settings": study.settings.as_json(),
        "versions": recipe.versions,
        "digests": recipe.digests,
        "finder": recipe.finder,
        "corrections": recipe.corrections,
        "rules_not_rerun": recipe.rules_not_rerun,
    }
    write_json(path, FORMAT, VERSION, content)


def read_recipe(path: Path) -> StudyRecipe:
    def parse(content: Json) -> StudyRecipe:
        stored = checked(content, _RecipeFile)
        study = Study(
            restored_path(stored["source"], path),
            stored["is_scores"],
            None if stored["companion"] is None else restored_path(stored["companion"], path),
            stored["distances"],
            stored["model"] if stored["model_file"] is None else str(restored_path(stored["model_file"], path)),
            Settings.from_json(stored["settings"]),
            restored_path(pair_list, path) if (pair_list := stored.get("pair_list")) else None,
            more_scores=tuple(restored_path(file, path) for file in stored.get("more_scores", ())),
            columns=tuple(stored.get("columns", ())),
            label_column=stored.get("label_column"),
        )
        rules = tuple(stored.get("rules_not_rerun", ()))
        return StudyRecipe(study, stored["versions"], stored["digests"], stored["finder"], stored["corrections"], rules)

    return read_json(path, FORMAT, VERSION, parse)


def departures(recipe: StudyRecipe, evaluation: Evaluation) -> list[str]:
    """A sentence for each way in which this evaluation's inputs or software differ from the recipe's."""
    now = recipe_of(evaluation)
    found = [
        f"The digest of the {name} differs from the recipe's: the input has changed."
        for name in _differing(recipe.digests, now.digests)
    ]
    if now.finder != recipe.finder:
        found.append(f"Points were placed by {now.finder}, and in the recipe by {recipe.finder}.")
    if photos := len(_differing(recipe.corrections, now.corrections)):
        found.append(f"The corrections differ from the recipe's for {photos} of the photos.")
    found += not_rerun([name for name in recipe.rules_not_rerun if name not in evaluation.own_rules])
    return found + [
        f"{name} is version {now.versions.get(name, 'none')}, and the recipe has {recipe.versions.get(name, 'none')}."
        for name in _differing(recipe.versions, now.versions)
    ]


def not_rerun(rules: Sequence[str]) -> list[str]:
    return [
        f"The rule {name!r} is not rerun, since a recipe holds no code. Add --rule FILE.py:{name}." for name in rules
    ]


def _differing(first: Mapping[str, object], second: Mapping[str, object]) -> list[str]:
    return [name for name in {**first, **second} if first.get(name) != second.get(name)]


def _versions() -> dict[str, str]:
    installed = {name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)}
    methods = {f"The method {key}": method_digest(key) for key, each in METHODS.items() if not is_built_in(each)}
    return {"faceviz": faceviz.__version__, "python": platform.python_version(), **installed, **methods}
