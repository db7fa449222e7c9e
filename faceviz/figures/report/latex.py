"""A summary's equal error rates as a LaTeX table."""

import operator
import re
from collections.abc import Iterator, Mapping

import numpy as np

from faceviz.figures.report.tables import percent, span, yaw_name
from faceviz.workflows.study.analyse.summary import Summary

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "°": r"$^\circ$",
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
}
_MOST_YAWS, _LONGEST_NAME = 5, 18


def latex_table(summary: Summary, names: Mapping[str, str], protocol: str) -> str:
    """A row for each method. So that each fits a page of the article class, many yaws make several tables."""
    caption = f"Equal error rate (%), with its 95% interval from resampling {summary.resampled}. {protocol}"
    blocks = np.array_split(np.array(summary.yaws, object), -(-len(summary.yaws) // _MOST_YAWS))
    lines = [
        r"% Needs \usepackage{booktabs}. A name in another script than Latin also needs LuaLaTeX and a font for it."
    ]
    for number, yaws in enumerate(blocks):
        lines += _table(summary, names, yaws.tolist(), "Equal error rate (%), continued." if number else caption)
    return "\n".join([*lines, ""])


def _table(summary: Summary, names: Mapping[str, str], yaws: list[float | None], caption: str) -> Iterator[str]:
    is_crowded = len(yaws) > 2  # Then each interval goes under its rate.
    environment = "table*" if len(yaws) > 1 else "table"
    yield rf"\begin{{{environment}}}"
    yield r"\centering\small\setlength{\tabcolsep}{4pt}"
    yield rf"\caption{{{_latex(caption)}}}"
    yield rf"\begin{{tabular}}{{l{'c' * len(yaws)}}}"
    yield r"\toprule"
    yield " & ".join(["Method", *(_latex(yaw_name(yaw, summary.either_side)) for yaw in yaws)]) + r" \\"
    yield r"\midrule"
    for method, name in names.items():
        rows = [summary.row(method, yaw) for yaw in yaws]
        rates = [_latex(percent(row.eer, "")) for row in rows]
        spans = ["" if row.low is None else rf" {{\scriptsize ({_latex(span(row.low, row.high))})}}" for row in rows]
        title = _latex(name) if len(name) <= _LONGEST_NAME else rf"\parbox[t]{{8em}}{{\raggedright {_breakable(name)}}}"
        yield " & ".join([title, *(rates if is_crowded else map(operator.add, rates, spans))]) + r" \\"
        if is_crowded and any(spans):
            yield " &".join(["", *spans]) + r" \\ \addlinespace[2pt]"
    yield from (r"\bottomrule", r"\end{tabular}", rf"\end{{{environment}}}")


def _breakable(name: str) -> str:
    return _latex(name).replace(r"\_", r"\_\allowbreak{}")


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in re.sub(r"\s+", " ", text))
