"""Rebuild a built-in model. Its card, beside it in resources/models, says what goes in.

python -m training.models photos DATA_DIR YUNET_FILE [--without SET -o FILE]
python -m training.models rendered
"""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.free_parts.method import Tuned
from faceviz.engine.methods.free_parts.training import COHORT, TUNED_CROP, tuned_recipe, with_cohort
from faceviz.engine.methods.free_parts.worlds import Recipe
from faceviz.engine.methods.joint_bayes.system import System
from faceviz.engine.methods.joint_bayes.training import Faces, SystemRecipe, train_system
from faceviz.engine.methods.registry import DEFAULT_PRESET, METHODS
from faceviz.engine.model import Model
from faceviz.pools.threads import thread_pool
from faceviz.storage.locations import resource
from faceviz.storage.models.files import save_model
from faceviz.workflows.study.run.fitting import person_mark, photo_mark
from training.people import splits
from training.pose_worlds import POSES, train_worlds
from training.references import Source, with_references
from training.samples import Sample, plain_samples, reference_samples, rendered_samples, training_samples

SEED = 0
PHOTO_SHARES = {"london": 0.35, "pointing04": 0.15, "lfw": 0.2, "cfp": 0.3}
PHOTO_SOURCES = {
    "london": Source("studio", 24),
    # Within a series, clothes, light and camera are the same from one photo to the next.
    "pointing04": Source("studio", 24, across_series_only=True),
    "lfw": Source("everyday", 6),
    "cfp": Source("everyday", 30, minor_share=0.3),
}
# Far from the small seeds that users and the examples render with.
RENDERED_TRAINING_SEED, RENDERED_REFERENCE_SEED = 900_001, 900_002
_RENDERED_DIMENSIONS, _RENDERED_COMPONENTS, _CROSS_POSE_DIMENSIONS = 100, 64, 200
_STUDIO_COPIES, _TIGHT_REFERENCES = 2, 0.5

app = typer.Typer(add_completion=False)


@app.command()
def photos(
    data: Path,
    yunet: Path,
    without: Annotated[
        str, typer.Option(help="Leave out london or pointing04, to have a room that it never saw.")
    ] = "",
    output: Annotated[Path | None, typer.Option("-o", help="Default: the built-in model's own file.")] = None,
) -> None:
    if without and (without not in ("london", "pointing04") or output is None):
        raise typer.BadParameter("--without takes london or pointing04, and needs -o.")
    random, sources = (
        np.random.default_rng(SEED),
        {name: each for name, each in PHOTO_SOURCES.items() if name != without},
    )
    training, held_out = list[Sample](), list[Sample]()
    for name, (trained_on, references) in splits(data).items():
        if name == without:
            continue
        copies = _STUDIO_COPIES * (PHOTO_SOURCES[name].kind == "studio")
        altered = training_samples(name, trained_on, yunet, copies, random)
        training += plain_samples(name, trained_on, yunet) if name == "cfp" else altered
        held_out += reference_samples(name, references, yunet, _TIGHT_REFERENCES * (name == "lfw"), random)
    photos_of = Counter(each.person for each in training if each.source == "lfw")
    others = [each for each in training if each.source != "lfw"]
    repeated = [each for each in training if each.source == "lfw" and photos_of[each.person] > 1 and each.series < 10]
    # LFW's thousands of frontal faces would swamp the turned ones, so they are pooled with CFP in no system.
    systems = [
        (SystemRecipe().of_fisher_vectors(), others, repeated),
        (SystemRecipe(), [each for each in training if each.source != "cfp"], []),
        (SystemRecipe(dimensions=_CROSS_POSE_DIMENSIONS).across_poses(), others, []),
    ]
    shares = {name: PHOTO_SHARES[name] / (1 - PHOTO_SHARES.get(without, 0)) for name in sources}
    _build("photos", training, held_out, shares, sources, systems, output)


@app.command()
def rendered() -> None:
    training = rendered_samples(90, RENDERED_TRAINING_SEED, list(POSES))
    held_out = rendered_samples(50, RENDERED_REFERENCE_SEED, list(POSES) * 2)
    sources = {"rendered": Source("rendered", 20)}
    recipe = SystemRecipe(dimensions=_RENDERED_DIMENSIONS)
    recipes = recipe, recipe.across_poses(), recipe.of_fisher_vectors(_RENDERED_COMPONENTS)
    _build("rendered", training, held_out, {"rendered": 1.0}, sources, [(each, training, []) for each in recipes])


def _build(
    name: str,
    training: list[Sample],
    held_out: list[Sample],
    shares: dict[str, float],
    sources: dict[str, Source],
    systems: list[tuple[SystemRecipe, list[Sample], list[Sample]]],
    output: Path | None = None,
) -> None:
    """Each of the `systems` is a recipe, the samples that it pools, and those that it keeps apart."""
    originals = [sample for sample in training if Recipe().crop in sample.crops]
    one_each = [sample for sample in originals if sample.source != "lfw" or sample.series == 0]
    with thread_pool("training", 4) as pool:
        running = {each[0].key: pool.submit(_train_system, *each) for each in systems}
        presets = pool.map(partial(train_worlds, one_each, shares), (Recipe(), tuned_recipe(Recipe())), (SEED, SEED))
        (worlds, tuned), by_key = presets, {key: task.result() for key, task in running.items()}
    marks = {mark for each in originals if each.digest for mark in (photo_mark(each.digest), person_mark(each.person))}
    tuned = with_cohort(tuned, _cohort(one_each, shares))
    trained = {DEFAULT_PRESET: worlds, Tuned.key: tuned, **by_key}
    model = Model(
        name, name == "rendered", {key: trained[key] for key in METHODS if key in trained}, (), frozenset(marks)
    )
    model = with_references(model, held_out, sources, SEED)
    provenance = {"seed": SEED, "training": _census(originals), "reference": _census(held_out)}
    save_model(output or resource("models", f"{name}.npz"), model, provenance)
    print(provenance)


def _train_system(recipe: SystemRecipe, pooled: list[Sample], apart: list[Sample]) -> System:
    views = recipe.views.values()
    samples = [sample for sample in pooled if all(view in sample.crops for view in views)] + apart
    # The numbered sets' people differ, and a named person is the same in every set.
    people = [f"{each.source}/{each.person}" if each.person.isdigit() else each.person for each in samples]
    # Copies have no digest, and are a condition of their own.
    conditions = [
        sample.source + ("" if sample.source == "lfw" else f"{round(abs(sample.pose) / 45)}{not sample.digest}")
        for sample in samples
    ]
    labels, taken = (np.unique(names, return_inverse=True)[1] for names in (people, conditions))
    crops = {view: np.array([sample.crops[view] for sample in samples]) for view in views}
    is_apart = np.arange(len(samples)) >= len(samples) - len(apart)
    faces = Faces(crops, labels, np.array([sample.pose for sample in samples]), taken, is_apart if apart else None)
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


if __name__ == "__main__":
    app()
