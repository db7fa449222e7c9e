"""Strangers who share a flaw or a look: why they score high, whom that harms, and what the cure costs."""

import functools
from dataclasses import replace

import numpy as np

from faceviz.engine.methods.joint_bayes.model import JointModel, diagonalise
from faceviz.figures.charts.chart import Axis, Chart, Dots, photo
from faceviz.figures.pair import waterfall
from faceviz.figures.pair.patch_maps import display_grey
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, Value, span
from faceviz.learn.demos.parts import measured
from faceviz.learn.demos.parts.distributions import cut, distributions, pin
from faceviz.learn.pictures import Bar, Bars, Column, Picture, Row
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.workflows import wording
from faceviz.workflows.examples import Example, example
from faceviz.workflows.pair.compare import choose_model, compare_with
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import Subject

# The simulated faces: their numbers, how far people and photos vary in each, and how far apart the two looks lie.
_NUMBERS, _IDENTITY, _LOOKS_APART, _PAIRS = 8, 3.0, 6.0, 20_000
_FALSE_ACCEPTS = 0.01


@functools.lru_cache(maxsize=2)
def _strangers(seed: int, is_real: bool) -> Example:
    return example(False, seed, rendered=not is_real)


def _grainy(subject: Subject | None, grain: float, seed: int) -> Subject:
    assert subject
    noise = np.random.default_rng(seed).normal(0, grain, (*subject.photo.pixels.shape[:2], 1))
    return replace(
        subject, photo=replace(subject.photo, pixels=np.clip(subject.photo.pixels + noise, 0, 255).astype(np.uint8))
    )


@functools.lru_cache(maxsize=10)
def _spoiled(clean: Example, grain: float) -> tuple[Example, Comparison]:
    gallery, probe = _grainy(clean.gallery, grain, 0), _grainy(clean.probe, grain, 1)
    pair = Example(gallery, probe, None, {}, False, clean.credit)
    return pair, compare_with(choose_model(None, gallery.photo.rendered), gallery, probe)


def _shared_flaw(setting: Setting, grain: float, show: str) -> Outcome:
    pair, comparison = _spoiled(
        _strangers(setting.seed, setting.real_faces and DOWNLOADS["london"].is_installed), grain
    )
    judgement, rendered = comparison.judgement, comparison.gallery.rendered
    shared, reference = judgement.shared, comparison.scores[judgement.controlled_key].reference
    assert shared and reference
    gallery, probe = (display_grey(side.crop) for side in (comparison.gallery, comparison.probe))
    verdict, score = wording.verdict_word(comparison.verdict), float(shared.score)
    chart: Picture
    if show == "discount":
        probe = np.ascontiguousarray(probe[::-1])
        chart = waterfall.with_brief_names(waterfall.discount_chart(judgement), f"Verdict: {verdict}")
    else:
        marks = [*cut(reference.threshold), *pin(score, 1.12, "these strangers", "text")]
        chart = distributions("Among clean pairs", reference.pooled, Axis(-16, 24), (-np.inf, np.inf), marks)
    faces = Column([photo("Gallery", gallery, rendered=rendered), photo("A stranger", probe, rendered=rendered)])
    numbers: dict[str, Value] = {
        name: float(getattr(shared, name)) for name in ("score", "cross", "upside_down", "adjusted")
    }
    return Outcome(
        numbers | {"threshold": reference.threshold, "verdict": verdict}, Row([faces, chart], (1, 3)), pair.credit, pair
    )


