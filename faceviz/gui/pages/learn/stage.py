"""A step's picture: a view for each of its charts and tables, and the keyboard's way to their knobs."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QResizeEvent

from faceviz.figures.charts.chart import Chart
from faceviz.figures.pair.score_curves import STRIP_KEY
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.charts.legend import legend_rows
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pages.learn.knobs import Knob, KnobView
from faceviz.gui.pages.learn.table_view import TableView
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, Canvas
from faceviz.learn.pictures import Table
from faceviz.learn.placement import Box, Ruler, placed

View = TypeVar("View", bound=Canvas)


class Stage(Canvas):
    """The picture's views, which are made as needed and then kept from frame to frame and from step to step."""

    fills_card = True

    def __init__(self, controller: LearnController) -> None:
        super().__init__("The step's picture. Tab picks a handle, and the arrows move it.")
        self._controller = controller
        self.views: list[KnobView] = []
        self._table_views: list[TableView] = []
        self._chosen: int | None = None
        self._is_empty = True
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        controller.frame_changed.connect(self._show_picture)
        controller.step_changed.connect(self._let_go)

    def knobs(self) -> list[Knob]:
        """The knobs that can be moved."""
        return [knob for view in self.views for knob in view.knobs]

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for view in (*self.views, *self._table_views):
            view.set_theme(theme)
        self._show_picture()

    def draw(self, painter: QPainter) -> None:
        if self._controller.frame is None and not self._controller.error:
            self.text(painter, QRectF(self.rect()), "Working it out…", self.theme.muted, size=style.BODY, align=CENTRE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_picture()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        knobs = self.knobs()
        if event.key() not in ARROWS or not knobs:
            super().keyPressEvent(event)
            return
        knob, (across, down) = knobs[min(self._chosen or 0, len(knobs) - 1)], ARROWS[event.key()]
        stops = 5 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        self._choose(knob)
        knob.view.nudge(knob, 0 if across else 1, stops * (across or -down))

    def focusNextPrevChild(self, onwards: bool) -> bool:
        """Tab visits each handle before it leaves."""
        chosen = (-1 if self._chosen is None else self._chosen) + (1 if onwards else -1)
        self._chosen = chosen if 0 <= chosen < len(self.knobs()) else None
        self._ring_chosen()
        return self._chosen is not None or super().focusNextPrevChild(onwards)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._ring_chosen()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._ring_chosen()

    def _show_picture(self) -> None:
        frame, room = self._controller.frame, Box(self.px(3), 1, self.width() - self.px(6), self.height() - 2)
        ruler = Ruler(self.theme, self.px(1), self.line_height, lambda width: len(legend_rows(self, STRIP_KEY, width)))
        parts = [(part, QRectF(*box)) for part, box in placed(ruler, frame.outcome.picture, room)] if frame else []
        charts = [(part, box) for part, box in parts if isinstance(part, Chart)]
        tables = [(part, box) for part, box in parts if isinstance(part, Table)]
        self._arrange(self.views, self._new_chart_view, [box for _, box in charts])
        self._arrange(self._table_views, TableView, [box for _, box in tables])
        for view, (chart, _) in zip(self.views, charts, strict=False):
            view.show_with_knobs(chart)
        for table_view, (table, _) in zip(self._table_views, tables, strict=False):
            table_view.show_table(table)
        self._ring_chosen()
        if self._is_empty or not parts:
            self.update()
        self._is_empty = not parts

    def _arrange(self, views: list[View], make: Callable[[], View], boxes: list[QRectF]) -> None:
        """Put a view in each box, and drop the rest."""
        while len(views) < len(boxes):
            views.append(make())
            views[-1].setParent(self)
            views[-1].set_theme(self.theme)
        while len(views) > len(boxes):
            views[-1].hide()
            views.pop().deleteLater()
        for view, box in zip(views, boxes, strict=True):
            view.setGeometry(box.toRect())
            view.show()

    def _new_chart_view(self) -> KnobView:
        view = KnobView(self._controller)
        view.grabbed.connect(self._choose)
        return view

    def _choose(self, knob: Knob) -> None:
        self._chosen = self.knobs().index(knob)
        self._ring_chosen()

    def _ring_chosen(self) -> None:
        chosen = next((knob for at, knob in enumerate(self.knobs()) if at == self._chosen and self.hasFocus()), None)
        for view in self.views:
            view.ring(chosen)

    def _let_go(self) -> None:
        self._chosen = None
        for view in self.views:
            view.on_release()
