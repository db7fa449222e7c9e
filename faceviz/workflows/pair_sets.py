"""From a data set's folder to crops, people and folds."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Bools, Ints, Pixels
from faceviz.engine.evaluation.pairs import Fold, Pairs, deal_folds, draw_pairs
from faceviz.engine.faces.face import Face, FaceFinder, as_points
from faceviz.engine.faces.finding.yunet import YuNetFinder
from faceviz.engine.joint_bayes.crop import HEAD
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.data_sets.entries import Entry
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.finders import load_finder
from faceviz.storage.pair_lists import ListedPair, read_pair_list, read_people_list
from faceviz.storage.photos import read_photo
from faceviz.workflows.subjects import find_subject

# LFW comes roughly aligned, with the named person at the centre.
_LFW_SIZE, LFW_POINTS = (250, 250), HEAD.points + np.array([63, 38])
_NO_YUNET = "Without YuNet, LFW keeps its own alignment, which costs accuracy. Run `faceviz data get detector`."
_FOLDS, _PAIRS_PER_FOLD = 10, 300
_FEWEST_PER_FOLD = 2


@dataclass(frozen=True, eq=False)
class PairSet:
    """`faces` are crops (n, H, W) or embeddings (n, d). `unpaired` marks the rows of people who are in no test pair."""

    faces: np.ndarray
    labels: Ints
    folds: list[Fold]
    unpaired: Bools
    skipped: list[tuple[str, str]]
    warnings: list[str]

    @property
    def is_embeddings(self) -> bool:
        return self.faces.ndim == 2


def load_pair_set(
    root: Path, pair_list: Path | None, seed: int, progress: Progress, labels_file: Path | None = None
) -> PairSet:
    """With a list of pairs, by default the folder's `pairs.txt`, those are the folds. Otherwise pairs are drawn."""
    if pair_list is None and (root / "pairs.txt").exists():
        pair_list = root / "pairs.txt"
    listed = read_pair_list(pair_list) if pair_list else None
    data, finder, is_lfw = read_data_set(root, labels_file), load_finder(), (root / "pairs.txt").exists()
    warnings = [*data.warnings, *([_NO_YUNET] if is_lfw and not isinstance(finder, YuNetFinder) else [])]
    if data.embeddings is None:
        entries, face_of = sorted(data.entries, key=lambda entry: entry.path or Path()), _cropper(finder, is_lfw)
    else:
        entries, face_of = list(data.entries), dict(zip(data.entries, data.embeddings, strict=True)).__getitem__
    shots, crops, skipped = _read_faces(entries, face_of, progress, distinct=listed is None)
    lists = pair_list, root / "people.txt"
    skipped = [*(each for each in data.skipped if root / each.path not in lists), *skipped]
    names, labels = np.unique([shot.person for shot in shots], return_inverse=True)
    if listed and pair_list:
        people = read_people_list(root / "people.txt") if (root / "people.txt").exists() else []
        folds = _listed_folds(pair_list, listed, people, shots, skipped)
    else:
        folds = _drawn_folds(root, labels, seed)
    paired = np.concatenate([labels[rows] for fold in folds for rows in (fold.pairs.first, fold.pairs.second)])
    return PairSet(
        np.array(crops), labels, folds, np.isin(labels, np.setdiff1d(np.arange(len(names)), paired)), skipped, warnings
    )


def _cropper(finder: FaceFinder, is_lfw: bool) -> Callable[[Entry], np.ndarray]:
    def crop(entry: Entry) -> Pixels:
        photo = read_photo(entry.path or Path())
        if is_lfw and photo.size == _LFW_SIZE:
            # Never the built-in finder: it was trained on some of LFW's people.
            points = finder.yunet.adjust(photo.grey, LFW_POINTS) if isinstance(finder, YuNetFinder) else LFW_POINTS
            return HEAD.crop(photo.grey, Face(as_points(points), 0.0, "given"))
        face = Face(entry.points, 0.0, "given") if entry.points else find_subject(photo, finder).face
        if face is None:
            raise InputError(f"{photo.name}: no face was found.")
        return HEAD.crop(photo.grey, photo.to_reduced(face))

    return crop


def _read_faces(
    entries: list[Entry], face_of: Callable[[Entry], np.ndarray], progress: Progress, distinct: bool
) -> tuple[list[Entry], list[np.ndarray], list[tuple[str, str]]]:
    kept, faces, skipped = [], [], []
    seen: dict[bytes, str] = {}
    for done, entry in enumerate(entries):
        progress("Reading photos", done / len(entries))
        name = str(entry.path or entry.name)
        try:
            made = face_of(entry)
        except InputError as error:
            skipped.append((name, str(error).removeprefix(f"{name}: ")))
            continue
        original = seen.setdefault(made.tobytes(), name) if distinct else name
        if original == name:
            kept.append(entry)
            faces.append(made)
        else:
            skipped.append((name, f"is the same photo as {original}."))
    return kept, faces, skipped


def _listed_folds(
    path: Path,
    listed: list[list[ListedPair]],
    people: list[set[str]],
    shots: list[Entry],
    skipped: list[tuple[str, str]],
) -> list[Fold]:
    """A fold holds back everyone in its pairs and, if `people.txt` describes these folds, everyone listed with them."""
    numbers = (re.search(r"\d+$", Path(shot.name).stem) for shot in shots)
    row_of = {(shot.person, int(n[0])): row for row, (shot, n) in enumerate(zip(shots, numbers, strict=True)) if n}
    folds, absent = [], set()
    for number, pairs in enumerate(listed):
        sides = {side for pair in pairs for side in (pair.first, pair.second)}
        absent |= sides - row_of.keys()
        whole = [pair for pair in pairs if pair.first in row_of and pair.second in row_of]
        same = np.array([pair.first[0] == pair.second[0] for pair in whole])
        if len(set(same)) < 2:
            raise InputError(
                f"{path}: fold {number + 1} lacks genuine or impostor pairs whose photos exist. Check the set."
            )
        held_back = {person for person, _ in sides} | (people[number] if len(people) == len(listed) else set())
        first, second = np.array([(row_of[pair.first], row_of[pair.second]) for pair in whole]).T
        folds.append(Fold(Pairs(first, second, same), np.array([shot.person in held_back for shot in shots])))
    skipped += [
        (f"{person}_{n:04d}", f"is in {path.name}, but missing; its pairs are left out.")
        for person, n in sorted(absent)
    ]
    return folds


def _drawn_folds(root: Path, labels: Ints, seed: int) -> list[Fold]:
    """One share of the people is in no fold, so that a codebook can be learned from people who are never tested."""
    repeated = int(np.count_nonzero(np.bincount(labels) > 1)) if len(labels) else 0
    count = min(_FOLDS, repeated // _FEWEST_PER_FOLD - 1)
    if count < 3:
        raise InputError(
            f"{root}: has {repeated} people with two or more usable photos, and folds need {4 * _FEWEST_PER_FOLD}. "
            "Give a set with a folder for each person."
        )
    groups = deal_folds(labels, np.ones(len(labels), bool), count + 1, seed)[:count]
    return [Fold(draw_pairs(labels, rows, _PAIRS_PER_FOLD, seed), rows) for rows in groups]
