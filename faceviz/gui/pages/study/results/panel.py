"""The bases of the panels that follow the selection: one for charts, and one for painted words."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QPainter

from faceviz.figures.charts.chart import Axis, Chart, Layer
from faceviz.figures.theme import Theme
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.widgets.canvas import Canvas
from faceviz.gui.widgets.controls import show_tip

_REBUILT_ON = QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.FocusIn, QEvent.Type.FocusOut


class ResultsPlot(ChartView):
    """A chart in two parts: a backdrop that is kept while the point stays, and marks that follow every change.

    A hidden plot catches up when it is shown. `why_empty` stands in for a point that has no chart.
    """

    why_empty = ""

    def __init__(self, state: ResultsState, description: str) -> None:
        super().__init__(description)
        self.state = state
        self._backdrop: Chart | None = None
        self._backdrop_key: object = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        state.changed.connect(self.refresh)

    @property
    def cursor_colour(self) -> str:
        """What the keys would move takes the accent while the plot has the focus."""
        return "accent" if self.hasFocus() else "text"

    def backdrop_of(self, point: Point) -> Chart | None:
        raise NotImplementedError

    def marks_of(self, point: Point, backdrop: Chart) -> list[Layer]:
        return []

    def refresh(self) -> None:
        point, chosen = self.state.point, self.state.selection
        if point and not self.isVisible():
            return
        if (key := (point, chosen.plot, self.state.hidden, self.theme, self.size())) != self._backdrop_key:
            self._backdrop_key, self._backdrop = key, self.backdrop_of(point) if point else None
        if point and (backdrop := self._backdrop):
            self.show_chart(replace(backdrop, layers=(*backdrop.layers, *self.marks_of(point, backdrop))))
        else:
            self.show_chart(None, self.why_empty if point else "There is nothing to plot.")

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.refresh()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in _REBUILT_ON:
            self.refresh()
        return handled


class ResultsPanel(Canvas):
    def __init__(self, state: ResultsState, description: str) -> None:
        super().__init__(description)
        self.state = state
        state.changed.connect(self.update)

    def draw_point(self, painter: QPainter, point: Point) -> None:
        raise NotImplementedError

    def tip_at(self, position: QPointF, point: Point) -> str:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        if self.state.point:
            self.draw_point(painter, self.state.point)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.state.point:
            show_tip(self, event, self.tip_at(QPointF(event.pos()), self.state.point))
            return True
        return super().event(event)


def percent_axis(highest: float, label: str = "") -> Axis:
    """The axis reaches a little past both ends, so that a marker on either stays whole."""
    highest = max(highest, 0.01)
    return Axis(-0.03 * highest, 1.04 * highest, label, word=_tick_label, grid=True)


def _tick_label(rate: float) -> str:
    return f"{round(100 * rate, 6) + 0:g}%"
