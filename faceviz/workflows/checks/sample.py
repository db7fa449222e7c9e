"""The pairs that a check uses: a frontal gallery photo and a probe, of people that the model was not trained on."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import galleries
from faceviz.engine.faces.face import Face
from faceviz.engine.heads.render import render_head
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, run_tasks
from faceviz.progress import Progress
from faceviz.storage.data_sets.entries import Skipped
from faceviz.storage.models.files import load_model, model_path
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.checks.findings import FEWEST_PEOPLE
from faceviz.workflows.examples import rendered_subject
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.prepare.given_model import seen_people
from faceviz.workflows.study.results import FaceSet, Item
from faceviz.workflows.study.run.fitting import photo_table_of
from faceviz.workflows.study.settings import Settings, Study

Result = TypeVar("Result")
Loader: TypeAlias = Callable[[], Subject]

RENDERED_TURNS = (0.0, 15.0, 25.0, 40.0, 60.0, 90.0)
# High enough to avoid the heads that the built-in model was trained on, and those that users render.
_FIRST_RENDERED_SEED = 2**32


@dataclass(frozen=True, eq=False)
class Pair:
    """Two photos of one person, read when they are needed. `yaw` is the probe's."""

    person: int
    yaw: float
    gallery: Loader
    probe: Loader


@dataclass(frozen=True, eq=False)
class Sample:
    """The `pairs` to check, in order of person. People are numbered from 0."""

    model_file: Path
    pairs: tuple[Pair, ...]
    seed: int
    source: str
    warnings: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    @property
    def model(self) -> Model:
        return load_model(self.model_file)

    @property
    def people(self) -> Ints:
        return np.array([pair.person for pair in self.pairs])

    @property
    def turns(self) -> Floats:
        """Each probe's yaw without its sign: left and right are pooled."""
        return np.abs([pair.yaw for pair in self.pairs])

    @property
    def protocol(self) -> str:
        sizes = f"{len(self.pairs)} pairs of {len(set(self.people))} people"
        return f"{self.source}: {sizes} that the model {self.model_file.stem} was not trained on. Seed {self.seed}."

    def measured(
        self, measure: Callable[..., Result], on_fraction: OnFraction, *columns: Sequence[Any]
    ) -> list[Result]:
        """Call `measure(model, gallery, probe, *extras)` on every pair. Each column gives one extra per pair."""
        rows = zip(self.pairs, *columns, strict=True)
        by_person = [list(group) for _, group in itertools.groupby(rows, lambda row: row[0].person)]
        tasks = [partial(_measure_person, measure, self.model_file, group) for group in by_person]
        return [result for results in run_tasks(tasks, on_fraction) for result in results]


def draw_sample(
    data_set: Path | None, model: str | None, pairs: int, seed: int, progress: Progress, turned_only: bool = False
) -> Sample:
    """Sample the data set, or rendered heads if it is None. `turned_only` keeps pairs whose poses differ."""
    Settings(seed=seed)  # Refuses a bad seed.
    if pairs < FEWEST_PEOPLE:
        raise InputError(f"--pairs {pairs}: is too few for an interval. Give {FEWEST_PEOPLE} or more.")
    if model is not None:
        load_model(model)  # A wrong name should not wait for the faces to be found.
    if data_set is None:
        sample = _rendered_sample(model or "rendered", pairs, seed, turned_only)
    else:
        sample = _photo_sample(prepare_faces(Study(data_set), progress), model, pairs, seed, turned_only)
    if (people := len(set(sample.people))) < FEWEST_PEOPLE:
        raise InputError(
            f"{data_set or model}: {pairs} pairs of it hold {people} people that the model was not trained on, "
            f"with a frontal photo and {'a turned one' if turned_only else 'another'}. {FEWEST_PEOPLE} are needed. "
            "Raise --pairs, add people, or choose another model."
        )
    return sample


def _measure_person(measure: Callable[..., Result], model_file: Path, rows: list[tuple[Any, ...]]) -> list[Result]:
    model, gallery = load_model(model_file), rows[0][0].gallery()
    return [measure(model, gallery, pair.probe(), *cells) for pair, *cells in rows]


