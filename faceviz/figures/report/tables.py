"""A report's tables, as rows of text and as LaTeX."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from faceviz.workflows.study.analyse.summary import Summary
from faceviz.workflows.wording import degrees, printable

if TYPE_CHECKING:
    from faceviz.engine.evaluation.bootstrap import Estimate
    from faceviz.workflows.study.analyse.groups import GroupRow
    from faceviz.workflows.study.analyse.summary import Difference, Measures, Summary
    from faceviz.workflows.study.results import Evaluation

MISSING = "–"
DIFFERENCE_HEADINGS = ("Probe yaw", "EER, in points", "95% interval")
_GROUP_MEASURES = {
    "eer": "EER",
    "frr": "False rejects",
    "far": "False accepts",
    "genuine_same": "Genuine called same",
    "impostor_same": "Impostors called same",
}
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


def method_names(evaluation: Evaluation, summary: Summary) -> dict[str, str]:
    """The methods' display names by key. Repeats of a method trained on fewer people are left out, for legibility."""
    fewer = {key for key, trained in evaluation.trained.items() if key != trained.method}
    return {key: printable(evaluation.method_names.get(key, key)) for key in summary.methods if key not in fewer}


def yaw_name(yaw: float | None, either_side: bool = False) -> str:
    if yaw is None:
        return "All"
    name = degrees(yaw) if yaw == round(yaw) else f"{yaw:+g}°".replace("-", "−")
    return name.replace("+", "±") if either_side else name


def rank_ticks(size: int) -> list[int]:
    """Round ranks for a logarithmic axis that reaches the gallery's size."""
    return [step * 10**power for power in range(7) for step in (1, 2, 5) if step * 10**power <= size]


def percent(rate: float | None, unit: str = "%") -> str:
    """A rate as a percentage, with at least two significant digits so that a small rate does not read as 0."""
    if rate is None:
        return MISSING
    decimals = next((places for places in range(1, 6) if abs(rate) * 100 >= 10 ** (1 - places)), 6) if rate else 1
    return f"{rate * 100:.{decimals}f}{unit}"


def span(low: float | None, high: float | None) -> str:
    """An interval as "low–high" in per cent, with enough decimals to tell its ends apart."""
    if low is None or high is None:
        return MISSING
    ends = [percent(end, "") for end in (low, high)]
    if ends[0] == ends[1] and high - low > 1e-8:
        ends = [f"{100 * end:.{math.ceil(-math.log10(100 * (high - low)))}f}" for end in (low, high)]
    return "–".join(ends)


def signed(rate: float | None) -> str:
    """A difference of rates, in signed percentage points."""
    return MISSING if rate is None else f"{100 * rate:+.1f}".replace("-", "−") if rate else "0"


def with_interval(found: Estimate | None) -> str:
    bounds = f" ({span(found.low, found.high)})" if found and found.low is not None else ""
    return percent(found.value if found else None) + bounds


def group_table(rows: Sequence[GroupRow]) -> list[list[str]]:
    """The headings, and then each row's cells. A measure that no row has is left out."""
    shown = [name for name in _GROUP_MEASURES if any(getattr(row, name) for row in rows)]
    lines = [["Group", "People", "Genuine", "Impostor", *map(_GROUP_MEASURES.__getitem__, shown)]]
    for row in rows:
        counts = (MISSING if count is None else f"{count:,}" for count in (row.people, row.genuine, row.impostor))
        lines.append([printable(row.group), *counts, *(with_interval(getattr(row, name)) for name in shown)])
    return lines


def difference_cells(found: Difference) -> list[str]:
    interval = MISSING if found.low is None else f"{signed(found.low)} to {signed(found.high)}"
    return [yaw_name(found.yaw), signed(found.difference), interval]


def measures(row: Measures, intervals: bool = False) -> dict[str, str]:
    """A row's measures as text, by heading. The EER always has its interval, and the others if `intervals`."""

    def decimal(value: float | None, places: int = 3) -> str:
        return MISSING if value is None else f"{value:.{places}f}"

    def rate(found: Estimate | None) -> str:
        return with_interval(found) if intervals else percent(found.value if found else None)

    auc = decimal(row.auc.value if row.auc else None, 4)
    if intervals and row.auc and row.auc.low is not None:
        auc += f" ({decimal(row.auc.low, 4)}–{decimal(row.auc.high, 4)})"
    accuracy = row.trained and {
        "People": f"{row.trained.people:,}",
        "Accuracy": f"{row.accuracy:.2%}",
        "± s.e.": MISSING if row.standard_error is None else f"{row.standard_error:.2%}",
    }
    return (accuracy or {}) | {
        "EER": percent(row.eer),
        "95% interval": span(row.low, row.high),
        "Threshold": MISSING if row.threshold is None else f"{row.threshold:.4g}".replace("-", "−"),
        "AUC": auc,
        **{f"FRR at {far * 100:g}% FAR": rate(frr) for far, frr in row.frr_at_far.items()},
        **({} if row.yaw is None else {"Rank 1": rate(row.cmc and row.cmc.rank1)}),
        "HTER": percent(row.hter),
        "Cllr": decimal(row.cllr),
        "min Cllr": decimal(row.min_cllr),
        "Genuine": f"{row.genuine:,}",
        "Impostor": f"{row.impostor:,}",
        "Failed": f"{row.failed:,}",
    }


def latex_table(summary: Summary, names: Mapping[str, str], protocol: str) -> str:
    """The EERs as LaTeX, a row per method. Many yaws are split over several tables, so that each fits a page."""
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
