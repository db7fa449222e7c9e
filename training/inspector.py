"""Rebuild resources/models/inspector.npz: `python -m training.inspector DATA_DIR YUNET_FILE`. It needs PyTorch."""

import argparse
import csv
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from faceviz.storage.models import face_finders
from training.inspector_network import fit_inspector
from training.inspector_photos import portraits
from training.inspector_views import draw_views
from training.saving import write_network

SEED, _VIEWS, _EPOCHS = 0, 80_000, 5


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the inspector, which knows upright and covered faces.")
    parser.add_argument("data", type=Path, help="the folder that holds london, lfw, cfp and cfp-also-in-lfw.csv")
    parser.add_argument("yunet", type=Path, help="YuNet's ONNX file, which labels the points")
    parser.add_argument("--leave-out", type=Path, help="a list of LFW photos, PERSON/FILE, whose people are for tests")
    arguments = parser.parse_args()

    listed = arguments.leave_out.read_text(encoding="utf-8").split() if arguments.leave_out else []
    faces = list(
        portraits(arguments.data, face_finders.read_yunet(arguments.yunet), {Path(n).parent.name for n in listed})
    )
    with Path(__file__).with_name("inspector_labels.csv").open(encoding="utf-8", newline="") as file:
        labels = {row["photo"]: row["model_label"] for row in csv.DictReader(file)}
    random, report = np.random.default_rng(SEED), partial(print, file=sys.stderr, flush=True)
    report(f"Drawing {_VIEWS} views of {len(faces)} faces")
    inspector = fit_inspector(draw_views(faces, labels, _VIEWS, random), _EPOCHS, random, report)
    write_network("inspector", inspector.layers, {"seed": SEED, "photos": len(faces)})


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
