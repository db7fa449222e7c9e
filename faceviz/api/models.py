"""`faceviz.load_model`, and the model that it and `faceviz.train` return."""

import os
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from faceviz.api.arguments import as_path, require_known
from faceviz.api.notices import warn_caller
from faceviz.api.photos import PhotoLike, as_photo, photo_list
from faceviz.engine.arrays import Floats
from faceviz.engine.methods.base import Method, scores_by_label
from faceviz.engine.methods.embeddings.training import VectorModel
from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.engine.methods.registry import EMBEDDINGS, LABELS, METHODS
from faceviz.engine.model import Model as TrainedModel
from faceviz.errors import InputError
from faceviz.pools.threads import allowed_cores
from faceviz.progress import Progress
from faceviz.progress_bar import progress_bar
from faceviz.storage import cache
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.storage.models import files
from faceviz.storage.models.library import BUILT_IN, model_destination
from faceviz.storage.outputs import check_outputs
from faceviz.workflows.pair.compare import compare_aligned
from faceviz.workflows.pair.subjects import AlignedFace, align_subject, cropped_face, find_subject
from faceviz.workflows.study.settings import Study


def photo_matrix(model: TrainedModel, galleries: Any, probes: Any, method: str, progress: Progress) -> Floats:
    require_known(method, LABELS, "method", "a method")
    rows, columns = photo_list(galleries, "galleries"), photo_list(probes, "probes")
    prepared: dict[Hashable, AlignedFace] = {}

    def aligned(source: PhotoLike, argument: str) -> AlignedFace:
        key = os.fspath(source) if isinstance(source, str | os.PathLike) else id(source)
        if key not in prepared:
            prepared[key] = align_subject(find_subject(as_photo(source, argument)), model)
        return prepared[key]

    scores = np.empty((len(rows), len(columns)))
    if not scores.size:
        return scores
    # Score one pair first, to refuse a method that the model lacks before the slow work.
    offered = compare_aligned(model, [aligned(rows[0], "galleries[0]")], aligned(columns[0], "probes[0]")).scores
    if method not in offered:
        raise InputError(
            f"method: {method!r} is not in this model, or needs an oracle photo. Choose from {', '.join(offered)}."
        )
    key, faces = LABELS[method].method, []
    scorer, trained = METHODS[key], model.trained[key]
    for column, source in enumerate(columns):
        progress("Preparing the probes", column / len(columns))
        faces.append(aligned(source, f"probes[{column}]"))
    # The probes are taken in order of yaw, since a gallery is enrolled again whenever the probe's pose changes.
    by_yaw = sorted(range(len(faces)), key=lambda column: faces[column].face.yaw)
    for row, source in enumerate(rows):
        gallery = [aligned(source, f"galleries[{row}]").descriptions[key]]
        for done, column in enumerate(by_yaw):
            progress("Scoring the pairs", (row * len(faces) + done) / scores.size)
            scores[row, column] = scores_by_label(scorer, trained, gallery, faces[column].descriptions[key])[method]
    return scores


def embedding_matrix(model: VectorModel, galleries: Any, probes: Any, method: str) -> Floats:
    first, second = _embeddings(model, galleries, "galleries"), _embeddings(model, probes, "probes")
    require_known(method, [KEY], "method", "a method for embeddings")
    with allowed_cores() as side_by_side:
        return model.model.form.score_matrix(model.reduction.apply(first), model.reduction.apply(second), side_by_side)


def _embeddings(model: VectorModel, given: Any, argument: str) -> Floats:
    width = len(model.reduction.mean)
    refusal = InputError(
        f"{argument}: this model is for embeddings, and cannot score photos. "
        f"Give rows of {width} finite numbers, or use a model that was trained on photos."
    )
    try:
        rows = np.atleast_2d(np.asarray(given, np.float64))
    except (TypeError, ValueError) as error:
        raise refusal from error
    if rows.shape[1:] != (width,) or not np.isfinite(rows).all():
        raise refusal
    return rows


