"""A workspace's runs, and which of them show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from faceviz.progress import Progress
from faceviz.workflows.study.analyse.runs import SWEEPS, Run, evaluated
from faceviz.workflows.study.results import Evaluation, FaceSet
from faceviz.workflows.study.settings import GROUPING, Settings, Study

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Summary


@dataclass(frozen=True, eq=False)
class RunList:
    """`shown` numbers the leading run, and then those that are overlaid on it. The `overlay` is of one `method`."""

    runs: tuple[Run, ...] = ()
    shown: tuple[int, ...] = ()
    method: str = ""
    overlay: "tuple[Evaluation, Summary] | None" = None

    @property
    def contents(self) -> list[object]:
        """What would be lost without a save. A lone run with no name is only the study, evaluated."""
        if len(self.runs) == 1 and not self.runs[0].name:
            return []
        return [(run.name, run.study.source, run.study.settings.taking(Settings(), *GROUPING)) for run in self.runs]

    @property
    def comparable(self) -> list[int]:
        """The runs that can be overlaid with the leading one, itself among them, in a sweep's order."""
        leader = self.runs[self.shown[0]].study if self.shown else None
        found = (number for number, run in enumerate(self.runs) if leader and _compares(run, leader))
        return sorted(found, key=lambda number: [getattr(self.runs[number].study.settings, name) for name in SWEEPS])

    def shows_data_of(self, study: Study) -> bool:
        return bool(self.shown) and self.runs[self.shown[0]].shares_data_with(study)

    def with_run(self, run: Run) -> "RunList":
        """The list, led by this run. One that it repeats gives way, and leaves it its name."""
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
        """An overlay stays, and takes this run in."""
        kept = [
            at
            for at in self.shown
            if self.shown[1:] and at != number and _compares(self.runs[at], self.runs[number].study)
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
        """Results hold their set's faces, so they go when it does. The cache brings them back."""
        return RunList(tuple(replace(run, results=None) for run in self.runs), self.shown, self.method)

    def settled(self, faces: FaceSet | None, grouping: Settings, progress: Progress) -> "RunList":
        """The list with the results of the runs that show, and their overlay."""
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


def _compares(run: Run, study: Study) -> bool:
    return run.shares_data_with(study) and run.study.protocol.implementation == study.protocol.implementation
