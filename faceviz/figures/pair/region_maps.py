"""Joint Bayesian's pictures of faces: the score by region, discriminability by pose, and the model's sketches."""

import functools
import math
from dataclasses import replace

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import to_grey
from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.joint_bayes.system import Discriminability, Encoding, System
from faceviz.figures.charts.chart import Axis, Chart, Image, Layer, Line, colour_bar, photo, picture_chart, rectangle
from faceviz.figures.pair.patch_maps import (
    DEFAULT_OPACITY,
    Look,
    PatchMap,
    display_grey,
    ink,
    patch_cells,
    posterior_colours,
)
from faceviz.workflows.wording import degrees, signed

# In multiples of a pose's average cell, since the total falls several times over from frontal to profile.
_POSE_REACH = 4
_FACE_GAP = 3


def face_picture(explained: ExplainedScore, face: int) -> Floats:
    """The grey crop under a face's map, resized to a whole number of pixels per cell. The probe is face -1."""
    picture, grid = explained.picture(face), cell_grid(explained)
    grey = (to_grey(picture) if picture.ndim == 3 else picture).astype(np.float32)
    return np.asarray(cv2.resize(grey, (grid.columns * grid.size, grid.rows * grid.size)))


def cell_grid(explained: ExplainedScore) -> PatchGrid:
    rows, columns = explained.explanation().map_shape
    side = max(round(explained.canvas.width / columns), 1)
    return PatchGrid(rows, columns, side, side)


def region_maps(explained: ExplainedScore, variant: str = "both", term: str = "score") -> list[PatchMap]:
    """Maps of one term, or of the score less its constant, for the first gallery photo and the probe."""
    regions, method = explained.explanation(variant).maps_of(term), explained.method
    first = "Gallery a" if len(regions) == 2 else f"Gallery, 1 of {len(regions) - 1}"
    reach = method.cell_reach or float(f"{np.abs(regions).max():.1g}") or 1.0
    maps = (_signed_map(name, regions[face], reach, method.decimals) for name, face in ((first, 0), ("Probe b", -1)))
    return [replace(each, note=explained.caveat) for each in maps]


def region_chart(explained: ExplainedScore, face: int, cells: PatchMap, look: Look, rendered: bool = False) -> Chart:
    grey = face_picture(explained, face)
    picture, lines = _face_layers(grey.tobytes(), grey.shape, look.opacity)
    over = patch_cells(cells, cell_grid(explained), opacity=look.opacity), lines
    banner = "" if look.hidden else cells.note
    return picture_chart(*grey.shape[::-1], picture, *(() if look.hidden else over), rendered=rendered, banner=banner)


def pose_charts(worth: Discriminability, side: int, probe_yaw: float) -> list[Chart]:
    """A discriminability map per pose, on the average faces. `side` is a cell's width; the nearest pose is outlined."""
    (height, width), charts = worth.faces.shape[-2:], []
    # The map's canvas may be wider than the average face.
    spare, nearest = (worth.cells.shape[-1] - width // side) // 2, abs(worth.yaws - abs(probe_yaw)).argmin()
    for number, (yaw, faces, both) in enumerate(zip(worth.yaws, worth.faces, worth.cells, strict=True)):
        layers: list[Layer] = []
        for left, face, cells in zip((0, width + _FACE_GAP), faces.astype(np.float32), both, strict=True):
            shown, box = cells[:, spare : cells.shape[1] - spare], (left, 0, left + width, height)
            grid = PatchGrid(len(shown), shown.shape[1], side, side)
            over = patch_cells(_signed_map("", shown, _POSE_REACH * abs(both).mean() + 1e-12), grid)
            layers += Image(display_grey(face), box), Image(over.pixels, box, smooth=False)
            layers.append(Image(ink(face, DEFAULT_OPACITY), box))
        if number == nearest:
            layers.append(Line(*rectangle(-2, -2, 2 * width + _FACE_GAP + 4, height + 4), "accent"))
        x, y = Axis(-4, 2 * width + _FACE_GAP + 4), Axis(height + 4, -4)
        charts.append(Chart(f"0° and {degrees(yaw)}: {both.sum():.1f} in all", x, y, layers, to_scale=True, bare=True))
    return charts


def pose_colour_bar() -> Chart:
    return colour_bar(posterior_colours(), (f"−{_POSE_REACH}×", "0", f"+{_POSE_REACH}× average"))


def split_charts(system: System, role: str, faces: list[Encoding]) -> list[Chart]:
    """The first face as the model sees it, the identity behind all the faces, and the first one's variation."""
    seen = faces[0].coordinates
    identity = system.joined.identity_part(np.array([face.coordinates for face in faces]))
    parts = {f"{role} as seen": seen, "= identity μ": identity, "+ variation ε": seen - identity}
    return [sketch(title, system, coordinates) for title, coordinates in parts.items()]


def component_sketches(system: System, direction: int) -> list[Chart]:
    """The average face, pushed far each way along one component."""
    push = np.zeros(len(system.owners))
    # The other parts would see the same component, and the sketch takes a share from each.
    push[direction] = 4 * len(system.parts) * np.sqrt(1 + system.joined.ratios[direction])
    return [sketch("low", system, -push), sketch("high", system, push)]


def sketch(title: str, system: System, coordinates: Floats) -> Chart:
    return photo(title, np.clip(150 + 52 * system.sketcher.draw(coordinates), 0, 255).astype(np.uint8))


def _signed_map(title: str, shares: Floats, reach: float, decimals: int = 1) -> PatchMap:
    """A map of signed shares. A cell that no view of the face reaches is exactly zero, and has no colour."""
    return PatchMap(
        title,
        f"adds {signed(shares.sum(), decimals)}" if shares.any() else "has no part in it",
        np.where(shares == 0, np.nan, 0.5 + shares / (2 * reach)).ravel(),
        posterior_colours(),
        (f"−{reach:g}", "0", f"+{reach:g}"),
        ("lowers", "raises"),
        lambda cell: f"cell {signed(shares.item(cell), max(2 - math.floor(math.log10(reach)), 0))}",
    )


@functools.lru_cache(maxsize=4)
def _face_layers(grey: bytes, shape: tuple[int, int], opacity: float) -> tuple[Image, Image]:
    """The face and its dark lines, cached since a drag changes only one of the two faces."""
    crop = np.frombuffer(grey, np.float32).reshape(shape)
    whole = 0, 0, crop.shape[1], crop.shape[0]
    return Image(display_grey(crop), whole), Image(ink(crop, opacity), whole)
