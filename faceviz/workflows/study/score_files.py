"""Another system's scores as an evaluation, and an evaluation's scores as bob's CSV."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Bools, Ints
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.cache import file_digest
from faceviz.storage.score_files import UNNAMED, read_scores, write_scores
from faceviz.storage.score_layouts import BOB_CLAIMED, BOB_REAL
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.settings import Study

METHOD = "scores"

_REVERSED_ABOVE = 0.55


def evaluate_score_file(study: Study, progress: Progress = lambda doing, fraction: None) -> Evaluation:
    """Distances are negated, so that high means one person here as everywhere."""
    source, impostors = study.source, study.companion
    if source is None:
        raise InputError("No score file is chosen. Choose one.")
    read = read_scores(source, impostors, progress)
    scores = np.negative(read.scores, out=read.scores) if study.distances else read.scores
    roc = Roc.of(scores, read.genuine)
    if roc is None:
        has_genuine = (read.genuine & ~np.isnan(scores)).any()
        kind, path = ("impostor", impostors or source) if has_genuine else ("genuine", source)
        raise InputError(
            f"{path}: has no {kind} trial with a score, when read as {read.layout}. "
            "Give both kinds in one file, or a genuine list and then an impostor list."
        )
    warnings = list(read.warnings)
    if roc.equal_error.rate > _REVERSED_ABOVE:
        remedy = "If they are distances, flip them with --distances, or tick"
        if study.distances:
            remedy = "If they are similarities, leave out --distances, or untick"
        warnings.append(
            f"The EER is {roc.equal_error.rate:.1%}, worse than guessing: the scores seem to run the wrong way. "
            f"{remedy} “Scores are distances” in the window."
        )
    files = {"scores": source} | ({"impostors": impostors} if impostors else {})
    protocol = f"Scores from {' and '.join(path.name for path in files.values())}, read as {read.layout}."
    if study.distances:
        protocol += " They are distances, so scores and thresholds are shown negated."
    return Evaluation(
        study,
        TrialTable(read.genuine, {METHOD: scores}, read.claimed, read.real),
        {METHOD: source.stem},
        read.people,
        protocol=protocol,
        warnings=tuple(warnings),
        digests={name: file_digest(path) for name, path in files.items()},
    )


def export_scores(
    path: Path,
    evaluation: Evaluation,
    method: str,
    chosen: Bools | None = None,
    progress: Progress = lambda doing, fraction: None,
) -> None:
    """The chosen trials, or all. A failure keeps its row, with the score nan."""
    trials, at = evaluation.trials, slice(None) if chosen is None else chosen
    columns: dict[str, tuple[Sequence[object], Ints]] = {}
    # These come first, since a line that began with a name such as #12 would be a comment.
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
    write_scores(path, trials.scores[method][at], columns, progress)
