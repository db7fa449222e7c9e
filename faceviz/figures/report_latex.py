"""A summary's equal error rates as a LaTeX table."""

import operator
import re
from collections.abc import Mapping

from faceviz.figures.report_tables import percent, span, yaw_name
from faceviz.workflows.study.summary import Summary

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
}


def latex_table(summary: Summary, names: Mapping[str, str], protocol: str) -> str:
    """A column for each method, since yaws may be many. It needs the booktabs package."""
    environment = "table*" if len(names) > 2 else "table"
    is_crowded = len(names) > 5  # Then each interval goes under its rate, so that the table fits across a page.
    caption = f"Equal error rate (%), with its 95% interval from resampling {summary.resampled}. {protocol}"
    lines = [
        r"% Needs \usepackage{booktabs}. A name in another script than Latin also needs LuaLaTeX and a font for it.",
        rf"\begin{{{environment}}}",
        r"\centering" + r"\small\setlength{\tabcolsep}{4pt}" * is_crowded,
        rf"\caption{{{_latex(caption)}}}",
        rf"\begin{{tabular}}{{r{'c' * len(names)}}}",
        r"\toprule",
        " & ".join(["Probe yaw", *map(_latex, names.values())]) + r" \\",
        r"\midrule",
    ]
    for yaw in summary.yaws:
        rows = [summary.row(method, yaw) for method in names]
        rates = [_latex(percent(row.eer, "")) for row in rows]
        spans = ["" if row.low is None else rf" {{\scriptsize ({_latex(span(row.low, row.high))})}}" for row in rows]
        cells = rates if is_crowded else map(operator.add, rates, spans)
        lines.append(" & ".join([_latex(yaw_name(yaw)), *cells]) + r" \\")
        if is_crowded and any(spans):
            lines.append(" &".join(["", *spans]) + r" \\ \addlinespace")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", rf"\end{{{environment}}}", ""])


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in re.sub(r"\s+", " ", text))
