"""A painted panel of this page."""

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QColor, QHelpEvent, QPainter

from faceviz.figures import patch_maps
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.pair.panel import Panel
from faceviz.gui.widgets.canvas import CENTRE, LEFT, RIGHT, rows, split_top, to_image
from faceviz.gui.widgets.controls import show_tip
from faceviz.workflows.joint_score import JointScore

LEGEND_HEIGHT = 25


class JointPanel(Panel):
    fills_card, follows_drags = True, False

    def __init__(self, state: JointState, description: str) -> None:
        super().__init__(state.controller, description)
        self.state = state
        state.view_changed.connect(self.update)

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        raise NotImplementedError

    def tip_at(self, position: QPointF, joint: JointScore) -> str:
        return ""

    def draw(self, painter: QPainter) -> None:
        if joint := self.state.joint:
            self.draw_score(painter, joint)
            return
        self.heading(painter, self.accessibleName(), "")
        painter.fillRect(self.body, QColor(self.theme.well))
        words = (
            "Not in this model." if self.controller.comparison else "Appears once both faces have their five points."
        )
        self.text(painter, self.body.adjusted(10, 0, -10, 0), words, self.theme.muted, align=CENTRE, wrap=True)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (joint := self.state.joint):
            show_tip(self, event, self.tip_at(QPointF(event.pos()), joint))
            return True
        return super().event(event)

    def two_lines(self, box: QRectF) -> tuple[QRectF, QRectF | None]:
        """Two lines in the middle of a row, or the whole row and None where they would touch."""
        if box.height() < self.px(27):
            return box, None
        spare = max(box.height() - self.px(31), 0) / 2
        upper, lower = rows(box.adjusted(0, spare, 0, -spare), 2)
        return upper, lower

    @property
    def method_colour(self) -> str:
        return self.theme.methods[self.controller.joint_method]

    def sign_colour(self, value: float) -> str:
        return self.theme.same if value > 0 else self.theme.different

    def colour_bar(self, painter: QPainter, box: QRectF, red: str, blue: str) -> None:
        """The scale of a map of regions, with words for its two ends."""
        bar, rest = split_top(box.adjusted(0, self.px(2), 0, 0), self.px(8))
        painter.drawImage(bar, to_image(patch_maps.posterior_colours()[None]))
        for words, align in ((red, LEFT), ("0", CENTRE), (blue, RIGHT)):
            self.text(painter, rest.adjusted(0, 2, 0, 0), words, size=10, align=align)

    def swatch(self, painter: QPainter, box: QRectF, words: str, colour: str) -> None:
        """One entry of a legend."""
        side = self.px(8)
        painter.fillRect(QRectF(box.left(), box.center().y() - side / 2, side, side), QColor(colour))
        self.text(painter, box.adjusted(side + self.px(4), 0, 0, 0), words, self.theme.muted, size=10)
