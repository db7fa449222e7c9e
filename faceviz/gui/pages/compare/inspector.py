"""One patch, from its pixels, through the chosen rule's formula, to its share of the score."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QGridLayout

from faceviz.engine.methods.free_parts.rules import RULES, Rule
from faceviz.figures.pair import patch_views
from faceviz.figures.theme import Theme
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.compare.controller import CompareController, ComparePanel
from faceviz.gui.pair.panel import WAITING
from faceviz.gui.widgets.canvas import Canvas, rows
from faceviz.gui.widgets.formula import FRACTION_HEIGHT, Formula, draw_formula
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import above
from faceviz.workflows.pair.inspection import PatchDetail, inspect_patch
from faceviz.workflows.wording import number

# For each part: its share of a row, and the width in unscaled pixels under which it gives way to the others.
_IN_A_ROW = ((23, 520), (18, 740), (21, 0), (36, 0))
# For each part of a narrow or a large inspector: its row and column, and how many of each it spans.
_STACKED = ((0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2), (2, 0, 1, 2))
_SQUARE = ((0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 1), (1, 1, 1, 1))
# Each stands for that model's density at the patch.
SYMBOLS = {
    "client": "<i>C<sub>i</sub></i>",
    "world_gallery": "<i>W<sub>i</sub></i>",
    "world_probe": "<i>W<sub>j</sub></i>",
    "oracle": "<i>C<sub>j</sub></i>",
}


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
        for place, (part, (share, least)) in enumerate(zip(self._parts, _IN_A_ROW, strict=True)):
            is_shown = self.width() >= self.px(least) if is_row else not (place == 1 and self.width() < self.px(330))
            self._grid.removeWidget(part)
            self._grid.addWidget(part, *((0, place, 1, 1) if is_row else (_STACKED if is_stacked else _SQUARE)[place]))
            part.setVisible(is_shown)
            self._grid.setColumnStretch(place, is_shown * (share if is_row else place < 2))
            self._grid.setRowStretch(place, place < (1 if is_row else 3 if is_stacked else 2))
            self.headings[place].set_subtitle_visible(place < 3 and not self.theme.hides_settings)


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
            draw_formula(painter, box, formula, min(size, box.height() / FRACTION_HEIGHT), self.theme)


def patch_formulas(detail: PatchDetail, rule: Rule, patch_count: int, score: float) -> list[Formula]:
    """Three lines, of which the last is the share and the score."""
    values = {name: f"e<sup>{number(log, 2)}</sup>" for name, log in detail.log_densities.items()}
    client, world = rule.sides
    in_symbols, in_numbers = ((client.format(**n), f"{client} + {world}".format(**n)) for n in (SYMBOLS, values))
    result = f"= <b>{_short(detail.rule_posterior)}</b>"
    # A rule with a posterior of its own must not seem to contradict the map's.
    p = "<i>P</i>" if rule.sides == Rule.sides else f"<i>P</i><sub>{rule.name}</sub>"

    lines: list[Formula]
    if rule.sides != Rule.sides:
        lines = [[f"{p} =", in_symbols], ["=", in_numbers, result]]
    elif rule.weighted_by_delta:
        ratios = [(names["world_gallery"], names["world_probe"]) for names in (SYMBOLS, values)]
        delta: Formula = ["<i>δ</i> = min(1,", ratios[0], ") = min(1,", ratios[1], f") = <b>{_short(detail.delta)}</b>"]
        lines = [[f"{p} =", in_symbols, "=", in_numbers, result], delta]
    else:
        ignored = f"<i>δ</i> = {_short(detail.delta)}, which {rule.name} ignores"
        lines = [[f"{p} =", in_symbols, "=", in_numbers, result], [ignored]]

    term = f"log {p}" if rule.geometric else "<i>δP</i>" if rule.weighted_by_delta else p
    mean = f"Σ {term}", "Σ <i>δ</i>" if rule.weighted_by_delta else str(patch_count)
    lead = f"{rule.name} =" if rule.geometric else f"{rule.name} = log"
    share = f"= <b>{detail.share:.2%}</b>&nbsp;&nbsp;&nbsp;"
    return [*lines, ["share =", (term, f"Σ {term}"), share, lead, mean, f"= {number(score)}"]]


def _short(value: float) -> str:
    if value >= 0.0005 or value == 0:
        return f"{value:.3f}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}×10<sup>{number(int(exponent), 0)}</sup>"
