"""What is lost when two faces are reduced to their difference."""

import functools

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.methods.joint_bayes.baselines import difference_ratio
from faceviz.engine.methods.joint_bayes.model import PairForm, diagonalise
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.figures.charts.chart import Area, Axis, Chart, Dots, Layer, Line
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.prior import Prior
from faceviz.learn.demos.parts.regions import region
from faceviz.learn.pictures import Bar, Bars, Grip, Handle, Row
from faceviz.workflows import wording

_JOINT, _DIFFERENCE = "joint_bayes", "orange"
_CLASS_SIZE, _CLASS_SPREAD = 120, 0.45
_RATIOS = (0.1, 0.2, 0.5, 1, 2, 5, 10)
_DIMENSIONS = (1, 2, 4, 8, 16)
_DRAWN_PAIRS, _SCORED_PAIRS = 200, 6000
_LONGEST_BAR = 3.0


def _plane(title: str, reach: float, layers: list[Layer]) -> Chart:
    ticks = [(value, wording.number(value, 0)) for value in (-3, 0, 3)]
    return Chart(title, Axis(-reach, reach, "x₁", ticks), Axis(-reach, reach, "x₂", ticks), layers, to_scale=True)


def _same_difference(gap: float, colour: str) -> Line:
    return Line((-20, 20), (-20 - gap, 20 - gap), colour, width=1.5, dashed=True)


def _histogram(gaps: Floats, colour: str, label: str, bins: Floats) -> Layer:
    heights = np.repeat(np.histogram(gaps, bins)[0] / len(gaps) / (bins[1] - bins[0]), 2)
    edges = np.repeat(bins, 2)[1:-1]
    return Area(edges, np.zeros_like(heights), heights, colour, label)


def _either_way_eer(first: Floats, second: Floats) -> float:
    return 100 * min(equal_error(first, second).rate, equal_error(second, first).rate)


def _two_classes(setting: Setting, blue_x: float, blue_y: float, orange_x: float, orange_y: float) -> Outcome:
    centres = np.array([(blue_x, blue_y), (orange_x, orange_y)], float)
    classes = centres[:, None] + _CLASS_SPREAD * np.random.default_rng(setting.seed).normal(size=(2, _CLASS_SIZE, 2))
    scatter = Scatter.of(classes.reshape(-1, 2), np.repeat([0, 1], _CLASS_SIZE))
    best_direction = diagonalise(scatter.between, scatter.within)[1][:, 0]
    gaps = classes @ (1, -1)
    points: list[Layer] = []
    shadows: list[Layer] = []
    for colour, members, centre, its_gaps in zip(("blue", "orange"), classes, centres, gaps, strict=True):
        points += [_same_difference(centre[0] - centre[1], colour), Dots(members, colour, opacity=0.55)]
        shadows.append(_histogram(its_gaps, colour, "", np.linspace(-8, 8, 41)))
    points += [Handle(Grip(f"{colour}_x"), Grip(f"{colour}_y"), colour) for colour in ("blue", "orange")]
    shadow = Chart("Their difference alone", Axis(-7, 7, "x₁ − x₂"), Axis(0, 0.9, ticks=()), shadows)
    numbers = {"plane_eer": _either_way_eer(*(classes @ best_direction)), "difference_eer": _either_way_eer(*gaps)}
    return Outcome(numbers, Row([_plane("Both numbers", 4, points), shadow]))


def _prior(ratio: float, dimensions: int = 1) -> Prior:
    return Prior(ratio * np.eye(dimensions), np.eye(dimensions))


def _difference_form(prior: Prior) -> PairForm:
    """Chen et al.'s Eq. 1 with the true covariances: the best that any rule on the difference can do."""
    return difference_ratio(2 * prior.within, 2 * (prior.between + prior.within))


def _score_places(form: PairForm, places: Floats) -> Floats:
    return form.score_pairs(places[:, :1], places[:, 1:])


