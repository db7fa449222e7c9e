"""Exporting an evaluation's scores in the CSV format of Idiap's bob toolkit."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Bools, Ints
from faceviz.progress import Progress
from faceviz.storage.scores.files import UNNAMED, write_scores
from faceviz.storage.scores.layouts import BOB_CLAIMED, BOB_REAL
from faceviz.workflows.study.results import Evaluation


def export_scores(
    path: Path,
    evaluation: Evaluation,
    method: str,
    chosen: Bools | None = None,
    progress: Progress = lambda doing, fraction: None,
) -> None:
    """Write one method's scores for the chosen trials, or all. A failed trial keeps its row, with the score nan."""
    trials, at = evaluation.trials, slice(None) if chosen is None else chosen
    columns: dict[str, tuple[Sequence[object], Ints]] = {}
    for name, column in (("probe_yaw", trials.yaw), ("fold", trials.fold)):
        if column is not None:
            values, numbers = np.unique(column[at], return_inverse=True)
            columns[name] = values.tolist(), numbers
    if trials.claimed is None or trials.real is None:
        impostor = (~trials.genuine[at]).view(np.int8)
        columns |= {BOB_CLAIMED: (UNNAMED, np.zeros_like(impostor)), BOB_REAL: (UNNAMED, impostor)}
    else:
        people = evaluation.people or range(max(trials.claimed.max(), trials.real.max()) + 1)
        columns |= {BOB_CLAIMED: (people, trials.claimed[at]), BOB_REAL: (people, trials.real[at])}
    if evaluation.faces and trials.gallery is not None and trials.probe is not None:
        photos = [item.entry.name for item in evaluation.faces.items]
        columns |= {"bio_ref_key": (photos, trials.gallery[at]), "probe_key": (photos, trials.probe[at])}
    elif len(trials.names) == 2:  # So that the files of several systems are joined again as they were.
        for name, cells in zip(("bio_ref_key", "probe_key"), trials.names, strict=True):
            known: dict[str, int] = {}
            numbers = np.array([known.setdefault(cell, len(known)) for cell in cells[at].tolist()], np.intp)
            columns[name] = list(known), numbers
    write_scores(path, trials.scores[method][at], columns, progress)
