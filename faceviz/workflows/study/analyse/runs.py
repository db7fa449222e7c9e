"""Runs: evaluations that are kept under a name, told apart by their settings, swept over one, and listed."""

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

    A run without a `name` is titled by the settings in which it differs from the others.
    """

    study: Study
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    name: str = ""
    results: "tuple[Evaluation, Summary] | None" = None

    def repeats(self, other: "Run") -> bool:
        """Whether this is the same run as the other, apart from how its trials are grouped."""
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
    """A copy of the study for each value of one setting. `values` is a list of numbers, as the user typed it."""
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
    """The settings and inputs in which the runs differ, each with every run's value."""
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


@dataclass(frozen=True, eq=False)
class RunList:
    """The kept runs. `shown` indexes the leading run, then those overlaid on it. `overlay` compares one `method`."""

    runs: tuple[Run, ...] = ()
    shown: tuple[int, ...] = ()
    method: str = ""
    overlay: "tuple[Evaluation, Summary] | None" = None

    @property
    def contents(self) -> list[object]:
        """What would be lost without a save. A single unnamed run is not counted, since it is just the study."""
        if len(self.runs) == 1 and not self.runs[0].name:
            return []
        return [(run.name, run.study.source, run.study.settings.taking(Settings(), *GROUPING)) for run in self.runs]

    @property
    def comparable(self) -> list[int]:
        """The runs that can be overlaid with the leading one, itself among them, in a sweep's order."""
        leader = self.runs[self.shown[0]].study if self.shown else None
        found = (number for number, run in enumerate(self.runs) if leader and _comparable(run, leader))
        return sorted(found, key=lambda number: [getattr(self.runs[number].study.settings, name) for name in SWEEPS])

    def shows_data_of(self, study: Study) -> bool:
        return bool(self.shown) and self.runs[self.shown[0]].shares_data_with(study)

    def with_run(self, run: Run) -> "RunList":
        """The list with this run as its leader. If it repeats an older run, it takes that run's place and name."""
        number = next((at for at, old in enumerate(self.runs) if old.repeats(run)), len(self.runs))
        name = self.runs[number].name if number < len(self.runs) else ""
        runs = *self.runs[:number], replace(run, name=name), *self.runs[number + 1 :]
        return replace(self, runs=runs).led_by(number)

    def with_overlay_of(self, runs: Sequence[Run]) -> "RunList":
        grown, numbers = self, []
        for run in runs:
            grown = grown.with_run(run)
            numbers.append(grown.shown[0])
        return replace(grown, shown=tuple(numbers))

    def led_by(self, number: int) -> "RunList":
        """The list with that run as its leader. If an overlay is showing, its comparable runs stay in it."""
        kept = [
            at
            for at in self.shown
            if self.shown[1:] and at != number and _comparable(self.runs[at], self.runs[number].study)
        ]
        return replace(self, shown=(number, *kept))

    def toggled(self, number: int) -> "RunList":
        return replace(
            self, shown=tuple(at for at in (*self.shown, number) if at != number or number not in self.shown)
        )

    def renamed(self, name: str) -> "RunList":
        runs = (replace(run, name=name) if at in self.shown[:1] else run for at, run in enumerate(self.runs))
        return replace(self, runs=tuple(runs))

    def without_leader(self) -> "RunList":
        gone = self.shown[0]
        shown = self.shown[1:] or [at for at in self.comparable if at != gone][-1:]
        runs = self.runs[:gone] + self.runs[gone + 1 :]
        return RunList(runs, tuple(at - (at > gone) for at in shown), self.method)

    def without_results(self) -> "RunList":
        """The list with its results dropped, which frees the faces that they hold. The cache can restore them."""
        return RunList(tuple(replace(run, results=None) for run in self.runs), self.shown, self.method)

    def settled(self, faces: FaceSet | None, grouping: Settings, progress: Progress) -> "RunList":
        """The list with the shown runs evaluated and, if there are several, overlaid."""
        from faceviz.workflows.study.analyse.overlay import compared

        runs, shown = list(self.runs), [at for at in self.shown if at in self.comparable]
        for done, number in enumerate(shown, 1):
            count = f"Run {done} of {len(shown)}: " * (len(shown) > 1)
            runs[number] = evaluated(runs[number], faces, grouping, _prefixed(count, progress))
        settled = RunList(tuple(runs), tuple(shown), self.method)
        if len(shown) == 1:
            return settled
        offered = settled.methods
        method = next(key for key in (self.method, "wiam", *offered) if key in offered)
        return replace(
            settled,
            method=method,
            overlay=compared([runs[at] for at in settled.comparable if at in shown], method, progress),
        )

    @property
    def methods(self) -> dict[str, str]:
        """The titles of the methods that any run on show has."""
        evaluations = [results[0] for at in self.shown if (results := self.runs[at].results)]
        return {key: name for each in evaluations for key, name in each.method_names.items()}


def _prefixed(words: str, progress: Progress) -> Progress:
    return lambda doing, part: progress(words + doing, part)


def _comparable(run: Run, study: Study) -> bool:
    return run.shares_data_with(study) and run.study.protocol.implementation == study.protocol.implementation
