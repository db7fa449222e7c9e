"""Sorting scored trials into bands of yaw, and into groups by a column of the data set. Nothing is scored again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.faces.face import nearest_pose
from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import UNUSED
from faceviz.storage.tables.cells import plain_name, some
from faceviz.workflows.study.results import Evaluation, FaceSet, Groups, Item
from faceviz.workflows.study.settings import GROUPING, Settings

MOST_GROUPS = 50


def regrouped(evaluation: Evaluation, wanted: Settings) -> Evaluation:
    """The evaluation, grouped by the `GROUPING` settings of `wanted`. Trials that have no yaw are left as they are."""
    study, trials, faces = evaluation.study, evaluation.trials, evaluation.faces
    evaluation = replace(evaluation, study=replace(study, settings=study.settings.taking(wanted, *GROUPING)))
    if faces is None or trials.yaw is None or trials.gallery is None or trials.probe is None:
        return evaluation
    bands = np.array([_band(item, wanted) for item in faces.items])
    groups = None
    if wanted.group_by:
        names, labels, of_people = group_labels(faces, wanted.group_by)
        is_mixed = of_people & (labels[trials.gallery] != labels[trials.probe])
        groups = Groups(wanted.group_by, names, np.where(is_mixed, -1, labels[trials.probe]), of_people)
    poses = tuple(np.unique(bands[faces.numbers]).tolist())
    warnings = [each for each in evaluation.warnings if UNUSED not in each]
    evaluation = replace(evaluation, warnings=(*faces.data.unused_warnings(wanted.group_by), *warnings))
    return replace(evaluation, trials=replace(trials, yaw=bands[trials.probe]), poses=poses, groups=groups)


def columns_of(faces: FaceSet) -> list[str]:
    return list(dict.fromkeys(name for item in faces.items for name, cell in item.entry.columns if cell.strip()))


def group_labels(faces: FaceSet, column: str) -> tuple[tuple[str, ...], np.ndarray, bool]:
    """The groups' names, each photo's number among them or -1, and whether every person keeps to one group.

    If every person keeps to one group, a person's blank cells count as that group.
    """
    source, known = faces.data.source, columns_of(faces)
    if plain_name(column) not in known:
        remedy = f"Choose from {some(known, 12)}." if known else "Give a manifest or a table that has that column."
        raise InputError(f"{source}: has no column {column!r} to group by. {remedy}")
    cells = [dict(item.entry.columns).get(plain_name(column), "") for item in faces.items]
    (names, labels), people = numbered_groups(cells, column, source), [item.entry.person for item in faces.items]
    filled = {(person, label) for person, label in zip(people, labels, strict=True) if label >= 0}
    of_people = len(dict(filled)) == len(filled) and len(names) > 1
    if of_people:
        labels = list(map((dict.fromkeys(people, -1) | dict(filled)).__getitem__, people))
    return names, np.array(labels), of_people


def numbered_groups(cells: Sequence[str], column: str, source: Path) -> tuple[tuple[str, ...], list[int]]:
    """The groups' names, and each cell's number among them, or -1 if blank. Case and spacing are ignored."""
    tidy = [" ".join(cell.split()) for cell in cells]
    spelling = {cell.casefold(): cell for cell in reversed(tidy) if cell}
    if len(spelling) > MOST_GROUPS:
        raise InputError(
            f"{source}: the column {column!r} has {len(spelling)} values, and the limit is {MOST_GROUPS} groups. "
            "Add a column of wider classes."
        )
    keys = sorted(spelling)
    return tuple(spelling[key] for key in keys), [keys.index(cell.casefold()) if cell else -1 for cell in tidy]


def grouping_notes(evaluation: Evaluation) -> Iterator[str]:
    settings, groups = evaluation.study.settings, evaluation.groups
    if evaluation.trials.yaw is not None and settings.pool_sides:
        yield "Left and right are pooled."
    if evaluation.trials.yaw is not None and settings.bands:
        yield f"Each probe counts at the nearest of {', '.join(f'{band:g}°' for band in sorted(settings.bands))}."
    if groups and evaluation.study.is_scores:
        whose = "Trials between two groups are in neither" if groups.of_people else "A trial is in its line's group"
        yield f"{whose}, by {groups.column}. All groups share each system's equal-error threshold."
    elif groups:
        whose = "Impostor pairs are those within a group" if groups.of_people else "A trial is in its probe's group"
        yield f"{whose}, by {groups.column}. At each pose, all groups share the equal-error threshold."


def _band(item: Item, settings: Settings) -> float:
    centres = [side * band for band in settings.bands for side in (1, -1)]
    pose = nearest_pose(centres, item.yaw) if centres else item.pose
    return (abs(pose) if settings.pool_sides else pose) + 0.0
