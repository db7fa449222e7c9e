"""A panel's frame, and how any panel comes to fill its page."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QVBoxLayout, QWidget

from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style

PADDING = 8
_MARGIN = 12


class Card(QFrame):
    """A double click lends its `content` to the page's `Enlargement`."""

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
    """Covers a page with one card's content, until Esc, a double click, or the focus moves to what it covers."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self.card: Card | None = None
        self._page, self._theme = page, LIGHT
        self._frame = Card()
        self._frame.content.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_MARGIN, PADDING, _MARGIN, 0)
        layout.addWidget(self._frame)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()
        page.installEventFilter(self)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme

    def toggle(self, card: Card | None = None) -> None:
        """Without a card, the one that has the focus, or else the one under the pointer."""
        if self.card:
            self.restore()
            return
        cards = [each for each in self._page.findChildren(Card) if each.isVisible()]
        focused = (each for each in cards if each.isAncestorOf(self._page.focusWidget() or self))
        if card := card or next(focused, None) or next((each for each in cards if each.underMouse()), None):
            self.card = card
            self.setGeometry(self._page.rect())
            self.show()
            self.raise_()
            self._move(card.content, self._frame)
            if not card.content.isAncestorOf(self._page.focusWidget() or self):
                self.setFocus()
            QApplication.instance().focusChanged.connect(self._follow_focus)  # type: ignore[union-attr]

    def restore(self) -> None:
        if card := self.card:
            QApplication.instance().focusChanged.disconnect(self._follow_focus)  # type: ignore[union-attr]
            self.card = None
            self._move(card.content, card)
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._page.rect())
        elif event.type() == QEvent.Type.HideToParent:
            self.restore()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.restore()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), style.tinted(self._theme.background))

    def _move(self, content: QWidget, to: Card) -> None:
        focused = self._page.focusWidget()
        to.holder.addWidget(content)
        content.show()
        if focused and content.isAncestorOf(focused):
            focused.setFocus()

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        if new and new is not self._page and self._page.isAncestorOf(new) and not self.isAncestorOf(new):
            self.restore()
