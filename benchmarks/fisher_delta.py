"""Whether weighting a Fisher vector's patches by δ helps, frontal against profile.

python -m benchmarks.fisher_delta DATA_DIR YUNET_FILE

Both models are trained here on CFP's training people, on the face view, and tried on its calibration people.
A profile's δ is taken against the frontal world, and a frontal face's against the two profile worlds.
"""

from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.rates import equal_error_rates, with_interval
from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.bootstrap import People
from faceviz.engine.methods.descriptors.fisher_vectors import Pull, learn_vocabulary
from faceviz.engine.methods.descriptors.histograms import BORDER
from faceviz.engine.methods.descriptors.views import BROW_TO_CHIN
from faceviz.engine.methods.free_parts.patches import PatchGrid, patch_features
from faceviz.engine.methods.free_parts.worlds import Worlds
from faceviz.engine.methods.joint_bayes.em import fit_joint_model
from faceviz.engine.methods.joint_bayes.reduction import GramReducer, gram_matrix
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.engine.methods.joint_bayes.training import SystemRecipe
from faceviz.storage.models.files import load_model
from training import public_sets
from training.samples import Sample, plain_samples

_STRIDE, _FRONTAL, _PROFILE = 4, 30.0, 60.0


def delta_on_view(worlds: Worlds, sample: Sample) -> Floats:
    """δ (rows, columns) at the centre of each of the view's patches, from the nearest of the free parts."""
    crop, recipe = sample.crops[worlds.recipe.crop], worlds.recipe
    features, grid = patch_features(crop, recipe.patches), PatchGrid.over(crop, recipe.patches)
    own = worlds.by_pose[worlds.nearest_pose(sample.pose)].log_density(features)
    others = (0.0,) if abs(sample.pose) > _FRONTAL else (-_PROFILE, _PROFILE)
    delta = np.mean([np.exp(np.minimum(worlds.by_pose[pose].log_density(features) - own, 0)) for pose in others], 0)
    view = BROW_TO_CHIN
    centres = np.meshgrid(*(np.arange(BORDER + 1.5, BORDER + side, _STRIDE) for side in (view.width, view.height)))
    in_photo = cv2.transform(np.dstack(centres), cv2.invertAffineTransform(view.transform(sample.face)))
    in_crop = cv2.transform(in_photo, recipe.crop.transform(sample.face))
    columns, rows = np.moveaxis((in_crop - grid.margin) // grid.stride, 2, 0).astype(int)
    return np.asarray(delta[np.ravel_multi_index((rows, columns), grid.shape, mode="clip")])


def main(data: Path, yunet: Path) -> None:
    training, calibration, _ = public_sets.cfp_split(public_sets.cfp(data / "cfp"))
    samples = list(plain_samples("cfp", [*training, *calibration], yunet))
    names, yaws = np.array([each.person for each in samples]), np.array([each.pose for each in samples])
    trains, turned = np.isin(names, [shot.person for shot in training]), np.abs(yaws) > _FRONTAL
    crops, worlds = np.array([each.crops[BROW_TO_CHIN] for each in samples]), load_model("photos").worlds
    recipe = SystemRecipe().of_fisher_vectors()
    vocabulary = learn_vocabulary(list(crops[trains]), yaws[trains], recipe.components, _STRIDE, 0, lambda _: None)
    galleries, probes = np.flatnonzero(~trains & ~turned), np.flatnonzero(~trains & turned)
    claimed, real = np.repeat(names[galleries], len(probes)), np.tile(names[probes], len(galleries))

    rates = {}
    for title, is_weighted in (("all patches alike", False), ("weighted by δ", True)):
        weights = (delta_on_view(worlds, each) if is_weighted else None for each in samples)
        vectors = np.array([Pull(vocabulary, *each).vector for each in zip(crops, yaws, weights, strict=True)])
        for band in (turned, ~turned):
            vectors[band] -= vectors[band & trains].mean(axis=0)
        rows = GramReducer(gram_matrix(vectors, lambda _: None), recipe.whitening).reduced(trains, recipe.dimensions)
        form = fit_joint_model(Scatter.of(rows[trains], names[trains]), recipe.em, 0).model.form
        scores = form.score_matrix(rows[galleries], rows[probes]).ravel()
        rates[title] = equal_error_rates(scores, claimed == real, People.of(claimed, real))
        print(f"EER, {title}: {with_interval(rates[title])}", flush=True)
    plain, weighted = rates.values()
    print(f"δ adds: {with_interval(weighted - plain, least=-1.0)}")


if __name__ == "__main__":
    typer.run(main)
