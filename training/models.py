"""Rebuild a built-in model. Its card, beside it in resources/models, says what goes in.

python -m training.models photos DATA_DIR YUNET_FILE
python -m training.models rendered
"""

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import typer

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.tuned import COHORT, TUNED_CROP, tuned_recipe, with_cohort
from faceviz.engine.free_parts.worlds import Recipe
from faceviz.engine.joint_bayes.system import System
from faceviz.engine.joint_bayes.training import Faces, SystemRecipe, train_system
from faceviz.engine.methods import METHOD_NAMES, METHODS
from faceviz.engine.model import Model
from faceviz.pools.threads import thread_pool
from faceviz.storage import public_sets
from faceviz.storage.locations import resource
from faceviz.storage.models import save_model
from faceviz.workflows.study.fitting import person_fingerprint, photo_fingerprint
from training.pose_worlds import POSES, train_worlds
from training.references import Source, with_references
from training.samples import Sample, at_most, reference_samples, rendered_samples, training_samples

SEED = 0
PHOTO_SHARES = {"london": 0.4, "pointing04": 0.2, "lfw": 0.4}
PHOTO_SOURCES = {
    "london": Source("studio", 24),
    # Within a series, clothes, light and camera are the same from one photo to the next.
    "pointing04": Source("studio", 24, across_series_only=True),
    "lfw": Source("everyday", 6),
}
# Far from the small seeds that users and the examples render with.
RENDERED_TRAINING_SEED, RENDERED_REFERENCE_SEED = 900_001, 900_002
_RENDERED_DIMENSIONS, _CROSS_POSE_DIMENSIONS = 100, 200
_STUDIO_COPIES, _TIGHT_REFERENCES = 2, 0.5
# Joint Bayesian cannot spare the much photographed, and people with one photo give no genuine pair.
_LFW_REFERENCE_PHOTOS, _LFW_MOST_PHOTOS = range(2, 7), 30

app = typer.Typer(add_completion=False)


@app.command()
def photos(data: Path, yunet: Path) -> None:
    random = np.random.default_rng(SEED)
    everyday = public_sets.lfw(data / "lfw", "peopleDevTrain.txt")
    splits = {
        "london": public_sets.hold_out(public_sets.london(data / "london")),
        "pointing04": public_sets.hold_out(public_sets.pointing04(data / "pointing04")),
        "lfw": lfw_split(everyday),
    }
    training, held_out = list[Sample](), list[Sample]()
    for name, (trained_on, others) in splits.items():
        is_studio = PHOTO_SOURCES[name].kind == "studio"
        training += training_samples(name, trained_on, yunet, _STUDIO_COPIES * is_studio, random)
        held_out += reference_samples(name, others, yunet, 0 if is_studio else _TIGHT_REFERENCES, random)
    recipes = SystemRecipe(), SystemRecipe(dimensions=_CROSS_POSE_DIMENSIONS).across_poses()
    _build("photos", training, held_out, PHOTO_SHARES, PHOTO_SOURCES, recipes)


@app.command()
def rendered() -> None:
    training = rendered_samples(90, RENDERED_TRAINING_SEED, list(POSES))
    held_out = rendered_samples(50, RENDERED_REFERENCE_SEED, list(POSES) * 2)
    sources = {"rendered": Source("rendered", 20)}
    recipe = SystemRecipe(dimensions=_RENDERED_DIMENSIONS)
    _build("rendered", training, held_out, {"rendered": 1.0}, sources, (recipe, recipe.across_poses()))


def lfw_split(shots: list[public_sets.Shot]) -> tuple[list[public_sets.Shot], list[public_sets.Shot]]:
    """(training, reference), which share nobody."""
    counts = Counter(shot.person for shot in public_sets.hold_out(shots)[1])
    training = [shot for shot in shots if counts[shot.person] not in _LFW_REFERENCE_PHOTOS]
    return at_most(_LFW_MOST_PHOTOS, training), [shot for shot in shots if counts[shot.person] in _LFW_REFERENCE_PHOTOS]


def _build(
    name: str,
    training: list[Sample],
    held_out: list[Sample],
    shares: dict[str, float],
    sources: dict[str, Source],
    recipes: tuple[SystemRecipe, SystemRecipe],
) -> None:
    originals = [sample for sample in training if Recipe().crop in sample.crops]
    one_each = [sample for sample in originals if sample.source != "lfw" or sample.series == 0]
    with thread_pool("training", 4) as pool:
        systems = pool.map(partial(_train_system, training), recipes)
        presets = pool.map(partial(train_worlds, one_each, shares), (Recipe(), tuned_recipe(Recipe())), (SEED, SEED))
        (joint, cross_pose), (worlds, tuned) = systems, presets
    marks = {
        mark
        for each in originals
        if each.digest
        for mark in (photo_fingerprint(each.digest), person_fingerprint(each.person))
    }
    tuned = with_cohort(tuned, _cohort(one_each, shares))
    model = Model(
        name,
        name == "rendered",
        dict(zip(METHODS, (worlds, tuned, joint, cross_pose), strict=True)),
        (),
        frozenset(marks),
    )
    model = with_references(model, held_out, sources, SEED)
    provenance = {"seed": SEED, "training": _census(originals), "reference": _census(held_out)}
    save_model(resource("models", f"{name}.npz"), model, provenance)
    print(provenance)
    _print_reference_table(model)


def _train_system(training: list[Sample], recipe: SystemRecipe) -> System:
    views = recipe.views.values()
    samples = [sample for sample in training if all(view in sample.crops for view in views)]
    people = [f"{sample.source}/{sample.person}" for sample in samples]
    # Copies have no digest, and are a condition of their own.
    conditions = [
        sample.source + ("" if sample.source == "lfw" else f"{round(abs(sample.pose) / 45)}{not sample.digest}")
        for sample in samples
    ]
    labels, taken = (np.unique(names, return_inverse=True)[1] for names in (people, conditions))
    crops = {view: np.array([sample.crops[view] for sample in samples]) for view in views}
    faces = Faces(crops, labels, np.array([sample.pose for sample in samples]), taken)
    return train_system(faces, recipe, SEED, lambda _: None)


def _cohort(samples: list[Sample], shares: dict[str, float]) -> list[Floats]:
    """Frontal photos of different people, in the sources' shares."""
    random, crops = np.random.default_rng(SEED), list[Floats]()
    for source, share in shares.items():
        own = list({each.person: each for each in samples if each.source == source and abs(each.pose) < 8}.values())
        crops += [own[number].crops[TUNED_CROP] for number in random.permutation(len(own))[: round(share * COHORT[-1])]]
    return crops


def _census(samples: list[Sample]) -> dict[str, dict[str, int]]:
    people: dict[str, list[str]] = {}
    for sample in samples:
        people.setdefault(sample.source, []).append(sample.person)
    return {source: {"people": len(set(names)), "photos": len(names)} for source, names in people.items()}


def _print_reference_table(model: Model) -> None:
    """The card's table: EER in percent."""
    for band in model.bands:
        for kind, trials in band.references["wiam"].by_kind.items():
            rates = [
                f"{key} {100 * reference.by_kind[kind].equal_error.rate:.1f}"
                for key, reference in band.references.items()
                if kind in reference.by_kind and key in METHOD_NAMES
            ]
            print(
                f"{band.low:g}–{band.high:g}°",
                "turned" if band.gallery_turn[0] else "frontal",
                kind,
                f"{len(trials.genuine)} genuine",
                *rates,
                sep=" | ",
            )


if __name__ == "__main__":
    app()
