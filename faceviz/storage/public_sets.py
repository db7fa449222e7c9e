"""The layouts of the public face sets, and which of their people the built-in models never train on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage.tables import read_table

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
    """Series 0 is neutral and 1 is smiling."""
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


def pointing04(root: Path) -> list[Shot]:
    """Only photos with no tilt are listed. The set's pan has the opposite sign to our yaw."""
    shots = []
    for path in sorted(root.glob("*/person*.jpg")):
        name = re.fullmatch(r"personn?e?(\d\d)([12])\d\d[+-]0([+-]\d+)", path.stem)
        if name:
            shots.append(Shot(path, name[1], float(-int(name[3])), int(name[2]) - 1))
    return shots


def lfw(root: Path, people_list: str) -> list[Shot]:
    """List the photos of everyone named in a list such as `peopleDevTrain.txt`."""
    try:
        rows = [line.split() for line in (root / people_list).read_text(encoding="utf-8").splitlines()]
    except OSError as error:
        raise InputError(f"{root / people_list}: cannot be read. Point to a complete copy of LFW.") from error
    return [
        Shot(root / row[0] / f"{row[0]}_{index + 1:04d}.jpg", row[0], None, index)
        for row in rows
        if len(row) == 2
        for index in range(int(row[1]))
    ]


def cfp(root: Path) -> list[Shot]:
    """No angles are published, and profiles face either way: their yaw is given as 90."""
    return [
        Shot(path, path.parts[-3], yaw, int(path.stem))
        for view, yaw in (("frontal", 0.0), ("profile", 90.0))
        for path in sorted(root.glob(f"*/{view}/[0-9]*.jpg"))
    ]


def cfp_split(shots: Sequence[Shot]) -> tuple[list[Shot], list[Shot], list[Shot]]:
    """Split CFP into (training, calibration, test). Of every seven people by name, one calibrates and one tests."""
    roles = {person: {2: 1, 5: 2}.get(n % 7, 0) for n, person in enumerate(sorted({shot.person for shot in shots}))}
    training, calibration, test = ([shot for shot in shots if roles[shot.person] == role] for role in range(3))
    return training, calibration, test


def cfp_names_in_lfw(data: Path) -> dict[str, str]:
    """The LFW name of each CFP person who is in both, from the list beside the two sets."""
    return {row.cells["cfp"]: row.cells["lfw"] for row in read_table(data / "cfp-also-in-lfw.csv", ("cfp", "lfw")).rows}


def hold_out(shots: Iterable[Shot]) -> tuple[list[Shot], list[Shot]]:
    """Split a whole set into (training, held out). Every third person by name is held out."""
    shots = list(shots)
    held_out = set(sorted({shot.person for shot in shots})[2::3])
    return (
        [shot for shot in shots if shot.person not in held_out],
        [shot for shot in shots if shot.person in held_out],
    )
