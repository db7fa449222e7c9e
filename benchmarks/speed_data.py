"""The real data that the estimators are timed on, kept in faceviz's cache."""

from pathlib import Path

import numpy as np

from benchmarks.timing import quiet
from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.faces.face import Face, as_points
from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.engine.methods.free_parts.patches import PatchRecipe, patch_features
from faceviz.engine.methods.joint_bayes.reduction import Reducer
from faceviz.storage.cache import cached
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.study.prepare.faces import LFW_POINTS, prepare_faces
from faceviz.workflows.study.settings import Study
from training import public_sets

DIMENSIONS = 200


def london_patches(data: Path) -> Floats:
    """The features (107100, 35) of every patch of the 204 frontal photos."""

    def compute() -> Floats:
        items = prepare_faces(Study(data / "london"), quiet).usable
        crops = [item.crop for item in items if item.pose == 0 and item.crop is not None]
        return np.concatenate([patch_features(crop, PatchRecipe()) for crop in crops], dtype=np.float64)

    return cached(compute, "London's frontal patches", str(data.resolve()))


def lfw_descriptors(data: Path) -> tuple[Floats, Ints]:
    """LBP of all 13,233 photos, in LFW's own alignment, reduced to (13233, 200); and their people."""
    shots = public_sets.lfw(data / "lfw", "people.txt")

    def compute() -> Floats:
        face, no_codebook = Face(as_points(LFW_POINTS), 0.0, "given"), np.zeros(1, np.float32)
        crops = (HEAD.cut(read_photo(shot.path).grey, face) for shot in shots)
        table = np.array([DESCRIPTORS["lbp"].describe(crop, no_codebook) for crop in crops], np.float32)
        return Reducer(table).fit(np.ones(len(table), bool), DIMENSIONS, seed=0).apply(table)

    people = np.unique([shot.person for shot in shots], return_inverse=True)[1]
    return cached(compute, "LFW's reduced descriptors", str(data.resolve())), people
