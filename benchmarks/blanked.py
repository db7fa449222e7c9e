"""A control on London: the EER with every face blanked out. What is left is owed to hair, ears, neck and outline.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.blanked DATA_DIR [--splits N]

The points are found before blanking. Each fold trains and is scored on blanked photos, as in `benchmarks.london`.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.london import SEEDS, mean_error_rates, print_rates
from benchmarks.timing import quiet
from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.crops import CropRecipe, cut_crops
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.registry import crops_needed
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.settings import Settings, Study

# In face sizes: how far the blank reaches beyond the five points, which takes in the brows, the cheeks and the chin.
_MARGIN = 0.5
_GREY = 128


def blanked(grey: Pixels, face: Face) -> Pixels:
    hull, blank = cv2.convexHull(np.rint(face.array).astype(np.int32)), grey.copy()
    cv2.fillConvexPoly(blank, hull, (_GREY,))
    cv2.polylines(blank, [hull], True, (_GREY,), round(2 * _MARGIN * face.size))
    return blank


def _without_its_face(item: Item) -> Item:
    if item.fault or item.face is None or item.entry.path is None:
        return item
    photo = read_photo(item.entry.path)
    face = photo.to_reduced(item.face)
    crops = cut_crops(crops_needed(), blanked(photo.grey, face), face)
    return replace(item, crop=crops[CropRecipe()], crops=crops)


def main(data: Path, splits: int = len(SEEDS)) -> None:
    faces = prepare_faces(Study(data / "london"), quiet)
    faces = replace(faces, items=tuple(map(_without_its_face, faces.items)), records={})
    print_rates(mean_error_rates(data / "london", Settings(), range(splits), faces))


if __name__ == "__main__":
    typer.run(main)
