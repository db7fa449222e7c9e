"""One method's verdict in words, over its distribution strip."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QResizeEvent

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.figures.charts.chart import Chart
from faceviz.figures.pair.score_curves import STRIP_KEY
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.charts.legend import Keyed, draw_legend, legend_rows
from faceviz.gui.charts.view import ChartView
from faceviz.gui.widgets.canvas import DIMMED, RIGHT, Canvas
from faceviz.gui.widgets.controls import show_tip
from faceviz.workflows import wording

_INSET, _LOWEST_STRIP = 7, 14


class ScoreRow(Canvas):
    """A method's name, a verdict line for each probe, and the strip. A chosen row has a bar at its left."""

    fills_card = True
    clicked = Signal()

    def __init__(self, description: str) -> None:
        super().__init__(description)
        self.name, self.colour, self.tip = description, "text", ""
        self.methods: Sequence[MethodScore] = ()
        self.verdicts: list[str] = []
        self.is_chosen = self.lags = False
        self.strip = ChartView(f"{description}: reference scores")
        self.strip.setParent(self)
        self.strip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_scores(
        self,
        name: str,
        colour: str,
        methods: Sequence[MethodScore],
        strip: Chart | None,
        why_not: str = "",
        threshold: float | None = None,
    ) -> None:
        """Show the verdicts and the strip. `why_not` stands in for a missing strip, and a study's `threshold` for
        a missing verdict."""
        self.verdicts = [wording.verdict_label(method) for method in methods]
        if threshold is not None and methods and methods[0].verdict is None:
            self.verdicts[0] = "accepts" if methods[0].score >= threshold else "rejects"
        self.name, self.colour, self.methods = name, colour, methods
        self.setAccessibleDescription(", ".join(self.verdicts))
        self._place_strip()
        self.strip.show_chart(strip, why_not)
        self.update()

    def set_state(self, is_chosen: bool = False, lags: bool = False) -> None:
        if (is_chosen, lags) != (self.is_chosen, self.lags):
            self.is_chosen, self.lags = is_chosen, lags
            self.strip.set_dimmed(lags)
            self.update()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._place_strip()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_strip()

    def draw(self, painter: QPainter) -> None:
        theme, size = self.theme, style.BODY
        if self.is_chosen:
            has_focus = self.parentWidget().hasFocus()  # type: ignore[union-attr]
            painter.fillRect(
                QRectF(0, 1, 3, self.height() - 3), style.tinted(theme.text if has_focus else theme.accent)
            )
        painter.setOpacity(DIMMED if self.lags else 1)
        line = QRectF(_INSET, 0, self.width() - _INSET, self._line)
        self.text(painter, line, self.name, theme.colour(self.colour), size=style.TITLE, bold=True)
        line.adjust(self.width_of(self.name, style.TITLE, True) + self.px(6), 0, 0, 0)
        for number, method in enumerate(self.methods, 1):
            is_sure = method.verdict in ("same", "different")
            verdict = f"{f'{number}: ' * (len(self.methods) > 1)}{self.verdicts[number - 1]}"
            self.text(painter, line, verdict, theme.verdict_colour(method.verdict), size=size, bold=is_sure)
            room, score = line.width() - self.width_of(verdict, size, is_sure) - 8, wording.number(method.score)
            choices = f"{score}, {wording.standing(method)}".rstrip(", "), wording.standing(method), score
            fitting = next((words for words in choices if words and self.width_of(words) <= room), "")
            self.text(painter, line, fitting, theme.muted, align=RIGHT)
            line.translate(0, self._line)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            show_tip(self, event, self.tip)
            return True
        return super().event(event)

    @property
    def _line(self) -> int:
        return math.ceil(1.3 * self.theme.text_size(style.TITLE))

    def _place_strip(self) -> None:
        top = self._line * max(len(self.methods), 1)
        self.strip.setVisible(self.height() - top >= self.px(_LOWEST_STRIP))
        self.strip.setGeometry(_INSET, top, self.width() - _INSET, max(self.height() - top - 2, 1))


class StripKey(Canvas):
    fills_card = True

    def __init__(self) -> None:
        super().__init__("Key to the strips")
        self.layers: Sequence[Keyed] = STRIP_KEY
        self.setToolTip(
            "Scores of reference pairs as far apart in pose. The red bar means different, and the blue bar same"
        )

    def show_layers(self, layers: Sequence[Keyed]) -> None:
        self.layers = layers
        self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.fix_height(math.ceil(self.line_height * len(legend_rows(self, self.layers, self.width()))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_theme(self.theme)

    def draw(self, painter: QPainter) -> None:
        draw_legend(self, painter, QRectF(self.rect()), self.layers)
