"""The pictures of a Joint Bayesian score as plain values, which the window and the figure both draw."""

import functools
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Ints, Pixels
from faceviz.engine.joint_bayes.breakdown import Breakdown
from faceviz.engine.joint_bayes.crop import without_border
from faceviz.engine.joint_bayes.system import CROSS_POSE, KEY, Encoding, Part, System
from faceviz.figures.patch_maps import DEFAULT_OPACITY, coloured, display_grey, posterior_colours

# What one cell must add to, or take from, the score to reach an end of the colour scale.
REGION_REACH = {KEY: 0.15, CROSS_POSE: 0.08}
REGION_WORDS = "two people", "one person"

_STEP_WORDS = {
    "gallery": ("Gallery term", "far from the training average?"),
    "probe": ("Probe term", "far from the training average?"),
    "cross": ("Cross term", "away from it in the same ways?"),
    "distance": ("Distance", "cost of being far apart"),
    "agreement": ("Agreement", "what no distance can see"),
    "constant": ("Constant", "alike for every pair"),
}


@dataclass(frozen=True)
class Step:
    title: str
    meaning: str
    start: float
    change: float

    @property
    def end(self) -> float:
        return self.start + self.change


@dataclass(frozen=True, eq=False)
class ModelView:
    """One part's model. Spectra are eigenvalues, largest first. A and G (k, k) are in the basis of its PCA."""

    identity_spectrum: Floats
    variation_spectrum: Floats
    own: Floats
    cross: Floats


def waterfall(breakdown: Breakdown, as_distance: bool) -> list[Step]:
    steps: list[Step] = []
    for key, change in (breakdown.distance_terms if as_distance else breakdown.terms).items():
        steps.append(Step(*_STEP_WORDS[key], steps[-1].end if steps else 0.0, change))
    return steps


def face_crop(face: Encoding) -> Floats:
    return without_border(face.crop).astype(np.float32)


def face_picture(face: Encoding) -> Pixels:
    return display_grey(face_crop(face))


def signed_colours(values: Floats, reach: float) -> Pixels:
    """Red below zero and blue above, as (..., 3)."""
    return coloured(np.clip(0.5 + values / (2 * reach), 0, 1), posterior_colours())


def cell_shares(breakdown: Breakdown) -> Floats:
    """The maps, each cell with an even part of the constant, so that they sum to the score and zero is neutral."""
    maps = breakdown.by_region
    halves = np.append(np.full(len(maps) - 1, 0.5 / (len(maps) - 1)), 0.5)
    # A canvas can have cells that no view reaches.
    seen = (maps != 0) | ~maps.any(axis=(1, 2), keepdims=True)
    return maps + seen * (halves * breakdown.terms["constant"] / seen.sum(axis=(1, 2)))[:, None, None]


def region_overlay(shares: Floats, reach: float) -> Pixels:
    return np.dstack([signed_colours(shares, reach), np.full(shares.shape, round(255 * DEFAULT_OPACITY), np.uint8)])


@functools.lru_cache(maxsize=4)
def direction_order(system: System) -> Ints:
    """All parts' directions, the most telling first."""
    return np.argsort(-system.joined.ratios, kind="stable")


def pair_ellipse(ratio: float, gallery_photos: int, same: bool, deviations: float) -> Floats:
    """Points (n, 2) around where (gallery, probe) falls along one direction, for one person or for two."""
    shared = ratio * same
    covariance = np.array([[ratio + 1 / gallery_photos, shared], [shared, ratio + 1]])
    angles = np.linspace(0, 2 * np.pi, 64)
    return deviations * np.column_stack([np.cos(angles), np.sin(angles)]) @ np.linalg.cholesky(covariance).T


def split_pictures(system: System, faces: list[Encoding]) -> list[Pixels]:
    """The first face as the model sees it, the identity behind all the faces, and the first one's variation."""
    seen = faces[0].coordinates
    identity = system.joined.identity_part(np.array([face.coordinates for face in faces]))
    return [sketch(system, each) for each in (seen, identity, seen - identity)]


def direction_pictures(system: System, direction: int) -> list[Pixels]:
    """The average face, pushed far each way along one direction."""
    push = np.zeros(len(system.owners))
    # The other parts would see the same trait, and the sketch takes a share from each.
    push[direction] = 4 * len(system.parts) * np.sqrt(1 + system.joined.ratios[direction])
    return [sketch(system, -push), sketch(system, push)]


def sketch(system: System, coordinates: Floats) -> Pixels:
    return np.clip(150 + 52 * system.sketcher.draw(coordinates), 0, 255).astype(np.uint8)


@functools.lru_cache(maxsize=8)
def model_view(part: Part) -> ModelView:
    form = part.model.form
    identity, variation = (np.linalg.eigvalsh(covariance)[::-1] for covariance in part.model.covariances())
    own, cross = ((form.directions * factors) @ form.directions.T for factors in (form.own, form.cross))
    return ModelView(identity, variation, own, cross)
