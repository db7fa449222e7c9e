"""Searching one gallery for each of several probes, as the command and the API do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import Photo
from faceviz.workflows.pair.compare import align_for
from faceviz.workflows.pair.subjects import find_subject
from faceviz.workflows.search.gallery import Gallery, list_gallery, model_for, prepare_gallery
from faceviz.workflows.search.ranking import Match, Search, answer, chosen_method, probe_warnings


@dataclass(frozen=True)
class Found:
    """One probe's matches, or its `error`. For a group photo, `faces` has a result for each face."""

    matches: Sequence[Match] = ()
    method: str | None = None
    answer: str = ""
    warnings: Sequence[str] = ()
    error: InputError | None = None
    faces: Sequence["Found"] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "matches": [match.as_json() for match in self.matches],
            "error": str(self.error) if self.error else None,
            "method": self.method,
            "answer": self.answer,
            "warnings": list(self.warnings),
            "withheld": self.matches[0].withheld if self.matches else [],
            "faces": [
                {"face": number, "answer": each.answer, "matches": [match.as_json() for match in each.matches]}
                for number, each in enumerate(self.faces, 1)
            ],
        }


@dataclass
class Searcher:
    """Searches one gallery, prepared once per model. Without a `model`, each probe gets the built-in that suits it."""

    source: Path
    model: str | None
    method: str | None
    galleries: dict[str, Gallery] = field(default_factory=dict)

    def __post_init__(self) -> None:
        chosen_method(load_model(self.model or "photos"), self.method)  # Refuse a bad method before the slow work.
        self._data = list_gallery(self.source)

    def find(self, read: Callable[[], Photo], top: int, progress: Progress, face: int | None = None) -> Found:
        """The probe's `top` matches. A bad probe's error is returned in the result; a bad gallery's is raised."""
        try:
            faces = find_subject(read()).with_face(face).each_face()
            name = self.model or model_for(self._data, faces[0].photo)
            for each in faces:
                align_for(load_model(name), each)
        except InputError as error:
            return Found(error=error)
        if name not in self.galleries:
            self.galleries[name] = prepare_gallery(self._data, name, progress)
        method = chosen_method(self.galleries[name].model, self.method)
        ranking = Search(self.galleries[name], faces).ranked_by(method, progress).rankings[method]
        by_face = [replace(ranking, only_face=number) for number in range(len(faces))] if faces[1:] else []
        whole, *each_face = (Found(each.matches(top), method, " ".join(answer(each))) for each in (ranking, *by_face))
        return replace(whole, warnings=list(probe_warnings(ranking)), faces=each_face)
