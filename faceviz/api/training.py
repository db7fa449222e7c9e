"""`faceviz.train` and `faceviz.calibrate`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from faceviz.api.arguments import as_path, as_settings, check_jobs
from faceviz.api.models import Model, ModelLike, stored
from faceviz.api.notices import warn_caller
from faceviz.pools.tasks import working_with
from faceviz.progress_bar import progress_bar
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.run.add_network import calibrate_or_add, network_choice
from faceviz.workflows.study.run.train import train_model
from faceviz.workflows.study.settings import FOR_EVALUATION, Study


def train(
    dataset: str | os.PathLike[str],
    *,
    labels: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Model:
    """Train on a folder of faces, a manifest or a file of embeddings. The keywords are `faceviz train`'s options."""
    check_jobs(jobs)
    study = Study(
        as_path(dataset, "dataset"),
        companion=None if labels is None else as_path(labels, "labels"),
        settings=as_settings(settings, "train", without=FOR_EVALUATION),
    )
    with tempfile.TemporaryDirectory(prefix="faceviz-") as folder:
        # Through a file, so that the model scores the same before and after it is saved.
        path = Path(folder, "unsaved.npz")
        with working_with(jobs, scheduler), progress_bar() as progress:
            faces = prepare_faces(study, progress)
            done = train_model(faces, study.settings, path, progress)
        model = Model(path)
    model._made_from = study
    warn_caller((*faces.warnings, *done.warnings), faces.skipped)
    return model


def calibrate(
    dataset: str | os.PathLike[str],
    *,
    model: ModelLike = "photos",
    network: str | os.PathLike[str] | None = None,
    pixel_range: str | None = None,
    channel_order: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Model:
    """A copy of the model whose verdicts and ratios are fitted to the people of a folder or a manifest.

    Nothing is trained, so its scores and maps stay. Its `changes` say what the new references changed.
    With a `network`, an ONNX file, the copy gains that network's two methods instead, and the rest stays as it is.
    """
    check_jobs(jobs)
    study = Study(as_path(dataset, "dataset"), settings=as_settings({"seed": seed}, "calibrate"))
    choice = network_choice(None if network is None else as_path(network, "network"), pixel_range, channel_order)
    with tempfile.TemporaryDirectory(prefix="faceviz-") as folder:
        path = Path(folder, "unsaved.npz")
        with working_with(jobs, None), progress_bar() as progress:
            done = calibrate_or_add(study, stored(model), choice, path, progress)
        calibrated = Model(path)
    calibrated.changes, calibrated._made_from = tuple(done.sentences()), replace(study, model=stored(model))
    warn_caller(done.warnings, done.faces.skipped if done.faces else ())
    return calibrated
