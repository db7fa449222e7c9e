"""World and client models on a plane: two of the DCT coefficients of real patches, so that every step can be seen."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.fitting import AdaptationRecipe, adapt, em_steps, trust_in, variance_floor
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import cut_patches
from faceviz.engine.free_parts.training import FLOOR_FRACTION
from faceviz.figures.charts import Axis, Chart, Dots, Image, Layer, Line, Note, ellipse
from faceviz.figures.patch_maps import coloured, posterior_colours
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.faces import example_pair
from faceviz.learn.patch_pictures import PATCH_PLACE, enlarged, face_with_patch, nearest_patch
from faceviz.learn.pictures import Bar, Bars, Grip, Handle, Row
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison

# The DCT's constant pattern, and its first one that changes from top to bottom.
_SHOWN_COEFFICIENTS = [0, 2]
_ACROSS = Axis(-32, 28, "brightness", [(-20, "dark"), (0, "0"), (20, "light")])
_UP = Axis(-21, 21, "top − bottom", [(-15, "−15"), (0, "0"), (15, "15")])
_HUES = ("blue", "orange", "green", "purple", "pink", "gold")
_WORLD_PEOPLE = 3
_ITERATIONS = 30
_COMPONENTS = 4
# A mixture starts as small blobs, with this fraction of the data's variance.
_START_VARIANCE = 0.05
# Contours at two standard deviations would hide each other.
_REACH = 1.0


@dataclass(frozen=True, eq=False)
class _Plane:
    """The patches (n, 2) of the client's gallery photo, and of other people's."""

    client: Floats
    others: Floats
    seed: int


@functools.lru_cache(maxsize=4)
def _plane_of(comparison: Comparison, seed: int, real_faces: bool) -> _Plane:
    others = (example_pair(Setting(seed + 1 + person, real_faces))[1] for person in range(_WORLD_PEOPLE))
    client, *rest = (each.gallery.features[:, _SHOWN_COEFFICIENTS] for each in (comparison, *others))
    return _Plane(client, np.vstack(rest), seed)


def _plane(setting: Setting) -> tuple[_Plane, str]:
    pair, comparison = example_pair(setting)
    return _plane_of(comparison, setting.seed, setting.real_faces), pair.credit


@functools.lru_cache(maxsize=16)
def _course(plane: _Plane, components: int, start: int) -> tuple[list[Mixture], Floats]:
    """The mixture and its mean log likelihood, before EM and after each iteration."""
    rows = plane.others
    means = np.random.default_rng([plane.seed, start]).permutation(rows)[:components]
    variances = np.tile(_START_VARIANCE * rows.var(axis=0), (components, 1))
    first = Mixture(np.full(components, 1 / components), means, variances)
    steps = list(itertools.islice(em_steps(first, rows, variance_floor(rows, FLOOR_FRACTION)), _ITERATIONS + 1))
    return [first, *(mixture for mixture, _ in steps[:-1])], np.array([fit for _, fit in steps])


def _world(plane: _Plane) -> Mixture:
    return _course(plane, _COMPONENTS, 1)[0][-1]


def _client_rows(plane: _Plane, count: int) -> Floats:
    return np.random.default_rng(plane.seed).permutation(plane.client)[:count]


def _by_component(mixture: Mixture, rows: Floats, radius: float, opacity: float) -> Iterator[Layer]:
    likeliest = mixture.responsibilities(rows).argmax(axis=1)
    for component in np.unique(likeliest):
        yield Dots(rows[likeliest == component], _HUES[component], radius=radius, opacity=opacity)


def _contours(mixture: Mixture, dashed: bool = False) -> Iterator[Layer]:
    for mean, variances, colour in zip(mixture.means, mixture.variances, _HUES, strict=False):
        yield Line(*ellipse(mean, np.diag(variances), _REACH), colour, width=1.5 if dashed else 3, dashed=dashed)


def _cloud(setting: Setting, x: float, y: float) -> Outcome:
    (plane, credit), (_, comparison) = _plane(setting), example_pair(setting)
    face, chosen = comparison.gallery, nearest_patch(comparison.grid, x, y)
    point = plane.client[chosen]
    layers = [
        Dots(plane.others, "muted", "others", 1.5, 0.45),
        Dots(plane.client, "blue", "this face", 2, 0.8),
        Dots([point], "text", radius=10),
        Dots([point], "orange", radius=8),
    ]
    panels = [
        face_with_patch("Drag the patch", face, comparison.grid, chosen),
        enlarged("Patch", cut_patches(face.crop, comparison.model.worlds.recipe.patches)[chosen]),
        Chart("One dot for each patch", _ACROSS, _UP, layers),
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
    iterations = Axis(0, _ITERATIONS + 2, "iteration", [(tick, str(tick)) for tick in range(0, _ITERATIONS + 1, 10)])
    heights = Axis(low, high, ticks=[(end, wording.number(end, 2)) for end in (low, high)])
    return Chart("Mean log p", iterations, heights, layers)


def _em(setting: Setting, iteration: int, components: int, start: int) -> Outcome:
    plane, credit = _plane(setting)
    mixtures, fits = _course(plane, components, start)
    mixture, so_far = mixtures[iteration], mixtures[: iteration + 1]
    trails = np.array([each.means for each in so_far]).transpose(1, 2, 0)
    layers = [
        *_by_component(mixture, plane.others, 1.7, 0.45),
        *_contours(mixture),
        *(Line(x, y, "text", width=1.5) for x, y in trails),
        Dots(mixture.means, "text", radius=3.5),
    ]
    panels = [
        Chart(f"Patches of {_WORLD_PEOPLE} other people", _ACROSS, _UP, layers),
        _likelihood_chart(fits, iteration),
    ]
    gain = fits[iteration] - fits[max(iteration - 1, 0)]
    return Outcome({"log_likelihood": float(fits[iteration]), "gain": float(gain)}, Row(panels, (2, 1)), credit)


def _adaptation(setting: Setting, passes: int, relevance: float, patches: int) -> Outcome:
    plane, credit = _plane(setting)
    world, rows = _world(plane), _client_rows(plane, patches)
    client = adapt(world, rows, AdaptationRecipe(relevance, passes))
    # The last pass shared the patches out by the mixture before it.
    sharer = adapt(world, rows, AdaptationRecipe(relevance, max(passes - 1, 0)))
    counts = sharer.statistics(rows).counts
    trust = trust_in(counts, relevance)
    layers = [
        *_by_component(sharer, rows, 3, 0.6),
        *_contours(world, dashed=True),
        *_contours(client),
        *(Line(x, y, "text", width=2) for x, y in np.dstack([world.means, client.means])),
        Dots(client.means, "text", radius=3.5),
    ]
    bars = [Bar(f"n = {n:.0f}", each, f"{each:.2f}", hue) for n, each, hue in zip(counts, trust, _HUES, strict=False)]
    picture = Row(
        [Chart("World (dashed) and client", _ACROSS, _UP, layers), Bars("Adaptation coefficient α", bars)], (7, 4)
    )
    numbers = {
        "count": float(counts.max()),
        "trust": float(trust.max()),
        "shift": float(np.linalg.norm(client.means - world.means, axis=1).mean()),
        "log_odds": float(_evidence(client, world, rows).log_odds.mean()),
    }
    return Outcome(numbers, picture, credit)


def _evidence(client: Mixture, world: Mixture, rows: Floats) -> PatchEvidence:
    log_world = world.log_density(rows)
    return PatchEvidence(client.log_density(rows), log_world, log_world)


def _vote(setting: Setting, brightness: float, slope: float, relevance: float, patches: int) -> Outcome:
    plane, credit = _plane(setting)
    world, rows = _world(plane), _client_rows(plane, patches)
    client = adapt(world, rows, AdaptationRecipe(relevance))
    across, up = np.meshgrid(*(np.arange(axis.low + 0.25, axis.high, 0.5) for axis in (_ACROSS, _UP)))
    field = _evidence(client, world, np.column_stack([across.ravel(), up.ravel()])).posterior.reshape(across.shape)
    here = _evidence(client, world, np.array([[brightness, slope]], float))
    layers: list[Layer] = [
        Image(coloured(field, posterior_colours()), (_ACROSS.low, _UP.low, _ACROSS.high, _UP.high)),
        Dots(rows, "green", "the client's patches"),
        Handle(Grip("brightness"), Grip("slope"), "orange"),
    ]
    posterior = float(here.posterior[0])
    shares = (("client", posterior, "same"), ("world", 1 - posterior, "different"))
    bars = [Bar(label, share, f"{share:.2f}", colour) for label, share, colour in shares]
    picture = Row([Chart("Blue: the client is likelier", _ACROSS, _UP, layers), Bars("The vote", bars)], (2, 1))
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
            Slider("iteration", "Iteration", span(0, _ITERATIONS), 0, steps=True),
            Slider("components", "Components", span(1, len(_HUES)), _COMPONENTS),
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
            Slider("brightness", "Brightness", span(-30, 26, 0.5), 0, on_picture=True),
            Slider("slope", "Top − bottom", span(-19, 19, 0.5), 0, on_picture=True),
            _RELEVANCE,
            _PATCHES,
        ],
        [Number("ratio", "the client's density over the world's"), Number("posterior", "P(C|o)")],
        _vote,
    ),
]
