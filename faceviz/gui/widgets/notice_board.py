"""Errors and warnings, in a place of fixed size so that nothing jumps while the user drags."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextBrowser

from faceviz.errors import InputError
from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import faults


class NoticeBoard(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self._theme = LIGHT
        self._notices: tuple[Sequence[str], ...] = ((), (), ())
        self.setAccessibleName("Errors and warnings")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(2)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._write()

    def show_notices(self, errors: Sequence[str], facts: Sequence[str], warnings: Sequence[str]) -> None:
        if (errors, facts, warnings) != self._notices:
            self._notices = errors, facts, warnings
            self._write()

    def _write(self) -> None:
        colours = self._theme.different, self._theme.text, self._theme.warning
        rows = "".join(
            f'<tr style="color: {colour}"><td>{mark}&nbsp;</td><td>{html.escape(text)}</td></tr>'
            for texts, mark, colour in zip(self._notices, "✕●▲", colours, strict=True)
            for text in texts
        )
        self.setHtml(f'<table cellspacing="1">{rows}</table>')


def describe(error: BaseException) -> str:
    """An error as a message for the board. Anything but an `InputError` is a bug, and is recorded as a fault."""
    if isinstance(error, InputError):
        return str(error)
    return f"{faults.APOLOGY} {faults.record(error).summary}"
