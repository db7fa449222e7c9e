"""Rough frames from OpenCV's Haar cascades. Most are not faces: the networks sort them out."""

import re
import threading
from collections.abc import Iterator

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.frames import frame_at, to_photo
from faceviz.engine.faces.finding.search import Canvas, canvas_of

_WINDOW, _STEP = 20, 1.2
_COARSE_SIDE, _MIDDLE_SIDE, _WIDE_SIDE, _FINE_SIDE = 80, 190, 450, 1600
_ROLLS = (0.0, -22.0, 22.0)
# A face's origin from the centre of a cascade's box, and its unit, in box widths.
_FRONTAL_FIT = (0.0, 0.08, 0.37)
_PROFILE_FIT = (-0.18, 0.1, 0.34)
# A cascade's last stages are skipped, since they reject more true faces than the networks do.
_FRONTAL_STAGES_SKIPPED, _PROFILE_STAGES_SKIPPED = 3, 8


class Cascades:
    """Proposes faces with a frontal and a profile Haar cascade, each given as XML."""

    def __init__(self, frontal: str, profile: str) -> None:
        self._frontal = _parsed(frontal, _FRONTAL_STAGES_SKIPPED)
        self._profile = _parsed(profile, _PROFILE_STAGES_SKIPPED)
        self._lock = threading.Lock()

    def propose(self, grey: Pixels) -> list[Floats]:
        """Frames (2, 3) that may hold a face, likeliest first. To save time, small faces are tried in fewer poses."""
        longest = max(grey.shape)
        coarse = canvas_of(grey, _COARSE_SIDE / longest, _COARSE_SIDE // 4)
        frames = [*self._scan(coarse, _ROLLS, _ROLLS, 2 * _COARSE_SIDE)]
        # Each canvas looks only for the faces that were too small on the one before.
        covered: float = _COARSE_SIDE
        sides = [min(_MIDDLE_SIDE, 1.2 * longest), *([_WIDE_SIDE] if longest > 2 * _WIDE_SIDE else [])]
        for side in sides:
            if side > covered:
                middle = canvas_of(grey, side / longest, _WINDOW // 2)
                frames += self._scan(middle, _ROLLS, (0.0,), 1.3 * _WINDOW * side / covered)
                covered = side
        side = min(_FINE_SIDE, longest)
        if side > covered:
            fine = canvas_of(grey, side / longest, _WINDOW // 2)
            frames += self._scan(fine, (0.0,), (), 1.2 * _WINDOW * side / covered)
        return _thinned(frames)

    def _scan(
        self,
        canvas: Canvas,
        frontal_rolls: tuple[float, ...],
        profile_rolls: tuple[float, ...],
        largest: float,
    ) -> Iterator[Floats]:
        height, width = canvas.pixels.shape
        # The profile cascade knows only noses that point left, so it also scans the mirror image.
        scans = [(self._frontal, _FRONTAL_FIT, roll, 1) for roll in frontal_rolls]
        scans += [(self._profile, _PROFILE_FIT, roll, side) for roll in profile_rolls for side in (1, -1)]
        centre = np.array([width - 1, height - 1]) / 2
        for cascade, (across, down, unit), roll, side in scans:
            turn = frame_at(centre, 1.0, np.radians(roll)) * (side, 1, 1)
            turn[:, 2] -= turn[:, :2] @ centre
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            pixels = cv2.warpAffine(canvas.pixels, turn, (width, height), None, flags, cv2.BORDER_REPLICATE)
            with self._lock:
                boxes = cascade.detectMultiScale(pixels, _STEP, 0, maxSize=(round(largest),) * 2)
            # Several threads return the boxes in any order.
            for x, y, size, _ in sorted(map(tuple, boxes)):
                origin = to_photo(turn, np.array([x, y]) - 0.5 + size * (0.5 + np.array([across, down])))
                yield frame_at(canvas.to_photo(origin), unit * size / canvas.scale.max(), np.radians(roll))


def _parsed(xml: str, stages_skipped: int) -> cv2.CascadeClassifier:
    stages = [stage.start() for stage in re.finditer(r"<_>\s*<maxWeakCount>", xml)]
    shortened = xml[: stages[-stages_skipped]] + xml[xml.index("</stages>") :]
    source = cv2.FileStorage(shortened, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(source.getFirstTopLevelNode())
    return cascade


def _thinned(frames: list[Floats]) -> list[Floats]:
    """Average the frames that nearly coincide. Those with the most hits come first."""
    groups: dict[tuple[int, ...], list[Floats]] = {}
    for frame in frames:
        octave = round(2 * np.log2(np.hypot(*frame[:, 0])))
        place = np.rint(frame[:, 2] / (0.6 * 2 ** (octave / 2)))
        groups.setdefault((octave, np.sign(frame[1, 0]), *place), []).append(frame)
    return [np.mean(group, axis=0) for group in sorted(groups.values(), key=len, reverse=True)]
