"""A panel that follows the pair. While it is hidden it does no work."""

from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from faceviz.figures.theme import Theme
from faceviz.gui.pair.controller import PairController
from faceviz.gui.widgets.canvas import Canvas

WAITING = "Appears once both faces have their five points."


class Panel(Canvas):
    """A panel whose subclass paints in `draw`, or stacks widgets with `stack` and fills them in `refresh`."""

    fills_card = True
    follows_drags = True  # One that does not is dimmed until the drag pauses, which leaves the time to the maps.
    drag_stride = 1  # It follows every nth score of a drag. Figures cannot be read at the maps' pace.

    def __init__(self, controller: PairController, description: str) -> None:
        super().__init__(description)
        self.controller = controller
        self._shown: object = None
        self._was_dimmed, self._drag_scores = False, 0
        controller.changed.connect(self.follow)

    def shows(self) -> object:
        """All that the panel draws from. An edit that leaves this alone refreshes nothing."""
        controller = self.controller
        return controller.scores, controller.spreads, controller.mapped_method

    def refresh(self) -> None:
        self.update()

    def draw(self, painter: QPainter) -> None: ...

    def stack(self, *widgets: tuple[QWidget, int]) -> QVBoxLayout:
        """Stack the widgets from the top down, each with its share of the spare height."""
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        for widget, share in widgets:
            column.addWidget(widget, share)
        return column

    @property
    def is_dimmed(self) -> bool:
        return self.controller.is_hasty and not self.follows_drags

    def follow(self) -> None:
        if not self.isVisible():
            return
        if self.is_dimmed != self._was_dimmed:
            self._was_dimmed = self.is_dimmed
            self.update()
            for part in self.findChildren(Canvas):
                part.set_dimmed(self._was_dimmed)
        if not self._was_dimmed and (shown := (self.shows(), self.theme)) != self._shown:
            self._shown = shown
            self._drag_scores = self._drag_scores + 1 if self.controller.is_hasty else 0
            if max(self._drag_scores - 1, 0) % self.drag_stride == 0:
                self.refresh()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.follow()

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()
