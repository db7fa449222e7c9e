"""The selected point's scores: genuine above the line, impostor below, and the errors in red."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from faceviz.gui import style
from faceviz.gui.pages.study.answer import counted
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.axes import Axes, Axis, axes_in, draw_axes, round_ticks, text_width
from faceviz.gui.pages.study.results.state import KINDS, Point, ResultsState
from faceviz.gui.pages.study.results.threshold_plot import ThresholdPlot
from faceviz.gui.widgets.canvas import CENTRE, LEFT, RIGHT

_HANDLE_HEIGHT, _LEAST_TARGET, _DRAG_START, _NAME_WIDTH = 16, 14, 3, 62


class Histograms(ThresholdPlot):
    """A drag from anywhere moves the threshold. A click lists a bar's trials or, beside the bars, that side's."""

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Score histograms")
        self._pressed: QPointF | None = None
        self._dragging = False
        self.setMouseTracking(True)

    def axes(self, point: Point) -> Axes:
        edges, genuine, impostor = point.histogram
        low, high = float(edges[0]), float(edges[-1])
        ticks = round_ticks(low, high, lambda value: f"{value:g}".replace("-", "−"))
        top = 1.15 * max(genuine.max(), impostor.max())
        box = QRectF(self.rect()).adjusted(0, self.px(_HANDLE_HEIGHT - 4), self.px(4), 0)
        return axes_in(self, box, Axis(low, high, ticks), Axis(-top, top))

    def bars(self, point: Point, kind: str) -> dict[int, QRectF]:
        """Of the bins that hold a trial. However few it holds, a bar can be seen."""
        axes, edges = self.axes(point), point.histogram.edges
        middle, bars = axes.y_of(0), {}
        for index, share in enumerate(getattr(point.histogram, kind)):
            if share:
                left, height = axes.x_of(edges[index]), max(middle - axes.y_of(share), self.px(2))
                top = middle - height - 1 if kind == "genuine" else middle + 1
                bars[index] = QRectF(left + 0.5, top, axes.x_of(edges[index + 1]) - left - 1, height)
        return bars

    def draw_point(self, painter: QPainter, point: Point) -> None:
        axes, chosen, theme = self.axes(point), self.state.selection, self.theme
        box, x = axes.box, axes.point(self.state.threshold, 0).x()
        for kind, colour in (("genuine", theme.genuine), ("impostor", theme.impostor)):
            above = kind == "genuine"
            side = QRectF(box.left(), box.top() if above else box.center().y(), box.width(), box.height() / 2)
            if chosen.listing == kind and chosen.bin is None:
                painter.fillRect(side, QColor(theme.well))
            wrong = side.adjusted(0, 0, x - box.right(), 0) if above else side.adjusted(x - box.left(), 0, 0, 0)
            for index, bar in self.bars(point, kind).items():
                if (chosen.listing, chosen.bin) == (kind, index):
                    column = QRectF(bar.left() - 1, side.top(), bar.width() + 2, side.height())
                    painter.fillRect(column, style.tinted(theme.accent, 0.2))
                painter.fillRect(bar, QColor(colour))
                painter.fillRect(bar.intersected(wrong), QColor(theme.different))
            line = QRectF(box.left() + 5, box.top() + 2, box.width() - 10, self.px(15))
            if not above:
                line.moveBottom(box.bottom() - 2)
            # In the corner with the fewest bars, unless the threshold would cross it.
            at_left = x - box.left() > self.px(_NAME_WIDTH) if above else box.right() - x < self.px(_NAME_WIDTH)
            align = LEFT if at_left else RIGHT
            self.text(painter, line, KINDS[kind], theme.same if above else theme.muted, bold=True, align=align)
        draw_axes(self, painter, axes)
        self._draw_threshold(painter, point, box, x)

    def tip_at(self, position: QPointF, point: Point) -> str:
        kind, index = self._target(position, point)
        if kind is None:
            return "Drag the threshold, or use the arrow keys. Home goes back to equal error."
        if index is None:
            return f"Click for all {kind} trials, or drag to move the threshold"
        count = round(getattr(point.histogram, kind)[index] * getattr(point.row, kind))
        return f"Click for {counted(count, f'{kind} trial')}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, position = self.state.point, event.position()
        if point is None:
            return
        if self._pressed is not None:
            self._dragging |= abs(position.x() - self._pressed.x()) >= _DRAG_START
        if self._dragging:
            self.state.set(threshold=self.axes(point).value_at(position.x()))
        near = abs(position.x() - self.axes(point).x_of(self.state.threshold)) < self.px(5)
        slides = self._dragging or near or self._target(position, point)[0] is None
        self.setCursor(Qt.CursorShape.SizeHorCursor if slides else Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (point := self.state.point) and not self._dragging:
            kind, index = self._target(event.position(), point)
            if kind:
                self.state.list_trials(kind, index)
            else:
                self.state.set(threshold=self.axes(point).value_at(event.position().x()))
        self._pressed, self._dragging = None, False

    def _target(self, position: QPointF, point: Point) -> tuple[str | None, int | None]:
        """The side and the bin. Above and below the plot there is neither."""
        box = self.axes(point).box
        if not box.top() <= position.y() <= box.bottom():
            return None, None
        kind = "genuine" if position.y() < box.center().y() else "impostor"
        for index, bar in self.bars(point, kind).items():
            within = abs(position.y() - box.center().y()) <= max(bar.height() + 3, self.px(_LEAST_TARGET))
            if within and bar.left() - 0.5 <= position.x() < bar.right() + 0.5:
                return kind, index
        return kind, None

    def _draw_threshold(self, painter: QPainter, point: Point, box: QRectF, x: float) -> None:
        colour = self.theme.accent if self.hasFocus() else self.theme.text
        label = f"‹ threshold {words.score(self.state.threshold, point)} ›"
        width = text_width(self, label, 10) + self.px(12)
        handle = QRectF(min(max(x - width / 2, 0), self.width() - width), 0, width, self.px(_HANDLE_HEIGHT))
        painter.setPen(self.pen(colour, 1.5))
        painter.drawLine(QPointF(x, handle.bottom()), QPointF(x, box.bottom()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(handle, 5, 5)
        self.text(painter, handle, label, self.theme.card, size=10, align=CENTRE)
