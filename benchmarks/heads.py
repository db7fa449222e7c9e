"""How well YuNet finds the rendered heads, and whether their points agree.

python -m benchmarks.heads PATH_TO_YUNET.onnx
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face, as_points, to_grey
from faceviz.engine.heads.render import RenderedHead, render_head

YAWS = (-60, -40, -25, -15, 0, 15, 25, 40, 60)
SCORE_THRESHOLD = 0.7


@dataclass(frozen=True)
class Detection:
    """`scale_ratio` is the exact points' crop scale over YuNet's, and NaN if it found no face."""

    yaw: float
    in_colour: bool
    in_grey: bool
    scale_ratio: float


def detect_heads(yunet: Path, people: range) -> list[Detection]:
    """Run YuNet on every person at every yaw."""
    detector = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), SCORE_THRESHOLD)
    return [_detect(detector, render_head(person, yaw)) for person in people for yaw in YAWS]


def _detect(detector: cv2.FaceDetectorYN, head: RenderedHead) -> Detection:
    colour = _find(detector, cv2.cvtColor(head.image, cv2.COLOR_RGB2BGR), head.face)
    grey = _find(detector, cv2.cvtColor(to_grey(head.image), cv2.COLOR_GRAY2BGR), head.face)
    ratio = _crop_scale(head.face) / _crop_scale(colour) if colour else np.nan
    return Detection(head.face.yaw, colour is not None, grey is not None, ratio)


def _find(detector: cv2.FaceDetectorYN, bgr: Pixels | cv2.typing.MatLike, exact: Face) -> Face | None:
    """YuNet's points, if its best face has them within half a face of the exact ones on average."""
    detector.setInputSize((bgr.shape[1], bgr.shape[0]))
    _, rows = detector.detect(bgr)
    if rows is None:
        return None
    found = replace(exact, points=as_points(rows[0, 4:14]), finder="yunet")
    return found if np.linalg.norm(found.array - exact.array, axis=1).mean() < exact.size / 2 else None


def _crop_scale(face: Face) -> float:
    return float(np.hypot(*CropRecipe().transform(face)[0, :2]))


def _print_row(name: str, detections: list[Detection]) -> None:
    colour, grey = np.mean([(each.in_colour, each.in_grey) for each in detections], axis=0)
    ratios = np.array([each.scale_ratio for each in detections])
    gap = np.nanmean(np.abs(ratios - 1))
    print(f"{name:>5} {len(detections):6} {colour:7.1%} {grey:7.1%} {np.nanmean(ratios):12.3f} {gap:9.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yunet", type=Path, help="face_detection_yunet_2023mar.onnx")
    parser.add_argument("--people", type=int, default=100)
    arguments = parser.parse_args()
    if not arguments.yunet.is_file():
        parser.error(f"{arguments.yunet} is not a file")
    cv2.setNumThreads(1)
    detections = detect_heads(arguments.yunet, range(arguments.people))
    print("  yaw  heads  colour    grey  scale ratio  mean gap")
    for yaw in YAWS:
        _print_row(str(yaw), [each for each in detections if each.yaw == yaw])
    _print_row("all", detections)


if __name__ == "__main__":
    main()
