"""The selected point's figures: two that follow the threshold, over those that do not."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QMouseEvent, QPainter

from faceviz.figures.report.tables import percent
from faceviz.figures.theme import Theme
from faceviz.gui.pages.study.results.panel import ResultsPanel
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.pages.study.results.words import interval, point_tip
from faceviz.gui.widgets.canvas import LEFT, RIGHT, columns, split_top
from faceviz.gui.widgets.parts import show_tip_at

_LIVE_HEIGHT, _FIXED_HEIGHT = 40, 52
_FIXED_FARS = (0.01, 0.1)


class Measure(NamedTuple):
    name: str
    value: str
    detail: str
    tip: str


class Measures(ResultsPanel):
    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Error rates")
        self._details = False
        self.set_theme(self.theme)
        state.changed.connect(self._describe)

    def show_details(self, shown: bool) -> None:
        self._details = shown
        self._describe()
        self.update()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.fix_height(self.px(_LIVE_HEIGHT + _FIXED_HEIGHT))

    def measures(self, point: Point) -> list[Measure]:
        row, rates, notes = point.row, point.roc.rates_at(self.state.threshold), point.summary.notes
        far = next((far for far in _FIXED_FARS if row.frr_at_far[far]), _FIXED_FARS[0])
        frr = row.frr_at_far[far]
        every_frr = [
            f"FRR at {100 * at:g}% FAR: "
            + (f"{percent(rate.value)} ({interval(rate.low, rate.high)})" if rate else "too few impostor trials")
            for at, rate in row.frr_at_far.items()
        ]

        def tip(meaning: str, word: str) -> str:
            return "\n".join([meaning, *(note for note in notes if word in note)])

        found = [
            Measure(
                "False rejects",
                percent(rates.frr),
                f"FRR: {rates.false_rejects:,} of {row.genuine:,}",
                "False reject rate: genuine trials below the threshold.",
            ),
            Measure(
                "False accepts",
                percent(rates.far),
                f"FAR: {rates.false_accepts:,} of {row.impostor:,}",
                "False accept rate: impostor trials at or above the threshold.",
            ),
            Measure(
                "EER",
                percent(row.eer),
                interval(row.low, row.high),
                tip("Equal error rate: where FAR equals FRR.", "Intervals"),
            ),
        ]
        if frr:
            name = f"FRR at {far:.0%} FAR"
            found.append(Measure(name, percent(frr.value), interval(frr.low, frr.high), "\n".join(every_frr)))
        if self._details and row.hter is not None:
            meaning = "Half total error rate: the mean of FAR and FRR, at a threshold fixed on other people."
            found.append(Measure("HTER", percent(row.hter), "held out", tip(meaning, "HTER")))
        if self._details and row.cllr is not None:
            meaning = "The cost of the calibrated log likelihood ratios, in bits: 0 is perfect and 1 tells nothing."
            found.append(Measure("Cllr", f"{row.cllr:.2f}", f"min {row.min_cllr:.2f}", tip(meaning, "Cllr")))
        return found

    def draw_point(self, painter: QPainter, point: Point) -> None:
        muted, boxes, measures = self.theme.muted, self._boxes(point), self.measures(point)
        # The figure comes first, so that a narrow card can only cut its name.
        rates = [f"{measure.value} {measure.name.lower()}" for measure in measures[:2]]
        bold_fits = sum(self.width_of(rate, bold=True) for rate in rates) + 6 <= self.width()
        # Each rate stands under the end of the histograms where its errors lie.
        for rate, measure, box, align in zip(rates, measures, boxes, (LEFT, RIGHT), strict=False):
            value, detail = split_top(box, self.px(20))
            self.text(painter, value, rate, size=15, bold=bold_fits, align=align)
            self.text(painter, split_top(detail, self.px(14))[0], measure.detail, muted, align=align)
        painter.setPen(self.pen(self.theme.line))
        painter.drawLine(QPointF(0, boxes[-1].top() - 0.5), QPointF(self.width(), boxes[-1].top() - 0.5))
        for measure, box in zip(measures[2:], boxes[2:], strict=False):
            name, rest = split_top(box.adjusted(0, self.px(5), 0, 0), self.px(14))
            value, detail = split_top(rest, self.px(19))
            self.text(painter, name, measure.name, muted, size=10)
            self.text(painter, value, measure.value, size=15, bold=True)
            self.text(painter, detail, measure.detail, muted, size=10)

    def tip_at(self, position: QPointF, point: Point) -> str:
        pairs = zip(self.measures(point), self._boxes(point), strict=False)
        return next((measure.tip for measure, box in pairs if box.contains(position)), "")

    def explain(self) -> None:
        """Show all that pointing at the selected point and at its measures would."""
        if point := self.state.point:
            tips = point_tip(self.state, point.row), *(measure.tip for measure in self.measures(point))
            lines = *"\n".join(tips).splitlines(), point.evaluation.protocol, *point.summary.notes
            show_tip_at(self, "\n".join(dict.fromkeys(filter(None, lines))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.explain()

    def _boxes(self, point: Point) -> list[QRectF]:
        live, fixed = split_top(QRectF(self.rect()), self.px(_LIVE_HEIGHT))
        measures = self.measures(point)
        counts = [self.width_of(f"{each.name} {each.value}") for each in measures[:2]]
        widths = [
            max(self.width_of(each.name, 10), self.width_of(each.value, 15, bold=True), self.width_of(each.detail, 10))
            for each in measures[2:]
        ]
        # The last ones wait for a wider card, so that no figure is cut short.
        while len(widths) > 1 and sum(widths) + 6 * (len(widths) - 1) > fixed.width():
            widths.pop()
        return [*columns(live, counts, 6), *columns(fixed, widths, 6)]

    def _describe(self) -> None:
        measures = self.measures(self.state.point) if self.state.point else []
        self.setAccessibleDescription("; ".join(f"{each.name} {each.value}, {each.detail}" for each in measures))
