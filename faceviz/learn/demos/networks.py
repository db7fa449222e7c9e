"""A face network beside the papers' methods: the user's own if the library has one, and Fisher vectors if not."""

import functools
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.joint_bayes.system import FISHER
from faceviz.engine.methods.networks.cosine import NetworkCosine
from faceviz.engine.methods.networks.network import unit
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.engine.model import Model
from faceviz.figures.charts.chart import Axis, Boxes, Chart, photo
from faceviz.figures.pair.patch_maps import display_grey
from faceviz.figures.pair.region_maps import cell_grid, face_picture, region_maps
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Value
from faceviz.learn.demos.parts import measured
from faceviz.learn.demos.parts.attempts import KINDS
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.learn.pictures import Bar, Bars, Column, FaceMap, Row
from faceviz.storage.models.files import newest_model_with
from faceviz.workflows.examples import Example, stranger_for
from faceviz.workflows.pair.compare import choose_model, compare_with

_NETWORK, _SHOWN_NUMBERS = NetworkCosine.key, 48
_PROBE = Choice("probe", "Probe", {kind: kind.capitalize() for kind in KINDS})
_WHOSE = Number("whose", "a sentence on whose vectors these are", None)


def _scored(setting: Setting, probe: str) -> tuple[Example, ExplainedScore, str]:
    pair, comparison = example_pair(setting)
    own = newest_model_with(_NETWORK) if setting.real_faces else None
    model = own or choose_model(None, comparison.gallery.rendered)
    if probe == "impostor":
        stranger, _ = stranger_for([comparison.gallery, comparison.probe], 0)
        pair = Example(pair.gallery, stranger, None, {}, False, pair.credit)
    whose = "These are your network's." if own else "You have added no network, so Fisher vectors stand in."
    return pair, _explained(model, pair), whose


@functools.lru_cache(maxsize=2)
def _explained(model: Model, pair: Example) -> ExplainedScore:
    assert pair.gallery and pair.probe
    explained = compare_with(model, pair.gallery, pair.probe).explained
    return explained.get(_NETWORK) or explained[FISHER]


def _vectors(setting: Setting, probe: str) -> Outcome:
    pair, explained, whose = _scored(setting, probe)
    faces = explained.galleries[0], explained.probe
    vectors: list[Floats] = [
        face.unit if explained.method.key == _NETWORK else unit(face.coordinates) for face in faces
    ]
    shown, x = np.array(vectors)[:, :_SHOWN_NUMBERS], np.arange(min(len(vectors[0]), _SHOWN_NUMBERS))
    reach = 1.1 * float(np.abs(shown).max())
    colours = np.where(shown[0] * shown[1] > 0, "same", "different").tolist()
    rows = [
        Row(
            [
                photo(
                    "",
                    display_grey(face_picture(explained, side)),
                    rendered=bool(pair.gallery and pair.gallery.photo.rendered),
                ),
                Chart(
                    f"{role}: its first {len(x)} numbers",
                    Axis(0, len(x), ticks=()),
                    Axis(-reach, reach, ticks=()),
                    [Boxes(x + 0.12, x + 0.88, 0, values, colours)],
                ),
            ],
            (1, 3),
        )
        for role, side, values in zip(("Gallery", "Probe"), (0, -1), shown, strict=True)
    ]
    numbers: dict[str, Value] = {"cosine": float(vectors[0] @ vectors[1]), "length": len(vectors[0]), "whose": whose}
    return Outcome(numbers, Column(rows), pair.credit, pair)


def _maps(setting: Setting, probe: str) -> Outcome:
    pair, explained, whose = _scored(setting, probe)
    rendered, shares = bool(pair.gallery and pair.gallery.photo.rendered), explained.explanation()
    maps = [
        FaceMap(role, face_picture(explained, side), cell_grid(explained), replace(cells, ticks=("", "", "")), rendered)
        for role, side, cells in zip(("Gallery", "Probe"), (0, -1), region_maps(explained), strict=True)
    ]
    score, cells = explained.judged().score, float(shares.by_region.sum())
    numbers: dict[str, Value] = {"cells": cells, "constant": score - cells, "score": score, "whose": whose}
    return Outcome(numbers, Row(maps), pair.credit, pair)


def _errors(_: Setting, view: str) -> Outcome:
    rates = measured.EQUAL_ERRORS[view]
    bars = [Bar(METHOD_NAMES[key], rate, f"{rate:.1f}%", key) for key, rate in rates.items()]
    numbers = {f"{key}_eer": rate for key, rate in rates.items()}
    return Outcome(
        numbers, Bars("EER on everyday photos, against a frontal gallery", bars, high=50), measured.NETWORK_CREDIT
    )


def _strangers(_: Setting, judge: str) -> Outcome:
    rates = {pairs: both[judge == "verdict"] for pairs, both in measured.NETWORK_STRANGERS.items()}
    bars = [Bar(pairs, rate, f"{rate:.1f}%", "different") for pairs, rate in rates.items()]
    picture = Bars("Strangers called same, with a network", bars, high=50)
    return Outcome({"worst_far": max(rates.values())}, picture, measured.NETWORK_CREDIT)


DEMOS = [
    Demo(
        "network-vectors",
        "Two faces as vectors: those of the library's newest network, or else Fisher vectors after PCA.",
        [_PROBE],
        [Number("cosine", "the vectors' cosine"), Number("length", "the numbers in each", 0), _WHOSE],
        _vectors,
    ),
    Demo(
        "network-maps",
        "The same pair's score, split over the cells of both faces.",
        [_PROBE],
        [Number("cells", "the sum of the cells"), Number("constant", "the rest"), Number("score", "the score"), _WHOSE],
        _maps,
    ),
    Demo(
        "network-errors",
        "The measured equal error rates of one network, beside the papers' methods.",
        [Choice("view", "Probe", {view: view.capitalize() for view in measured.EQUAL_ERRORS})],
        [Number(f"{key}_eer", f"the EER of {METHOD_NAMES[key]}", 1, "%") for key in measured.EQUAL_ERRORS["frontal"]],
        _errors,
    ),
    Demo(
        "network-strangers",
        "How often a model with that network was measured to call strangers the same person.",
        [Choice("judge", "Judged by", {"score": "Raw score", "verdict": "Verdict"})],
        [Number("worst_far", "the highest of the shares", 1, "%")],
        _strangers,
    ),
]
