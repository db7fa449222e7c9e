"""Errors on London by its makers' labels of gender, ethnicity and age, as a Markdown table.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.groups DATA_DIR [--turn 0|45|90] [--seed N]

Scores come from the pose protocol's own folds, so all 102 people count. Impostors are pairs within the group. Each
method has one threshold for all groups: its equal-error threshold over everyone. The `covered` warning is counted on
all ten photos of each person, two thirds of whom the face inspector was trained on.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.doubtful import covered_flags
from benchmarks.timing import quiet
from faceviz.engine.evaluation.bootstrap import People, share
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.figures.report.tables import group_table, with_interval
from faceviz.storage.data_sets import london
from faceviz.storage.models.face_finders import load_finder
from faceviz.storage.tables.records import read_table
from faceviz.workflows.study.analyse.grouping import regrouped
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study

_AGES = {"under 25": range(25), "25 to 29": range(25, 30), "30 and over": range(30, 200)}
_FEWEST_PEOPLE = 5


def labels_of(path: Path) -> dict[str, dict[str, str]]:
    """Each person's group, by column. Someone with no age has no age band, and too small a group is left out."""
    labels = {}
    for row in read_table(path, ("face_id", "face_age", "face_gender", "face_eth")).rows:
        cells = row.cells
        age = next((name for name, ages in _AGES.items() if int(cells["face_age"] or -1) in ages), "")
        labels[cells["face_id"]] = {"gender": cells["face_gender"], "ethnicity": cells["face_eth"], "age": age}
    sizes = Counter(group for own in labels.values() for group in own.values())
    return {who: {at: name for at, name in own.items() if sizes[name] >= _FEWEST_PEOPLE} for who, own in labels.items()}


def main(data: Path, turn: float = 45.0, seed: int = 0) -> None:
    labels, study = labels_of(data / "london-people.csv"), Study(data / "london", settings=Settings(seed=seed))
    faces = prepare_faces(study, quiet)
    items = (
        replace(each, entry=replace(each.entry, columns=(*labels[each.entry.person].items(),))) for each in faces.items
    )
    evaluation = evaluate(study, replace(faces, items=tuple(items)))
    shots = london.london(data / "london")
    owners, is_covered = np.array([shot.person for shot in shots]), np.array(covered_flags(shots, load_finder()), bool)
    print("| Method | Group | People | Genuine | Impostor | EER | False rejects | False accepts | Called covered |")
    print("|---" * 9 + "|")
    for column in ("gender", "ethnicity", "age"):
        for row in summarise(regrouped(evaluation, Settings(pool_sides=True, group_by=column))).groups:
            own = np.array([labels[person].get(column) == row.group for person in owners])
            if row.yaw == turn:
                covered = with_interval(share(is_covered[own], People.of(owners[own], owners[own]), seed))
                print("", METHOD_NAMES[row.method], *group_table([row])[1], covered, "", sep=" | ")


if __name__ == "__main__":
    typer.run(main)
