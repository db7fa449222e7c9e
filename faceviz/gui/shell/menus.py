"""The menu bar, filled anew for the page that shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from faceviz.gui.page import Page
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.page import PairPage
from faceviz.gui.widgets.controls import fill, refill


@dataclass(frozen=True)
class WindowEntries:
    """What the menus hold on every page. None is a separator."""

    workspace: Sequence[QAction | QMenu | None]
    export_figure: QAction
    downloads: Sequence[QAction]
    leave: QAction
    pages: Sequence[QAction]
    present: QAction
    enlarge: QAction
    full_screen: QAction
    themes: Sequence[QAction]
    models: QMenu
    help: Sequence[QAction | None]


class Menus:
    def __init__(self, window: QMainWindow, always: WindowEntries, commands: PairActions) -> None:
        self.always, self._commands = always, commands
        self.themes = fill(QMenu("Theme", window), *always.themes)
        self.exports = QMenu("Export", window)
        bar = window.menuBar()
        self._file, self._edit, self._view, self.examples = (
            bar.addMenu(name) for name in ("&File", "&Edit", "&View", "E&xamples")
        )
        bar.addMenu(always.models)
        fill(bar.addMenu("&Help"), *always.help)

    def follow(self, page: Page) -> None:
        """Refill the menus for a page. A removed entry's shortcut goes with it, so pages may use the same keys."""
        always, commands, own, slots = self.always, self._commands, page.entries, self._commands.slots.values()
        exports, workspace = (always.export_figure, *own.export), (*always.workspace, None)
        refill(self.exports, *exports)
        display: tuple[QAction | QMenu, ...] = ()
        if isinstance(page, PairPage):
            display = (
                commands.to_lesson,
                page.walk,
                page.answer.say_more,
                page.display.details_toggle,
                page.display.menu,
            )
            opening = *(slot.open for slot in slots), commands.strip.add
            editing = commands.undo, commands.redo, None, commands.paste, commands.swap, None
            examples = (
                commands.genuine,
                commands.impostor,
                commands.stranger,
                commands.two_poses,
                None,
                *commands.rendered_examples,
            )
            refill(self._file, *workspace, *opening, *own.file, None, *exports, page.add_to_lesson, None, always.leave)
            refill(self._edit, *editing, *(slot.menu for slot in slots), *own.edit)
            refill(self.examples, *examples, None, commands.strip.add_spare, None, *always.downloads)
        else:
            refill(self._file, *workspace, *own.file, None, *exports, None, *always.downloads, None, always.leave)
            refill(self._edit, *own.edit)
            refill(self.examples)
        for menu in (self._edit, self.examples):
            menu.menuAction().setVisible(bool(menu.actions()))
        showing = always.enlarge, always.present, always.full_screen, self.themes
        refill(self._view, *always.pages, None, *display, *own.view, None, *showing)
