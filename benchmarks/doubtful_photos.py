"""The photos and finders that `benchmarks.doubtful` measures with."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face, FaceFinder, FinderName, Findings, as_points, to_grey
from faceviz.engine.faces.finding.frames import frame_of, to_frame, to_photo
from faceviz.storage import cache
from faceviz.storage.data_sets import london
from faceviz.storage.data_sets.london import Shot
from training import public_sets
from training.inspector_photos import lfw_names_of_cfp

_LFW_PHOTOS, _CFP_FRONTALS = 360, 4


class CachedFinder(FaceFinder):
    """A finder whose searches are kept on disk, since the four turns of a photo repeat each other's."""

    def __init__(self, finder: FaceFinder, name: FinderName) -> None:
        self._finder, self._name = finder, name

    def search(self, image: Pixels) -> Findings:
        def search() -> Floats:
            kinds = enumerate(self._finder.search(image))
            return np.array([[kind, face.yaw, *face.array.ravel()] for kind, faces in kinds for face in faces])

        findings = Findings([], [])
        for kind, yaw, *points in cache.cached(search, self._name, to_grey(image)):
            findings[int(kind)].append(Face(as_points(points), float(yaw), self._name))
        return findings

    def guess(self, image: Pixels) -> list[Face]:
        return self._finder.guess(image)


def held_out_sets(data: Path) -> dict[str, list[Shot]]:
    """Photos of people that the inspector was not trained on, in either CFP or LFW."""
    training, *others = public_sets.cfp_split(public_sets.cfp(data / "cfp"))
    cfp, in_lfw = [shot for shots in others for shot in shots], lfw_names_of_cfp(data)
    seen = {in_lfw.get(shot.person) for shot in training}
    lfw = [shot for shot in public_sets.lfw(data / "lfw", "peopleDevTest.txt") if not shot.series]
    return {
        "CFP frontal": [shot for shot in cfp if not shot.yaw and shot.series <= _CFP_FRONTALS],
        "CFP profile": [shot for shot in cfp if shot.yaw],
        "London": london.hold_out(london.london(data / "london"))[1],
        "LFW": [shot for shot in lfw if shot.person not in seen][::4][:_LFW_PHOTOS],
    }


def in_sunglasses(image: Pixels, face: Face) -> Pixels:
    """Two plain ellipses. These occluders share no code with those that the inspector was trained on."""
    angles = np.linspace(0, 2 * np.pi, 30)
    lens = np.column_stack([0.34 * np.cos(angles), 0.24 * np.sin(angles)])
    eyes = to_frame(frame_of(face.array), face.array[:2])
    return _with_shapes(image, face, [eye + lens for eye in eyes], (20, 20, 24))


def in_mask(image: Pixels, face: Face, colour: tuple[int, int, int] = (150, 195, 225)) -> Pixels:
    outline = np.array([(0, -0.22), (0.9, -0.05), (0.75, 0.8), (0, 1.2), (-0.75, 0.8), (-0.9, -0.05)])
    back = 0.35 * np.sin(np.radians(face.yaw))
    return _with_shapes(image, face, [outline - np.abs(outline[:, :1]) * (back, 0)], colour)


OCCLUDERS: dict[str, Callable[[Pixels, Face], Pixels]] = {
    "Drawn sunglasses": in_sunglasses,
    "Drawn blue masks": in_mask,
    "Drawn black masks": lambda image, face: in_mask(image, face, (25, 25, 25)),
}


def _with_shapes(image: Pixels, face: Face, shapes: list[Floats], colour: tuple[int, int, int]) -> Pixels:
    drawn = image.copy()
    for shape in shapes:
        cv2.fillPoly(drawn, [np.rint(to_photo(frame_of(face.array), shape)).astype(np.int32)], colour, cv2.LINE_AA)
    return drawn
