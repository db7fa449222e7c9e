"""EER against pose on the London set: `faceviz evaluate pose`, as the mean over seeds and over left and right.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.london DATA_DIR [--first-seed N] [--splits N] [--with OPTION]
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.timing import quiet
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.results import FaceSet
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study

SEEDS = (0, 1, 2)


def mean_error_rates(
    london: Path, settings: Settings, seeds: Sequence[int] = SEEDS, faces: FaceSet | None = None
) -> dict[tuple[str, float], float]:
    """By (method, yaw without its sign)."""
    faces, rates = faces or prepare_faces(Study(london), quiet), defaultdict(list)
    for seed in seeds:
        evaluation = evaluate(Study(london, settings=settings.changed(seed=seed)), faces, quiet)
        for row in summarise(evaluation, quiet).rows:
            if row.eer is not None and row.yaw is not None:
                rates[row.method, abs(row.yaw)].append(row.eer)
    return {key: float(np.mean(each)) for key, each in rates.items()}


def main(
    data: Path,
    first_seed: int = 0,
    splits: int = len(SEEDS),
    option: Annotated[str | None, typer.Option("--with", help="t_norm or weighted_adaptation")] = None,
) -> None:
    switched: dict[str, Any] = {option: True, "descriptors": ()} if option else {}
    print_rates(mean_error_rates(data / "london", Settings(**switched), range(first_seed, first_seed + splits)))


def print_rates(rates: dict[tuple[str, float], float]) -> None:
    for yaw in sorted({yaw for _, yaw in rates}):
        print(f"{yaw:g}°", *(f"{key} {100 * rate:.1f}" for (key, at), rate in rates.items() if at == yaw), sep=" | ")


if __name__ == "__main__":
    typer.run(main)
