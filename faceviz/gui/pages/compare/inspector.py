"""One patch, from its pixels to its share of the score."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QGridLayout

from faceviz.engine.free_parts.rules import RULES
from faceviz.figures import patch_views
from faceviz.figures.theme import Theme
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.formulas import patch_formulas
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.pair.panel import WAITING
from faceviz.gui.widgets.boxes import above
from faceviz.gui.widgets.canvas import Canvas, rows
from faceviz.gui.widgets.formula import FRACTION_HEIGHT, Formula, draw_formula
from faceviz.gui.widgets.heading import Heading
from faceviz.workflows.inspection import inspect_patch

# For each part: its share of a row, and the width in unscaled pixels under which it gives way to the others.
_IN_A_ROW = ((23, 520), (18, 740), (21, 0), (36, 0))
# For each part of a narrow or a large inspector: its row and column, and how many of each it spans.
_STACKED = ((0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2), (2, 0, 1, 2))
_SQUARE = ((0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 1), (1, 1, 1, 1))


class Inspector(ComparePanel):
    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "Patch inspector")
        self.pictures, self.coefficients, self.densities = map(ChartView, ("Pixels", "DCT", "Log densities"))
        self.formulas = _Formulas()
        self.headings = [Heading() for _ in _IN_A_ROW]
        bodies = self.pictures, self.coefficients, self.densities, self.formulas
        self._parts = [above((heading, 0), (body, 1)) for heading, body in zip(self.headings, bodies, strict=True)]
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(20)
        self._arrange()
        self.pictures.setToolTip(
            "The patch, the client's component that explains it best, and the nearest gallery patches in DCT space"
        )

    @property
    def is_dimmed(self) -> bool:
        """Whether the panel lags a drag. A pinned patch is being watched, so it keeps up."""
        return self.controller.is_hasty and self.compare.focus.pinned is None

    def shows(self) -> object:
        return super().shows(), self.compare.focus

    def refresh(self) -> None:
        if (inspected := self.compare.inspected) is None:
            for heading, title in zip(self.headings, ("One patch", "", "", ""), strict=True):
                heading.show_words(title)
            for view in (self.pictures, self.coefficients, self.densities):
                view.show_chart(None, WAITING * (view is self.densities))
            self.formulas.show_formulas(())
            return
        (comparison, patch), focus = inspected, self.compare.focus
        key = self.compare.rule_in(comparison)
        rule, detail = RULES[key], inspect_patch(comparison, patch, key)
        hint = "Pinned. Esc closes." if patch == focus.pinned else "Click a patch to pin it."
        raw = ", before T-norm" if comparison.model.worlds.cohort and not rule.needs_oracle else ""
        words = (
            (
                "Patch at row {}, column {}".format(*divmod(patch, comparison.grid.columns)),
                hint if comparison.used[patch] else "Masked: no rule counts it.",
            ),
            (f"Its {len(detail.coefficients)} DCT coefficients", f"on component {detail.component}'s mean ± σ"),
            ("Log densities", "How likely is it under each model?"),
            (f"How {comparison.method_label(key)} counts it{raw}", ""),
        )
        for heading, each in zip(self.headings, words, strict=True):
            heading.show_words(*each)
        self.pictures.show_chart(patch_views.pictures(detail))
        self.coefficients.show_chart(patch_views.coefficients(detail))
        self.densities.show_chart(patch_views.densities(comparison, detail, rule.needs_oracle))
        score = float(rule.score(comparison.evidence, comparison.used))
        self.formulas.show_formulas(patch_formulas(detail, rule, int(comparison.used.sum()), score))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        is_row, is_stacked = (
            self.width() > 2.3 * self.height() and self.height() < self.px(300),
            self.width() < self.px(520),
        )
        is_stacked &= not is_row
        for number, (part, (share, least)) in enumerate(zip(self._parts, _IN_A_ROW, strict=True)):
            is_shown = self.width() >= self.px(least) if is_row else not (number == 1 and self.width() < self.px(330))
            self._grid.removeWidget(part)
            self._grid.addWidget(
                part, *((0, number, 1, 1) if is_row else (_STACKED if is_stacked else _SQUARE)[number])
            )
            part.setVisible(is_shown)
            self._grid.setColumnStretch(number, is_shown * (share if is_row else number < 2))
            self._grid.setRowStretch(number, number < (1 if is_row else 3 if is_stacked else 2))
            self.headings[number].set_subtitle_visible(number < 3 and not self.theme.hides_settings)


class _Formulas(Canvas):
    fills_card = True

    def __init__(self) -> None:
        super().__init__("The rule's formulas, with this patch's numbers")
        self.lines: Sequence[Formula] = ()

    def show_formulas(self, lines: Sequence[Formula]) -> None:
        self.lines = lines
        self.update()

    def draw(self, painter: QPainter) -> None:
        size = min(max(self.theme.text_size(12), self.width() / 24), self.px(24))
        for box, formula in zip(rows(QRectF(self.rect()), len(self.lines) or 1), self.lines, strict=False):
            draw_formula(painter, box, formula, min(size, box.height() / FRACTION_HEIGHT), self.theme.text)
