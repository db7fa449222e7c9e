"""What made a pair's scores, in numbers that add up and in sentences: from GM to WIAM, and region by region."""

from collections.abc import Mapping

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.faces.crops import CropKind
from faceviz.engine.faces.face import FRONTAL_WITHIN, Face
from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.registry import LABELS, METHODS, is_built_in, is_oracle
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.wording import adding_up, degrees, number, signed

STORY_RULES = ("gm", "am", "wiam")
ENDS = ("gm", "wiam")
PROBE_NAMES = ("Probe 1", "Probe 2")
AVERAGE_IMPOSTOR = "Average impostor"
# Under this δ, a patch is over ten times as likely in the probe's pose as in the gallery's.
DISCOUNTED_BELOW = 0.1
DISCOUNTED_MEANS = (
    f"These patches have δ under {DISCOUNTED_BELOW:g}: they are over {1 / DISCOUNTED_BELOW:g} times as likely in the "
    "probe's pose as in the gallery's."
)
# How far a region reaches from its anchors, in drops from the eyes to the mouth.
_REGION_REACH = 0.45


def main_methods(comparison: Comparison) -> list[str]:
    """The scores that are listed unasked: the story's, the deciding one, and any that the user brought."""
    methods = {key: METHODS[LABELS[key].method] for key in comparison.scores}
    own = [key for key, method in methods.items() if is_oracle(key) or method.is_brought or not is_built_in(method)]
    return [key for key in methods if key in (*STORY_RULES, comparison.deciding_method, *own)]


def discounted_patches(comparison: Comparison) -> Bools:
    return comparison.evidence.delta < DISCOUNTED_BELOW


def courses(comparison: Comparison, against: Comparison | None = None) -> Mapping[str, Floats]:
    """The GM, AM and WIAM scores of both probes, or of one probe and, if it is known, the average impostor.

    They are rounded as they are printed, so that the printed steps between them add up.
    """
    found = {"This probe": comparison.steps.scores}
    references = [comparison.scores[key].reference for key in STORY_RULES]
    if against:
        found = dict(zip(PROBE_NAMES, (comparison.steps.scores, against.steps.scores), strict=True))
    elif all(references) and not comparison.model.worlds.cohort:  # T-normalised references are on another scale.
        found[AVERAGE_IMPOSTOR] = np.array([each.average_impostor for each in references if each])
    return {name: scores.round(3) for name, scores in found.items()}


def sentence(comparison: Comparison, against: Comparison | None = None) -> str:
    """Both steps from GM to WIAM, each beside the second probe's or the average impostor's."""
    (averaging, weighting), *others = np.diff([*courses(comparison, against).values()])
    raw = " before T-norm" if comparison.model.worlds.cohort else ""
    if against:
        return (
            f"From GM to WIAM{raw}, probe 1 {moves(averaging + weighting)} and probe 2 {moves(others[0].sum())}. "
            f"Averaging's part is {signed(averaging, 3)} and {signed(others[0][0], 3)}, "
            f"and δ's is {signed(weighting, 3)} and {signed(others[0][1], 3)}."
        )
    first, second = (
        "".join(f"; for the average impostor it {adds(each[step])}" for each in others) for step in range(2)
    )
    opening = (
        f"From the geometric mean (GM) to the world intersection arithmetic mean (WIAM), the score{raw} "
        f"{moves(averaging + weighting)}. Averaging {adds(averaging)}{first}."
    )
    if comparison.poses_are_equal:
        return f"{opening} Both photos use the {degrees(comparison.probe_pose)} world model, so δ changes nothing."
    return f"{opening} δ {adds(weighting)}{second}. {_about_discounted(comparison)}"


def _about_discounted(comparison: Comparison) -> str:
    discounted = discounted_patches(comparison)
    count = int(np.count_nonzero(discounted & comparison.used))
    if not discounted.any():
        return "No patch fits only the probe's pose."
    if not count:
        return "The patches that fit only the probe's pose are masked."
    return f"{count} of {np.count_nonzero(comparison.used)} patches fit{'s' * (count == 1)} only the probe's pose."


