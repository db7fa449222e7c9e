"""Each group's two errors at the selected point, at the threshold that all groups share."""

from faceviz.figures.charts import Axis, Chart, Dots, Layer, Line
from faceviz.figures.report_tables import GROUP_HEADINGS, group_cells
from faceviz.gui.charts.view import Pointer
from faceviz.gui.pages.study.results.panel import ResultsPlot, percent_axis
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.workflows.study.groups import GroupRow
from faceviz.workflows.wording import printable

# Each measure's field, name, colour, marker, and place in its group's line.
_MEASURES = (
    ("far", "false accepts", "different", "D", 0.2),
    ("frr", "false rejects", "same", "o", 0.0),
    ("eer", "own EER", "muted", "s", -0.2),
)
_LONGEST_NAME = 16


class GroupPlot(ResultsPlot):
    why_empty = "Choose a column of the manifest under Grouping, at the left, to see each group's errors."

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Errors by group")
        self._rows: list[GroupRow] = []

    def backdrop_of(self, point: Point) -> Chart | None:
        self._rows = [row for row in point.summary.groups if (row.method, row.yaw) == (point.row.method, point.row.yaw)]
        layers: list[Layer] = []
        highest = 0.0
        for field, name, colour, marker, shift in _MEASURES:
            found = {shift - line: each for line, row in enumerate(self._rows) if (each := getattr(row, field))}
            layers += (Line([each.low, each.high], y, colour, width=1.4) for y, each in found.items() if each.high)
            layers.append(
                Dots([(each.value, y) for y, each in found.items()], colour, name, 4, marker=marker, edge="card")
            )
            highest = max([highest, *(each.high or each.value for each in found.values())])
        names = [
            (-line, f"{printable(row.group)[:_LONGEST_NAME]} ({row.people})") for line, row in enumerate(self._rows)
        ]
        up = Axis(0.5 - len(names), 0.5, ticks=names)
        return Chart("", percent_axis(highest, "at the shared equal-error threshold"), up, layers) if names else None

    def tip_at(self, pointer: Pointer) -> str:
        row = self._rows[min(max(round(-pointer.y), 0), len(self._rows) - 1)]
        return "\n".join(map("{}: {}".format, GROUP_HEADINGS, group_cells(row)))
