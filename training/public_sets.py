"""The other public sets that the built-in models train on and are measured on."""

import re
from collections.abc import Sequence
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.tables.records import read_table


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
