"""What one descriptor's model has learned: its two spectra, A and G, and the course of EM."""

from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.engine.joint_bayes.system import Part
from faceviz.figures import joint_model
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.boxes import above, beside
from faceviz.gui.widgets.heading import Heading

_COLUMNS = (
    ("The two covariances", "their variances, largest first", 5),
    ("Matrix A", "weighs each face alone", 4),
    ("Matrix G", "weighs one against the other", 4),
    ("Learning by EM", "log-likelihood gained per photo", 5),
)


class ModelPanel(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "The model")
        self.plots = [ChartView(title) for title, _, _ in _COLUMNS]
        columns = (
            (above((Heading(title, meaning), 0), (plot, 1)), share)
            for (title, meaning, share), plot in zip(_COLUMNS, self.plots, strict=True)
        )
        self.lay_out(beside(*columns), has_heading=False)

    @property
    def part(self) -> Part | None:
        joint = self.state.joint
        return joint.system.parts[self.state.view.part % len(joint.system.parts)] if joint else None

    def shows(self) -> object:
        """What the panel draws from. The model is the same for every pair."""
        return self.part, self.controller.comparison is None

    def show_score(self, joint: JointScore) -> None:
        if part := self.part:
            spectra, course = (
                make(part, self.mark.colour) for make in (joint_model.spectra_chart, joint_model.course_chart)
            )
            for plot, chart in zip(self.plots, (spectra, *joint_model.matrix_charts(part), course), strict=True):
                plot.show_chart(chart)
