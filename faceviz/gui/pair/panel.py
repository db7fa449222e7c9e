"""A painted panel that follows the controller."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from faceviz.gui import style
from faceviz.gui.pair.controller import PairController
from faceviz.gui.widgets.canvas import Canvas, split_top

HEADING_HEIGHT = 36


class Panel(Canvas):
    def __init__(self, controller: PairController, description: str) -> None:
        super().__init__(description)
        self.controller = controller
        controller.changed.connect(self.update)

    def heading(self, painter: QPainter, title: str, detail: str, box: QRectF | None = None) -> QRectF:
        """Draw two title lines at the top of the panel, or of a box in it, and return the room under them."""
        box = QRectF(self.rect()) if box is None else box
        first, rest = split_top(box, self.px(17))
        self.text(painter, first, title, size=style.BODY, bold=True)
        self.text(painter, split_top(rest, self.px(15))[0], detail, self.theme.muted)
        return split_top(box, self.px(HEADING_HEIGHT))[1]

    @property
    def body(self) -> QRectF:
        return split_top(QRectF(self.rect()), self.px(HEADING_HEIGHT))[1]
