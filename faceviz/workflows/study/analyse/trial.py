"""One trial of an evaluation, as the pair that the other pages show."""

import contextlib
import glob
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.errors import InputError
from faceviz.storage.cache import file_digest
from faceviz.storage.models.files import model_path
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.tables.records import resolve_path
from faceviz.workflows.pair.embedding_pair import EmbeddingPair
from faceviz.workflows.pair.subjects import Subject, find_subject
from faceviz.workflows.study.results import Evaluation, FaceSet, Item
from faceviz.workflows.wording import file_name


@dataclass(frozen=True)
class TrialSubjects:
    """A trial's photos, and the `model` that scored them by `method`. If that is "", the user's model applies.

    A trial of `embeddings` has photos only if its table names them.
    """

    gallery: Subject | None
    probe: Subject | None
    oracle: Subject | None
    model: str
    genuine: bool
    method: str = ""
    embeddings: EmbeddingPair | None = None


def why_not_openable(evaluation: Evaluation) -> str:
    if evaluation.faces is None:
        return "A score file has no photos, so its trials cannot be opened."
    if evaluation.faces.has_photos or any(evaluation.fold_models):
        return ""
    return "No model of these embeddings was kept, so their trials cannot be taken apart."


def trial_subjects(evaluation: Evaluation, index: int, method: str = "") -> TrialSubjects:
    if origin := evaluation.origins.get(method):
        return trial_subjects(origin.evaluation, int(origin.rows[index]), origin.method)
    trials, faces = evaluation.trials, evaluation.faces
    if faces is None or why_not_openable(evaluation):
        raise InputError(why_not_openable(evaluation))
    columns = trials.gallery, trials.probe, trials.oracle, trials.fold
    gallery, probe, oracle, fold = (-1 if column is None else int(column[index]) for column in columns)
    model = evaluation.fold_models[fold] if evaluation.fold_models else ""
    try:
        if model:
            model_path(model)
    except InputError as error:
        raise InputError(f"{model}: this trial's model is gone. Evaluate again.") from error
    if not faces.has_photos:
        return embedding_trial(faces, faces.items[gallery], faces.items[probe], model)
    subjects = {photo: _subject(faces.items[photo]) for photo in {gallery, probe, oracle} - {-1}}
    genuine = bool(trials.genuine[index])
    return TrialSubjects(subjects[gallery], subjects[probe], subjects.get(oracle), model, genuine, method)


def embedding_trial(faces: FaceSet, gallery: Item, probe: Item, model: str) -> TrialSubjects:
    if not model:
        raise InputError("This trial's fold has no model, since nobody in it is there twice. Choose another trial.")
    first, second = (f"{item.entry.person} ({file_name(item.entry.name)})" for item in (gallery, probe))
    pair = EmbeddingPair.scored((first, second), [np.asarray(item.vector) for item in (gallery, probe)], model)
    photos = [_named_photo(item, faces.data.source.parent) for item in (gallery, probe)]
    return TrialSubjects(photos[0], photos[1], None, "", gallery.entry.person == probe.entry.person, KEY, pair)


def first_genuine_pair(faces: FaceSet) -> tuple[Item, Item]:
    """Two items of the first person who has two, or else the first and the last item."""
    seen: dict[str, Item] = {}
    repeats = (item for item in faces.usable if seen.setdefault(item.entry.person, item) is not item)
    probe = next(repeats, faces.usable[-1])
    return (faces.usable[0] if seen[probe.entry.person] is probe else seen[probe.entry.person]), probe


def _named_photo(item: Item, folder: Path) -> Subject | None:
    """The photo that a row names. Its path may start from the table's folder, or from one or two folders further in."""
    for cell in (item.entry.name, *dict(item.entry.columns).values()):
        with contextlib.suppress(InputError, OSError, ValueError):
            path, tail = resolve_path(folder, cell), glob.escape(cell.replace("\\", "/").lstrip("/"))
            found = [path] if path.is_file() else [*folder.glob(f"*/{tail}"), *folder.glob(f"*/*/{tail}")]
            if len(found) > 1:  # Many people may have a 1.jpg.
                found = [each for each in found if item.entry.person in each.parts]
            if len(found) == 1:
                return find_subject(read_photo(found[0]))
    return None


def _subject(item: Item) -> Subject:
    path = item.entry.path
    if path is None or item.face is None or file_digest(path) != item.digest:
        raise InputError(f"{path}: has changed since it was evaluated. Open the data set again.")
    return Subject(read_photo(path), (item.face,), item.face)
