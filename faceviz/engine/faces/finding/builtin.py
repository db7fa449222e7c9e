"""The finder that needs no download: cascades propose, and small networks place the points and verify."""

from collections.abc import Mapping

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face, FaceFinder, Findings, as_points, to_grey
from faceviz.engine.faces.finding.cascades import Cascades
from faceviz.engine.faces.finding.frames import frame_of, mirrored, to_frame, to_photo, unit_of
from faceviz.engine.faces.finding.search import MOST_NEAR_MISSES, SMALLEST_PHOTO, findings, same_place
from faceviz.engine.faces.finding.stages import LOOKS, Network
from faceviz.engine.faces.finding.yaw import YawEstimator

_MOST_PROPOSALS = 3000
_MOST_GUESSES = 24
_AVERAGE_FACE = np.array([[-0.476, -0.5], [0.476, -0.5], [0, 0.046], [-0.397, 0.5], [0.397, 0.5]])
_TRIES_PER_PLACE = 3
_SMALLEST_UNIT = 5.5
# Log odds that a candidate needs after each stage.
_SCREEN_ODDS, _ROUGH_ODDS, _NEAR_MISS_ODDS, _FACE_ODDS = -2.0, -1.0, -4.0, 7.0
# A doubtful face must not outrank a sure one by being larger.
_SURE_ODDS, _RIVAL_ODDS = 16.0, 11.0


class BuiltinFinder(FaceFinder):
    def __init__(self, cascades: Cascades, networks: Mapping[str, Network], yaw: YawEstimator) -> None:
        self._cascades, self._networks, self._yaw = cascades, networks, yaw

    def search(self, image: Pixels) -> Findings:
        grey = np.ascontiguousarray(to_grey(image))
        if min(grey.shape) < SMALLEST_PHOTO:
            return Findings([], [])
        found = self.locate(grey)
        needed = _RIVAL_ODDS if found and found[0][0] >= _SURE_ODDS else _FACE_ODDS
        accepted = (points for odds, points in found if odds >= needed)
        missed = [points for odds, points in found[:MOST_NEAR_MISSES] if odds >= _NEAR_MISS_ODDS]
        return findings(grey, accepted, lambda: missed, self._yaw, "builtin")

    def guess(self, image: Pixels) -> list[Face]:
        """An average frontal face at each likely proposal: the cascades see past a mask, and the networks do not."""
        frames = self._cascades.propose(np.ascontiguousarray(to_grey(image)))[:_MOST_GUESSES]
        return [Face(as_points(to_photo(frame, _AVERAGE_FACE)), 0.0, "builtin") for frame in frames]

    def locate(self, grey: Pixels) -> list[tuple[float, Floats]]:
        """The verifier's log odds and the points (5, 2) of every candidate that reached it, best first."""
        levels = _halvings(grey)
        screened = [
            self._step("screen", levels, frame, np.zeros((5, 2)), both_ways=False)
            for frame in self._cascades.propose(grey)[:_MOST_PROPOSALS]
        ]
        rough = [
            self._run(["rough", "rough"], levels, points)
            for place in _by_place(screened, _SCREEN_ODDS)
            for points in place[:_TRIES_PER_PLACE]
        ]
        found = []
        for place in _by_place(rough, _ROUGH_ODDS):
            points = self._run(["close", "close", "exact", "exact"], levels, place[0])[1]
            if unit_of(frame_of(points)) >= _SMALLEST_UNIT:
                found.append((self._run(["verifier"], levels, points)[0], points))
        return sorted(found, key=lambda candidate: -candidate[0])

    def _run(self, stages: list[str], levels: list[Pixels], points: Floats) -> tuple[float, Floats]:
        for stage in stages:
            frame = frame_of(points)
            odds, points = self._step(stage, levels, frame, to_frame(frame, points), both_ways=True)
        return odds, points

    def _step(
        self, stage: str, levels: list[Pixels], frame: Floats, shape: Floats, both_ways: bool
    ) -> tuple[float, Floats]:
        """One stage's log odds and points (5, 2). `both_ways` averages with the mirror image's."""
        look = LOOKS[stage]
        level = int(np.clip(np.log2(unit_of(frame) / look.pixels_per_unit), 0, len(levels) - 1))
        reduced_frame = frame / 2**level
        reduced_frame[:, 2] += 0.5 / 2**level - 0.5
        face = look.view(levels[level], reduced_frame)
        features = [look.features(face, shape)]
        if both_ways:
            features.append(look.features(np.ascontiguousarray(face[:, ::-1]), mirrored(shape)))
        offsets, odds = self._networks[stage].predict(np.array(features))
        offsets[1:] = mirrored(offsets[1:])
        return float(odds.mean()), to_photo(frame, look.origin(shape) + offsets.mean(axis=0))


def _halvings(grey: Pixels) -> list[Pixels]:
    levels = [grey]
    while min(levels[-1].shape) >= 32:
        height, width = (side // 2 for side in levels[-1].shape)
        even = levels[-1][: 2 * height, : 2 * width]
        levels.append(np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)))
    return levels


def _by_place(candidates: list[tuple[float, Floats]], least_odds: float) -> list[list[Floats]]:
    """The points of the likely candidates, grouped by place and size, best first."""
    places: list[tuple[Floats, list[Floats]]] = []
    for odds, points in sorted(candidates, key=lambda candidate: -candidate[0]):
        if odds < least_odds:
            break
        frame = frame_of(points)
        for other, members in places:
            if same_place(frame, other) and 2 / 3 < unit_of(frame) / unit_of(other) < 3 / 2:
                members.append(points)
                break
        else:
            places.append((frame, [points]))
    return [members for _, members in places]
