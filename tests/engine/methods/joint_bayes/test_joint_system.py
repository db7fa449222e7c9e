import numpy as np
import pytest

from faceviz import InputError
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.faces.face import Face, as_points
from faceviz.engine.methods.descriptors.histograms import BORDER, DESCRIPTORS, REGION
from faceviz.engine.methods.descriptors.views import CHEEK, CHEEK_AND_MIDLINE, MIDLINE, Template
from faceviz.engine.methods.joint_bayes.breakdown import Breakdown, all_scores, pair_scores
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.joint_bayes.training import Faces, SystemRecipe, train_system

SMALL = Template(48, 32, 8, 20)
SHAPE = (SMALL.height + 2 * BORDER, SMALL.width + 2 * BORDER)


def textures(people, photos, seed, added=0):
    """A person is a coarse random pattern, and a photo adds noise to it."""
    random = np.random.default_rng(seed)
    patterns = np.kron(random.normal(0, 30, (people, SHAPE[0] // 4, SHAPE[1] // 4)), np.ones((4, 4)))
    labels = np.repeat(np.arange(people), photos)
    noisy = 128 + added + patterns[labels] + random.normal(0, 20, (len(labels), *SHAPE))
    return np.clip(noisy, 0, 255).astype(np.uint8), labels


def trained(crops, labels, conditions=None, descriptors=("sift", "lbp")):
    conditions = np.zeros(len(labels), int) if conditions is None else conditions
    faces = Faces({SMALL: crops}, labels, np.zeros(len(labels)), conditions)
    return train_system(faces, SystemRecipe(descriptors, 20, views={"small": SMALL}, canvas=SMALL), 0, lambda _: None)


def encoded(system, crop, yaw=0.0):
    return system.encode({SMALL: crop}, Face(as_points(SMALL.points), yaw, "given"))


def score_matrix(system, galleries, probes):
    second = np.array([face.coordinates for face in probes])
    return np.array([pair_scores(system, face.coordinates[None], second)["both"] for face in galleries])


@pytest.fixture(scope="module")
def system():
    return trained(*textures(40, 4, seed=0), descriptors=tuple(DESCRIPTORS))


@pytest.fixture(scope="module")
def faces(system):
    return [encoded(system, crop) for crop in textures(6, 4, seed=1)[0]]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("photos", [1, 3])
def test_every_decomposition_sums_to_the_score(system, faces, variant, photos):
    parts = Breakdown(system, faces[:photos], faces[7], variant)
    assert sum(parts.distance_terms.values()) == pytest.approx(parts.score, abs=1e-9)
    assert parts.by_direction.sum() == pytest.approx(parts.score, abs=1e-9)
    assert parts.by_region.shape == (photos + 1, 4, 6)
    assert parts.by_region.sum() == pytest.approx(parts.score - parts.terms["constant"], abs=1e-9)


@pytest.mark.parametrize("photos", [1, 2, 3])
def test_the_score_is_the_weighted_sum_of_each_parts_exact_set_ratio(system, faces, photos):
    exact = system.bias
    for number, part in enumerate(system.parts):
        rows = np.array([face.descriptions[number].row for face in faces])
        exact += part.weight * part.model.score_sets(rows[:photos], rows[3:4])
    assert Breakdown(system, faces[:photos], faces[3]).score == pytest.approx(exact, abs=1e-9)


def test_all_pairs_agree_with_single_pairs_and_tell_new_people_apart(system, faces):
    scores = score_matrix(system, faces, faces)
    assert scores[2, 9] == pytest.approx(Breakdown(system, [faces[9]], faces[2]).score, abs=1e-9)
    same = np.equal.outer(np.arange(24) // 4, np.arange(24) // 4)
    assert equal_error(scores[same & ~np.eye(24, dtype=bool)], scores[~same]).rate < 0.1


def test_a_variant_with_equal_matrices_is_a_pure_distance(system, faces):
    assert Breakdown(system, faces[:1], faces[5], "g_to_a").distance_terms["agreement"] == pytest.approx(0, abs=1e-9)
    assert Breakdown(system, faces[:1], faces[5], "g_to_0").terms["cross"] == 0
    assert len(set(all_scores(system, faces[:1], faces[5]).values())) == len(VARIANTS) + 1 + len(system.baselines)


def test_mirroring_a_face_mirrors_its_map_and_keeps_the_score(system, faces):
    plain = Breakdown(system, faces[:1], faces[1])
    mirrored = Breakdown(system, faces[:1], encoded(system, faces[1].crop[:, ::-1]))
    assert mirrored.score == pytest.approx(plain.score, abs=1e-9)
    np.testing.assert_allclose(mirrored.by_region[1], plain.by_region[1, :, ::-1], atol=1e-7)
    assert not np.allclose(plain.by_region[1], plain.by_region[1, :, ::-1], atol=1e-3)


@pytest.mark.parametrize("descriptor", DESCRIPTORS.values(), ids=DESCRIPTORS)
def test_a_descriptors_entries_are_mapped_to_where_they_look(system, descriptor):
    descriptor, crop = descriptor.on_region_grid(), textures(1, 1, seed=2)[0][0]
    changed = crop.copy()
    top, left = BORDER + 3 * REGION, BORDER + REGION
    changed[top : top + REGION, left : left + REGION] = np.random.default_rng(0).integers(256, size=(REGION, REGION))
    before, after = (descriptor.describe(each, system.codebook) ** 2 for each in (crop, changed))
    moved = descriptor.by_region((after - before) ** 2, 4, 3)
    assert moved[2:].sum() > 5 * moved[:2].sum()


def test_strangers_from_one_studio_do_not_pass_for_one_person():
    stripes = 25 * np.sin(np.arange(SHAPE[1]) * 0.9)
    (plain, labels), (studio, _) = textures(40, 4, seed=0), textures(8, 4, seed=1, added=stripes)
    crops, labels = np.vstack([plain, studio]), np.append(labels, 40 + np.arange(32) // 4)
    medians = []
    for conditions in (np.zeros(len(labels), int), (labels >= 40).astype(int)):
        system = trained(crops, labels, conditions)
        strangers = [encoded(system, crop) for crop in textures(12, 1, seed=2, added=stripes)[0]]
        medians.append(np.median(score_matrix(system, strangers[:6], strangers[6:])))
    assert medians[1] < min(medians[0] - 2, 0)


def test_a_handful_of_people_give_scores_of_a_sane_size():
    crops, labels = textures(3, 2, seed=0)
    system = trained(crops, labels)
    faces = [encoded(system, crop) for crop in crops]
    assert np.isfinite(list(all_scores(system, faces[:1], faces[3]).values())).all()
    scores = score_matrix(system, faces[:1], faces)[0]
    assert 0 < scores[1] < 50
    assert -100 < scores[2:].min() <= scores[2:].max() < scores[1]


def test_training_on_people_with_one_photo_each_says_why_it_cannot():
    with pytest.raises(InputError, match="Nobody is photographed twice"):
        trained(*textures(12, 1, seed=0))


def test_across_poses_a_pose_is_not_taken_for_an_identity():
    stripes = 30 * np.sin(np.arange(SHAPE[1]) * 0.9)
    frontal, labels = textures(40, 4, seed=0)
    turned = np.arange(len(labels)) % 2
    crops = np.where(turned[:, None, None], textures(40, 4, seed=0, added=stripes)[0], frontal)
    faces = Faces({SMALL: crops}, labels, 90.0 * turned, np.zeros_like(labels))
    recipe = SystemRecipe(("sift",), 20, key="cross_pose", views={"small": SMALL}, canvas=SMALL)
    system = train_system(faces, recipe, 0, lambda _: None)
    galleries = [encoded(system, crop) for crop in textures(10, 1, seed=3)[0]]
    probes = textures(10, 1, seed=3, added=stripes)[0]
    right, left, ignored = (
        score_matrix(system, galleries, [encoded(system, p, yaw) for p in probes]) for yaw in (90, -90, 0)
    )
    np.testing.assert_array_equal(right, left)
    assert right.diagonal().mean() > ignored.diagonal().mean() + 0.5
    assert (right.argmax(axis=1) == np.arange(10)).mean() >= 0.8


@pytest.mark.parametrize("view", [CHEEK, MIDLINE])
def test_a_views_cell_is_redrawn_where_it_lies_on_the_photo(view):
    face = Face(as_points([[110, 100], [140, 103], [142, 125], [113, 146], [137, 148]]), 45.0, "given")
    shares = np.zeros(view.regions)
    shares[4, 7] = 2.0
    drawn = view.redrawn(shares, CHEEK_AND_MIDLINE, face)
    assert drawn.sum() == pytest.approx(2)

    def on_photo(each, cells):
        centre = (np.indices(cells.shape) * cells).sum(axis=(1, 2))[::-1] / cells.sum() * REGION + 3.5 + BORDER
        return np.linalg.solve(each.transform(face)[:, :2], centre - each.transform(face)[:, 2])

    np.testing.assert_allclose(on_photo(CHEEK_AND_MIDLINE, drawn), on_photo(view, shares), atol=1.2)
