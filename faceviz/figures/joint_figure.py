"""A Joint Bayesian score, taken apart, as one figure for print."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.joint_bayes.breakdown import Breakdown
from faceviz.engine.joint_bayes.system import Encoding
from faceviz.figures import joint_views, patch_maps
from faceviz.figures.saving import saved_figure
from faceviz.figures.theme import LIGHT
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.joint_score import JointScore

_DIRECTIONS_SHOWN = 40


def save_joint_figure(
    path: Path, comparison: Comparison, joint: JointScore, variant: str, as_distance: bool, credit: str
) -> None:
    breakdown, method = joint.breakdown(variant), joint.variant(variant)
    notes = [wording.joint_note(joint, variant), *comparison.warnings, f"{wording.CAUTION} {credit}"]
    lines = [line for note in notes for line in textwrap.wrap(wording.printable(note), 200)]
    with saved_figure(path, (12, 3.2 + 0.14 * len(lines)), layout="constrained") as figure:
        figure.suptitle(wording.joint_headline(joint, variant), x=0.01, ha="left", size=14, weight="bold")
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=7.5, color=LIGHT.muted)
        gallery, probe, steps, bars = figure.subplots(1, 4, width_ratios=(1, 1, 1.6, 1.6))
        *galleries, probe_shares = joint_views.cell_shares(breakdown)
        reach = joint_views.REGION_REACH[joint.system.key]
        _draw_map(gallery, "Gallery", joint.galleries[0], galleries[0], reach)
        _draw_map(probe, "Probe", joint.probe, probe_shares, reach)
        _draw_waterfall(steps, breakdown, method, as_distance)
        _draw_directions(bars, breakdown)


def _draw_map(panel: Axes, role: str, face: Encoding, shares: Floats, reach: float) -> None:
    extent = (0.0, float(shares.shape[1]), float(shares.shape[0]), 0.0)
    panel.imshow(joint_views.face_picture(face), cmap="gray", vmin=0, vmax=255, extent=extent)
    panel.imshow(joint_views.region_overlay(shares, reach), extent=extent, interpolation="nearest")
    panel.imshow(patch_maps.ink(joint_views.face_crop(face), patch_maps.DEFAULT_OPACITY), extent=extent)
    against, towards = joint_views.REGION_WORDS
    panel.set(xticks=[], yticks=[], title=f"{role}: {wording.signed(shares.sum())}")
    panel.set_xlabel(f"red: {against}; blue: {towards}")


def _draw_waterfall(panel: Axes, breakdown: Breakdown, method: MethodScore, as_distance: bool) -> None:
    steps = [*joint_views.waterfall(breakdown, as_distance), joint_views.Step("Total", "", 0.0, breakdown.score)]
    colours = [*(LIGHT.same if step.change > 0 else LIGHT.different for step in steps[:-1]), LIGHT.text]
    names = [f"{step.title} {wording.signed(step.change)}" for step in steps]
    panel.barh(names, [step.change for step in steps], left=[step.start for step in steps], color=colours)
    panel.use_sticky_edges = False
    panel.invert_yaxis()
    panel.set(title="How the score adds up", xlabel="log-likelihood ratio" if breakdown.variant == "both" else "score")
    if method.threshold is not None:
        panel.axvline(method.threshold, color=LIGHT.muted, linestyle=":", label="threshold")
        panel.legend(frameon=False)


def _draw_directions(panel: Axes, breakdown: Breakdown) -> None:
    shares = breakdown.by_direction[joint_views.direction_order(breakdown.system)]
    shown = shares[:_DIRECTIONS_SHOWN]
    panel.bar(1 + np.arange(len(shown)), shown, color=np.where(shown > 0, LIGHT.same, LIGHT.different))
    rest = f"; the other {len(shares) - len(shown)} add {wording.signed(shares.sum() - shown.sum())}"
    panel.set(title="By direction", xlabel=f"most telling first{rest if len(shares) > len(shown) else ''}")
