"""The main window: menus, the header, the pages and the footer."""

import os
import pkgutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QScrollArea,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from faceviz.figures.theme import THEMES, Theme
from faceviz.gui import style
from faceviz.gui.footer import Footer
from faceviz.gui.guide import show_about, show_guide
from faceviz.gui.jobs import Jobs
from faceviz.gui.model_menu import ModelMenu
from faceviz.gui.page import Desk, Page
from faceviz.gui.page_registry import PAGES
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.transfers import Transfers
from faceviz.gui.presentation import Presentation
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, button, enable, fill, label, refill
from faceviz.gui.workspace.actions import WorkspaceActions
from faceviz.gui.workspace.controller import WorkspaceController
from faceviz.storage.catalogue import DOWNLOADS

_OFFERS = {"london": "Get real faces", "detector": "Get a better finder"}


def _text_scale(theme: Theme, width: int, height: int) -> float:
    """Text follows the window's size in a few steps, so that the same layout fits from a laptop at 200% up."""
    room = min(width / 1200, height / 660)
    if room >= 1.4:
        return max(theme.scale, 1.33)
    return theme.scale * (1.0 if room >= 1 else 0.85 if room >= 0.85 else 0.75)


def _hand_out(theme: Theme, parent: QWidget) -> None:
    """Children first, so that a page has the last word on its parts."""
    for widget in (*reversed(parent.findChildren(QWidget)), parent):
        if set_theme := getattr(widget, "set_theme", None):
            set_theme(theme)


