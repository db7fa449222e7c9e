"""Training a model on the user's own data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS
from faceviz.engine.evaluation.reference_trials import draw_reference_trials, most_genuine_in_a_band
from faceviz.engine.methods.base import OnCurve, TrainingSet
from faceviz.engine.methods.registry import BROKEN
from faceviz.errors import InputError
from faceviz.pools.tasks import is_on_cluster, stage
from faceviz.progress import Progress
from faceviz.storage.models.files import save_model
from faceviz.workflows.study.results import FaceSet, Item
from faceviz.workflows.study.run.fitting import (
    NOBODY_TWICE,
    can_learn_variation,
    items_of,
    model_of,
    photo_table_of,
    scarcity_warnings,
    train_methods,
    wanted_methods,
)
from faceviz.workflows.study.run.references import measure_references, with_discriminability
from faceviz.workflows.study.settings import Settings

MOST_REFERENCE_PEOPLE, PAIRS_PER_PERSON = 300, 24

_HELD_OUT_FRACTION = 1 / 3


@dataclass(frozen=True)
class Training:
    people: int
    photos: int
    reference_people: int
    warnings: tuple[str, ...]


def train_model(
    faces: FaceSet, settings: Settings, path: Path, progress: Progress, on_curve: OnCurve | None = None
) -> Training:
    """Train a model, measure its references on held-out people, and save it. A cancel leaves an old file intact."""
    items, source = usable_items(faces), faces.data.source
    if not can_learn_variation(items) and (settings.descriptors or not faces.has_photos):
        remedy = ", or choose no descriptors to train the world models alone" if faces.has_photos else ""
        raise InputError(f"{source}: {NOBODY_TWICE}. Give several photos of at least some people{remedy}.")
    provenance = {"settings": settings.as_json(), "layout": faces.data.layout, "finder": faces.finder}
    photo_table, names = photo_table_of(items)
    trial_pairs = _reference_trials(photo_table, settings.seed) if faces.has_photos else TrialPairs.of([])
    held_out = np.unique(photo_table.person[trial_pairs.probe])
    training = items_of(items, photo_table, np.setdiff1d(photo_table.person, held_out))
    poses = np.unique(photo_table.pose).tolist()
    data = TrainingSet(training, photo_table_of(training)[0], poses, settings, None if is_on_cluster() else on_curve)
    keys = wanted_methods(settings, faces.has_photos)
    trained = train_methods([(key, data) for key in keys], stage(progress, "Training", 0, 0.75))
    model = model_of(path.stem, training, dict(zip(keys, trained, strict=True)))
    warnings = [*BROKEN.values(), *scarcity_warnings(training, settings)]
    if len(held_out):
        on_fraction = stage(progress, "Scoring the held-out people", 0.75, 0.95)
        bands = measure_references(model, items, photo_table, trial_pairs, on_fraction).bands
        model = replace(model, bands=bands, usual_flaws=usual_flaws(items))
        progress("Measuring discriminability by pose", 0.95)
        model = with_discriminability(
            model, items, photo_table, np.flatnonzero(np.isin(photo_table.person, held_out)), settings.seed
        )
    elif faces.has_photos:
        warnings.append(
            f"The set is too small to spare {FEWEST_GENUINE_TRIALS} genuine reference pairs, "
            "so the model gives scores but no verdicts."
        )
    progress("Saving the model", 0.98)
    save_model(path, model, provenance)
    return Training(len(names) - len(held_out), len(training), len(held_out), tuple(warnings))


def usable_items(faces: FaceSet, fewest_people: int = 2) -> Sequence[Item]:
    items = faces.usable
    people = len({item.entry.person for item in items})
    if people < fewest_people:
        first = f" {len(faces.skipped)} were skipped; {': '.join(faces.skipped[0])}" if faces.skipped else ""
        raise InputError(
            f"{faces.data.source}: has usable photos of {people} people, and {fewest_people} are needed. "
            f"Add people.{first}"
        )
    return items


def usual_flaws(items: Sequence[Item]) -> frozenset[str]:
    """The flaws that most of the photos have."""
    counts = Counter(flaw for item in items for flaw in (*item.quality.flaws, *["drawn"] * item.rendered))
    return frozenset(flaw for flaw, count in counts.items() if 2 * count > len(items))


def _reference_trials(photo_table: PhotoTable, seed: int) -> TrialPairs:
    """Trials among up to a third of the people with several photos. Empty if they would be too few for a verdict."""
    random = np.random.default_rng(seed)
    repeated = random.permutation(np.flatnonzero(np.bincount(photo_table.person) > 1))
    held_out = repeated[: min(int(len(repeated) * _HELD_OUT_FRACTION), MOST_REFERENCE_PEOPLE)]
    trial_pairs = draw_reference_trials(
        photo_table, np.flatnonzero(np.isin(photo_table.person, held_out)), PAIRS_PER_PERSON, random
    )
    is_enough = most_genuine_in_a_band(photo_table, trial_pairs) >= FEWEST_GENUINE_TRIALS
    return trial_pairs if is_enough else TrialPairs.of([])
