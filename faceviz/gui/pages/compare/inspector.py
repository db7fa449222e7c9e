"""One patch, from its pixels to its share of the score."""

import itertools

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.rules import RULES
from faceviz.figures.patch_maps import grey_levels
from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.formulas import SYMBOLS, patch_formulas
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.widgets.canvas import RIGHT, columns, draw_blocky, rows, split_top
from faceviz.gui.widgets.formula import draw_formula
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.inspection import PatchDetail, inspect_patch
from faceviz.workflows.wording import degrees, number

# Under this width, in unscaled pixels, the coefficients give way to the rest.
_ROOM_FOR_ALL = 760
_TALL_ENOUGH = 110
_GREATEST_GAIN = 4.0
_COEFFICIENT_REACH = 40.0
_LOG_DENSITY_SPAN = 12.0


class Inspector(ComparePanel):
    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "Patch inspector")
        compare.focus_changed.connect(self.update)

    @property
    def is_dimmed(self) -> bool:
        """A pinned patch is being watched, so it keeps up with a drag."""
        return self.controller.is_hasty and self.compare.focus.pinned is None

    def draw(self, painter: QPainter) -> None:
        comparison, rule, focus = self.controller.comparison, self.compare.rule, self.compare.focus
        patch = self.compare.inspected_patch
        if comparison is None or patch is None:
            self.heading(painter, "One patch", "Its pixels, coefficients, densities and share appear here.")
            return
        detail = inspect_patch(comparison, patch, rule)
        row, column = divmod(patch, comparison.grid.columns)
        if focus.patch is None:
            hint = "Hover over a map for others."
        else:
            hint = "Pinned. Arrows move, Esc clears." if patch == focus.pinned else "Click to pin, drag to select."
        if not comparison.used[patch]:
            hint = "Painted out: no rule counts it."

        roomy = self.width() >= self.px(_ROOM_FOR_ALL)
        boxes = columns(QRectF(self.rect()), (22, 19, 20, 35) if roomy else (22, 22, 35), self.px(20 if roomy else 12))
        painter.setPen(self.pen(self.theme.line))
        for before, after in itertools.pairwise(boxes):
            x = round((before.right() + after.left()) / 2) + 0.5
            painter.drawLine(QPointF(x, 2), QPointF(x, self.height() - 2))

        self._draw_pictures(
            painter, self.heading(painter, f"Patch at row {row}, column {column}", hint, boxes[0]), detail
        )
        if roomy:
            title = f"Its {len(detail.coefficients)} DCT coefficients"
            body = self.heading(painter, title, f"on component {detail.component}'s mean ± σ", boxes[1])
            self._draw_coefficients(painter, body, detail)
        body = self.heading(painter, "How likely is it?", "log density under each model", boxes[-2])
        self._draw_densities(painter, body, comparison, detail)
        raw_score = float(RULES[rule].score(comparison.evidence, comparison.used))
        formulas = patch_formulas(detail, RULES[rule], int(comparison.used.sum()), raw_score)
        subtitle = RULES[rule].title
        if self.body.height() < self.px(_TALL_ENOUGH):
            formulas, subtitle = formulas[:-1], f"its share is {detail.share:.2%}"
        elif comparison.model.worlds.cohort and not RULES[rule].needs_oracle:
            subtitle += ", before T-norm"
        body = self.heading(painter, f"How {comparison.method_label(rule)} counts it", subtitle, boxes[-1])
        size = min(max(self.px(13), body.width() / 24), self.px(18))
        for box, formula in zip(rows(body, len(formulas)), formulas, strict=True):
            draw_formula(painter, box, formula, size, self.theme.text)

    def _draw_pictures(self, painter: QPainter, box: QRectF, detail: PatchDetail) -> None:
        caption, gap = self.px(17), self.px(6)
        with_nearest = box.height() >= self.px(_TALL_ENOUGH)
        width = min(box.width(), (box.height() - 2 * caption) * 1.3 if with_nearest else 2 * (box.height() - caption))
        large, small = (width - gap) / 2, (width - 3 * gap) / 4

        # One stretch for all the pictures: it shows their structure and keeps their differences.
        middle, gain = detail.pixels.mean(), 1 / max(float(detail.pixels.std()), 1 / _GREATEST_GAIN)

        def picture(left: float, top: float, side: float, values: Floats) -> None:
            draw_blocky(painter, QRectF(box.left() + left, top, side, side), grey_levels((values - middle) * gain))

        captions = ("its pixels", f"component {detail.component}")
        for place, (values, words) in enumerate(zip((detail.pixels, detail.component_picture), captions, strict=True)):
            picture(place * (large + gap), box.top(), large, values)
            room = QRectF(box.left() + place * (large + gap), box.top() + large, large + gap - 1, caption)
            if place:
                room.setRight(box.right())
            self.text(painter, room, words, self.theme.muted)
        if not with_nearest:
            return
        top = box.top() + large + caption + gap / 2
        for place, values in enumerate(detail.nearest_gallery):
            picture(place * (small + gap), top, small, values)
        self.text(
            painter,
            QRectF(box.left(), top + small, box.width(), caption),
            "nearest gallery patches",
            self.theme.muted,
        )

    def _draw_coefficients(self, painter: QPainter, box: QRectF, detail: PatchDetail) -> None:
        plot, axis = split_top(box, box.height() - self.px(16))

        # Roughly logarithmic, or the first coefficient would flatten all the others.
        mean, deviation = detail.component_mean, detail.component_deviation
        heights = np.arcsinh(2 * np.array([detail.coefficients, mean + deviation, mean - deviation]))
        middle, left, width = plot.center().y(), plot.left(), plot.width() / len(mean)
        ys = middle - np.clip(heights / np.arcsinh(2 * _COEFFICIENT_REACH), -1, 1) * plot.height() / 2
        band, ink = style.tinted(self.theme.genuine, 0.28), style.tinted(self.theme.text)
        for place, (value, high, low) in enumerate(ys.T.tolist()):
            start, end = round(left + place * width), round(left + (place + 1) * width)
            painter.fillRect(start, round(high), end - start, round(low) - round(high), band)
            bar = QRectF(left + (place + 0.24) * width, min(value, middle), 0.52 * width, abs(value - middle))
            painter.fillRect(bar, ink)
        painter.setPen(self.pen(self.theme.muted, 0.6))
        painter.drawLine(QPointF(left, middle), QPointF(plot.right(), middle))
        self.text(painter, axis, "coarse", self.theme.muted)
        self.text(painter, axis, "fine", self.theme.muted, align=RIGHT)

    def _draw_densities(self, painter: QPainter, box: QRectF, comparison: Comparison, detail: PatchDetail) -> None:
        gallery_pose, probe_pose = degrees(comparison.client.pose), degrees(comparison.probe_pose)
        lines = {
            "client": (f"client at {gallery_pose}", self.theme.genuine),
            "world_gallery": (f"anyone at {gallery_pose}", self.theme.impostor),
            "world_probe": (f"anyone at {probe_pose}", self.theme.impostor),
        }
        if RULES[self.compare.rule].needs_oracle:
            lines["oracle"] = (f"client at {probe_pose}", self.theme.genuine)
        logs = [detail.log_densities[name] for name in lines]
        span = max(_LOG_DENSITY_SPAN, 1.15 * (max(logs) - min(logs)))
        for row, (name, (words, colour)), log in zip(rows(box, len(lines)), lines.items(), logs, strict=True):
            spare = max(row.height() - self.px(30), 0) / 2
            label, track = split_top(row.adjusted(0, spare, 0, -spare), min(self.px(20), row.height()))
            symbol, meaning, value = columns(label, (1, 4.6, 2.3), 2)
            draw_formula(painter, symbol.adjusted(0, -20, 0, 20), [SYMBOLS[name]], self.px(13), self.theme.text)
            self.text(painter, meaning, words, size=style.BODY)
            self.text(painter, value, number(log, 2), size=style.BODY, bold=True, align=RIGHT)
            if track.height() < 3:
                continue
            track.setHeight(min(track.height(), self.px(7)))
            painter.setPen(Qt.PenStyle.NoPen)
            for fill, fraction in ((self.theme.well, 0.0), (colour, (max(logs) - log) / span)):
                painter.setBrush(style.tinted(fill))
                painter.drawRoundedRect(track.adjusted(0, 0, -track.width() * fraction, 0), 3, 3)