def moves(change: float) -> str:
    return f"{'rises' if change > 0 else 'falls'} by {number(abs(change))}" if round(change, 3) else "stays put"


def adds(change: float) -> str:
    if not round(change, 3):
        return "changes nothing"
    return f"adds {number(change)}" if change > 0 else f"takes {number(-change)} away"


def term_amounts(terms: Mapping[str, float], decimals: int) -> dict[str, float]:
    """The terms as they are printed."""
    return dict(zip(terms, adding_up([*terms.values()], decimals), strict=True))


def region_sentence(comparison: Comparison, explained: ExplainedScore, variant: str, term: str) -> str:
    """What the cells of a term's maps add up to, or those of the whole score's, and which regions matter most."""
    shares, decimals = explained.explanation(variant), explained.method.decimals
    amounts = term_amounts(shares.terms, decimals)
    constant, score = amounts.get("constant", 0.0), sum(amounts.values())
    total = amounts[term] if term in shares.mapped_terms else score - constant
    opening = f"The cells add up to {signed(total, decimals)}"
    if term in shares.mapped_terms:
        usual = term_amounts(explained.impostor_terms, decimals).get(term) if variant == "both" else None
        opening += f", the {term} term" + ("." if usual is None else f"; the average impostor's is {signed(usual)}.")
    elif constant:
        opening += f"; with the constant, {signed(constant, decimals)}, the score is {signed(score, decimals)}."
    else:
        opening += ", which is the score."
    faces = (*comparison.galleries, comparison.probe)
    regions = np.array([region_names(explained.canvas, each.face, shares.map_shape) for each in faces])
    return f"{opening} {_about_regions(shares.maps_of(term), regions, total, decimals)}".strip()


def _about_regions(cells: Floats, regions: np.ndarray, total: float, decimals: int) -> str:
    """Name the two regions that give most beyond what their size would give."""
    regions, cells = regions[cells != 0], cells[cells != 0]
    sums = {str(name): float(cells[regions == name].sum()) for name in np.unique(regions)}
    if len(sums) < 3 or not total:
        return ""
    by_excess = sorted(sums, key=lambda name: np.sign(total) * (np.mean(regions == name) * total - sums[name]))
    first, second = sorted(by_excess[:2], key=lambda name: -abs(sums[name]))
    one, two = round(sums[first], decimals), round(sums[second], decimals)
    share, rest = np.isin(regions, (first, second)).mean(), signed(total - one - two, decimals)
    return (
        f"The {first} ({signed(one, decimals)}) and the {second} ({signed(two, decimals)}) matter most, with "
        f"{share:.0%} of the cells; the rest give {rest}."
    )


def region_names(canvas: CropKind, face: Face, shape: tuple[int, ...]) -> np.ndarray:
    """The region of the face that each cell (rows, columns) of a map lies in, by its place among the five points."""
    points = face.array @ (1, 1j)
    eyes, nose, corners = points[:2], points[2], points[3:]
    down, side = corners.mean() - eyes.mean(), np.array([1j, -1j])
    cheeks = (eyes + corners) / 2 + 0.35 * side * down
    if abs(face.yaw) > FRONTAL_WITHIN:  # Only the near cheek shows, and it is wide.
        near = int(face.yaw < 0)
        cheeks = cheeks[near] + np.array([0, 0.45]) * side[near] * down
    anchors = {
        "brows and forehead": np.append(eyes, eyes.mean()) - 0.45 * down,
        "eyes": eyes,
        "nose": np.array([nose, (nose + eyes.mean()) / 2]),
        "cheeks": cheeks,
        "mouth": np.append(corners, corners.mean()),
        "chin": corners + 0.55 * down,
    }
    rows, columns = (np.indices(shape) + 0.5) * np.divide((canvas.height, canvas.width), shape)[:, None, None]
    centres = canvas.to_photo(face, np.column_stack([columns.ravel(), rows.ravel()])) @ (1, 1j)
    distances = [np.abs(centres[:, None] - each).min(axis=1) for each in anchors.values()]
    nearest = np.argmin([*distances, np.full(len(centres), _REGION_REACH * abs(down))], axis=0)
    return np.array([*anchors, "outline and surroundings"])[nearest].reshape(shape)
