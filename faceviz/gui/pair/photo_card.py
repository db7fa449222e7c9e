"""One slot: its photo, the crop that is really compared, and its pose."""

import functools
from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import CropRecipe, crop_outline
from faceviz.engine.faces.face import Face
from faceviz.figures.joint_views import face_crop
from faceviz.figures.patch_maps import display_grey
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.panel import HEADING_HEIGHT, Panel
from faceviz.gui.pair.state import Slot
from faceviz.gui.widgets.canvas import fitted, to_image
from faceviz.gui.widgets.controls import button, label, slider
from faceviz.gui.widgets.photo_view import PhotoView
from faceviz.workflows.wording import degrees, file_name

_TITLES = {"gallery": "Gallery", "probe": "Probe", "oracle": "For IGM"}
_EMPTY = {
    "gallery": "Drop, paste or open a photo of the claimed person.",
    "probe": "Drop, paste or open the photo to check.",
    "oracle": "IGM needs a second photo of the gallery's person, at the probe's pose. Drop, paste or open one.",
}
_POINT_SOURCES = {"yunet": "YuNet's points", "builtin": "built-in finder's points", "given": "given points"}


class PhotoCard(QWidget):
    def __init__(
        self, controller: PairController, slot: Slot, actions: Sequence[QAction], strip: QWidget | None = None
    ) -> None:
        super().__init__()
        self._controller, self.slot = controller, slot
        self._drag: object = None
        self._shown: object = None
        self.shows_joint_crop = False
        self.view = PhotoView(f"{_TITLES[slot]} photo", _EMPTY[slot])
        self.view.points_edited.connect(functools.partial(controller.set_points, slot))
        self.view.face_picked.connect(functools.partial(controller.pick_face, slot))
        self.view.open_requested.connect(actions[0].trigger)
        self._title = _Title(controller, slot)
        self._crop = _Crop(controller, slot, self._compared_crop)
        self.pose = slider(f"{_TITLES[slot]} yaw", -90, 90, page_step=15)
        self.pose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pose.sliderPressed.connect(self._begin_drag)
        self.pose.valueChanged.connect(self._set_yaw)

        self._buttons = QWidget()
        self._buttons.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row = QHBoxLayout(self._buttons)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for action in actions:
            made = button(action)
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            row.addWidget(made)
        self._top = top = QHBoxLayout()
        top.addWidget(self._title, 1)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.setHorizontalSpacing(8)
        layout.addLayout(top, 0, 0, 1, 2)
        photos = QVBoxLayout()
        photos.addWidget(self.view, 1)
        if strip:
            photos.addWidget(strip)
        layout.addLayout(photos, 1, 0, 1, 2)
        layout.setRowStretch(1, 1)
        layout.setRowMinimumHeight(2, 7)
        layout.addWidget(self._crop, 3, 0, 2, 1)
        pose_row = QHBoxLayout()
        pose_row.setSpacing(5)
        pose_row.addWidget(label("Pose", "muted"))
        pose_row.addWidget(self.pose, 1)
        layout.addLayout(pose_row, 3, 1)
        layout.addWidget(self._buttons, 4, 1, Qt.AlignmentFlag.AlignBottom)
        layout.setColumnStretch(1, 1)
        controller.changed.connect(self._refresh)

    def add_switch(self, switch: QAction) -> None:
        """A small button beside the title."""
        self._top.addWidget(button(switch, "small"), 0, Qt.AlignmentFlag.AlignTop)

    def set_theme(self, theme: Theme) -> None:
        self._title.setFixedHeight(round(HEADING_HEIGHT * theme.scale))
        crop_scale = 1 if theme.hides_settings else theme.scale
        self._crop.setFixedSize(round(39 * crop_scale), round(46 * crop_scale))
        self._buttons.setVisible(not theme.hides_settings)

    def _begin_drag(self) -> None:
        self._drag = object()

    def _set_yaw(self, yaw: int) -> None:
        self._controller.set_yaw(self.slot, yaw, self._drag or self)

    def _outline(self, face: Face) -> Floats:
        model = self._controller.comparison.model if self._controller.comparison else None
        if self.shows_joint_crop and model and (system := model.systems.get(self._controller.joint_method)):
            return system.canvas.outline(face)
        return crop_outline(face, model.worlds.recipe.crop if model else CropRecipe())

    def _compared_crop(self) -> Floats | None:
        aligned = getattr(self._controller.comparison, self.slot, None)
        if aligned is None:
            return None
        encoding = aligned.encodings.get(self._controller.joint_method) if self.shows_joint_crop else None
        return face_crop(encoding) if encoding else aligned.crop

    def _refresh(self) -> None:
        subject, comparison = self._controller.pair.subject(self.slot), self._controller.comparison
        face = subject.face if subject else None
        shown = subject, comparison and comparison.model, self._controller.joint_method
        if shown == self._shown:
            return
        self._shown = shown
        self.view.show_subject(subject, self._outline)
        self.pose.setEnabled(face is not None)
        tip = "Override the pose" if face else "There is no face to give a pose yet"
        if face and comparison:
            tip += f". The nearest world model is used: {degrees(comparison.model.worlds.nearest_pose(face.yaw))}"
        self.pose.setToolTip(tip)
        self.pose.blockSignals(True)
        self.pose.setValue(round(face.yaw) if face else 0)
        self.pose.blockSignals(False)


class _Title(Panel):
    def __init__(self, controller: PairController, slot: Slot) -> None:
        super().__init__(controller, _TITLES[slot])
        self._slot = slot

    def shows(self) -> tuple[str, str, str]:
        """The title, the name under it, and the tooltip."""
        subject = self.controller.pair.subject(self._slot)
        face = subject.face if subject else None
        name = file_name(subject.photo.name) if subject else ""
        adding = self._slot == "gallery" and self.controller.is_adding
        if adding or self.controller.jobs.is_running(self._slot) or self.controller.jobs.is_running("pair"):
            name = "Finding the face…"
        title = f"{_TITLES[self._slot]}  {degrees(face.yaw) if face else ''}"
        return title, name, _POINT_SOURCES[face.finder] if face else ""

    def draw(self, painter: QPainter) -> None:
        title, name, tip = self.shows()
        painter.setFont(style.font(self.px(style.SMALL)))
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, self.width() - 1)
        self.heading(painter, title, name)
        self.setToolTip(tip)


class _Crop(Panel):
    fills_card = True

    def __init__(self, controller: PairController, slot: Slot, crop: Callable[[], Floats | None]) -> None:
        super().__init__(controller, "The crop that is compared")
        self._slot, self._crop = slot, crop
        self.setToolTip(self.accessibleName())
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def shows(self) -> object:
        return getattr(self.controller.comparison, self._slot, None), self.controller.joint_method

    def draw(self, painter: QPainter) -> None:
        crop = self._crop()
        if crop is None:
            painter.fillRect(self.rect(), QColor(self.theme.well))
        else:
            box = fitted(QRectF(self.rect()), *crop.shape[::-1])
            painter.drawImage(box, to_image(display_grey(crop)))
