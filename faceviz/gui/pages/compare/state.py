"""How the Compare page shows the pair, as frozen values."""

from dataclasses import dataclass

# What Details adds: the fourth map, and the panel under the maps.
FOURTH_MAPS = {"averaging": "Averaging", "share": "Share", "truth": "Visibility"}
TOPICS = {"steps": "GM → AM → WIAM", "patch": "One patch", "scatter": "All patches", "verdict": "Verdict"}


@dataclass(frozen=True)
class CompareView:
    rule: str = "wiam"
    smooth: bool = False
    as_log_odds: bool = False
    masking: bool = False
    maps_only: bool = False
    fourth_map: str = "averaging"
    topic: str = "steps"


@dataclass(frozen=True)
class Focus:
    """The one selection that the maps, the scatter and the inspector share.

    Patches go by their number. A row is 0 for the probe and 1 for the second; `row` is the pin's and the selection's.
    """

    hovered: int | None = None
    pinned: int | None = None
    selected: frozenset[int] = frozenset()
    row: int = 0
    hovered_row: int = 0

    @property
    def patch(self) -> int | None:
        return self.pinned if self.hovered is None else self.hovered

    @property
    def patch_row(self) -> int:
        return self.row if self.hovered is None else self.hovered_row

    def selected_in(self, row: int) -> frozenset[int]:
        return self.selected if row == self.row else frozenset()
