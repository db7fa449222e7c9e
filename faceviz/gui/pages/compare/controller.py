"""The Compare page's state and the jobs that follow from it. It needs no screen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceviz.engine.faces.face import Face, Points
from faceviz.engine.free_parts.rules import RULES
from faceviz.gui.history import History
from faceviz.gui.jobs import Jobs
from faceviz.gui.pages.compare.state import SLOT_NAMES, Focus, Pair, Slot, View
from faceviz.gui.widgets.notice_board import describe
from faceviz.storage.models import load_model
from faceviz.storage.photos import Photo, read_photo
from faceviz.workflows.compare import compare_subjects
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.examples import example
from faceviz.workflows.inspection import telling_patch
from faceviz.workflows.subjects import Subject, find_subject

_LOADING = ("gallery", "probe", "oracle", "pair")


class CompareController(QObject):
    changed = Signal()
    focus_changed = Signal()
    oracle_wanted = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.history = History(Pair())
        self.view = View()
        self.focus = Focus()
        self.comparison: Comparison | None = None
        self.comparison_error = ""
        self.error = ""
        self._examples_shown = {(genuine, rendered): 0 for genuine in (True, False) for rendered in (True, False)}

    @property
    def pair(self) -> Pair:
        return self.history.current

    @property
    def rule(self) -> str:
        """The chosen rule, or WIAM while that one has no score."""
        return self.view.rule if self.comparison and self.view.rule in self.comparison.scores else "wiam"

    @property
    def inspected_patch(self) -> int | None:
        """The patch in focus, or else one worth a look."""
        if self.comparison and self.focus.patch is None:
            return telling_patch(self.comparison, self.rule)
        return self.focus.patch if self.comparison else None

    def open_file(self, slot: Slot, path: Path) -> None:
        self.open_photo(slot, lambda: read_photo(path))

    def open_photo(self, slot: Slot, read: Callable[[], Photo]) -> None:
        self.jobs.submit(
            slot,
            lambda _: find_subject(read()),
            lambda subject: self._edit(self.pair.replaced(slot, subject)),
            self.report,
        )

    def open_pair(self, read: Callable[[], Sequence[Photo]]) -> None:
        def find() -> Pair:
            gallery, probe = (find_subject(photo) for photo in read())
            return Pair(gallery, probe)

        self._load_pair(find)

    def open_example(self, genuine: bool, rendered: bool = False, first: bool = False) -> None:
        """Each call moves on to the next person."""
        number = 0 if first else self._examples_shown[genuine, rendered]
        self._examples_shown[genuine, rendered] = number + 1
        with_oracle = RULES[self.rule].needs_oracle

        def load() -> Pair:
            chosen = example(genuine, number, rendered)
            return Pair(chosen.gallery, chosen.probe, chosen.oracle if with_oracle else None, example=chosen)

        self._load_pair(load)

    def find_faces_again(self) -> None:
        """After a better finder arrives. Faces that the user edited are left alone."""

        def refound(pair: Pair) -> list[tuple[Slot, Subject, Subject]]:
            subjects = ((slot, pair.subject(slot)) for slot in SLOT_NAMES)
            return [(slot, old, find_subject(old.photo)) for slot, old in subjects if old and _is_as_found(old)]

        def take(changes: list[tuple[Slot, Subject, Subject]]) -> None:
            pair = self.pair
            for slot, old, new in changes:
                if pair.subject(slot) is old and new.face:
                    pair = pair.edited(slot, new)
            self._edit(pair)

        pair = self.pair
        self.jobs.submit("refind", lambda _: refound(pair), take, self.report)

    def set_points(self, slot: Slot, points: Points, gesture: object) -> None:
        if subject := self.pair.subject(slot):
            self._edit(self.pair.edited(slot, subject.with_points(points)), gesture)

    def set_yaw(self, slot: Slot, yaw: float, gesture: object) -> None:
        if subject := self.pair.subject(slot):
            self._edit(self.pair.edited(slot, subject.with_yaw(yaw)), gesture)

    def pick_face(self, slot: Slot, face: Face) -> None:
        if subject := self.pair.subject(slot):
            self._edit(self.pair.replaced(slot, replace(subject, face=face)))

    def step_face(self, slot: Slot, step: int) -> None:
        """On to another of the found faces; a step of 0 goes back to this one as it was found."""
        subject = self.pair.subject(slot)
        if subject and subject.face and subject.found:
            centre = subject.face.array.mean(axis=0)
            distances = [abs(face.array.mean(axis=0) - centre).sum() for face in subject.found]
            face = subject.found[(distances.index(min(distances)) + step) % len(subject.found)]
            change = self.pair.replaced if step else self.pair.edited
            self._edit(change(slot, replace(subject, face=face)))

    def set_oracle(self, subject: Subject | None) -> None:
        self._edit(self.pair.replaced("oracle", subject))

    def choose_rule(self, key: str) -> None:
        self.set_view(rule=key)
        if RULES[key].needs_oracle:
            self.use_spare_oracle()
            if self.pair.oracle is None:
                self.oracle_wanted.emit()

    def use_spare_oracle(self) -> None:
        if self.pair.oracle is None and self.pair.spare_oracle:
            self.set_oracle(self.pair.spare_oracle)

    def swap(self) -> None:
        self._edit(self.pair.swapped())

    def paint(self, patches: Iterable[int], out: bool, gesture: object = None) -> None:
        before = self.pair.painted_out
        after = before.union(patches) if out else before.difference(patches)
        # With no patch left there would be no map to bring them back on.
        if self.comparison is None or len(after) < self.comparison.grid.count:
            self._edit(replace(self.pair, painted_out=after), gesture)

    def toggle_focused_patches(self) -> None:
        patches = self.focus.selected or {patch for patch in [self.focus.patch] if patch is not None}
        self.paint(patches, out=not patches <= self.pair.painted_out)

    def choose_model(self, model: str | None) -> None:
        self.jobs.submit(
            "model",
            lambda _: model is None or load_model(model),
            lambda _: self._edit(replace(self.pair, model=model)),
            self.report,
        )

    def step_history(self, direction: int) -> None:
        self.jobs.cancel(*_LOADING)
        before = self.pair
        self.history.step(direction)
        self._after_edit(before)

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.changed.emit()

    def set_focus(self, **changes: Any) -> None:
        focus = replace(self.focus, **changes)
        if focus != self.focus:
            self.focus = focus
            self.focus_changed.emit()

    def report(self, error: BaseException) -> None:
        self.error = describe(error)
        self.changed.emit()

    def _load_pair(self, load: Callable[[], Pair]) -> None:
        self.jobs.cancel(*_LOADING)
        self.jobs.submit("pair", lambda _: load(), lambda p: self._edit(replace(p, model=self.pair.model)), self.report)

    def _edit(self, pair: Pair, gesture: object = None) -> None:
        before = self.pair
        if before == Pair():
            self.history = History(pair)  # Undo never leads back to an empty page.
        else:
            self.history.push(pair, gesture)
        self._after_edit(before)

    def _after_edit(self, before: Pair) -> None:
        self.error = ""
        if _photos(before) != _photos(self.pair) or before.model != self.pair.model:
            self.jobs.cancel("compare")
            self.focus = Focus()
        self._compare()
        self.changed.emit()

    def _compare(self) -> None:
        """One job at a time. During a drag every result is shown, though the points have moved on."""
        pair = self.pair
        gallery, probe = pair.gallery, pair.probe
        if not (gallery and gallery.face and probe and probe.face):
            self.jobs.cancel("compare")
            self.comparison, self.comparison_error = None, ""
            return
        if self.jobs.is_running("compare"):
            return
        oracle = pair.oracle if pair.oracle and pair.oracle.face else None

        def show(comparison: Comparison | None, error: str) -> None:
            if self.comparison and comparison and self.comparison.grid != comparison.grid:
                self.focus = Focus()
            self.comparison, self.comparison_error = comparison, error
            if self.pair is not pair:
                self._compare()
            self.changed.emit()

        self.jobs.submit(
            "compare",
            lambda _: compare_subjects(gallery, probe, model=pair.model, oracle=oracle, painted_out=pair.painted_out),
            lambda comparison: show(comparison, ""),
            lambda error: show(None, describe(error)),
        )


def _photos(pair: Pair) -> list[Photo | None]:
    return [subject.photo if subject else None for subject in (pair.gallery, pair.probe)]


def _is_as_found(subject: Subject) -> bool:
    return subject.face is None or (subject.face.finder == "builtin" and subject.found[:1] == (subject.face,))
