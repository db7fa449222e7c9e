"""Model files. docs/formats.md describes the members."""

import dataclasses
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.free_parts.fitting import AdaptationRecipe
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import PatchRecipe
from faceviz.engine.free_parts.worlds import Recipe, Worlds
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.storage.array_files import Arrays, Manifest, damaged, finite, read_arrays, write_arrays
from faceviz.storage.joint_members import read_system, system_members
from faceviz.storage.library import BUILT_IN, library_models
from faceviz.storage.locations import resource

FORMAT = "faceviz-model"
VERSION = 1

_MIXTURE_FIELDS = ("weights", "means", "variances")
_LARGEST_CROP = 512
_JOINT = "joint_bayes/"


def load_model(name_or_path: str | os.PathLike[str]) -> Model:
    path = model_path(name_or_path)
    status = path.stat()
    return _read_model(path.absolute(), (status.st_mtime_ns, status.st_size))


def model_path(name_or_path: str | os.PathLike[str]) -> Path:
    """Of a built-in model, a model file, or a model in the library, in that order."""
    name = os.fspath(name_or_path)
    if name in BUILT_IN:
        return resource("models", f"{name}.npz")
    if os.path.isfile(name):  # noqa: PTH113 (never raises)
        return Path(name)
    library = library_models()
    if name not in library:
        known = ", ".join([*BUILT_IN, *library])
        raise InputError(f"{name}: there is no such model. Give a model file, or one of: {known}.")
    return library[name]


def save_model(path: Path, model: Model, provenance: dict[str, Any]) -> None:
    arrays: Arrays = {
        f"{group}/{field}": np.array([getattr(mixture, field) for mixture in mixtures], np.float32)
        for group, mixtures in (("free_parts", model.worlds.by_pose.values()), ("cohort", model.worlds.cohort))
        for field in _MIXTURE_FIELDS
        if mixtures
    }
    # One array for all references: a member for each would take longer to open than the rest of the model.
    trials = [each for band in model.bands for ref in band.references.values() for each in ref.by_kind.values()]
    scores = [scores for each in trials for scores in (each.genuine, each.impostor)]
    arrays["reference_scores"] = np.concatenate([np.empty(0), *scores]).astype(np.float32)
    joint = None
    if model.joint:
        joint, members = system_members(model.joint)
        arrays |= {f"{_JOINT}{name}": array for name, array in members.items()}
    manifest = {
        "name": model.name,
        "for_rendered_heads": model.for_rendered_heads,
        "free_parts": {"poses": list(model.worlds.by_pose), **dataclasses.asdict(model.worlds.recipe)},
        "joint_bayes": joint,
        "bands": [_band_entry(band) for band in model.bands],
        "trained_on": sorted(model.trained_on),
        "provenance": provenance,
    }
    write_arrays(path, FORMAT, VERSION, manifest, arrays)


@functools.lru_cache(maxsize=8)
def _read_model(path: Path, _changed: tuple[int, int]) -> Model:
    manifest, arrays = read_arrays(path, FORMAT, VERSION)
    if manifest.get("for_embeddings"):
        raise InputError(f"{path}: is a model for embeddings, and cannot score photos. Choose another model.")
    joint_arrays = {name.removeprefix(_JOINT): array for name, array in arrays.items() if name.startswith(_JOINT)}
    try:
        return Model(
            str(manifest["name"]),
            bool(manifest["for_rendered_heads"]),
            _worlds(manifest["free_parts"], arrays),
            tuple(_bands(manifest["bands"], arrays["reference_scores"])),
            read_system(manifest["joint_bayes"], joint_arrays) if manifest["joint_bayes"] else None,
            frozenset(map(str, manifest.get("trained_on", ()))),
        )
    except KeyError as error:
        raise damaged(path, f"{error} is missing") from error
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise damaged(path, error) from error


def _worlds(entry: Manifest, arrays: Arrays) -> Worlds:
    recipe = Recipe(
        CropRecipe(**entry["crop"]), PatchRecipe(**entry["patches"]), AdaptationRecipe(**entry["adaptation"])
    )
    _check_recipe(recipe)
    poses = finite(entry["poses"], 1).tolist()
    worlds = dict(zip(poses, _mixtures("free_parts", recipe, arrays), strict=True))
    return Worlds(recipe, worlds, _mixtures("cohort", recipe, arrays) if "cohort/weights" in arrays else ())


def _mixtures(group: str, recipe: Recipe, arrays: Arrays) -> tuple[Mixture, ...]:
    weights = finite(arrays[f"{group}/weights"], 2)
    means, variances = (finite(arrays[f"{group}/{field}"], 3) for field in _MIXTURE_FIELDS[1:])
    if not means.shape == variances.shape == (*weights.shape, recipe.patches.coefficients):
        raise ValueError("its world models do not fit its recipe")
    if variances.min() <= 0 or weights.min() < 0 or not np.allclose(weights.sum(axis=1), 1, atol=1e-3):
        raise ValueError("its world models are not densities")
    return tuple(map(Mixture, weights, means, variances))


def _check_recipe(recipe: Recipe) -> None:
    crop, patches, adaptation = recipe.crop, recipe.patches, recipe.adaptation
    finite([*dataclasses.astuple(crop), adaptation.relevance], 1)
    counts = (crop.width, crop.height, *dataclasses.astuple(patches), adaptation.passes)
    if not (
        all(isinstance(count, int) and 1 <= count <= _LARGEST_CROP for count in counts)
        and patches.size <= min(crop.width, crop.height, 64)
        and patches.coefficients <= patches.size**2
        and crop.nose_drop > 0
        and adaptation.relevance >= 0
    ):
        raise ValueError("its recipe is out of range")


def _band_entry(band: Band) -> Manifest:
    counts = {
        method: {kind: [len(trials.genuine), len(trials.impostor)] for kind, trials in reference.by_kind.items()}
        for method, reference in band.references.items()
    }
    return {"low": band.low, "high": band.high, "gallery_turn": band.gallery_turn, "counts": counts}


def _bands(entries: list[Manifest], scores: np.ndarray) -> Iterator[Band]:
    def take(count: int) -> np.ndarray:
        nonlocal scores
        if not 0 < count <= len(scores):
            raise ValueError("its reference scores do not match their counts")
        taken, scores = scores[:count], scores[count:]
        return finite(taken, 1)

    for entry in entries:
        references = {
            method: Reference({kind: Trials(*map(take, counts)) for kind, counts in kinds.items()})
            for method, kinds in entry["counts"].items()
            if kinds
        }
        least, most = map(float, entry["gallery_turn"])
        yield Band(float(entry["low"]), float(entry["high"]), references, (least, most))
