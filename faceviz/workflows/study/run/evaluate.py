"""The runner: from any study, through its protocol, to one table of scored trials."""

import pkgutil
from collections.abc import Iterator

from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.methods.embeddings.method import Cosine
from faceviz.engine.methods.joint_bayes.system import KEY, TITLE
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.progress import Progress
from faceviz.storage.cache import file_digest
from faceviz.workflows.study.analyse.grouping import regrouped
from faceviz.workflows.study.results import Evaluation, FaceSet, content_digest
from faceviz.workflows.study.run.protocols import Protocol
from faceviz.workflows.study.settings import Study


def evaluate(study: Study, faces: FaceSet | None = None, progress: Progress = lambda doing, part: None) -> Evaluation:
    """Run the study's protocol and gather its scored trials. Without `faces`, the protocol reads the source itself."""
    protocol: Protocol = pkgutil.resolve_name(f"{__package__}.protocols.{study.protocol.implementation}")(study)
    trials = TrialTable.of_folds(list(protocol.folds(faces, progress)))
    titles, faces = {**METHOD_NAMES, Cosine.key: Cosine.title, **protocol.titles}, protocol.faces
    digests = {"data": content_digest(faces.usable)} if faces else {}
    evaluation = Evaluation(
        study,
        trials,
        {key: titles.get(key, key) for key in trials.scores},
        protocol.people,
        protocol.poses,
        faces,
        protocol.fold_models,
        protocol.description,
        (*(faces.warnings if faces else ()), *protocol.warnings, *_when_cosine_wins(trials)),
        digests | {name: file_digest(path) for name, path in protocol.files.items()},
        protocol.trained,
        groups=protocol.groups,
        account=protocol.account,
    )
    return regrouped(evaluation, study.settings)


def _when_cosine_wins(trials: TrialTable) -> Iterator[str]:
    rocs = [Roc.of(trials.scores[key], trials.genuine) for key in ("cosine", KEY) if key in trials.scores]
    rates = [roc.equal_error.rate for roc in rocs if roc]
    if len(rates) == 2 and round(rates[0], 3) < round(rates[1], 3):
        yield (
            f"Cosine wins here: over all trials its EER is {rates[0]:.1%}, and {TITLE}'s is {rates[1]:.1%}. "
            "Use plain cosine, or train on more people."
        )
