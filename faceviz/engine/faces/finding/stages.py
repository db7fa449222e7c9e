"""The built-in finder's stages. Each looks through a frame, places the points and judges the face."""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.frames import view
from faceviz.engine.faces.finding.gradients import direction_maps, grid_histograms, point_histograms

_POINT_CELLS = 4


@dataclass(frozen=True)
class Look:
    """What a stage sees. With a `point_spacing` it also sees around the points so far, and corrects them."""

    side: int
    pixels_per_unit: float
    cells: int
    point_spacing: float | None = None

    def view(self, grey: Pixels, frame: Floats) -> Pixels:
        return view(grey, frame, self.side, self.pixels_per_unit)

    def features(self, face: Pixels, shape: Floats) -> Floats:
        """The network's input, from a view (side, side) and the points so far (5, 2) in face units."""
        maps = direction_maps(face)
        grid = grid_histograms(maps, self.cells)
        if self.point_spacing is None:
            return grid
        centres = shape * self.pixels_per_unit + (self.side - 1) / 2
        around = point_histograms(maps, centres, _POINT_CELLS, self.point_spacing)
        return np.concatenate([grid, around, shape.ravel()], dtype=np.float32)

    def origin(self, shapes: Floats) -> Floats:
        """What the network's offsets are added to."""
        return np.zeros_like(shapes) if self.point_spacing is None else shapes


LOOKS = {
    "screen": Look(36, 10.0, 9),
    "rough": Look(48, 16.0, 12),
    "close": Look(60, 24.0, 7, 4.5),
    "exact": Look(72, 34.0, 7, 3.6),
    "verifier": Look(56, 20.0, 14),
}


@dataclass(frozen=True)
class Network:
    """A network with one hidden layer. Its 11 outputs are five offsets and the log odds of a face."""

    centre: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """Offsets (N, 5, 2) and log odds (N,) for features (N, F)."""
        active = np.maximum((features - self.centre) @ self.hidden + self.hidden_bias, 0)
        outputs = active @ self.output + self.output_bias
        return outputs[:, :-1].reshape(-1, 5, 2), outputs[:, -1]
