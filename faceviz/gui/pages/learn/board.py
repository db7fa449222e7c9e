"""A canvas with the strokes that a demo's panels share."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from faceviz.gui import style
from faceviz.gui.widgets.canvas import CENTRE, Canvas, split_top
from faceviz.learn.pictures import SERIES

LINE_HEIGHT, TITLE_HEIGHT = 15, 20

# The series borrow the methods' colours, which every theme keeps apart for colour-blind readers.
_SERIES = dict(zip(SERIES, ("gm", "wiam", "am", "joint_bayes", "wugm", "cross_pose"), strict=True))


class Board(Canvas):
    def colour(self, name: str) -> str:
        return self.theme.methods.get(_SERIES.get(name, name)) or str(getattr(self.theme, name))

    def width_of(self, words: str, size: float = style.SMALL, bold: bool = False) -> float:
        return QFontMetricsF(style.font(self.px(size), bold)).horizontalAdvance(words) + 2

    def titled(self, painter: QPainter, box: QRectF, title: str) -> QRectF:
        """Draw the title at the top of the box, and return the room under it."""
        if not title:
            return box
        self.text(painter, split_top(box, self.px(LINE_HEIGHT))[0], title, size=style.BODY, bold=True, align=CENTRE)
        return self.under_title(box, title)

    def under_title(self, box: QRectF, title: str) -> QRectF:
        return split_top(box, self.px(TITLE_HEIGHT))[1] if title else box
