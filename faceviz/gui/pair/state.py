"""What the user chose, as frozen values. Widgets draw these and emit edits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, Literal, TypeAlias, TypeVar

from faceviz.engine.methods.registry import DEFAULT_PRESET, label_of
from faceviz.storage.photos.photo import Photo
from faceviz.storage.workspaces.contents import Decision, SavedSubject
from faceviz.workflows.examples import Example
from faceviz.workflows.pair.subjects import Subject

if TYPE_CHECKING:
    from faceviz.workflows.pair.embedding_pair import EmbeddingPair

Slot: TypeAlias = Literal["gallery", "probe", "against", "oracle"]
# Where a dropped or pasted photo goes: into a slot, or beside the gallery's other photos.
Target: TypeAlias = Slot | Literal["strip"]
SIDES: tuple[Slot, ...] = ("gallery", "probe")
SLOT_NAMES: dict[Slot, str] = {
    "gallery": "gallery",
    "probe": "probe",
    "against": "second probe",
    "oracle": "IGM's second photo",
}
State = TypeVar("State")

_STEPS_KEPT = 100


@dataclass(frozen=True)
class Trial:
    """What is known of a pair from a study. `model` gave the study's score, and holds until the user picks another.

    Once a photo is replaced, only the model is left, and `genuine` is None.
    """

    genuine: bool | None
    model: str | None = None
    is_folds_model: bool = False
    outcome: str = ""
    decisions: tuple[Decision, ...] = ()

    @property
    def headline(self) -> str:
        """What the study's methods did with the pair, such as "WIAM wrongly rejected this pair"."""
        deeds = [
            f"{each.name} {'rightly' if accepts == self.genuine else 'wrongly'} {('rejected', 'accepted')[accepts]}"
            for each in self.decisions
            for accepts in [each.score >= each.threshold]
        ]
        return " and ".join(f"{deed} {'it' if place else 'this pair'}" for place, deed in enumerate(deeds))

    def threshold_of(self, key: str, preset: str) -> float | None:
        """The study's threshold for a score. A rule's key is that of any preset."""
        for decision in self.decisions:
            label = label_of(decision.method)
            if (label.rule, label.method) == (key, preset) if label and label.rule else decision.method == key:
                return decision.threshold
        return None


@dataclass(frozen=True)
class UnreadPhoto:
    """A workspace's photo that could not be read, kept for the next save. `place` is its place in the gallery."""

    slot: Slot
    place: int
    saved: SavedSubject
    reason: str


