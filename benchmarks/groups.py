"""Errors on London by its makers' labels of gender, ethnicity and age, as a Markdown table.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.groups DATA_DIR [--turn 0|45|90] [--seed N]

Scores come from the pose protocol's own folds, so all 102 people count. Impostors are pairs within the group. Each
method has one threshold for all groups: its equal-error threshold over everyone. The `covered` warning is counted on
all ten photos of each person, two thirds of whom the face inspector was trained on.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import typer

from benchmarks.doubtful import covered_flags
from benchmarks.rates import equal_error_rates, people_of, shares, with_interval
from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.methods import METHOD_NAMES
from faceviz.storage import public_sets
from faceviz.storage.finders import load_finder
from faceviz.storage.tables import read_table
from faceviz.workflows.study.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study

_AGES = {"under 25": range(25), "25 to 29": range(25, 30), "30 and over": range(30, 200)}
_FEWEST_PEOPLE = 5


def groups_of(labels: Path) -> dict[str, list[str]]:
    """Each group's people. Someone with no age is in no age band, and a group too small to measure is left out."""
    rows = [row.cells for row in read_table(labels, ("face_id", "face_age", "face_gender", "face_eth")).rows]
    groups = defaultdict(list, {"Everyone": [row["face_id"] for row in rows]})
    for title, column in (("Gender", "face_gender"), ("Ethnicity", "face_eth")):
        for row in sorted(rows, key=lambda row: row[column]):
            groups[f"{title}: {row[column].replace('_', ' ')}"].append(row["face_id"])
    for name, ages in _AGES.items():
        groups[f"Age: {name}"] = [row["face_id"] for row in rows if int(row["face_age"] or -1) in ages]
    return {name: people for name, people in groups.items() if len(people) >= _FEWEST_PEOPLE}


def _share(happened: Bools, claimed: np.ndarray, real: np.ndarray) -> str:
    if not len(happened):
        return "n/a"
    people = people_of(claimed, real)
    if happened.any():
        return with_interval(shares(happened, people))
    # Every resample of nothing is nothing. This is the exact binomial bound, with a person as one trial.
    return f"0.0 (0.0 to {100 * (1 - 0.025 ** (1 / people.count)):.1f})"


def _errors(scores: Floats, claimed: np.ndarray, real: np.ndarray, threshold: float) -> list[str]:
    """The EER, the false rejects and the false accepts."""
    genuine = claimed == real
    wrong, has_both = (scores >= threshold) != genuine, 0 < genuine.sum() < len(genuine)
    eer = with_interval(equal_error_rates(scores, genuine, people_of(claimed, real))) if has_both else "n/a"
    return [eer, *(_share(wrong[kind], claimed[kind], real[kind]) for kind in (genuine, ~genuine))]


def main(data: Path, turn: float = 45.0, seed: int = 0) -> None:
    groups = groups_of(data / "london-people.csv")
    evaluation = evaluate(Study(data / "london", settings=Settings(seed=seed)))
    trials, names = evaluation.trials, np.array(evaluation.people)
    claimed, real, at_turn = names[trials.claimed], names[trials.real], np.abs(np.asarray(trials.yaw)) == turn
    if not at_turn.any():
        raise typer.BadParameter("London's turns are 0, 45 and 90.", param_hint="--turn")
    shots = public_sets.london(data / "london")
    owners, is_covered = np.array([shot.person for shot in shots]), np.array(covered_flags(shots, load_finder()), bool)
    print(
        f"Frontal galleries against probes at {turn:g}°. In percent, with 95% intervals over people.\n\n"
        "| Method | Group | People | EER | False rejects | False accepts within the group | Photos called covered |\n"
        + "|---" * 7
        + "|"
    )
    for key, title in METHOD_NAMES.items():
        scores = trials.scores.get(key)
        if scores is None or not (scored := at_turn & np.isfinite(scores)).any():
            continue
        threshold = equal_error(scores[scored & trials.genuine], scores[scored & ~trials.genuine]).threshold
        for group, people in groups.items():
            inside, own = scored & np.isin(claimed, people) & np.isin(real, people), np.isin(owners, people)
            errors = _errors(scores[inside], claimed[inside], real[inside], threshold)
            covered = _share(is_covered[own], owners[own], owners[own])
            print(f"| {title} | {group} | {len(people)} | {' | '.join(errors)} | {covered} |")


if __name__ == "__main__":
    typer.run(main)
