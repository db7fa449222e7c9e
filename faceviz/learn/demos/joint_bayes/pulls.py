"""How patches pull on the world model of the plane, and the Fisher vector that the pulls make."""

from collections.abc import Iterator

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.descriptors.fisher_vectors import as_vector, pulls_on
from faceviz.figures.charts.chart import Axis, Boxes, Chart, Dots, Layer, Line, Note
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.patch_plane import (
    ACROSS,
    COMPONENTS,
    HUES,
    PLACE,
    UP,
    by_component,
    client_rows,
    contours,
    plane_for,
    world_of,
)
from faceviz.learn.pictures import Bar, Bars, Grip, Handle, Row

# On the plane, a shorter arrow would be all head.
_SHORTEST_ARROW = 0.5


def _arrows(world: Mixture, moves: Floats) -> Iterator[Layer]:
    """The world's contours, and an arrow (K, 2) from each mean."""
    yield from contours(world)
    for (x, y), move in zip(np.dstack([world.means, world.means + moves]), moves, strict=True):
        if np.linalg.norm(move) >= _SHORTEST_ARROW:
            yield Line(x, y, "text", width=2.5, arrow=True)
    yield Dots(world.means, "text", radius=3.5)


def _one_pull(setting: Setting, brightness: float, slope: float) -> Outcome:
    plane, credit = plane_for(setting)
    world = world_of(plane)
    seen = world.e_step(np.array([[brightness, slope]], float))
    pulls, spreads, top = pulls_on(world, seen)[:, 0], np.sqrt(world.variances), seen.counts.argmax()
    layers = [Handle(Grip("brightness"), Grip("slope")), *_arrows(world, pulls * spreads)]
    layers += [Note((x, y), str(k + 1), HUES[k], "below", gap=6) for k, (x, y) in enumerate(world.means)]
    bars = [Bar(f"component {k + 1}", share, f"{share:.2f}", HUES[k]) for k, share in enumerate(seen.counts)]
    picture = Row([Chart("One patch pulls on the world", ACROSS, UP, layers), Bars("Responsibility γ", bars)], (2, 1))
    pull, share = float(np.linalg.norm(pulls[top])), float(seen.counts[top])
    return Outcome({"responsibility": share, "distance": pull / share, "pull": pull}, picture, credit)


def _all_pulls(setting: Setting, across: float, up: float, patches: int, components: int) -> Outcome:
    plane, credit = plane_for(setting)
    world, rows = world_of(plane, components), client_rows(plane, patches) + np.array([across, up])
    seen = world.e_step(rows)
    pulls = pulls_on(world, seen)
    vector = as_vector(world, pulls)
    # Divided by the patches that a component has or expects, so that the arrows do not grow with their number.
    moves = pulls[:, 0] * np.sqrt(world.variances) / np.maximum(seen.counts, patches * world.weights)[:, None]
    centre = client_rows(plane, patches).mean(axis=0)
    layers = [
        *by_component(world, rows, 2.5, 0.45),
        *_arrows(world, moves),
        Handle(Grip("across", centre[0]), Grip("up", centre[1])),
    ]
    places, each = np.arange(len(vector)), pulls[0].size
    entries = Boxes(0, vector, places + 0.12, places + 0.88, [HUES[place // each] for place in places])
    sizes = Axis(-0.8, 0.8, ticks=[(-0.5, "−0.5"), (0, "0"), (0.5, "0.5")])
    middle = Line((0, 0), (0, len(vector)), "muted", width=1)
    panels = [
        Chart("A face pulls on the world", ACROSS, UP, layers),
        Chart("Its Fisher vector", sizes, Axis(len(vector), 0, ticks=[]), [entries, middle]),
    ]
    return Outcome({"entries": len(vector), "dimensions": rows.shape[1]}, Row(panels, (2, 1)), credit)


DEMOS = [
    Demo(
        "patch-pull",
        "One patch on the plane, and its pull on the mean of each of the world's components.",
        PLACE,
        [
            Number("responsibility", "γ of the component that takes most of the patch"),
            Number("distance", "the length of z: the patch's distance from that component, in standard deviations"),
            Number("pull", "the length of γ z"),
        ],
        _one_pull,
    ),
    Demo(
        "fisher-vector",
        "A face's patches on the plane, to move as one, and their Fisher vector.",
        [
            Slider("across", "Brighter by", span(-15, 15, 0.5), 0, on_picture=True),
            Slider("up", "Top brighter by", span(-12, 12, 0.5), 0, on_picture=True),
            Slider("patches", "Patches", (8, 16, 32, 64, 128, 256, 525), 128),
            Slider("components", "Components", span(1, len(HUES)), COMPONENTS),
        ],
        [Number("entries", "the numbers in the vector", 0), Number("dimensions", "the numbers in a patch", 0)],
        _all_pulls,
    ),
]
