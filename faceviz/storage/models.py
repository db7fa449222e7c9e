"""Model files. docs/formats.md describes the members."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.free_parts.fitting import AdaptationRecipe
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import PatchRecipe
from faceviz.engine.free_parts.worlds import Recipe, Worlds
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.storage.array_files import Arrays, Manifest, damaged, read_arrays, write_arrays
from faceviz.storage.locations import resource

FORMAT = "faceviz-model"
VERSION = 1
BUILT_IN = ("photos", "rendered")

_MIXTURE_FIELDS = ("weights", "means", "variances")
_LARGEST_CROP = 512


def load_model(name_or_path: str | os.PathLike[str]) -> Model:
    """A built-in model by name, or a model file."""
    path = resource("models", f"{name_or_path}.npz") if name_or_path in BUILT_IN else Path(name_or_path)
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(
            f"{name_or_path}: there is no such model. Give a model file, or one of: {', '.join(BUILT_IN)}."
        ) from error
    return _read_model(path.absolute(), (status.st_mtime_ns, status.st_size))


def save_model(path: Path, model: Model, provenance: dict[str, Any]) -> None:
    mixtures = model.worlds.by_pose.values()
    arrays: Arrays = {
        f"free_parts/{field}": np.array([getattr(mixture, field) for mixture in mixtures], np.float32)
        for field in _MIXTURE_FIELDS
    }
    bands = []
    for number, band in enumerate(model.bands):
        kinds = {method: list(reference.by_kind) for method, reference in band.references.items()}
        bands.append({"low": band.low, "high": band.high, "gallery_turn": band.gallery_turn, "kinds": kinds})
        for method, reference in band.references.items():
            for kind, trials in reference.by_kind.items():
                arrays[f"reference/{number}/{method}/{kind}/genuine"] = trials.genuine.astype(np.float32)
                arrays[f"reference/{number}/{method}/{kind}/impostor"] = trials.impostor.astype(np.float32)
    manifest = {
        "name": model.name,
        "for_rendered_heads": model.for_rendered_heads,
        "free_parts": {"poses": list(model.worlds.by_pose), **dataclasses.asdict(model.worlds.recipe)},
        "bands": bands,
        "provenance": provenance,
    }
    write_arrays(path, FORMAT, VERSION, manifest, arrays)


@functools.lru_cache(maxsize=8)
def _read_model(path: Path, _changed: tuple[int, int]) -> Model:
    manifest, arrays = read_arrays(path, FORMAT, VERSION)
    try:
        return Model(
            str(manifest["name"]),
            bool(manifest["for_rendered_heads"]),
            _worlds(manifest["free_parts"], arrays),
            tuple(_band(number, entry, arrays) for number, entry in enumerate(manifest["bands"])),
        )
    except KeyError as error:
        raise damaged(path, f"{error} is missing") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise damaged(path, error) from error


def _worlds(entry: Manifest, arrays: Arrays) -> Worlds:
    recipe = Recipe(
        CropRecipe(**entry["crop"]), PatchRecipe(**entry["patches"]), AdaptationRecipe(**entry["adaptation"])
    )
    _check_recipe(recipe)
    poses = _finite(entry["poses"], 1).tolist()
    weights = _finite(arrays["free_parts/weights"], 2)
    means, variances = (_finite(arrays[f"free_parts/{field}"], 3) for field in _MIXTURE_FIELDS[1:])
    if not means.shape == variances.shape == (*weights.shape, recipe.patches.coefficients):
        raise ValueError("its world models do not fit its recipe")
    if variances.min() <= 0 or weights.min() < 0 or not np.allclose(weights.sum(axis=1), 1, atol=1e-3):
        raise ValueError("its world models are not densities")
    return Worlds(recipe, dict(zip(poses, map(Mixture, weights, means, variances), strict=True)))


def _check_recipe(recipe: Recipe) -> None:
    crop, patches, adaptation = recipe.crop, recipe.patches, recipe.adaptation
    _finite([*dataclasses.astuple(crop), adaptation.relevance], 1)
    counts = (crop.width, crop.height, *dataclasses.astuple(patches), adaptation.passes)
    if not (
        all(isinstance(count, int) and 1 <= count <= _LARGEST_CROP for count in counts)
        and patches.size <= min(crop.width, crop.height, 64)
        and patches.coefficients <= patches.size**2
        and crop.nose_drop > 0
        and adaptation.relevance >= 0
    ):
        raise ValueError("its recipe is out of range")


def _band(number: int, entry: Manifest, arrays: Arrays) -> Band:
    def trials(method: str, kind: str) -> Trials:
        prefix = f"reference/{number}/{method}/{kind}"
        return Trials(_finite(arrays[f"{prefix}/genuine"], 1), _finite(arrays[f"{prefix}/impostor"], 1))

    references = {
        method: Reference({kind: trials(method, kind) for kind in kinds})
        for method, kinds in entry["kinds"].items()
        if kinds
    }
    least, most = map(float, entry["gallery_turn"])
    return Band(float(entry["low"]), float(entry["high"]), references, (least, most))


def _finite(values: Any, dimensions: int) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind not in "uif" or array.ndim != dimensions or not array.size or not np.isfinite(array).all():
        raise ValueError("an array is empty, misshapen or not finite")
    return array.astype(np.float64)
