"""Converting the open photos, models and study to their saved form in a workspace, and back."""

import contextlib
import glob
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.methods.free_parts.method import Published, Tuned
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.corrections import Correction, read_correction, write_correction
from faceviz.storage.data_sets import london
from faceviz.storage.models.files import model_path
from faceviz.storage.models.library import BUILT_IN, library_models
from faceviz.storage.outputs import writing
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.storage.workspaces.attachments import digest_of, embed, keep_beside
from faceviz.storage.workspaces.contents import (
    Embedded,
    Link,
    SavedModel,
    SavedPair,
    SavedRun,
    SavedRuns,
    SavedStudy,
    SavedSubject,
    Workspace,
)
from faceviz.storage.workspaces.files import read_workspace, write_workspace
from faceviz.workflows.pair.subjects import Subject, find_subject
from faceviz.workflows.study.analyse.runs import Run, RunList
from faceviz.workflows.study.settings import Settings, Study
from faceviz.workflows.wording import file_name


def load_workspace(path: Path) -> Workspace:
    return read_workspace(path, Settings.from_json)


def files_of_workspace(workspace: Workspace) -> Iterator[Path | None]:
    """Every file that the workspace links to, including its data sets' photos, so that no output replaces one."""
    from faceviz.storage.data_sets.reading import files_of

    for link in workspace.links:
        yield from files_of(link.path) if link.kind == "data set" else [link.path]


def save_workspace(path: Path, workspace: Workspace) -> Workspace:
    """Write the workspace, with its models in files beside it. Returns the workspace as it was written."""
    with writing([path], files_of_workspace(workspace)):
        kept = workspace.relinked(lambda link: keep_beside(path, link) if link.kind == "model" else link)
        write_workspace(path, kept)
    return kept


def saved_subject(subject: Subject) -> SavedSubject:
    return SavedSubject(_saved_photo(subject.photo), subject.photo.size, subject.found, subject.face)


def restored_subject(saved: SavedSubject, photo: Photo) -> tuple[Subject, str]:
    """The subject, and a caution if its photo is not the one that was saved."""
    subject, link = Subject(photo, saved.found, saved.face), saved.photo
    if isinstance(link, Embedded) or (photo.size == saved.size and digest_of(link.path) == link.digest):
        return subject, ""
    differs = f"{file_name(photo.name)} is not the photo that this workspace was saved with"
    if photo.size == saved.size:
        return subject, f"{differs}. Check its points."
    return find_subject(photo), f"{differs}, and has another size, so its points were found again."


def saved_preset(preset: str) -> bool:
    """Whether the preset is the tuned one. A workspace stores only this flag, since it knows only two presets."""
    return preset == Tuned.key


def restored_preset(saved: SavedPair) -> str:
    return Tuned.key if saved.tuned else Published.key


def saved_model(choice: str | None, copies: Mapping[str, SavedModel]) -> SavedModel:
    """A model choice as it is saved. `copies`, from earlier saves, stand in for a model that has been deleted."""
    if choice is None or choice in BUILT_IN:
        return choice
    try:
        path = model_path(choice).absolute()
    except InputError:
        return copies.get(choice) or Link("model", Path(choice).absolute())
    return Link("model", path, digest_of(path))


def restored_model(saved: SavedModel) -> str | None:
    """The model choice to restore: its library name if the library has an identical model, or else its path."""
    if not isinstance(saved, Link):
        return saved
    return library_name(saved) or str(saved.path)


def library_name(model: Link) -> str | None:
    same = (name for name, path in library_models().items() if model.digest and digest_of(path) == model.digest)
    return next(same, None)


def saved_study(study: Study, model: SavedModel, evaluated: bool, corrections: Mapping[str, Correction]) -> SavedStudy:
    return SavedStudy(
        study.settings.as_json(),
        Link("score file" if study.is_scores else "data set", study.source.absolute()) if study.source else None,
        Link("companion file", study.companion.absolute()) if study.companion else None,
        study.distances,
        model,
        evaluated,
        corrections,
        pair_list=Link("companion file", study.pair_list.absolute()) if study.pair_list else None,
        more_scores=tuple(Link("score file", path.absolute()) for path in study.more_scores),
        columns=study.columns,
        label_column=study.label_column,
    )


