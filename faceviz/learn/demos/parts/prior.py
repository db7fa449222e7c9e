"""A face prior with known covariances, small enough to draw, for the demos of the second paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.methods.joint_bayes.model import JointModel, PairForm, diagonalise
from faceviz.figures.charts.chart import Axis, Chart, Layer, Line, ellipse

IDENTITY, VARIATION = "purple", "orange"
PEOPLE_COLOURS = ("blue", "green", "pink", "gold")
REACH = 6.0


@dataclass(frozen=True, eq=False)
class Prior:
    """Known covariances: `between` is S_μ, `within` is S_ε. For one seed, samples move smoothly as these change."""

    between: Floats
    within: Floats

    @cached_property
    def model(self) -> JointModel:
        ratios, directions = diagonalise(self.between, self.within)
        return JointModel(np.zeros(len(ratios)), directions, ratios)

    def identities(self, seed: int, people: int) -> Floats:
        """Sampled identities (people, d). Asking for more keeps the first ones."""
        return _draw(self.between, [seed, 1], people)

    def variations(self, seed: int, people: int, photos: int) -> Floats:
        """Sampled variations (people, photos, d). Asking for more of either keeps the first ones."""
        return np.stack([_draw(self.within, [seed, 2 + photo], people) for photo in range(photos)], axis=1)

    def pairs(self, seed: int, count: int) -> "SampledPairs":
        faces = self.identities(seed, count)[:, None] + self.variations(seed, count, 2)
        return SampledPairs(faces[:, 0], faces[:, 1], np.roll(faces[:, 1], 1, axis=0))


@dataclass(frozen=True, eq=False)
class SampledPairs:
    """Gallery faces (n, d), each with a genuine probe and an impostor."""

    gallery: Floats
    genuine: Floats
    impostor: Floats

    def scores(self, form: PairForm) -> tuple[Floats, Floats]:
        return form.score_pairs(self.gallery, self.genuine), form.score_pairs(self.gallery, self.impostor)

    def eer(self, form: PairForm) -> float:
        """The form's EER on these pairs, in per cent."""
        return 100 * equal_error(*self.scores(form)).rate


def stretched(x: float, y: float, width: float) -> Floats:
    """The covariance of a round cloud, `width` in standard deviation, plus a spread along (x, y)."""
    return np.outer((x, y), (x, y)) + width**2 * np.eye(2)


def contour(covariance: ArrayLike, colour: str, label: str = "", *, width: float = 2.5, dashed: bool = False) -> Line:
    return Line(*ellipse((0, 0), covariance), colour, label, width, dashed)


def plane(title: str, layers: Sequence[Layer], reach: float = REACH) -> Chart:
    """A chart for faces of two numbers, around the average face. They have no unit, so the axes have no ticks."""
    axis = Axis(-reach, reach, ticks=())
    cross = Line((-reach, reach, np.nan, 0, 0), (0, 0, np.nan, -reach, reach), "line", width=1)
    return Chart(title, axis, axis, [cross, *layers], to_scale=True)


def _draw(covariance: Floats, seed: list[int], count: int) -> Floats:
    return np.random.default_rng(seed).standard_normal((count, len(covariance))) @ np.linalg.cholesky(covariance).T
