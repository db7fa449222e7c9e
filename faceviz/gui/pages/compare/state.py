"""What the user chose, as frozen values. Widgets draw these and emit edits."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from faceviz.figures.patch_maps import DEFAULT_OPACITY
from faceviz.workflows.subjects import Subject

Slot: TypeAlias = Literal["gallery", "probe", "oracle"]
SLOT_NAMES: dict[Slot, str] = {"gallery": "gallery", "probe": "probe", "oracle": "IGM's second photo"}


@dataclass(frozen=True)
class Pair:
    """Everything that changes the scores, and so can be undone.

    An example has a `caption`, and a `spare_oracle` that becomes IGM's photo when the user asks for IGM.
    """

    gallery: Subject | None = None
    probe: Subject | None = None
    oracle: Subject | None = None
    painted_out: frozenset[int] = frozenset()
    model: str | None = None
    caption: str = ""
    spare_oracle: Subject | None = None

    def subject(self, slot: Slot) -> Subject | None:
        return {"gallery": self.gallery, "probe": self.probe, "oracle": self.oracle}[slot]

    def edited(self, slot: Slot, subject: Subject | None) -> "Pair":
        """The same face, with other points or another yaw."""
        return replace(self, **{slot: subject})  # type: ignore[arg-type]

    def replaced(self, slot: Slot, subject: Subject | None) -> "Pair":
        """Another face. IGM's photo belongs to the gallery's person, and painted patches to the probe."""
        if slot == "gallery":
            return replace(self, gallery=subject, oracle=None, caption="", spare_oracle=None)
        if slot == "probe":
            stale_oracle = self.caption or (self.oracle and self.probe and self.oracle.photo is self.probe.photo)
            oracle = None if stale_oracle else self.oracle
            return replace(self, probe=subject, oracle=oracle, painted_out=frozenset(), caption="", spare_oracle=None)
        return replace(self, oracle=subject)

    def swapped(self) -> "Pair":
        return Pair(self.probe, self.gallery, model=self.model, caption=self.caption)


@dataclass(frozen=True)
class View:
    """How the result is shown."""

    rule: str = "wiam"
    opacity: float = DEFAULT_OPACITY
    smooth: bool = False
    as_log_odds: bool = False
    overlay_hidden: bool = False
    painting: bool = False


@dataclass(frozen=True)
class Focus:
    """The one selection that the maps, the scatter and the inspector share. Patches go by their number."""

    hovered: int | None = None
    pinned: int | None = None
    selected: frozenset[int] = frozenset()

    @property
    def patch(self) -> int | None:
        return self.pinned if self.hovered is None else self.hovered
