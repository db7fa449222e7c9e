"""`faceviz.compare` and its result: the small, stable face of the workflows."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import POINT_NAMES, Face
from faceviz.storage.photos import Photo, photo_from_array, read_photo
from faceviz.workflows.compare import compare_photos
from faceviz.workflows.comparison import Comparison

PhotoLike: TypeAlias = str | os.PathLike[str] | NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Score:
    """A method's raw score, its equal-error threshold, and `same`, `different`, `inconclusive` or None.

    Only `joint_bayes` and `cross_pose` have the rest. `terms` and `by_direction` sum to the score. `by_region` is a map
    for each gallery photo and then the probe's, and sums to the score less its constant.
    """

    score: float
    threshold: float | None
    verdict: str | None
    terms: dict[str, float] | None = field(default=None, compare=False)
    by_direction: Floats | None = field(default=None, compare=False, repr=False)
    by_region: Floats | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class FoundFace:
    points: dict[str, tuple[float, float]]
    yaw: float
    finder: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """`posterior` and `delta` are (25, 21): one value for each patch of the probe."""

    verdict: str | None
    scores: dict[str, Score]
    warnings: list[str]
    gallery: FoundFace
    probe: FoundFace
    posterior: Floats = field(repr=False)
    delta: Floats = field(repr=False)


def compare(
    gallery: PhotoLike,
    probe: PhotoLike,
    *,
    model: str | os.PathLike[str] | None = None,
    gallery_yaw: float | None = None,
    probe_yaw: float | None = None,
    oracle: PhotoLike | None = None,
    also_gallery: Sequence[PhotoLike] = (),
) -> Result:
    """Compare the largest face in each of two photos, given as paths or as grey or RGB arrays.

    `model` is a built-in model's name or a model file. A yaw, in degrees, overrides the estimate.
    `oracle` is a second photo of the gallery person at the probe's pose, and adds IGM to the scores.
    Raises `InputError` for input that cannot be used, and its subclass `NoFaceError` if no face is found.
    """
    if isinstance(also_gallery, str | os.PathLike):
        also_gallery = [also_gallery]
    comparison = compare_photos(
        _photo(gallery, "the gallery array"),
        _photo(probe, "the probe array"),
        model=model,
        gallery_yaw=gallery_yaw,
        probe_yaw=probe_yaw,
        oracle=None if oracle is None else _photo(oracle, "the oracle array"),
        also_gallery=[_photo(extra, f"also_gallery[{index}]") for index, extra in enumerate(also_gallery)],
    )
    return Result(
        verdict=comparison.verdict,
        scores={key: _score(comparison, key) for key in comparison.scores},
        warnings=list(comparison.warnings),
        gallery=_found(comparison.gallery.face),
        probe=_found(comparison.probe.face),
        posterior=comparison.evidence.posterior.reshape(comparison.grid.shape),
        delta=comparison.evidence.delta.reshape(comparison.grid.shape),
    )


def _score(comparison: Comparison, key: str) -> Score:
    method = comparison.scores[key]
    score = Score(score=method.score, threshold=method.threshold, verdict=method.verdict)
    if key not in comparison.joints:
        return score
    parts = comparison.joints[key].breakdown()
    return replace(score, terms=parts.terms, by_direction=parts.by_direction, by_region=parts.by_region)


def _photo(source: PhotoLike, array_name: str) -> Photo:
    if isinstance(source, str | os.PathLike):
        return read_photo(Path(source))
    return photo_from_array(np.asarray(source), array_name)


def _found(face: Face) -> FoundFace:
    return FoundFace(points=dict(zip(POINT_NAMES, face.points, strict=True)), yaw=face.yaw, finder=face.finder)