def _rendered_sample(model: str, count: int, seed: int, turned_only: bool) -> Sample:
    chosen = load_model(model)
    turns = [turn for turn in RENDERED_TURNS if not turned_only or _is_turned(chosen, 0.0, turn)]
    people = max(-(-count // len(turns)), FEWEST_PEOPLE) if turns else 0
    head = partial(_head, _FIRST_RENDERED_SEED + seed)
    # Shifted from one person to the next, so that a few pairs still have every yaw.
    wanted = [(person, (person + step) % len(turns)) for step in range(len(turns)) for person in range(people)]
    pairs = []
    for person, place in sorted(wanted[:count]):
        yaw = turns[place] * (-1) ** (person + place) + 0.0
        pairs.append(Pair(person, yaw, partial(head, person, 0.0, 0), partial(head, person, yaw, place + 1)))
    return Sample(model_path(model).absolute(), tuple(pairs), seed, "Rendered heads", _model_warnings(chosen, True))


def _head(seed: int, person: int, yaw: float, shot: int) -> Subject:
    return rendered_subject(render_head(person, yaw, seed=seed, shot=shot))


def _photo_sample(faces: FaceSet, model: str | None, count: int, seed: int, turned_only: bool) -> Sample:
    if not faces.has_photos:
        raise InputError(f"{faces.data.source}: embeddings have no pixels, so they have no maps. Give photos.")
    rendered = all(item.rendered for item in faces.usable)
    model = model or ("rendered" if rendered else "photos")
    chosen = load_model(model)
    seen, warnings = seen_people(faces, chosen)
    items = [item for item in faces.usable if item.entry.person not in seen]
    pairs = _drawn_evenly(_genuine_pairs(items, chosen, turned_only) if items else [], count, seed)
    warnings += [*faces.warnings, *_model_warnings(chosen, rendered)]
    return Sample(model_path(model).absolute(), pairs, seed, faces.data.layout, tuple(warnings), faces.skipped)


def _genuine_pairs(items: Sequence[Item], model: Model, turned_only: bool) -> list[Pair]:
    photo_table, _ = photo_table_of(items)
    gallery_of, pairs = galleries(photo_table), []
    for photo, (item, person) in enumerate(zip(items, photo_table.person.tolist(), strict=True)):
        gallery = gallery_of.get(person, photo)
        if gallery == photo or item.entry.spare:
            continue
        if not turned_only or _is_turned(model, items[gallery].pose, item.pose):
            pairs.append(Pair(person, item.pose, _loader(items[gallery]), _loader(item)))
    return pairs


def _drawn_evenly(pairs: list[Pair], count: int, seed: int) -> tuple[Pair, ...]:
    """`count` pairs, drawn at random but evenly over the yaws and then over the people."""
    by_turn: dict[float, dict[int, list[Pair]]] = {}
    for place in np.random.default_rng(seed).permutation(len(pairs)):
        pair = pairs[place]
        by_turn.setdefault(abs(pair.yaw), {}).setdefault(pair.person, []).append(pair)
    chosen = _interleave([_interleave(list(by_person.values())) for by_person in by_turn.values()])[:count]
    number = {person: place for place, person in enumerate(sorted({pair.person for pair in chosen}))}
    return tuple(sorted((replace(pair, person=number[pair.person]) for pair in chosen), key=lambda pair: pair.person))


def _interleave(queues: list[list[Pair]]) -> list[Pair]:
    return [pair for row in itertools.zip_longest(*queues) for pair in row if pair]


def _loader(item: Item) -> Loader:
    assert item.entry.path is not None and item.face is not None
    return partial(_read, item.entry.path.absolute(), item.face)


def _read(path: Path, face: Face) -> Subject:
    return Subject(read_photo(path), (face,), face)


def _is_turned(model: Model, gallery_yaw: float, probe_yaw: float) -> bool:
    return model.worlds.nearest_pose(gallery_yaw) != model.worlds.nearest_pose(probe_yaw)


def _model_warnings(model: Model, rendered: bool) -> tuple[str, ...]:
    kinds = ("real photos", "rendered heads")
    caution = f"This model is for {kinds[model.for_rendered_heads]}, but these are {kinds[rendered]}."
    return *model.warnings, *[caution] * (model.for_rendered_heads != rendered)