class Model:
    """A trained model, for photos or for embeddings. It lives in memory, so its file may change or go.

    `changes` are sentences on what `calibrate` changed, if that made the model.
    """

    changes: tuple[str, ...] = ()
    _made_from = Study()  # Saving must not replace its data.

    def __init__(self, name_or_path: str | os.PathLike[str]) -> None:
        path = files.model_path(name_or_path)
        # Saving writes these back, so that nothing is rounded twice and the provenance is kept.
        self._manifest, self._arrays = read_arrays(path, files.FORMAT, files.VERSION)
        self._engine = files.load_model(path, for_embeddings=None)
        self._source, self._digest = os.fspath(name_or_path), cache.file_digest(path)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the model and return its file. A string with no folder and no `.npz` is a name in the library."""
        file = as_path(path, "path")
        if isinstance(path, str):
            file = model_destination(path)
        check_outputs([file], self._made_from.inputs())
        write_arrays(file, files.FORMAT, self._manifest["version"], self._manifest | {"name": file.stem}, self._arrays)
        if self._source not in BUILT_IN:  # A study needs a built-in's name to tell which sets it was trained on.
            self._source, self._digest = str(file.absolute()), cache.file_digest(file)
        return file

    def score_matrix(self, galleries: Iterable[PhotoLike], probes: Iterable[PhotoLike], method: str = "wiam") -> Floats:
        """Score (galleries, probes) as `compare` would, preparing each photo once.

        A model for embeddings takes rows (n, d) in place of photos, with the method `joint_bayes`.
        """
        if self._engine.for_embeddings:
            return embedding_matrix(self._engine.trained[EMBEDDINGS], galleries, probes, method)
        with progress_bar() as progress:
            return photo_matrix(self._engine, galleries, probes, method, progress)

    def embed(self, photos: Iterable[PhotoLike], method: str = "network") -> Floats:
        """The embeddings (photos, dimensions) of each photo's largest face. `evaluate` reads them, once saved."""
        model, sources = self._engine, photo_list(photos, "photos")
        offered = [key for key in model.trained if type(METHODS[key]).embedding is not Method.embedding]
        if method not in offered:
            remedy = f"Choose from {', '.join(offered)}" if offered else "Add a network with `faceviz.calibrate`"
            raise InputError(f"method: this model has no embeddings by {method!r}. {remedy}.")
        scorer, trained, rows = METHODS[method], model.trained[method], list[Floats]()

        def embedded(number: int) -> Any:
            subject = find_subject(as_photo(sources[number], f"photos[{number}]"))
            return scorer.embedding(scorer.describe(trained, cropped_face(subject, scorer.crops_of(trained))))

        with progress_bar() as progress, allowed_cores() as side_by_side:
            for start in range(0, len(sources), 16):
                progress("Embedding the photos", start / len(sources))
                rows += side_by_side(embedded, range(start, min(start + 16, len(sources))))
        return np.array(rows)

    def __repr__(self) -> str:
        kind = "embeddings" if self._engine.for_embeddings else "photos"
        return f"<faceviz model {self._manifest.get('name')!r}, for {kind}>"


ModelLike: TypeAlias = Model | str | os.PathLike[str]


def load_model(name_or_path: str | os.PathLike[str]) -> Model:
    """Load `photos`, `rendered`, a model file, or a model in the library."""
    model = Model(_name_or_path(name_or_path, "name_or_path"))
    warn_caller(model._engine.warnings, ())
    return model


def for_photos(model: ModelLike) -> TrainedModel | str:
    if not isinstance(model, Model):
        return _name_or_path(model, "model")
    if model._engine.for_embeddings:
        raise InputError("model: is for embeddings, and cannot score photos. Use one that was trained on photos.")
    return model._engine


def stored(model: ModelLike) -> str:
    """A name or path from which a study can load the model. A model that has no file is written to the cache."""
    if not isinstance(model, Model):
        return _name_or_path(model, "model")
    try:
        if cache.file_digest(files.model_path(model._source)) == model._digest:
            return model._source
    except InputError:
        pass
    path = cache.entry_path(model._digest, suffix="") / "unsaved.npz"
    write_arrays(path, files.FORMAT, model._manifest["version"], model._manifest, model._arrays)
    return str(path)


def _name_or_path(value: object, argument: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{argument}: is a {type(value).__name__}. Give a model's name or its file.")
    return str(os.fspath(value))
