"""Small layouts and widgets that several pages share, and the style sheet of the Study and Search pages."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QActionGroup, QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QLabel, QMenu, QSizePolicy, QVBoxLayout, QWidget

from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.widgets.controls import action, button, label, refill, show_tip


def beside(*widgets: tuple[QWidget, int], gap: int = 16) -> QWidget:
    """A row of widgets, each given with its share of the spare width."""
    return _boxed(QHBoxLayout(), widgets, gap)


def above(*widgets: tuple[QWidget, int], gap: int = 3) -> QWidget:
    """A column of widgets, each given with its share of the spare height."""
    return _boxed(QVBoxLayout(), widgets, gap)


def _boxed(layout: QHBoxLayout | QVBoxLayout, widgets: Sequence[tuple[QWidget, int]], gap: int) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for widget, share in widgets:
        layout.addWidget(widget, share)
    return made


class OneLineLabel(QLabel):
    """One line of plain text, cut short in the middle so that a long name never widens the page."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            words = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
            painter.drawText(self.rect(), self.alignment(), words)


class Number(QDoubleSpinBox):
    """A box for any number, since a seed is too large for QSpinBox. It signals a change only when typing ends."""

    def __init__(self, description: str, least: float, most: float, step: float = 1, decimals: int = 0) -> None:
        super().__init__()
        self.setAccessibleName(description)
        self.setKeyboardTracking(False)
        self.setDecimals(decimals)
        self.setRange(least, most)
        self.setSingleStep(step)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)

    def show_value(self, value: float) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)


class Choice:
    """One of several, as a menu and a button that names what is chosen."""

    def __init__(self, parent: QWidget, title: str, choose: Callable[[str], object]) -> None:
        self._title, self._choose = title, choose
        self._texts: Mapping[str, str] = {}
        self.menu = QMenu(title, parent)
        self.button = button(self.menu, "flat")
        self._group = QActionGroup(self.menu)
        self.options: dict[str, QAction] = {}

    def show_choice(self, texts: Mapping[str, str], chosen: str, short: str) -> None:
        if texts != self._texts:
            for old in self.options.values():
                self._group.removeAction(old)
                old.deleteLater()
            self._texts = texts
            self.options = {
                key: action(self.menu, text.replace("&", "&&"), partial(self._choose, key), checkable=True)
                for key, text in texts.items()
            }
            refill(self.menu, *map(self._group.addAction, self.options.values()))
        self.options[chosen].setChecked(True)
        short = short if len(short) <= 22 else f"{short[:21]}…"
        self.button.setText(f"{self._title}: {short.replace('&', '&&')} ▾")

    def enable(self, why_not: str, tip: str) -> None:
        self.menu.setEnabled(not why_not)
        allow(self.button, why_not, tip)


def allow(widget: QWidget, why_not: str, tip: str = "") -> None:
    widget.setEnabled(not why_not)
    widget.setToolTip(why_not or tip)


def show_tip_at(widget: QWidget, words: str) -> None:
    """Show a tooltip that a click or a key asked for."""
    middle = widget.rect().center()
    show_tip(widget, QHelpEvent(QHelpEvent.Type.ToolTip, middle, widget.mapToGlobal(middle)), words)


def paragraph(text: str = "", role: str = "muted") -> QLabel:
    made = label(text, role)
    made.setWordWrap(True)
    made.setMinimumWidth(1)
    return made


def row(*parts: QWidget | None, spacing: int = 6) -> QWidget:
    """A row of widgets. None adds a stretch."""
    made = QWidget()
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part, int(part.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Ignored))
    return made


def style_sheet(theme: Theme) -> str:
    def px(size: float) -> str:
        return f"{round(size * theme.scale)}px"

    small = f"{theme.text_size(style.SMALL)}px"

    def tint(colour: str, opacity: float) -> str:
        return style.tinted(colour, opacity).name(QColor.NameFormat.HexArgb)

    return f"""
    #large {{ font-size: {px(15)}; font-weight: 600; }}
    #note {{ color: {theme.muted}; }}
    #problem {{ color: {theme.different}; font-size: {small}; }}
    #caution {{ color: {theme.warning}; font-size: {small}; font-weight: 600; }}
    QCheckBox::indicator:unchecked {{ border: 1px solid {tint(theme.muted, 0.6)}; border-radius: 2px; }}
    QCheckBox:disabled {{ color: {tint(theme.muted, 0.55)}; }}
    QToolButton[look="main"], QToolButton[look="step"] {{ font-weight: 600; padding: 3px {px(9)}; }}
    QToolButton[look="main"]:enabled {{ color: {theme.card}; background: {theme.accent}; }}
    QToolButton[look="main"]:enabled:hover {{ background: {tint(theme.accent, 0.85)}; }}
    QToolButton[look="main"]:focus {{ border-color: {theme.text}; }}
    QToolButton[look="main"]:disabled {{ background: {theme.line}; color: {theme.muted}; }}
    QToolButton[look="step"] {{ background: transparent; }}
    QToolButton[look="step"]:checked {{ color: {theme.accent}; background: {theme.card}; border-color: {theme.line}; }}
    QToolButton[look="step"]:hover {{ border-color: {theme.line}; }}
    QToolButton[look="step"]:focus {{ border-color: {theme.accent}; }}
    #sheet {{
        border: none; background: {theme.card}; color: {theme.text}; gridline-color: {theme.card};
        selection-background-color: {theme.accent}; selection-color: {theme.card};
    }}
    #sheet QHeaderView, #sheet QTableCornerButton::section {{ background: {theme.card}; border: none; }}
    #sheet QHeaderView::section {{
        color: {theme.muted}; background: {theme.card}; border: none; padding: 2px; font-size: {small};
    }}
    QListWidget::item {{ padding: 3px; }}
    QListWidget::item:selected {{ color: {theme.card}; background: {theme.accent}; border-radius: 4px; }}
    """
