"""A gallery of many people, prepared once. Each photo's templates are cached by its content."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Bools, Ints
from faceviz.engine.evaluation.verdict import Side
from faceviz.engine.faces.quality import FLAWED_ABOVE
from faceviz.engine.methods.registry import METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError, NoPeopleError
from faceviz.pools.tasks import run_tasks, stage
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import list_folder
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.models.face_finders import chosen_detector, finder_from
from faceviz.storage.models.files import load_model, method_digest, model_path
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.workflows.face_records import FACE_FIELDS, face_of, finder_name, finding_digest, store_face, stored_quality
from faceviz.workflows.pair.subjects import Subject, align_subject, find_subject
from faceviz.workflows.wording import poor_photos

MOST_PHOTOS = 50_000
# The records' fields for the model's control, and for a method's template.
SIGNATURE, TEMPLATE = "control signature", "template of {}"

_PHOTOS_PER_TASK, _PHOTOS_LOOKED_AT = 8, 7
_NO_FACE = "no face was found."


@dataclass(frozen=True, eq=False)
class Gallery:
    """A prepared gallery. `records` has a row per entry: its face, quality, templates and control signature."""

    source: Path
    model_name: str
    model: Model
    entries: tuple[Entry, ...]
    digests: tuple[str, ...]
    records: np.ndarray
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]

    @cached_property
    def people(self) -> Ints:
        """The number of each photo's person."""
        return np.unique([entry.person for entry in self.entries], return_inverse=True)[1]

    @property
    def head_count(self) -> int:
        return int(self.people.max()) + 1

    @cached_property
    def is_poor(self) -> Bools:
        return _are_poor(self.records)

    def side(self, photo: int) -> Side:
        record = self.records[photo]
        signature = record[SIGNATURE] if self.model.control else None
        return Side(float(record["estimate"]), stored_quality(record), bool(record["rendered"]), signature)

    def subject(self, photo: int) -> Subject:
        path, record = Path(self.entries[photo].path or ""), self.records[photo]
        if cache.file_digest(path) != self.digests[photo]:
            raise InputError(f"{path}: has changed since the gallery was prepared. Open the gallery again.")
        face = face_of(record, float(record["estimate"]))
        return Subject(read_photo(path), (face,), face)


def list_gallery(source: Path) -> DataSet:
    """The photos of any data set, or of a plain folder, in which each photo is a person of its own."""
    try:
        data = read_data_set(source)
    except NoPeopleError:
        listing = list_folder(source)
        entries = (Entry(file.name, file.path, "/".join([*file.folders, file.stem])) for file in listing.photos)
        data = DataSet(source, "A person in each photo", tuple(entries), tuple(listing.skipped))
    if data.embeddings is not None:
        raise InputError(f"{source}: holds embeddings, and a search needs photos. Give a folder or a manifest.")
    if len(data.entries) > MOST_PHOTOS:
        raise InputError(f"{source}: has {len(data.entries):,} photos, and a gallery holds {MOST_PHOTOS:,}. Split it.")
    return data


def model_for(data: DataSet, probe: Photo | None) -> str:
    """The built-in model that `compare` would choose for this probe and most of the gallery's first photos."""
    rendered = []
    for entry in data.entries[:_PHOTOS_LOOKED_AT] if probe is None or probe.rendered else ():
        with contextlib.suppress(InputError):
            rendered.append(read_photo(Path(entry.path or "")).rendered)
    return "rendered" if 2 * sum(rendered) > len(rendered) else "photos"