def restored_study(saved: SavedStudy) -> Study:
    return Study(
        source=saved.source.path if saved.source else None,
        is_scores=bool(saved.source and saved.source.kind == "score file"),
        companion=saved.companion.path if saved.companion else None,
        distances=saved.distances,
        model=restored_model(saved.model),
        settings=Settings.from_json(saved.settings),
        pair_list=saved.pair_list.path if saved.pair_list else None,
        more_scores=tuple(link.path for link in saved.more_scores if link),
        columns=saved.columns,
        label_column=saved.label_column,
    )


def saved_runs(kept: RunList, copies: Mapping[str, SavedModel]) -> SavedRuns:
    studies = (saved_study(run.study, saved_model(run.study.model, copies), True, run.corrections) for run in kept.runs)
    return SavedRuns(tuple(map(SavedRun, (run.name for run in kept.runs), studies)), kept.shown, kept.method)


def restored_runs(saved: SavedRuns) -> RunList:
    runs = (Run(restored_study(run.study), run.study.corrections, run.name) for run in saved.runs)
    return RunList(tuple(runs), tuple(dict.fromkeys(saved.shown)), saved.method)


def restore_corrections(corrections: Mapping[str, Correction]) -> None:
    """Store a workspace's corrections on this machine. One that is already here may be newer, so it is kept."""
    for digest, correction in corrections.items():
        if read_correction(digest) is None:
            write_correction(digest, correction)


def _saved_photo(photo: Photo) -> Link | Embedded:
    """A link to the photo's file, or an embedded copy if the file has changed or gone since it was opened."""
    path = Path(photo.name).absolute()
    if digest := digest_of(path):
        with contextlib.suppress(InputError):
            if np.array_equal(read_photo(path).pixels, photo.pixels):
                return Link("photo", path, digest)
    return embed(photo)


def missing_links(workspace: Workspace) -> list[Link]:
    return [link for link in workspace.links if not _is_there(link)]


def locate(workspace: Workspace, ask: Callable[[list[Link]], Path | None]) -> Workspace:
    """Relink missing files. `ask` is given those still missing, and returns where the first is, or None to skip it."""
    moved: dict[Link, Path] = {}
    declined: list[Link] = []
    missing = missing_links(workspace)
    while True:
        for link in missing:
            if link not in moved and (place := next((at for at in _guesses(link, moved) if _fits(link, at)), None)):
                moved[link] = place
        unanswered = [link for link in missing if link not in moved and link not in declined]
        if not unanswered:
            return workspace.relinked(lambda link: replace(link, path=moved.get(link, link.path)))
        if answer := ask(unanswered):
            moved[unanswered[0]] = answer.absolute()
        else:
            declined.append(unanswered[0])


def _is_there(link: Link) -> bool:
    exists = os.path.exists if link.kind == "data set" else os.path.isfile
    return exists(link.path) or (link.kind == "model" and library_name(link) is not None)


def _guesses(link: Link, moved: dict[Link, Path]) -> Iterator[Path]:
    """Places to look for a missing file, going by where the other files have `moved`."""
    for other, place in moved.items():
        for old, new in zip((other.path, *other.path.parents), (place, *place.parents), strict=False):
            if link.path.is_relative_to(old):
                yield new / link.path.relative_to(old)
                break
        yield place.parent / link.path.name
    if link.kind == "photo":  # It may be a London example, whose folder differs from machine to machine.
        view = london.london_view(locations.london_path(), glob.escape(link.path.parent.name) or "?")
        yield from (path for path in view if path.name == link.path.name)


def _fits(link: Link, place: Path) -> bool:
    """Whether the file at `place` is the linked one: by its digest, or by its name if the link has no digest."""
    if link.digest:
        return digest_of(place) == link.digest
    return place.name == link.path.name and _is_there(replace(link, path=place))
