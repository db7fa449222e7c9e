"""The evaluate commands' runs: a sweep of one setting, and the reports and the figure of one run or several."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from faceviz.cli.reporting import rows_json
from faceviz.cli.terminal import print_json, print_table, progress_bar, tell, tell_skipped, tell_warnings
from faceviz.errors import InputError

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.runs import Run
    from faceviz.workflows.study.analyse.summary import Summary
    from faceviz.workflows.study.own_rule import OwnRule
    from faceviz.workflows.study.results import Evaluation
    from faceviz.workflows.study.settings import Study

Results: TypeAlias = Sequence[tuple["Evaluation", "Summary"]]


def run_sweep(
    studies: "Sequence[Study]", rules: "Sequence[OwnRule]", jobs: int | None, scheduler: str | None
) -> Results:
    from faceviz.pools.tasks import working_with
    from faceviz.workflows.study.analyse.summary import summarise
    from faceviz.workflows.study.prepare.faces import prepare_faces
    from faceviz.workflows.study.run.evaluate import evaluate
    from faceviz.workflows.study.run.rule_scores import with_own_rules

    with working_with(jobs, scheduler), progress_bar() as progress:
        faces = prepare_faces(studies[0], progress)
        evaluations = [with_own_rules(evaluate(each, faces, progress), rules, progress) for each in studies]
        return [(each, summarise(each, progress)) for each in evaluations]


def show_sweep(results: Results, as_json: bool) -> None:
    """Each run is set against the first, method by method."""
    from faceviz.figures.report.tables import percent, yaw_name
    from faceviz.workflows.study.analyse.runs import titles

    names, (first, summary) = titles(_runs(results)), results[0]
    tell_warnings(list(dict.fromkeys(warning for each, _ in results for warning in each.warnings)))
    tell_skipped(first.faces.skipped if first.faces else ())
    understood = first.understood
    if as_json:
        runs = [
            {"name": name, "settings": each[0].study.settings.as_json()} | rows_json(*each)
            for name, each in zip(names, results, strict=True)
        ]
        print_json(
            {
                "runs": runs,
                "differences": _differences(results, names),
                "protocol": first.protocol,
                "understood": understood,
            }
        )
    else:
        print(first.protocol, understood, "\nEqual error rates:", sep="\n")
        lines = (
            [row.method, yaw_name(row.yaw, row.either_side)]
            + [
                percent(each.row(row.method, row.yaw).eer if row.method in each.methods else None)
                for _, each in results
            ]
            for row in summary.rows
        )
        print_table([["Method", "Yaw", *names], *lines])
        print("\n--json adds the intervals, and each run's paired difference from the first.")


@dataclass(frozen=True)
class Order:
    """The files that a command is to write. `reports` has a folder for each run, if any."""

    reports: Sequence[Path]
    with_faces: bool
    figure: "FigureOrder | None"

    @classmethod
    def checked(
        cls,
        studies: "Sequence[Study]",
        report: Path | None,
        with_faces: bool = False,
        figure: "FigureOrder | None" = None,
        rules: Sequence[str] = (),
        recipe: Path | None = None,
    ) -> "Order":
        """What would be lost, or cannot be written, is refused now. `rules` are the options that name them."""
        if not (report or figure):
            return cls((), with_faces, None)

        from faceviz.figures.report.folder import report_files
        from faceviz.figures.study.paper_figure import figure_files
        from faceviz.storage.outputs import check_outputs
        from faceviz.workflows.study.analyse.runs import Run, titles

        names = [name.replace(" ", "_") for name in titles([*map(Run, studies)])] if studies[1:] else [""]
        reports = [report / name for name in names] if report else []
        files, _, functions = zip(*(rule.rpartition(":") for rule in rules), strict=True) if rules else ((), (), ())
        outputs = [report_files(folder, studies[0], functions) for folder in reports]
        inputs = itertools.chain([recipe], map(Path, files), studies[0].inputs())
        check_outputs([*outputs, *(figure_files(figure.path) if figure else ())], inputs)
        return cls(reports, with_faces, figure)

    def write(self, results: Results) -> None:
        """All land together, or none does."""
        from faceviz.storage.atomic import replacing_together

        told = []
        with replacing_together(), progress_bar() as progress:
            if self.figure:
                told.append(self.figure.write(results))
            for folder, each in zip(self.reports, results, strict=False):
                from faceviz.figures.report.folder import write_report

                told.append(f"Wrote the report: {write_report(folder, *each, progress, self.with_faces)}")
        for line in told:
            tell(line)


@dataclass(frozen=True)
class FigureOrder:
    path: Path
    width: str
    methods: tuple[str, ...]

    @classmethod
    def checked(cls, path: Path, width: str, methods: str | None) -> "FigureOrder":
        """A mistake is refused now, before the evaluation takes its time."""
        from faceviz.figures.charts.saving import require_figure_name
        from faceviz.figures.study.paper_figure import WIDTHS

        require_figure_name(path)
        if width.lower() not in WIDTHS:
            raise InputError(f"--width {width}: is not known. Choose from {', '.join(WIDTHS)}.")
        return cls(path, width.lower(), tuple((methods or "").replace(",", " ").split()))

    def write(self, results: Results) -> str:
        from faceviz.figures.study.paper_figure import PaperFigure, numbers_path
        from faceviz.workflows.study.analyse.overlay import overlaid
        from faceviz.workflows.study.analyse.runs import differing, method_changed_by

        known = results[0][1].methods
        if unknown := [key for key in self.methods if key not in known]:
            raise InputError(f"--methods {unknown[0]}: is not in this study. Choose from {', '.join(known)}.")
        changed = [method_changed_by(setting) for setting in differing(_runs(results))]
        default = [key for key in changed if key in known] or known
        PaperFigure(*overlaid(_runs(results), self.methods or default), width=self.width).write(self.path)
        return f"Wrote {self.path} and {numbers_path(self.path).name}"


def _runs(results: Results) -> "list[Run]":
    from faceviz.workflows.study.analyse.runs import Run

    return [Run(each[0].study, results=each) for each in results]


def _differences(results: Results, names: Sequence[str]) -> list[dict[str, Any]]:
    from faceviz.workflows.study.analyse.overlay import compared

    runs = _runs(results)
    return [
        {"method": method} | found._asdict() | {"first": names[0], "second": name}
        for method in results[0][1].methods
        for name, run in zip(names[1:], runs[1:], strict=True)
        for found in compared([runs[0], run], method, lambda doing, part: None)[1].differences
    ]
