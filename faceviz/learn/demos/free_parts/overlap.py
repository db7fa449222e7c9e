"""Two densities on a line: what they share, what is left of each, and the weight δ (Lucey and Chen, Figure 3)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.figures.charts.chart import Area, Axis, Chart, Dots, Layer, Line
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.pictures import Column, Grip, Handle

GALLERY_COLOUR, SHARED_COLOUR, PROBE_COLOUR = "blue", "green", "orange"

_TICKS = [(tick, str(tick).replace("-", "−")) for tick in range(-6, 7, 2)]
_DRAWN = np.linspace(-7, 7, 561)
# Wide enough for the tails of the broadest density at the furthest mean.
_INTEGRATED = np.linspace(-25, 25, 10001)
_HEIGHTS = Axis(0, 0.62, "density", [(0, "0"), (0.5, "0.5")])


@dataclass(frozen=True)
class _Poses:
    """The gallery's density i and the probe's j."""

    mean_i: float
    spread_i: float
    mean_j: float
    spread_j: float

    def evidence(self, places: Floats) -> PatchEvidence:
        log_i, log_j = (
            Mixture(np.ones(1), np.array([[mean]], float), np.array([[spread**2]], float)).log_density(places[:, None])
            for mean, spread in ((self.mean_i, self.spread_i), (self.mean_j, self.spread_j))
        )
        return PatchEvidence(log_i, log_i, log_j)

    def densities(self, places: Floats) -> tuple[Floats, Floats, Floats]:
        """p_i, p_j, and the lower of the two, which is the part of p_j that δ keeps."""
        evidence = self.evidence(places)
        probe = np.exp(evidence.log_world_probe)
        return np.exp(evidence.log_world_gallery), probe, evidence.delta * probe

    def areas(self) -> dict[str, float]:
        gallery, probe, shared = (
            float(each.sum() * (_INTEGRATED[1] - _INTEGRATED[0])) for each in self.densities(_INTEGRATED)
        )
        return {"shared": shared, "only_i": gallery - shared, "only_j": probe - shared}

    def handles(self) -> Iterator[Layer]:
        """A handle on each peak, and one a standard deviation out, away from the other density's start."""
        sides = ((self.mean_i, self.spread_i, -1, GALLERY_COLOUR), (self.mean_j, self.spread_j, 1, PROBE_COLOUR))
        for index, (mean, spread, side, colour) in enumerate(sides):
            peak, shoulder = self.densities(np.array([mean, mean + side * spread], float))[index]
            yield Handle(Grip(f"mean_{'ij'[index]}"), float(peak), colour)
            yield Handle(Grip(f"spread_{'ij'[index]}", mean, side), float(shoulder), colour)


def _curves(poses: _Poses) -> list[Layer]:
    gallery, probe, _ = poses.densities(_DRAWN)
    return [
        Line(_DRAWN, gallery, GALLERY_COLOUR, "gallery's pose i", 3),
        Line(_DRAWN, probe, PROBE_COLOUR, "probe's pose j", 3),
    ]


def _two_densities(setting: Setting, **shape: float) -> Outcome:
    poses = _Poses(**shape)
    gallery, probe, shared = poses.densities(_DRAWN)
    floor = np.zeros_like(shared)
    pieces = [
        Area(_DRAWN, floor, gallery - shared, GALLERY_COLOUR, "only i", 0.6),
        Area(_DRAWN, floor, shared, SHARED_COLOUR, "both", 0.6),
        Area(_DRAWN, floor, probe - shared, PROBE_COLOUR, "only j", 0.6),
    ]
    whole = [Area(_DRAWN, floor, shared, SHARED_COLOUR, opacity=0.6), *_curves(poses), *poses.handles()]
    panels = [
        Chart("", Axis(-7, 7, ticks=[]), _HEIGHTS, whole),
        Chart("", Axis(-7, 7, "patch o", _TICKS), _HEIGHTS, pieces),
    ]
    return Outcome(poses.areas(), Column(panels))


def _weight(setting: Setting, patch: float, **shape: float) -> Outcome:
    poses, here = _Poses(**shape), np.array([patch], float)
    gallery, probe, _ = (float(each[0]) for each in poses.densities(here))
    delta, shared = float(poses.evidence(here).delta[0]), poses.densities(_DRAWN)[2]
    above: list[Layer] = [
        Area(_DRAWN, np.zeros_like(shared), shared, SHARED_COLOUR, opacity=0.6),
        *_curves(poses),
        Line((patch, patch), (0, max(gallery, probe)), width=1.5, dashed=True),
        Dots([(patch, gallery), (patch, probe)], "text", radius=3.5),
        *poses.handles(),
    ]
    below: list[Layer] = [
        Line(_DRAWN, poses.evidence(_DRAWN).delta, SHARED_COLOUR, width=3),
        Line((patch, patch), (-0.1, 1.15), width=1.5, dashed=True),
        Handle(Grip("patch"), delta, "accent"),
    ]
    panels = [
        Chart("", Axis(-7, 7, ticks=[]), _HEIGHTS, above),
        Chart("", Axis(-7, 7, "patch o", _TICKS), Axis(-0.1, 1.15, "δ", [(0, "0"), (0.5, "0.5"), (1, "1")]), below),
    ]
    return Outcome({"density_i": gallery, "density_j": probe, "delta": delta}, Column(panels))


_SHAPE = [
    Slider("mean_i", "Mean of i", span(-3, 3, 0.1), -1, on_picture=True),
    Slider("spread_i", "Spread of i", span(0.7, 3.5, 0.1), 1, on_picture=True),
    Slider("mean_j", "Mean of j", span(-3, 3, 0.1), 1, on_picture=True),
    Slider("spread_j", "Spread of j", span(0.7, 3.5, 0.1), 1, on_picture=True),
]

DEMOS = [
    Demo(
        "two-densities",
        "Two Gaussians to drag, split into their intersection and two remainders. A spread is a standard deviation.",
        _SHAPE,
        [
            Number("shared", "the area under both"),
            Number("only_i", "the area left of the gallery's density"),
            Number("only_j", "the area left of the probe's density"),
        ],
        _two_densities,
    ),
    Demo(
        "overlap-weight",
        "The same two Gaussians as world models, and the weight δ that they give a patch.",
        [Slider("patch", "Patch o", span(-6, 6, 0.1), 0.5, on_picture=True), *_SHAPE],
        [
            Number("density_i", "the patch's density in the gallery's pose", 3),
            Number("density_j", "its density in the probe's pose", 3),
            Number("delta", "its weight δ"),
        ],
        _weight,
    ),
]
