"""The main window: menus, the header, the page and the footer."""

import os
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMainWindow, QMenu, QScrollArea, QVBoxLayout, QWidget

from faceviz.figures.theme import THEMES, Theme
from faceviz.gui import style
from faceviz.gui.footer import Footer
from faceviz.gui.guide import show_about, show_guide
from faceviz.gui.jobs import Jobs
from faceviz.gui.pages.compare.page import ComparePage
from faceviz.gui.widgets.controls import action, button, enable, fill, label
from faceviz.storage.catalogue import DOWNLOADS

_OFFERS = {"london": "Get real faces", "detector": "Get a better finder"}


def _text_scale(theme: Theme, width: int, height: int) -> float:
    """Text follows the window's size in a few steps, so that the same layout fits from a laptop at 200% up."""
    room = min(width / 1200, height / 660)
    if room >= 1.4:
        return max(theme.scale, 1.33)
    return theme.scale * (1.0 if room >= 1 else 0.85 if room >= 0.85 else 0.75)


class MainWindow(QMainWindow):
    def __init__(self, theme: str) -> None:
        super().__init__()
        self.setWindowTitle("faceviz")
        self._theme_name = theme
        self.theme: Theme | None = None
        self.jobs = Jobs(self)
        self.footer = Footer(self._cancel_download)
        self.page = ComparePage(self.jobs, self.footer.announce)
        controller = self.page.controller
        controller.changed.connect(lambda: self.footer.show_credit(controller.pair.credit))

        self.themes = {
            name: action(self, name.capitalize(), partial(self.choose_theme, name), checkable=True) for name in THEMES
        }
        group = QActionGroup(self)
        for choice in self.themes.values():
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
        self.settings = action(self, "Settings", self._toggle_drawer, "Ctrl+,", checkable=True)
        self._theme_menu = fill(QMenu("Theme", self), *self.themes.values())
        self._build_menus()

        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(self.page)
        body = QWidget()
        layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._build_header())
        layout.addWidget(scroll, 1)
        layout.addWidget(self.footer)
        self.setCentralWidget(body)
        self.setMinimumSize(320, 320)
        self.choose_theme(theme)
        self.page.setFocus()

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
        for widget in self.findChildren(QWidget):
            if set_theme := getattr(widget, "set_theme", None):
                set_theme(theme)
        enable(self.settings, not theme.hides_settings, "The projector theme hides the settings")
        self._toggle_drawer()
        self._refresh_header()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.choose_theme(self._theme_name)
        self._refresh_header()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.jobs.shut_down()
        event.accept()

    def _build_menus(self) -> None:
        page, bar = self.page.commands, self.menuBar()
        leave = action(self, "Quit", self.close, "Ctrl+Q")
        full_screen = action(self, "Full screen", self._toggle_full_screen, "F11")
        opening = [actions.open for actions in page.slots.values()]
        fill(bar.addMenu("&File"), *opening, None, page.export_figure, page.export_patches, None, leave)
        fill(
            bar.addMenu("&Edit"),
            *(page.undo, page.redo, None, page.paste, page.swap, None),
            *(actions.menu for actions in page.slots.values()),
            *(None, page.paint, page.toggle_patches, page.restore),
        )
        fill(
            bar.addMenu("&View"),
            *(
                page.rule_menu,
                page.maps_only,
                full_screen,
                None,
                page.smooth,
                page.log_odds,
                page.hide_overlay,
                self.settings,
                None,
                self._theme_menu,
            ),
        )
        fill(
            bar.addMenu("E&xamples"),
            *(
                page.genuine,
                page.impostor,
                None,
                *page.rendered_examples,
                None,
                *self.downloads.values(),
                self.footer.cancel,
            ),
        )
        bar.addMenu(page.model_menu)
        guide = action(self, "Reading the page", lambda: show_guide(self), QKeySequence.StandardKey.HelpContents)
        fill(bar.addMenu("&Help"), guide, action(self, "About faceviz", lambda: show_about(self)))

    def _build_header(self) -> QFrame:
        page = self.page.commands
        header = QFrame()
        header.setObjectName("header")
        layout = QHBoxLayout(header)
        layout.setContentsMargins(14, 0, 12, 0)
        layout.setSpacing(6)
        layout.addStrut(38)
        layout.addWidget(label("faceviz", "brand"))
        layout.addSpacing(12)
        layout.addWidget(label("Compare", "tab"))
        layout.addSpacing(18)
        layout.addWidget(label("Examples", "muted"))
        self._offers = {key: button(download, "offer") for key, download in self.downloads.items()}
        for widget in (button(page.genuine), button(page.impostor), *self._offers.values()):
            layout.addWidget(widget)
        layout.addStretch()
        self._extras = [button(source, "flat") for source in (page.export_menu, page.model_menu, self.settings)]
        for widget in (
            button(page.undo, "flat"),
            button(page.paint, "flat"),
            *self._extras,
            button(self._theme_menu, "flat"),
        ):
            layout.addWidget(widget)
        return header

    def _refresh_header(self) -> None:
        """Where room is short, the buttons that go are still in the menus."""
        theme = self.theme or THEMES[self._theme_name]
        for widget in self._extras:
            widget.setVisible(not theme.hides_settings and self.width() >= 1100)
        busy = self.jobs.is_running("download")
        for key, download in self.downloads.items():
            installed = DOWNLOADS[key].is_installed
            enable(
                download,
                not (installed or busy),
                "Already installed" if installed else "A download is running",
            )
            overruled = key == "detector" and bool(os.environ.get("FACEVIZ_DETECTOR"))
            self._offers[key].setVisible(not (installed or overruled or theme.hides_settings) and self.width() >= 900)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _toggle_drawer(self) -> None:
        self.page.drawer.setVisible(self.settings.isChecked() and self.settings.isEnabled())

    def _download(self, key: str) -> None:
        controller = self.page.controller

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
