"""The edges of the eyelids and lips, shared by sculpting and painting so that the two agree."""

from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import bell
from faceviz.engine.heads.traits import Eyes, Mouth


class Lids(NamedTuple):
    """The eyelids' heights. `along` runs from −1 at the inner corner to 1 at the outer."""

    along: Floats
    upper: Floats
    lower: Floats

    def depth_inside(self, y: Floats) -> Floats:
        """The depth inside the opening in millimetres, negative outside."""
        return np.minimum(self.upper - y, y - self.lower)


class Lips(NamedTuple):
    """The lips' heights, which start at `line`. `along` runs from 0 in the middle to 1 at a corner."""

    along: Floats
    line: Floats
    upper: Floats
    lower: Floats


def lids_at(x: Floats, eyes: Eyes) -> Lids:
    outward = np.abs(x) - eyes.x + 0.6
    along = outward / eyes.half_width
    arc = np.maximum(1 - along * along, -1.5)
    axis = eyes.tilt * outward - 0.9
    skew = np.clip(along, -1, 1)
    upper = axis + 5.4 * eyes.opening * arc * (1 - 0.12 * skew + 0.3 * skew * skew)
    return Lids(along, upper, axis - 4.2 * eyes.opening * arc * (1 + 0.25 * skew))


def lips_at(x: Floats, mouth: Mouth) -> Lips:
    along = np.abs(x) / mouth.half_width
    within = np.minimum(along, 1)
    arc = 1 - within * within
    line = mouth.y + mouth.corner_lift * within**3 - 0.7 * bell(along / 0.2) + 0.4 * bell((along - 0.4) / 0.25)
    upper = mouth.upper * arc**1.1 * (1 - mouth.bow * bell(along / 0.13) + 0.1 * bell(along / 0.3))
    return Lips(along, line, upper + 0.01, mouth.lower * arc**0.85 + 0.01)
