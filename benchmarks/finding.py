"""How well the finders work: `python -m benchmarks.finding DATA_DIR YUNET_FILE`."""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from sklearn.datasets import load_sample_images
from threadpoolctl import threadpool_limits

from benchmarks.finding_scenes import HARDSHIPS, Scene, faceless_patterns, group_photo, scaled
from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face, FaceFinder, as_points, to_grey
from faceviz.engine.faces.finding.frames import frame_of, unit_of
from faceviz.engine.heads.render import render_head
from faceviz.storage.data_sets import london as london_set
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.models import face_finders
from training import public_sets
from training.finder_photos import read_grey

_LFW_PHOTOS, _HARDSHIP_PHOTOS, _RENDERED_PEOPLE = 120, 17, 8
_LONDON_VIEWS = {"frontal": 0, "three-quarter": 45, "profile": 90}


def makers_points(shot: Shot) -> Floats:
    """The five points (5, 2) that London's makers placed on a neutral frontal photo."""
    marks = np.loadtxt(shot.path.with_suffix(".tem"), skiprows=1, max_rows=94)
    nose = marks[55] / 2 + (marks[54] + marks[60]) / 4
    return np.array([marks[0], marks[1], nose, marks[87], marks[93]])


def matches(face: Face | None, points: Floats) -> bool:
    """Whether the points lie, on average, within a quarter of the eye-to-mouth distance of the reference."""
    if face is None:
        return False
    return bool(np.linalg.norm(face.array - points, axis=1).mean() < unit_of(frame_of(points)) / 4)


def first_face(finder: FaceFinder, grey: Pixels) -> Face | None:
    return next(iter(finder.find(grey)), None)


def central_face(finder: FaceFinder, grey: Pixels) -> Face | None:
    centre = np.divide(grey.shape[::-1], 2)
    return min(finder.find(grey), key=lambda face: np.hypot(*(face.array.mean(0) - centre)), default=None)


def eye_error(face: Face | None, points: Floats) -> float:
    """The worse eye's error, as a share of the eye distance."""
    if face is None:
        return np.inf
    return np.linalg.norm(face.array[:2] - points[:2], axis=1).max() / np.linalg.norm(points[0] - points[1])


def crop_scale(face: Face) -> float:
    return unit_of(CropRecipe().transform(face))


def _spread(values: Sequence[float], digits: int) -> str:
    return f"{np.mean(values):.{digits}f} ± {np.std(values):.{digits}f}"


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


