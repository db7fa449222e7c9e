"""A panel's heading, and a page's headline."""

import math
from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QHBoxLayout, QToolButton

from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.widgets.canvas import Canvas, split_top
from faceviz.gui.widgets.controls import button


class Heading(Canvas):
    fills_card = True

    def __init__(self, title: str = "", subtitle: str = "") -> None:
        super().__init__(title)
        self.title, self.subtitle = title, subtitle
        self._has_subtitle = True
        self._buttons: list[QToolButton] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(2)
        self._row.addStretch()
        self.set_theme(self.theme)

    def add_button(self, source: QAction, look: str = "small") -> QToolButton:
        self._buttons.append(button(source, look))
        self._row.addWidget(self._buttons[-1], 0, Qt.AlignmentFlag.AlignTop)
        return self._buttons[-1]

    def show_words(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != (self.title, self.subtitle):
            self.title, self.subtitle = title, subtitle
            self.setAccessibleName(f"{title} {subtitle}".strip())
            self.update()

    def set_subtitle_visible(self, visible: bool) -> None:
        if visible != self._has_subtitle:
            self._has_subtitle = visible
            self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.fix_height(self._title_height + math.ceil(self.line_height) * self._has_subtitle)
        for each in self._buttons:
            each.setFixedHeight(self._title_height)

    def draw(self, painter: QPainter) -> None:
        first, second = split_top(QRectF(self.rect()), self._title_height)
        first.setRight(min((each.x() - 3 for each in self._buttons if each.isVisible()), default=first.right()))
        self.text(painter, first, self.title, size=style.TITLE, bold=True)
        if self._has_subtitle:
            self.text(painter, second, self.subtitle, self.theme.muted)

    @property
    def _title_height(self) -> int:
        return math.ceil(1.4 * self.theme.text_size(style.TITLE))


class Headline(Canvas):
    def __init__(self, words: Callable[[], tuple[str, str]]) -> None:
        super().__init__("Answer")
        self.words = words

    def refresh(self) -> None:
        self.setAccessibleDescription(" ".join(self.words()))
        self.update()

    def draw(self, painter: QPainter) -> None:
        headline, note = self.words()
        first, second = split_top(QRectF(self.rect()).adjusted(2, 0, 0, 0), self.px(30))
        self.text(painter, first, headline, size=style.HEADLINE, bold=True)
        top_left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        self.text(painter, second, note, self.theme.muted, size=style.BODY, align=top_left, wrap=True)
