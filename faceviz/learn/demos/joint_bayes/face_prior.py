"""Identity plus variation: samples from the prior, the decision that follows from it, and reference faces."""

import functools

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.joint_bayes.baselines import ReferenceFaces
from faceviz.engine.methods.joint_bayes.model import VARIANTS, PairForm
from faceviz.figures.charts.chart import Axis, Chart, Dots, Layer, Line, ellipse
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, Value, span
from faceviz.learn.demos.parts.prior import IDENTITY, PEOPLE_COLOURS, REACH, VARIATION, Prior, contour, plane, stretched
from faceviz.learn.demos.parts.regions import region
from faceviz.learn.pictures import Column, Grip, Handle, Picture, Row, Table
from faceviz.workflows import wording

# The x, y and width of each covariance at the start.
_SHAPES = {"identity": (1.6, 0.6, 1.0), "variation": (-0.4, 0.8, 0.4)}
_COLOURS = {"identity": IDENTITY, "variation": VARIATION}
_PARTS = ("x", "y", "width")
_SCORED_PAIRS = 4000
_REFERENCE_COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000)
_DRAWN_REFERENCES, _OTHER_DRAWS = 1000, 4


def _prior(shapes: dict[str, float]) -> Prior:
    return Prior(*(stretched(*(shapes[f"{name}_{part}"] for part in _PARTS)) for name in _SHAPES))


def _draggable(name: str, covariance: Floats, shapes: dict[str, float], label: str = "") -> list[Layer]:
    """A contour and its knob, which lies at twice the stretch, as the contour lies at two standard deviations."""
    colour = _COLOURS[name]
    stem = Line((0, 2 * shapes[f"{name}_x"]), (0, 2 * shapes[f"{name}_y"]), colour, width=1.5)
    knob = Handle(Grip(f"{name}_x", scale=2), Grip(f"{name}_y", scale=2), colour)
    return [contour(covariance, colour, label), stem, knob]


def _face_handles() -> list[Layer]:
    return [
        Handle(Grip("gallery_x"), Grip("gallery_y"), "text", "x₁"),
        Handle(Grip("probe_x"), Grip("probe_y"), "green", "x₂"),
    ]


def _ratios(prior: Prior) -> dict[str, Value]:
    return {"ratio_1": float(prior.model.ratios[0]), "ratio_2": float(prior.model.ratios[1])}


def _samples(setting: Setting, people: int, photos: int, **shapes: float) -> Outcome:
    prior = _prior(shapes)
    identities, variations = prior.identities(setting.seed, people), prior.variations(setting.seed, people, photos)
    of_identity: list[Layer] = []
    of_variation: list[Layer] = []
    of_faces: list[Layer] = []
    for person, (identity, own) in enumerate(zip(identities, variations, strict=True)):
        colour = PEOPLE_COLOURS[person]
        of_identity.append(Dots([identity], colour, radius=6, marker="D"))
        of_variation.append(Dots(own, colour, opacity=0.8))
        of_faces += [Line(*ellipse(identity, prior.within), colour, width=1.5), Dots(identity + own, colour, radius=3)]
    panels = [
        plane("Identity μ", [*of_identity, *_draggable("identity", prior.between, shapes)]),
        plane("+ variation ε", [*of_variation, *_draggable("variation", prior.within, shapes)]),
        plane("= faces x", of_faces),
    ]
    eer = prior.pairs(setting.seed, _SCORED_PAIRS).eer(prior.model.form)
    return Outcome({**_ratios(prior), "eer": eer}, Row(panels))


def _matrix(title: str, form: PairForm, diagonal: Floats) -> Table:
    """A table of the matrix in the plane's own axes, as the paper writes A and G."""
    matrix = (form.directions * diagonal) @ form.directions.T
    return Table(title, [[wording.number(cell, 2) for cell in row] for row in matrix], matrix=True)


def _margin(form: PairForm, gallery: Floats, threshold: float, probes: Floats) -> Floats:
    return form.score_pairs(gallery, probes) - threshold


def _boundary(
    setting: Setting,
    gallery_x: float,
    gallery_y: float,
    probe_x: float,
    probe_y: float,
    form: str,
    matrices: str,
    **shapes: float,
) -> Outcome:
    prior = _prior(shapes)
    full, pairs = prior.model.form, prior.pairs(setting.seed, _SCORED_PAIRS)
    chosen = full.variants()[form]
    gallery, probe = np.array([[gallery_x, gallery_y]], float), np.array([[probe_x, probe_y]], float)
    decision: list[Layer] = []
    threshold = 0.0
    if form != "both":
        # Zero means nothing to a variant. It gets the threshold that rejects as many genuine pairs as the full score.
        threshold = float(np.quantile(pairs.scores(chosen)[0], np.mean(pairs.scores(full)[0] < 0)))
        decision += region(functools.partial(_margin, full, gallery, 0), REACH, "muted", filled=False)
    decision += region(functools.partial(_margin, chosen, gallery, threshold), REACH, "same", "passes")
    covariances = _draggable("identity", prior.between, shapes, "identity")
    covariances += _draggable("variation", prior.within, shapes, "variation")
    panels: list[Picture] = [plane("The covariances", covariances), plane("Same as x₁?", [*decision, *_face_handles()])]
    if matrices == "shown":
        panels.append(Column([_matrix("A", chosen, chosen.own), _matrix("G", chosen, chosen.cross)]))
    a, b = full.project(gallery)[0], full.project(probe)[0]
    score = float(chosen.score_pairs(gallery, probe)[0])
    numbers = {
        "score": score,
        "verdict": "same" if score >= threshold else "different",
        "distance_term": float(chosen.own @ (a - b) ** 2 / 2),
        "place_term": float((chosen.own - chosen.cross) @ (a * b)),
        "best_probe_x": float(np.linalg.solve(full.directions.T, a * full.cross / full.own)[0]),
        "eer": pairs.eer(chosen),
        "full_eer": pairs.eer(full),
    }
    return Outcome(numbers | _ratios(prior), Row(panels, (3, 3, 2)[: len(panels)]))


