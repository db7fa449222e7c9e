"""The inspector's pictures of one patch, and the scatter of all, as plain values."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.figures.charts.chart import Axis, Boxes, Chart, Dots, Image, Layer, Line, Marker, Note, rectangle
from faceviz.figures.pair.patch_maps import grey_levels, kin_map, overlay, posterior_colours
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.inspection import PatchDetail, kin_in_gallery, nearest_in_gallery
from faceviz.workflows.wording import degrees, number

_GREATEST_GAIN = 4.0
_KIN_OPACITY = 0.8
_COEFFICIENT_REACH = 40.0
_LOG_DENSITY_SPAN = 12.0
_SHADES, _DOT_EDGE = 33, "#A6A6A6"
_TICKS = ((0, "0"), (0.5, "0.5"), (1, "1"))
_DELTAS, _POSTERIORS = Axis(-0.03, 1.03, "pose weight δ", _TICKS), Axis(-0.07, 1.07, "posterior P", _TICKS, grid=True)
_PITCH, _SMALL = 1.08, 0.48
_CAPTIONS = tuple((place * _PITCH + 0.5, words) for place, words in enumerate(("pixels", "model", "gallery")))


def pictures(detail: PatchDetail) -> Chart:
    """The patch, its component and the nearest gallery patches, all with the same contrast stretch."""
    middle, gain = detail.pixels.mean(), 1 / max(float(detail.pixels.std()), 1 / _GREATEST_GAIN)

    def picture(values: Floats, left: float, top: float = 0, side: float = 1) -> Image:
        return Image(grey_levels((values - middle) * gain), (left, top, left + side, top + side), smooth=False)

    nearest = (
        picture(values, 2 * _PITCH + place % 2 * (1 - _SMALL), place // 2 * (1 - _SMALL), _SMALL)
        for place, values in enumerate(detail.nearest_gallery)
    )
    layers = picture(detail.pixels, 0), picture(detail.component_picture, _PITCH), *nearest
    return Chart("", Axis(0, 2 * _PITCH + 1, ticks=_CAPTIONS), Axis(1, 0, ticks=()), layers, to_scale=True)


class GalleryMarks(NamedTuple):
    """Marks in the gallery photo's pixels: `cells` (rows, columns, 4) with their first three `corners`, clockwise from
    the top left, and `outlines` (n, 2) with NaN between them."""

    cells: Pixels
    corners: Floats
    outlines: Floats


def gallery_marks(comparison: Comparison, patch: int) -> GalleryMarks:
    """Where a probe patch's evidence comes from, and the outlines of the gallery patches that the inspector shows."""
    grid, crop, face = comparison.grid, comparison.model.worlds.recipe.crop, comparison.gallery.face
    cells, box = overlay(kin_map(kin_in_gallery(comparison, patch)), grid, np.ones(grid.count, bool), _KIN_OPACITY)
    corners = crop.to_photo(face, np.transpose(rectangle(*box))[:3])
    return GalleryMarks(
        cells, corners, crop.to_photo(face, patch_outlines(grid, nearest_in_gallery(comparison, patch)))
    )


def patch_outlines(grid: PatchGrid, patches: Sequence[int]) -> Floats:
    rings = (np.transpose(rectangle(*grid.corner(patch), grid.size, grid.size)) for patch in patches)
    return np.vstack([np.vstack([ring, [np.nan, np.nan]]) for ring in rings])


def coefficients(detail: PatchDetail) -> Chart:
    """The patch's DCT coefficients as bars. The scale is roughly logarithmic, or the first would dwarf the others."""
    mean, deviation = detail.component_mean, detail.component_deviation
    values, low, high = np.arcsinh(2 * np.array([detail.coefficients, mean - deviation, mean + deviation]))
    x, reach = np.arange(len(mean)), float(np.arcsinh(2 * _COEFFICIENT_REACH))
    layers = (
        Boxes(x, x + 1, low, high, "genuine", opacity=0.28),
        Boxes(x + 0.24, x + 0.76, 0, values, "text"),
        Line((0, len(x)), (0, 0), "muted", width=0.6),
    )
    return Chart("", Axis(0, len(x), ticks=((0, "coarse"), (len(x), "fine"))), Axis(-reach, reach, ticks=()), layers)


def densities(comparison: Comparison, detail: PatchDetail, with_oracle: bool) -> Chart:
    """The patch's log densities as bars, measured down from the greatest."""
    gallery_pose, probe_pose = degrees(comparison.client.pose), degrees(comparison.probe_pose)
    names = {
        "client": f"Cᵢ  client, {gallery_pose}",
        "world_gallery": f"Wᵢ  world, {gallery_pose}",
        "world_probe": f"Wⱼ  world, {probe_pose}",
        **({"oracle": f"Cⱼ  client, {probe_pose}"} if with_oracle else {}),
    }
    logs, y = np.array([detail.log_densities[name] for name in names]), np.arange(len(names)) + 0.66
    lengths = 1 - (logs.max() - logs) / max(_LOG_DENSITY_SPAN, 1.15 * np.ptp(logs))
    colours = ["impostor" if name.startswith("world") else "genuine" for name in names]
    layers = (
        Boxes(0, 1, y, y + 0.18, "well"),
        Boxes(0, lengths, y, y + 0.18, colours),
        *(Note((0, top), words, bold=False, gap=0, fill="") for top, words in zip(y, names.values(), strict=True)),
        *(Note((1, top), number(log, 2), gap=0, fill="") for top, log in zip(y, logs, strict=True)),
    )
    return Chart("", Axis(0, 1), Axis(len(names), 0), layers, bare=True)


def scatter_dots(comparison: Comparison, selected: Collection[int] = ()) -> tuple[Dots, ...]:
    """Every patch at its δ and P: the faint ones, and then those that count and are selected."""
    evidence, scale = comparison.evidence, posterior_colours()[np.linspace(0, 255, _SHADES).astype(int)]
    shades = np.array([f"#{red:02X}{green:02X}{blue:02X}" for red, green, blue in scale])
    colours = shades[np.rint(evidence.posterior * (_SHADES - 1)).astype(int)].tolist()
    places = np.column_stack([evidence.delta, evidence.posterior])
    strong = comparison.used & (comparison.grid.mask(selected) | (not selected))
    return tuple(
        Dots(np.where(shown[:, None], places, np.nan), colours, radius=3, opacity=opacity, edge=_DOT_EDGE)
        for shown, opacity in ((~strong, 0.15), (strong, 0.9))
    )


def scatter(comparison: Comparison, layers: Sequence[Layer], ringed: int | None) -> Chart:
    evidence = comparison.evidence
    places = [] if ringed is None else [(evidence.delta[ringed], evidence.posterior[ringed])]
    return Chart("", _DELTAS, _POSTERIORS, (*layers, *(Marker(at, "text", radius=6.5, hollow=True) for at in places)))
