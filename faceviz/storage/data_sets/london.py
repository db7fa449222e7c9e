"""The London set, which the examples come from, and which of its people the built-in models never train on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

LONDON_VIEWS = {
    "left_profile": -90.0,
    "left_3quarter": -45.0,
    "front": 0.0,
    "right_3quarter": 45.0,
    "right_profile": 90.0,
}
LONDON_EXPRESSIONS = ("neutral", "smiling")


@dataclass(frozen=True)
class Shot:
    """A shot is one photo of a set. `series` tells apart a person's photos at one pose; LFW publishes no yaw."""

    path: Path
    person: str
    yaw: float | None
    series: int = 0


def london(root: Path) -> list[Shot]:
    """List the London set's photos under `root`. Series 0 is neutral and 1 is smiling."""
    return [
        Shot(path, path.stem.split("_")[0], yaw, series)
        for series, expression in enumerate(LONDON_EXPRESSIONS)
        for view, yaw in LONDON_VIEWS.items()
        for path in london_view(root, f"{expression}_{view}")
    ]


def london_view(root: Path, folder: str) -> list[Path]:
    """The photos of one archive. Unpacking by hand often puts them a folder or two deeper."""
    depths = (sorted(root.glob(f"{'*/' * depth}{folder}/[0-9]*_[0-9]*.jpg")) for depth in range(3))
    return next(filter(None, depths), [])


def hold_out(shots: Iterable[Shot]) -> tuple[list[Shot], list[Shot]]:
    """Split a whole set into (training, held out). Every third person by name is held out."""
    shots = list(shots)
    held_out = set(sorted({shot.person for shot in shots})[2::3])
    return (
        [shot for shot in shots if shot.person not in held_out],
        [shot for shot in shots if shot.person in held_out],
    )