@functools.lru_cache(maxsize=2)
def _reference_draws(seed: int) -> tuple[Prior, Floats]:
    """Several sets (draws, n, 2) of reference identities."""
    prior = Prior(*(stretched(*shape) for shape in _SHAPES.values()))
    return prior, prior.identities(seed, (1 + _OTHER_DRAWS) * _REFERENCE_COUNTS[-1]).reshape(1 + _OTHER_DRAWS, -1, 2)


def _references(
    setting: Setting, references: int, gallery_x: float, gallery_y: float, probe_x: float, probe_y: float
) -> Outcome:
    prior, draws = _reference_draws(setting.seed)
    form = prior.model.form
    pair = np.array([[gallery_x, gallery_y]], float), np.array([[probe_x, probe_y]], float)
    counts = [count for count in _REFERENCE_COUNTS if count <= references]
    scores = np.array(
        [
            [ReferenceFaces(form.mean, form.directions, people[:count]).score_pairs(*pair)[0] for count in counts]
            for people in form.project(draws[:, :references])
        ]
    )
    closed_form = float(form.score_pairs(*pair)[0])
    places, gaps = np.log10(counts), scores - closed_form
    traces: list[Layer] = [
        Line((-1, 5), (0, 0), "text", width=1.5, dashed=True),
        *(Line(places, gap, "impostor", "" if draw else "other draws", 1.5) for draw, gap in enumerate(gaps[1:])),
        Line(places, gaps[0], IDENTITY, width=3),
        Dots([(places[-1], gaps[0, -1])], IDENTITY, radius=6),
    ]
    shown = draws[0, : min(references, _DRAWN_REFERENCES)]
    crowd = Dots(shown, IDENTITY, radius=4 if references <= 50 else 2, opacity=0.8 if references <= 200 else 0.4)
    across = Axis(-0.2, 4.4, "references", [(0, "1"), (2, "100"), (4, "10,000")])
    panels = [
        plane("Reference people", [crowd, contour(prior.between, IDENTITY, width=1.5), *_face_handles()]),
        Chart("Reference score less joint score", across, Axis(-3, 3, "", [(-2, "−2"), (0, "0"), (2, "2")]), traces),
    ]
    return Outcome({"by_references": float(scores[0, -1]), "score": closed_form}, Row(panels, (4, 5)))


def _shape_sliders() -> list[Slider]:
    sliders = []
    for name, (x, y, width) in _SHAPES.items():
        sliders += [
            Slider(f"{name}_x", f"{name.title()} stretch, across", span(-2.5, 2.5, 0.05), x, on_picture=True),
            Slider(f"{name}_y", f"{name.title()} stretch, up", span(-2.5, 2.5, 0.05), y, on_picture=True),
            Slider(f"{name}_width", f"{name.title()} width", span(0.2, 2, 0.1), width),
        ]
    return sliders


def _face_sliders() -> list[Slider]:
    return [
        Slider(f"{face}_{axis}", f"{face.title()}, {way}", span(-5, 5, 0.1), start, on_picture=True)
        for face, starts in (("gallery", (1.5, 1.5)), ("probe", (2.5, -0.5)))
        for axis, way, start in zip("xy", ("across", "up"), starts, strict=True)
    ]


_RATIO_NUMBERS = [
    Number("ratio_1", "λ, identity variance over variation, along the best direction", 1),
    Number("ratio_2", "λ along the worst direction", 1),
]

DEMOS = [
    Demo(
        "prior-samples",
        "Chen et al.'s Figure 2: identities, variations and their sums. A covariance is stretch × stretchᵀ + width² I.",
        [
            Slider("people", "People", span(1, len(PEOPLE_COLOURS)), len(PEOPLE_COLOURS)),
            Slider("photos", "Photos of each", span(1, 20), 8),
            *_shape_sliders(),
        ],
        [*_RATIO_NUMBERS, Number("eer", "the joint score's EER on pairs drawn from the prior", 0, "%")],
        _samples,
    ),
    Demo(
        "decision-boundary",
        "The probes that pass for a gallery face, under covariances to drag and the forms of Chen et al.'s Table 2.",
        [
            *_face_sliders(),
            *_shape_sliders(),
            Choice("form", "Form", VARIANTS),
            Choice("matrices", "A and G", {"hidden": "Hidden", "shown": "Shown"}),
        ],
        [
            Number("score", "the chosen form's score, which for A and G is the log-likelihood ratio"),
            Number("verdict", "same or different", None),
            Number("distance_term", "half of the first term of Chen et al.'s Eq. 10, which sees the difference alone"),
            Number("place_term", "half of the second term of Chen et al.'s Eq. 10"),
            Number("best_probe_x", "how far across the probe with the highest full score lies"),
            Number("eer", "the chosen form's EER on pairs drawn from the prior", 1, "%"),
            Number("full_eer", "the EER with both A and G", 1, "%"),
            *_RATIO_NUMBERS,
        ],
        _boundary,
    ),
    Demo(
        "reference-faces",
        "Chen et al.'s Eq. 11 on reference people drawn from the prior, against the closed form that it tends to.",
        [Slider("references", "References", _REFERENCE_COUNTS, 5, steps=True), *_face_sliders()],
        [
            Number("by_references", "the score of Chen et al.'s Eq. 11"),
            Number("score", "the joint log-likelihood ratio"),
        ],
        _references,
    ),
]
