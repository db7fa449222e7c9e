"""The score as a bar for each discriminant direction, and the pair in the plane of the chosen one."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QWheelEvent

from faceviz.figures.joint_views import direction_order, direction_pictures, pair_ellipse
from faceviz.gui import style
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import CENTRE, RIGHT, columns, fitted, rows, split_top, to_image
from faceviz.workflows import wording
from faceviz.workflows.joint_score import JointScore

SHOWN = 36
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageUp: -SHOWN, Qt.Key.Key_PageDown: SHOWN}
_LINE = 14
# The ellipses hold about 39% and 86% of their pairs.
_DEVIATIONS = (1, 2)


def chosen_rank(state: JointState, joint: JointScore) -> int:
    """Until the user chooses: of the first directions, the one that pushes hardest the way that the score goes."""
    order = direction_order(joint.system)
    if state.view.rank is not None:
        return min(state.view.rank, len(order) - 1)
    breakdown = joint.breakdown()
    return int((breakdown.by_direction[order[:SHOWN]] * np.sign(breakdown.score)).argmax())


class DirectionBars(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Which traits speak for one person?")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def slots(self, joint: JointScore) -> dict[int, QRectF]:
        """The column of each rank on the page that holds the chosen one."""
        first = chosen_rank(self.state, joint) // SHOWN * SHOWN
        ranks = range(first, min(first + SHOWN, len(joint.system.owners)))
        room = self.body.adjusted(self.px(30), 0, 0, -self.px(_LINE + 2))
        return dict(zip(ranks, columns(room, [1] * len(ranks), 0), strict=True))

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        order, slots, chosen = direction_order(joint.system), self.slots(joint), chosen_rank(self.state, joint)
        shares, ratios = joint.breakdown(self.state.view.variant).by_direction[order], joint.system.joined.ratios[order]
        here = shares[list(slots)].sum()
        detail = f"Directions {min(slots) + 1}–{max(slots) + 1} add {wording.signed(here)}"
        if len(slots) < len(order):
            detail += f", the other {len(order) - len(slots)} add {wording.signed(shares.sum() - here)}"
        self.heading(painter, self.accessibleName(), detail)
        high, low = max(shares[:SHOWN].max(), shares.max(), 0.1), min(shares.min(), -0.1)
        for rank, slot in slots.items():
            if rank == chosen:
                painter.setPen(self.pen(self.theme.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.theme.line))
                painter.drawRoundedRect(slot, 3, 3)
            bars, variances = self._split(slot.adjusted(slot.width() * 0.16, 0, -slot.width() * 0.16, 0))
            zero, unit = bars.top() + bars.height() * high / (high - low), bars.height() / (high - low)
            bar = QRectF(bars.left(), zero, bars.width(), -shares[rank] * unit).normalized()
            painter.fillRect(bar, QColor(self.sign_colour(shares[rank])))
            unit = variances.height() / (1 + ratios[0])
            for base, height, colour in ((0, 1, self.theme.impostor), (1, ratios[rank], self.method_colour)):
                top = variances.bottom() - (base + height) * unit
                painter.fillRect(QRectF(variances.left(), top, variances.width(), height * unit), QColor(colour))
        self._draw_scales(painter, slots[min(slots)], low, high)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (joint := self.state.joint) and (rank := self._rank_at(event.position(), joint)) is not None:
            self.state.set_view(rank=rank)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.step(-round(event.angleDelta().y() / 120))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
        else:
            self.step(step)

    def step(self, by: int) -> None:
        if joint := self.state.joint:
            self.state.set_view(rank=int(np.clip(chosen_rank(self.state, joint) + by, 0, len(joint.system.owners) - 1)))

    def tip_at(self, position: QPointF, joint: JointScore) -> str:
        return "Click a direction. The arrows, the wheel, Page Up and Page Down reach the others."

    def _rank_at(self, position: QPointF, joint: JointScore) -> int | None:
        return next(
            (rank for rank, slot in self.slots(joint).items() if slot.left() <= position.x() < slot.right()), None
        )

    def _split(self, slot: QRectF) -> tuple[QRectF, QRectF]:
        bars, variances = split_top(slot.adjusted(0, 3, 0, -2), slot.height() * 0.7)
        return bars.adjusted(0, 0, 0, -self.px(5)), variances

    def _draw_scales(self, painter: QPainter, slot: QRectF, low: float, high: float) -> None:
        bars, _ = self._split(slot)
        zero = bars.top() + bars.height() * high / (high - low)
        painter.setPen(self.pen(self.theme.muted, 0.6))
        painter.drawLine(QPointF(slot.left(), zero), QPointF(self.width(), zero))
        line = self.px(_LINE)
        for top, value in ((bars.top() - line / 4, high), (bars.bottom() - 3 * line / 4, low)):
            self.text(
                painter,
                QRectF(0, top, slot.left() - 4, line),
                wording.signed(value),
                self.sign_colour(value),
                size=10,
                align=RIGHT,
            )
        key = QRectF(slot.left(), self.height() - line, self.width() - slot.left(), line)
        identity, within = columns(key, (1, 1), 6)
        self.swatch(painter, identity, "variance between people", self.method_colour)
        self.swatch(painter, within, "variance within a person", self.theme.impostor)


class DirectionPlane(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "The pair along one direction")

    def plane(self) -> QRectF:
        room = columns(self.body, (3, 2), 8)[0].adjusted(self.px(_LINE + 2), 0, 0, -self.px(_LINE + 2))
        square = fitted(room, 1, 1)
        square.moveTopLeft(room.topLeft())
        return square

    def place(self, joint: JointScore, gallery: float, probe: float) -> QPointF:
        direction = self._direction(joint)
        farthest = max(abs(side[direction]) for side in joint.breakdown().coordinates)
        reach = max(2.6 * np.sqrt(1 + joint.system.joined.ratios[direction]), 1.15 * farthest)
        return self.plane().center() + QPointF(gallery, -probe) * float(self.plane().width() / (2 * reach))

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        system, direction, breakdown = joint.system, self._direction(joint), joint.breakdown(self.state.view.variant)
        ratio, plane = float(system.joined.ratios[direction]), self.plane()
        share = wording.signed(breakdown.by_direction[direction], 2)
        title = f"Direction {chosen_rank(self.state, joint) + 1} adds {share}"
        source = system.parts[system.owners[direction]].title
        self.heading(painter, title, f"{source}; between ÷ within = {ratio:.2f}")
        painter.fillRect(plane, QColor(self.theme.well))
        centre = plane.center()
        unit = self.place(joint, 1, 0).x() - centre.x()
        for same, colour in ((False, self.theme.impostor), (True, self.theme.genuine)):
            painter.setPen(self.pen(colour))
            painter.setBrush(style.tinted(colour, 0.22))
            for deviations in _DEVIATIONS:
                points = pair_ellipse(ratio, len(joint.galleries), same, deviations) * unit
                painter.drawPolygon(QPolygonF([centre + QPointF(x, -y) for x, y in points]))
        dot = self.place(joint, *(float(side[direction]) for side in breakdown.coordinates))
        painter.setPen(self.pen(self.theme.text, 0.7, dashed=True))
        painter.drawPolyline([QPointF(plane.left(), dot.y()), dot, QPointF(dot.x(), plane.bottom())])
        painter.setPen(self.pen(self.theme.card, 1.5))
        painter.setBrush(QColor(self.theme.text))
        painter.drawEllipse(dot, self.px(5), self.px(5))
        self._draw_axis_names(painter, plane)
        self._draw_key(painter, joint, QRectF(QPointF(plane.right() + 10, plane.top()), self.body.bottomRight()))

    def _direction(self, joint: JointScore) -> int:
        return int(direction_order(joint.system)[chosen_rank(self.state, joint)])

    def _draw_axis_names(self, painter: QPainter, plane: QRectF) -> None:
        line = QRectF(plane.left(), plane.bottom() + 2, plane.width(), self.px(_LINE))
        for name, turn in (("gallery", 0), ("probe", -90)):
            painter.save()
            if turn:
                painter.translate(plane.left() - self.px(_LINE + 2), plane.bottom())
                painter.rotate(turn)
                painter.translate(-line.topLeft())
            self.text(painter, line, f"low   ‹  {name}  ›   high", self.theme.muted, size=10, align=CENTRE)
            painter.restore()

    def _draw_key(self, painter: QPainter, joint: JointScore, box: QRectF) -> None:
        key, rest = split_top(box, self.px(3 * _LINE + 3))
        entries = (
            ("this pair", self.theme.text),
            ("pairs of one person", self.theme.genuine),
            ("pairs of two people", self.theme.impostor),
        )
        for line, entry in zip(rows(key, 3), entries, strict=True):
            self.swatch(painter, line, *entry)
        faces = rest.adjusted(0, 4, 0, -self.px(_LINE + 2))
        if faces.height() < self.px(30):
            return
        sketches = direction_pictures(joint.system, self._direction(joint))
        for room, pixels, words in zip(columns(faces, (1, 1), 4), sketches, ("low", "high"), strict=True):
            picture = fitted(room, *pixels.shape[::-1])
            picture.moveBottom(room.bottom())
            painter.drawImage(picture, to_image(pixels))
            self.text(
                painter,
                QRectF(room.left(), room.bottom() + 2, room.width(), self.px(_LINE)),
                words,
                self.theme.muted,
                size=10,
                align=CENTRE,
            )
