"""Measuring how well each region of the face tells people apart, at each yaw."""

from collections.abc import Callable

import numpy as np

from faceviz.engine.arrays import Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, galleries
from faceviz.engine.methods.joint_bayes.breakdown import Breakdown
from faceviz.engine.methods.joint_bayes.system import Discriminability, Encoding, System

_STEP = 22.5
_PROBES = range(12, 121)


def measure_discriminability(
    system: System, photo_table: PhotoTable, photos: Ints, encode: Callable[[int], Encoding], seed: int
) -> Discriminability | None:
    """Compare genuine and impostor maps on held-out people. A probe meets its own gallery and another probe's."""
    gallery_of, random = galleries(photo_table), np.random.default_rng(seed)
    probes = np.array([photo for photo in photos if gallery_of.get(photo_table.person[photo], photo) != photo], int)
    turns, rows = np.rint(np.abs(photo_table.pose[probes]) / _STEP), []
    for turn in np.unique(turns):
        chosen = random.permutation(probes[turns == turn])[: _PROBES[-1]]
        others = np.roll(photo_table.person[chosen], 1)
        chosen, others = (each[others != photo_table.person[chosen]] for each in (chosen, others))
        if len(chosen) not in _PROBES:
            continue
        cells, faces = [], []
        for photo, other in zip(chosen, others, strict=True):
            probe, own, stranger = map(encode, (photo, gallery_of[photo_table.person[photo]], gallery_of[other]))
            side = -1 if photo_table.pose[photo] < 0 else 1
            genuine, impostor = (Breakdown(system, [gallery], probe).by_region for gallery in (own, stranger))
            cells.append((genuine - impostor)[..., ::side])
            faces.append([system.views[0].without_border(face.crop)[:, ::side] for face in (own, probe)])
        rows.append(
            (np.abs(photo_table.pose[chosen]).mean(), np.mean(cells, axis=0), np.mean(faces, axis=0).astype(np.uint8))
        )
    return Discriminability(*map(np.array, zip(*rows, strict=True))) if rows else None
