"""Another system's scores, as one fold that needs no training."""

from collections.abc import Iterator

import numpy as np

from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.score_files import read_scores
from faceviz.workflows.study.protocols import Protocol
from faceviz.workflows.study.results import FaceSet

_METHOD = "scores"
_REVERSED_ABOVE = 0.55


class ScoreFile(Protocol):
    def folds(self, faces: FaceSet | None, progress: Progress) -> Iterator[TrialTable]:
        """Distances are negated, so that high means one person here as everywhere."""
        source, impostors = self.study.source, self.study.companion
        if source is None:
            raise InputError("No score file is chosen. Choose one.")
        read = read_scores(source, impostors, progress)
        scores = np.negative(read.scores, out=read.scores) if self.study.distances else read.scores
        roc = Roc.of(scores, read.genuine)
        if roc is None:
            has_genuine = (read.genuine & ~np.isnan(scores)).any()
            kind, path = ("impostor", impostors or source) if has_genuine else ("genuine", source)
            raise InputError(
                f"{path}: has no {kind} trial with a score, when read as {read.layout}. "
                "Give both kinds in one file, or a genuine list and then an impostor list."
            )
        self.warnings += read.warnings
        if roc.equal_error.rate > _REVERSED_ABOVE:
            remedy = "If they are distances, flip them with --distances, or tick"
            if self.study.distances:
                remedy = "If they are similarities, leave out --distances, or untick"
            self.warnings.append(
                f"The EER is {roc.equal_error.rate:.1%}, worse than guessing: the scores seem to run the wrong way. "
                f"{remedy} “Scores are distances” in the window."
            )
        self.files = {"scores": source} | ({"impostors": impostors} if impostors else {})
        self.people, self.titles = read.people, {_METHOD: source.stem}
        names = " and ".join(path.name for path in self.files.values())
        self.description = f"Scores from {names}, read as {read.layout}."
        if self.study.distances:
            self.description += " They are distances, so scores and thresholds are shown negated."
        yield TrialTable(read.genuine, {_METHOD: scores}, read.claimed, read.real)
