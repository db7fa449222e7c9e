"""`faceviz.search`."""

import os
from dataclasses import dataclass, field, fields

import numpy as np

from faceviz.api.arguments import as_face_number, as_path, check_jobs
from faceviz.api.models import ModelLike, stored
from faceviz.api.notices import warn_caller
from faceviz.api.photos import PhotoLike, as_photo
from faceviz.errors import InputError
from faceviz.pools.tasks import working_with
from faceviz.progress_bar import progress_bar
from faceviz.workflows.search.probes import Searcher


@dataclass(frozen=True, kw_only=True)
class Match:
    """A person's best photo. `score` is what `compare` gives, and `verdict` allows for the gallery's size.

    Matches are ranked by `adjusted_score` if the method has one. `face` is the probe's face that matched, from 1.
    `withheld` says why a high score did not get `same`.
    """

    person: str
    path: str
    score: float
    verdict: str | None
    adjusted_score: float | None
    face: int
    withheld: list[str] = field(compare=False)


def search(
    dataset: str | os.PathLike[str],
    probe: PhotoLike,
    *,
    top: int = 5,
    method: str | None = None,
    model: ModelLike | None = None,
    probe_face: int | None = None,
    jobs: int | None = None,
) -> list[Match]:
    """The `top` people of a folder or a manifest by their likeness to the probe, the best first.

    `method` is a score's key, by default the model's most reliable. The gallery is prepared once, and cached.
    Every face of a group photo is searched for, unless `probe_face` chooses one, from 1.
    """
    if not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top={top!r}: give how many people to list, from 1.")
    check_jobs(jobs)
    face = as_face_number(probe_face, "probe_face")
    searcher = Searcher(as_path(dataset, "dataset"), None if model is None else stored(model), method)
    with working_with(jobs, None), progress_bar() as progress:
        found = searcher.find(lambda: as_photo(probe, "probe"), int(top), progress, face)
    if found.error:
        raise found.error
    (gallery,) = searcher.galleries.values()
    warn_caller((*gallery.warnings, *found.warnings), gallery.skipped)
    entries = (match.as_json() for match in found.matches)
    return [Match(**{each.name: entry[each.name] for each in fields(Match)}) for entry in entries]