def _rare_look(setting: Setting, share: float) -> Outcome:
    """The model is the best for the training set: it has the true mean and covariances of that mix of looks."""
    random, rare, look = np.random.default_rng(setting.seed), share / 100, _LOOKS_APART * np.eye(_NUMBERS)[0]
    ratios, directions = diagonalise(
        _IDENTITY * np.eye(_NUMBERS) + rare * (1 - rare) * np.outer(look, look), np.eye(_NUMBERS)
    )
    form = JointModel(np.zeros(_NUMBERS), directions, ratios).form
    faces = random.normal(0, np.sqrt(_IDENTITY + 1), (2, _PAIRS, _NUMBERS))
    is_rare = random.random((2, _PAIRS, 1)) < rare

    def scores(has_look: object) -> np.ndarray:
        return np.asarray(form.shares(*((faces + (np.asarray(has_look) - rare) * look) @ directions)).sum(axis=1))

    threshold = np.quantile(scores(is_rare), 1 - _FALSE_ACCEPTS)
    rates = {name: 100 * float(np.mean(scores(has) > threshold)) for name, has in (("common", 0), ("rare", 1))}
    shown, is_shown_rare = faces[0, :400, :2], np.arange(400) < 400 * rare
    layers = [
        Dots(shown[~is_shown_rare], "impostor", "common look", radius=3.5),
        Dots(shown[is_shown_rare] + look[:2], "orange", "rare look", radius=3.5),
        Dots([rare * look[:2]], "text", "average", radius=7, marker="D", edge="card"),
    ]
    bars = [
        Bar("All pairs of strangers", 100 * _FALSE_ACCEPTS, f"{_FALSE_ACCEPTS:.1%}", "text"),
        Bar("Both of the common look", rates["common"], f"{rates['common']:.1f}%", "impostor"),
        Bar("Both of the rare look", rates["rare"], f"{rates['rare']:.1f}%", "orange"),
    ]
    people = Chart("The training set", Axis(-7, 13, ticks=()), Axis(-8, 8, ticks=()), layers, to_scale=True)
    numbers = {f"{name}_far": rate for name, rate in rates.items()}
    return Outcome(numbers, Row([people, Bars("False accepts", bars, high=25)]), "Simulated faces of eight numbers.")


def _by_group(_: Setting, view: str, judge: str, show: str) -> Outcome:
    rates = {group: own[view][judge] for group, own in measured.GROUPS.items()}
    panels = [
        Bars(
            title,
            [
                Bar(f"{group}, {measured.PEOPLE[group]} people", each[side], f"{each[side]:.1f}%", colour)
                for group, each in rates.items()
            ],
            high=100,
        )
        for side, (title, colour) in enumerate(
            (("Strangers called same", "different"), ("One person called same", "genuine"))
        )
    ]
    numbers = {
        f"{group.split()[0].lower()}_{name}": each[side]
        for group, each in rates.items()
        for side, name in enumerate(("far", "hit_rate"))
    }
    return Outcome(numbers, Row(panels[: 1 + (show == "both")]), measured.GROUPS_CREDIT)


DEMOS = [
    Demo(
        "shared-flaw",
        "Two strangers in equally grainy photos: their Fisher vectors' score, and the verdict's discount.",
        [
            Slider("grain", "Grain", span(0, 40, 5), 0),
            Choice("show", "Show", {"score": "Score", "discount": "Discount"}),
        ],
        [
            Number("score", "the raw score", 1),
            Number("threshold", "the equal error threshold of clean pairs", 1),
            Number("cross", "the score's cross term", 1),
            Number("upside_down", "the cross term with one face upside down", 1),
            Number("adjusted", "the score less its discount", 1),
            Number("verdict", "the pair's verdict", None),
        ],
        _shared_flaw,
    ),
    Demo(
        "rare-look",
        "Joint Bayesian on simulated people of two looks, at the threshold that accepts 1% of all strangers.",
        [Slider("share", "The rare look's share of training", (1, 2, 5, 10, 15, 20, 30, 40, 50), 50, "%")],
        [Number(f"{name}_far", f"the FAR of two strangers of the {name} look", 1, "%") for name in ("common", "rare")],
        _rare_look,
    ),
    Demo(
        "by-group",
        "Measured rates within London's groups, of a model that never saw that set.",
        [
            Choice("view", "Probe", {"smiling": "Frontal", "three-quarter": "Three-quarter"}),
            Choice("judge", "Judged by", {"score": "Raw score", "verdict": "Verdict"}),
            Choice("show", "Show", {"strangers": "Strangers", "both": "Both errors"}),
        ],
        [
            Number(f"{group.split()[0].lower()}_{name}", f"{group} {pairs} called same", 1, "%")
            for group in measured.GROUPS
            for name, pairs in (("far", "strangers"), ("hit_rate", "genuine pairs"))
        ],
        _by_group,
    ),
]
