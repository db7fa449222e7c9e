"""Each face as its identity plus its variation, sketched from the model's own numbers."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from faceviz.figures.joint_views import split_pictures
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import CENTRE, columns, fitted, to_image
from faceviz.workflows.joint_score import JointScore

_DETAIL = (
    "Sketches from the descriptors, each drawn on the average face. One person's two identities should look alike."
)


class IdentitySplit(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "What is the person, and what is only this photo?")

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        body = self.heading(painter, self.accessibleName(), _DETAIL).adjusted(0, 0, 0, -self.px(17))
        sides = ("Gallery", list(joint.galleries)), ("Probe", [joint.probe])
        for half, (role, faces) in zip(columns(body, (1, 1), self.px(22)), sides, strict=True):
            gap, names = self.px(14), (f"{role} as seen", "identity μ", "variation ε")
            pictures = split_pictures(joint.system, faces)
            for room, pixels, name, sign in zip(columns(half, (1, 1, 1), gap), pictures, names, "=+ ", strict=True):
                picture = fitted(room, *pixels.shape[::-1])
                painter.drawImage(picture, to_image(pixels))
                caption = QRectF(room.left(), picture.bottom() + 2, room.width(), self.px(15))
                self.text(painter, caption, name, bold=sign == "+", align=CENTRE)
                self.text(painter, QRectF(room.right(), room.top(), gap, room.height()), sign, size=15, align=CENTRE)
