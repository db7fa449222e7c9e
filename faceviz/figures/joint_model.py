"""What one descriptor's Joint Bayesian model has learned: its two spectra, A and G, and the course of EM."""

import numpy as np

from faceviz.engine.joint_bayes.system import Part
from faceviz.figures.charts import Axis, Chart, Image, Line
from faceviz.figures.patch_maps import coloured, posterior_colours

_MATRIX_CORNER = 24
# In powers of ten below the largest. EM drives some identity variances to zero.
_SPECTRUM_DEPTH = 3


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
