"""How much each region of the face is worth at each yaw, from the model's reference people."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from faceviz.figures import joint_views, patch_maps
from faceviz.gui.pages.joint_bayes.panel import LEGEND_HEIGHT, JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import CENTRE, columns, draw_blocky, fitted, split_top, to_image
from faceviz.workflows import wording
from faceviz.workflows.joint_score import JointScore

_DETAIL = "Blue is where genuine pairs gain most over impostors, among unseen people."
# In multiples of a yaw's average cell, since the total falls several times over from frontal to profile.
_REACH = 4
_MISSING = "This model has no reference people to measure it on. The built-in ones do, and so does one from Train."


class WorthPanel(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "What is each region worth as the probe turns?")

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        worth, canvas = joint.system.worth, joint.system.canvas
        if worth is None:
            self.heading(painter, self.accessibleName(), _MISSING)
            return
        words_box, legend = columns(QRectF(self.rect()), (2, 1), self.px(10))
        self.heading(painter, self.accessibleName(), _DETAIL, words_box)
        self.colour_bar(painter, split_top(legend, self.px(LEGEND_HEIGHT))[0], f"−{_REACH}×", f"+{_REACH}× average")
        body = self.body
        nearest = abs(worth.yaws - abs(joint.probe.face.yaw)).argmin()
        for number, box in enumerate(columns(body.adjusted(0, 0, 0, -self.px(17)), [1] * len(worth.yaws), self.px(14))):
            both = fitted(box, 2 * worth.faces.shape[-1] + 4, canvas.height)
            for room, face, cells in zip(
                columns(both, (1, 1), 2), worth.faces[number], worth.cells[number], strict=True
            ):
                # The map's canvas may be wider than the average face.
                spare = room.width() * (canvas.width / face.shape[1] - 1) / 2
                painter.drawImage(room, to_image(patch_maps.display_grey(face.astype("float32"))))
                painter.setClipRect(room)
                overlay = joint_views.region_overlay(cells, _REACH * abs(worth.cells[number]).mean() + 1e-12)
                draw_blocky(painter, room.adjusted(-spare, 0, spare, 0), overlay)
                painter.setClipping(False)
                painter.drawImage(room, to_image(patch_maps.ink(face.astype("float32"), patch_maps.DEFAULT_OPACITY)))
            caption = QRectF(box.left(), both.bottom() + 2, box.width(), self.px(15))
            words = f"0° and {wording.degrees(worth.yaws[number])}: {worth.cells[number].sum():.1f} in all"
            self.text(
                painter,
                caption,
                words,
                None if number == nearest else self.theme.muted,
                bold=bool(number == nearest),
                align=CENTRE,
            )
