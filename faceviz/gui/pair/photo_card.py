"""One slot: its photo and, in Details, the crop that is really compared and the assumed yaw."""

import functools
import weakref

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import CropKind, CropRecipe
from faceviz.engine.faces.face import Face
from faceviz.engine.faces.inspector import Cover
from faceviz.figures.pair.patch_maps import display_grey
from faceviz.gui import style
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.panel import Panel
from faceviz.gui.pair.state import Slot
from faceviz.gui.widgets.canvas import fitted, to_image
from faceviz.gui.widgets.controls import button, label, slider
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.photo_view import PhotoView
from faceviz.workflows.pair.subjects import AlignedFace
from faceviz.workflows.wording import degrees, file_name

_TITLES = {"gallery": "Gallery", "probe": "Probe", "against": "Probe 2", "oracle": "For IGM"}
_EMPTY = {
    "gallery": "Drop, paste or open a photo of the claimed person.",
    "probe": "Drop, paste or open the photo to check.",
    "against": "Drop a stranger, or another pose.",
    "oracle": "IGM needs a second photo of the gallery's person, at the probe's pose. Drop, paste or open one.",
}
_POINT_SOURCES = {"yunet": "YuNet's points", "builtin": "built-in finder's points", "given": "given points"}


class PhotoCard(Panel):
    """A slot's card. The action `opening` has a button beside the title, and `other` one beside the slider."""

    def __init__(
        self, controller: PairController, slot: Slot, opening: QAction, other: QAction, strip: QWidget | None = None
    ) -> None:
        super().__init__(controller, _TITLES[slot])
        self.slot, self._strip = slot, strip
        self._drag: object = None
        self._has_controls = self.shows_mapped_crop = False
        self.heading = Heading(_TITLES[slot])
        self.open_button = self.heading.add_button(opening)
        self.view = PhotoView(f"{_TITLES[slot]} photo", _EMPTY[slot])
        self.view.points_edited.connect(functools.partial(controller.set_points, slot))
        self.view.face_picked.connect(functools.partial(controller.pick_face, slot))
        self.view.open_requested.connect(opening.trigger)
        controller.dragged.connect(self.follow)
        self.pose = slider(f"{_TITLES[slot]}'s assumed yaw", -90, 90, page_step=15)
        self.pose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pose.sliderPressed.connect(self._begin_drag)
        self.pose.valueChanged.connect(self._set_yaw)
        self._crop = _Crop(self)
        self._controls = QWidget()
        grid = QGridLayout(self._controls)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self._crop, 0, 0, 2, 1)
        grid.addWidget(label("Assumed yaw", "muted"), 0, 1)
        grid.addWidget(button(other, "small"), 0, 2)
        grid.addWidget(self.pose, 1, 1, 1, 2)
        grid.setColumnStretch(1, 1)
        self.stack((self.heading, 0), (self.view, 1), *([(strip, 0)] if strip else []), (self._controls, 0))

    def show_controls(self, wanted: bool) -> None:
        self._has_controls = wanted
        self.follow()

    @property
    def aligned(self) -> AlignedFace | None:
        if self.slot == "against":
            return self.controller.against.probe if self.controller.against else None
        return getattr(self.controller.comparison, self.slot, None)

    def shows(self) -> object:
        controller, pair = self.controller, self.controller.pair
        # A hidden card keeps this, and must not keep a whole model alive.
        model = controller.comparison and weakref.ref(controller.comparison.model)
        controls = self._has_controls, bool(pair.also_gallery), bool(pair.against)
        return pair.subject(self.slot), model, controller.mapped_method, self._is_loading, controls, self._cover

    def refresh(self) -> None:
        subject, comparison = self.controller.pair.subject(self.slot), self.controller.comparison
        face, is_plain = subject.face if subject else None, self.theme.hides_settings
        has_controls = self._has_controls and subject is not None and not is_plain
        name = file_name(subject.photo.name) if subject else ""
        role = "Probe 1" if self.slot == "probe" and self.controller.pair.against else _TITLES[self.slot]
        title = "Finding the face…" if self._is_loading else f"{role}  {degrees(face.yaw) if face else ''}"
        self.heading.show_words(title, name)
        self.heading.set_subtitle_visible(has_controls)
        self.heading.setToolTip(_POINT_SOURCES[face.finder] if face else "")
        self.open_button.setVisible(not is_plain)
        self._controls.setVisible(has_controls)
        self._crop.setFixedSize(round(self.px(32)), round(self.px(38)))
        if self._strip:
            self._strip.setVisible(has_controls or bool(self.controller.pair.also_gallery))
        self.view.show_subject(subject, self._outline, self._cover)
        self.pose.setEnabled(face is not None)
        tip = "The yaw that the methods assume. It does not turn the head" if face else "There is no face yet"
        if face and comparison:
            tip += f". The nearest world model is used: {degrees(comparison.model.worlds.nearest_pose(face.yaw))}"
        self.pose.setToolTip(tip)
        with QSignalBlocker(self.pose):
            self.pose.setValue(round(face.yaw) if face else 0)

    @property
    def _cover(self) -> Cover | None:
        subject, aligned = self.controller.pair.subject(self.slot), self.aligned
        # The comparison lags behind a new photo.
        return aligned.cover if subject and aligned and aligned.name == subject.photo.name else None

    @property
    def _is_loading(self) -> bool:
        jobs, is_adding = self.controller.jobs, self.slot == "gallery" and self.controller.is_adding
        return is_adding or jobs.is_running(self.slot) or (jobs.is_running("pair") and self.slot != "against")

    def _begin_drag(self) -> None:
        self._drag = object()

    def _set_yaw(self, yaw: int) -> None:
        self.controller.set_yaw(self.slot, yaw, self._drag or self)

    def _outline(self, face: Face) -> Floats:
        return self.crop_kind.outline(face)

    @property
    def crop_kind(self) -> CropKind:
        """The crop of the method whose maps are showing."""
        if (comparison := self.controller.comparison) is None:
            return CropRecipe()
        explained = comparison.explained.get(self.controller.mapped_method) if self.shows_mapped_crop else None
        return explained.canvas if explained else comparison.model.worlds.recipe.crop


class _Crop(Panel):
    def __init__(self, card: PhotoCard) -> None:
        super().__init__(card.controller, "The crop that is compared")
        self._card = card
        self.setToolTip(self.accessibleName())
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def shows(self) -> object:
        return self._card.aligned, self.controller.mapped_method

    def draw(self, painter: QPainter) -> None:
        if (aligned := self._card.aligned) is None:
            painter.fillRect(self.rect(), style.tinted(self.theme.well))
            return
        kind = self._card.crop_kind
        crop = kind.without_border(aligned.crops[kind]) if kind in aligned.crops else aligned.crop
        picture = np.ascontiguousarray(crop) if crop.ndim == 3 else display_grey(crop.astype(np.float32))
        painter.drawImage(fitted(QRectF(self.rect()), *crop.shape[1::-1]), to_image(picture))
