"""Pairs that the first paper's rules get wrong: by δ, by light and by blur."""

from dataclasses import replace

import numpy as np

from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.figures.charts.chart import Axis, photo
from faceviz.figures.pair.patch_maps import display_grey
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, Value, span
from faceviz.learn.demos.parts.attempts import (
    KINDS,
    MAP,
    STUDIO,
    Attempt,
    Conditions,
    attempt,
    attempts,
    map_of,
    portrait,
)
from faceviz.learn.demos.parts.distributions import cut, distributions, pin, roc_of, stored_reference
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.learn.pictures import Column, FaceMap, Row
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.workflows.examples import RENDERED_CREDIT

# Both were picked: GM and AM accept them, and WIAM does not.
_LONDON_EXAMPLE, _RENDERED_PERSON, _RENDERED_YAW = 29, 60, 60
_SHOWN_RULES = ("am", "wiam", "gm")
_FRONTAL_SCORES = Axis(-1.5, 0.05, ticks=[(-1.5, "−1.5"), (-1, "−1"), (-0.5, "−0.5"), (0, "0")])


def _decision(score: float, threshold: float) -> str:
    return "accepted" if score >= threshold else "rejected"


def _picked_pair(setting: Setting) -> Attempt:
    if setting.real_faces and DOWNLOADS["london"].is_installed:
        return Attempt(*example_pair(replace(setting, seed=_LONDON_EXAMPLE)))
    return attempt(_RENDERED_PERSON, _RENDERED_PERSON, Conditions(_RENDERED_YAW))


def _wiam_worse(setting: Setting, rule: str, map: str) -> Outcome:
    picked = _picked_pair(setting)
    comparison, score = picked.comparison, picked.score(rule)
    rendered = comparison.probe.rendered
    references = {key: stored_reference(key, comparison.probe_pose, rendered) for key in _SHOWN_RULES}
    trials, threshold = references[rule].pooled, references[rule].threshold
    am_right, wiam_right = (
        np.append(each.pooled.genuine >= each.threshold, each.pooled.impostor < each.threshold)
        for each in (references["am"], references["wiam"])
    )
    sides = {"Gallery": comparison.gallery, "Probe": comparison.probe}
    crops = Column([photo(title, display_grey(side.crop), rendered=rendered) for title, side in sides.items()])
    patch_map = map_of(comparison, map, rule)
    face_map = FaceMap(patch_map.title, comparison.probe.crop, comparison.grid, patch_map, rendered)
    decision = _decision(score, threshold)
    marks = [*cut(threshold), *pin(score, 1.12, "this pair", "text")]
    axis = Axis(float(np.quantile(trials.impostor, 0.005)), float(np.quantile(trials.genuine, 0.995)))
    scores = distributions(f"{RULES[rule].name}: {decision}", trials, axis, (threshold, threshold), marks)
    numbers: dict[str, Value] = {
        "score": score,
        "threshold": threshold,
        "decision": decision,
        "outscored_by": 100 * roc_of(trials).rates_at(score).far,
        "mended": int((wiam_right & ~am_right).sum()),
        "broken": int((am_right & ~wiam_right).sum()),
    }
    return Outcome(numbers, Row([crops, face_map, scores], (2, 4, 6)), picked.pair.credit, picked.pair)


def _bad_photos(setting: Setting, light: float, blur: float, spoil: str) -> Outcome:
    degraded = Conditions(0, light / 100, blur)
    both = attempts(setting, degraded, degraded if spoil == "all" else STUDIO)
    reference = stored_reference("wiam", 0, rendered=True)
    threshold, scores = reference.threshold, {kind: both[kind].score("wiam") for kind in KINDS}
    marks = [
        *cut(threshold),
        *pin(scores["genuine"], 1.32, "genuine", "genuine"),
        *pin(scores["impostor"], 1.1, "impostor", "muted"),
    ]
    chart = distributions(
        "WIAM, among well-lit sharp pairs", reference.pooled, _FRONTAL_SCORES, (-np.inf, np.inf), marks, False
    )
    chart = replace(chart, y=replace(chart.y, high=1.5))
    gallery = portrait("Gallery", both["genuine"].pair.gallery)
    probes = Column([portrait(kind.capitalize(), both[kind].pair.probe) for kind in KINDS])
    numbers: dict[str, Value] = {
        **scores,
        "threshold": threshold,
        **{f"{kind}_decision": _decision(scores[kind], threshold) for kind in KINDS},
    }
    shown = both["impostor" if spoil == "all" else "genuine"]
    return Outcome(numbers, Row([gallery, probes, chart], (2, 2, 5)), RENDERED_CREDIT, shown.pair)


DEMOS = [
    Demo(
        "wiam-worse",
        "A picked genuine pair that GM and AM accept and WIAM rejects. It is the same for every seed.",
        [Choice("rule", "Rule", {rule: RULES[rule].name for rule in _SHOWN_RULES}), MAP],
        [
            Number("score", "the pair's score"),
            Number("threshold", "the rule's equal error threshold at these poses"),
            Number("decision", "accepted or rejected, at that threshold", None),
            Number("outscored_by", "the share of stored impostor pairs that score higher", 0, "%"),
            Number("mended", "errors fixed: stored pairs that AM gets wrong and WIAM right", 0),
            Number("broken", "errors introduced: stored pairs that AM gets right and WIAM wrong", 0),
        ],
        _wiam_worse,
    ),
    Demo(
        "bad-photos",
        "Frontal heads under harsh light and blur: the probes alone, or the gallery too.",
        [
            Slider("light", "Harsh light", span(0, 100, 5), 0, "%"),
            Slider("blur", "Blur", span(0, 3, 0.25), 0, " px"),
            Choice("spoil", "Degrade", {"probes": "Probes", "all": "All three"}),
        ],
        [
            Number("genuine", "the genuine probe's WIAM score"),
            Number("impostor", "the impostor's WIAM score"),
            Number("threshold", "the equal error threshold of well-lit, sharp pairs"),
            Number("genuine_decision", "whether the genuine probe is accepted or rejected", None),
            Number("impostor_decision", "whether the impostor is accepted or rejected", None),
        ],
        _bad_photos,
    ),
]
