import numpy as np
import pytest
from scipy.stats import multivariate_normal

from faceviz.figures.charts.chart import Area


def _covariances(play):
    for name in ("identity", "variation"):
        x, y, width = (play.values[f"{name}_{part}"] for part in ("x", "y", "width"))
        yield np.array([[x * x + width**2, x * y], [x * y, y * y + width**2]])


def _faces(play):
    return [np.array([play.values[f"{face}_x"], play.values[f"{face}_y"]]) for face in ("gallery", "probe")]


def _log_ratio(play, first, second):
    between, within = _covariances(play)
    total, pair = between + within, np.append(first, second)
    same, different = (np.block([[total, shared], [shared, total]]) for shared in (between, 0 * between))
    return multivariate_normal.logpdf(pair, cov=same) - multivariate_normal.logpdf(pair, cov=different)


def _equations_5_and_6(play):
    between, within = _covariances(play)
    total = between + within
    inverse = np.linalg.inv(np.block([[total, between], [between, total]]))
    return np.linalg.inv(total) - inverse[:2, :2], inverse[:2, 2:]


def _shown_matrices(play):
    tables = play.outcome.picture.parts[2].parts
    return np.array([[[float(cell.replace("−", "-")) for cell in row] for row in table.rows] for table in tables])


def _region(play):
    """The blue area, its size, its centre, and how its x and y go together."""
    (area,) = (layer for layer in play.outcome.picture.parts[1].layers if isinstance(layer, Area))
    heights, middles = area.high - area.low, np.array([area.x, (area.high + area.low) / 2])
    return area, heights.sum(), np.average(middles, axis=1, weights=heights), np.cov(middles, aweights=heights)[0, 1]


def who_and_which_shot(play):
    first, other_shot, other_person = play.numbers, play.move(shot=3), play.move(person=2)
    assert other_shot.identity_length == first.identity_length != other_person.identity_length
    assert other_shot.variation_length != first.variation_length
    assert all(now.variation_length < now.identity_length / 2 for now in (first, other_shot, other_person))


def sample_from_the_prior(play):
    across, along = play.move(variation_x=-0.6, variation_y=1.6), play.move(variation_x=1.6, variation_y=0.6)
    assert along.eer > across.eer + 4
    between, within = _covariances(play)
    assert [along.ratio_2, along.ratio_1] == pytest.approx(sorted(np.linalg.eigvals(np.linalg.solve(within, between))))


def the_decision_boundary(play):
    assert play.numbers.score == pytest.approx(_log_ratio(play, *_faces(play)))
    assert (play.numbers.verdict, _region(play)[3] < 0) == ("same", True)
    assert play.move(variation_x=0.6).verdict == "different"
    area, _, centre, tilt = _region(play)
    gallery, middle = _faces(play)[0], len(area.x) // 2
    assert tilt > 0
    assert np.linalg.norm(centre) > 1.1 * np.linalg.norm(gallery)
    assert _log_ratio(play, gallery, (area.x[middle], area.low[middle])) == pytest.approx(0, abs=1e-9)


def a_and_g(play):
    full = play.move(variation_y=1)
    own, cross = _equations_5_and_6(play)
    assert _shown_matrices(play) == pytest.approx(np.array([own, cross]), abs=0.005)
    assert all(play.move(form=form).eer > full.eer for form in ("a_to_0", "a_to_g", "g_to_a", "g_to_0"))
    assert play.numbers.eer > 43
    assert not _shown_matrices(play)[1].any()


def the_mahalanobis_case(play):
    size = _region(play)[1]
    now = play.move(gallery_x=-1, gallery_y=0.5)
    gallery, probe = _faces(play)
    assert _region(play)[1] == pytest.approx(size, rel=0.01)
    assert _region(play)[2] == pytest.approx(gallery, abs=0.01)
    assert now.place_term == 0
    assert now.distance_term == pytest.approx((gallery - probe) @ _equations_5_and_6(play)[1] @ (gallery - probe) / 2)
    assert play.move(form="both").place_term != 0
    play.move(identity_x=0, identity_y=0, variation_x=0, variation_y=0)
    own, cross = _shown_matrices(play)
    assert own == pytest.approx(cross, rel=0.15)


def reference_faces(play):
    def gap(**values):
        now = play.move(**values)
        return abs(now.by_references - now.score)

    assert gap(references=1) > gap(references=100) > gap(references=10000)
    assert play.numbers.by_references == pytest.approx(play.numbers.score, abs=0.03)
    assert gap(references=100) * 3 < gap(gallery_x=5, gallery_y=5, probe_x=5, probe_y=4)


def homework_more_noise_fewer_errors(play):
    before, after = play.numbers, play.move(variation_y=1)
    assert after.eer < 25 < before.eer
    assert after.ratio_1 > 5 * before.ratio_1
    assert 0.6 < abs(float(play.key.split("=")[1].replace("−", "-"))) < 1


def homework_the_best_probe(play):
    assert play.numbers.score < play.move(probe_x=3, probe_y=0).score < play.move(probe_x=1.4).score
    assert play.numbers.best_probe_x == pytest.approx(3.25 / 2.25)
    assert float(play.key) == 2 * (1 + 4) / 4
