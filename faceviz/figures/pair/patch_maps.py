"""The patch maps and their fixed colour scales, as pixels that the window and the figure both draw."""

import functools
import importlib.util
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

from faceviz.engine.arrays import Bools, Floats, Pixels
from faceviz.engine.faces.crops import standardise
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import DEFAULT_PRESET
from faceviz.figures.charts.chart import Chart, Image, colour_bar, picture_chart
from faceviz.figures.pair.hatching import crop_hatching
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import AlignedFace
from faceviz.workflows.pair.visibility import rank_correlation, why_no_truth
from faceviz.workflows.wording import degrees, signed

DEFAULT_OPACITY = 0.68

_LOG_ODDS_REACH = 8.0
_SHARE_REACH = 4.0
_STEP_REACH = 0.001
_PROFILE = 75.0
# White to purple: no hue of the other two scales, whose colours mean other things.
_SHARE_COLOURS = np.concatenate(
    [np.linspace((255, 255, 255), (200, 70, 190), 128), np.linspace((200, 70, 190), (60, 0, 90), 128)]
).astype(np.uint8)
_KIN_COLOURS = np.linspace((225, 255, 255), (0, 200, 215), 256).astype(np.uint8)
# A patch that is less alike than this is left uncoloured.
_LEAST_KIN = 0.05
_MASKED = (24, 26, 31, 225)
_UNSELECTED_OPACITY = 0.12


@dataclass(frozen=True)
class Look:
    """How maps are laid over the face."""

    opacity: float = DEFAULT_OPACITY
    smooth: bool = False
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class PatchMap:
    """A map of `levels` (patches,) from 0 to 1 along `colours` (n, 3); NaN has none. `note` says how it can mislead.

    `spell` takes a patch's index and returns its value as text.
    """

    title: str
    subtitle: str
    levels: Floats
    colours: Pixels
    ticks: tuple[str, str, str]
    words: tuple[str, str]
    spell: Callable[[int], str]
    note: str = ""

    def reading(self, patch: int | None) -> str:
        return self.subtitle if patch is None else self.spell(patch)

    def colour_bar(self, brief: bool = False) -> Chart:
        """The map's colour bar. A `brief` one has no numbers."""
        (least, middle, most), (low, high) = self.ticks, self.words
        labels = self.words if brief else (f"{least}  {low}", middle, f"{high}  {most}")
        return colour_bar(self.colours, labels)


MakeMap: TypeAlias = Callable[[Comparison], PatchMap]


def posterior_map(comparison: Comparison, as_log_odds: bool = False) -> PatchMap:
    evidence = comparison.evidence
    reach = f"{_LOG_ODDS_REACH:g}"
    return PatchMap(
        "Patch log odds" if as_log_odds else "Patch posterior P",
        "Is it like the gallery's person?",
        0.5 + evidence.log_odds / (2 * _LOG_ODDS_REACH) if as_log_odds else evidence.posterior,
        posterior_colours(),
        (f"−{reach}", "0", f"+{reach}") if as_log_odds else ("0", "0.5", "1"),
        ("unlike", "alike"),
        lambda patch: f"P = {evidence.posterior[patch]:.3f}, log odds {signed(evidence.log_odds[patch], 2)}",
    )


def delta_map(comparison: Comparison) -> PatchMap:
    note = f"Both photos use the {degrees(comparison.probe_pose)} world model, so δ is 1 everywhere and WIAM equals AM."
    return PatchMap(
        "Pose weight δ",
        "Could it occur in both poses?",
        comparison.evidence.delta,
        weight_colours(),
        ("0", "0.5", "1"),
        ("one pose", "both"),
        lambda patch: f"δ = {comparison.evidence.delta[patch]:.3f}",
        note if comparison.poses_are_equal else "",
    )


def change_map(comparison: Comparison) -> PatchMap:
    """Each patch's part of WIAM − AM."""
    return _step_map("What δ changes", "WIAM − AM", comparison.steps.am_to_wiam, _printed_steps(comparison)[1])


def averaging_map(comparison: Comparison) -> PatchMap:
    """Each patch's part of AM − GM, on the same scale."""
    return _step_map("Averaging step", "AM − GM", comparison.steps.gm_to_am, _printed_steps(comparison)[0])


def _printed_steps(comparison: Comparison) -> Floats:
    return np.diff(comparison.steps.scores.round(3))


def _step_map(title: str, step: str, shares: Floats, total: float) -> PatchMap:
    return PatchMap(
        title,
        f"{step} = {signed(total, 3)}, by patch",
        0.5 + shares / (2 * _STEP_REACH),
        posterior_colours(),
        (signed(-_STEP_REACH, 3), "0", signed(_STEP_REACH, 3)),
        ("lowers", "raises"),
        lambda patch: f"adds {signed(shares[patch], 4)} to the score",
    )


