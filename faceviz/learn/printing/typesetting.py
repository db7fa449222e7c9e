"""A step's words and formulas as ReportLab's flowables. Sizes are in points."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Paragraph

from faceviz.figures.theme import LIGHT
from faceviz.learn.format import markup
from faceviz.learn.lesson import LETTERS, ChoiceTask, Step
from faceviz.learn.printing.fonts import FONT, Fonts

_TAG = re.compile(r"(<[^>]*>)")
# ReportLab's own subscripts hang into the next line.
_TAGS = {"<sub>": '<sub rise="20%" size="72%">', "<sup>": '<sup rise="38%" size="72%">'}
_TAGS |= {tag: tag for tag in ("<b>", "</b>", "<i>", "</i>", "</sub>", "</sup>")}
_LEADING = 1.32


@dataclass(frozen=True)
class Typesetter:
    fonts: Fonts
    size: float

    def plain(self, text: str, scale: float = 1, bold: bool = False, **style: Any) -> Paragraph:
        return self.rich(f"<b>{html.escape(text)}</b>" if bold else html.escape(text), scale, **style)

    def rich(self, rich: str, scale: float = 1, bullet: str = "", depth: int = 0, **style: Any) -> Paragraph:
        """A paragraph of `markup`'s rich text, whose only tags are its own."""
        parts = (
            _TAGS.get(part, "") if _TAG.fullmatch(part) else self.fonts.marked(html.unescape(part))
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
            self.rich(question, textColor=LIGHT.accent, spaceBefore=self.size),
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
