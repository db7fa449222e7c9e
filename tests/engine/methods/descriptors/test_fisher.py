from dataclasses import replace

import numpy as np
import pytest

from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.methods.descriptors.dense_sift import dense_sift, places
from faceviz.engine.methods.descriptors.fisher_vectors import Pull, affordable_components
from faceviz.engine.methods.joint_bayes.breakdown import Breakdown
from faceviz.engine.methods.joint_bayes.reduction import GramReducer, Reducer, gram_matrix
from faceviz.engine.methods.joint_bayes.stored import read_system, system_members, try_out
from faceviz.engine.methods.joint_bayes.training import Faces, SystemRecipe, train_system
from faceviz.engine.schemas import MISSHAPEN
from tests.engine.methods.joint_bayes.test_joint_system import SHAPE, SMALL, encoded, score_matrix, textures

RECIPE = replace(SystemRecipe(dimensions=20).of_fisher_vectors(16), views={"small": SMALL}, canvas=SMALL)


def trained(crops, labels, apart=None):
    blank = np.zeros(len(labels), int)
    return train_system(Faces({SMALL: crops}, labels, blank, blank, apart), RECIPE, 0, lambda _: None)


@pytest.fixture(scope="module")
def system():
    crops, labels = textures(60, 4, seed=0)
    return trained(crops, labels, apart=labels >= 40)


@pytest.fixture(scope="module")
def vocabulary(system):
    return system.parts[0].descriptor


@pytest.fixture(scope="module")
def crops():
    return textures(8, 3, seed=1)[0]


def test_sift_counts_an_edge_in_the_bins_and_the_orientation_where_it_lies():
    crop = np.zeros(SHAPE, np.uint8)
    crop[:, 32:] = 200
    # Orientation, bin row, bin column, size, row, column. Column 5 is centred 2 pixels left of the edge.
    bins = dense_sift(crop, 4).reshape(8, 4, 4, 2, 8, 12) ** 2
    assert bins[0, :, 2, 0, 4, 5].sum() > 0.8
    assert bins[:, :, :, :, 4, 5].sum(axis=(0, 1, 2)) == pytest.approx(1, abs=0.02)
    assert not bins[..., 0, :, 0].any()


def test_the_vector_is_the_naive_formula(vocabulary, crops):
    rows, world = vocabulary.patches(dense_sift(crops[0], 4), places(8, 12)).rows.astype(float), vocabulary.world
    z = (rows[:, None] - world.means) / np.sqrt(world.variances)
    logs = np.log(world.weights) - 0.5 * (z**2 + np.log(world.variances)).sum(axis=2)
    gamma = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))[..., None]
    pulls = np.hstack([(gamma * z).sum(axis=0), (gamma * (z**2 - 1)).sum(axis=0) / np.sqrt(2)])
    pulls = (pulls / (len(rows) * np.sqrt(world.weights))[:, None]).ravel()
    vector = vocabulary.see(crops[0], 60.0).vector
    assert vector * np.abs(vector) == pytest.approx(pulls / np.abs(pulls).sum(), abs=2e-6)


def test_a_patch_of_no_weight_does_not_count(vocabulary, crops):
    weights, changed = np.tile(np.arange(12) < 3, (8, 1)).astype(float), crops[0].copy()
    changed[:, 40:] = crops[5][:, 40:]
    before, after = (Pull(vocabulary, crop, 10.0, weights).vector for crop in (crops[0], changed))
    assert before @ after > 0.9999
    assert vocabulary.see(crops[0], 10.0).vector @ vocabulary.see(changed, 10.0).vector < 0.95


@pytest.mark.parametrize("yaw", [0.0, 12.0, 70.0])
def test_a_mirror_image_has_the_same_score_and_the_mirrored_map(system, crops, yaw):
    gallery = [encoded(system, crops[0])]
    plain, mirrored = (Breakdown(system, gallery, encoded(system, crops[1][:, ::s], s * yaw)) for s in (1, -1))
    assert mirrored.score == pytest.approx(plain.score, abs=1e-3)
    assert mirrored.by_region[1] == pytest.approx(plain.by_region[1, :, ::-1], abs=1e-3)


@pytest.mark.parametrize("yaw", [0.0, -20.0, 80.0])
@pytest.mark.parametrize("is_flat", [False, True])
def test_the_patches_of_all_the_faces_add_up_to_the_score(system, crops, yaw, is_flat):
    probe = encoded(system, np.zeros_like(crops[2]) if is_flat else crops[2], yaw)
    parts = Breakdown(system, [encoded(system, crop) for crop in crops[:2]], probe)
    assert parts.by_region.shape == (3, 8, 12)
    assert parts.by_region.sum() + parts.terms["constant"] == pytest.approx(parts.score, abs=1e-8)


