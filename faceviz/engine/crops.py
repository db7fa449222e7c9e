"""The crops that the methods look at, so that a data set's photos are read once for all of them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.alignment import CropRecipe, align
from faceviz.engine.faces.face import Face
from faceviz.engine.free_parts.tuned import TUNED_CROP
from faceviz.engine.joint_bayes.crop import CHEEK, FACE, MIDLINE, View

CropKind: TypeAlias = CropRecipe | View
# By CropKind.
Crops: TypeAlias = Mapping[Any, np.ndarray]

CROP_KINDS: dict[str, CropKind] = {
    "published": CropRecipe(),
    "tuned": TUNED_CROP,
    "face": FACE,
    "cheek": CHEEK,
    "midline": MIDLINE,
}


def cut(kind: CropKind, grey: Pixels, face: Face) -> np.ndarray:
    if isinstance(kind, View):
        return kind.crop(grey, face)
    return align(grey, face, kind).astype(np.uint8 if kind.whole_levels else np.float32)


def cut_all(grey: Pixels, face: Face) -> dict[CropKind, np.ndarray]:
    return {kind: cut(kind, grey, face) for kind in CROP_KINDS.values()}
