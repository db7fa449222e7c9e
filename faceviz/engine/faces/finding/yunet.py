"""Finding faces with YuNet: a search of the whole photo, then a closer look at each candidate."""

import threading
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import FaceFinder, Findings, to_grey
from faceviz.engine.faces.finding.frames import frame_of, mirrored, to_photo, view
from faceviz.engine.faces.finding.search import (
    MOST_NEAR_MISSES,
    SMALLEST_PHOTO,
    Canvas,
    canvas_of,
    findings,
    same_place,
    stretched,
)
from faceviz.engine.faces.finding.yaw import YawEstimator

_CANDIDATE_SCORE, _FACE_SCORE = 0.4, 0.75
_COARSE_SIDE, _FINE_SIDE = 160, 1600
# (side, pixels per face unit). YuNet's points are worst at the sizes between these two.
_FAR_LOOK, _NEAR_LOOK = (128, 28.0), (256, 88.0)


class YuNet:
    """The YuNet detector, which gives points but no yaw. Raises `cv2.error` if `network` is not YuNet's ONNX."""

    def __init__(self, network: bytes) -> None:
        buffer, no_config = np.frombuffer(network, np.uint8), np.empty(0, np.uint8)
        # Changing a network's input size is slow, so each look has a network of its own.
        self._searcher, self._far, self._near = (
            cv2.FaceDetectorYN.create("onnx", buffer, no_config, (32, 32), _CANDIDATE_SCORE) for _ in range(3)
        )
        self._lock = threading.Lock()
        self._detect(self._searcher, np.zeros((32, 32), np.uint8))

    def locate(self, grey: Pixels) -> list[tuple[float, Floats]]:
        """The score and points (5, 2) of each face, best first."""
        return self._search(grey, _canvases(grey)) or self._search(grey, _profile_canvases(grey))

    def near_misses(self, grey: Pixels) -> list[Floats]:
        """The points (5, 2) of the best candidates that fill much of the photo, however low they score."""
        missed = []
        for points in self._candidates([next(_canvases(grey)), *_profile_canvases(grey)])[:MOST_NEAR_MISSES]:
            looks = self._look(self._far, grey, points, _FAR_LOOK) + self._look(self._near, grey, points, _NEAR_LOOK)
            if looks:
                missed.append(_mean(looks)[1])
        return missed

    def _candidates(self, canvases: Iterable[Canvas]) -> list[Floats]:
        candidates = [
            (score, canvas.to_photo(points))
            for canvas in canvases
            for score, points in self._detect(self._searcher, canvas.pixels)
        ]
        return [points for _, points in sorted(candidates, key=lambda candidate: -candidate[0])]

    def _search(self, grey: Pixels, canvases: Iterable[Canvas]) -> list[tuple[float, Floats]]:
        found: list[tuple[float, Floats]] = []
        taken: list[Floats] = []
        for points in self._candidates(canvases):
            frame = frame_of(points)
            if not any(same_place(frame, other) for other in taken) and (face := self._refine(grey, points)):
                found.append(face)
                taken.append(frame_of(face[1]))
        return sorted(found, key=lambda face: -face[0])

    def adjust(self, grey: Pixels, points: Floats) -> Floats:
        """Refine a known face's points (5, 2), in a tenth of a search's time. Unchanged if YuNet sees no face there."""
        looks = self._look(self._far, grey, points, _FAR_LOOK)
        return _mean(looks)[1] if looks else points

    def _refine(self, grey: Pixels, points: Floats) -> tuple[float, Floats] | None:
        """Level the face, then average over the two sizes that every face is seen at."""
        if far := self._settle(self._far, grey, points, _FAR_LOOK):
            return _mean(far)[0], _mean(far + self._look(self._near, grey, _mean(far)[1], _NEAR_LOOK))[1]
        # From afar YuNet knows a profile by the whole head, which a tight crop lacks.
        near = self._settle(self._near, grey, points, _NEAR_LOOK)
        return _mean(near) if near else None

    def _settle(
        self, detector: cv2.FaceDetectorYN, grey: Pixels, points: Floats, size: tuple[int, float]
    ) -> list[tuple[float, Floats]]:
        """Detect again, framed by a first detection. Empty unless the face and its mirror image pass as a face."""
        looks = self._look(detector, grey, points, size)
        looks = looks and self._look(detector, grey, _mean(looks)[1], size)
        return looks if len(looks) == 2 and _mean(looks)[0] >= _FACE_SCORE else []

    def _look(
        self, detector: cv2.FaceDetectorYN, grey: Pixels, points: Floats, size: tuple[int, float]
    ) -> list[tuple[float, Floats]]:
        """YuNet's score and points for the face at these points, and for its mirror image, where it finds them."""
        frame, (side, pixels_per_unit) = frame_of(points), size
        face = stretched(view(grey, frame, side, pixels_per_unit))
        looks = []
        for flip in (False, True):
            for score, seen in self._detect(detector, face[:, ::-1] if flip else face):
                shape = (seen - (side - 1) / 2) / pixels_per_unit
                if np.hypot(*shape.mean(axis=0)) < 0.7:
                    looks.append((score, to_photo(frame, mirrored(shape) if flip else shape)))
                    break
        return looks

    def _detect(self, detector: cv2.FaceDetectorYN, grey: Pixels) -> list[tuple[float, Floats]]:
        with self._lock:
            detector.setInputSize((grey.shape[1], grey.shape[0]))
            rows = detector.detect(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))[1]
        if rows is None:
            return []
        # YuNet counts from a pixel's corner.
        return [(float(row[14]), row[4:14].reshape(5, 2) - 0.5) for row in rows.astype(np.float64)]


class YuNetFinder(FaceFinder):
    def __init__(self, yunet: YuNet, yaw: YawEstimator) -> None:
        self.yunet, self._yaw = yunet, yaw

    def search(self, image: Pixels) -> Findings:
        grey = np.ascontiguousarray(to_grey(image))
        if min(grey.shape) < SMALLEST_PHOTO:
            return Findings([], [])
        found = (points for _, points in self.yunet.locate(grey))
        return findings(grey, found, lambda: self.yunet.near_misses(grey), self._yaw, "yunet")


def _mean(looks: list[tuple[float, Floats]]) -> tuple[float, Floats]:
    return sum(score for score, _ in looks) / len(looks), np.mean([points for _, points in looks], axis=0)


def _canvases(grey: Pixels) -> Iterator[Canvas]:
    """A small, well padded copy for faces that fill the photo, and larger ones for the rest."""
    longest = max(grey.shape)
    yield canvas_of(grey, _COARSE_SIDE / longest, _COARSE_SIDE // 5)
    if longest > _FINE_SIDE / 2:
        yield canvas_of(grey, 3 * _COARSE_SIDE / longest, 16)
    if longest > _COARSE_SIDE:
        yield canvas_of(grey, min(_FINE_SIDE / longest, 1.0), 16)


def _profile_canvases(grey: Pixels) -> Iterator[Canvas]:
    """Canvases for a profile that fills the photo, which shows only when it is large and well padded."""
    for side in (220, 300):
        yield canvas_of(grey, side / max(grey.shape), side // 4)
