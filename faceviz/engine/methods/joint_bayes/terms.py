"""One Joint Bayesian score, taken apart exactly: by term and by direction.

With n gallery photos, `a` is their mean along the directions and `b` the probe. The exact ratio for a set keeps the
form of a pair's, with another A for each side. With c(m) = λ / (1 + mλ):

    A_gallery = n² (c(n+1) − c(n))        A_probe = c(n+1) − c(1)        G = −n c(n+1)
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.joint_bayes.model import JointModel


class Coefficients(NamedTuple):
    """The score's coefficients per direction, each with its part's weight."""

    gallery: Floats
    probe: Floats
    cross: Floats
    constant: Floats


class Terms:
    """The score of two faces' `coordinates` (k,) along the model's directions. The gallery's are the mean of `photos`.

    `weights` and `bias` are a fusion's. Any variant but `both` takes that mean as one face.
    """

    def __init__(
        self,
        model: JointModel,
        coordinates: tuple[Floats, Floats],
        photos: int = 1,
        weights: Floats | float = 1.0,
        bias: float = 0.0,
        variant: str = "both",
    ) -> None:
        self.model, self.coordinates, self.photos = model, coordinates, photos
        self.weights, self.bias, self.variant = weights, bias, variant

    @cached_property
    def coefficients(self) -> Coefficients:
        model, weights, count = self.model, self.weights, self.photos
        if self.variant != "both":
            form = model.form.variants()[self.variant].weighted(weights)
            return Coefficients(form.own, form.own, form.cross, form.constant)
        ratios = model.ratios
        one, own, together = (1 + photos * ratios for photos in (1, count, count + 1))
        cross = -weights * count * ratios / together
        constant = weights * 0.5 * np.log(one * own / together)
        return Coefficients(cross * count * ratios / own, cross * ratios / one, cross, constant)

    @cached_property
    def terms(self) -> dict[str, float]:
        """The score's terms by Eq. 4."""
        (a, b), factors = self.coordinates, self.coefficients
        return {
            "gallery": float(0.5 * factors.gallery @ (a * a)),
            "probe": float(0.5 * factors.probe @ (b * b)),
            "cross": float(-factors.cross @ (a * b)),
            "constant": float(factors.constant.sum() + self.bias),
        }

    @cached_property
    def pulls(self) -> dict[str, Floats]:
        """Each term as weights (2, k) on a gallery photo's and the probe's coordinates. They share the cross term."""
        (a, b), factors = self.coordinates, self.coefficients
        halves, nothing = np.array([[0.5 / self.photos], [0.5]]), np.zeros_like(a)
        return {
            "gallery": halves * [factors.gallery * a, nothing],
            "probe": halves * [nothing, factors.probe * b],
            "cross": halves * [-factors.cross * b, -factors.cross * a],
        }

    @cached_property
    def distance_terms(self) -> dict[str, float]:
        """Eq. 10's terms: a Mahalanobis distance, and what Joint Bayesian adds. Each side is scaled by its own A."""
        (a, b), factors = self.coordinates, self.coefficients
        gaps = np.sqrt(-factors.gallery) * a - np.sqrt(-factors.probe) * b
        agreement = (-np.sqrt(factors.gallery * factors.probe) - factors.cross) @ (a * b)
        return {
            "distance": float(-0.5 * gaps @ gaps),
            "agreement": float(agreement),
            "constant": self.terms["constant"],
        }

    @property
    def score(self) -> float:
        return sum(self.terms.values())

    @cached_property
    def by_direction(self) -> Floats:
        """Each direction's share of the score. The fusion's bias is spread in proportion to their own constants."""
        (a, b), factors = self.coordinates, self.coefficients
        sizes = np.abs(factors.constant) + 1e-300
        constants = factors.constant + self.bias * sizes / sizes.sum()
        return 0.5 * (factors.gallery * a * a + factors.probe * b * b) - factors.cross * a * b + constants