class MainWindow(QMainWindow):
    def __init__(self, theme: str, page: str = "compare") -> None:
        super().__init__()
        self.asks_before_closing = False  # Whether close() asks too, as the close button and Quit always do.
        self._theme_name = theme
        self.theme: Theme | None = None
        self.jobs = Jobs(self)
        self.footer = Footer(self._cancel_download)
        self.controller = PairController(self.jobs)
        self.commands = PairActions(
            self,
            self.controller,
            Transfers(self.controller, self, self.footer.announce),
            lambda slot: self._pair_page.place_points(slot) if self._pair_page else None,
            lambda: self._pair_page.paste_target() if self._pair_page else "probe",
        )
        self.study = StudyController(self.jobs)
        self.presentation = Presentation(self, lambda: self._theme_name, self.choose_theme)
        self.desk = Desk(
            self.jobs,
            self.controller,
            self.commands,
            self.study,
            self.footer.announce,
            self.show_page,
            lambda: self.presentation.is_on,
        )
        self.pages: dict[str, Page] = {}
        self.page_key = page
        self._unbuilt_views: dict[str, dict[str, Any]] = {}
        self._stack = QStackedWidget()
        self.model_menu = ModelMenu(self, self.desk)
        self.workspace = WorkspaceController(self.controller, self.study, self)
        self.workspace_actions = WorkspaceActions(self, self.workspace, self.footer.announce)

        self.page_choices = {
            key: action(self, entry.title, partial(self.show_page, key), f"Alt+{number}", checkable=True)
            for number, (key, entry) in enumerate(PAGES.items(), 1)
        }
        self.themes = {
            name: action(self, name.capitalize(), partial(self.choose_theme, name), checkable=True) for name in THEMES
        }
        for choices in (self.page_choices, self.themes):
            group = QActionGroup(self)
            for choice in choices.values():
                group.addAction(choice)
        self.downloads = {
            key: action(
                self,
                f"Download the {DOWNLOADS[key].title} ({DOWNLOADS[key].size})",
                partial(self._download, key),
                short=short,
            )
            for key, short in _OFFERS.items()
        }
        self.export_figure = action(self, "Export figure…", self._export_figure, "Ctrl+E")
        self.guide = action(
            self, "Reading the page", lambda: show_guide(self, self.page.guide), QKeySequence.StandardKey.HelpContents
        )
        self._build_menus()
        self.addActions([*self.page_choices.values(), self._leave])  # For when a presentation hides the menus.

        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(self._stack)
        body = QWidget()
        layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self._header = self._build_header()
        layout.addWidget(self._header)
        layout.addWidget(scroll, 1)
        layout.addWidget(self.footer)
        self.setCentralWidget(body)
        self.setMinimumSize(320, 320)
        self.choose_theme(theme)
        self.show_page(page)
        self._follow_page()
        self.controller.changed.connect(self._follow_page)
        self.study.changed.connect(self._follow_page)
        self.presentation.changed.connect(self._refresh_header)
        self.controller.page_wanted.connect(self.show_page)
        self.controller.failed.connect(lambda error: None if self._pair_page else self.study.report(error))

    @property
    def page(self) -> Page:
        return self.pages[self.page_key]

    @property
    def _pair_page(self) -> PairPage | None:
        page = self.pages.get(self.page_key)
        return page if isinstance(page, PairPage) else None

    def show_page(self, key: str) -> None:
        if key not in self.pages:
            self._build_page(key)
        self.page_key = key
        self._stack.setCurrentWidget(self.page)
        self.page_choices[key].setChecked(True)
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(list(PAGES).index(key))
        self._fill_menus()
        self._refresh_header()
        self.controller.changed.emit()  # A new page has yet to hear of the pair.
        if not self.tabs.hasFocus():
            self.page.setFocus()

    def view_states(self) -> dict[str, dict[str, Any]]:
        return self._unbuilt_views | {key: page.view_state() for key, page in self.pages.items()}

    def restore_view(self, key: str, state: dict[str, Any]) -> None:
        if key in self.pages:
            self.pages[key].restore_view(state)
        else:
            self._unbuilt_views[key] = state

    def restore_views(self, page: str, states: Mapping[str, dict[str, Any]]) -> None:
        self._unbuilt_views = {}
        for key in [*self.pages, *(key for key in states if key not in self.pages)]:
            self.restore_view(key, states.get(key, {}))
        self.show_page(page if page in PAGES else self.page_key)

    def choose_theme(self, name: str) -> None:
        self._theme_name = name
        self.themes[name].setChecked(True)
        theme = THEMES[name]
        theme = replace(theme, scale=_text_scale(theme, self.width(), self.height()))
        if theme == self.theme:
            return
        self.theme = theme
        style.apply_theme(theme)
        self.setStyleSheet(style.style_sheet(theme))
        _hand_out(theme, self)
        self._refresh_header()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.choose_theme(self._theme_name)
        self._refresh_header()

    def closeEvent(self, event: QCloseEvent) -> None:
        if (event.spontaneous() or self.asks_before_closing) and not self.workspace_actions.may_discard(quitting=True):
            event.ignore()
            return
        self.hide()
        self.jobs.shut_down()
        event.accept()

    def _quit(self) -> None:
        if self.workspace_actions.may_discard(quitting=True):
            self.asks_before_closing = False
            self.close()

    def _build_page(self, key: str) -> None:
        page = self.pages[key] = pkgutil.resolve_name(PAGES[key].widget)(self.desk)
        page.figure_changed.connect(self._follow_page)
        self._stack.addWidget(page)
        _hand_out(self.theme or THEMES[self._theme_name], page)
        self.workspace_actions.take_drops_on(page)
        if key in self._unbuilt_views:
            page.restore_view(self._unbuilt_views.pop(key))
        for offered in (*page.entries.header, *page.entries.header_if_room):
            made = button(offered, "flat")
            self._page_buttons.append(made)
            self._page_button_row.addWidget(made)

    def _build_menus(self) -> None:
        bar = self.menuBar()
        self._leave = action(self, "Quit", self._quit, "Ctrl+Q")
        self._full_screen = action(self, "Full screen", self._toggle_full_screen, "F11")
        self._theme_menu = fill(QMenu("Theme", self), *self.themes.values())
        self._export_menu = QMenu("Export", self)
        self._file_menu, self._edit_menu, self._view_menu = (bar.addMenu(name) for name in ("&File", "&Edit", "&View"))
        self._examples_menu = bar.addMenu("E&xamples")
        bar.addMenu(self.model_menu)
        fill(bar.addMenu("&Help"), self.guide, action(self, "About faceviz", lambda: show_about(self)))

    def _fill_menus(self) -> None:
        """An entry that leaves the menus takes its shortcut along, so two pages may use the same keys."""
        commands, entries, slots = self.commands, self.page.entries, self.commands.slots.values()
        exports, downloads = (self.export_figure, *entries.export), (*self.downloads.values(), self.footer.cancel)
        workspace = *self.workspace_actions.entries, None
        refill(self._export_menu, *exports)
        if self._pair_page:
            opening = *(slot.open for slot in slots), commands.strip.add
            editing = commands.undo, commands.redo, None, commands.paste, commands.swap, None
            examples = commands.genuine, commands.impostor, None, *commands.rendered_examples
            refill(self._file_menu, *workspace, *opening, *entries.file, None, *exports, None, self._leave)
            refill(self._edit_menu, *editing, *(slot.menu for slot in slots), *entries.edit)
            refill(self._examples_menu, *examples, None, commands.strip.add_spare, None, *downloads)
        else:
            refill(self._file_menu, *workspace, *entries.file, None, *exports, None, *downloads, None, self._leave)
            refill(self._edit_menu, *entries.edit)
            refill(self._examples_menu)
        for menu in (self._edit_menu, self._examples_menu):
            menu.menuAction().setVisible(bool(menu.actions()))
        refill(
            self._view_menu,
            *self.page_choices.values(),
            None,
            *entries.view,
            None,
            self.presentation.toggle,
            self._full_screen,
            self._theme_menu,
        )

    def _build_tabs(self) -> QTabBar:
        tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        tabs.setAccessibleName("Pages")
        tabs.setElideMode(Qt.TextElideMode.ElideNone)
        for choice in self.page_choices.values():
            tabs.setTabToolTip(tabs.addTab(choice.text()), choice.toolTip())
        tabs.currentChanged.connect(lambda index: self.show_page(list(PAGES)[index]))
        return tabs

    def _build_header(self) -> QFrame:
        commands = self.commands
        header = QFrame()
        header.setObjectName("header")
        layout = QHBoxLayout(header)
        layout.setContentsMargins(14, 0, 12, 0)
        layout.setSpacing(6)
        layout.addStrut(38)
        layout.addWidget(label("faceviz", "brand"))
        layout.addSpacing(12)
        self.tabs = self._build_tabs()
        layout.addWidget(self.tabs, 0, Qt.AlignmentFlag.AlignBottom)
        layout.addSpacing(18)
        examples, undo = (
            (label("Examples", "muted"), button(commands.genuine), button(commands.impostor)),
            button(commands.undo, "flat"),
        )
        self._for_pair = *examples, undo
        self._offers = {key: button(download, "offer") for key, download in self.downloads.items()}
        for widget in (*examples, *self._offers.values()):
            layout.addWidget(widget)
        layout.addStretch()
        # A page's own buttons come first, so that the others stay put when the page changes.
        self._page_buttons: list[QToolButton] = []
        self._page_button_row = QHBoxLayout()
        layout.addLayout(self._page_button_row)
        self._present = button(self.presentation.toggle, "flat")
        self._extras = [button(source, "flat") for source in (self._export_menu, self.model_menu)]
        for widget in (undo, *self._extras, button(self._theme_menu, "flat"), self._present):
            layout.addWidget(widget)
        return header

    def _refresh_header(self) -> None:
        """Where room is short, the buttons that go are still in the menus."""
        theme = self.theme or THEMES[self._theme_name]
        roomy = not theme.hides_settings and self.width() >= 1100
        page = self.pages.get(self.page_key)
        is_slide = bool(page and page.fills_presentation)
        for bar in (self.menuBar(), self._header):
            bar.setVisible(not (is_slide and self.presentation.is_on))
        self._present.setVisible(is_slide or self.presentation.is_on or self.width() >= 1400)
        for part in self._for_pair:
            part.setVisible(self._pair_page is not None)
        for widget in self._extras:
            widget.setVisible(roomy and not is_slide)
        for widget in self._page_buttons:
            offered, entries = widget.defaultAction(), self.page.entries
            widget.setVisible(offered in entries.header or (roomy and offered in entries.header_if_room))
        busy = self.jobs.is_running("download")
        for key, download in self.downloads.items():
            installed = DOWNLOADS[key].is_installed
            enable(
                download,
                not (installed or busy),
                "Already installed" if installed else "A download is running",
            )
            # On a page without a pair, real faces would change nothing.
            overruled = bool(os.environ.get("FACEVIZ_DETECTOR")) if key == "detector" else not self._pair_page
            self._offers[key].setVisible(not (installed or overruled or theme.hides_settings) and self.width() >= 900)

    def _follow_page(self) -> None:
        self.footer.show_credit(self.controller.pair.credit if self._pair_page else self.page.credit)
        waiting = self._pair_page and self.controller.comparison is None
        why_not = "There is no comparison yet" if waiting else "This page has no figure now"
        enable(self.export_figure, self.page.figure_writer() is not None, why_not)
        enable(self.guide, bool(self.page.guide), "This page has no guide")

    def _export_figure(self) -> None:
        if write := self.page.figure_writer():
            self.commands.transfers.export_figure(PAGES[self.page_key].figure_name, write)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _download(self, key: str) -> None:
        controller = self.controller

        def installed(_: object) -> None:
            self._end_download()
            self.footer.announce(f"Installed the {DOWNLOADS[key].title}.")
            if key == "detector":
                controller.find_faces_again()
            elif controller.pair.example:  # An example gives way to real faces; the user's own photos stay.
                controller.open_example(genuine=True, first=True)

        def failed(error: Exception) -> None:
            self._end_download()
            controller.report(error)

        self.jobs.submit("download", DOWNLOADS[key].install, installed, failed, self.footer.show_progress)
        self.footer.show_progress("Connecting", 0.0)
        self._refresh_header()

    def _cancel_download(self) -> None:
        self.jobs.cancel("download")
        self._end_download()

    def _end_download(self) -> None:
        self.footer.end_progress()
        self._refresh_header()
