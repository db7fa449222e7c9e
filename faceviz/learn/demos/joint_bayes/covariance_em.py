"""Learning the two covariances from labelled faces whose true covariances are known."""

import functools

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.joint_bayes.em import STARTS, EmRecipe, Fit, fit_joint_model
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.figures.charts.chart import Axis, Chart, Dots, Layer, Line, ellipse
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, Value, span
from faceviz.learn.demos.parts.prior import IDENTITY, VARIATION, Prior, contour, plane, stretched
from faceviz.learn.pictures import Grip, Handle, Row
from faceviz.workflows import wording

_TRUTH = Prior(stretched(1.5, 0.5, 0.8), stretched(-0.6, 1.5, 0.7))
_PEOPLE, _DRAWN_PEOPLE, _ITERATIONS, _SCORED_PAIRS = 1000, 250, 20, 4000
_PHOTOS = (2, 3, 4, 6, 8, 10, 12, 16, 20, 25, 30)
_REACH = 4.6
_UPDATES = {"exact": ("exact", "blue"), "paper": ("paper's", "pink")}
_START_NAMES = {
    "scatter": "Scatter",
    "random_within": "Random ε",
    "random_between": "Random μ",
    "random": "Both random",
}
# How far the likelihood's axis reaches below the best fit. The two updates differ far less than the starts.
_DEPTHS = {"nothing": 0.5, "starts": 0.8, "updates": 0.1}


