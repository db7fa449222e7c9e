"""The faces that the inspector is trained on, with YuNet's points."""

import csv
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import to_grey
from faceviz.engine.faces.finding.yunet import YuNet
from faceviz.engine.heads.render import render_head
from faceviz.storage.cache import cached
from faceviz.storage.data_sets import london as london_set
from faceviz.storage.data_sets.london import Shot
from faceviz.workflows.study.prepare.faces import LFW_POINTS
from training import public_sets
from training.finder_photos import read_grey

_MOST_OF_A_PERSON = 12
_CFP_FRONTALS = 3
_RENDERED_PEOPLE, _RENDERED_SEED = 16, 1


@dataclass(frozen=True)
class Portrait:
    source: str
    name: str
    grey: Pixels
    points: Floats


def lfw_names_of_cfp(data: Path) -> dict[str, str]:
    with (data / "cfp-also-in-lfw.csv").open(encoding="utf-8", newline="") as file:
        return {row["cfp"]: row["lfw"] for row in csv.DictReader(file)}


def training_shots(data: Path, left_out: Collection[str]) -> dict[str, list[Shot]]:
    """Whoever is held out of either CFP or LFW is held out of both, as are the LFW people in `left_out`."""
    in_lfw = lfw_names_of_cfp(data)
    cfp, *others = public_sets.cfp_split(public_sets.cfp(data / "cfp"))
    unseen = {*left_out, *(in_lfw.get(shot.person) for shots in others for shot in shots)}
    lfw = public_sets.lfw(data / "lfw", "peopleDevTrain.txt")
    london = london_set.hold_out(london_set.london(data / "london"))[0]
    turns = {person: n for n, person in enumerate(sorted({shot.person for shot in london}))}
    cfp = [shot for shot in cfp if in_lfw.get(shot.person) not in left_out]
    return {
        "lfw": [shot for shot in lfw if shot.person not in unseen and shot.series < _MOST_OF_A_PERSON],
        "cfp": [shot for shot in cfp if shot.yaw or shot.series <= _CFP_FRONTALS],
        "london": [shot for shot in london if shot.series == turns[shot.person] % 2 and (shot.yaw or 0) >= 0],
    }


def portraits(data: Path, yunet: YuNet, left_out: Collection[str]) -> Iterator[Portrait]:
    for source, shots in training_shots(data, left_out).items():
        found = cached(partial(_points, shots, yunet, source == "lfw"), "inspector points", repr(shots))
        for shot, points in zip(shots, found, strict=True):
            if np.isfinite(points).all():
                yield Portrait(source, shot.path.relative_to(data).as_posix(), read_grey(shot.path), points)
    for person in range(_RENDERED_PEOPLE):
        for take, yaw in enumerate((0, 30 + person, 60 + 2 * person)):
            head = render_head(person, yaw, seed=_RENDERED_SEED, shot=take, size=192)
            yield Portrait("rendered", f"{person} {yaw}", to_grey(head.image), head.face.array)


def _points(shots: Sequence[Shot], yunet: YuNet, is_lfw: bool) -> Floats:
    """The points (shots, 5, 2), which are NaN where no face is found."""
    found = np.full((len(shots), 5, 2), np.nan)
    for row, shot in zip(found, shots, strict=True):
        grey = read_grey(shot.path)
        if is_lfw:
            row[:] = yunet.adjust(grey, LFW_POINTS)
        elif faces := yunet.locate(grey):
            row[:] = faces[0][1]
    return found
