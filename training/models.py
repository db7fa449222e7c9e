"""Rebuild a built-in model. Its card, beside it in resources/models, says what goes in.

python -m training.models photos DATA_DIR YUNET_FILE
python -m training.models rendered
"""

from pathlib import Path

import typer

from faceviz.engine.free_parts.worlds import Recipe
from faceviz.engine.model import Model
from faceviz.storage import public_sets
from faceviz.storage.finders import load_yunet
from faceviz.storage.locations import resource
from faceviz.storage.models import save_model
from training.pose_worlds import POSES, train_worlds
from training.references import Source, reference_bands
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

app = typer.Typer(add_completion=False)


@app.command()
def photos(data: Path, yunet: Path) -> None:
    finder, recipe = load_yunet(yunet), Recipe()
    lfw_training, lfw_held_out = public_sets.hold_out(public_sets.lfw(data / "lfw", "peopleDevTrain.txt"))
    splits = {
        "london": public_sets.hold_out(public_sets.london(data / "london")),
        "pointing04": public_sets.hold_out(public_sets.pointing04(data / "pointing04")),
        "lfw": (at_most(1, lfw_training), at_most(8, lfw_held_out)),
    }
    training, held_out = (
        [sample for name, split in splits.items() for sample in photo_samples(name, split[side], finder, recipe)]
        for side in (0, 1)
    )
    _build("photos", training, held_out, PHOTO_SHARES, PHOTO_SOURCES, recipe)


@app.command()
def rendered() -> None:
    recipe = Recipe()
    training = rendered_samples(90, RENDERED_TRAINING_SEED, list(POSES), recipe)
    held_out = rendered_samples(50, RENDERED_REFERENCE_SEED, list(POSES) * 2, recipe)
    _build("rendered", training, held_out, {"rendered": 1.0}, {"rendered": Source("rendered", 20)}, recipe)


def _build(
    name: str,
    training: list[Sample],
    held_out: list[Sample],
    shares: dict[str, float],
    sources: dict[str, Source],
    recipe: Recipe,
) -> None:
    worlds = train_worlds(training, shares, recipe, SEED)
    model = Model(name, name == "rendered", worlds, reference_bands(held_out, sources, worlds, SEED))
    provenance = {"seed": SEED, "training": _census(training), "reference": _census(held_out)}
    save_model(resource("models", f"{name}.npz"), model, provenance)
    print(provenance)
    _print_reference_table(model)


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
                if kind in reference.by_kind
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
