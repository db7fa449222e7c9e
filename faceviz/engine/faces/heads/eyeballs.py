"""What shows between the lids, painted per pixel so that gaze and catchlight can move."""

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.heads.fields import as_sheet, bell, floats, look_up, ramp
from faceviz.engine.faces.heads.outlines import lids_at
from faceviz.engine.faces.heads.raster import Raster
from faceviz.engine.faces.heads.shot import Shot

_IRIS_RADIUS = 6.0
_WHITE = floats((220, 209, 201))
_TEAR_DUCT = floats((196, 122, 112))


def paint_eyeballs(image: Pixels, lighting: Floats, raster: Raster, shot: Shot, yaw: float) -> None:
    """Paint over the lit RGB image (H, W, 3), in place."""
    (top, bottom), (left, right) = shot.bust.eye_cells
    pixels = np.nonzero((raster.row > top) & (raster.row < bottom) & (raster.column > left) & (raster.column < right))
    if not len(pixels[0]):
        return
    eyes = shot.bust.traits.eyes
    x, y, _ = (
        look_up(shot.bust.vertices, as_sheet(raster.column[pixels]), as_sheet(raster.row[pixels]))
        .reshape(-1, 3)[: len(pixels[0])]
        .T
    )
    seen = lids_at(x, eyes).depth_inside(y) > -0.3
    x, y, pixels = x[seen], y[seen], (pixels[0][seen], pixels[1][seen])
    lids = lids_at(x, eyes)

    # The iris lies behind the cornea, and people glance back at a camera: both pull it towards the lens.
    across = x - np.copysign(eyes.x, x) - shot.gaze[0] + 1.2 * float(np.sin(np.radians(yaw)))
    up = y - 0.3 - shot.gaze[1]
    radius, angle = np.hypot(across, up), np.arctan2(up, across)
    fibres = 1 + 0.1 * np.sin(17 * angle) + 0.08 * np.sin(29 * angle + radius)
    glow = fibres * (1 - 0.07 * up) * (0.35 + 0.65 * ramp(radius, _IRIS_RADIUS, 4.6))
    iris = eyes.iris * (glow * (0.1 + 0.9 * ramp(radius, 1.8, 2.5)))[:, None]
    colour = _mix(_WHITE * (1 - 0.25 * lids.along**2)[:, None], _TEAR_DUCT, ramp(lids.along, -0.7, -0.9))
    colour = _mix(colour, iris, ramp(radius, _IRIS_RADIUS + 0.3, _IRIS_RADIUS - 0.3))
    under_lid = 0.45 + 0.55 * ramp(lids.upper - y, -0.5, 3.2)
    brightness = 0.26 + 0.68 * lighting[pixels][:, 1]
    colour *= (under_lid * brightness)[:, None]

    mirror_x, mirror_y, _ = shot.light.halfway(shot.camera.rotation(yaw))
    catchlight = bell((across - 5.5 * mirror_x) / 1.0, (up - 6 * mirror_y) / 0.9)
    colour = _mix(colour, floats(255), ramp(catchlight, 0.1, 0.7) * 0.92)
    image[pixels] = np.clip(_mix(floats(image[pixels]), colour, ramp(lids.depth_inside(y), -0.3, 0.4)), 0, 255)


def _mix(under: Floats, over: Floats, amount: Floats) -> Floats:
    return under + (over - under) * amount[:, None]