class Benchmark:
    """Each method prints one table. YuNet comes first wherever both finders share a row or a cell."""

    def __init__(self, data: Path, yunet: Path) -> None:
        self.finders = [face_finders.load_yunet(yunet), face_finders.load_builtin_finder()]
        london = london_set.hold_out(london_set.london(data / "london"))[1]
        lfw = [shot for shot in public_sets.lfw(data / "lfw", "peopleDevTest.txt") if shot.series == 0]
        self.sets = {
            f"London {view}": [shot for shot in london if abs(shot.yaw or 0) == yaw]
            for view, yaw in _LONDON_VIEWS.items()
        }
        self.sets["Pointing'04"] = london_set.hold_out(public_sets.pointing04(data / "pointing04"))[1]
        self.sets["LFW"] = lfw[:: len(lfw) // _LFW_PHOTOS][:_LFW_PHOTOS]
        self.neutral = [shot for shot in self.sets["London frontal"] if shot.series == 0]
        self.faces = {
            shot: [self._subject(finder, read_grey(shot.path), name) for finder in self.finders]
            for name, shots in self.sets.items()
            for shot in shots
        }

    def agreement(self) -> None:
        _row("Set", "Photos", "YuNet finds", "Built-in finds", "Built-in crop scale / YuNet's")
        for name, shots in self.sets.items():
            pairs = [self.faces[shot] for shot in shots]
            both = [(ours, yunet) for yunet, ours in pairs if yunet and ours and matches(ours, yunet.array)]
            ratios = [crop_scale(ours) / crop_scale(yunet) for ours, yunet in both]
            _row(name, len(shots), sum(bool(yunet) for yunet, _ in pairs), len(both), _spread(ratios, 3))

    def points(self) -> None:
        _row("Finder", "Both eyes within 10%", "Worse eye", "Crop scale / makers'", "Scale at 3x", "At 1/3")
        for index, finder in enumerate(self.finders):
            errors, ratios = [], []
            changes: dict[float, list[float]] = {3: [], 1 / 3: []}
            for shot in self.neutral:
                face, truth = self.faces[shot][index], makers_points(shot)
                errors.append(eye_error(face, truth))
                if face:
                    ratios.append(crop_scale(face) / crop_scale(Face(as_points(truth), 0, "given")))
                    for factor, change in changes.items():
                        again = first_face(finder, scaled((read_grey(shot.path), truth), factor)[0])
                        change.append(crop_scale(again) * factor / crop_scale(face) if again else np.nan)
            within = f"{np.sum(np.less(errors, 0.1))} of {len(errors)}"
            spreads = (_spread(values, 3) for values in (errors, ratios, *changes.values()))
            _row(type(finder).__name__, within, *spreads)

    def yaw(self) -> None:
        _row("Yaw", "YuNet", "Built-in")
        for limit in (60, 90):
            shots = [shot for shot in self.sets["Pointing'04"] if abs(shot.yaw or 0) <= limit]
            errors = [[abs(yaw - true) for yaw, true in self._yaws(shots, index)] for index in (0, 1)]
            _row(f"Pointing'04 to {limit}°, mean error", *(f"{np.mean(each):.1f}" for each in errors))
        for name, shots in self.sets.items():
            if name != "Pointing'04":
                yaws = [[-yaw if true < 0 else yaw for yaw, true in self._yaws(shots, i)] for i in (0, 1)]
                _row(name, *(_spread(each, 1) for each in yaws))

    def hardships(self) -> None:
        _row(f"Of {_HARDSHIP_PHOTOS}", *HARDSHIPS)
        for name, shots in self.sets.items():
            if name != "Pointing'04":
                scenes = self._scenes(shots[:: len(shots) // _HARDSHIP_PHOTOS][:_HARDSHIP_PHOTOS])
                _row(name, *(self._found([*map(spoil, scenes)], name) for spoil in HARDSHIPS.values()))

    def groups(self) -> None:
        scenes = self._scenes(self.neutral[:15] + self.sets["London three-quarter"][15:30])
        _row("Group of 30", "Found", "False", "Seconds")
        for width in (1280, 4096):
            photo, everyone = group_photo(scenes, width)
            for finder in self.finders:
                start = time.process_time()
                faces = finder.find(photo)
                seconds = time.process_time() - start
                found = sum(any(matches(face, points) for face in faces) for points in everyone)
                _row(f"{type(finder).__name__}, {width} px", found, len(faces) - found, f"{seconds:.1f}")

    def false_faces(self) -> None:
        _row("No face", "Images", "YuNet finds one", "Built-in finds one")
        kinds = {
            "patterns": [image for seed in range(10) for image in faceless_patterns(seed).values()],
            "scenery": list(_scenery()),
            "LFW below the chin": [read_grey(shot.path)[190:] for shot in self.sets["LFW"]],
        }
        for name, images in kinds.items():
            _row(name, len(images), *(sum(bool(f.find(image)) for image in images) for f in self.finders))

    def rendered(self) -> None:
        _row("Rendered heads at", "Heads", "YuNet finds", "Built-in finds")
        for yaw in (0, 25, 40, 60, 90):
            heads = [render_head(person, yaw * (-1) ** person) for person in range(_RENDERED_PEOPLE)]
            found = (
                sum(matches(first_face(finder, head.image), head.face.array) for head in heads)
                for finder in self.finders
            )
            _row(f"±{yaw}°", len(heads), *found)

    def speed(self) -> None:
        photos = [read_grey(shot.path) for shot in self.neutral]
        for finder in self.finders:
            start = time.process_time()
            for photo in photos:
                finder.find(photo)
            _row(type(finder).__name__, f"{(time.process_time() - start) / len(photos) * 1000:.0f} ms")

    @staticmethod
    def _subject(finder: FaceFinder, grey: Pixels, set_name: str) -> Face | None:
        return (central_face if set_name == "LFW" else first_face)(finder, grey)

    def _yaws(self, shots: list[Shot], index: int) -> list[tuple[float, float]]:
        return [(face.yaw, shot.yaw or 0) for shot in shots if (face := self.faces[shot][index])]

    def _scenes(self, shots: list[Shot]) -> list[Scene]:
        return [(read_grey(shot.path), face.array) for shot in shots if (face := self.faces[shot][0])]

    def _found(self, scenes: list[Scene], set_name: str) -> str:
        return " / ".join(
            str(sum(matches(self._subject(finder, grey, set_name), points) for grey, points in scenes))
            for finder in self.finders
        )


def _scenery() -> Iterator[Pixels]:
    """scikit-learn's two sample photos, a temple and a flower, turned, mirrored and resized."""
    for photo in load_sample_images().images:
        for turns in range(4):
            for side in (1, -1):
                for factor in (0.3, 0.6, 1.0):
                    turned = np.rot90(to_grey(photo), turns)[:, ::side]
                    yield np.asarray(cv2.resize(turned, None, None, factor, factor, cv2.INTER_AREA))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure both finders on people outside their training.")
    parser.add_argument("data", type=Path, help="the folder that holds london, pointing04 and lfw")
    parser.add_argument("yunet", type=Path, help="YuNet's ONNX file")
    arguments = parser.parse_args()
    run = Benchmark(arguments.data, arguments.yunet)
    tables = (run.agreement, run.points, run.yaw, run.false_faces, run.groups, run.rendered, run.speed)
    for table in (*tables, run.hardships):
        table()
        print()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
