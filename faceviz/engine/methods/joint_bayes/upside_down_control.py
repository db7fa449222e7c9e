"""How much of a score two strangers would get too, because their photos share a room, a flaw or a look.

Whatever two photos share and the training set lacks counts as identity. Two measures find that part. Neither needs
a list of flaws, stored faces, or anyone's group:

- The upside-down control is the cross term with one face turned top to bottom. Tone and texture survive that, and the
  layout of the features does not.
- The plain cosine counts agreement in every direction alike, also in those that vary between one person's photos.
  Two photos that agree there were taken alike.

The weights were chosen by both errors in every group; docs/methods.md says on which pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.faces.crops import Crops
from faceviz.engine.methods.joint_bayes.system import Encoding, System

# Up to this much, in units of the score, the control's tone is the noise that every pair has.
_TONE_NOISE = 2.0
# One direction in this many, those with the most identity, carries tone. Flaws lie along the rest.
_DIRECTIONS_PER_TONE = 30
# Half of the genuine everyday pairs share this much of their conditions.
_USUAL_CONDITIONS = 4.0
_MARGIN_PER_TONE, _MOST_MARGIN = 4.0, 2.0


class Weights(NamedTuple):
    """The weights of the discount.

    `cosine` is the cost of a cosine of 1, as a share of an average face's cross term with itself. `texture_noise`, in
    units of the score, is free, and `texture` multiplies the rest. Only the share `tone` of the tone is taken off: it
    is also a true part of identity, so a full discount would cost people of a rare tone their true matches.
    """

    cosine: float
    tone: float
    texture_noise: float
    texture: float = 1.25


# By whether the poses are alike. A shared room raises the cosine most at like poses; elsewhere the control does more.
WEIGHTS = {True: Weights(0.53, 0.16, 2.3), False: Weights(0.33, 0.3, 1.0)}
# For references that are not adjusted. Genuine pairs have a cosine too, so it is not taken off the pair alone.
CONTROL_ALONE = {True: Weights(0.0, 0.9, 1.5, 2.0), False: Weights(0.0, 0.55, 1.0, 2.0)}


class Shared(NamedTuple):
    """A pair's `score` and `cross` term, that term `upside_down`, and the three parts of the score's discount."""

    score: Floats
    cross: Floats
    upside_down: Floats
    conditions: Floats
    tone: Floats
    texture: Floats

    @property
    def discount(self) -> Floats:
        return self.conditions + self.tone + self.texture

    @property
    def adjusted(self) -> Floats:
        return self.score - self.discount

    @property
    def look_alike_margin(self) -> Floats:
        """The extra margin for `same`, since strangers who share a rare tone and a studio outscore everyday ones."""
        both = np.minimum(self.conditions - _USUAL_CONDITIONS, _MARGIN_PER_TONE * self.tone)
        return np.asarray(np.maximum(np.minimum(both, _MOST_MARGIN) - self.texture, 0))


@dataclass(frozen=True, eq=False)
class Control:
    """A system's control. It works on signatures (2, k): a face's coordinates, and those of the face upside down."""

    system: System

    def signature(self, upright: Encoding, crops: Crops) -> Floats:
        flipped = {view: np.ascontiguousarray(crops[view][::-1]) for view in self.system.views}
        return np.array([upright.coordinates, self.system.encode(flipped, upright.face).coordinates])

    def pooled(self, signatures: Sequence[Floats]) -> Floats:
        """Pool one person's signatures: their mean, at one photo's length, so that strangers score as with one."""
        if len(signatures) == 1:
            return signatures[0]
        mean, owners = np.mean(signatures, axis=0), self.system.owners
        squares = np.bincount(owners, mean[0] * self._in_plain_metric(mean[0]))
        return np.asarray(mean / np.sqrt(np.maximum(squares, 1e-12))[owners])

    def measure(self, galleries: Floats, probes: Floats, weights: Weights) -> Shared:
        """What pairs of signatures (..., 2, k) share. One probe may stand against many galleries."""
        form, is_tone = self.system.joined.form.weighted(self.system.weights), self._is_tone
        (a, flipped_a), (b, flipped_b) = np.moveaxis(galleries, -2, 0), np.moveaxis(probes, -2, 0)

        def upside_down(factors: Floats) -> Floats:
            return np.asarray(np.vecdot(a, factors * flipped_b) + np.vecdot(flipped_a, factors * b)) / 2

        cross = np.vecdot(a, -form.cross * b)
        own = np.einsum("...k,...k,k->...", a, a, form.own) + b**2 @ form.own
        tone, texture = upside_down(-form.cross * is_tone), upside_down(-form.cross * ~is_tone)
        cosine = np.vecdot(a, self._in_plain_metric(b)) / len(self.system.parts)
        return Shared(
            score=cross + own / 2 + form.constant.sum() + self.system.bias,
            cross=cross,
            upside_down=tone + texture,
            conditions=weights.cosine * float(-form.cross @ (1 + self.system.joined.ratios)) * cosine,
            tone=weights.tone * np.maximum(tone - _TONE_NOISE, 0),
            texture=weights.texture * np.maximum(texture - weights.texture_noise, 0),
        )

    @cached_property
    def _is_tone(self) -> Bools:
        counts = [len(part.model.ratios) for part in self.system.parts]
        return np.concatenate([np.arange(count) < max(count // _DIRECTIONS_PER_TONE, 1) for count in counts])

    @cached_property
    def _plain_metrics(self) -> list[Floats]:
        """For each part, the matrix under which two faces' coordinates give the product of their unit rows."""
        grams = (part.model.directions.T @ part.model.directions for part in self.system.parts)
        return [np.linalg.pinv(gram, hermitian=True) for gram in grams]

    def _in_plain_metric(self, coordinates: Floats) -> Floats:
        owners = self.system.owners
        return np.concatenate([coordinates[..., owners == n] @ each for n, each in enumerate(self._plain_metrics)], -1)