def test_single_precision_gives_the_same_cells(system, crops):
    exact, single = (
        Breakdown(each, [encoded(each, crops[0])], encoded(each, crops[1], 40))
        for each in (system, system.in_single_precision)
    )
    assert single.by_region == pytest.approx(exact.by_region, abs=1e-5)
    assert single.by_region.sum() + single.terms["constant"] == pytest.approx(single.score, abs=1e-8)


def test_the_map_is_high_where_the_faces_agree(system, crops):
    margins = []
    for own, other in zip(range(0, 24, 3), np.roll(range(0, 24, 3), 1), strict=True):
        half = np.hstack([crops[own + 1][:, :32], crops[other][:, 32:]])
        cells = Breakdown(system, [encoded(system, crops[own], 60)], encoded(system, half, 60)).by_region[1]
        margins.append(cells[:, :6].sum() - cells[:, 6:].sum())
    assert np.mean(margins) > 2 * np.std(margins) / np.sqrt(len(margins))


def test_a_patch_shares_all_its_components_with_itself_and_few_with_most_others(system, crops):
    face = encoded(system, crops[0], 60)
    shared = system.kin(face, 2, 9, face)
    assert shared[2, 9] == pytest.approx(1, abs=1e-4)
    assert np.median(shared) < 0.2
    assert system.kin(face, 2, 9, encoded(system, crops[0][:, ::-1], -60)) == pytest.approx(shared[:, ::-1], abs=1e-3)


def test_it_tells_new_people_apart(system, crops):
    faces = [encoded(system, crop) for crop in crops]
    scores, same = score_matrix(system, faces, faces), np.equal.outer(np.arange(24) // 3, np.arange(24) // 3)
    assert equal_error(scores[same & ~np.eye(24, dtype=bool)], scores[~same]).rate < 0.15


def test_faces_kept_apart_train_a_part_of_their_own_and_not_the_vocabulary(system):
    alone = trained(*(each[:160] for each in textures(60, 4, seed=0)))
    assert (len(alone.parts), len(system.parts)) == (1, 2)
    assert np.array_equal(alone.parts[0].descriptor.world.means, system.parts[1].descriptor.world.means)
    assert system.parts[0].model.ratios == pytest.approx(alone.parts[0].model.ratios, rel=0.05, abs=0.02)


def test_its_members_give_the_same_system_and_hold_one_vocabulary(system, crops):
    entry, arrays = system_members(system)
    again = read_system(system.key, entry, arrays)
    scores = (Breakdown(each, [encoded(each, crops[0])], encoded(each, crops[1], 40)).score for each in (system, again))
    assert next(scores) == pytest.approx(next(scores), abs=1e-4)
    assert "parts/1/world/means" not in arrays
    assert np.array_equal(system_members(again)[1]["parts/0/reduction"], arrays["parts/0/reduction"])


@pytest.mark.parametrize("name", ["sift/axes", "sift/mean", "world/means", "world/weights"])
@pytest.mark.parametrize("damage", [lambda array: array[..., 1:], lambda array: array * 1e9])
def test_a_damaged_vocabulary_is_refused(system, name, damage):
    entry, arrays = system_members(system)
    with pytest.raises(MISSHAPEN):
        try_out(read_system(system.key, entry, arrays | {f"parts/0/{name}": damage(arrays[f"parts/0/{name}"])}))


@pytest.mark.parametrize(("photos", "components"), [(2, 4), (50, 32), (383, 128), (384, 256), (10**5, 256)])
def test_a_small_set_gets_fewer_components(photos, components):
    assert affordable_components(photos, 256) == components


def test_pca_through_the_gram_matrix_equals_pca_of_the_rows_and_ignores_the_others():
    random = np.random.default_rng(0)
    rows, chosen = (random.normal(size=(60, 5000)) * np.geomspace(30, 0.01, 5000) + 3), np.arange(60) < 45
    rows[~chosen] += 20 * random.normal(size=5000)
    direct = Reducer(rows.astype(np.float32)).fit(chosen, 10, 0, whitening=0.25).apply(rows)
    through = GramReducer(gram_matrix(rows, lambda _: None), 0.25).reduced(chosen, 10)
    assert through @ through.T == pytest.approx(direct @ direct.T, abs=5e-3)
