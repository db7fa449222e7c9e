"""The pair, its history and the jobs that follow from it. It needs no screen."""

import uuid
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from faceviz.engine.faces.face import Face, Points
from faceviz.engine.methods.registry import label_of, mapped_methods
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.gui.jobs import Jobs
from faceviz.gui.pair.scorer import Scorer
from faceviz.gui.pair.scoring import Scores
from faceviz.gui.pair.state import SLOT_NAMES, History, Pair, Slot, Trial
from faceviz.gui.widgets.notice_board import describe
from faceviz.storage import locations
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.storage.workspaces.contents import Decision
from faceviz.workflows.examples import Contrast, Example, example, second_probe
from faceviz.workflows.pair.copies import without_copies
from faceviz.workflows.pair.subjects import Subject, find_subject
from faceviz.workflows.wording import file_name

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.trial import TrialSubjects

_LOADING = (*SLOT_NAMES, "pair")


class PairController(Scorer):
    pair_replaced = Signal()  # Another photo or model, so a selection in the old result means nothing.
    page_wanted = Signal(str)
    method_wanted = Signal(str)
    failed = Signal(object)  # For a page that shows no pair, and so none of its notices.

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.history = History(Pair())
        self.examples_bring_oracle = False
        self._additions: list[str] = []
        self._untouched: weakref.WeakSet[Pair] = weakref.WeakSet()
        self.mapped_method = next(iter(mapped_methods()))
        self.error = ""
        self._examples_shown: Counter[object] = Counter()

    @property
    def is_adding(self) -> bool:
        return any(map(self.jobs.is_running, self._additions))

    @property
    def is_busy(self) -> bool:
        """Whether photos or their scores are on their way."""
        return any(map(self.jobs.is_running, (*_LOADING, "compare", "catch up")))

    @property
    def pair(self) -> Pair:
        return self.history.current

    def study_threshold(self, key: str) -> float | None:
        """The threshold of the study that this pair is a trial of, while its score is the study's model's."""
        trial, preset = self.pair.trial, self.comparison.model.preset if self.comparison else ""
        return trial.threshold_of(key, preset) if trial and (trial.model or self.pair.embeddings) else None

    @property
    def is_untouched(self) -> bool:
        """Whether the pair is empty, or an example as it came."""
        return self.pair == Pair() or self.pair in self._untouched

    def start_from(self, pair: Pair) -> None:
        """Start from this pair, with no history and nothing left running."""
        self.jobs.cancel(*_LOADING, *self._additions, "refind", "model", "compare")
        before, self.history = self.pair, History(pair)
        self.scores = Scores()
        self._after_edit(before)

    def open_file(self, slot: Slot, path: Path) -> None:
        self.open_photo(slot, lambda: read_photo(path))

    def open_photo(self, slot: Slot, read: Callable[[], Photo]) -> None:
        self.jobs.submit(
            slot,
            lambda _: _find(read),
            lambda subject: self._edit(self.pair.replaced(slot, subject)),
            self.report,
        )

    def open_pair(self, read: Callable[[], Sequence[Photo]]) -> None:
        """Open two photos as the pair. A third is the second probe."""

        def find() -> Pair:
            gallery, probe, *more = (find_subject(photo) for photo in read())
            return Pair(gallery, probe, against=next(iter(more), None))

        self._load_pair(find)

    def open_example(self, genuine: bool, rendered: bool = False, first: bool = False) -> None:
        """Open an example. Each call moves on to the next person."""
        number = 0 if first else self._examples_shown[genuine, rendered]
        self._examples_shown[genuine, rendered] = number + 1
        with_oracle = self.examples_bring_oracle

        def load() -> Pair:
            chosen = example(genuine, number, rendered)
            oracle = chosen.load_oracle() if with_oracle and chosen.load_oracle else None
            return Pair(chosen.gallery, chosen.probe, oracle, example=chosen)

        self._load_pair(load)

    def open_contrast(self, contrast: Contrast) -> None:
        """Open an example of one person, with a second probe. Each call moves on to the next person."""
        number = self._examples_shown[contrast]
        self._examples_shown[contrast] += 1

        def load() -> Pair:
            chosen, against = second_probe(contrast, number)
            genuine = contrast == "pose"
            return Pair(chosen.gallery, chosen.probe, example=chosen, against=against, against_is_genuine=genuine)

        self._load_pair(load)

    def show_example(self, chosen: Example) -> None:
        self._load_pair(lambda: Pair(chosen.gallery, chosen.probe, example=chosen))

    def open_trial(self, load: Callable[[], "TrialSubjects"], outcome: str, decisions: Sequence[Decision] = ()) -> None:
        """Open a trial with the model that scored it. `outcome` says in a sentence how it fared in the study."""

        def explained() -> tuple[Pair, str]:
            subjects = load()
            is_folds_model = Path(subjects.model).is_relative_to(locations.cache_folder())
            trial = Trial(subjects.genuine, subjects.model, is_folds_model, outcome, tuple(decisions))
            pair = Pair(subjects.gallery, subjects.probe, subjects.oracle, trial=trial, embeddings=subjects.embeddings)
            return pair, subjects.method

        self.open_explained(explained)

    def open_match(self, load: Callable[[], Subject], face: Face, method: str) -> None:
        """Set a photo that a search found against that face of the probe, with nothing else to change its score."""
        probe, trial = self.pair.probe, self.pair.as_own().trial
        if probe and probe.face != face:
            probe = replace(probe, face=face)
        self.open_explained(lambda: (Pair(load(), probe, trial=trial), method))

    def find_faces_again(self) -> None:
        """Find the faces with a better finder that has arrived. Those that the user edited are left alone."""

        def take(refound: dict[Subject, Subject]) -> None:
            pair, better = self.pair, {old: new for old, new in refound.items() if new.face}
            for slot in SLOT_NAMES:
                if (old := pair.subject(slot)) and old in better:
                    pair = pair.edited(slot, better[old])
            pair = replace(pair, also_gallery=tuple(better.get(old, old) for old in pair.also_gallery))
            self._edit(pair, untouched=self.is_untouched)

        present = *self.pair.also_gallery, *map(self.pair.subject, SLOT_NAMES)
        subjects = [old for old in present if old and _is_as_found(old)]
        self.jobs.submit("refind", lambda _: {old: find_subject(old.photo) for old in subjects}, take, self.report)

    def add_to_gallery(self, readers: Iterable[Callable[[], Photo]]) -> None:
        self._add([partial(_find, read) for read in readers], from_example=False)

    def add_spare_gallery(self) -> None:
        if load := self.pair.spare_gallery:
            self._add([load], from_example=True)

    def bring_forward(self, place: int) -> None:
        """Turn the gallery's photos like a ring, so that stepping on by one visits them all."""
        if subjects := self.pair.galleries:
            self._edit(self.pair.with_galleries(subjects[place:] + subjects[:place]))

    def remove_gallery_photo(self) -> None:
        if self.pair.also_gallery:
            self._edit(self.pair.with_galleries(self.pair.also_gallery))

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
        """Step to another of the found faces. A step of 0 goes back to this one as it was found."""
        subject = self.pair.subject(slot)
        if subject and subject.face and subject.found:
            face = subject.found[(subject.number_in_use + step) % len(subject.found)]
            change = self.pair.replaced if step else self.pair.edited
            self._edit(change(slot, replace(subject, face=face)))

    def set_oracle(self, subject: Subject | None) -> None:
        self._edit(self.pair.replaced("oracle", subject))

    def remove_second_probe(self) -> None:
        self.jobs.cancel("against")
        self._edit(self.pair.replaced("against", None), untouched=self.is_untouched)

    def use_spare_oracle(self) -> None:
        def take(subject: Subject) -> None:
            if self.pair.spare_oracle is load:
                self._edit(self.pair.replaced("oracle", subject), untouched=self.is_untouched)

        if self.pair.oracle is None and (load := self.pair.spare_oracle):
            self.jobs.submit("oracle", lambda _: load(), take, self.report)

    def swap(self) -> None:
        self.jobs.cancel(*self._additions)
        self._edit(self.pair.swapped())

    def mask(self, patches: Iterable[int], out: bool, gesture: object = None) -> None:
        before = self.pair.masked
        after = before.union(patches) if out else before.difference(patches)
        # With no patch left there would be no map to bring them back on.
        if self.comparison is None or len(after) < self.comparison.grid.count:
            self._edit(replace(self.pair, masked=after), gesture)

    def choose_preset(self, preset: str) -> None:
        """Switch presets. Their grids differ, so masked patches do not carry over."""
        if preset != self.pair.preset:
            self._edit(replace(self.pair, preset=preset, masked=frozenset()), untouched=self.is_untouched)

    def choose_mapped_method(self, key: str) -> None:
        """Choose the system that the Joint Bayesian page explains. No score changes, so it is no step to undo."""
        self.mapped_method = key
        self.changed.emit()

    def choose_model(self, model: str | None) -> None:
        def take(loaded: Model | None) -> None:
            pair = self.pair.with_model(model)
            preset = loaded.in_preset(pair.preset).preset if loaded else pair.preset
            if self.comparison and self.comparison.model.preset != preset:
                pair = replace(pair, masked=frozenset())
            self._edit(pair)

        self.jobs.submit("model", lambda _: None if model is None else load_model(model), take, self.report)

    def give_up_model(self, *names: str) -> None:
        """Stop using the deleted model that went by these names."""
        pair = self.pair
        if pair.model in names:
            pair = replace(pair, model=None)
        if pair.model_in_use in names:
            pair = pair.with_model(pair.model)
        self._edit(pair)

    def step_history(self, direction: int) -> None:
        self.jobs.cancel(*_LOADING, *self._additions)
        before = self.pair
        self.history.step(direction)
        self._after_edit(before)

    def report(self, error: BaseException) -> None:
        self.error = describe(error)
        self.failed.emit(error)
        self.changed.emit()

    def _add(self, loaders: Sequence[Callable[[], Subject]], from_example: bool) -> None:
        asked_of = self.pair.example

        def take(loaded: tuple[list[Subject], list[str]]) -> None:
            if from_example and self.pair.example is not asked_of:
                return
            usable, failures = loaded
            fresh, repeats = without_repeats(usable, self.pair.galleries)
            if fresh:
                pair = self.pair.with_galleries([*self.pair.galleries, *fresh])
                self._edit(pair if from_example else pair.as_own())
            self.error = "\n".join([*failures, *repeats])
            self.changed.emit()

        # A channel each, or a second drop would cancel the first.
        self._additions = [*filter(self.jobs.is_running, self._additions), f"addition {uuid.uuid4()}"]
        self.jobs.submit(self._additions[-1], lambda _: load_each(loaders), take, self.report)

    def open_explained(
        self,
        load: Callable[[], tuple[Pair, str]],
        with_its_model: bool = False,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Open a pair on the page, and in the preset, that explain the method which comes with it."""

        def take(loaded: tuple[Pair, str]) -> None:
            pair, method = loaded
            label = label_of(method)
            rule, preset = (label.rule, label.method) if label and label.rule else ("", self.pair.preset)
            self._edit(pair if with_its_model else replace(pair, model=self.pair.model, preset=preset))
            if method in mapped_methods():
                self.choose_mapped_method(method)
            self.page_wanted.emit("joint-bayes" if method in mapped_methods() else "compare")
            self.method_wanted.emit(rule or method)
            then()

        self.jobs.cancel(*_LOADING, *self._additions)
        self.jobs.submit("pair", lambda _: load(), take, self.report)

    def _load_pair(self, load: Callable[[], Pair]) -> None:
        def take(pair: Pair) -> None:
            self._edit(
                replace(pair, model=self.pair.model, preset=self.pair.preset), untouched=pair.example is not None
            )

        self.jobs.cancel(*_LOADING, *self._additions)
        self.jobs.submit("pair", lambda _: load(), take, self.report)

    def _edit(self, pair: Pair, gesture: object = None, untouched: bool = False) -> None:
        if untouched:
            self._untouched.add(pair)
        before = self.pair
        if before == Pair():
            self.history = History(pair)  # Undo never leads back to an empty page.
        else:
            self.history.push(pair, gesture)
        self._after_edit(before, is_drag=gesture is not None)

    def _after_edit(self, before: Pair, is_drag: bool = False) -> None:
        self.error = ""
        if _photos(before) != _photos(self.pair) or before.model_in_use != self.pair.model_in_use:
            self.jobs.cancel("compare")
            self.pair_replaced.emit()
        self._rescore(is_drag)


def _find(read: Callable[[], Photo]) -> Subject:
    return find_subject(read())


def _photos(pair: Pair) -> list[object]:
    return [pair.embeddings, *(subject and subject.photo for subject in (pair.gallery, pair.probe, pair.against))]


def _is_as_found(subject: Subject) -> bool:
    return subject.face is None or (subject.face.finder == "builtin" and subject.found[:1] == (subject.face,))


def load_each(loaders: Iterable[Callable[[], Subject]]) -> tuple[list[Subject], list[str]]:
    """The photos with a face, and a notice for each of the others. One bad file does not cost the rest."""
    usable, notices = [], []
    for load in loaders:
        try:
            subject = load()
        except InputError as error:
            notices.append(str(error))
            continue
        if subject.face:
            usable.append(subject)
        else:
            name = file_name(subject.photo.name)
            notices.append(f"{name}: no face was found, so it was not added. Use one with a larger, upright face.")
    return usable, notices


def without_repeats(offered: Sequence[Subject], present: Sequence[Subject]) -> tuple[list[Subject], list[str]]:
    """The photos that are new, and notices of the rest."""
    (fresh, copies), notices = without_copies(offered, present), []
    for copy, original in copies:
        name, original_name = file_name(copy.photo.name), file_name(original.photo.name)
        alias = "" if name == original_name else f" as {original_name}"
        notices.append(f"{name}: is already in the gallery{alias}, so it was not added.")
    return fresh, notices
