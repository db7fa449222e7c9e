"""Model files for embeddings. They share the container and the format's name with models for photos."""

import os
import zipfile
from pathlib import Path
from typing import Any

from faceviz.engine.arrays import finite
from faceviz.engine.joint_bayes.model import JointModel
from faceviz.engine.joint_bayes.reduction import Reduction
from faceviz.engine.joint_bayes.vectors import VectorModel
from faceviz.engine.schemas import MISSHAPEN
from faceviz.errors import InputError
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.storage.json_files import damaged
from faceviz.storage.models import FORMAT, VERSION, model_path, read_fingerprints

_DIMENSIONS = {"mean": 1, "reduction": 2, "centre": 1, "directions": 2, "ratios": 1, "log_likelihoods": 1}


def save_vector_model(path: Path, vectors: VectorModel, provenance: dict[str, Any]) -> None:
    reduction, model = vectors.reduction, vectors.model
    members = reduction.mean, reduction.matrix, model.mean, model.directions, model.ratios, vectors.log_likelihoods
    manifest = {
        "name": path.stem,
        "for_embeddings": True,
        "trained_on": sorted(vectors.trained_on),
        "provenance": provenance,
    }
    write_arrays(path, FORMAT, VERSION, manifest, dict(zip(_DIMENSIONS, members, strict=True)))


def is_for_embeddings(name_or_path: str) -> bool:
    """Only the members' names are read. A file that cannot be read is no such model."""
    try:
        with zipfile.ZipFile(model_path(name_or_path)) as archive:
            return "ratios.npy" in archive.namelist()
    except (InputError, OSError, zipfile.BadZipFile):
        return False


def load_vector_model(name_or_path: str | os.PathLike[str]) -> VectorModel:
    path = model_path(name_or_path)
    manifest, arrays = read_arrays(path, FORMAT, VERSION)
    if not manifest.get("for_embeddings"):
        raise InputError(f"{name_or_path}: is a model for photos. Choose one that was trained on embeddings.")
    try:
        mean, matrix, centre, directions, ratios, course = (finite(arrays[name], n) for name, n in _DIMENSIONS.items())
        if (
            matrix.shape != (len(mean), len(centre))
            or directions.shape != (len(centre), len(ratios))
            or ratios.min() < 0
        ):
            raise ValueError("its arrays do not fit each other")
        marks = read_fingerprints(manifest)
    except MISSHAPEN as error:
        raise damaged(path, FORMAT, error) from error
    return VectorModel(Reduction(mean, matrix), JointModel(centre, directions, ratios), course, marks)
