"""A plane of two of the DCT coefficients of real patches, with a world model on it, so that every step can be seen."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.gmm.em import em_steps, variance_floor
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.training import FLOOR_FRACTION
from faceviz.figures.charts.chart import Axis, Dots, Layer, Line, ellipse
from faceviz.learn.demo import Setting, Slider, span
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.workflows.pair.comparison import Comparison

# The DCT's constant pattern, and its first one that changes from top to bottom.
SHOWN_COEFFICIENTS = [0, 2]
ACROSS = Axis(-32, 28, "brightness", [(-20, "dark"), (0, "0"), (20, "light")])
UP = Axis(-21, 21, "top − bottom", [(-15, "−15"), (0, "0"), (15, "15")])
HUES = ("blue", "orange", "green", "purple", "pink", "gold")
WORLD_PEOPLE = 3
ITERATIONS = 30
COMPONENTS = 4
# A mixture starts as small blobs, with this fraction of the data's variance.
_START_VARIANCE = 0.05
# Contours at two standard deviations would hide each other.
_REACH = 1.0
PLACE = (
    Slider("brightness", "Brightness", span(-30, 26, 0.5), 0, on_picture=True),
    Slider("slope", "Top − bottom", span(-19, 19, 0.5), 0, on_picture=True),
)


@dataclass(frozen=True, eq=False)
class Plane:
    """The patches (n, 2) of the client's gallery photo, and of other people's."""

    client: Floats
    others: Floats
    seed: int


@functools.lru_cache(maxsize=4)
def _plane_of(comparison: Comparison, seed: int, real_faces: bool) -> Plane:
    others = (example_pair(Setting(seed + 1 + person, real_faces))[1] for person in range(WORLD_PEOPLE))
    client, *rest = (each.gallery.features[:, SHOWN_COEFFICIENTS] for each in (comparison, *others))
    return Plane(client, np.vstack(rest), seed)


def plane_for(setting: Setting) -> tuple[Plane, str]:
    pair, comparison = example_pair(setting)
    return _plane_of(comparison, setting.seed, setting.real_faces), pair.credit


@functools.lru_cache(maxsize=16)
def em_course(plane: Plane, components: int, start: int) -> tuple[list[Mixture], Floats]:
    """The mixture and its mean log likelihood, before EM and after each iteration."""
    rows = plane.others
    means = np.random.default_rng([plane.seed, start]).permutation(rows)[:components]
    variances = np.tile(_START_VARIANCE * rows.var(axis=0), (components, 1))
    first = Mixture(np.full(components, 1 / components), means, variances)
    steps = list(itertools.islice(em_steps(first, rows, variance_floor(rows, FLOOR_FRACTION)), ITERATIONS + 1))
    return [first, *(mixture for mixture, _ in steps[:-1])], np.array([fit for _, fit in steps])


def world_of(plane: Plane, components: int = COMPONENTS) -> Mixture:
    return em_course(plane, components, 1)[0][-1]


def client_rows(plane: Plane, count: int) -> Floats:
    return np.random.default_rng(plane.seed).permutation(plane.client)[:count]


def by_component(mixture: Mixture, rows: Floats, radius: float, opacity: float) -> Iterator[Layer]:
    likeliest = mixture.responsibilities(rows).argmax(axis=1)
    for component in np.unique(likeliest):
        yield Dots(rows[likeliest == component], HUES[component], radius=radius, opacity=opacity)


def contours(mixture: Mixture, dashed: bool = False) -> Iterator[Layer]:
    for mean, variances, colour in zip(mixture.means, mixture.variances, HUES, strict=False):
        yield Line(*ellipse(mean, np.diag(variances), _REACH), colour, width=1.5 if dashed else 3, dashed=dashed)
