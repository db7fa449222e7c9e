"""The glossary on screen: a term's line at the pointer, and a dialog of them all."""

import html
from collections.abc import Iterable

from PySide6.QtCore import QUrl
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QTextBrowser, QToolTip

from faceviz.gui.page import Page
from faceviz.gui.widgets.text_dialog import show_text
from faceviz.learn.glossary import GLOSSARY, SCHEME, terms_in
from faceviz.learn.lesson import Step

_TEXT_SIZE = 14


class TermBrowser(QTextBrowser):
    """A text in which a linked term shows its line at a hover or a click, `pixels` high."""

    def __init__(self) -> None:
        super().__init__()
        self.pixels = 0
        self.setOpenLinks(False)
        self.highlighted.connect(self._explain)
        self.anchorClicked.connect(self._explain)

    def _explain(self, address: QUrl) -> None:
        term = QUrl.fromPercentEncoding(address.toEncoded()).removeprefix(SCHEME)
        QToolTip.showText(QCursor.pos(), _lines([term], self.pixels) if term in GLOSSARY else "", self)


def show_glossary(page: Page, step: Step) -> None:
    """Show the step's terms, and then the others."""
    own = terms_in(html.escape(" ".join([step.title, *step.paragraphs, *step.formulas, step.question])))
    others, pixels = sorted(GLOSSARY.keys() - {*own}, key=str.casefold), page.theme.text_size(_TEXT_SIZE)
    show_text(page, "Glossary", "<hr>".join(_lines(terms, pixels) for terms in (own, others) if terms))


def _lines(terms: Iterable[str], pixels: int) -> str:
    start = f'<p style="margin: 4px 0; font-size: {pixels}px">'
    return "".join(f"{start}<b>{term}</b>&nbsp; {html.escape(GLOSSARY[term])}</p>" for term in terms)
