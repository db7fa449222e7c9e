"""On rendered heads, what δ should be: how well the gallery's view shows the surface in each probe patch."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import Face
from faceviz.engine.heads.scene import Scene
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.free_parts.worlds import Recipe
from faceviz.workflows.pair.comparison import Comparison

LEAST_HEAD_IN_PATCH = 0.5


def why_no_truth(comparison: Comparison) -> str:
    """Why the pair's true geometry is not known, or "" if it is."""
    for role, side in (("probe", comparison.probe), ("gallery", comparison.gallery)):
        if not side.rendered:
            return f"The true geometry is known only for rendered heads, and the {role} is not one."
        if side.scene is None:
            return f"The {role} was edited, or does not say how it was rendered, so its geometry is not known."
    return ""


def true_visibility(comparison: Comparison) -> Floats | None:
    """The visibility (patches,) of the probe's patches, from 0 (hidden or edge-on in the gallery's view) to 1 (shown
    there at least as large as in the probe). It is NaN where a patch is mostly backdrop, and follows the rendered yaws,
    whatever the user has set."""
    gallery, probe = comparison.gallery, comparison.probe
    if gallery.scene is None or probe.scene is None:
        return None
    return patch_visibility(gallery.scene, probe.scene, probe.face, comparison.model.worlds.recipe)


def rank_correlation(delta: Floats, truth: Floats) -> float:
    """Spearman's correlation over the patches on the head. A flat map has 0."""
    on_head = ~np.isnan(truth)
    ours, true = _centred_ranks(delta[on_head]), _centred_ranks(truth[on_head])
    return float(ours @ true / max(float(np.linalg.norm(ours) * np.linalg.norm(true)), 1e-12))


def patch_visibility(gallery: Scene, probe: Scene, face: Face, recipe: Recipe) -> Floats:
    from faceviz.engine.heads.visibility import visibility

    seen = visibility(probe, gallery)
    layers = np.dstack([np.nan_to_num(seen), np.isfinite(seen)]).astype(np.float32)
    size = recipe.crop.width, recipe.crop.height
    transform = recipe.crop.transform(face)
    crop = np.asarray(cv2.warpAffine(layers, transform, size, borderMode=cv2.BORDER_REPLICATE), np.float32)
    grid = PatchGrid.over(crop[..., 0], recipe.patches)
    windows = sliding_window_view(crop, (grid.size, grid.size), axis=(0, 1))[:: grid.stride, :: grid.stride]
    total, head = windows.mean(axis=(-2, -1), dtype=np.float64).reshape(-1, 2).T
    return np.where(head >= LEAST_HEAD_IN_PATCH, np.minimum(total / np.maximum(head, 1e-9), 1), np.nan)


def _centred_ranks(values: Floats) -> Floats:
    """Ranks about their mean, with ties averaged. scipy.stats ranks too, but takes a second to import."""
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts + len(values)) / 2)[groups]