@functools.lru_cache(maxsize=16)
def _training_set(seed: int, photos: int, singles: int) -> Scatter:
    faces = _TRUTH.identities(seed, _PEOPLE)[:, None] + _TRUTH.variations(seed, _PEOPLE, photos)
    kept = np.ones((_PEOPLE, photos), bool)
    kept[: _PEOPLE * singles // 100, 1:] = False
    return Scatter.of(faces[kept], np.nonzero(kept)[0])


@functools.lru_cache(maxsize=256)
def _fit(seed: int, photos: int, singles: int, start: str, update: str, iterations: int) -> Fit:
    recipe = EmRecipe(iterations, exact=update == "exact", start=start)
    return fit_joint_model(_training_set(seed, photos, singles), recipe, seed)


def _truth(covariance: Floats, label: str = "") -> Line:
    return contour(covariance, "text", label, width=1.5, dashed=True)


def _scatter(setting: Setting, photos: int) -> Outcome:
    scatter = _training_set(setting.seed, photos, 0)
    variations = _TRUTH.variations(setting.seed, _DRAWN_PEOPLE // photos, photos)
    residuals = (variations - variations.mean(axis=1, keepdims=True)).reshape(-1, 2)
    panels = [
        plane(title, [Dots(places, colour, opacity=0.35), contour(found, colour, "scatter"), _truth(true, "truth")])
        for title, places, found, true, colour in (
            ("Each person's mean", scatter.person_means[:_DRAWN_PEOPLE], scatter.between, _TRUTH.between, IDENTITY),
            ("Photos less their mean", residuals, scatter.within, _TRUTH.within, VARIATION),
        )
    ]
    numbers = {
        "identity_size": scatter.between.trace(),
        "variation_size": scatter.within.trace(),
        "true_identity_size": _TRUTH.between.trace(),
        "true_variation_size": _TRUTH.within.trace(),
    }
    return Outcome(numbers, Row(panels))


def _guess(setting: Setting, photos: int, mean_x: float, mean_y: float) -> Outcome:
    model, mean = _TRUTH.model, np.array([mean_x, mean_y], float)
    variations = _TRUTH.variations(setting.seed, 1, photos)[0]
    faces = mean + variations - variations.mean(axis=0)
    undo = np.linalg.inv(model.directions)
    guess = model.identity_part(model.form.project(faces)) @ undo
    doubt = (undo.T * model.identity_variance(photos)) @ undo
    prior: list[Layer] = [contour(_TRUTH.between, IDENTITY, "identity"), contour(_TRUTH.within, VARIATION, "variation")]
    person: list[Layer] = [
        Dots(faces, VARIATION, "photos", 3.5, 0.7),
        Line(*ellipse(guess, doubt), IDENTITY, width=2),
        Line((mean[0], guess[0]), (mean[1], guess[1]), "text", width=1.5),
        Dots([guess], IDENTITY, "guess of μ", 6, marker="D"),
        Handle(Grip("mean_x"), Grip("mean_y"), "text"),
    ]
    numbers = {"pull": float(np.linalg.norm(mean - guess)), "doubt": float(doubt.trace())}
    return Outcome(numbers, Row([plane("The covariances", prior), plane("One person", person)]))


def _em(setting: Setting, iteration: int, start: str, update: str, photos: int, singles: int, against: str) -> Outcome:
    fit = functools.partial(_fit, setting.seed, photos, singles)
    now = fit(start, update, iteration)
    own = (start, update, "", _UPDATES[update][1])
    runs = {
        "nothing": [own],
        "starts": [*((other, update, "", "impostor") for other in STARTS if other != start), own],
        "updates": [(start, other, *look) for other, look in _UPDATES.items()],
    }[against]
    best = fit("scatter", "exact", _ITERATIONS).log_likelihoods[-1]
    depth = _DEPTHS[against]
    floor = best - depth
    of_identity: list[Layer] = []
    of_variation: list[Layer] = []
    traces: list[Layer] = []
    for its_start, its_update, label, colour in runs:
        fitted, width = fit(its_start, its_update, iteration), 1.5 if colour == "impostor" else 3
        of_identity.append(contour(fitted.between, colour, width=width))
        of_variation.append(contour(fitted.within, colour, width=width))
        heights = fitted.log_likelihoods
        traces.append(Line(np.arange(iteration + 1), heights, colour, label, width))
        marker = "v" if heights[-1] < floor else "o"
        traces.append(Dots([(iteration, max(heights[-1], floor))], colour, radius=2 + width, marker=marker))
    across = Axis(-1, _ITERATIONS + 1, "iteration", [(0, "0"), (10, "10"), (20, "20")])
    ticks = [(height, wording.number(height, 2)) for height in (floor, best)]
    panels = [
        plane("Identity", [*of_identity, _truth(_TRUTH.between)], _REACH),
        plane("Variation", [*of_variation, _truth(_TRUTH.within)], _REACH),
        Chart("Log likelihood", across, Axis(floor - 0.08 * depth, best + 0.1 * depth, "", ticks), traces),
    ]
    ends = [fit(other, update, iteration).log_likelihoods[-1] for other in (STARTS if against == "starts" else [start])]
    pairs = _TRUTH.pairs(setting.seed + 1, _SCORED_PAIRS)
    numbers: dict[str, Value] = {
        "log_likelihood": float(now.log_likelihoods[-1]),
        "start_spread": float(np.ptp(ends)),
        "identity_size": float(now.between.trace()),
        "true_identity_size": float(_TRUTH.between.trace()),
        "weak_ratio": float(now.model.ratios[-1]),
        "true_weak_ratio": float(_TRUTH.model.ratios[-1]),
        "exact_eer": pairs.eer(fit(start, "exact", iteration).model.form),
        "paper_eer": pairs.eer(fit(start, "paper", iteration).model.form),
    }
    return Outcome(numbers, Row(panels, (3, 3, 4)))


_SIZES = [
    Number("identity_size", "the trace of the estimate of S_μ", 1),
    Number("true_identity_size", "the trace of the true S_μ", 1),
]

DEMOS = [
    Demo(
        "scatter-matrices",
        "The between and within scatter of 1,000 simulated people, against the true covariances.",
        [Slider("photos", "Photos of each", _PHOTOS, 2)],
        [
            *_SIZES,
            Number("variation_size", "the trace of the estimate of S_ε", 1),
            Number("true_variation_size", "the trace of the true S_ε", 1),
        ],
        _scatter,
    ),
    Demo(
        "identity-guess",
        "The E-step for one person: the expected identity behind some photos, and the doubt that remains.",
        [
            Slider("photos", "Photos", span(1, 20), 1),
            Slider("mean_x", "Their mean, across", span(-4, 4, 0.1), -1.5, on_picture=True),
            Slider("mean_y", "Their mean, up", span(-4, 4, 0.1), 3, on_picture=True),
        ],
        [
            Number("pull", "the distance from the photos' mean to the expected identity"),
            Number("doubt", "the trace of the identity's posterior covariance"),
        ],
        _guess,
    ),
    Demo(
        "covariance-em",
        "EM on 1,000 simulated people, from the starts of Chen et al.'s Table 1, with their update or the exact one.",
        [
            Slider("iteration", "Iteration", span(0, _ITERATIONS), 0, steps=True),
            Choice("start", "Start", _START_NAMES),
            Choice("update", "Update", {"exact": "Exact", "paper": "The paper's"}),
            Slider("photos", "Photos of each", _PHOTOS, 2),
            Slider("singles", "People with one photo", span(0, 90, 10), 0, "%"),
            Choice("against", "Beside it", {"nothing": "Nothing", "starts": "Other starts", "updates": "Both updates"}),
        ],
        [
            Number("log_likelihood", "the log likelihood per photo", 3),
            Number("start_spread", "the highest log likelihood less the lowest, among the starts shown", 3),
            *_SIZES,
            Number("weak_ratio", "the smaller of the two learned λ"),
            Number("true_weak_ratio", "the smaller of the two true λ"),
            Number("exact_eer", "the EER on new people after exact EM", 1, "%"),
            Number("paper_eer", "the EER on new people after the paper's EM", 1, "%"),
        ],
        _em,
    ),
]