@dataclass(frozen=True)
class Pair:
    """Everything that changes the scores, and so can be undone.

    `also_gallery` holds further photos of the gallery's person. `example` or `trial` is what the photos came from,
    until one of them is replaced or the user adds another. `model` is the user's choice, which outlasts a trial.
    `cautions` are about photos that have changed since their workspace was saved. `preset` is that of the rules,
    which a model may lack. `against` is a second probe, and an example knows whether that one is genuine.
    `embeddings` take the photos' place on the Joint Bayesian page.
    """

    gallery: Subject | None = None
    probe: Subject | None = None
    oracle: Subject | None = None
    masked: frozenset[int] = frozenset()
    model: str | None = None
    example: Example | None = None
    also_gallery: tuple[Subject, ...] = ()
    trial: Trial | None = None
    absent: tuple[UnreadPhoto, ...] = ()
    cautions: tuple[tuple[Photo, str], ...] = ()
    preset: str = DEFAULT_PRESET
    against: Subject | None = None
    against_is_genuine: bool | None = None
    embeddings: "EmbeddingPair | None" = None

    @property
    def model_in_use(self) -> str | None:
        return self.trial.model if self.trial and self.trial.model else self.model

    @property
    def galleries(self) -> tuple[Subject, ...]:
        return (self.gallery, *self.also_gallery) if self.gallery else ()

    @property
    def credit(self) -> str:
        return self.example.credit if self.example else ""

    @property
    def truth(self) -> str:
        """What is known of an example or a trial."""
        if (known := self.trial or self.example) is None or known.genuine is None:
            return ""
        if self.against_is_genuine is None:
            return f"In truth: {'one person' if known.genuine else 'two different people'}."
        first, second = (
            "the gallery's person" if each else "a stranger" for each in (known.genuine, self.against_is_genuine)
        )
        return f"In truth, probe 1 is {first} and probe 2 is {second}."

    @property
    def spare_oracle(self) -> Callable[[], Subject] | None:
        """A loader of the example's second turned photo, unless a swap has made it the wrong person or pose."""
        return self._unswapped_example.load_oracle if self._unswapped_example else None

    @property
    def spare_gallery(self) -> Callable[[], Subject] | None:
        """A loader of the example's next photo of the gallery's person."""
        more = self._unswapped_example.more_gallery if self._unswapped_example else {}
        in_use = {subject.photo.name for subject in self.galleries}
        return next((load for name, load in more.items() if name not in in_use), None)

    @property
    def _unswapped_example(self) -> Example | None:
        own_probe = self.example.probe if self.example else None
        return self.example if own_probe and self.probe and self.probe.photo is own_probe.photo else None

    @property
    def workspace_warnings(self) -> list[str]:
        in_use = [subject.photo for subject in (*self.galleries, self.probe, self.against, self.oracle) if subject]
        return [*(each.reason for each in self.absent), *(text for photo, text in self.cautions if photo in in_use)]

    def with_galleries(self, subjects: Sequence[Subject]) -> "Pair":
        """The pair with other gallery photos of the same person, or the same ones in another order."""
        return replace(self, gallery=subjects[0], also_gallery=tuple(subjects[1:]))

    def subject(self, slot: Slot) -> Subject | None:
        subject: Subject | None = getattr(self, slot)
        return subject

    def edited(self, slot: Slot, subject: Subject | None) -> "Pair":
        """The pair with other points or another yaw for the same face."""
        return replace(self, **{slot: subject})  # type: ignore[arg-type]

    def replaced(self, slot: Slot, subject: Subject | None) -> "Pair":
        """The pair with another face. The strip and IGM's photo go with the gallery, and the mask with the probe."""
        if slot == "gallery":
            if self.also_gallery and subject and self.gallery and subject.photo is self.gallery.photo:
                return replace(self.as_own(), gallery=subject)  # Finding that person in a group photo.
            return replace(
                self.as_own()._forgetting("gallery", "oracle"), gallery=subject, also_gallery=(), oracle=None
            )
        if slot == "probe":
            leaky = self.oracle and self.probe and self.oracle.photo is self.probe.photo
            oracle = None if self.example or self.trial or leaky else self.oracle
            return replace(self.as_own()._forgetting("probe"), probe=subject, oracle=oracle, masked=frozenset())
        if slot == "against":
            return replace(self._forgetting("against"), against=subject, against_is_genuine=None)
        return replace(self._forgetting("oracle"), oracle=subject)

    def swapped(self) -> "Pair":
        absent = tuple(
            replace(each, slot="gallery" if each.slot == "probe" else "probe")
            for each in self.absent
            if each.slot in SIDES and each.place == 0 and self.subject(each.slot) is None
        )
        bare = replace(self, oracle=None, masked=frozenset(), also_gallery=(), absent=absent)
        embeddings = self.embeddings and self.embeddings.swapped()
        return replace(bare, gallery=self.probe, probe=self.gallery, against_is_genuine=None, embeddings=embeddings)

    def as_own(self) -> "Pair":
        """The pair without its known truth, for when it holds a photo of the user's own."""
        kept = replace(self.trial, genuine=None, outcome="", decisions=()) if self.trial and self.trial.model else None
        return replace(self, example=None, trial=kept, against_is_genuine=None, embeddings=None)

    def with_model(self, model: str | None) -> "Pair":
        known = self.trial and self.trial.genuine is not None
        return replace(
            self,
            model=model,
            trial=replace(self.trial, model=None, is_folds_model=False) if self.trial and known else None,
        )

    def _forgetting(self, *slots: Slot) -> "Pair":
        return replace(self, absent=tuple(each for each in self.absent if each.slot not in slots))


class History(Generic[State]):
    def __init__(self, first: State) -> None:
        self._states = [first]
        self._cursor = 0
        self._gesture: object = None

    @property
    def current(self) -> State:
        return self._states[self._cursor]

    @property
    def can_undo(self) -> bool:
        return self._cursor > 0

    @property
    def can_redo(self) -> bool:
        return self._cursor < len(self._states) - 1

    def push(self, state: State, gesture: object = None) -> None:
        """Add a state. Edits that name the same gesture, such as the moves of one drag, are one step."""
        if state == self.current:
            return
        continues = gesture is not None and gesture == self._gesture
        self._states = [*self._states[: self._cursor + (not continues)], state][-_STEPS_KEPT:]
        self._cursor = len(self._states) - 1
        self._gesture = gesture

    def step(self, direction: int) -> None:
        self._cursor = min(max(self._cursor + direction, 0), len(self._states) - 1)
        self._gesture = None
