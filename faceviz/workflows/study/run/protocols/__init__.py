"""A protocol turns a study into folds of scored trials. `settings.PROTOCOLS` lists those to choose from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.progress import Progress
from faceviz.workflows.study.results import FaceSet, Groups, Trained
from faceviz.workflows.study.settings import Study


class Protocol(ABC):
    """The base of protocols. `titles` name the scores of no registered method; `files` are inputs besides `faces`.

    `evaluate` reads these attributes after the last fold. The others mean what `Evaluation`'s do.
    """

    faces: FaceSet | None = None
    people: tuple[str, ...] = ()
    poses: tuple[float, ...] = ()
    fold_models: tuple[str, ...] = ()
    titles: Mapping[str, str] = {}
    trained: Mapping[str, Trained] = {}
    files: Mapping[str, Path] = {}
    groups: Groups | None = None
    description = ""
    account = ""

    def __init__(self, study: Study) -> None:
        self.study, self.warnings = study, list[str]()

    @abstractmethod
    def folds(self, faces: FaceSet | None, progress: Progress) -> Iterator[TrialTable]:
        """Yields each fold's scored trials. `faces` are the study's, if the caller has prepared them."""
