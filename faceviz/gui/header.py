"""The head of the window: the tabs, and buttons for the entries of the menus that are used most."""

import os
from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QTabBar, QToolButton

from faceviz.figures.theme import Theme
from faceviz.gui.menus import Menus
from faceviz.gui.page import Page
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.page import PairPage
from faceviz.gui.widgets.controls import button, label
from faceviz.storage.catalogue import DOWNLOADS


class Header(QFrame):
    def __init__(self, menus: Menus, commands: PairActions, downloads: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("header")
        self._choices = menus.always.pages
        self.tabs = self._build_tabs()
        examples = label("Examples", "muted"), button(commands.genuine), button(commands.impostor)
        undo = button(commands.undo, "flat")
        self._for_pair = *examples, undo
        self._offers = {key: button(download, "offer") for key, download in downloads.items()}
        self._page_buttons: list[QToolButton] = []
        self._page_button_row = QHBoxLayout()
        self._extras = [button(source, "flat") for source in (menus.exports, menus.always.models)]
        self._present = button(menus.always.present, "flat")

        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 0, 12, 0)
        layout.setSpacing(6)
        layout.addStrut(38)
        layout.addWidget(label("faceviz", "brand"))
        layout.addSpacing(12)
        layout.addWidget(self.tabs, 0, Qt.AlignmentFlag.AlignBottom)
        layout.addSpacing(18)
        for widget in (*examples, *self._offers.values()):
            layout.addWidget(widget)
        layout.addStretch()
        # A page's own buttons come first, so that the others stay put when the page changes.
        layout.addLayout(self._page_button_row)
        for widget in (undo, *self._extras, button(menus.themes, "flat"), self._present):
            layout.addWidget(widget)

    def add_buttons_of(self, page: Page) -> None:
        for offered in (*page.entries.header, *page.entries.header_if_room):
            made = button(offered, "flat")
            self._page_buttons.append(made)
            self._page_button_row.addWidget(made)

    def follow(self, page: Page, theme: Theme, width: int) -> None:
        """Where room is short, the buttons that go are still in the menus."""
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex([choice.isChecked() for choice in self._choices].index(True))
        roomy, has_pair = not theme.hides_settings and width >= 1100, isinstance(page, PairPage)
        self._present.setVisible(page.fills_presentation or self._present.isChecked() or width >= 1400)
        for part in self._for_pair:
            part.setVisible(has_pair)
        for widget in self._extras:
            widget.setVisible(roomy and not page.fills_presentation)
        for widget in self._page_buttons:
            offered = widget.defaultAction()
            widget.setVisible(offered in page.entries.header or (roomy and offered in page.entries.header_if_room))
        for key, offer in self._offers.items():
            # On a page without a pair, real faces would change nothing.
            overruled = bool(os.environ.get("FACEVIZ_DETECTOR")) if key == "detector" else not has_pair
            offer.setVisible(not (DOWNLOADS[key].is_installed or overruled or theme.hides_settings) and width >= 900)

    def _build_tabs(self) -> QTabBar:
        tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        tabs.setAccessibleName("Pages")
        tabs.setElideMode(Qt.TextElideMode.ElideNone)
        for choice in self._choices:
            tabs.setTabToolTip(tabs.addTab(choice.text()), choice.toolTip())
        tabs.currentChanged.connect(lambda index: self._choices[index].trigger())
        return tabs
