"""One trial of an evaluation, as the pair that the other pages show."""

from dataclasses import dataclass

from faceviz.errors import InputError
from faceviz.storage.cache import file_digest
from faceviz.storage.models import model_path
from faceviz.storage.photos import read_photo
from faceviz.workflows.study.results import Evaluation, Item
from faceviz.workflows.subjects import Subject


@dataclass(frozen=True)
class TrialSubjects:
    """`model` is the one that scored the trial. It is empty if that was not kept, and the user's then applies."""

    gallery: Subject
    probe: Subject
    oracle: Subject | None
    model: str
    genuine: bool


def why_not_openable(evaluation: Evaluation) -> str:
    if evaluation.faces is None:
        return "A score file has no photos, so its trials cannot be opened."
    return "" if evaluation.faces.has_photos else "Embeddings have no pixels, so there are no patches to show."


def trial_subjects(evaluation: Evaluation, index: int) -> TrialSubjects:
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
    subjects = {photo: _subject(faces.items[photo]) for photo in {gallery, probe, oracle} - {-1}}
    return TrialSubjects(subjects[gallery], subjects[probe], subjects.get(oracle), model, bool(trials.genuine[index]))


def _subject(item: Item) -> Subject:
    path = item.entry.path
    if path is None or item.face is None or file_digest(path) != item.digest:
        raise InputError(f"{path}: has changed since it was evaluated. Open the data set again.")
    return Subject(read_photo(path), (item.face,), item.face)
