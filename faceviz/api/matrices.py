"""Every gallery against every probe, for photos and for embeddings."""

import os
from collections.abc import Hashable
from typing import Any

import numpy as np

from faceviz.api.arguments import require_known
from faceviz.api.photos import PhotoLike, as_photo, photo_list
from faceviz.engine.arrays import Floats
from faceviz.engine.methods.base import scores_by_label
from faceviz.engine.methods.embeddings.training import VectorModel
from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.engine.methods.registry import LABELS, METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.threads import allowed_cores
from faceviz.progress import Progress
from faceviz.workflows.pair.compare import compare_aligned
from faceviz.workflows.pair.subjects import AlignedFace, align_subject, find_subject


def photo_matrix(model: Model, galleries: Any, probes: Any, method: str, progress: Progress) -> Floats:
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
    # One pair tells what the model can score, before the time goes into the rest.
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
    # A gallery is enrolled again whenever the probe's pose changes.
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
