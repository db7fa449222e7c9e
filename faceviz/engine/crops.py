"""The crops that the methods look at, so that a data set's photos are read once for all of them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.alignment import CropRecipe, align
from faceviz.engine.faces.face import Face
from faceviz.engine.joint_bayes.crop import View

CropKind: TypeAlias = CropRecipe | View
# By CropKind.
Crops: TypeAlias = Mapping[Any, np.ndarray]


def cut(kind: CropKind, grey: Pixels, face: Face) -> np.ndarray:
    if isinstance(kind, View):
        return kind.crop(grey, face)
    return align(grey, face, kind).astype(np.uint8 if kind.whole_levels else np.float32)
