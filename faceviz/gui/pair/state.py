"""What the user chose, as frozen values. Widgets draw these and emit edits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from faceviz.workflows.examples import Example
from faceviz.workflows.subjects import Subject

Slot: TypeAlias = Literal["gallery", "probe", "oracle"]
SIDES: tuple[Slot, ...] = ("gallery", "probe")
SLOT_NAMES: dict[Slot, str] = {"gallery": "gallery", "probe": "probe", "oracle": "IGM's second photo"}


@dataclass(frozen=True)
class Pair:
    """Everything that changes the scores, and so can be undone.

    `example` is what the photos came from, until one of them is replaced.
    """

    gallery: Subject | None = None
    probe: Subject | None = None
    oracle: Subject | None = None
    painted_out: frozenset[int] = frozenset()
    model: str | None = None
    example: Example | None = None

    @property
    def credit(self) -> str:
        return self.example.credit if self.example else ""

    @property
    def spare_oracle(self) -> Callable[[], Subject] | None:
        """Loads the example's second turned photo, unless a swap has made it the wrong person or pose."""
        in_order = self.example and self.gallery and self.gallery.photo is self.example.gallery.photo
        return self.example.load_oracle if self.example and in_order else None

    def subject(self, slot: Slot) -> Subject | None:
        return {"gallery": self.gallery, "probe": self.probe, "oracle": self.oracle}[slot]

    def edited(self, slot: Slot, subject: Subject | None) -> "Pair":
        """The same face, with other points or another yaw."""
        return replace(self, **{slot: subject})  # type: ignore[arg-type]

    def replaced(self, slot: Slot, subject: Subject | None) -> "Pair":
        """Another face. IGM's photo belongs to the gallery's person, and painted patches to the probe."""
        if slot == "gallery":
            return replace(self, gallery=subject, oracle=None, example=None)
        if slot == "probe":
            stale_oracle = self.example or (self.oracle and self.probe and self.oracle.photo is self.probe.photo)
            oracle = None if stale_oracle else self.oracle
            return replace(self, probe=subject, oracle=oracle, painted_out=frozenset(), example=None)
        return replace(self, oracle=subject)

    def swapped(self) -> "Pair":
        return Pair(self.probe, self.gallery, model=self.model, example=self.example)
