"""The runner: from any study, through its protocol, to one table of scored trials."""

import pkgutil

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.methods import METHOD_NAMES
from faceviz.progress import Progress
from faceviz.storage.cache import file_digest
from faceviz.workflows.study.protocols import Protocol
from faceviz.workflows.study.results import Evaluation, FaceSet, content_digest
from faceviz.workflows.study.settings import Study


def evaluate(study: Study, faces: FaceSet | None = None, progress: Progress = lambda doing, part: None) -> Evaluation:
    """Without `faces`, the protocol reads the study's source itself."""
    protocol: Protocol = pkgutil.resolve_name(f"{__package__}.protocols.{study.protocol.implementation}")(study)
    trials = TrialTable.of_folds(list(protocol.folds(faces, progress)))
    titles, faces = {**METHOD_NAMES, **protocol.titles}, protocol.faces
    digests = {"data": content_digest(faces.usable)} if faces else {}
    return Evaluation(
        study,
        trials,
        {key: titles.get(key, key) for key in trials.scores},
        protocol.people,
        protocol.poses,
        faces,
        protocol.fold_models,
        protocol.description,
        (*(faces.warnings if faces else ()), *protocol.warnings),
        digests | {name: file_digest(path) for name, path in protocol.files.items()},
        protocol.trained,
    )


evaluate_poses = evaluate  # The released tests call it by this name.
