"""The main window: it joins the pages to the menus, the header and the footer, and hands out the theme."""

import pkgutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QIcon, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QScrollArea, QStackedWidget, QVBoxLayout, QWidget

from faceviz.figures.theme import THEMES, Theme
from faceviz.gui import style
from faceviz.gui.jobs import Jobs
from faceviz.gui.page import Page, PageContext
from faceviz.gui.page_registry import PAGES
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.transfers import Transfers
from faceviz.gui.search_controller import SearchController
from faceviz.gui.shell.download_actions import DownloadActions, cache_action
from faceviz.gui.shell.fault_bar import FaultBar
from faceviz.gui.shell.footer import Footer
from faceviz.gui.shell.header import Header
from faceviz.gui.shell.menus import Menus, WindowEntries
from faceviz.gui.shell.model_menu import ModelMenu
from faceviz.gui.shell.presentation import Presentation
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, enable
from faceviz.gui.widgets.dialogs import show_about, show_guide
from faceviz.gui.workspace.actions import WorkspaceActions
from faceviz.gui.workspace.controller import WorkspaceController
from faceviz.storage import lesson_files
from faceviz.storage.locations import resource
from faceviz.storage.models import network_files
from faceviz.workflows.workspace import files_of_workspace


def _text_scale(theme: Theme, width: int, height: int) -> float:
    """The text's scale. It follows the window's size in steps, so that one layout fits from a laptop at 200% up."""
    room = min(width / 1200, height / 660)
    if room >= 1.4:
        return max(theme.scale, 1.33)
    return theme.scale * (1.0 if room >= 1 else 0.85 if room >= 0.85 else 0.75)


def _hand_out(theme: Theme, parent: QWidget) -> None:
    """Give each widget the theme, children first, so that a page can override what its parts have set."""
    for widget in (*reversed(parent.findChildren(QWidget)), parent):
        if set_theme := getattr(widget, "set_theme", None):
            set_theme(theme)


