"""The window's pair as a workspace keeps it, and back."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from faceviz.errors import InputError
from faceviz.gui.pair.state import Pair, Slot, Trial, UnreadPhoto
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.storage.workspaces.attachments import digest_of, unembed
from faceviz.storage.workspaces.contents import (
    Embedded,
    Link,
    Origin,
    SavedEmbeddings,
    SavedModel,
    SavedPair,
    SavedSubject,
)
from faceviz.workflows.examples import Example
from faceviz.workflows.pair.embedding_pair import EmbeddingPair
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.workspace import (
    restored_model,
    restored_preset,
    restored_subject,
    saved_model,
    saved_preset,
    saved_subject,
)


def saved_pair(pair: Pair, copies: Mapping[str, SavedModel]) -> SavedPair:
    def subjects(slot: Slot, *present: Subject | None) -> list[SavedSubject]:
        kept = [saved_subject(subject) for subject in present if subject]
        for absent in pair.absent:
            if absent.slot == slot:
                kept.insert(absent.place, absent.saved)
        return kept

    origin = None
    if trial := pair.trial:
        model = saved_model(trial.model or None, copies)
        origin = Origin(True, trial.genuine, "", model, trial.is_folds_model, trial.outcome, trial.decisions)
    elif pair.example:
        origin = Origin(False, pair.example.genuine, pair.example.credit)
    return SavedPair(
        tuple(subjects("gallery", *pair.galleries)),
        next(iter(subjects("probe", pair.probe)), None),
        next(iter(subjects("oracle", pair.oracle)), None),
        pair.masked,
        saved_model(pair.model, copies),
        origin,
        saved_preset(pair.preset),
        against=next(iter(subjects("against", pair.against)), None),
        against_is_genuine=pair.against_is_genuine,
        embeddings=_saved_embeddings(pair.embeddings, copies) if pair.embeddings else None,
    )


def restored_pair(saved: SavedPair, workspace: Path) -> Pair:
    photos: dict[Link | Embedded, Photo] = {}  # A leaky IGM's photo is the probe's own, and must stay so.
    absent: list[UnreadPhoto] = []
    cautions: dict[Photo, str] = {}

    def restore(slot: Slot, stored: SavedSubject | None, place: int = 0) -> Subject | None:
        if stored is None:
            return None
        source = stored.photo
        if isinstance(source, Embedded):
            photo = photos.get(source) or unembed(source, stored.size, workspace)
        else:
            try:
                photo = photos.get(source) or _read(source.path)
            except InputError as error:
                absent.append(UnreadPhoto(slot, place, stored, str(error)))
                return None
        photos[source] = photo
        subject, caution = restored_subject(stored, photo)
        if caution:
            cautions[photo] = caution
        return subject

    galleries = [each for place, stored in enumerate(saved.galleries) if (each := restore("gallery", stored, place))]
    probe, oracle = restore("probe", saved.probe), restore("oracle", saved.oracle)
    against = restore("against", saved.against)
    pair = Pair(
        next(iter(galleries), None),
        probe,
        oracle,
        saved.painted_out,
        restored_model(saved.model),
        also_gallery=tuple(galleries[1:]),
        absent=tuple(absent),
        cautions=tuple(cautions.items()),
        preset=restored_preset(saved),
        against=against,
        against_is_genuine=saved.against_is_genuine if against else None,
    )
    if kept := saved.embeddings:
        with contextlib.suppress(InputError):  # A model that is missing is told of with the other missing files.
            model = restored_model(kept.model) or ""
            pair = replace(pair, embeddings=EmbeddingPair.scored(kept.names, kept.vectors, model))
    if (origin := saved.origin) is None:
        return pair
    if origin.is_trial:
        known = origin.is_folds_model, origin.outcome, origin.decisions
        return replace(pair, trial=Trial(origin.genuine, restored_model(origin.model), *known))
    return replace(pair, example=Example(pair.gallery, probe, None, {}, bool(origin.genuine), origin.credit))


def _saved_embeddings(pair: EmbeddingPair, copies: Mapping[str, SavedModel]) -> SavedEmbeddings:
    first, second = pair.vectors.tolist()
    return SavedEmbeddings(pair.names, (first, second), saved_model(pair.model, copies))


def _read(path: Path) -> Photo:
    if not digest_of(path):
        raise InputError(f"{path.name}: is missing, or may not be read. Choose Locate missing files in the File menu.")
    return read_photo(path)
