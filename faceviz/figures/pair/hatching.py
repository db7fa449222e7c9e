"""The hatching over the covered part of a face, on its photo or on its crop."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face
from faceviz.engine.faces.finding.frames import frame_of, to_photo
from faceviz.engine.faces.inspector import REACH, Cover
from faceviz.figures.charts.chart import Line
from faceviz.workflows.pair.subjects import AlignedFace

# In face units.
_SPACING, _STEP = 0.2, 0.04


def hatching(cover: Cover, face: Face) -> Floats:
    """Diagonal strokes (n, 2) in the photo's pixels, with NaN between them."""
    offsets, along = np.meshgrid(np.arange(-2 * REACH, 2 * REACH, _SPACING), np.arange(-REACH, REACH, _STEP))
    places = np.column_stack([(offsets - along).T.ravel(), along.T.ravel()])
    hidden = cover.hides(places)
    places[~hidden] = np.nan
    return to_photo(frame_of(face.array), places[hidden | np.roll(hidden, 1)])


def hatch_line(strokes: Floats) -> Line:
    return Line(strokes[:, 0], strokes[:, 1], "#FFFFFF", width=1.0, halo=True)


def crop_hatching(aligned: AlignedFace, recipe: CropRecipe) -> list[Line]:
    """The layers that go over a face's crop: none, unless it is covered."""
    if aligned.cover is None:
        return []
    strokes = to_photo(recipe.transform(aligned.face), hatching(aligned.cover, aligned.face)) + 0.5
    strokes[((strokes < 0) | (strokes > (recipe.width, recipe.height))).any(axis=1)] = np.nan
    return [hatch_line(strokes)]
