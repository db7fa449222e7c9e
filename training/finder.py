"""Rebuild resources/models/finder.npz: `python -m training.finder DATA_DIR YUNET_FILE`."""

import argparse
import sys
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from faceviz.storage import locations
from faceviz.storage.models import face_finders
from training.finder_photos import label, training_shots
from training.finder_stages import fit_stages
from training.finder_yaw import fit_yaw
from training.saving import write_finder

SEED = 0


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the built-in finder and the yaw estimator.")
    parser.add_argument("data", type=Path, help="the folder that holds london, pointing04 and lfw")
    parser.add_argument("yunet", type=Path, help="YuNet's ONNX file, which labels the points")
    parser.add_argument("-o", "--output", type=Path, default=locations.resource("models", "finder.npz"))
    arguments = parser.parse_args()

    yunet = face_finders.read_yunet(arguments.yunet)
    examples = []
    for source, shots in training_shots(arguments.data).items():
        _report(f"Labelling {len(shots)} photos of {source}")
        examples += label(shots, source, yunet)
    yaw = fit_yaw(examples, np.random.default_rng(SEED))
    networks = fit_stages(examples, face_finders.read_cascades(), np.random.default_rng(SEED), _report)
    write_finder(arguments.output, networks, yaw, {"seed": SEED, "photos": len(examples)})
    _report(f"Wrote {arguments.output}")


def _report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    # One thread keeps sums in one order, so that the seed decides the result.
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
