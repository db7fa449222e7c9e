"""The panels in Details that show the model itself: its matrices, identity and variation, and each region's worth."""

from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.engine.methods.joint_bayes.system import Part
from faceviz.figures.pair import components
from faceviz.figures.pair.region_maps import pose_charts, pose_colour_bar, split_charts
from faceviz.gui.charts.face_map import ColourBar
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.joint_bayes.panel import ChartRow, JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import above, beside

_COLUMNS = (
    ("The two covariances", "their variances, largest first", 5),
    ("Matrix A", "weighs each face alone", 4),
    ("Matrix G", "weighs one against the other", 4),
    ("Learning by EM", "log-likelihood gained per photo", 5),
)
_QUESTION = (
    "What is the person, and what is only this photo? In these sketches, one person's two identities look alike."
)
_MEANING = "Blue: where unseen genuine pairs gain most over impostors. The nearest pose is outlined."
_MISSING = "This model has no reference people to measure it on. The built-in ones do, and so does one from Train."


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
                make(part, self.mark.colour) for make in (components.spectra_chart, components.course_chart)
            )
            for plot, chart in zip(self.plots, (spectra, *components.matrix_charts(part), course), strict=True):
                plot.show_chart(chart)


class IdentitySplit(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Identity and variation")
        self.gallery, self.probe = ChartRow("The gallery's parts"), ChartRow("The probe's parts")
        self.lay_out(beside((self.gallery, 1), (self.probe, 1), gap=48))

    def show_score(self, joint: JointScore) -> None:
        self.heading.show_words(self.accessibleName(), _QUESTION)
        self.gallery.show_charts(split_charts(joint.system, "Gallery", list(joint.galleries)))
        self.probe.show_charts(split_charts(joint.system, "Probe", [joint.probe]))


class Discriminability(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Discriminability by pose")
        self.poses, self.colour_bar = ChartRow("The average faces at one pose"), ColourBar()
        top = beside((self.heading, 3), (self.colour_bar, 1))
        self.lay_out(above((top, 0), (self.poses, 1)), has_heading=False)

    def why_not(self, joint: JointScore) -> str:
        return "" if joint.system.worth else _MISSING

    def show_score(self, joint: JointScore) -> None:
        self.heading.show_words(self.accessibleName(), _MEANING)
        self.colour_bar.show_chart(pose_colour_bar())
        system = joint.system
        self.poses.show_charts(pose_charts(system.worth, system.region, joint.probe.face.yaw) if system.worth else ())
