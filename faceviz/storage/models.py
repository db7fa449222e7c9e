"""Model files. docs/reference/formats.md describes the members."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypedDict

import numpy as np
from msgspec import Meta

from faceviz.engine.arrays import Arrays, finite
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.methods import DEFAULT_PRESET, METHODS
from faceviz.engine.model import Model
from faceviz.engine.schemas import MISSHAPEN, Json, checked
from faceviz.errors import InputError
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.storage.finders import chosen_detector
from faceviz.storage.json_files import damaged
from faceviz.storage.library import BUILT_IN, library_models
from faceviz.storage.locations import resource

FORMAT = "faceviz-model"
VERSION = 3

_Angle: TypeAlias = Annotated[float, Meta(ge=0, le=360)]


class _BandEntry(TypedDict):
    """`counts` has the numbers of genuine and impostor scores, by method and kind of photo."""

    low: _Angle
    high: _Angle
    gallery_turn: tuple[_Angle, _Angle]
    counts: dict[str, dict[str, tuple[int, int]]]


def load_model(name_or_path: str | os.PathLike[str]) -> Model:
    path = model_path(name_or_path)
    status = path.stat()
    return _read_model(path.absolute(), (status.st_mtime_ns, status.st_size))


def model_path(name_or_path: str | os.PathLike[str]) -> Path:
    """Look for a built-in model, a model file, or a model in the library, in that order."""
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


def files_in_use(model: Model | str | os.PathLike[str] | None) -> list[Path | None]:
    """The files that scoring with this choice of model may read, so that no output replaces one."""
    try:
        return [chosen_detector(), *map(model_path, [model] if isinstance(model, str | os.PathLike) else BUILT_IN)]
    except InputError:  # Loading it will say so.
        return []


def save_model(path: Path, model: Model, provenance: dict[str, Any]) -> None:
    arrays: Arrays = {}
    # One array for all references: a member for each would take longer to open than the rest of the model.
    trials = [each for band in model.bands for ref in band.references.values() for each in ref.by_kind.values()]
    scores = [scores for each in trials for scores in (each.genuine, each.impostor)]
    arrays["reference_scores"] = np.concatenate([np.empty(0), *scores]).astype(np.float32)
    groups = {key: each.members(model.trained[key]) if key in model.trained else None for key, each in METHODS.items()}
    for group, members in groups.items():
        arrays |= {f"{group}/{name}": array for name, array in members[1].items()} if members else {}
    manifest = {
        "name": model.name,
        "for_rendered_heads": model.for_rendered_heads,
        **{group: members[0] if members else None for group, members in groups.items()},
        "bands": [_band_entry(band) for band in model.bands],
        "trained_on": sorted(model.trained_on),
        "calibrated_on": sorted(model.calibrated_on),
        "usual_flaws": sorted(model.usual_flaws),
        "provenance": provenance,
    }
    write_arrays(path, FORMAT, VERSION, manifest, arrays)


def read_fingerprints(manifest: Json) -> frozenset[str]:
    return checked(manifest["trained_on"], frozenset[str])


@functools.lru_cache(maxsize=8)
def _read_model(path: Path, _changed: tuple[int, int]) -> Model:
    manifest, arrays = read_arrays(path, FORMAT, VERSION)
    if manifest.get("for_embeddings"):
        raise InputError(f"{path}: is a model for embeddings, and cannot score photos. Choose another model.")

    def members(group: str) -> tuple[Json, Arrays]:
        own = {name.removeprefix(f"{group}/"): each for name, each in arrays.items() if name.startswith(f"{group}/")}
        return manifest[group], own

    try:
        stored = [key for key in METHODS if key == DEFAULT_PRESET or manifest.get(key) is not None]
        model = Model(
            checked(manifest["name"], str),
            checked(manifest["for_rendered_heads"], bool),
            {key: METHODS[key].read(*members(key)) for key in stored},
            tuple(_bands(manifest["bands"], arrays["reference_scores"])),
            read_fingerprints(manifest),
            calibrated_on=checked(manifest.get("calibrated_on", []), frozenset[str]),
            usual_flaws=checked(manifest.get("usual_flaws", []), frozenset[str]),
        )
        if any(list(model.trained[key].by_pose) != list(model.worlds.by_pose) for key in model.presets):
            raise ValueError("its presets have different poses")
        # The tests try the built-in models out, which spares every launch the time.
        if path.parent != resource("models"):
            for key, trained in model.trained.items():
                METHODS[key].try_out(trained)
    except MISSHAPEN as error:
        raise damaged(path, FORMAT, error) from error
    return model


def _band_entry(band: Band) -> _BandEntry:
    counts = {
        method: {kind: (len(trials.genuine), len(trials.impostor)) for kind, trials in reference.by_kind.items()}
        for method, reference in band.references.items()
    }
    return {"low": band.low, "high": band.high, "gallery_turn": band.gallery_turn, "counts": counts}


def _bands(entries: list[Json], stored: np.ndarray) -> Iterator[Band]:
    scores = finite(stored, 1) if stored.size else np.empty(0)

    def take(count: int) -> np.ndarray:
        nonlocal scores
        if not 0 < count <= len(scores):
            raise ValueError("its reference scores do not match their counts")
        taken, scores = scores[:count], scores[count:]
        return taken

    for entry in checked(entries, list[_BandEntry]):
        references = {
            method: Reference({kind: Trials(*map(take, counts)) for kind, counts in kinds.items()})
            for method, kinds in entry["counts"].items()
            if kinds
        }
        yield Band(entry["low"], entry["high"], references, entry["gallery_turn"])
    if len(scores):
        raise ValueError("its reference scores do not match their counts")
