"""A step's words: its text, question, answer and formulas with their live values, and the glossary's terms."""

import html
from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt, QUrl
from PySide6.QtGui import QCursor, QPainter, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QToolTip

from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style
from faceviz.gui.page import Page
from faceviz.gui.pages.learn.controller import LearnController, Work
from faceviz.gui.widgets.canvas import Canvas, split_top
from faceviz.gui.widgets.dialogs import show_text
from faceviz.gui.widgets.formula import FRACTION_HEIGHT, draw_formula, legible
from faceviz.learn.format import markup
from faceviz.learn.glossary import GLOSSARY, SCHEME, link_terms, terms_in
from faceviz.learn.lesson import LETTERS, ChoiceTask, Step

_TEXT_SIZE = 14
TEXT_SIZE, SMALLEST_SIZE, _ALONE_SIZE = 16, 11.5, 21
SIZE = 15
_FLAT = 1.6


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


def readings_of(controller: LearnController) -> dict[str, str]:
    demo, frame = controller.step.demo, controller.frame
    if frame is None:
        return dict.fromkeys([*demo.defaults, *(number.name for number in demo.numbers)], "…")
    return demo.readings(frame.values, frame.outcome)


class Words(TermBrowser):
    """A step's text, sized for the step at its longest, so that nothing jumps when an answer appears."""

    def __init__(self, controller: LearnController) -> None:
        super().__init__()
        self._controller = controller
        self._theme = LIGHT
        self._html = ""
        self._sized_for: object = None
        self.setAccessibleName("The step's text")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(4)
        controller.changed.connect(self.refresh)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.refresh()

    def refresh(self) -> None:
        controller = self._controller
        state = controller.step, controller.frame is None, controller.error, self._theme, self.size()
        if state != self._sized_for:
            self._sized_for, self.pixels = state, self._largest_that_fits()
        if (written := self._written(controller.work, self.pixels)) != self._html:
            self._html, scrolled = written, self.verticalScrollBar().value()
            self.setHtml(link_terms(written))
            self.verticalScrollBar().setValue(scrolled)

    def _largest_that_fits(self) -> int:
        trial = QTextDocument()
        trial.setDefaultFont(style.font(12))
        trial.setDocumentMargin(4)
        trial.setTextWidth(self.width() - 6)
        sizes = _ALONE_SIZE if self._controller.step.is_text_alone else TEXT_SIZE, SMALLEST_SIZE
        largest, smallest = (round(size * self._theme.scale) for size in sizes)
        for pixels in range(largest, smallest, -1):
            trial.setHtml(self._written(Work(revealed=bool(self._controller.step.ask), mark="wrong"), pixels))
            if trial.size().height() <= self.height():
                return pixels
        return smallest

    def _written(self, work: Work, pixels: int) -> str:
        controller, theme, readings = self._controller, self._theme, readings_of(self._controller)
        step, exercise = controller.step, controller.step.exercise

        def rich(text: str) -> str:
            return legible(markup.rich_text(text, readings, theme.accent), pixels, theme)

        def paragraph(body: str, colour: str = theme.text, gap: float = 0.5) -> str:
            return (
                f'<p style="margin: 0 0 {round(gap * pixels)}px 0; color: {colour}; font-size: {pixels}px">{body}</p>'
            )

        def item(bullet: str, depth: int, body: str) -> str:
            indent, look = round(1.4 * pixels), f"margin: {round(0.2 * pixels)}px 0"
            mark = f'<td width="{indent * depth}" align="right">{paragraph(f"{bullet}&nbsp;", theme.muted, 0)}</td>'
            return f'<table cellspacing="0" style="{look}"><tr>{mark}<td>{paragraph(body, gap=0)}</td></tr></table>'

        parts = [paragraph(f"✕ {html.escape(controller.error)}", theme.different)] if controller.error else []
        for text, (bullet, depth) in zip(step.paragraphs, step.bullets, strict=True):
            parts.append(item(bullet, depth, rich(text)) if bullet else paragraph(rich(text)))
        warnings = controller.frame.outcome.warnings if controller.frame else ()
        parts += [paragraph(html.escape(warning), theme.warning) for warning in warnings]
        boxed = []
        if step.ask:
            boxed = [paragraph(f"<b>{rich(step.ask)}</b>", theme.accent, 0)]
            boxed += [paragraph(rich(step.reveal), gap=0)] if work.revealed else []
        elif exercise:
            options = exercise.task.options if isinstance(exercise.task, ChoiceTask) else ()
            boxed = [paragraph(f"<b>{rich(exercise.question)}</b>", theme.accent, 0.2)]
            boxed += [paragraph(f"<b>{LETTERS[n]}</b>&nbsp; {rich(text)}", gap=0.2) for n, text in enumerate(options)]
            if work.mark == "right":
                boxed.append(paragraph("<b>✓ Right.</b>", theme.colour("am"), 0))
            elif work.revealed and controller.answer:
                boxed.append(paragraph(f"<b>Answer:</b> {html.escape(controller.answer.text)}", gap=0))
            elif work.mark == "wrong":
                lead = f'<b style="color: {theme.different}">Not yet.</b>'
                boxed.append(paragraph(f"{lead} {rich(exercise.hint)}", gap=0))
            elif work.mark:
                boxed.append(paragraph(html.escape(work.mark), theme.different, 0))
        if boxed:
            look = f'width="100%" cellspacing="0" cellpadding="{round(0.35 * pixels)}" bgcolor="{theme.well}"'
            parts.append(f'<table {look} style="margin-top: {round(0.7 * pixels) * bool(parts)}px">')
            parts.append(f"<tr><td>{''.join(boxed)}</td></tr></table>")
        return "".join(parts)


class FormulaBand(Canvas):
    def __init__(self, controller: LearnController) -> None:
        super().__init__("The step's formulas")
        self._controller = controller
        self.sizes: list[int] = []  # Of the formulas, as they were last drawn.
        controller.frame_changed.connect(self.update)

    @property
    def needed_height(self) -> int:
        return round(sum(map(self._height_of, self._controller.step.formulas)))

    def draw(self, painter: QPainter) -> None:
        rest, readings = QRectF(self.rect()).adjusted(self.px(6), 0, -self.px(6), 0), readings_of(self._controller)
        self.sizes = []
        for source in self._controller.step.formulas:
            line, rest = split_top(rest, self._height_of(source))
            formula = markup.formula(source, readings, self.theme.accent)
            self.sizes.append(draw_formula(painter, line, formula, self.px(SIZE), self.theme))

    def _height_of(self, source: str) -> float:
        return self.px(SIZE) * (FRACTION_HEIGHT if "\\frac" in source else _FLAT)
