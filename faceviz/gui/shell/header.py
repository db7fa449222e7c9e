"""The head of the window: the tabs, and buttons for the entries of the menus that are used most."""

import os
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QTabBar, QToolButton, QWidget

from faceviz.figures.theme import Theme
from faceviz.gui.page import Page
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.page import PairPage
from faceviz.gui.shell.menus import Menus
from faceviz.gui.widgets.controls import button, label
from faceviz.storage.downloads.catalogue import DOWNLOADS

_SPACING, _MARGINS, _AROUND_TABS = 6, (14, 12), (12, 18)


class Header(QFrame):
    def __init__(self, menus: Menus, commands: PairActions, downloads: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("header")
        self._choices = menus.always.pages
        self.tabs = self._build_tabs()
        self._fixed = label("faceviz", "brand"), self.tabs
        self._examples = button(menus.examples, "flat")
        # The projector theme offers these as plain buttons, in place of the Examples menu.
        self._plain_examples = [button(each) for each in (commands.genuine, commands.impostor, commands.stranger)]
        self._offers = {key: button(download, "offer") for key, download in downloads.items() if key != "network"}
        self._page_buttons: list[QToolButton] = []
        self._page_button_row = QHBoxLayout()
        self._undo, self._present = button(commands.undo, "flat"), button(menus.always.present, "flat")
        self._extras = [button(source, "flat") for source in (menus.exports, menus.always.models)]
        self._to_lesson = button(commands.to_lesson, "offer")
        right = self._to_lesson, *self._plain_examples, self._undo, self._examples, *self._extras
        self._optional: list[QWidget] = [*self._offers.values(), *right, self._present]

        layout = QHBoxLayout(self)
        layout.setContentsMargins(_MARGINS[0], 0, _MARGINS[1], 0)
        layout.setSpacing(_SPACING)
        layout.addStrut(38)
        layout.addWidget(self._fixed[0])
        layout.addSpacing(_AROUND_TABS[0])
        layout.addWidget(self.tabs, 0, Qt.AlignmentFlag.AlignBottom)
        layout.addSpacing(_AROUND_TABS[1])
        for widget in self._offers.values():
            layout.addWidget(widget)
        layout.addStretch()
        for widget in right:
            layout.addWidget(widget)
        layout.addLayout(self._page_button_row)
        layout.addWidget(self._present)

    def add_buttons_of(self, page: Page) -> None:
        for offered in _offered_by(page):
            made = button(offered, "flat")
            self._page_buttons.append(made)
            self._optional.append(made)
            self._page_button_row.addWidget(made)

    def follow(self, page: Page, theme: Theme, width: int) -> None:
        """Show the page's tab and the buttons that fit. Those that do not are still in the menus."""
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex([choice.isChecked() for choice in self._choices].index(True))
        wanted = self._wanted(page, theme)
        kept = [*self._fixed, *wanted]
        while wanted and self._width_of(kept) > width:
            kept.remove(wanted.pop())
        for widget in self._optional:
            widget.setVisible(widget in kept)

    def _wanted(self, page: Page, theme: Theme) -> list[QWidget]:
        """The optional widgets for this page, the most useful first."""
        has_pair, is_slide, plain = isinstance(page, PairPage), page.fills_presentation, theme.hides_settings
        own = [made for made in self._page_buttons if made.defaultAction() in _offered_by(page)]
        # On a page without a pair, real faces would change nothing.
        helps = {"london": has_pair, "detector": not os.environ.get("FACEVIZ_DETECTOR")}
        offers = [offer for key, offer in self._offers.items() if helps[key] and not DOWNLOADS[key].is_installed]
        groups: list[tuple[bool, Sequence[QWidget]]] = [
            (has_pair and self._to_lesson.defaultAction().isVisible(), [self._to_lesson]),
            (True, [self._present, *own]),
            (has_pair, self._plain_examples if plain else [self._examples, self._undo]),
            (not plain, offers),
            (not (plain or is_slide or has_pair), self._extras),
        ]
        return [widget for shows, widgets in groups if shows for widget in widgets]

    def _width_of(self, widgets: Sequence[QWidget]) -> int:
        return sum(widget.sizeHint().width() + _SPACING for widget in widgets) + sum((*_MARGINS, *_AROUND_TABS))

    def _build_tabs(self) -> QTabBar:
        tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        tabs.setAccessibleName("Pages")
        tabs.setElideMode(Qt.TextElideMode.ElideNone)
        for choice in self._choices:
            tabs.setTabToolTip(tabs.addTab(choice.text()), choice.toolTip())
        tabs.currentChanged.connect(lambda index: self._choices[index].trigger())
        return tabs


def _offered_by(page: Page) -> list[QAction]:
    return [*page.entries.header, *([page.display.details_toggle] if isinstance(page, PairPage) else [])]
