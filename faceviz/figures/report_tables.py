"""A summary's numbers as text, for the window, the terminal, the web page and LaTeX."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from faceviz.workflows.wording import degrees

if TYPE_CHECKING:
    from faceviz.workflows.study.results import Evaluation
    from faceviz.workflows.study.summary import Estimate, Row, Summary

MISSING = "–"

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


def method_names(evaluation: Evaluation, summary: Summary) -> dict[str, str]:
    """Only printable characters, since a file's name may hold bytes that no document can."""
    names = {key: evaluation.method_names.get(key, key) for key in summary.methods}
    return {key: "".join(c if c.isprintable() else "?" for c in name) for key, name in names.items()}


def yaw_name(yaw: float | None) -> str:
    if yaw is None:
        return "All"
    return degrees(yaw) if yaw == round(yaw) else f"{yaw:+g}°".replace("-", "−")


def percent(rate: float | None, unit: str = "%") -> str:
    """Two significant digits at least, so that a small rate does not read as 0."""
    if rate is None:
        return MISSING
    decimals = next((places for places in range(1, 6) if abs(rate) * 100 >= 10 ** (1 - places)), 6) if rate else 1
    return f"{rate * 100:.{decimals}f}{unit}"


def span(low: float | None, high: float | None) -> str:
    """With as many decimals as it takes to tell the ends apart."""
    if low is None or high is None:
        return MISSING
    ends = [percent(end, "") for end in (low, high)]
    if ends[0] == ends[1] and high - low > 1e-8:
        ends = [f"{100 * end:.{math.ceil(-math.log10(100 * (high - low)))}f}" for end in (low, high)]
    return "–".join(ends)


def measures(row: Row, intervals: bool = False) -> dict[str, str]:
    """By heading. The EER always has its interval, and the others on request."""

    def decimal(value: float | None, places: int = 3) -> str:
        return MISSING if value is None else f"{value:.{places}f}"

    def rate(found: Estimate | None) -> str:
        bounds = f" ({span(found.low, found.high)})" if intervals and found and found.low is not None else ""
        return percent(found.value if found else None) + bounds

    auc = decimal(row.auc.value if row.auc else None, 4)
    if intervals and row.auc and row.auc.low is not None:
        auc += f" ({decimal(row.auc.low, 4)}–{decimal(row.auc.high, 4)})"
    return {
        "EER": percent(row.eer),
        "95% interval": span(row.low, row.high),
        "Threshold": MISSING if row.threshold is None else f"{row.threshold:.4g}".replace("-", "−"),
        "AUC": auc,
        **{f"FRR at {far * 100:g}% FAR": rate(frr) for far, frr in row.frr_at_far.items()},
        "HTER": percent(row.hter),
        "Cllr": decimal(row.cllr),
        "min Cllr": decimal(row.min_cllr),
        "Genuine": f"{row.genuine:,}",
        "Impostor": f"{row.impostor:,}",
        "Failed": f"{row.failed:,}",
    }


def latex_table(summary: Summary, names: Mapping[str, str], protocol: str) -> str:
    """A column for each method, since yaws may be many. It needs the booktabs package."""
    environment = "table*" if len(names) > 2 else "table"
    is_crowded = len(names) > 5  # Then each interval goes under its rate, so that the table fits across a page.
    caption = f"Equal error rate (%), with its 95% interval from resampling {summary.resampled}. {protocol}"
    lines = [
        r"% Needs \usepackage{booktabs}.",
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
