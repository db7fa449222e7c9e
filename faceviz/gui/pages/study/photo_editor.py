"""One photo of the set, where its points and pose are corrected."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face, Points
from faceviz.engine.faces.quality import FLAWS
from faceviz.engine.faces.rotation import turn_of
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.page import PageContext
from faceviz.gui.pages.study.people_table import cell_of, pose_words
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.notice_board import describe
from faceviz.gui.widgets.parts import Number, OneLineLabel, allow, paragraph, row
from faceviz.gui.widgets.photo_view import PhotoView
from faceviz.storage.corrections import Correction
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.subjects import Subject, find_subject
from faceviz.workflows.study.results import Item

_CHANNEL = "study photo"
_NO_PHOTO = "Choose a crop to correct it."


class PhotoEditor(QWidget):
    def __init__(self, context: PageContext) -> None:
        super().__init__()
        self._jobs, self._controller = context.jobs, context.study
        self.item: Item | None = None
        self.subject: Subject | None = None
        self._moved: Points | None = None
        self._title, self._name, self.status = OneLineLabel("", "title"), OneLineLabel("", "muted"), paragraph()
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.view = PhotoView("The photo to correct", _NO_PHOTO)
        self.view.points_edited.connect(self._move_points)
        self.view.edit_ended.connect(self._store_points)
        self.view.face_picked.connect(self._pick_face)
        self.pose = Number("Assumed yaw of this photo", -180, 180, step=5)
        self.pose.setSuffix("°")
        self.pose.valueChanged.connect(lambda yaw: self._amend(yaw=yaw))
        self.place = action(self, "Place the five points by clicking", self.view.start_placing, short="Place points")
        self.next_face = action(self, "Use the next face", self._use_next_face, short="Next face")
        self.set_pose = action(self, "Set the photo's assumed yaw", self._focus_pose, "Ctrl+P")
        self.leave_out = action(
            self,
            "Leave the photo out",
            lambda: self._amend(left_out=self.leave_out.isChecked()),
            "Ctrl+L",
            short="Leave out",
            checkable=True,
        )
        self.reset = action(self, "Reset the photo's correction", self._reset, short="Reset")
        self.commands = self.place, self.next_face, self.set_pose, self.leave_out, self.reset
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self._title)
        layout.addWidget(self._name)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.status)
        layout.addWidget(row(label("Assumed yaw", "muted"), self.pose, None, button(self.leave_out)))
        layout.addWidget(row(button(self.place), button(self.next_face), None, button(self.reset)))
        self._controller.changed.connect(self._refresh)
        self._refresh()

    def show_item(self, item: Item | None) -> None:
        before, self.item = self.item, item
        if item is None or item.entry.path is None:
            self._jobs.cancel(_CHANNEL)
            self.subject = self._moved = None
            self.view.set_empty_text(_NO_PHOTO)
        elif before is None or (before.entry.path, before.digest) != (item.entry.path, item.digest):
            path, self.subject, self._moved = item.entry.path, None, None
            self.view.set_empty_text("Reading the photo…")
            self._jobs.submit(
                _CHANNEL,
                lambda _: find_subject(read_photo(path)),
                self._take,
                lambda error: self.view.set_empty_text(describe(error)),
            )
        self._refresh()

    def set_theme(self, theme: Theme) -> None:
        # Fixed, or the photo would shift under the pointer whenever the words change.
        self.status.setFixedHeight(round(4.2 * theme.text_size(style.SMALL)))

    def _take(self, subject: Subject) -> None:
        self.subject = subject
        self._refresh()

    def _refresh(self) -> None:
        item, subject = self.item, self.subject
        correction = self._controller.correction(item.digest) if item and item.digest else Correction()
        pose = cell_of(item)[1] if item else math.inf
        if item and subject:
            # Stored points show at once, before the set has been cropped again.
            points = self._moved or correction.points
            face = Face(points, pose if math.isfinite(pose) else 0, "given", turn_of(points)) if points else item.face
            self.subject = subject = replace(subject, face=face)
        self.view.show_subject(subject, lambda face: CropRecipe().outline(face))
        self._title.setText(f"{item.entry.person}  {pose_words(pose)}" if item else "Correct a photo")
        self._name.setText(item.entry.name if item else "")
        self.status.setText(self._status_words())
        self.pose.show_value(correction.yaw if correction.yaw is not None else pose if math.isfinite(pose) else 0)
        self.leave_out.setChecked(correction.left_out)

        locked = self._controller.why_busy or ("" if item and item.digest else "Choose a photo first")
        unread = locked or ("" if subject else "The photo has not been read")
        allow(self.view, self._controller.why_busy)
        allow(
            self.pose,
            locked,
            "Positive when the nose points to the picture's right. The nearest of the set's poses is used",
        )
        enable(self.place, not unread, unread)
        enable(self.next_face, not unread and bool(subject and subject.found[1:]), unread or "No other face was found")
        for command in (self.set_pose, self.leave_out):
            enable(command, not locked, locked)
        enable(self.reset, not locked and correction != Correction(), locked or "Points and pose are as found")

    def _status_words(self) -> str:
        if self._controller.why_busy:
            return f"{self._controller.why_busy} Then photos can be corrected."
        if self._controller.task == "correct":
            return "The correction is stored, and is being applied…"
        if self.item and self.item.correction and self.item.correction.left_out:
            return "This photo is left out. Press Leave out again to take it back."
        if self.item and self.item.fault:
            return f"Not used: {self.item.fault}"
        flaws = self.item.quality.flaws if self.item else []
        if "misplaced" in flaws:
            return "These points cannot be right, so the crop is wrong. Drag them, or leave the photo out."
        if flaws:
            return f"This photo {FLAWS[flaws[0]]}. It is used unless you leave it out."
        return "Drag a point to move it. faceviz keeps the correction; your file stays as it is."

    def _move_points(self, points: Points) -> None:
        self._moved = points
        self._refresh()

    def _store_points(self) -> None:
        points, self._moved = self._moved, None
        if points:
            self._amend(points=points)

    def _pick_face(self, face: Face) -> None:
        self._amend(points=face.points)

    def _use_next_face(self) -> None:
        if self.subject and (found := self.subject.found):
            centre = (self.subject.face or found[-1]).array.mean(axis=0)
            distances = [abs(face.array.mean(axis=0) - centre).sum() for face in found]
            self._pick_face(found[(distances.index(min(distances)) + 1) % len(found)])

    def _focus_pose(self) -> None:
        self.pose.setFocus()
        self.pose.selectAll()

    def _amend(self, **changes: Any) -> None:
        if self.item:
            digest = self.item.digest
            self._controller.correct(digest, replace(self._controller.correction(digest), **changes))

    def _reset(self) -> None:
        if self.item:
            self._controller.correct(self.item.digest, Correction())
