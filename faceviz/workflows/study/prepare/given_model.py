"""Whether a finished model may be measured on a set."""

import re

import numpy as np

from faceviz.engine.methods.registry import EMBEDDINGS, METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.storage.models.files import load_model
from faceviz.workflows.study.results import FaceSet
from faceviz.workflows.study.run.fitting import person_mark, photo_mark
from faceviz.workflows.wording import listed


def check_given_model(name: str, faces: FaceSet) -> tuple[list[str], list[str]]:
    """The methods of the model that may be measured on the set, and warnings. If there are none, it is refused."""
    data, items = faces.data, faces.usable
    model = load_model(name, for_embeddings=not faces.has_photos)
    columns = np.size(np.asarray(items[0].vector))
    if not faces.has_photos and (width := len(model.trained[EMBEDDINGS].reduction.mean)) != columns:
        raise InputError(
            f"{name}: is for embeddings of {width} numbers, and {data.source} has {columns}. "
            "Use embeddings from the same system."
        )
    warnings = [*model.warnings]
    if count := sum(photo_mark(item.digest) in model.calibrated_on for item in items):
        warnings.append(f"The model was calibrated on {count} of these photos, which flatters its verdicts.")
    shared = sorted({item.entry.person for item in items if person_mark(item.entry.person) in model.trained_on})
    if not (overlap := _overlap(name, model, faces, shared)):
        return [*model.trained], warnings + _numbered_alike(shared)
    if keys := [key for key in model.trained if not METHODS[key].learns_from_people]:
        only = listed([METHODS[key].title for key in keys])
        return keys, [*warnings, f"{overlap} So only {only} is evaluated, whose own training faceviz cannot know."]
    raise InputError(f"{overlap} Evaluate it on other people, or leave the model out to train in folds.")


def _overlap(name: str, model: Model, faces: FaceSet, shared: list[str]) -> str:
    """A sentence on what the model's training shares with the set, if anything. `shared` are the names that it does."""
    if name == "photos" and faces.data.trains_built_in:
        return f"{faces.data.source}: the built-in model was trained on this set's people."
    if seen := [item.entry.name for item in faces.usable if photo_mark(item.digest) in model.trained_on]:
        return f"{name}: was trained on {len(seen)} of this set's photos, such as {seen[0]}."
    # Unrelated sets may both have a "person 01", so a name that ends in a digit gives only a warning.
    named = [person for person in shared if not re.search(r"\d$", person)]
    return f"{name}: was trained on {len(named)} of this set's people, such as {named[0]}." if named else ""


def _numbered_alike(people: list[str]) -> list[str]:
    doubt = "If they are the same people, these figures do not count."
    return [
        f"The model was trained on {len(people)} people numbered as here, such as {first}. {doubt}"
        for first in people[:1]
    ]


def seen_people(faces: FaceSet, model: Model) -> tuple[set[str], list[str]]:
    """The people the model was trained on, and warnings. A numbered name alone is no proof, except in a known set."""
    by_photo = {item.entry.person for item in faces.items if photo_mark(item.digest) in model.trained_on}
    by_name = {item.entry.person for item in faces.items if person_mark(item.entry.person) in model.trained_on}
    is_known = faces.data.trains_built_in and model.trained_on >= load_model("photos").trained_on
    seen = by_photo | {name for name in by_name if is_known or not re.search(r"\d$", name)}
    warnings = [f"{len(seen)} people are left out, because the model was trained on them."] * bool(seen)
    return seen, warnings + _numbered_alike(sorted(by_name - seen))
