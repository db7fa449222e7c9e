"""A page's headline, with a note under it."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from faceviz.gui import style
from faceviz.gui.widgets.canvas import Canvas, split_top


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
