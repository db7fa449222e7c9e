"""How the Compare page shows the pair, as frozen values."""

from dataclasses import dataclass

from faceviz.figures.patch_maps import DEFAULT_OPACITY


@dataclass(frozen=True)
class View:
    """How the result is shown."""

    rule: str = "wiam"
    opacity: float = DEFAULT_OPACITY
    smooth: bool = False
    as_log_odds: bool = False
    overlay_hidden: bool = False
    painting: bool = False
    maps_only: bool = False
    shows_truth: bool = False


@dataclass(frozen=True)
class Focus:
    """The one selection that the maps, the scatter and the inspector share. Patches go by their number."""

    hovered: int | None = None
    pinned: int | None = None
    selected: frozenset[int] = frozenset()

    @property
    def patch(self) -> int | None:
        return self.pinned if self.hovered is None else self.hovered
