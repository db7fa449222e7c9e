"""The pages of the slides, the worksheet and the key. Sizes are in points, from a page's lower left corner."""

import html
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    Flowable,
    Frame,
    HRFlowable,
    KeepInFrame,
    KeepTogether,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
)

from faceviz.figures.theme import LIGHT
from faceviz.learn.format import markup
from faceviz.learn.lesson import LETTERS, ChoiceTask, Lesson, Step
from faceviz.learn.printing import drawing
from faceviz.learn.printing.fonts import FONT, Fonts
from faceviz.workflows.wording import CAUTION

_TAG = re.compile(r"(<[^>]*>)")
# ReportLab's own subscripts hang into the next line.
_TAGS = {"<sub>": '<sub rise="20%" size="72%">', "<sup>": '<sup rise="38%" size="72%">'}
_TAGS |= {tag: tag for tag in ("<b>", "</b>", "<i>", "</i>", "</sub>", "</sup>")}
_TAGS |= {markup.OVERLINE: '<u offset="0.86*F" width="0.05*F">', "</font>": "</u>"}
# The font's hat is made for small letters.
_TALL_HAT = re.compile(f"(?<=[A-ZΑ-Ωbdfhkltβδθλ]){markup.HAT}")
_LEADING = 1.32
_SLIDE, _MARGIN, _TEXT_WIDTH, _GAP = (960, 540), 36, 262, 24
_BODY_TOP, _BODY_FOOT = 462, 46
_SMALLEST_LEGIBLE = 9
# Small enough for two questions with their pictures to share a page.
_PAPER_MARGIN, _PAPER_TEXT, _PAPER_PICTURE_SCALE = 34, 9.5, 0.75
_ANSWER_LINES, _ANSWER_LINE = 2, 19


@dataclass(frozen=True)
class Typesetter:
    fonts: Fonts
    size: float

    def plain(self, text: str, scale: float = 1, bold: bool = False, **style: Any) -> Paragraph:
        return self.rich(f"<b>{html.escape(text)}</b>" if bold else html.escape(text), scale, **style)

    def rich(self, rich: str, scale: float = 1, bullet: str = "", depth: int = 0, **style: Any) -> Paragraph:
        """A paragraph of `markup`'s rich text, whose only tags are its own."""
        raised = '<sup rise="18%" size="100%">\\g<0></sup>'
        parts = (
            _TAGS.get(part, "")
            if _TAG.fullmatch(part)
            else _TALL_HAT.sub(raised, self.fonts.marked(html.unescape(part)))
            for part in _TAG.split(rich)
        )
        size = self.size * scale
        look = {"fontName": FONT, "fontSize": size, "leading": _LEADING * size, "textColor": LIGHT.text}
        look |= {"spaceAfter": size * (0.3 if bullet else 0.6), "leftIndent": 1.7 * size * depth}
        look |= {"bulletFontName": FONT, "bulletFontSize": size, "bulletIndent": 1.7 * size * (depth - 1)}
        return Paragraph("".join(parts), ParagraphStyle("", **look | style), bullet or None)

    def text_of(self, step: Step, readings: Mapping[str, str]) -> list[Paragraph]:
        texts = (markup.rich_text(text, readings) for text in step.paragraphs)
        return [self.rich(text, 1, *place) for text, place in zip(texts, step.bullets, strict=True)]

    def question_of(self, step: Step, readings: Mapping[str, str]) -> list[Paragraph]:
        if not step.question:
            return []
        task = step.exercise.task if step.exercise else None
        options = zip(LETTERS, task.options if isinstance(task, ChoiceTask) else (), strict=False)
        question = f"<b>{markup.rich_text(step.question, readings)}</b>"
        return [
            self.rich(question, textColor=LIGHT.accent, spaceBefore=0.6 * self.size),
            *(self.rich(markup.rich_text(text, readings), 1, letter, 1) for letter, text in options),
        ]

    def formulas_of(self, step: Step, readings: Mapping[str, str]) -> list[Flowable]:
        formulas = (markup.formula(source, readings) for source in step.formulas)
        return [
            FormulaLine(
                [[self.rich(side) for side in ([part] if isinstance(part, str) else part)] for part in each], self.size
            )
            for each in formulas
        ]