def _pair_plane(setting: Setting, x1: float, x2: float, ratio: float, show: str) -> Outcome:
    prior, reach = _prior(ratio), 5.5
    forms = {_JOINT: prior.model.form, _DIFFERENCE: _difference_form(prior)}
    joint, difference = (float(form.score_pairs(np.array([[x1]]), np.array([[x2]]))[0]) for form in forms.values())
    layers: list[Layer] = []
    if show == "pairs":
        pairs, shadows = prior.pairs(setting.seed, _SCORED_PAIRS), []
        for probes, colour, label in (
            (pairs.impostor, "impostor", "two people"),
            (pairs.genuine, "same", "one person"),
        ):
            layers.append(Dots(np.hstack([pairs.gallery, probes])[:_DRAWN_PAIRS], colour, opacity=0.6))
            shadows.append(_histogram((pairs.gallery - probes)[:, 0], colour, label, np.linspace(-10, 10, 41)))
        shadows.append(Line((x1 - x2, x1 - x2), (0, 0.32), "text", width=3))
        title = "A pair is a point"
        beside: Chart | Bars = Chart("Its difference", Axis(-10.5, 10.5, "x₁ − x₂"), Axis(0, 0.42, ticks=()), shadows)
    else:
        for colour, form in forms.items():
            layers += region(functools.partial(_score_places, form), reach, colour)
        scores = (("Joint", joint, _JOINT), ("Difference", difference, _DIFFERENCE))
        bars = [
            Bar(name, float(np.clip(score, -_LONGEST_BAR, _LONGEST_BAR)), wording.signed(score, 2), colour)
            for name, score, colour in scores
        ]
        title, beside = "Where each says “same”", Bars("Scores", bars, -_LONGEST_BAR, _LONGEST_BAR)
    layers += [_same_difference(x1 - x2, "text"), Handle(Grip("x1"), Grip("x2"), "text")]
    numbers = {"gap": x1 - x2, "joint": joint, "difference": difference}
    return Outcome(numbers, Row([_plane(title, reach, layers), beside]))


@functools.lru_cache(maxsize=64)
def _error_rates(seed: int, ratio: float, dimensions: int) -> tuple[float, float]:
    prior = _prior(ratio, dimensions)
    pairs = prior.pairs(seed, _SCORED_PAIRS)
    return pairs.eer(prior.model.form), pairs.eer(_difference_form(prior))


def _cost(setting: Setting, dimensions: int, ratio: float) -> Outcome:
    rates = np.array([_error_rates(setting.seed, ratio, count) for count in _DIMENSIONS])
    places, at = np.arange(len(_DIMENSIONS)), _DIMENSIONS.index(dimensions)
    joint, difference = rates[at]
    layers: list[Layer] = [
        Line((at, at), (-2, 52), "line", width=1.5),
        Line(places, rates[:, 1], _DIFFERENCE, "difference", 3),
        Line(places, rates[:, 0], _JOINT, "joint", 3),
        Dots([(at, difference)], _DIFFERENCE, radius=6),
        Dots([(at, joint)], _JOINT, radius=6),
    ]
    across = Axis(-0.4, len(places) - 0.6, "numbers per face", list(enumerate(map(str, _DIMENSIONS))))
    chart = Chart("Equal error rate", across, Axis(-2, 52, "", [(0, "0"), (25, "25%"), (50, "50%")]), layers)
    return Outcome({"joint_eer": float(joint), "difference_eer": float(difference)}, chart)


DEMOS = [
    Demo(
        "two-classes",
        "Chen et al.'s Figure 1: two classes to drag, in the plane and as the difference of their coordinates.",
        [
            Slider(f"{colour}_{axis}", f"{colour.title()} class, {name}", span(-3, 3, 0.1), start, on_picture=True)
            for colour, starts in (("blue", (-1.5, 0.5)), ("orange", (1.5, -1)))
            for axis, name, start in zip("xy", ("x₁", "x₂"), starts, strict=True)
        ],
        [
            Number("plane_eer", "the EER along the direction that LDA finds in the plane", 0, "%"),
            Number("difference_eer", "the EER of the difference", 0, "%"),
        ],
        _two_classes,
    ),
    Demo(
        "pair-plane",
        "A pair of one-number faces to drag, scored jointly and by their difference. The variation's variance is 1.",
        [
            Slider("x1", "First face", span(-5, 5, 0.1), 1, on_picture=True),
            Slider("x2", "Second face", span(-5, 5, 0.1), -1, on_picture=True),
            Slider("ratio", "Identity variance λ", _RATIOS, 2),
            Choice("show", "Show", {"pairs": "Sampled pairs", "regions": "Decisions"}),
        ],
        [
            Number("gap", "the first face less the second", 1),
            Number("joint", "the log-likelihood ratio of the pair"),
            Number("difference", "the log-likelihood ratio of its difference"),
        ],
        _pair_plane,
    ),
    Demo(
        "difference-cost",
        "Error rates of the joint score and of the difference, on pairs drawn from a known prior.",
        [Slider("dimensions", "Numbers per face", _DIMENSIONS, 1), Slider("ratio", "Identity variance λ", _RATIOS, 1)],
        [
            Number("joint_eer", "the EER of the joint score", 1, "%"),
            Number("difference_eer", "the EER of the difference's score", 1, "%"),
        ],
        _cost,
    ),
]
