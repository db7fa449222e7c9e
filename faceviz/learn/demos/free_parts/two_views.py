"""What two views of a rendered head share (Lucey and Chen, Figure 2), and how well δ guesses it."""

import functools
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.heads.render import RenderedHead, render_head
from faceviz.engine.heads.visibility import visibility
from faceviz.figures.charts.chart import Boxes, Chart, photo
from faceviz.figures.pair.patch_maps import delta_map, truth_map
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.free_parts.overlap import GALLERY_COLOUR, PROBE_COLOUR, SHARED_COLOUR
from faceviz.learn.demos.parts.faces import compare_by_rules
from faceviz.learn.pictures import FaceMap, Row
from faceviz.workflows.examples import RENDERED_CREDIT, rendered_subject
from faceviz.workflows.pair.visibility import LEAST_HEAD_IN_PATCH, rank_correlation, true_visibility

_SIZE, _PATCH, _GAP = 320, 16, 2


@functools.lru_cache(maxsize=64)
def _head(person: int, yaw: float) -> RenderedHead:
    return render_head(person, yaw, size=_SIZE)


@functools.lru_cache(maxsize=64)
def _seen_from(person: int, yaw: float, other_yaw: float) -> Floats:
    """How large the other view shows each patch (rows, columns) of the whole picture. The backdrop is NaN."""
    scene, side = _head(person, yaw).scene, _SIZE // _PATCH
    pixels = visibility(scene, replace(scene, yaw=other_yaw)).reshape(side, _PATCH, side, _PATCH)
    on_head = np.isfinite(pixels).sum(axis=(1, 3))
    means = np.nansum(pixels, axis=(1, 3)) / np.maximum(on_head, 1)
    return np.where(on_head >= LEAST_HEAD_IN_PATCH * _PATCH**2, means, np.nan)


def _tint(marked: Bools, colour: str, opacity: float, label: str) -> Boxes:
    top, left = _PATCH * np.argwhere(marked).T + _GAP / 2
    return Boxes(left, left + _PATCH - _GAP, top, top + _PATCH - _GAP, colour, opacity=opacity, label=label)


def _view(title: str, person: int, yaw: float, other_yaw: float, least: float, colour: str) -> tuple[Chart, float]:
    """The head with its patches tinted by kind, and the percentage of them that only this view has."""
    seen = _seen_from(person, yaw, other_yaw)
    shared, alone = seen >= least / 100, seen < least / 100
    tints = _tint(shared, SHARED_COLOUR, 0.4, "in both"), _tint(alone, colour, 0.65, "only here")
    chart = photo(title, _head(person, yaw).image, *tints, rendered=True)
    return chart, 100 * float(alone.sum() / np.isfinite(seen).sum())


def _three_kinds(setting: Setting, yaw: float, least: float) -> Outcome:
    gallery, only_gallery = _view("Gallery, pose i", setting.seed, 0, yaw, least, GALLERY_COLOUR)
    probe, only_probe = _view("Probe, pose j", setting.seed, yaw, 0, least, PROBE_COLOUR)
    return Outcome({"only_gallery": only_gallery, "only_probe": only_probe}, Row([gallery, probe]), RENDERED_CREDIT)


@functools.lru_cache(maxsize=32)
def _guess(person: int, yaw: float) -> Outcome:
    comparison = compare_by_rules(rendered_subject(_head(person, 0)), rendered_subject(_head(person, yaw)))
    truth = true_visibility(comparison)
    assert truth is not None
    correlation = rank_correlation(comparison.evidence.log_delta, truth)
    maps = truth_map(comparison, truth), delta_map(comparison)
    panels = [FaceMap(each.title, comparison.probe.crop, comparison.grid, each, rendered=True) for each in maps]
    return Outcome({"correlation": correlation}, Row(panels), RENDERED_CREDIT)


def _delta_against_truth(setting: Setting, yaw: float, head: int) -> Outcome:
    return _guess(setting.seed + head - 1, yaw)


DEMOS = [
    Demo(
        "three-kinds",
        "Two views of a rendered head. Its geometry tells which patches are in both, and which in one alone.",
        [
            Slider("yaw", "Probe's yaw", span(-90, 90, 10), 40, "°"),
            Slider("least", "Shared from", span(10, 90, 10), 50, "%"),
        ],
        [
            Number("only_gallery", "gallery patches that the probe shows at under `least` of their area", 0, "%"),
            Number("only_probe", "probe patches that the gallery shows at under `least` of their area", 0, "%"),
        ],
        _three_kinds,
    ),
    Demo(
        "delta-and-truth",
        "A rendered probe's δ, beside each patch's true visibility from the front.",
        [Slider("yaw", "Probe's yaw", (15, 25, 40, 60, 90), 40, "°"), Slider("head", "Head", span(1, 8), 1)],
        [Number("correlation", "Spearman's rank correlation of the two maps")],
        _delta_against_truth,
    ),
]
