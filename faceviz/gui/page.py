"""The base of every page, and what the window lends to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui.jobs import Jobs
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.search_controller import SearchController
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.card import Enlargement

GAP, MARGIN = 8, 12

View = TypeVar("View")


@dataclass(frozen=True)
class PageContext:
    """What the window lends to a page. `announce` puts news in the footer for a moment."""

    jobs: Jobs
    pair: PairController
    pair_actions: PairActions
    study: StudyController
    search: SearchController
    announce: Callable[[str], object]
    show_page: Callable[[str], object]
    is_presenting: Callable[[], bool]
    restore_view: Callable[[str, dict[str, Any]], object]


@dataclass(frozen=True)
class Entries:
    """What a page adds to the menus and the header while it shows. None is a separator."""

    export: Sequence[QAction] = ()
    edit: Sequence[QAction | QMenu | None] = ()
    view: Sequence[QAction | QMenu | None] = ()
    header: Sequence[QAction] = ()
    file: Sequence[QAction | QMenu | None] = ()


class Page(QWidget):
    guide = ""  # HTML, for the Help menu.
    fills_presentation = False  # Whether a presentation hides the header too.
    figure_changed = Signal()  # Has the window ask for `figure_writer` and `credit` again.

    def __init__(self, context: PageContext) -> None:
        super().__init__()
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(880, 400)
        self.context = context
        self.theme = LIGHT
        self.entries = Entries()
        self.body = QWidget()  # A subclass lays its parts out on this.
        self.enlargement = Enlargement(self, self.body)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.body)
        layout.addWidget(self.enlargement)

    @property
    def credit(self) -> str:
        """The source of the faces that are showing."""
        return ""

    @property
    def error(self) -> str:
        """The error of the page's own work, beside the pair's and the study's."""
        return ""

    def report(self, error: BaseException) -> None:
        """Show an error of the pair's, a download's or a workspace's. Pages that show the pair do so already."""

    def figure_writer(self) -> Writer | None:
        """A writer of the page's figure as it now looks, if any. It runs on a worker thread, so reads no widget."""
        return None

    def ask_for_figure(self) -> Writer | None:
        """The writer, after any questions that the page has about its figure."""
        return self.figure_writer()

    def view_state(self) -> dict[str, Any]:
        """How the page shows its content, as JSON for a workspace."""
        return {}

    def restore_view(self, state: dict[str, Any]) -> None:
        """Restore a `view_state`. Whatever is missing or not understood goes back to its default."""

    def show_details(self, shown: bool) -> None:
        """Switch between the simple view and Details, on a page that has both."""

    def fit(self) -> None:
        """Size the parts, after the page's size or theme has changed."""

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.fit()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.enlargement.restore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()


def restored_view(default: View, state: dict[str, Any], **tests: Callable[[Any], bool]) -> View:
    """A frozen dataclass with those of the named fields that are in `state` and pass their test."""
    valid = {name: state[name] for name, is_valid in tests.items() if name in state and is_valid(state[name])}
    return replace(default, **valid)  # type: ignore[type-var]


def is_flag(value: object) -> bool:
    return isinstance(value, bool)


def is_index(value: object) -> bool:
    return type(value) is int and value >= 0
