"""The base of this page's panels, and the parts that they share."""

from collections.abc import Sequence
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.figures.charts.chart import Chart
from faceviz.figures.theme import Mark, Theme, mark_of
from faceviz.gui import style
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.pair.panel import WAITING, Panel
from faceviz.gui.widgets.canvas import Canvas
from faceviz.gui.widgets.heading import Heading

Score = TypeVar("Score", bound=ExplainedScore)


class ScorePanel(Panel, Generic[Score]):
    """A panel whose `body` a subclass fills in `show_score`. Without a score, a placeholder takes its place."""

    follows_drags = False

    def __init__(self, state: JointState, title: str) -> None:
        super().__init__(state.controller, title)
        self.state = state
        self._placeholder = ChartView(title)
        self._body = QWidget()
        self.heading = Heading(title)
        state.view_changed.connect(self.follow)

    def lay_out(self, body: QWidget, has_heading: bool = True) -> None:
        """Stack the heading and the body. Without `has_heading`, the body has headings of its own."""
        self._body = body
        self.stack(*[(self.heading, 0)] * has_heading, (body, 1), (self._placeholder, 1))
        self._placeholder.hide()

    @property
    def mark(self) -> Mark:
        return mark_of(self.theme, self.controller.mapped_method)

    def shows(self) -> object:
        return self.state.explained, self.controller.comparison is None, self.state.shown

    def score(self) -> Score | None:
        return cast(Score, self.state.explained)

    def show_score(self, score: Score) -> None:
        raise NotImplementedError

    def why_not(self, score: Score) -> str:
        return ""

    def refresh(self) -> None:
        score = self.score()
        why_not = self.why_not(score) if score else "Not in this model." if self.controller.comparison else WAITING
        self._body.setVisible(not why_not)
        self._placeholder.setVisible(bool(why_not))
        if score and not why_not:
            self.show_score(score)
        else:
            self.heading.show_words(self.accessibleName())
            self._placeholder.show_chart(None, why_not)


class JointPanel(ScorePanel[JointScore]):
    """One of the panels in Details, which only a Joint Bayesian score has."""

    def score(self) -> JointScore | None:
        return self.state.joint


class ChartRow(Canvas):
    """Charts side by side, equally wide."""

    def __init__(self, description: str) -> None:
        super().__init__(description)
        self.views: list[ChartView] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)

    def show_charts(self, charts: Sequence[Chart]) -> None:
        while len(self.views) < len(charts):
            self.views.append(ChartView(self.accessibleName()))
            self.views[-1].set_theme(self.theme)
            self._row.addWidget(self.views[-1], 1)
        for place, view in enumerate(self.views):
            view.setVisible(place < len(charts))
            view.show_chart(charts[place] if place < len(charts) else None)

    def draw(self, painter: QPainter) -> None: ...


class Paragraph(Canvas):
    """Wrapped words, as tall as they need to be."""

    fills_card = True

    def __init__(self, description: str, size: int = style.BODY, colour: str = "text") -> None:
        super().__init__(description)
        self.words, self._size, self._colour = "", size, colour

    def show_words(self, words: str) -> None:
        if words != self.words:
            self.words = words
            self.setAccessibleDescription(words)
            self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        metrics = QFontMetricsF(style.font(self._pixels))
        needed = metrics.boundingRect(QRectF(0, 0, self.width(), 0), Qt.TextFlag.TextWordWrap, self.words)
        self.fix_height(needed.height() + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_theme(self.theme)

    def draw(self, painter: QPainter) -> None:
        colour = self.theme.colour(self._colour)
        self.text(painter, QRectF(self.rect()), self.words, colour, size=self._pixels / self.theme.scale, wrap=True)

    @property
    def _pixels(self) -> int:
        """The text's size. A projector's smallest is large already, and the room is the pictures'."""
        return self.theme.smallest_text if self.theme.hides_settings else self.theme.text_size(self._size)
