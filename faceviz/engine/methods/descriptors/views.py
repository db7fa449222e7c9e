"""The views of a face that descriptors are taken from."""

from dataclasses import dataclass, replace
from typing import Annotated, TypeAlias

import numpy as np
from msgspec import Meta

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import LARGEST_CROP, CropKind, CropLength, CropOffset, CropRecipe, similarity
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.descriptors.histograms import BORDER, REGION

# The mean of YuNet's points on LFW's development training people, made symmetric, from between the eyes.
_SHAPE = np.array([[-22.4, 0], [22.4, 0], [0, 25.7], [-18.7, 47.1], [18.7, 47.1]]) / 44.8
_Side: TypeAlias = Annotated[int, Meta(gt=0, le=LARGEST_CROP, multiple_of=2 * REGION)]


@dataclass(frozen=True)
class View(CropKind):
    """A crop that descriptors are taken from. Its border gives the outermost pixels their neighbours."""

    border = BORDER
    width: _Side
    height: _Side
    eye_row: CropOffset

    @property
    def regions(self) -> tuple[int, int]:
        return self.height // REGION, self.width // REGION

    def redrawn(self, shares: Floats, canvas: "View", face: Face) -> Floats:
        """Redraw a map of this view on the `canvas`, which must be levelled alike. Its cell size and sum are kept."""
        if canvas == self:
            return shares
        transform, cell = canvas.transform(face), self.height // len(shares)
        corners = (self.outline(face) @ transform[:, :2].T + transform[:, 2] + 0.5 - BORDER) / cell
        down, across = (
            _overlaps(np.linspace(corners[0, axis], corners[2, axis], count + 1), length // cell)
            for axis, count, length in zip((1, 0), shares.shape, (canvas.height, canvas.width), strict=True)
        )
        return down @ shares @ across.T


@dataclass(frozen=True)
class Template(View):
    """A view that fits the five points by least squares to those of a frontal face."""

    eye_distance: CropLength

    @property
    def points(self) -> Floats:
        """The template's points (5, 2), in the crop with its border."""
        return _SHAPE * self.eye_distance + ((self.width - 1) / 2 + BORDER, self.eye_row + BORDER)

    def transform(self, face: Face) -> Floats:
        return similarity(face.array, self.points)


@dataclass(frozen=True)
class Upright(View):
    """A view levelled and centred as by `CropRecipe`. Its scale is the drop to the mouth, which yaw barely changes."""

    mouth_drop: CropLength
    mouth_pull: CropOffset = CropRecipe.mouth_pull
    nose_push: CropOffset = CropRecipe.nose_push

    def transform(self, face: Face) -> Floats:
        recipe = CropRecipe(*self.shape[::-1], self.eye_row + BORDER, mouth_drop=self.mouth_drop)
        return replace(recipe, mouth_pull=self.mouth_pull, nose_push=self.nose_push).transform(face)


VIEW_KINDS: dict[str, type[View]] = {"template": Template, "upright": Upright}

# With hair and background, which help on LFW and mislead elsewhere.
HEAD = Template(108, 162, 67.3, 44.8)
FACE = Template(96, 112, 34.0, 48.0)
# For faces at any yaw: one view stays on the cheek as the head turns, and one on the face's midline.
CHEEK = Upright(96, 128, 56.0, 40.0)
MIDLINE = Upright(96, 112, 34.0, 50.0, mouth_pull=0.25, nose_push=-0.5)
CHEEK_AND_MIDLINE = replace(CHEEK, width=128)
# Close on the features at any yaw, with no hair and little background.
BROW_TO_CHIN = Upright(112, 128, 38.0, 60.0, mouth_pull=0.4, nose_push=0.0)


def _overlaps(edges: Floats, cells: int) -> Floats:
    """The fraction (cells, spans) of each span between two edges that lies in each cell. End cells take the rest."""
    below = np.clip((np.arange(1, cells)[:, None] - edges[:-1]) / np.diff(edges), 0, 1)
    return np.diff(below, axis=0, prepend=0, append=1)
