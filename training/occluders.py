"""Sunglasses, clear glasses and masks, drawn at random on a face.

Images are (H, W) with values from 0 to 1. Lengths are in face units, from the eyes to the mouth.
"""

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.finding.frames import frame_of, to_frame, to_photo, unit_of

_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Canvas:
    """A face to draw on. Its turn runs from −1 at a profile that looks left to 1 at one that looks right."""

    def __init__(self, image: Floats, points: Floats, random: np.random.Generator) -> None:
        self.image, self._random, self._frame = image, random, frame_of(points)
        self._shape = to_frame(self._frame, points)
        self._turn = float(np.clip(self._shape[2, 0] / 0.35, -1, 1))

    def draw_glasses(self, clear: bool) -> Floats:
        """Draw dark, tinted, mirrored or `clear` lenses, and return what they cover (H, W)."""
        random, eyes, turn = self._random, self._shape[:2], self._turn
        half_width = max((eyes[1, 0] - eyes[0, 0]) * random.uniform(0.36, 0.5), random.uniform(0.2, 0.3))
        half_height, drop = random.uniform(0.17, 0.36), random.uniform(0.0, 0.3)
        rounded = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** random.uniform(0.4, 1.0)
        centres = eyes + np.array([turn * random.uniform(0, 0.12), drop * half_height]) + random.normal(0, 0.02, 2)
        droop = random.uniform(-0.15, 0.25) * rounded[:, :1] * np.maximum(rounded[:, 1:], 0) * (0, 1)
        lenses = [
            centre + (rounded + side * droop) * (half_width * (1 - 0.3 * side * turn), half_height)
            for side, centre in zip((-1, 1), centres, strict=True)
        ]
        if not clear and random.random() < 0.15:
            band = np.vstack(lenses)
            low, high = band.min(axis=0), band.max(axis=0)
            box = np.array([low, (high[0], low[1]), high, (low[0], high[1])])
            lenses = [box if random.random() < 0.5 else _hull(band)]
        glass = self._filled(lenses)
        self._paint(glass, self._through_clear() if clear else self._through_dark())
        bridge = centres + np.array([[0.7 * half_width, -0.08], [-0.7 * half_width, -0.08]])
        arms = [
            centre + np.array([[side * half_width, -0.08], [side * (half_width + 0.15) - 1.1 * turn, -0.05]])
            for side, centre in zip((-1, 1), centres, strict=True)
            if side * turn < 0.3
        ]
        rims = [np.vstack([lens, lens[:1]]) for lens in lenses]
        tone = random.uniform(0, 0.15) if random.random() < 0.7 else random.random()
        self._paint(self._stroked([*rims, bridge, *arms], random.uniform(0.01, 0.09)), tone)
        return glass

    def draw_mask(self) -> Floats:
        """Draw a plain, pleated or patterned mask, and return what it covers (H, W)."""
        random, (nose_x, nose_y), turn = self._random, self._shape[2], self._turn
        top = random.uniform(-0.38, nose_y - 0.1) if random.random() < 0.85 else nose_y + random.uniform(0, 0.15)
        cheek, chin, reach = top + random.uniform(0, 0.35), random.uniform(0.85, 1.35), random.uniform(0.6, 1.1)
        front = max(reach * (1 - abs(turn)), abs(nose_x) + random.uniform(0.05, 0.25))
        left, right = (-front, reach + 0.1) if turn < 0 else (-reach - 0.1, front)
        jaw, taper = random.uniform(0.5, 0.85), random.uniform(0.3, 1.0)
        corners = [(0.6 * nose_x, top), (right, cheek), (right, jaw), (taper * right, chin)]
        corners += [(taper * left, chin), (left, jaw), (left, cheek)]
        outline = np.array(corners) + random.normal(0, 0.03, (7, 2))
        if random.random() < 0.15:
            outline = _CIRCLE * ((right - left) / 2, (chin - top) / 2) + ((left + right) / 2, (top + chin) / 2)
        elif random.random() < 0.5:
            following = np.roll(outline, -1, axis=0)
            outline = np.stack([0.75 * outline + 0.25 * following, 0.25 * outline + 0.75 * following], 1).reshape(-1, 2)
        tone = random.choice([random.uniform(0, 0.2), random.uniform(0.6, 1), random.random()])
        cloth = np.full_like(self.image, tone)
        if random.random() < 0.75:
            shade = cv2.GaussianBlur(self.image, (0, 0), 0.2 * unit_of(self._frame))
            cloth *= 1 + random.uniform(0, 0.8) * (shade - shade.mean()) + self._blotches(5, 0.12)
            cloth += self._blotches(int(random.integers(10, 40)), 0.25 if random.random() < 0.2 else 0.02)
        if random.random() < 0.5:
            sag = np.array([(left, 0), (nose_x, random.uniform(-0.1, 0.15)), (right, 0)])
            pleats = [sag + np.array([0, y]) for y in np.linspace(cheek + 0.15, chin - 0.15, random.integers(2, 6))]
            cloth *= 1 - random.uniform(0.05, 0.4) * self._stroked(pleats, random.uniform(0.02, 0.07))
        if random.random() < 0.5:
            straps = [np.array([(x, y), (1.3 * x, y - 0.25)]) for x in (left, right) for y in (cheek, jaw)]
            self._paint(self._stroked([strap for strap in straps if strap[0, 0] * turn < 0.1], 0.03), tone)
        covered = self._filled([outline])
        self._paint(covered, cloth)
        return covered

    def _through_clear(self) -> Floats:
        return self.image * self._random.uniform(0.88, 1) + np.maximum(self._blotches(14, 0.08) - 0.03, 0)

    def _through_dark(self) -> Floats:
        random, kind = self._random, self._random.random()
        if kind < 0.2:
            return np.full_like(self.image, random.uniform(0, 0.2))
        if kind < 0.4:
            return random.uniform(0.1, 0.8) + self._blotches(int(random.integers(6, 24)), 0.3) + 0.05 * self.image
        passed = random.uniform(0.02, 0.5) * np.exp(self._blotches(4, 0.25))
        glints = np.maximum(self._blotches(int(random.integers(10, 36)), 0.35) - 0.2, 0)
        return self.image * passed + random.uniform(0, 0.12) * self.image.mean() + glints

    def _blotches(self, across: int, most: float) -> Floats:
        strength, noise = self._random.uniform(0, most), self._random.normal(size=(across, across))
        return strength * np.asarray(cv2.resize(noise, self.image.shape[::-1], interpolation=cv2.INTER_CUBIC))

    def _paint(self, where: Floats, tone: Floats | float) -> None:
        self.image = np.clip(self.image + where * (tone - self.image), 0, 1).astype(np.float32)

    def _filled(self, outlines: list[Floats]) -> Floats:
        ink = np.zeros(self.image.shape, np.uint8)
        for outline in self._in_pixels(outlines):
            cv2.fillPoly(ink, [outline], 255, cv2.LINE_AA, 3)
        return ink.astype(np.float32) / 255

    def _stroked(self, lines: list[Floats], width: float) -> Floats:
        ink, thickness = np.zeros(self.image.shape, np.uint8), max(round(width * unit_of(self._frame)), 1)
        cv2.polylines(ink, self._in_pixels(lines), False, 255, thickness, cv2.LINE_AA, 3)
        return ink.astype(np.float32) / 255

    def _in_pixels(self, lines: list[Floats]) -> list[np.ndarray]:
        """The lines in eighths of a pixel, as OpenCV takes them."""
        return [np.rint(8 * to_photo(self._frame, line)).astype(np.int32) for line in lines]


def _hull(points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(points.astype(np.float32)), float)[:, 0]
