"""Model files. docs/reference/formats.md describes the members."""

import contextlib
import functools
import hashlib
import inspect
import math
import os
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypeAlias, TypedDict

import numpy as np
from msgspec import Meta

from faceviz.engine.arrays import Arrays, finite
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.methods.embeddings.method import Cosine
from faceviz.engine.methods.registry import BROKEN, DEFAULT_PRESET, EMBEDDINGS, METHODS, is_built_in
from faceviz.engine.model import Model
from faceviz.engine.schemas import MISSHAPEN, Json, cause_of, checked
from faceviz.errors import InputError
from faceviz.storage import cache
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.storage.json_files import damaged
from faceviz.storage.locations import resource
from faceviz.storage.models.face_finders import chosen_detector
from faceviz.storage.models.library import BUILT_IN, library_models

FORMAT = "faceviz-model"
VERSION = 3

_NO_VERDICT = "so it gives no verdict. Train the model again."

_Angle: TypeAlias = Annotated[float, Meta(ge=0, le=360)]


class _BandEntry(TypedDict):
    """A band in the manifest. `counts` has the numbers of genuine and impostor scores, by method and kind of photo."""

    low: _Angle
    high: _Angle
    gallery_turn: tuple[_Angle, _Angle]
    counts: dict[str, dict[str, tuple[int, int]]]
    decider: NotRequired[str]


def load_model(name_or_path: str | os.PathLike[str], for_embeddings: bool | None = False) -> Model:
    """Load a model by name or path. One for photos or for embeddings must match `for_embeddings`, unless it is None."""
    path = model_path(name_or_path)
    status = path.stat()
    model = _read_model(path.absolute(), (status.st_mtime_ns, status.st_size))
    if for_embeddings and not model.for_embeddings:
        raise InputError(f"{name_or_path}: is a model for photos. Choose one that was trained on embeddings.")
    if for_embeddings is False and model.for_embeddings:
        raise InputError(f"{path}: is a model for embeddings, and cannot score photos. Choose another model.")
    return model


def newest_model_with(method: str) -> Model | None:
    """The library's latest model that has the method. One that cannot be opened is passed over."""
    for path in sorted(library_models().values(), key=os.path.getmtime, reverse=True):
        with contextlib.suppress(InputError):
            if method in (model := load_model(path)).trained:
                return model
    return None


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


def is_for_embeddings(name_or_path: str) -> bool:
    """Whether a model is for embeddings, told quickly from its members' names. False if it cannot be read."""
    try:
        with zipfile.ZipFile(model_path(name_or_path)) as archive:
            return "ratios.npy" in archive.namelist()
    except (InputError, OSError, zipfile.BadZipFile):
        return False


def files_in_use(model: Model | str | os.PathLike[str] | None) -> list[Path | None]:
    """The files that scoring with this choice of model may read, so that no output replaces one."""
    try:
        return [chosen_detector(), *map(model_path, [model] if isinstance(model, str | os.PathLike) else BUILT_IN)]
    except InputError:  # Loading it will say so.
        return []


def method_digest(key: str) -> str:
    """What a method's cached results depend on, besides faceviz itself: its fingerprint, and its package's code."""
    method = METHODS[key]
    source = Path(inspect.getfile(type(method)))
    package = source.parent if source.with_name("__init__.py").exists() else source
    code = "" if is_built_in(method) else cache.code_digest(package)
    return hashlib.sha256(f"{code}{method.fingerprint()!a}".encode()).hexdigest()[:16]


def save_model(path: Path, model: Model, provenance: dict[str, Any]) -> None:
    manifest: Json = {"name": model.name, "trained_on": sorted(model.trained_on), "provenance": provenance}
    if model.for_embeddings:
        arrays = METHODS[EMBEDDINGS].to_stored(model.trained[EMBEDDINGS])[1]
        write_arrays(path, FORMAT, VERSION, manifest | {"for_embeddings": True}, arrays)
        return
    # One array for all references: a member for each would take longer to open than the rest of the model.
    trials = [each for band in model.bands for ref in band.references.values() for each in ref.by_kind.values()]
    scores = [scores for each in trials for scores in (each.genuine, each.impostor)]
    arrays = {"reference_scores": np.concatenate([np.empty(0), *scores]).astype(np.float32)}
    for key, trained in model.trained.items():
        manifest[key], own = METHODS[key].to_stored(trained)
        arrays |= {f"{key}/{name}": array for name, array in own.items()}
    manifest |= {
        "fingerprints": {key: METHODS[key].fingerprint() for key in model.trained},
        "sample_scores": _sample_scores(model.trained),
        "for_rendered_heads": model.for_rendered_heads,
        "bands": [_band_entry(band) for band in model.bands],
        "calibrated_on": sorted(model.calibrated_on),
        "usual_flaws": sorted(model.usual_flaws),
    }
    write_arrays(path, FORMAT, VERSION, manifest, arrays)