class FormulaLine(Flowable):
    """A line of mathematics, scaled down if it is too wide. A stack of two is a fraction."""

    def __init__(self, stacks: list[list[Paragraph]], size: float) -> None:
        super().__init__()
        self._stacks, self._size, self._gap = stacks, size, 0.3 * size
        self._widths = [max(map(_natural_width, stack)) for stack in stacks]

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self._scale = min(1, width / (sum(self._widths) + self._gap * (len(self._widths) or 1)))
        self.height = self._scale * self._size * (3.6 if any(len(stack) == 2 for stack in self._stacks) else 2)
        return width, self.height

    def draw(self) -> None:
        self.canv.translate(0, self.height / 2)
        self.canv.scale(self._scale, self._scale)
        self.canv.setLineWidth(self._size / 16)
        left = 0.0
        for stack, width in zip(self._stacks, self._widths, strict=True):
            for side, foot in zip(stack, (-0.62,) if len(stack) == 1 else (0.3, -1.45), strict=True):
                side.drawOn(self.canv, left + (width - _natural_width(side)) / 2, foot * self._size)
            if len(stack) == 2:
                self.canv.line(left, 0, left + width, 0)
            left += width + self._gap


def _natural_width(paragraph: Paragraph) -> float:
    paragraph.wrap(10**5, 10**5)
    return float(max(paragraph.getActualLineWidths0(), default=0))


@dataclass(frozen=True)
class Printed:
    """A step as one document shows it. `picture` is its page among the drawn pictures.

    `solved` holds an exercise's readings at its answer.
    """

    number: int
    step: Step
    readings: Mapping[str, str]
    picture: int | None = None
    credit: str = ""
    answer: str = ""
    hint: str = ""
    legend: str = ""
    warnings: Sequence[str] = ()
    solved: Mapping[str, str] | None = None

    @property
    def title(self) -> str:
        return f"{self.number}. {self.step.title}"

    @property
    def settings(self) -> str:
        """Where the sliders and buttons stand, which paper cannot show, and the picture's `legend`."""
        shown = (each for each in self.step.controls if not getattr(each, "on_picture", False))
        return _dotted(*(f"{each.label}: {self.readings[each.name]}" for each in shown), self.legend)


