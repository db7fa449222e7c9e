"""Fitting a finished model's references again on the user's own people. Nothing is trained, and no score changes."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS, Band
from faceviz.engine.evaluation.reference_trials import draw_reference_trials, most_genuine_in_a_band
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.storage.data_sets.entries import DataSet
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.outputs import check_outputs
from faceviz.workflows.study.prepare.faces import data_set_of, prepare_faces, with_crops
from faceviz.workflows.study.prepare.given_model import seen_people
from faceviz.workflows.study.results import FaceSet, Item
from faceviz.workflows.study.run.audit import VERDICT, called_same
from faceviz.workflows.study.run.fitting import photo_mark, photo_table_of
from faceviz.workflows.study.run.references import measure_references
from faceviz.workflows.study.run.train import MOST_REFERENCE_PEOPLE, PAIRS_PER_PERSON, usual_flaws
from faceviz.workflows.study.settings import Study
from faceviz.workflows.wording import band_name, counted

# With fewer people, the impostor scores describe those few rather than strangers in general.
FEWEST_PEOPLE = 10


class Change(NamedTuple):
    """In one band of `poses`, the shares of the set's pairs that are called `same`, before and after."""

    poses: str
    genuine: int
    impostor: int
    genuine_same_before: float
    genuine_same_after: float
    impostor_same_before: float
    impostor_same_after: float

    def __str__(self) -> str:
        return (
            f"{self.poses}: same for {self.genuine_same_before:.0%} → {self.genuine_same_after:.0%} of "
            f"{self.genuine:,} genuine pairs, and for {self.impostor_same_before:.1%} → "
            f"{self.impostor_same_after:.1%} of {self.impostor:,} strangers."
        )


@dataclass(frozen=True)
class Calibration:
    """What calibrating changed. `kept` counts the pose bands with too few pairs, which keep the `base` references."""

    base: str
    faces: FaceSet
    people: int
    photos: int
    changes: tuple[Change, ...]
    kept: int
    warnings: tuple[str, ...]

    def as_json(self) -> dict[str, object]:
        return {"changes": [each._asdict() for each in self.changes]}

    def sentences(self) -> list[str]:
        """What changed, for a person to read."""
        kept = f"In {counted(self.kept, 'other band')} of pose the set has too few pairs, and the references stay."
        return [
            f"Calibrated {self.base} on {self.photos:,} photos of {self.people:,} people. No score has changed.",
            *map(str, self.changes),
            "The new shares are of the pairs that were fitted; other people's will differ a little.",
            *[kept] * bool(self.kept),
        ]


def calibrate_model(study: Study, base: str, path: Path, progress: Progress) -> Calibration:
    """Save a copy of `base` with references fitted to the study's people. A cancel leaves an existing file intact."""
    model, data = load_model(base), photo_set_of(study)
    check_outputs([path], replace(study, model=base).inputs())
    faces = with_crops(prepare_faces(study, progress), model.crop_kinds, progress)
    seen, warnings = seen_people(faces, model)
    items = [item for item in faces.usable if item.entry.person not in seen]
    table, pairs = calibration_trials(model, items, study.settings.seed)
    require_enough(faces, table, pairs, len(seen))

    scoring = stage(progress, "Scoring the pairs", 0, 0.9)
    found, scores, signatures = measure_references(
        model, items, table, pairs, scoring, fewest_of_a_kind=FEWEST_GENUINE_TRIALS
    )
    kept = [old for old in model.bands if old.poses not in [new.poses for new in found]]
    photos = np.union1d(pairs.gallery, pairs.probe)
    calibrated = replace(
        model,
        name=path.stem,
        bands=(*found, *kept),
        calibrated_on=model.calibrated_on | {photo_mark(items[photo].digest) for photo in photos},
        usual_flaws=usual_flaws(items),
    )
    before, after = (
        called_same(each, items, signatures, pairs, scores, stage(progress, "Comparing the verdicts", *ends))[VERDICT]
        for each, ends in ((model, (0.9, 0.94)), (calibrated, (0.94, 0.98)))
    )
    warnings += wrong_kind_warnings(model, base, items)
    progress("Saving the model", 0.98)
    save_model(path, calibrated, {"calibrated_from": model.name, "layout": data.layout, "finder": faces.finder})
    changes = tuple(_changes(calibrated, found, table, pairs, before, after))
    people = len(np.unique(table.person[photos]))
    return Calibration(
        model.name, faces, people, len(photos), changes, len(kept), (*model.warnings, *faces.warnings, *warnings)
    )


