"""Figures of an evaluation on pairs."""

import itertools
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from faceviz.storage.atomic import replacing
from faceviz.workflows.evaluate_pairs import PairResult

# Told apart by dash and marker too, so that they read in grey.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777", "#882255")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^v<>Px"


def save_pair_figures(folder: Path, results: list[PairResult]) -> None:
    """ROC curves at the most training people; and accuracy against their number, if that varies."""
    with matplotlib.rc_context(
        {"font.size": 8, "pdf.fonttype": 42, "axes.spines.top": False, "axes.spines.right": False}
    ):
        most = max(result.people for result in results)
        figures = {"roc": _roc([result for result in results if result.people == most])}
        if any(result.people != most for result in results):
            figures["people"] = _against_people(results)
        for (name, figure), suffix in itertools.product(figures.items(), ("pdf", "svg")):
            with replacing(folder / f"{name}.{suffix}") as temporary:
                figure.savefig(temporary)


def _roc(results: list[PairResult]) -> Figure:
    figure = Figure((3.5, 3.3), layout="constrained")
    axes = figure.add_subplot(xlabel="false accept rate", ylabel="true accept rate", xlim=(0, 1), ylim=(0, 1.005))
    for result, colour, dash in zip(results, itertools.cycle(_COLOURS), itertools.cycle(_DASHES)):
        genuine, impostor = result.outcome.genuine, result.outcome.impostor
        far, accepted, _ = roc_curve(np.repeat([1, 0], [len(genuine), len(impostor)]), np.append(genuine, impostor))
        axes.plot(far, accepted, dash, color=colour, lw=1, label=f"{result.method}  {result.outcome.accuracy:.1%}")
    axes.legend(frameon=False, fontsize=7, loc="lower right")
    return figure


def _against_people(results: list[PairResult]) -> Figure:
    figure = Figure((3.5, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="training people", ylabel="accuracy (%)")
    for method, colour, marker in zip(dict.fromkeys(r.method for r in results), _COLOURS, _MARKERS, strict=False):
        people, accuracies = zip(
            *((r.people, 100 * r.outcome.accuracy) for r in results if r.method == method), strict=True
        )
        axes.plot(people, accuracies, color=colour, marker=marker, ms=3.5, lw=1, label=method)
    figure.legend(frameon=False, fontsize=7, loc="outside lower center", ncols=3, columnspacing=0.8, handlelength=1.4)
    return figure
