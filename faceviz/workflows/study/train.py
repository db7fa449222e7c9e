"""Training a model on the user's own data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS, OWN_KIND
from faceviz.engine.evaluation.reference_trials import draw_reference_trials, reference_bands
from faceviz.engine.joint_bayes.system import TITLE
from faceviz.engine.methods.method import OnCurve
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.storage.atomic import require_writable
from faceviz.storage.models import save_model
from faceviz.storage.vector_models import save_vector_model
from faceviz.workflows.exports import refuse_to_overwrite
from faceviz.workflows.study.fitting import (
    NOBODY_TWICE,
    can_learn_variation,
    fit_models,
    fit_vectors,
    items_of,
    photo_table_of,
    scarcity_warnings,
)
from faceviz.workflows.study.results import FaceSet, Item
from faceviz.workflows.study.scoring import score_trials, with_discriminability
from faceviz.workflows.study.settings import Settings

_HELD_OUT_FRACTION, _MOST_HELD_OUT = 1 / 3, 300
_PAIRS_PER_PERSON = 24


@dataclass(frozen=True)
class Training:
    people: int
    photos: int
    reference_people: int
    warnings: tuple[str, ...]


def train_model(
    faces: FaceSet, settings: Settings, path: Path, progress: Progress, on_curve: OnCurve | None = None
) -> Training:
    """The file is written last, so a cancel leaves an earlier one whole."""
    items, source = usable_items(faces), faces.data.source
    refuse_to_overwrite(path, [source, *(entry.path for entry in faces.data.entries if entry.path)])
    require_writable(path)
    if not can_learn_variation(items) and (settings.descriptors or not faces.has_photos):
        remedy = ", or choose no descriptors to train the world models alone" if faces.has_photos else ""
        raise InputError(f"{source}: {NOBODY_TWICE}. Give several photos of at least some people{remedy}.")
    provenance = {"settings": settings.as_json(), "layout": faces.data.layout, "finder": faces.finder}
    if not faces.has_photos:
        progress(f"Training {TITLE}", 0.0)
        vectors = fit_vectors(items, settings)
        if on_curve:
            on_curve(TITLE, tuple(vectors.log_likelihoods.tolist()))
        progress("Saving the model", 1.0)
        save_vector_model(path, vectors, provenance)
        return Training(len(photo_table_of(items)[1]), len(items), 0, tuple(scarcity_warnings(items, settings)))

    photo_table, names = photo_table_of(items)
    trial_pairs = _reference_trials(photo_table, settings.seed)
    held_out = np.unique(photo_table.person[trial_pairs.probe])
    training = items_of(items, photo_table, np.setdiff1d(photo_table.person, held_out))
    poses = np.unique(photo_table.pose).tolist()
    (model,) = fit_models({path.stem: training}, poses, settings, stage(progress, "Training", 0, 0.75), on_curve)
    warnings = scarcity_warnings(training, settings)
    if len(held_out):
        on_fraction = stage(progress, "Scoring the held-out people", 0.75, 0.95)
        scores = score_trials(model, items, trial_pairs, np.arange(len(trial_pairs.probe)), on_fraction)
        model = replace(
            model, bands=reference_bands(photo_table, trial_pairs, scores, np.full(len(trial_pairs.probe), OWN_KIND))
        )
        progress("Measuring discriminability by pose", 0.95)
        model = with_discriminability(
            model, items, photo_table, np.flatnonzero(np.isin(photo_table.person, held_out)), settings.seed
        )
    else:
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


def _reference_trials(photo_table: PhotoTable, seed: int) -> TrialPairs:
    """The trials use a third of the people who are photographed twice, unless those are too few for any verdict."""
    random = np.random.default_rng(seed)
    repeated = random.permutation(np.flatnonzero(np.bincount(photo_table.person) > 1))
    held_out = repeated[: min(int(len(repeated) * _HELD_OUT_FRACTION), _MOST_HELD_OUT)]
    trial_pairs = draw_reference_trials(
        photo_table, np.flatnonzero(np.isin(photo_table.person, held_out)), _PAIRS_PER_PERSON, random
    )
    bands = reference_bands(
        photo_table, trial_pairs, {"": np.zeros(len(trial_pairs.probe))}, np.zeros(len(trial_pairs.probe))
    )
    return trial_pairs if any(band.references[""].is_enough for band in bands) else TrialPairs.of([])
