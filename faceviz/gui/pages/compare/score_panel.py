"""Every method's score against its own genuine and impostor reference scores."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QFontMetricsF, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.methods import METHOD_NAMES
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.pages.compare.presets import explain_other, other_preset
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, DIMMED, RIGHT, columns, rows
from faceviz.gui.widgets.controls import button, show_tip
from faceviz.gui.widgets.score_strip import draw_dotted, draw_error_bar, draw_score_strip, explain_strip
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.jitter import JITTER

_SWITCH_HEIGHT, _OTHER_HEIGHT, _KEY_HEIGHT, _ROOMY_ROW = 18, 18, 13, 28
_ROW_PARTS = (5.4, 6.6)
_KEY_TIP = (
    "Grey and blue: the scores of impostor and genuine reference pairs as far apart in pose.\n"
    f"Error bar: ± one standard deviation of this pair's score when its points are jittered by {JITTER:.0%} "
    "of the face.\nIt appears once the pair has been still for a moment."
)


class ScorePanel(ComparePanel):
    def __init__(self, compare: CompareController, presets: Sequence[QAction]) -> None:
        super().__init__(compare, "Scores")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.switch = [button(preset, "small") for preset in presets]
        for half in self.switch:
            half.setParent(self)

    def row_boxes(self) -> dict[str, QRectF]:
        top = self.px(_SWITCH_HEIGHT + (_OTHER_HEIGHT if self._shows_other else 2))
        box = QRectF(self.rect()).adjusted(0, top, 0, -self.px(2 * _KEY_HEIGHT))
        return dict(zip(self._methods, rows(box, len(self._methods)), strict=True))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.place_buttons(self.switch, 0, self.px(_SWITCH_HEIGHT))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.place_buttons(self.switch, 0, self.px(_SWITCH_HEIGHT))

    def draw(self, painter: QPainter) -> None:
        title = QRectF(0, 0, self.switch[0].x() - 4, self.px(_SWITCH_HEIGHT))
        self.text(painter, title, "Scores", size=style.BODY, bold=True)
        self.draw_kept(painter, "key", None, self._draw_key)
        comparison = self.controller.comparison
        if comparison and self._shows_other:
            painter.setOpacity(DIMMED if self.controller.lagging else 1)
            self._draw_other(painter, comparison)
        for key, box in self.row_boxes().items():
            painter.setOpacity(DIMMED if key in self.controller.lagging else 1)
            if comparison and key == self.compare.rule:
                painter.setPen(self.pen(self.theme.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.theme.well))
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            self._draw_row(painter, box.adjusted(6, 2, -8, -2), key, comparison)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        key = self._rule_at(event.position())
        if key in RULES:
            self.compare.choose_rule(key)
        elif key:
            self.controller.choose_joint_method(key)
            self.controller.page_wanted.emit("joint-bayes")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            keys = list(RULES)
            self.compare.choose_rule(keys[(keys.index(self.compare.view.rule) + ARROWS[event.key()][1]) % len(keys)])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            show_tip(self, event, self.explanation(QPointF(event.pos())))
            return True
        return super().event(event)

    def explanation(self, position: QPointF) -> str:
        comparison, key = self.controller.comparison, self._rule_at(position)
        other = self.controller.other_wiam
        about_other = explain_other(comparison, other) if comparison and other else []
        if key is None:
            return "\n".join(about_other) if position.y() < self.height() / 2 else _KEY_TIP
        meaning = RULES[key].title if key in RULES else "it uses no patches. Click to see it taken apart"
        method = comparison.scores.get(key) if comparison else None
        lines = explain_strip(method, self.controller.spreads.get(key)) if method else []
        return "\n".join([f"{METHOD_NAMES[key]}: {meaning}", *lines, *(about_other if key == "wiam" else ())])

    @property
    def _methods(self) -> list[str]:
        return [*RULES, *(self.controller.comparison.joints if self.controller.comparison else ())]

    @property
    def _shows_other(self) -> bool:
        needed = _SWITCH_HEIGHT + _OTHER_HEIGHT + 2 * _KEY_HEIGHT + _ROOMY_ROW * len(self._methods)
        return self.controller.other_wiam is not None and self.height() >= self.px(needed)

    def _rule_at(self, position: QPointF) -> str | None:
        return next((key for key, box in self.row_boxes().items() if box.contains(position)), None)

    def _draw_other(self, painter: QPainter, comparison: Comparison) -> None:
        if (other := self.controller.other_wiam) is None:
            return
        line = QRectF(0, self.px(_SWITCH_HEIGHT), self.width(), self.px(_OTHER_HEIGHT))
        name, verdict = f"{other_preset(comparison)}: ", wording.VERDICT_LABELS[other.verdict]
        indent = QFontMetricsF(style.font(self.px(style.SMALL))).horizontalAdvance(name)
        self.text(painter, line, name, self.theme.muted)
        colour, is_sure = self.theme.verdict_colour(other.verdict), other.verdict in ("same", "different")
        self.text(painter, line.adjusted(indent, 0, 0, 0), verdict, colour, bold=is_sure)

    def _draw_key(self, painter: QPainter) -> None:
        foot = QRectF(6, self.height() - self.px(2 * _KEY_HEIGHT), self.width() - 14, self.px(2 * _KEY_HEIGHT))
        axis, line = rows(foot, 2)
        entries = (("impostors", self.theme.impostor), ("genuine", self.theme.genuine), ("jitter", None))
        for box, (words, colour) in zip(columns(line, (1.2, 1.05, 0.75), 2), entries, strict=True):
            swatch = QRectF(box.left(), box.top() + self.px(2.5), self.px(8), self.px(8))
            if colour:
                painter.fillRect(swatch, style.tinted(colour, 0.7))
            else:
                draw_error_bar(self, painter, self.theme.text, swatch.left(), swatch.right(), swatch.center().y())
            self.text(painter, box.adjusted(self.px(11), 0, 0, 0), words, self.theme.muted, size=10)

        beside, strip = columns(axis, _ROW_PARTS, 10)
        draw_dotted(self, painter, beside.left() + 1, beside.top() + 1, beside.bottom() - 1)
        self.text(painter, beside.adjusted(self.px(7), 0, 0, 0), "equal-error line", self.theme.muted, size=10)
        self.text(painter, strip, "different", self.theme.different, size=10)
        self.text(painter, strip, "same", self.theme.same, size=10, align=RIGHT)

    def _draw_row(self, painter: QPainter, box: QRectF, key: str, comparison: Comparison | None) -> None:
        words, strip = columns(box, _ROW_PARTS, 10)
        spare = max(words.height() - self.px(34), 0) / 2
        upper, lower = rows(words.adjusted(0, spare, 0, -spare), 2)
        name, number = columns(upper, (1.1, 1), 2)
        self.text(
            painter, name if key in RULES else upper, METHOD_NAMES[key], self.theme.methods[key], size=13, bold=True
        )
        if comparison is None:
            return
        method = comparison.scores.get(key)
        if method is None:
            self.text(painter, lower, "no photo yet", self.theme.muted)
            invitation = "Add a second photo of the client"
            self.text(painter, strip, invitation, self.theme.accent, align=CENTRE, wrap=True)
            return
        # A long name takes the upper line, so its score shares the lower one with the verdict.
        if key not in RULES:
            lower, number = columns(lower, (1.75, 1), 2)
        value = wording.number(method.score) if key in RULES else wording.signed(method.score)
        self.text(painter, number, value, self.theme.muted, align=RIGHT)
        is_oracle = key in RULES and RULES[key].needs_oracle
        leaky = is_oracle and comparison.oracle_is_leaky
        verdict = "leaky" if leaky else wording.VERDICT_LABELS[method.verdict]
        colour = self.theme.warning if leaky else self.theme.verdict_colour(method.verdict)
        self.text(painter, lower, verdict, colour, size=style.BODY, bold=method.verdict in ("same", "different"))
        if method.reference:
            spread = self.controller.spreads.get(key)
            draw_score_strip(self, painter, strip, key, method.score, method.reference, is_oracle, spread)
        else:
            lacking = "in this preset" if is_oracle and comparison.model.is_tuned else "for these poses"
            why = "It has seen the probe" if leaky else f"No reference {lacking}"
            self.text(painter, strip, why, self.theme.muted, align=CENTRE, wrap=True)
