"""How well each region of the face tells people apart at each pose, from the model's reference people."""

from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.figures.joint_views import pose_charts, pose_colour_bar
from faceviz.gui.charts.face_map import ColourBar
from faceviz.gui.pages.joint_bayes.panel import ChartRow, JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.boxes import above, beside

_MEANING = "Blue: where unseen genuine pairs gain most over impostors. The nearest pose is outlined."
_MISSING = "This model has no reference people to measure it on. The built-in ones do, and so does one from Train."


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
