"""Whether a finished model may be measured on a set."""

import re
from collections.abc import Iterator

import numpy as np

from faceviz.engine.methods.registry import EMBEDDINGS, crops_needed
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.storage.models.files import load_model
from faceviz.workflows.study.results import FaceSet
from faceviz.workflows.study.run.fitting import person_mark, photo_mark


def check_given_model(name: str, faces: FaceSet) -> Iterator[str]:
    """Raise if the model does not suit the set, or was trained on its photos or people. Yield any warnings."""
    data, items = faces.data, faces.usable
    remedy = "Evaluate it on other people, or leave the model out to train in folds."
    model = load_model(name, for_embeddings=not faces.has_photos)
    marks = model.trained_on
    if faces.has_photos:
        require_study_crops(name, model)
    elif (width := len(model.trained[EMBEDDINGS].reduction.mean)) != (columns := np.size(np.asarray(items[0].vector))):
        raise InputError(
            f"{name}: is for embeddings of {width} numbers, and {data.source} has {columns}. "
            "Use embeddings from the same system."
        )
    yield from model.warnings
    if count := sum(photo_mark(item.digest) in model.calibrated_on for item in items):
        yield f"The model was calibrated on {count} of these photos, which flatters its verdicts."
    if name == "photos" and data.trains_built_in:
        raise InputError(f"{data.source}: the built-in model was trained on this set's people. {remedy}")
    if seen := [item.entry.name for item in items if photo_mark(item.digest) in marks]:
        raise InputError(f"{name}: was trained on {len(seen)} of this set's photos, such as {seen[0]}. {remedy}")
    shared = sorted({item.entry.person for item in items if person_mark(item.entry.person) in marks})
    # Unrelated sets may both have a "person 01", so a name that ends in a digit gives only a warning.
    if named := [person for person in shared if not re.search(r"\d$", person)]:
        raise InputError(f"{name}: was trained on {len(named)} of this set's people, such as {named[0]}. {remedy}")
    if shared:
        yield (
            f"The model was trained on {len(shared)} people numbered as here, such as {shared[0]}. "
            "If they are the same people, these figures do not count."
        )


def require_study_crops(name: str, model: Model) -> None:
    if not {*model.crop_kinds} <= {*crops_needed()}:
        raise InputError(f"{name}: uses a crop that a study does not make. Train the model again.")


def seen_people(faces: FaceSet, model: Model) -> tuple[set[str], list[str]]:
    """The people the model was trained on, and warnings. A numbered name alone is no proof, except in a known set."""
    by_photo = {item.entry.person for item in faces.items if photo_mark(item.digest) in model.trained_on}
    by_name = {item.entry.person for item in faces.items if person_mark(item.entry.person) in model.trained_on}
    is_known = faces.data.trains_built_in and model.trained_on == load_model("photos").trained_on
    seen = by_photo | {name for name in by_name if is_known or not re.search(r"\d$", name)}
    warnings = [f"{len(seen)} people are left out, because the model was trained on them."] * bool(seen)
    if doubtful := sorted(by_name - seen):
        warnings.append(
            f"The model was trained on {len(doubtful)} people numbered as here, such as {doubtful[0]}. "
            "If they are the same people, these figures do not count."
        )
    return seen, warnings
