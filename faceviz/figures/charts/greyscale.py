"""What keeps a chart legible when it is printed without colour."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.figures.charts.chart import Boxes, Chart, Dots, Image, Layer
from faceviz.figures.pair.patch_maps import posterior_colours

RAMP_KEY = "In grey, a map's red is dark, and its blue is light."

# CIELAB's lightness, from a scale's low end to its high end.
_DARKEST, _LIGHTEST = 18, 93
# Chroma is scaled by this, so that the ramp's ends stay inside a screen's gamut.
_CHROMA = 0.85


def keyed_colours(charts: Sequence[Chart]) -> list[str]:
    """The colours that must stay distinct in grey: those in the legends, then those of other dots and tints."""
    layers = [layer for chart in charts for layer in chart.layers]
    dots = [layer for layer in layers if type(layer) is Dots or (isinstance(layer, Boxes) and layer.opacity < 1)]
    keyed = [layer for chart in charts for layer in chart.legend if not getattr(layer, "dashed", False)]
    colours = (layer.colour for layer in (*keyed, *dots))
    return list(dict.fromkeys(colour for colour in colours if isinstance(colour, str)))


def diverges(chart: Chart) -> bool:
    return any(_ramped(layer) is not layer for layer in chart.layers)


def in_one_ramp(chart: Chart) -> Chart:
    """The chart with diverging colour scales redrawn from dark to light, since both ends print as the same grey."""
    return replace(chart, layers=[_ramped(layer) for layer in chart.layers])


def _ramped(layer: Layer) -> Layer:
    if not isinstance(layer, Image) or layer.pixels.ndim < 3:
        return layer
    codes = _codes(layer.pixels)
    is_coloured = np.ptp(layer.pixels[..., :3], axis=-1) > 12
    known, ramp = _ramp()
    places = np.searchsorted(known, codes).clip(max=len(known) - 1)
    is_on_scale = known[places] == codes
    if not (is_coloured.any() and is_on_scale[is_coloured].all()):
        return layer
    pixels = layer.pixels.copy()
    pixels[is_on_scale, :3] = ramp[places[is_on_scale]]
    return replace(layer, pixels=pixels)


@functools.cache
def _ramp() -> tuple[np.ndarray, Pixels]:
    """The diverging scale's colours as sorted codes, and the colours that take their places."""
    scale = posterior_colours()
    lab = cv2.cvtColor(scale[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    lab[0, :, 0] = np.linspace(_DARKEST, _LIGHTEST, len(scale))
    lab[0, :, 1:] = _CHROMA * lab[0, :, 1:]
    ramp = np.rint(255 * cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)[0].clip(0, 1)).astype(np.uint8)
    order = np.argsort(_codes(scale))
    return _codes(scale)[order], ramp[order]


def _codes(pixels: Pixels) -> np.ndarray:
    return pixels[..., :3].astype(np.int32) @ (1, 2**8, 2**16)
