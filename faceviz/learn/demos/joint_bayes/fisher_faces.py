"""The built-in Fisher system on rendered heads: patches that share components, the score's map, and the errors."""

from dataclasses import replace

import numpy as np

from faceviz.engine.methods.joint_bayes.system import CROSS_POSE, FISHER, KEY
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.figures.charts.chart import photo
from faceviz.figures.pair.patch_maps import display_grey, kin_map
from faceviz.figures.pair.region_maps import cell_grid, face_picture, region_maps
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.attempts import KINDS, joint_attempt, portrait
from faceviz.learn.demos.parts.distributions import stored_reference
from faceviz.learn.demos.parts.patch_pictures import nearest_patch
from faceviz.learn.pictures import Bar, Bars, FaceMap, Grip, Handle, Picture, Row
from faceviz.workflows.examples import RENDERED_CREDIT

_COMPARED = ("wiam", KEY, CROSS_POSE, FISHER)


def _kin(setting: Setting, x: float, y: float, yaw: float, probe: str) -> Outcome:
    pair, joint = joint_attempt(setting, FISHER, probe, yaw)
    gallery, grid = joint.galleries[0], cell_grid(joint)
    alike = kin_map(joint.kin(0, nearest_patch(grid, x, y)))
    handle = Handle(Grip("x"), Grip("y"), "orange")
    panels: list[Picture] = [
        photo("Drag the patch", display_grey(face_picture(joint, 0)), handle, rendered=True),
        FaceMap("Same components", face_picture(joint, -1), grid, alike, rendered=True, legend=False),
    ]
    numbers = {
        "alike": int(np.isfinite(alike.levels).sum()),
        "places": grid.count,
        "entries": len(gallery.descriptions[0].entries),
    }
    return Outcome(numbers, Row(panels), pair.credit, pair)


def _score(setting: Setting, yaw: float) -> Outcome:
    both = {kind: joint_attempt(setting, FISHER, kind, yaw) for kind in KINDS}
    numbers: dict[str, float] = {}
    panels = []
    for kind, (_, joint) in both.items():
        gallery, probe = (face.descriptions[0].seen.vector for face in (joint.galleries[0], joint.probe))
        numbers |= {kind: joint.judged().score, f"{kind}_cosine": float(gallery @ probe)}
        cells = replace(region_maps(joint)[1], ticks=("", "", ""))
        panels.append(FaceMap(f"{kind.capitalize()} probe", face_picture(joint, -1), cell_grid(joint), cells, True))
    pair = both["genuine"][0]
    return Outcome(numbers, Row([portrait("Gallery", pair.gallery), *panels], (2, 4, 4)), pair.credit, pair)


def _errors(setting: Setting, yaw: float) -> Outcome:
    pair, _ = joint_attempt(setting, FISHER, "genuine", yaw)
    rates = {key: 100 * stored_reference(key, yaw, rendered=True).pooled.equal_error.rate for key in _COMPARED}
    bars = [Bar(METHOD_NAMES[key], rate, f"{rate:.1f}%", key) for key, rate in rates.items()]
    picture = Row(
        [portrait("One such probe", pair.probe), Bars("EER against a frontal gallery", bars, high=40)], (2, 3)
    )
    return Outcome({f"{key}_eer": rate for key, rate in rates.items()}, picture, RENDERED_CREDIT, pair)


_YAW = Slider("yaw", "Probe's yaw", span(0, 90, 15), 0, "°")

DEMOS = [
    Demo(
        "fisher-kin",
        "A patch of the gallery, and the patches of a probe that pull on the same components of the full world model.",
        [
            Slider("x", "Patch across", span(2, 126, 4), 46, on_picture=True),
            Slider("y", "Patch down", span(2, 126, 4), 58, on_picture=True),
            _YAW,
            Choice("probe", "Probe", {kind: kind.capitalize() for kind in KINDS}),
        ],
        [
            Number("alike", "the probe's patches that share its components", 0),
            Number("places", "all of the probe's patches", 0),
            Number("entries", "the numbers in that view's Fisher vector", 0),
        ],
        _kin,
    ),
    Demo(
        "fisher-score",
        "A genuine and an impostor probe turn together, scored by Joint Bayesian on their Fisher vectors.",
        [_YAW],
        [
            *(Number(kind, f"the {kind} probe's score", 1) for kind in KINDS),
            *(
                Number(f"{kind}_cosine", f"the cosine of the {kind} probe's vector with the gallery's")
                for kind in KINDS
            ),
        ],
        _score,
    ),
    Demo(
        "fisher-errors",
        "The errors of four methods on the rendered model's stored pairs, by the probe's yaw.",
        [Slider("yaw", "Probe's yaw", (0, 20, 45, 90), 0, "°")],
        [Number(f"{key}_eer", f"the equal error rate of {METHOD_NAMES[key]}", 1, "%") for key in _COMPARED],
        _errors,
    ),
]