def wrong_kind_warnings(model: Model, name: str, items: Sequence[Item]) -> list[str]:
    if all(item.rendered for item in items) == model.for_rendered_heads:
        return []
    kind = "rendered heads" if model.for_rendered_heads else "real photos"
    return [f"The model {name} is for {kind}, and this set is not."]


def photo_set_of(study: Study) -> DataSet:
    if (data := data_set_of(study)).embeddings is not None:
        raise InputError(f"{data.source}: holds embeddings, and calibrating needs photos. Give a folder or a manifest.")
    return data


def calibration_trials(
    model: Model, items: Sequence[Item], seed: int, most: int = MOST_REFERENCE_PEOPLE, last: Collection[str] = ()
) -> tuple[PhotoTable, TrialPairs]:
    """The photo table and reference pairs. Poses come from each face's own yaw, so bands match those of `compare`.

    Of more than the `most` people, those named as `last` are left out first.
    """
    yaws, random = np.array([item.yaw for item in items]), np.random.default_rng(seed)
    table, names = photo_table_of(items)
    table = replace(table, pose=np.array([*map(model.worlds.nearest_pose, yaws)]), yaw=yaws)
    # People with several photos come first. The others can still be strangers.
    counts = np.bincount(table.person)
    order = random.permutation(len(counts))
    chosen = order[np.lexsort((np.isin(names, [*last])[order], counts[order] < 2))][:most]
    return table, draw_reference_trials(table, np.flatnonzero(np.isin(table.person, chosen)), PAIRS_PER_PERSON, random)


def require_enough(faces: FaceSet, table: PhotoTable, pairs: TrialPairs, left_out: int) -> None:
    counts = np.bincount(table.person)
    people, genuine = int((counts > 1).sum()), most_genuine_in_a_band(table, pairs) if len(pairs.probe) else 0
    if people >= FEWEST_PEOPLE and genuine >= FEWEST_GENUINE_TRIALS:
        return
    each = max(int(np.median(counts[counts > 1])), 2) if people else 4
    pairs_each = genuine / people if genuine else min(each * (each - 1), PAIRS_PER_PERSON)
    more = max(FEWEST_PEOPLE - people, math.ceil((FEWEST_GENUINE_TRIALS - genuine) / pairs_each))
    besides = f" {left_out} others are left out, because the model was trained on them." * bool(left_out)
    raise InputError(
        f"{faces.data.source}: is too small to calibrate on. It has {counted(people, 'person', 'people')} with several "
        f"usable photos, who give {counted(genuine, 'genuine pair')} at like poses; {FEWEST_PEOPLE} people and "
        f"{FEWEST_GENUINE_TRIALS} pairs are needed.{besides} "
        f"Add {counted(more, 'more person', 'more people')} with {each} photos each."
    )


def _changes(
    model: Model, bands: Sequence[Band], table: PhotoTable, pairs: TrialPairs, before: Bools, after: Bools
) -> Iterator[Change]:
    yaws, genuine = np.asarray(table.yaw), table.person[pairs.gallery] == table.person[pairs.probe]
    of_trial = [*map(model.band, yaws[pairs.gallery].tolist(), yaws[pairs.probe].tolist())]
    for band in bands:
        inside = np.array([each is band for each in of_trial])
        kinds = inside & genuine, inside & ~genuine
        shares = (float(called[kind].mean()) for kind in kinds for called in (before, after))
        yield Change(band_name(band), int(kinds[0].sum()), int(kinds[1].sum()), *shares)
