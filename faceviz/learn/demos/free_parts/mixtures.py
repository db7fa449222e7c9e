"""World and client models on the plane of patches."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.gmm.em import AdaptationRecipe, adapt, adaptation_coefficients
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.patches import cut_patches
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.figures.charts.chart import Axis, Chart, Dots, Image, Layer, Line, Note
from faceviz.figures.pair.patch_maps import coloured, posterior_colours
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.learn.demos.parts.patch_pictures import PATCH_PLACE, enlarged, face_with_patch, nearest_patch
from faceviz.learn.demos.parts.patch_plane import (
    ACROSS,
    COMPONENTS,
    HUES,
    ITERATIONS,
    PLACE,
    UP,
    WORLD_PEOPLE,
    by_component,
    client_rows,
    contours,
    em_course,
    plane_for,
    world_of,
)
from faceviz.learn.pictures import Bar, Bars, Grip, Handle, Row
from faceviz.workflows import wording


def _cloud(setting: Setting, x: float, y: float) -> Outcome:
    (plane, credit), (_, comparison) = plane_for(setting), example_pair(setting)
    face, chosen = comparison.gallery, nearest_patch(comparison.grid, x, y)
    point = plane.client[chosen]
    layers = [
        Dots(plane.others, "muted", "others", 1.5, 0.45),
        Dots(plane.client, "blue", "this face", 2, 0.8),
        Dots([point], "text", radius=10),
        Dots([point], "orange", radius=8),
    ]
    panels = [
        face_with_patch("Drag the patch", face, comparison.grid, x, y),
        enlarged("Patch", cut_patches(face.crop, comparison.model.worlds.recipe.patches)[chosen]),
        Chart("One dot for each patch", ACROSS, UP, layers),
    ]
    return Outcome({"brightness": float(point[0]), "slope": float(point[1])}, Row(panels, (3, 1.1, 6)), credit)


def _likelihood_chart(fits: Floats, iteration: int) -> Chart:
    # The start is so poor that it would flatten the rest of the curve, so it lies below the chart.
    low, high = np.floor(50 * fits[1] - 0.2) / 50, np.ceil(50 * fits[-1] + 0.2) / 50
    layers: list[Layer] = [Note((0, low), "↓ far below", "accent")]
    if iteration:
        layers = [
            Line(np.arange(1, iteration + 1), fits[1 : iteration + 1], "accent", width=3),
            Dots([(iteration, fits[iteration])], "accent", radius=5),
        ]
    iterations = Axis(0, ITERATIONS + 2, "iteration", [(tick, str(tick)) for tick in range(0, ITERATIONS + 1, 10)])
    heights = Axis(low, high, ticks=[(end, wording.number(end, 2)) for end in (low, high)])
    return Chart("Mean log p", iterations, heights, layers)


def _em(setting: Setting, iteration: int, components: int, start: int) -> Outcome:
    plane, credit = plane_for(setting)
    mixtures, fits = em_course(plane, components, start)
    mixture, so_far = mixtures[iteration], mixtures[: iteration + 1]
    trails = np.array([each.means for each in so_far]).transpose(1, 2, 0)
    layers = [
        *by_component(mixture, plane.others, 1.7, 0.45),
        *contours(mixture),
        *(Line(x, y, "text", width=1.5) for x, y in trails),
        Dots(mixture.means, "text", radius=3.5),
    ]
    panels = [
        Chart(f"Patches of {WORLD_PEOPLE} other people", ACROSS, UP, layers),
        _likelihood_chart(fits, iteration),
    ]
    gain = fits[iteration] - fits[max(iteration - 1, 0)]
    return Outcome({"log_likelihood": float(fits[iteration]), "gain": float(gain)}, Row(panels, (2, 1)), credit)


def _adaptation(setting: Setting, passes: int, relevance: float, patches: int) -> Outcome:
    plane, credit = plane_for(setting)
    world, rows = world_of(plane), client_rows(plane, patches)
    client = adapt(world, rows, AdaptationRecipe(relevance, passes))
    # The last pass assigned the patches to components using the mixture from the pass before.
    sharer = adapt(world, rows, AdaptationRecipe(relevance, max(passes - 1, 0)))
    counts = sharer.e_step(rows).counts
    alphas = adaptation_coefficients(counts, relevance)
    layers = [
        *by_component(sharer, rows, 3, 0.6),
        *contours(world, dashed=True),
        *contours(client),
        *(Line(x, y, "text", width=2) for x, y in np.dstack([world.means, client.means])),
        Dots(client.means, "text", radius=3.5),
    ]
    bars = [Bar(f"n = {n:.0f}", each, f"{each:.2f}", hue) for n, each, hue in zip(counts, alphas, HUES, strict=False)]
    picture = Row(
        [Chart("World (dashed) and client", ACROSS, UP, layers), Bars("Adaptation coefficient α", bars)], (7, 4)
    )
    numbers = {
        "count": float(counts.max()),
        "trust": float(alphas.max()),
        "shift": float(np.linalg.norm(client.means - world.means, axis=1).mean()),
        "log_odds": float(_evidence(client, world, rows).log_odds.mean()),
    }
    return Outcome(numbers, picture, credit)


def _evidence(client: Mixture, world: Mixture, rows: Floats) -> PatchEvidence:
    log_world = world.log_density(rows)
    return PatchEvidence(client.log_density(rows), log_world, log_world)


def _vote(setting: Setting, brightness: float, slope: float, relevance: float, patches: int) -> Outcome:
    plane, credit = plane_for(setting)
    world, rows = world_of(plane), client_rows(plane, patches)
    client = adapt(world, rows, AdaptationRecipe(relevance))
    across, up = np.meshgrid(*(np.arange(axis.low + 0.25, axis.high, 0.5) for axis in (ACROSS, UP)))
    field = _evidence(client, world, np.column_stack([across.ravel(), up.ravel()])).posterior.reshape(across.shape)
    here = _evidence(client, world, np.array([[brightness, slope]], float))
    layers: list[Layer] = [
        Image(coloured(field, posterior_colours()), (ACROSS.low, UP.low, ACROSS.high, UP.high)),
        Dots(rows, "green", "the client's patches"),
        Handle(Grip("brightness"), Grip("slope"), "orange"),
    ]
    posterior = float(here.posterior[0])
    shares = (("client", posterior, "same"), ("world", 1 - posterior, "different"))
    bars = [Bar(label, share, f"{share:.2f}", colour) for label, share, colour in shares]
    picture = Row([Chart("Blue: the client is likelier", ACROSS, UP, layers), Bars("The vote", bars)], (2, 1))
    return Outcome({"ratio": float(np.exp(here.log_odds[0])), "posterior": posterior}, picture, credit)


_RELEVANCE = Slider("relevance", "Relevance r", [2**power for power in range(11)], 16)
# By default a component sees about 16 patches, as one of the full model's 32 does of 525.
_PATCHES = Slider("patches", "Client's patches", (8, 16, 32, 64, 128, 256, 525), 64)

DEMOS = [
    Demo(
        "patch-cloud",
        "A face's patches as points on a plane of two DCT coefficients, among other people's.",
        PATCH_PLACE,
        [
            Number("brightness", "the patch's first coefficient", 1),
            Number("slope", "its third, which is positive if the top is lighter than the bottom", 1),
        ],
        _cloud,
    ),
    Demo(
        "world-em",
        "EM fits a world model to that plane, an iteration at a time. Contours are at one standard deviation.",
        [
            Slider("iteration", "Iteration", span(0, ITERATIONS), 0, steps=True),
            Slider("components", "Components", span(1, len(HUES)), COMPONENTS),
            Slider("start", "Start", span(1, 5), 1),
        ],
        [
            Number("log_likelihood", "the mean log density of the patches", 3),
            Number("gain", "what the last iteration added to it", 3),
        ],
        _em,
    ),
    Demo(
        "client-map",
        "MAP adaptation of that world to a sample of one face's patches, a pass at a time.",
        [Slider("passes", "Pass", span(0, 6), 3, steps=True), _RELEVANCE, _PATCHES],
        [
            Number("count", "n of the component with the most patches", 1),
            Number("trust", "that component's adaptation coefficient α"),
            Number("shift", "the mean distance from a world component to the client's"),
            Number("log_odds", "the mean log of client over world on the sample", 3),
        ],
        _adaptation,
    ),
    Demo(
        "patch-vote",
        "The posterior of that client against its world, anywhere on the plane.",
        [
            *PLACE,
            _RELEVANCE,
            _PATCHES,
        ],
        [Number("ratio", "the client's density over the world's"), Number("posterior", "P(C|o)")],
        _vote,
    ),
]