@dataclass
class Document:
    """A PDF of text. Each of the `places` is a page, a picture, and the picture's corner and scale there."""

    file: io.BytesIO = field(default_factory=io.BytesIO)
    places: list[tuple[int, int, float, float, float]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Picture(Flowable):
    """Room for a picture, which notes where it comes to lie."""

    def __init__(self, document: Document, picture: int, scale: float) -> None:
        super().__init__()
        self._document, self._picture, self._scale = document, picture, scale
        self.width, self.height, self.hAlign = drawing.WIDTH * scale, drawing.HEIGHT * scale, "CENTER"

    def draw(self) -> None:
        left, foot = self.canv.absolutePosition(0, 0)
        self._document.places.append((self.canv.getPageNumber() - 1, self._picture, left, foot, self._scale))


def slides(lesson: Lesson, steps: Sequence[Printed], fonts: Fonts) -> Document:
    document = Document()
    canvas, width = Canvas(document.file, _SLIDE, initialFontName=FONT), _SLIDE[0] - 2 * _MARGIN
    canvas.setTitle(lesson.title)
    for each in steps:
        step, height = each.step, _BODY_TOP - _BODY_FOOT
        _fill(canvas, (_MARGIN, _BODY_TOP + 12, width, 40), fonts, 26, partial(_title, step.title))
        foot = _dotted(lesson.title, f"{each.number} of {len(steps)}", each.credit, CAUTION)
        _fill(canvas, (_MARGIN, 10, width, 26), fonts, 9, partial(_aside, foot))
        if each.picture is None:
            size = _fill(canvas, (_MARGIN, _BODY_FOOT, width - 120, height), fonts, 24, partial(_all_words, each))
        else:
            size = _fill(canvas, (_MARGIN, _BODY_FOOT, _TEXT_WIDTH, height), fonts, 17, partial(_words, each))
            left, room, setter = _MARGIN + _TEXT_WIDTH + _GAP, width - _TEXT_WIDTH - _GAP, Typesetter(fonts, 15)
            under = [*setter.formulas_of(step, each.readings), *_aside(each.settings, replace(setter, size=10))]
            scale = min(room / drawing.WIDTH, (height - _height(under, room) - 8) / drawing.HEIGHT)
            parts = [_Picture(document, each.picture, scale), Spacer(0, 6), *under]
            Frame(left, 0, room, _BODY_TOP, 0, 0, 0, 0).addFromList(parts, canvas)
        if size < _SMALLEST_LEGIBLE:
            document.warnings.append(f"Step {each.number} has too much text for a slide, so it is tiny. Split it.")
        canvas.showPage()
    canvas.save()
    return document


def worksheet(lesson: Lesson, steps: Sequence[Printed], fonts: Fonts) -> Document:
    document, setter = Document(), Typesetter(fonts, _PAPER_TEXT)
    blocks: list[list[Flowable]] = []
    for each in steps:
        block = [
            setter.plain(each.title, 1.3, True, spaceBefore=12, spaceAfter=3),
            *setter.text_of(each.step, each.readings),
        ]
        block += [] if each.picture is None else [_Picture(document, each.picture, _PAPER_PICTURE_SCALE)]
        block += _aside(_dotted(each.settings, each.credit), replace(setter, size=8))
        block += [*setter.formulas_of(each.step, each.readings), *setter.question_of(each.step, each.readings)]
        rule = partial(HRFlowable, "100%", 0.4, color=LIGHT.impostor, spaceBefore=_ANSWER_LINE, spaceAfter=0)
        has_options = each.step.exercise and isinstance(each.step.exercise.task, ChoiceTask)
        blocks.append([*block, *(rule() for _ in range(0 if has_options else _ANSWER_LINES))])
    _build(document, lesson.title, f"Worksheet  ·  Name: {'_' * 40}", blocks, setter)
    return document


def key(lesson: Lesson, steps: Sequence[Printed], fonts: Fonts) -> Document:
    document, setter = Document(), Typesetter(fonts, _PAPER_TEXT)
    blocks = [
        [
            setter.plain(each.title, 1.3, True, spaceBefore=16, spaceAfter=0),
            *setter.question_of(each.step, each.readings),
            setter.rich(f"<b>Answer:</b> {each.answer}", spaceBefore=5),
            *([setter.rich(f"Hint: {each.hint}", textColor=LIGHT.muted)] if each.hint else []),
            *setter.formulas_of(each.step, each.solved or each.readings),
            *_aside("" if each.solved else each.settings, replace(setter, size=8)),
        ]
        for each in steps
    ]
    _build(document, lesson.title, "Key", blocks or [[setter.plain("This lesson has no questions.")]], setter)
    return document


def _build(document: Document, title: str, kind: str, blocks: list[list[Flowable]], setter: Typesetter) -> None:
    def foot(canvas: Canvas, _: object) -> None:
        words = partial(_aside, _dotted(title, f"page {canvas.getPageNumber()}", CAUTION))
        _fill(canvas, (_PAPER_MARGIN + 6, 12, A4[0] - 2 * _PAPER_MARGIN, 20), setter.fonts, 7, words)

    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _PAPER_MARGIN)
    first, *rest = blocks
    head = [setter.plain(title, 1.7, True, spaceAfter=2), *_aside(kind, setter)]
    pages = SimpleDocTemplate(document.file, pagesize=A4, title=title, author="", initialFontName=FONT, **margins)
    pages.build([*head, *first, *map(KeepTogether, rest)], foot, foot)


def _fill(
    canvas: Canvas,
    box: tuple[float, float, float, float],
    fonts: Fonts,
    largest: float,
    make: Callable[[Typesetter], list[Flowable]],
) -> float:
    """Set the text in the box, as large as fits, and return its size."""
    size = largest
    while _height(parts := make(Typesetter(fonts, size)), box[2]) > box[3] and size >= _SMALLEST_LEGIBLE:
        size -= 1
    Frame(*box, 0, 0, 0, 0).addFromList([KeepInFrame(box[2], box[3], parts)], canvas)
    return size


def _height(parts: Sequence[Flowable], width: float) -> float:
    return sum(part.wrap(width, 10**6)[1] + part.getSpaceBefore() + part.getSpaceAfter() for part in parts)


def _dotted(*parts: str) -> str:
    return " \xa0·\xa0 ".join(filter(None, parts))


def _title(words: str, setter: Typesetter) -> list[Flowable]:
    return [setter.plain(words, bold=True, spaceAfter=0)]


def _aside(words: str, setter: Typesetter) -> list[Flowable]:
    return [setter.plain(words, textColor=LIGHT.muted, spaceAfter=2)] if words else []


def _words(each: Printed, setter: Typesetter) -> list[Flowable]:
    warnings = (setter.plain(warning, 0.8, textColor=LIGHT.warning) for warning in each.warnings)
    return [*setter.text_of(each.step, each.readings), *warnings, *setter.question_of(each.step, each.readings)]


def _all_words(each: Printed, setter: Typesetter) -> list[Flowable]:
    parts = setter.text_of, setter.formulas_of, setter.question_of
    return [flowable for part in parts for flowable in part(each.step, each.readings)]
