"""Joint Bayesian's model and a score by its components, as charts."""

import functools

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.methods.joint_bayes.model import JointModel
from faceviz.engine.methods.joint_bayes.system import Part
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.figures.charts.chart import Area, Axis, Boxes, Chart, Dots, Image, Layer, Line, ellipse
from faceviz.figures.pair.patch_maps import coloured, posterior_colours
from faceviz.figures.pair.waterfall import sign_colour
from faceviz.workflows.wording import signed

SHOWN = 36
ALL_ALIKE = "All are equally strong, so none means anything alone"
PLANE_KEY = (
    Dots((), "text", "this pair"),
    Area(0, 0, 0, "genuine", "one person"),
    Area(0, 0, 0, "impostor", "two people"),
)

# The ellipses hold about 39% and 86% of their pairs.
_DEVIATIONS = (1, 2)
_HALF_BAR = 0.34
_MATRIX_CORNER = 24
# In powers of ten below the largest. EM drives some identity variances to zero.
_SPECTRUM_DEPTH = 3


@functools.lru_cache(maxsize=4)
def direction_order(model: JointModel) -> Ints:
    """The indices of the model's directions, from the highest ratio of identity to variation to the lowest."""
    return np.argsort(-model.ratios, kind="stable")


def are_alike(model: JointModel) -> bool:
    """Whether all components are equally strong, as when a model is shrunk all the way. Any rotation would do then."""
    return bool(np.ptp(model.ratios) <= 0.01 * model.ratios.max())


def agreement_chart(terms: Terms) -> Chart:
    """Every component as a dot: how far each face is from the average along it, weighted as in the cross term."""
    a, b = np.sqrt(np.abs(terms.coefficients.cross)) * terms.coordinates
    reach = 1.08 * max(float(np.abs([a, b]).max()), 1e-9)
    places, agree = np.column_stack([a, b]), a * b > 0
    total, gained = round(terms.terms["cross"], 1), round(float((a * b)[agree].sum()), 1)
    layers = (
        Line((-reach, reach, np.nan, 0, 0), (0, 0, np.nan, -reach, reach), "line", width=1),
        Dots(places[agree], "same", f"the same way: {signed(gained)}", 2.2, 0.6),
        Dots(places[~agree], "different", f"opposite ways: {signed(total - gained)}", 2.2, 0.6),
    )
    x, y = (Axis(-reach, reach, f"how the {role} departs from the average", ()) for role in ("gallery", "probe"))
    return Chart("", x, y, layers, to_scale=True)


def telling_rank(breakdown: Terms) -> int:
    """The rank of the component, among the first SHOWN, that adds most in the direction of the score's sign."""
    return int((breakdown.by_direction[direction_order(breakdown.model)[:SHOWN]] * np.sign(breakdown.score)).argmax())


def ranks_around(model: JointModel, rank: int) -> range:
    first = rank // SHOWN * SHOWN
    return range(first, min(first + SHOWN, len(model.ratios)))


def component_sum(breakdown: Terms, ranks: range) -> str:
    order = direction_order(breakdown.model)
    here, others = breakdown.by_direction[order[ranks]].sum(), len(order) - len(ranks)
    rest = f", the other {others} add {signed(breakdown.score - here)}" if others else ""
    return f"Components {ranks.start + 1}–{ranks.stop} add {signed(here)}{rest}"