@functools.lru_cache(maxsize=8)
def _read_model(path: Path, _changed: tuple[int, int]) -> Model:
    manifest, arrays = read_arrays(path, FORMAT, VERSION)
    try:
        name, trained_on = checked(manifest["name"], str), checked(manifest["trained_on"], frozenset[str])
        if manifest.get("for_embeddings"):
            trained = {EMBEDDINGS: METHODS[EMBEDDINGS].from_stored({}, arrays), Cosine.key: {}}
            return Model(name, False, trained, trained_on=trained_on)
        fingerprints = checked(manifest.get("fingerprints", {}), dict[str, str])
        trained, warnings = _read_methods(path, manifest, arrays, fingerprints)
        before, now = checked(manifest.get("sample_scores", {}), dict[str, float]), _sample_scores(trained)
        changed = [
            key
            for key in trained
            if fingerprints.get(key, "") != METHODS[key].fingerprint()
            or not math.isclose(before.get(key, 0), now.get(key, 0), rel_tol=1e-3, abs_tol=1e-6)
        ]
        warnings += (f"{METHODS[key].title} has changed since this model was trained, {_NO_VERDICT}" for key in changed)
        model = Model(
            name,
            checked(manifest["for_rendered_heads"], bool),
            trained,
            tuple(_bands(manifest["bands"], arrays["reference_scores"], without=changed)),
            trained_on,
            calibrated_on=checked(manifest.get("calibrated_on", []), frozenset[str]),
            usual_flaws=checked(manifest.get("usual_flaws", []), frozenset[str]),
            warnings=tuple(warnings),
        )
        if any(list(model.trained[key].by_pose) != list(model.worlds.by_pose) for key in model.presets):
            raise ValueError("its presets have different poses")
    except MISSHAPEN as error:
        raise damaged(path, FORMAT, error) from error
    return model


def _read_methods(path: Path, manifest: Json, arrays: Arrays, named: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
    """What the file's methods learned, and a warning for each that is not installed or cannot use its part."""
    trained, warnings = dict[str, Any](), []
    for key in (key for key in named if key not in METHODS):
        remedy = BROKEN.get(key, "Install its package to use it.")
        warnings.append(f"This model has the method {key!r:.50}, which is not installed. {remedy}")
    for key, method in METHODS.items():
        if key != DEFAULT_PRESET and (method.for_embeddings or manifest.get(key) is None):
            continue
        own = {name.removeprefix(f"{key}/"): each for name, each in arrays.items() if name.startswith(f"{key}/")}
        try:
            learned = method.from_stored(manifest[key], own, *(trained[part] for part in method.builds_on))
            # The tests try the built-in models out, which spares every launch the time.
            if path.parent != resource("models"):
                method.check_stored(learned)
            _sample_scores({key: learned})
        except Exception as error:
            if is_built_in(method):
                raise
            warnings.append(f"{method.title} cannot use its part of this model ({cause_of(error)}). Train it again.")
        else:
            trained[key] = learned
    return trained, warnings


def _sample_scores(trained: Mapping[str, Any]) -> dict[str, float]:
    """Those of other packages' methods, whose code may change while a model stays."""
    return {key: METHODS[key].sample_score(each) for key, each in trained.items() if not is_built_in(METHODS[key])}


def _band_entry(band: Band) -> _BandEntry:
    counts = {
        method: {kind: (len(trials.genuine), len(trials.impostor)) for kind, trials in reference.by_kind.items()}
        for method, reference in band.references.items()
    }
    return {
        "low": band.low,
        "high": band.high,
        "gallery_turn": band.gallery_turn,
        "counts": counts,
        "decider": band.decider,
    }


def _bands(entries: list[Json], stored: np.ndarray, without: Collection[str]) -> Iterator[Band]:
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
        kept = {method: each for method, each in references.items() if method not in without}
        yield Band(entry["low"], entry["high"], kept, entry["gallery_turn"], entry.get("decider", ""))
    if len(scores):
        raise ValueError("its reference scores do not match their counts")
