"""EER against pose on the London set, with world models trained on the world half alone.

python -m benchmarks.london DATA_DIR YUNET_FILE
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer

from faceviz.engine.evaluation.pose_protocol import FeatureTable, pose_error_rates
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.worlds import Recipe
from faceviz.storage import public_sets
from faceviz.storage.finders import load_yunet
from faceviz.workflows.subjects import align_subject
from training.samples import named_subject

SEEDS = (0, 1, 2)


def london_features(data: Path, yunet: Path, largest_yaw: float = 90.0) -> FeatureTable:
    """YuNet's points with the set's own poses, since our yaw estimator was fitted on London's people."""
    finder, recipe = load_yunet(yunet), Recipe()
    return {
        (shot.person, shot.yaw, shot.series): align_subject(
            named_subject(shot, finder).with_yaw(shot.yaw), recipe
        ).features.astype(np.float32)
        for shot in public_sets.london(data / "london")
        if shot.yaw is not None and abs(shot.yaw) <= largest_yaw
    }


def mean_error_rates(features: FeatureTable, seeds: Sequence[int] = SEEDS) -> dict[tuple[str, float], float]:
    """By (rule, yaw without its sign), averaged over the splits and over left and right."""
    splits = [pose_error_rates(features, Recipe(), seed) for seed in seeds]
    return {
        (rule, yaw): float(np.mean([rates[rule, side * yaw] for rates in splits for side in (-1, 1)]))
        for rule, yaw in splits[0]
        if yaw >= 0
    }


def main(data: Path, yunet: Path, first_seed: int = 0, splits: int = len(SEEDS)) -> None:
    rates = mean_error_rates(london_features(data, yunet), range(first_seed, first_seed + splits))
    for yaw in sorted({yaw for _, yaw in rates}):
        print(
            f"{yaw:g}°",
            *(f"{key} {100 * rates[key, yaw]:.1f}" for key in RULES if (key, yaw) in rates),
            sep=" | ",
        )


if __name__ == "__main__":
    typer.run(main)
