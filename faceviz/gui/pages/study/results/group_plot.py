"""Each group's two errors at the selected point: at the threshold that all share, or by a finished model's verdict."""

from faceviz.figures.charts import Axis, Chart, Dots, Layer, Line
from faceviz.figures.report_tables import group_table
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
# In their place, for a finished model.
_VERDICT_MEASURES = (
    ("impostor_same", "impostors called same", "different", "D", 0.12),
    ("genuine_same", "genuine pairs called same", "same", "o", -0.12),
)
_LONGEST_NAME = 16


class GroupPlot(ResultsPlot):
    why_empty = "Choose a column of the manifest under Grouping, at the left, to see each group's errors."

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Errors by group")
        self._rows: list[GroupRow] = []

    def backdrop_of(self, point: Point) -> Chart | None:
        self._rows = [row for row in point.summary.groups if (row.method, row.yaw) == (point.row.method, point.row.yaw)]
        is_audit = any(row.genuine_same or row.impostor_same for row in self._rows)
        layers: list[Layer] = []
        highest = 0.0
        for field, name, colour, marker, shift in _VERDICT_MEASURES if is_audit else _MEASURES:
            found = {shift - line: each for line, row in enumerate(self._rows) if (each := getattr(row, field))}
            layers += (Line([each.low, each.high], y, colour, width=1.4) for y, each in found.items() if each.high)
            layers.append(
                Dots([(each.value, y) for y, each in found.items()], colour, name, 4, marker=marker, edge="card")
            )
            highest = max([highest, *(each.high or each.value for each in found.values())])
        sizes = (f" ({row.people})" if row.people else "" for row in self._rows)
        names = [printable(row.group)[:_LONGEST_NAME] + size for row, size in zip(self._rows, sizes, strict=True)]
        up = Axis(0.5 - len(names), 0.5, ticks=[(-line, name) for line, name in enumerate(names)])
        across = percent_axis(highest, "by its verdict" if is_audit else "at the shared equal-error threshold")
        return Chart("", across, up, layers) if names else None

    def tip_at(self, pointer: Pointer) -> str:
        row = self._rows[min(max(round(-pointer.y), 0), len(self._rows) - 1)]
        return "\n".join(map("{}: {}".format, *group_table([row])))
