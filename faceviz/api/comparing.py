"""`faceviz.compare` and its result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from faceviz.api.arguments import as_face_number, as_yaw
from faceviz.api.models import ModelLike, for_photos
from faceviz.api.photos import PhotoLike, as_photo, photo_list
from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.errors import InputError
from faceviz.workflows.pair.compare import compare_photos
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import AlignedFace

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Score:
    """A method's raw score, its equal-error threshold, and `same`, `different`, `inconclusive` or None.

    `log10_lr` is the calibrated likelihood ratio of one person against two, and is None where the verdict is.

    A method with a map has `terms`, which sum to the score, and `by_region`: a map for each gallery photo and then the
    probe's, which sum to the score less its constant. A Joint Bayesian score is also split `by_direction`, and
    has maps `by_term`.
    """

    score: float
    threshold: float | None
    verdict: str | None
    log10_lr: float | None = None
    terms: dict[str, float] | None = field(default=None, compare=False)
    by_direction: Floats | None = field(default=None, compare=False, repr=False)
    by_region: Floats | None = field(default=None, compare=False, repr=False)
    by_term: dict[str, Floats] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class FoundFace:
    """The face found in a photo. `crop` is the aligned face (115, 98) in grey levels, from which patches are cut.

    `quality` runs from 0 to 1, and `flaws` are words such as "grainy", the worst first.
    """

    points: dict[str, tuple[float, float]]
    yaw: float
    finder: str
    quality: float = field(compare=False)
    flaws: list[str] = field(compare=False)
    crop: Floats = field(compare=False, repr=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """What `compare` returns. The five arrays have a value per probe patch: (25, 21) with the paper's patches.

    `verdict` and `log10_lr` are those of the method whose key is `decided_by`. `withheld` says why a high score
    did not get `same`.
    """

    verdict: str | None
    decided_by: str | None = None
    log10_lr: float | None = None
    withheld: list[str]
    scores: dict[str, Score]
    warnings: list[str]
    gallery: FoundFace
    probe: FoundFace
    posterior: Floats = field(repr=False)
    delta: Floats = field(repr=False)
    log_client: Floats = field(repr=False)
    log_world_gallery: Floats = field(repr=False)
    log_world_probe: Floats = field(repr=False)
    _comparison: Comparison | None = field(default=None, repr=False)

    def figure(self) -> "Figure":
        """Draw what `faceviz compare --figure` saves, as a new matplotlib figure."""
        from faceviz.figures.pair.comparison_figure import comparison_figure

        if self._comparison is None:
            raise InputError("A result that was pickled or copied has no figure. Compare the photos again.")
        return comparison_figure(self._comparison)

    def _repr_png_(self) -> bytes | None:
        from faceviz.figures.pair.comparison_figure import comparison_figure

        return comparison_figure(self._comparison)._repr_png_() if self._comparison else None

    def __getstate__(self) -> dict[str, Any]:
        # The comparison holds the whole model, which would travel with every result from a worker process.
        return vars(self) | {"_comparison": None}


def compare(
    gallery: PhotoLike,
    probe: PhotoLike,
    *,
    model: ModelLike | None = None,
    gallery_yaw: float | None = None,
    probe_yaw: float | None = None,
    oracle: PhotoLike | None = None,
    also_gallery: Sequence[PhotoLike] = (),
    gallery_face: int | None = None,
    probe_face: int | None = None,
) -> Result:
    """Compare the largest face in each of two photos, given as paths, grey or RGB arrays, or Pillow images.

    `model` is a model, its name or its file. A yaw, in degrees, overrides the estimate.
    `gallery_face` and `probe_face` choose another face of a group photo, from 1 for the largest.
    `oracle` is a second photo of the gallery person at the probe's pose, and adds IGM to the scores.
    Raises `InputError` for input that cannot be used, and its subclass `NoFaceError` if no face is found.
    """
    extras = photo_list(also_gallery, "also_gallery")
    comparison = compare_photos(
        as_photo(gallery, "gallery"),
        as_photo(probe, "probe"),
        model=None if model is None else for_photos(model),
        gallery_yaw=as_yaw(gallery_yaw, "gallery_yaw"),
        probe_yaw=as_yaw(probe_yaw, "probe_yaw"),
        oracle=None if oracle is None else as_photo(oracle, "oracle"),
        also_gallery=[as_photo(extra, f"also_gallery[{index}]") for index, extra in enumerate(extras)],
        gallery_face=as_face_number(gallery_face, "gallery_face"),
        probe_face=as_face_number(probe_face, "probe_face"),
    )
    evidence, shape = comparison.evidence, comparison.grid.shape
    return Result(
        verdict=comparison.verdict,
        decided_by=comparison.deciding_method,
        log10_lr=comparison.log10_lr,
        withheld=comparison.withheld,
        scores={key: _score(comparison, key) for key in comparison.scores},
        warnings=list(comparison.warnings),
        gallery=_found(comparison.gallery),
        probe=_found(comparison.probe),
        posterior=evidence.posterior.reshape(shape),
        delta=evidence.delta.reshape(shape),
        log_client=evidence.log_client.reshape(shape).copy(),
        log_world_gallery=evidence.log_world_gallery.reshape(shape).copy(),
        log_world_probe=evidence.log_world_probe.reshape(shape).copy(),
        _comparison=comparison,
    )


def _score(comparison: Comparison, key: str) -> Score:
    method = comparison.scores[key]
    score = Score(score=method.score, threshold=method.threshold, verdict=method.verdict, log10_lr=method.log10_lr)
    if key not in comparison.explained:
        return score
    shares = comparison.explained[key].explanation()
    by_direction = shares.by_direction.copy() if isinstance(shares, Terms) else None
    by_term = {term: maps.copy() for term, maps in shares.by_term.items()} or None
    return replace(
        score, terms=shares.terms, by_direction=by_direction, by_region=shares.by_region.copy(), by_term=by_term
    )


def _found(aligned: AlignedFace) -> FoundFace:
    face = aligned.face
    points = dict(zip(POINT_NAMES, face.points, strict=True))
    quality, flaws, crop = aligned.quality.value, aligned.quality.flaws, aligned.crop.copy()
    return FoundFace(points=points, yaw=face.yaw, finder=face.finder, quality=quality, flaws=flaws, crop=crop)