def pose_maps(rows: Sequence[Comparison]) -> tuple[MakeMap, MakeMap]:
    """The two maps that follow P. At equal poses δ's would be blank, so they show GM's penalty and what forgives it."""
    if all(each.poses_are_equal for each in rows):
        return functools.partial(share_map, rule="gm"), averaging_map
    return delta_map, change_map


def kin_map(shared: Floats) -> PatchMap:
    """How alike each patch of one face is to a patch of the other, from 0 to 1."""
    count = int(np.count_nonzero(shared >= _LEAST_KIN))
    return PatchMap(
        "Alike",
        f"{count or 'no'} patch{'es' * (count != 1)}",
        np.where(shared >= _LEAST_KIN, shared, np.nan),
        _KIN_COLOURS,
        ("0", "½", "1"),
        ("unlike it", "like it"),
        lambda patch: f"{shared[patch]:.0%} alike",
    )


def truth_map(comparison: Comparison, visibility: Floats | None) -> PatchMap:
    """A map of true visibility on rendered heads, in δ's colours. It is blank while `visibility` is None."""
    levels = np.full(comparison.grid.count, np.nan) if visibility is None else visibility
    waiting = "only for rendered heads" if why_no_truth(comparison) else "working it out…"
    return PatchMap(
        "True visibility",
        waiting if visibility is None else _agreement(comparison.evidence.delta, visibility),
        levels,
        weight_colours(),
        ("0", "0.5", "1"),
        ("hidden", "seen"),
        lambda patch: f"visibility {levels[patch]:.2f}" if np.isfinite(levels[patch]) else "not on the head",
    )


def _agreement(delta: Floats, visibility: Floats) -> str:
    on_head = np.isfinite(visibility)
    if any(len(np.unique(side[on_head])) < 2 for side in (delta, visibility)):
        return "no correlation: a map is flat"
    return f"rank correlation {signed(rank_correlation(delta, visibility), 2)}"


def share_map(comparison: Comparison, rule: str) -> PatchMap:
    """Each patch's share of a rule's score, in multiples of the average share, so that one scale fits every pair."""
    name, geometric = comparison.method_label(rule), RULES[rule].geometric
    shares = comparison.shares(rule)
    fails_its_check = (
        rule == "wiam" and comparison.model.preset == DEFAULT_PRESET and abs(comparison.probe_pose) >= _PROFILE
    )
    return PatchMap(
        f"Share of {name}",
        "What drags it down?" if geometric else "What lifts it?",
        shares * np.count_nonzero(comparison.used) / _SHARE_REACH,
        _SHARE_COLOURS,
        ("0", f"{_SHARE_REACH / 2:g}× average", f"{_SHARE_REACH:g}×"),
        ("none", "large"),
        lambda patch: f"{shares[patch]:.2%} of the {'penalty' if geometric else 'score'}",
        "At profile this map is unreliable: hiding its highest patches does not lower WIAM." if fails_its_check else "",
    )


def posterior_colours() -> Pixels:
    return _colour_table("CET-D1")[::-1]


def weight_colours() -> Pixels:
    return _colour_table("viridis")


def coloured(levels: Floats, colours: Pixels) -> Pixels:
    """The colours (..., 3) of levels from 0 to 1 along `colours` (n, 3)."""
    return colours[np.rint(levels * (len(colours) - 1)).astype(int)]


def overlay(
    patch_map: PatchMap, grid: PatchGrid, used: Bools, opacity: float, smooth: bool = False
) -> tuple[Pixels, tuple[float, float, float, float]]:
    """RGBA pixels, and their (left, top, width, height) in the crop, measured from its corner.

    A cell at each patch's centre; or, if smooth, each pixel's mean over the patches that hold it.
    """
    levels, shown = np.clip(np.nan_to_num(patch_map.levels), 0, 1).reshape(grid.shape), used.reshape(grid.shape)
    known = np.isfinite(patch_map.levels).reshape(grid.shape)
    box = (grid.margin, grid.margin, float(grid.columns * grid.stride), float(grid.rows * grid.stride))
    if smooth:
        cover = _per_pixel((shown & known).astype(float), grid)
        levels = np.clip(_per_pixel(levels * shown, grid) / np.maximum(cover, 1e-9), 0, 1)
        half = 0.5 * _per_pixel(np.ones(grid.shape), grid)
        shown, known = (_per_pixel(mask.astype(float), grid) > half for mask in (shown, known))
        box = (0.0, 0.0, float(levels.shape[1]), float(levels.shape[0]))
    rgba = np.full((*levels.shape, 4), round(255 * opacity), np.uint8)
    rgba[..., :3] = coloured(levels, patch_map.colours)
    rgba[~known, 3] = 0
    rgba[~shown] = _MASKED
    return rgba, box


