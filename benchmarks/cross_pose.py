"""How the cross-pose model travels: to Pointing'04, and towards everyday profiles.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.cross_pose pointing|everyday DATA_DIR
"""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer

from benchmarks.timing import quiet
from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.bootstrap import People, interval, resample
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.methods import METHOD_NAMES, cut_all
from faceviz.storage import public_sets
from faceviz.storage.finders import chosen_detector
from faceviz.storage.models import load_model
from faceviz.workflows.study.evaluate import evaluate
from faceviz.workflows.study.prepare import prepare_faces
from faceviz.workflows.study.scoring import score_trials
from faceviz.workflows.study.settings import Study
from faceviz.workflows.study.train import train_model
from training.alterations import cut_tight, out_of_the_studio
from training.samples import Sample, at_most, found_faces

_IMPOSTORS = 30
_FRONTAL, _TURNED, _PROFILE = 15, 45, 70

app = typer.Typer(add_completion=False)


@app.command()
def pointing(data: Path) -> None:
    """Trained on London alone; enrolled on the first series and probed with the second."""
    with tempfile.TemporaryDirectory() as folder:
        london, model = Study(data / "london"), Path(folder, "london.npz")
        train_model(prepare_faces(london, quiet), london.settings, model, quiet)
        study = Study(data / "pointing04", model=str(model))
        trials = evaluate(study).trials
    turned = np.asarray(trials.yaw) != 0
    claimed, real, yaws = (np.asarray(column)[turned] for column in (trials.claimed, trials.real, trials.yaw))
    _print_rates({key: scores[turned] for key, scores in trials.scores.items()}, claimed, real, yaws)


@app.command()
def everyday(data: Path) -> None:
    """The built-in model on two stand-ins, both cut tight, since we have no set of everyday profiles."""
    yunet, random = chosen_detector(), np.random.default_rng(1)
    if yunet is None:
        raise typer.BadParameter("This needs YuNet. Set FACEVIZ_DETECTOR to its file.")
    shots = public_sets.lfw(data / "lfw", "peopleDevTest.txt")
    photos = Counter(shot.person for shot in shots)
    repeated = at_most(12, [shot for shot in shots if photos[shot.person] > 1])
    held_out = public_sets.hold_out(public_sets.london(data / "london"))[1]
    for title, chosen, least in (
        ("LFW's most turned faces", repeated, _TURNED),
        ("London, altered", held_out, _PROFILE),
    ):
        samples = []
        for shot, grey, face in found_faces(chosen, yunet):
            if not _FRONTAL < abs(face.yaw) < least:
                tight = cut_tight(
                    *(out_of_the_studio(grey, face, random) if chosen is held_out else (grey, face)), random
                )
                samples.append(Sample("", shot.person, shot.series, tight[1], cut_all(*tight)))
        print(title)
        _print_frontal_against_turned(samples, random)


def _print_frontal_against_turned(samples: Sequence[Sample], random: np.random.Generator) -> None:
    people = np.unique([sample.person for sample in samples], return_inverse=True)[1]
    gallery_of = {people[n]: n for n, each in reversed(list(enumerate(samples))) if abs(each.pose) <= _FRONTAL}
    probes = [n for n, each in enumerate(samples) if abs(each.pose) > _FRONTAL and people[n] in gallery_of]
    rows = []
    for probe in probes:
        others = random.permutation(np.setdiff1d(people[probes], people[probe]))[:_IMPOSTORS]
        rows += [(gallery_of[person], probe, -1) for person in (people[probe], *others)]
    trial_pairs = TrialPairs.of(rows)
    scores = score_trials(load_model("photos"), samples, trial_pairs, np.empty(0, int), lambda _: None)
    print(f"  {len(probes)} probes, median yaw {np.median([abs(samples[n].pose) for n in probes]):.0f}°")
    _print_rates(scores, people[trial_pairs.gallery], people[trial_pairs.probe], np.zeros(len(rows)))


def _print_rates(scores: dict[str, Floats], claimed: Ints, real: Ints, yaws: Floats) -> None:
    """The EER as the mean over the yaws, with 95% intervals from resampling the people."""
    present, numbers = np.unique([claimed, real], return_inverse=True)
    people, genuine, rates = People(numbers[0], numbers[1], len(present)), claimed == real, {}
    for key in (key for key in METHOD_NAMES if key in scores and np.isfinite(scores[key]).all()):
        at_yaws = (_error_rates(scores[key][at], genuine[at], people[at]) for at in yaws == np.unique(yaws)[:, None])
        rates[key] = np.mean(list(at_yaws), axis=0)
    for name, (eer, *drawn) in (*rates.items(), ("wiam less cross_pose", rates["wiam"] - rates["cross_pose"])):
        percents = 100 * np.array([eer, *interval(eer, np.array(drawn), least=-1)], float)
        print("  {}: {:.1f} ({:.1f} to {:.1f})".format(name, *percents))


def _error_rates(scores: Floats, genuine: Bools, people: People) -> Floats:
    """The EER, followed by those of `Resamples`. One seed draws the same people for every method and yaw."""
    roc = Roc(np.sort(scores[genuine]), np.sort(scores[~genuine]))
    (drawn,) = resample([(scores, roc)], genuine, people, seed=0)
    return np.append(roc.equal_error.rate, drawn.equal_error_rates())


if __name__ == "__main__":
    app()
