"""One figure for a paper or a slide, at its true size, with its numbers in a table beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from faceviz.errors import InputError
from faceviz.figures.report.tables import method_names
from faceviz.storage.outputs import FileSet, Output, writing
from faceviz.storage.tables.records import write_table

if TYPE_CHECKING:
    from faceviz.figures.charts.saving import PrintFigure
    from faceviz.workflows.study.analyse.summary import Measures, Summary
    from faceviz.workflows.study.results import Evaluation


class Width(NamedTuple):
    """A size of figure. A column's height follows its content. `points` is the label size; ticks are 7/8 of it."""

    title: str
    inches: tuple[float, float]
    points: float


WIDTHS = {
    "column": Width("One column", (3.4, 3.4), 8),
    "page": Width("Two columns", (7.0, 3.0), 9),
    "slide": Width("Slide", (40 / 3, 7.5), 21),
}
KINDS = {"eer": "EER against yaw", "det": "DET curve", "roc": "ROC curve", "cmc": "CMC curve"}
_COLUMNS = {
    "eer": ("eer", "low", "high", "genuine", "impostor"),
    "det": ("threshold", "far", "frr"),
    "roc": ("threshold", "far", "frr"),
    "cmc": ("rank", "identified"),
}


@dataclass(frozen=True, eq=False)
class PaperFigure:
    """One plot of all the summary's methods, to draw or write. Every `kind` but `eer` shows one `yaw`."""

    evaluation: "Evaluation"
    summary: "Summary"
    kind: str = "eer"
    width: str = "column"
    yaw: float | None = None

    @property
    def rows(self) -> "Sequence[Measures]":
        names, is_whole = method_names(self.evaluation, self.summary), self.kind == "eer"
        rows = [row for row in self.summary.rows if row.method in names and (is_whole or row.yaw == self.yaw)]
        return [row for row in rows if (row.cmc if self.kind == "cmc" else not row.is_gap)]

    def drawn(self) -> "PrintFigure":
        from matplotlib import rcParams

        from faceviz.figures.charts.saving import print_figure
        from faceviz.figures.study import error_curves

        rows, width = self.rows, WIDTHS[self.width]
        if not rows or (self.kind == "eer" and rows[0].yaw is None):
            raise InputError(f"{KINDS[self.kind]}: there are no trials to draw. Choose other methods or another plot.")
        names = method_names(self.evaluation, self.summary)
        names = {row.method: names[row.method] for row in rows}
        with print_figure(width.inches) as figure:
            rcParams["font.size"] = width.points  # Until the figure is drawn.
            if self.kind == "eer":
                error_curves.draw_eer(figure, self.summary, names)
            else:
                getattr(error_curves, f"draw_{self.kind}")(figure, rows, names)
        return figure

    def write(self, path: Path) -> None:
        from faceviz.figures.charts.saving import save_figure

        with writing(figure_files(path), self.evaluation.study.inputs()):
            save_figure(path, self.drawn())
            write_table(numbers_path(path), ["series", "yaw", *_COLUMNS[self.kind]], list(self._numbers()))

    def _numbers(self) -> Iterator[list[object]]:
        for row in self.rows:
            lead = [self.evaluation.method_names[row.method], row.yaw]
            if self.kind == "eer":
                yield [*lead, *(getattr(row, name) for name in _COLUMNS["eer"])]
            elif self.kind == "cmc" and row.cmc:
                yield from ([*lead, *point] for point in enumerate(row.cmc.rates.tolist(), 1))
            elif row.roc:
                yield from ([*lead, *point] for point in zip(*(each.tolist() for each in row.roc.curve()), strict=True))


def figure_files(figure: Path) -> list[Output]:
    return [figure, FileSet("figure", figure.parent, (numbers_path(figure).name,))]


def numbers_path(figure: Path) -> Path:
    """The path of a figure's table, such as det.pdf.csv. The double suffix avoids the user's own tables."""
    return figure.with_name(f"{figure.name}.csv")