def face_chart(comparison: Comparison, patch_map: PatchMap, look: Look, selected: Collection[int] = ()) -> Chart:
    """The probe's crop under a map. Where patches are `selected`, the others fade."""
    crop, grid, used = comparison.probe.crop, comparison.grid, comparison.used
    cells = patch_cells(patch_map, grid, used, look.opacity, look.smooth and not selected)
    if selected:
        others = used & ~grid.mask(selected) & np.isfinite(patch_map.levels)
        cells.pixels.reshape(-1, 4)[others, 3] = round(255 * _UNSELECTED_OPACITY)
    face, lines = _face_and_lines(comparison.probe, look.opacity)
    hatched = crop_hatching(comparison.probe, comparison.model.worlds.recipe.crop)
    layers = [face] if look.hidden else [face, cells, lines, *hatched]
    banner = "" if look.hidden else patch_map.note
    return picture_chart(crop.shape[1], crop.shape[0], *layers, rendered=comparison.probe.rendered, banner=banner)


@functools.lru_cache(maxsize=2)
def _face_and_lines(face: AlignedFace, opacity: float) -> list[Image]:
    """The face and its dark lines, which all the maps of a probe share."""
    return map_layers(face.crop, Image(np.empty(0, np.uint8), (0, 0, 0, 0)), opacity)[::2]


def map_layers(crop: Floats, cells: Image | None, opacity: float = DEFAULT_OPACITY) -> list[Image]:
    """The face, a map's cells over it, and the face's dark lines over those. Boxes are in the crop's pixels."""
    whole = 0, 0, crop.shape[1], crop.shape[0]
    face = Image(display_grey(crop), whole)
    return [face, cells, Image(ink(crop, opacity), whole)] if cells else [face]


def patch_cells(
    patch_map: PatchMap,
    grid: PatchGrid,
    used: Bools | None = None,
    opacity: float = DEFAULT_OPACITY,
    smooth: bool = False,
) -> Image:
    used = np.ones(grid.count, bool) if used is None else used
    rgba, (left, top, width, height) = overlay(patch_map, grid, used, opacity, smooth)
    return Image(rgba, (left, top, left + width, top + height), smooth)


def ink(crop: Floats, opacity: float) -> Pixels:
    """The face's dark lines (H, W, 4), drawn over a map to keep it recognisable. They vanish at full opacity."""
    standard = standardise(crop)
    darkness = cv2.GaussianBlur(standard, (0, 0), 4) - standard
    rgba = np.zeros((*crop.shape, 4), np.uint8)
    rgba[..., 3] = 255 * np.clip(0.5 * darkness - 0.04, 0, 0.7) * min(1.5 * opacity, 4 * (1 - opacity))
    return rgba


def display_grey(crop: Floats) -> Pixels:
    """The crop at a standard brightness and contrast, which is how the method sees it."""
    return grey_levels(standardise(crop))


def grey_levels(standardised: Floats) -> Pixels:
    return np.clip(145 + 46 * standardised, 0, 255).astype(np.uint8)


def _per_pixel(values: Floats, grid: PatchGrid) -> Floats:
    """Add each patch's value to all of its pixels."""
    corners = np.zeros([(count - 1) * grid.stride + grid.size for count in grid.shape])
    corners[:: grid.stride, :: grid.stride][: grid.rows, : grid.columns] = values
    last = grid.size - 1
    return np.asarray(
        cv2.boxFilter(
            corners,
            -1,
            (grid.size, grid.size),
            anchor=(last, last),
            normalize=False,
            borderType=cv2.BORDER_CONSTANT,
        )
    )


@functools.cache
def _colour_table(name: str) -> Pixels:
    """A colour table from pyqtgraph's data files, read without importing it: that would load Qt.

    CET-D1 is by Peter Kovesi, CC BY 4.0; viridis is CC0.
    """
    spec = importlib.util.find_spec("pyqtgraph")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("faceviz needs pyqtgraph")
    lines = Path(spec.origin).with_name("colors").joinpath("maps", f"{name}.csv").read_text("utf-8").splitlines()
    rows = [line.split(",") for line in lines if line[:1].isdigit()]
    return np.rint(255 * np.array(rows, float)).astype(np.uint8)
