"""One Joint Bayesian score, taken apart in three exact ways: by term, by direction and by region of the face.

With n gallery photos, `a` is their mean along the directions and `b` the probe. The exact ratio for a set keeps the
form of a pair's, with another A for each side. With c(m) = λ / (1 + mλ):

    A_gallery = n² (c(n+1) − c(n))        A_probe = c(n+1) − c(1)        G = −n c(n+1)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.joint_bayes.baselines import BASELINES
from faceviz.engine.joint_bayes.crop import View
from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.engine.joint_bayes.system import Encoding, System

# Joint Bayesian on what the baselines see.
FIRST_PART = "first_part"


class Coefficients(NamedTuple):
    """The score's coefficients per direction, each with its part's weight."""

    gallery: Floats
    probe: Floats
    cross: Floats
    constant: Floats


@dataclass(frozen=True, eq=False)
class Breakdown:
    """A score in parts. A variant other than `both` has no form for sets, and takes the gallery's mean as one face."""

    system: System
    galleries: Sequence[Encoding]
    probe: Encoding
    variant: str = "both"

    @cached_property
    def coordinates(self) -> tuple[Floats, Floats]:
        return np.mean([face.coordinates for face in self.galleries], axis=0), self.probe.coordinates

    @cached_property
    def coefficients(self) -> Coefficients:
        model, weights, count = self.system.joined, self.system.weights, len(self.galleries)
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
            "constant": float(factors.constant.sum() + self.system.bias),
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
        constants = factors.constant + self.system.bias * sizes / sizes.sum()
        return 0.5 * (factors.gallery * a * a + factors.probe * b * b) - factors.cross * a * b + constants

    @cached_property
    def by_region(self) -> Floats:
        """Maps (photos, rows, columns) of the galleries, then the probe. They sum to the score less its constant."""
        (a, b), factors = self.coordinates, self.coefficients
        on_gallery = 0.5 * (factors.gallery * a - factors.cross * b) / len(self.galleries)
        on_probe = 0.5 * (factors.probe * b - factors.cross * a)
        pulls, parts = np.array([on_gallery, on_probe]), self.system.parts
        on_rows = [pulls[:, self.system.owners == n] @ part.model.directions.T for n, part in enumerate(parts)]
        # Both sides at once, since reading each part's large matrix is most of the time.
        on_entries = [part.carry_back(each) for part, each in zip(parts, on_rows, strict=True)]
        sides = [*((face, 0) for face in self.galleries), (self.probe, 1)]
        return np.array([self._map(face, side, on_rows, on_entries) for face, side in sides])

    def _map(self, face: Encoding, side: int, on_rows: Sequence[Floats], on_entries: Sequence[Floats]) -> Floats:
        """One face's shares by region, from both sides' pulls on each part's row (2, k) and entries (2, D)."""
        by_view: dict[View, Floats] = {}
        for part, each, on_row, pulls in zip(self.system.parts, face.descriptions, on_rows, on_entries, strict=True):
            shares = each.entries * pulls[side]
            if pulls.dtype == np.float32:
                # Its rounding, a few millionths of the score, is spread evenly.
                shares += (on_row[side] @ each.row - shares.sum()) / len(shares)
            by_view[part.view] = by_view.get(part.view, 0) + each.seen.by_region(shares)
        return np.sum([view.redrawn(cells, self.system.canvas, face.face) for view, cells in by_view.items()], axis=0)


def reference_key(system: System, name: str) -> str:
    """The key that a variant's or a baseline's reference scores are kept under."""
    return system.key if name == "both" else f"{system.key}.{name}"


def pair_scores(
    system: System, first: Floats, second: Floats, rows: tuple[Floats, Floats] | None = None
) -> dict[str, Floats]:
    """The scores of aligned lists of coordinates (n, k). The first part's `rows` add every variant and baseline."""
    forms = system.joined.form.weighted(system.weights).variants()
    scores = {
        key: forms[key].shares(first, second).sum(axis=1) + system.bias for key in (VARIANTS if rows else ["both"])
    }
    if rows and system.baselines:
        scores[FIRST_PART] = system.parts[0].model.form.score_pairs(*rows)
        scores |= {key: system.baselines[key].score_pairs(*rows) for key in BASELINES if key in system.baselines}
    return scores


def all_scores(system: System, galleries: Sequence[Encoding], probe: Encoding) -> dict[str, float]:
    """The scores by variant, first part, then baseline. All but `both` take the gallery's mean as one face."""
    exact = Breakdown(system, galleries, probe)
    rows = np.mean([face.descriptions[0].row for face in galleries], axis=0)[None], probe.descriptions[0].row[None]
    scores = pair_scores(system, exact.coordinates[0][None], probe.coordinates[None], rows)
    return {key: float(values[0]) for key, values in scores.items()} | {"both": exact.score}
