"""What happened to a pair between GM and WIAM, in numbers and in a sentence."""

from collections.abc import Mapping

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.wording import degrees, number, rough_percent, signed

STORY_RULES = ("gm", "am", "wiam")
ENDS = ("gm", "wiam")
PROBE_NAMES = ("Probe 1", "Probe 2")
# Under this δ, a patch is over ten times as likely in the probe's pose as in the gallery's.
DISCOUNTED_BELOW = 0.1
DISCOUNTED_MEANS = (
    f"These patches have δ under {DISCOUNTED_BELOW:g}: they are over {1 / DISCOUNTED_BELOW:g} times as likely in the "
    "probe's pose as in the gallery's."
)


def discounted_patches(comparison: Comparison) -> Bools:
    return comparison.evidence.delta < DISCOUNTED_BELOW


def courses(comparison: Comparison, against: Comparison | None = None) -> Mapping[str, Floats]:
    """The GM, AM and WIAM scores of both probes, or of one probe and, if it is known, the average impostor."""
    if against:
        return dict(zip(PROBE_NAMES, (comparison.steps.scores, against.steps.scores), strict=True))
    found = {"This probe": comparison.steps.scores}
    references = [comparison.scores[key].reference for key in STORY_RULES]
    # T-normalised references are on another scale than the patches.
    if all(references) and not comparison.model.worlds.cohort:
        found["Average impostor"] = np.array([each.pooled.impostor.mean() for each in references if each])
    return found


def sentence(comparison: Comparison, against: Comparison | None = None) -> str:
    (gm, am, wiam), *others = courses(comparison, against).values()
    raw = " before T-norm" if comparison.model.worlds.cohort else ""
    if against:
        other_gm, other_am, other_wiam = others[0]
        return (
            f"From GM to WIAM{raw}, probe 1 {_moves(wiam - gm)} and probe 2 {_moves(other_wiam - other_gm)}. "
            f"δ's part in that is {signed(wiam - am, 3)} and {signed(other_wiam - other_am, 3)}; the rest is averaging."
        )
    if comparison.poses_are_equal:
        return (
            f"Both photos use the {degrees(comparison.probe_pose)} world model, so δ changes nothing. WIAM is "
            f"{number(am - gm)} above GM{raw} only because averaging forgives a few very low patches."
        )
    beside = "".join(f"; the average impostor's {_moves(last - middle)}" for _, middle, last in others)
    return f"{_about_discounted(comparison)} With δ, the score{raw} {_moves(wiam - am)}{beside}."


def _about_discounted(comparison: Comparison) -> str:
    discounted = discounted_patches(comparison)
    counted = discounted & comparison.used
    if not discounted.any():
        return "No patch fits only the probe's pose."
    if not counted.any():
        return "The patches that fit only the probe's pose are masked."
    count, delta = np.count_nonzero(counted), comparison.evidence.log_delta
    weights = np.exp(np.where(comparison.used, delta - delta[comparison.used].max(), -np.inf))
    fit, carry, get = ("fits", "It carries", "gets") if count == 1 else ("fit", "They carry", "get")
    return (
        f"{count} of {np.count_nonzero(comparison.used)} patches {fit} only the probe's pose. {carry} "
        f"{rough_percent(comparison.shares('gm')[counted].sum())} of GM's penalty, and {get} "
        f"{rough_percent(weights[counted].sum() / weights.sum())} of WIAM's weight."
    )


def _moves(change: float) -> str:
    return f"{'rises' if change > 0 else 'falls'} by {number(abs(change))}" if round(change, 3) else "stays put"
