"""The score as a bar for each component, and the pair in the plane of the chosen one."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent

from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.figures.pair import components
from faceviz.figures.pair.components import SHOWN
from faceviz.figures.pair.region_maps import component_sketches
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.pages.joint_bayes.panel import ChartRow, JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import above, beside
from faceviz.gui.widgets.score_row import StripKey
from faceviz.workflows import wording

_STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageUp: -SHOWN,
    Qt.Key.Key_PageDown: SHOWN,
}
_NOTCH = 120


class Components(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Score by component")
        self.bars, self.plane = ComponentBars(state), ChartView("The pair along one component")
        self.chosen, self.sketches, key = Heading(), ChartRow("The component's two ends"), StripKey()
        key.show_layers(components.PLANE_KEY)
        key.setToolTip("The ellipses hold 39% and 86% of the pairs of one person, and of two")
        one = beside((self.plane, 2), (above((self.sketches, 1), (key, 0)), 3), gap=4)
        halves = (above((self.heading, 0), (self.bars, 1)), 6), (above((self.chosen, 0), (one, 1)), 5)
        self.lay_out(beside(*halves), has_heading=False)

    def show_score(self, joint: JointScore) -> None:
        system, breakdown, rank = joint.system, self.state.breakdown(joint), self.state.rank(joint.explanation())
        self.bars.setVisible(rank is not None)
        self.sketches.setVisible(rank is not None)
        if rank is None:
            self.heading.show_words(self.accessibleName(), components.ALL_ALIKE)
            self.chosen.show_words("All components")
            self.plane.show_chart(components.agreement_chart(breakdown))
            return
        ranks, direction = (
            components.ranks_around(system.joined, rank),
            components.direction_order(system.joined)[rank],
        )
        self.heading.show_words(self.accessibleName(), components.component_sum(breakdown, ranks))
        self.bars.show_chart(components.component_bars(breakdown, ranks, self.mark.colour, rank))
        self.chosen.show_words(
            f"Component {rank + 1} adds {wording.signed(breakdown.by_direction[direction], 2)}",
            f"{system.parts[system.owners[direction]].title}; between ÷ within = {system.joined.ratios[direction]:.2f}",
        )
        self.plane.show_chart(components.component_plane(breakdown, direction))
        self.sketches.show_charts(component_sketches(system, direction))


class ComponentBars(ChartView):
    def __init__(self, state: JointState) -> None:
        super().__init__("The components, the most telling first")
        self._state, self._turned = state, 0
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click a component. The arrows, the wheel, Page Up and Page Down reach the others")

    def on_press(self, pointer: Pointer) -> None:
        if self.chart and self.chart.x.low < pointer.x < self.chart.x.high:
            self._state.choose_rank(round(pointer.x) - 1)

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        self.on_press(pointer)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A trackpad sends many small turns, which add up to a wheel's notch.
        self._turned += event.angleDelta().y()
        if notches := int(self._turned / _NOTCH):
            self._turned -= notches * _NOTCH
            self._state.step_rank(-notches)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self._state.step_rank(_STEPS[event.key()])
        else:
            super().keyPressEvent(event)
