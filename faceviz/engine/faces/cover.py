"""What sunglasses or a mask hide of a face."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.faces.inspector import MAP_SIDE, PARTS, PIXELS_PER_UNIT, SIDE, Inspection

# The log odds at which each of `PARTS` counts as covered.
_COVERED_ODDS = (-1.0, -1.5)
# Where no cell is more likely covered than not, those within these log odds of the likeliest are shown.
_CELL_MARGIN = 1.5
REACH = SIDE / PIXELS_PER_UNIT / 2


@dataclass(frozen=True, eq=False)
class Cover:
    """`levels` (MAP_SIDE, MAP_SIDE) are positive where the face is covered, and span ±`REACH` face units."""

    parts: tuple[str, ...]
    levels: Floats

    def hides(self, places: Floats) -> Bools:
        """Whether each of the places (n, 2), in face units, is covered."""
        cells = ((places / REACH + 1) * MAP_SIDE / 2 - 0.5).astype(np.float32)
        levels = cv2.remap(self.levels, cells[None, :, 0], cells[None, :, 1], cv2.INTER_LINEAR, borderValue=(-100,))
        return np.asarray(levels)[0] > 0


def cover_of(inspection: Inspection) -> Cover | None:
    is_covered = inspection.part_odds > _COVERED_ODDS
    if not is_covered.any():
        return None
    levels = [cells - min(cells.max() - _CELL_MARGIN, 0) for cells in inspection.cell_odds[is_covered]]
    return Cover(tuple(part for part, flag in zip(PARTS, is_covered, strict=True) if flag), np.max(levels, axis=0))
