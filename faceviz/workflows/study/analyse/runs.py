"""Runs: evaluations that are kept under a name, told apart by their settings, and swept over one setting."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.engine.methods.setting import numbers_in
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.corrections import Correction
from faceviz.workflows.study.results import Evaluation, FaceSet
from faceviz.workflows.study.settings import GROUPING, Settings, Study
from faceviz.workflows.wording import file_name

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Summary

# The settings that can be swept, with values to start from.
SWEEPS = {
    "relevance": "2, 4, 8, 16, 32",
    "components": "8, 16, 32, 64",
    "patch_size": "8, 12, 16, 24",
    "dimensions": "50, 100, 200, 300",
}
MOST_SWEPT = 12


@dataclass(frozen=True, eq=False)
class Run:
    """A study, and the corrections that it was evaluated with. Its results are None until they are needed.

    A run without a `name` goes by the settings that set it apart.
    """

    study: Study
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    name: str = ""
    results: "tuple[Evaluation, Summary] | None" = None

    def repeats(self, other: "Run") -> bool:
        """Whether it has the other's scores, however they are grouped."""
        alike = replace(self.study, settings=self.study.settings.taking(other.study.settings, *GROUPING))
        return alike == other.study and self.corrections == other.corrections

    def shares_data_with(self, study: Study) -> bool:
        return all(
            getattr(self.study, name) == getattr(study, name) for name in ("source", "companion", "chosen_columns")
        )


def corrections_of(faces: FaceSet) -> dict[str, Correction]:
    return {item.digest: item.correction for item in faces.items if item.correction and item.correction != Correction()}


def evaluated(run: Run, faces: FaceSet | None, grouping: Settings, progress: Progress) -> Run:
    """The run with its results, under this grouping. `faces` are used if they have the run's corrections."""
    from faceviz.workflows.study.analyse.grouping import regrouped
    from faceviz.workflows.study.analyse.summary import summarise
    from faceviz.workflows.study.prepare.faces import prepare_faces
    from faceviz.workflows.study.run.evaluate import evaluate

    study = replace(run.study, settings=run.study.settings.taking(grouping, *GROUPING))
    if run.results and run.results[0].study == study:
        return run
    if run.results:
        evaluation = regrouped(run.results[0], grouping)
    else:
        if faces and study.protocol.takes_corrections and corrections_of(faces) != run.corrections:
            faces = prepare_faces(study, progress, run.corrections)
        evaluation = evaluate(study, faces, progress)
    return replace(run, study=study, results=(evaluation, summarise(evaluation, progress)))


def swept(study: Study, setting: str, values: str) -> list[Study]:
    """The study with each of the typed values."""
    setting = setting.strip().lower().replace("-", "_").replace(" ", "_")
    if setting not in SWEEPS:
        raise InputError(f"{setting}: cannot be swept. Choose from {', '.join(SWEEPS)}.")
    if study.model or study.protocol.only:
        raise InputError(f"{setting}: changes nothing here. Sweep it with a pose protocol that trains in each fold.")
    numbers = numbers_in(values, setting)
    if not 2 <= len(numbers) <= MOST_SWEPT:
        raise InputError(f"{setting} {values}: give 2 to {MOST_SWEPT} different values, such as {SWEEPS[setting]}.")
    return [replace(study, settings=study.settings.changed(**{setting: number})) for number in numbers]


def method_changed_by(setting: str) -> str:
    """The score to look at first in a sweep of this setting."""
    return KEY if setting == "dimensions" else "wiam"


def differing(runs: Sequence[Run]) -> dict[str, list[str]]:
    """Each run's value, for whatever is not the same in all."""
    facts = [_facts(run.study) | {"corrected photos": str(len(run.corrections))} for run in runs]
    columns = {name: [each[name] for each in facts] for name in facts[0]} if facts else {}
    return {name: values for name, values in columns.items() if len(set(values)) > 1}


def titles(runs: Sequence[Run]) -> list[str]:
    """A title for each run that tells it from these others."""
    changes, seen, made = differing(runs), Counter[str](), []
    for place, run in enumerate(runs):
        title = run.name or ", ".join(f"{name} {values[place]}" for name, values in changes.items()) or "first run"
        seen[title] += 1
        made.append(title if seen[title] == 1 else f"{title} ({seen[title]})")
    return made


def _facts(study: Study) -> dict[str, str]:
    def spelt(value: object) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return "+".join(value) or "none" if isinstance(value, tuple) else str(value).removesuffix(".0")

    settings = {
        name.replace("_", " "): spelt(each) for name, each in vars(study.settings).items() if name not in GROUPING
    }
    return {"set": study.source.name if study.source else "", "model": file_name(study.model or "per fold"), **settings}
