"""A study's results as a notebook shows them."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from faceviz.figures.report.tables import method_names, percent, span, yaw_name
from faceviz.workflows.study.analyse.summary import Measures, Summary
from faceviz.workflows.study.results import Evaluation

_PLOT_PIXELS = 560


class Rows(list[dict[str, Any]]):
    """A list of dicts that a notebook shows as a table."""

    def __init__(self, rows: Iterable[dict[str, Any]], html: str) -> None:
        super().__init__(rows)
        self._html = html

    def _repr_html_(self) -> str:
        return self._html


def html_table(caption: str, headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """All of the text is escaped."""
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
