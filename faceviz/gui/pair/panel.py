"""A painted panel that follows the controller."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from faceviz.gui import style
from faceviz.gui.pair.controller import PairController
from faceviz.gui.widgets.canvas import Canvas, split_top

HEADING_HEIGHT = 36


class Panel(Canvas):
    follows_drags = True  # One that does not is dimmed until the drag pauses, which leaves the time to the maps.

    def __init__(self, controller: PairController, description: str) -> None:
        super().__init__(description)
        self.controller = controller
        self._shown: object = None
        controller.changed.connect(self.follow)

    def shows(self) -> object:
        """All that it draws from the controller. An edit that leaves this alone repaints nothing."""
        controller = self.controller
        return controller.comparison, controller.other_wiam, controller.spreads, controller.joint_method

    @property
    def is_dimmed(self) -> bool:
        return self.controller.is_hasty and not self.follows_drags

    def follow(self) -> None:
        if (shown := "resting" if self.is_dimmed else self.shows()) != self._shown:
            self._shown = shown
            self.update()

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
