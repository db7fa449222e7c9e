"""A panel's frame, and how any panel comes to fill its page."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

PADDING = 8
_MARGIN = 12


class Card(QFrame):
    """A panel's frame. A double click moves its `content` into the page's `Enlargement`."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        self.content = QWidget()
        self.column = QVBoxLayout(self.content)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(6)
        for widget in widgets:
            self.column.addWidget(widget)
        self.holder = QVBoxLayout(self)
        self.holder.setContentsMargins(*[PADDING - 1] * 4)
        self.holder.addWidget(self.content)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        page = self.parentWidget()
        while page and not hasattr(page, "enlargement"):
            page = page.parentWidget()
        if page:
            page.enlargement.toggle(self)  # type: ignore[attr-defined]


class Enlargement(QWidget):
    """Shows one card's content in place of a page's `body`, until Esc or a double click."""

    def __init__(self, page: QWidget, body: QWidget) -> None:
        super().__init__(page)
        self.card: Card | None = None
        self._body, self._frame = body, Card()
        self._frame.content.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_MARGIN, PADDING, _MARGIN, 0)
        layout.addWidget(self._frame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()

    def toggle(self, card: Card | None = None) -> None:
        """Enlarge a card, or go back. By default it is the card with the focus, or else the one under the pointer."""
        if self.card:
            self.restore()
            return
        cards = [each for each in self._body.findChildren(Card) if each.isVisible()]
        focused = (each for each in cards if each.isAncestorOf(self.window().focusWidget() or self))
        if card := card or next(focused, None) or next((each for each in cards if each.underMouse()), None):
            self.card = card
            self._swap(card.content, self._frame, self, self._body)

    def restore(self) -> None:
        if card := self.card:
            self.card = None
            self._swap(card.content, card, self._body, self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.restore()
        else:
            super().keyPressEvent(event)

    def _swap(self, content: QWidget, frame: Card, shown: QWidget, hidden: QWidget) -> None:
        """Move the content to the frame. The focus stays in it, or else goes where Esc will be heard."""
        focused = self.window().focusWidget()
        keeps_focus = focused and content.isAncestorOf(focused)
        self.parentWidget().setFocusProxy(self if self.card else None)  # type: ignore[union-attr,arg-type]
        hidden.hide()
        frame.holder.addWidget(content)
        for widget in (content, shown):
            widget.show()
        if shown.isVisible():
            (focused if focused and keeps_focus else shown).setFocus()
