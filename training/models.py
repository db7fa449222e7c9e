"""Rebuild a built-in model. Its card, beside it in resources/models, says what goes in.

python -m training.models photos DATA_DIR YUNET_FILE
python -m training.models rendered
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from faceviz.engine.free_parts.worlds import Recipe
from faceviz.engine.joint_bayes.system import System
from faceviz.engine.joint_bayes.training import SystemRecipe, train_system
from faceviz.engine.methods import METHOD_NAMES
from faceviz.engine.model import Model
from faceviz.storage import public_sets
from faceviz.storage.locations import resource
from faceviz.storage.models import save_model
from training.pose_worlds import POSES, train_worlds
from training.references import Source, measure_references
from training.samples import Sample, at_most, photo_samples, rendered_samples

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
_RENDERED_DIMENSIONS = 100
# Joint Bayesian cannot spare the much photographed, and people with one photo give no genuine pair.
_LFW_REFERENCE_PHOTOS, _LFW_MOST_PHOTOS = range(2, 7), 30

app = typer.Typer(add_completion=False)


@app.command()
def photos(data: Path, yunet: Path) -> None:
    recipe, random = Recipe(), np.random.default_rng(SEED)
    everyday = public_sets.lfw(data / "lfw", "peopleDevTrain.txt")
    splits = {
        "london": public_sets.hold_out(public_sets.london(data / "london")),
        "pointing04": public_sets.hold_out(public_sets.pointing04(data / "pointing04")),
        "lfw": lfw_split(everyday),
    }
    training = [each for name, split in splits.items() for each in photo_samples(name, split[0], yunet, recipe, random)]
    held_out = [each for name, split in splits.items() for each in photo_samples(name, split[1], yunet, recipe)]
    _build("photos", training, held_out, PHOTO_SHARES, PHOTO_SOURCES, SystemRecipe())


@app.command()
def rendered() -> None:
    training = rendered_samples(90, RENDERED_TRAINING_SEED, list(POSES), Recipe())
    held_out = rendered_samples(50, RENDERED_REFERENCE_SEED, list(POSES) * 2, Recipe())
    sources = {"rendered": Source("rendered", 20)}
    _build("rendered", training, held_out, {"rendered": 1.0}, sources, SystemRecipe(dimensions=_RENDERED_DIMENSIONS))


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
    joint_recipe: SystemRecipe,
) -> None:
    one_each = [sample for sample in training if sample.source != "lfw" or sample.series == 0]
    worlds, joint = train_worlds(one_each, shares, Recipe(), SEED), _train_joint(training, joint_recipe)
    model = Model(name, name == "rendered", worlds, (), joint)
    model = replace(model, bands=measure_references(model, held_out, sources, SEED))
    provenance = {"seed": SEED, "training": _census(training), "reference": _census(held_out)}
    save_model(resource("models", f"{name}.npz"), model, provenance)
    print(provenance, {part.descriptor.key: part.weight for part in joint.parts}, joint.bias)
    _print_reference_table(model)


def _train_joint(samples: list[Sample], recipe: SystemRecipe) -> System:
    people = [f"{sample.source}/{sample.person}" for sample in samples]
    conditions = [
        sample.source + ("" if sample.source == "lfw" else str(round(abs(sample.pose) / 45))) for sample in samples
    ]
    labels, taken = (np.unique(names, return_inverse=True)[1] for names in (people, conditions))
    return train_system(np.array([each.face_crop for each in samples]), labels, taken, recipe, SEED, lambda *_: None)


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
