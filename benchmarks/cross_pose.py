"""How the cross-pose model travels to Pointing'04.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.cross_pose DATA_DIR
"""

import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks.rates import equal_error_rates, with_interval
from benchmarks.timing import quiet
from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.bootstrap import People
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.run.train import train_model
from faceviz.workflows.study.settings import Study


def main(data: Path) -> None:
    """Trained on London alone; enrolled on the first series and probed with the second."""
    with tempfile.TemporaryDirectory() as folder:
        london, model = Study(data / "london"), Path(folder, "london.npz")
        train_model(prepare_faces(london, quiet), london.settings, model, quiet)
        study = Study(data / "pointing04", model=str(model))
        trials = evaluate(study).trials
    turned = np.asarray(trials.yaw) != 0
    claimed, real, yaws = (np.asarray(column)[turned] for column in (trials.claimed, trials.real, trials.yaw))
    _print_rates({key: scores[turned] for key, scores in trials.scores.items()}, claimed, real, yaws)


def _print_rates(scores: dict[str, Floats], claimed: Ints, real: Ints, yaws: Floats) -> None:
    """The EER as the mean over the yaws, with 95% intervals from resampling the people."""
    people, genuine, rates = People.of(claimed, real), claimed == real, {}
    for key in (key for key in METHOD_NAMES if key in scores and np.isfinite(scores[key]).all()):
        at_yaws = (
            equal_error_rates(scores[key][at], genuine[at], people[at]) for at in yaws == np.unique(yaws)[:, None]
        )
        rates[key] = np.mean(list(at_yaws), axis=0)
    for name, each in (*rates.items(), ("wiam less cross_pose", rates["wiam"] - rates["cross_pose"])):
        print(f"  {name}: {with_interval(each, least=-1)}")


if __name__ == "__main__":
    typer.run(main)
