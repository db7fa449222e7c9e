"""`faceviz.evaluate`, and the study that it returns."""

import base64
import os
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.api.arguments import as_path, as_settings, check_jobs, require_known
from faceviz.api.models import ModelLike, stored
from faceviz.api.notices import warn_caller
from faceviz.errors import InputError
from faceviz.figures.report.tables import DIFFERENCE_HEADINGS, difference_cells, method_names, percent, span, yaw_name
from faceviz.pools.tasks import working_with
from faceviz.progress_bar import progress_bar
from faceviz.workflows.study.analyse.summary import Measures, Summary, summarise
from faceviz.workflows.study.own_rule import RuleFunction, own_rules
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.run.evaluate import evaluate as run_study
from faceviz.workflows.study.run.rule_scores import with_own_rules
from faceviz.workflows.study.settings import Study

_PLOT_PIXELS = 560


class Rows(list[dict[str, Any]]):
    """A list of dicts that a notebook shows as a table."""

    def __init__(self, rows: Iterable[dict[str, Any]], html: str) -> None:
        super().__init__(rows)
        self._html = html

    def _repr_html_(self) -> str:
        return self._html


def html_table(caption: str, headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """A captioned HTML table, with all of its text escaped."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in line)}</tr>" for line in lines)
    return f"<p>{escape(caption)}</p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def study_html(evaluation: Evaluation, summary: Summary) -> str:
    from faceviz.figures.charts.saving import print_figure
    from faceviz.figures.study.error_curves import COLUMN, draw_det, draw_eer

    names = method_names(evaluation, summary)
    with print_figure((COLUMN, COLUMN)) as figure:
        if summary.yaws == (None,):
            draw_det(figure, [summary.row(key, None) for key in names], names)
        else:
            draw_eer(figure, summary, names)
    picture = base64.b64encode(figure._repr_png_()).decode()
    lines = (
        [yaw_name(yaw, summary.either_side), *(_eer(summary.row(key, yaw)) for key in names)] for yaw in summary.yaws
    )
    caption = f"Equal error rate, with its 95% interval. {evaluation.protocol}"
    return f'<img alt="Error rates" width="{_PLOT_PIXELS}" src="data:image/png;base64,{picture}">' + html_table(
        caption, ["Probe yaw", *names.values()], lines
    )


def _eer(row: Measures) -> str:
    return percent(row.eer) + ("" if row.low is None else f" ({span(row.low, row.high)})")


class StudyResult:
    """What `evaluate` returns: every method's scores and errors at each yaw. Its properties return copies."""

    def __init__(self, evaluation: Evaluation, summary: Summary) -> None:
        self._evaluation, self._summary = evaluation, summary

    @property
    def results(self) -> list[dict[str, Any]]:
        """A row for each method and yaw, as in `faceviz evaluate pose --json`. Rates are fractions."""
        return [row.as_json() for row in self._summary.rows]

    @property
    def groups(self) -> list[dict[str, Any]]:
        """With `group_by`, a row for each method, yaw and group, as under `groups` in the command's JSON."""
        return [row.as_json() for row in self._summary.groups]

    @property
    def trials(self) -> dict[str, NDArray[Any]]:
        """The trials as columns (trials,): the photos and people compared, then each method's scores by its key."""
        table, faces = self._evaluation.trials, self._evaluation.faces
        photos = np.array([item.entry.name for item in faces.items] if faces else [], object)
        people = np.array(self._evaluation.people, object)
        columns = {
            "gallery": photos[table.gallery],
            "probe": photos[table.probe],
            "gallery_person": people[table.claimed],
            "probe_person": people[table.real],
            "genuine": table.genuine,
            "yaw": table.yaw,
            "fold": table.fold,
            **table.scores,
        }
        return {name: np.array(column) for name, column in columns.items() if column is not None}

    def difference(self, first: str, second: str) -> list[dict[str, Any]]:
        """A row per yaw with the second's EER minus the first's on the same trials. Below 0, the second is better."""
        summary, names = self._summary, method_names(self._evaluation, self._summary)
        for argument, key in (("first", first), ("second", second)):
            require_known(key, summary.methods, argument, "a method of this study")
        if first == second:
            raise InputError(f"second: is {second!r}, and so is first. Name two different methods.")
        found = [each for yaw in summary.yaws if (each := summary.difference(first, second, yaw))]
        caption = f"{names[second]} − {names[first]}, paired; below 0, {names[second]} is better"
        table = html_table(caption, DIFFERENCE_HEADINGS, map(difference_cells, found))
        return Rows((each._asdict() for each in found), table)

    def report(self, folder: str | os.PathLike[str], *, with_faces: bool = False) -> Path:
        """Write the figures, tables, scores and recipe, as `--report` does, and return the web page."""
        from faceviz.figures.report.folder import write_report

        with progress_bar() as progress:
            return write_report(as_path(folder, "folder"), self._evaluation, self._summary, progress, with_faces)

    def __repr__(self) -> str:
        return f"<faceviz study of {', '.join(self._summary.methods)}. {self._evaluation.protocol}>"

    def _repr_html_(self) -> str:
        return study_html(self._evaluation, self._summary)


def evaluate(
    dataset: str | os.PathLike[str],
    *,
    rules: Mapping[str, RuleFunction] | None = None,
    model: ModelLike | None = None,
    labels: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> StudyResult:
    """Measure every method's error against pose. The keywords are `faceviz evaluate pose`'s options.

    `rules` maps names to functions of `p`, whose `log_client`, `log_world_gallery`, `log_world_probe`, `posterior`
    and `delta` are (trials, patches). Each returns scores (trials,) that are high for the same person.
    """
    if not isinstance(rules, Mapping | None):
        raise InputError(f"rules: is a {type(rules).__name__}. Give a dict, as in rules={{'mine': my_rule}}.")
    check_jobs(jobs)
    checked = own_rules(rules or {})
    study = Study(
        as_path(dataset, "dataset"),
        companion=None if labels is None else as_path(labels, "labels"),
        settings=as_settings(settings, "evaluate"),
        model=None if model is None else stored(model),
    )
    with working_with(jobs, scheduler), progress_bar() as progress:
        evaluation = with_own_rules(run_study(study, progress=progress), checked, progress)
        summary = summarise(evaluation, progress)
    warn_caller(evaluation.warnings, evaluation.faces.skipped if evaluation.faces else ())
    return StudyResult(evaluation, summary)