class MainWindow(QMainWindow):
    def __init__(self, theme: str, page: str = "compare", details: bool = False, size: QSize | None = None) -> None:
        super().__init__()
        if size:
            self.resize(size)  # Before the theme, whose scale depends on it.
        self._opens_in_details = details
        self.setWindowIcon(QIcon(str(resource("icons", "faceviz.png"))))
        self.asks_before_closing = False  # Whether close() asks too, as the close button and Quit always do.
        self._theme_name = theme
        self.theme: Theme | None = None
        self.jobs = Jobs(self)
        self.footer = Footer()
        self.fault_bar = FaultBar(self.footer.announce)
        self.controller = PairController(self.jobs)
        self.commands = PairActions(
            self,
            self.controller,
            Transfers(
                self.controller, self, self.footer.announce, lambda: files_of_workspace(self.workspace.snapshot())
            ),
            lambda slot: self._pair_page.place_points(slot) if self._pair_page else None,
            lambda: self._pair_page.paste_target() if self._pair_page else "probe",
        )
        self.study = StudyController(self.jobs)
        self.search = SearchController(self.controller)
        self.presentation = Presentation(self, lambda: self._theme_name, self.choose_theme)
        self.context = PageContext(
            self.jobs,
            self.controller,
            self.commands,
            self.study,
            self.search,
            self.footer.announce,
            self.show_page,
            lambda: self.presentation.is_on,
            self.restore_view,
        )
        self.pages: dict[str, Page] = {}
        self.page_key = page
        self._unbuilt_views: dict[str, dict[str, Any]] = {}
        self._stack = QStackedWidget()
        self.downloads = DownloadActions(self, self.jobs, self.controller, self.footer)
        self.model_menu = ModelMenu(self, self.context, self.footer, self.downloads.starts["network"])
        self.downloads.network_ready.connect(add_network := self.model_menu.calibrator.add_network)
        self.workspace = WorkspaceController(self.controller, self.study, self.search, self)
        openers = {lesson_files.SUFFIX: self._open_lesson, network_files.SUFFIX: add_network}
        self.workspace_actions = WorkspaceActions(self, self.workspace, self.footer.announce, openers)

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
        self.export_figure = action(self, "Export figure…", self._export_figure, "Ctrl+E")
        self.guide = action(
            self, "Reading the page", lambda: show_guide(self, self.page.guide), QKeySequence.StandardKey.HelpContents
        )
        self._menus = Menus(self, self._entries(), self.commands)
        self.header = Header(self._menus, self.commands, self.downloads.starts)

        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(self._stack)
        body = QWidget()
        layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.header)
        layout.addWidget(scroll, 1)
        layout.addWidget(self.fault_bar)
        layout.addWidget(self.footer)
        self.setCentralWidget(body)
        self.setMinimumSize(320, 320)
        self.choose_theme(theme)
        self.show_page(page)
        self._follow_page()
        self.controller.changed.connect(self._follow_page)
        self.study.changed.connect(self._follow_page)
        self.study.trained.connect(self.search.follow_training)
        self.presentation.changed.connect(self._refresh_header)
        self.downloads.changed.connect(self._refresh_header)
        self.controller.page_wanted.connect(self.show_page)
        self.controller.failed.connect(lambda error: self.page.report(error))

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
        self._stack.setMinimumSize(self.page.minimumSize())  # Or the largest page would set it for all.
        self.page_choices[key].setChecked(True)
        self._menus.follow(self.page)
        self._refresh_header()
        self.controller.changed.emit()  # A new page has yet to hear of the pair.
        if not self.header.tabs.hasFocus():
            self.page.setFocus()

    def view_states(self) -> dict[str, dict[str, Any]]:
        return self._unbuilt_views | {key: page.view_state() for key, page in self.pages.items()}

    def restore_view(self, key: str, state: dict[str, Any]) -> None:
        if key in self.pages:
            self.pages[key].enlargement.restore()
            self.pages[key].restore_view(state)
        else:
            self._unbuilt_views[key] = state

    def restore_views(self, page: str, states: Mapping[str, dict[str, Any]]) -> None:
        self._unbuilt_views = {}
        for key in [*self.pages, *(key for key in states if key not in self.pages)]:
            self.restore_view(key, states.get(key, {}))
        self.show_page(page if page in PAGES else self.page_key)
        if self._opens_in_details and states:
            self.page.show_details(True)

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
        self.fault_bar.stop_listening()
        event.accept()

    def _open_lesson(self, path: Path) -> None:
        self.show_page("learn")
        self.page.open_file(path)  # type: ignore[attr-defined]

    def _quit(self) -> None:
        if self.workspace_actions.may_discard(quitting=True):
            self.asks_before_closing = False
            self.close()

    def _build_page(self, key: str) -> None:
        page = self.pages[key] = pkgutil.resolve_name(PAGES[key].widget)(self.context)
        page.figure_changed.connect(self._follow_page)
        self._stack.addWidget(page)
        _hand_out(self.theme or THEMES[self._theme_name], page)
        self.workspace_actions.take_drops_on(page)
        if key in self._unbuilt_views:
            page.restore_view(self._unbuilt_views.pop(key))
        if self._opens_in_details:
            page.show_details(True)
        self.header.add_buttons_of(page)

    def _entries(self) -> WindowEntries:
        about = action(self, "About faceviz", lambda: show_about(self))
        clear_cache = cache_action(self, self.study, self.footer.announce)
        return WindowEntries(
            workspace=self.workspace_actions.entries,
            export_figure=self.export_figure,
            downloads=self.downloads.entries,
            leave=action(self, "Quit", self._quit, "Ctrl+Q"),
            pages=list(self.page_choices.values()),
            present=self.presentation.toggle,
            enlarge=action(self, "Enlarge the panel in focus", lambda: self.page.enlargement.toggle(), "F4"),
            full_screen=action(self, "Full screen", self._toggle_full_screen, "F11"),
            themes=list(self.themes.values()),
            models=self.model_menu,
            help=[self.guide, None, *self.fault_bar.entries, clear_cache, None, about],
        )

    def _refresh_header(self) -> None:
        if not (self.theme and self.page_key in self.pages):
            return
        # The menu bar is shrunk and not hidden, since hiding it would disable its shortcuts.
        self.menuBar().setMaximumHeight(0 if self.presentation.is_on else self.height())
        self.header.setVisible(not (self.page.fills_presentation and self.presentation.is_on))
        self.downloads.refresh()
        self.header.follow(self.page, self.theme, self.width())

    def _follow_page(self) -> None:
        self.footer.show_credit(self.controller.pair.credit if self._pair_page else self.page.credit)
        waiting = self._pair_page and self.controller.comparison is None
        why_not = "There is no comparison yet" if waiting else "This page has no figure now"
        enable(self.export_figure, self.page.figure_writer() is not None, why_not)
        enable(self.guide, bool(self.page.guide), "This page has no guide")

    def _export_figure(self) -> None:
        if write := self.page.ask_for_figure():
            self.commands.transfers.export_figure(PAGES[self.page_key].figure_name, write)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