def component_bars(breakdown: Terms, ranks: range, colour: str, chosen: int | None = None) -> Chart:
    """Each component's share, over a band of its two variances. The bar of rank r stands at r + 1."""
    order = direction_order(breakdown.model)
    shares, ratios = breakdown.by_direction[order], breakdown.model.ratios[order]
    low, high = min(shares.min(), -0.1), max(shares.max(), 0.1)
    floor, unit = low - 0.42 * (high - low), 0.34 * (high - low) / (1 + ratios[0])
    x, top = np.add(ranks, 1), high + 0.04 * (high - low)
    sides, marked = (x - _HALF_BAR, x + _HALF_BAR), x[x - 1 == chosen]
    layers = (
        Boxes(marked - 0.5, marked + 0.5, floor, top, "line", opacity=0.7),
        Line((x[0] - 0.5, x[-1] + 0.5), (0, 0), "muted", width=0.7),
        Boxes(*sides, 0, shares[ranks], [sign_colour(share) for share in shares[ranks]]),
        Boxes(*sides, floor + unit, floor + unit * (1 + ratios[ranks]), colour, "variance between people"),
        Boxes(*sides, floor, floor + unit, "impostor", "variance within a person"),
    )
    across = Axis(x[0] - 0.5, x[-1] + 0.5, ticks=tuple((at, str(at)) for at in x[::5].tolist()))
    return Chart("", across, Axis(floor, top, ticks=tuple((at, signed(at, 2)) for at in (low, high))), layers)


def pair_covariance(ratio: float, gallery_photos: int, same: bool) -> Floats:
    """The covariance (2, 2) of the gallery and the probe along one component, for one person or for two."""
    return np.array([[ratio + 1 / gallery_photos, ratio * same], [ratio * same, ratio + 1]])


def component_plane(breakdown: Terms, direction: int) -> Chart:
    ratio = float(breakdown.model.ratios[direction])
    a, b = (float(side[direction]) for side in breakdown.coordinates)
    reach = max(2.3 * np.sqrt(1 + ratio), 1.15 * abs(a), 1.15 * abs(b))
    layers: list[Layer] = []
    for same, colour in ((False, "impostor"), (True, "genuine")):
        for deviations in _DEVIATIONS:
            x, y = ellipse((0, 0), pair_covariance(ratio, breakdown.photos, same), deviations)
            layers += Area(x, y[0], y, colour, opacity=0.22), Line(x, y, colour, width=1)
    layers.append(Line((-reach, a, a), (b, b, -reach), "text", width=0.8, dashed=True))
    layers.append(Dots([(a, b)], "text", radius=5, edge="card"))
    return Chart("", Axis(-reach, reach, "gallery a", ()), Axis(-reach, reach, "probe b", ()), layers, to_scale=True)


def spectra_chart(part: Part, colour: str) -> Chart:
    spectra = np.array([np.linalg.eigvalsh(covariance)[::-1] for covariance in part.model.covariances()])
    identity, variation = np.log10(np.maximum(spectra / spectra.max(), 10.0**-_SPECTRUM_DEPTH))
    x, powers = np.arange(1, len(identity) + 1), tuple((at, f"{10.0**at:g}") for at in range(-_SPECTRUM_DEPTH, 1))
    return Chart(
        "",
        Axis(0, len(x), ticks=((1, "1"), (len(x), str(len(x))))),
        Axis(-_SPECTRUM_DEPTH - 0.05, 0.05, ticks=powers, grid=True),
        (Line(x, identity, colour, "identity Sμ"), Line(x, variation, "impostor", "variation Sε")),
    )


def matrix_charts(part: Part) -> list[Chart]:
    """The top left corners of A and of G, in the basis of the part's PCA and on one scale."""
    form = part.model.form
    first = form.directions[:_MATRIX_CORNER]
    corners = np.array([(first * factors) @ first.T for factors in (form.own, form.cross)])
    levels = 0.5 + corners / (2 * max(np.abs(corners).max(), 1e-12))
    x, y = Axis(0, 1, f"first {len(first)} of {len(form.directions)}; red < 0", ()), Axis(1, 0, ticks=())
    images = (Image(pixels, (0, 0, 1, 1), smooth=False) for pixels in coloured(levels, posterior_colours()))
    return [Chart("", x, y, [image], to_scale=True) for image in images]


def course_chart(part: Part, colour: str) -> Chart:
    gains = part.log_likelihoods - part.log_likelihoods[0]
    margin = 0.05 * max(np.ptp(gains), 1e-9)
    y = Axis(gains.min() - margin, gains.max() + margin, grid=True)
    return Chart("", Axis(0, max(len(gains) - 1, 1), "iteration"), y, [Line(np.arange(len(gains)), gains, colour)])