def prepare_gallery(data: DataSet, model_name: str, progress: Progress) -> Gallery:
    """Find and describe each photo's face as `compare` would. The set's own points and yaws are ignored."""
    model, digests, faults = load_model(model_name), dict[int, str](), dict[int, str]()
    records = None
    for number, digest, record in _records(data.entries, model_path(model_name).absolute(), progress):
        if isinstance(record, str) or not record["faces"]:
            faults[number] = record if isinstance(record, str) else _NO_FACE
            continue
        # The array is filled as records arrive, since collecting them first would double the memory.
        records = np.empty(len(data.entries), record.dtype) if records is None else records
        records[number], digests[number] = record, digest
    skipped = (*data.skipped, *(Skipped(data.entries[number].name, faults[number]) for number in sorted(faults)))
    if records is None:
        raise InputError(f"{data.source}: none of its photos can be used. {': '.join(skipped[0])} Add photos of faces.")
    kept = sorted(digests)
    for place, number in enumerate(kept if faults else ()):
        records[place] = records[number]
    entries, records = tuple(data.entries[number] for number in kept), records[: len(kept)]
    warnings = [*model.warnings]
    if crowded := [entries[place].name for place in np.flatnonzero(records["faces"] > 1)]:
        warnings.append(f"The largest of several faces was used in {len(crowded)} of the photos, such as {crowded[0]}.")
    poor = np.flatnonzero(_are_poor(records))
    warnings += poor_photos((entries[place].name, stored_quality(records[place])) for place in poor)
    if model_name == "photos" and data.trains_built_in:
        warnings.append("The built-in model was trained on people of this set, which flatters it.")
    hashes = tuple(digests[number] for number in kept)
    return Gallery(data.source, model_name, model, entries, hashes, records, skipped, tuple(warnings))


def _records(entries: Sequence[Entry], model: Path, progress: Progress) -> Iterator[tuple[int, str, np.ndarray | str]]:
    """Yield each photo's number, digest, and record or error. Records are cached at once, so a cancel loses little."""
    detector = chosen_detector()
    methods = (f"{key} {method_digest(key)}" for key in load_model(model).trained)
    key = finding_digest(), finder_name(detector), cache.file_digest(model), *methods
    missing: list[tuple[int, str, Path]] = []
    for number, entry in enumerate(entries):
        progress("Reading the gallery", number / len(entries))
        path = Path(entry.path or "").absolute()
        try:
            digest = cache.file_digest(path)
        except InputError as error:
            yield number, "", str(error).removeprefix(f"{path}: ")
            continue
        if (record := cache.read_entry(cache.entry_path(*key, digest))) is None:
            missing.append((number, digest, path))
        else:
            yield number, digest, record
    if not missing:
        return
    batches = [missing[start : start + _PHOTOS_PER_TASK] for start in range(0, len(missing), _PHOTOS_PER_TASK)]
    tasks = [partial(_prepare, [path for _, _, path in batch], model, detector) for batch in batches]
    for done, made in enumerate(run_tasks(tasks, stage(progress, f"Preparing {len(missing):,} photos", 0, 1))):
        for (number, digest, _), each in zip(batches[done], made, strict=True):
            if not isinstance(each, str):
                cache.write_entry(cache.entry_path(*key, digest), each)
            yield number, digest, each


def _prepare(paths: Sequence[Path], model: Path, detector: Path | None) -> list[np.ndarray | str]:
    made: list[np.ndarray | str] = []
    for path in paths:
        try:
            made.append(record_of(find_subject(read_photo(path), finder_from(detector)), load_model(model)))
        except InputError as error:
            made.append(str(error).removeprefix(f"{path}: "))
    return made


def record_of(subject: Subject, model: Model) -> np.ndarray:
    if subject.face is None:
        return np.zeros((), FACE_FIELDS)
    aligned = align_subject(subject, model)
    templates = {
        TEMPLATE.format(key): METHODS[key].template(model.trained[key], description)
        for key, description in aligned.descriptions.items()
    }
    if aligned.signature is not None:
        templates[SIGNATURE] = aligned.signature
    fields = [(key, float, template.shape) for key, template in templates.items()]
    record = np.zeros((), np.dtype([*FACE_FIELDS, *fields], align=True))
    store_face(record, subject.face, len(subject.found), aligned.quality)
    record["rendered"] = aligned.rendered
    for key, template in templates.items():
        record[key] = template
    return record


def _are_poor(records: np.ndarray) -> Bools:
    return np.asarray(records["severities"].max(axis=1) > FLAWED_ABOVE)
