"""Each face as its identity plus its variation, sketched from the model's own numbers."""

from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.figures.joint_views import split_charts
from faceviz.gui.pages.joint_bayes.panel import ChartRow, JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.boxes import beside

_QUESTION = (
    "What is the person, and what is only this photo? In these sketches, one person's two identities look alike."
)


class IdentitySplit(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Identity and variation")
        self.gallery, self.probe = ChartRow("The gallery's parts"), ChartRow("The probe's parts")
        self.lay_out(beside((self.gallery, 1), (self.probe, 1), gap=48))

    def show_score(self, joint: JointScore) -> None:
        self.heading.show_words(self.accessibleName(), _QUESTION)
        self.gallery.show_charts(split_charts(joint.system, "Gallery", list(joint.galleries)))
        self.probe.show_charts(split_charts(joint.system, "Probe", [joint.probe]))
