"""The faces and models that the demos share."""

import functools
from pathlib import Path

from faceviz.engine.methods.joint_bayes.system import System
from faceviz.engine.model import Model
from faceviz.learn.demo import Setting
from faceviz.storage import locations
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.storage.models.files import load_model
from faceviz.workflows.examples import Example, example
from faceviz.workflows.pair.compare import compare_with
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import Subject


@functools.lru_cache(maxsize=2)
def rules_model(rendered: bool) -> Model:
    """A built-in model with the first paper's rules alone, which are quick enough to follow a slider."""
    return load_model("rendered" if rendered else "photos").rules_alone


@functools.lru_cache(maxsize=3)
def rendered_system(method: str) -> System:
    """One of the Joint Bayesian systems of the built-in model for rendered heads."""
    return load_model("rendered").systems[method]


def compare_by_rules(gallery: Subject, probe: Subject) -> Comparison:
    return compare_with(rules_model(gallery.photo.rendered), gallery, probe)


def example_pair(setting: Setting) -> tuple[Example, Comparison]:
    """A frontal gallery and a turned probe, picked by the seed. The same objects come back each time."""
    real = setting.real_faces and DOWNLOADS["london"].is_installed
    return _example_pair(setting.seed, locations.london_path() if real else None)


@functools.lru_cache(maxsize=6)
def _example_pair(seed: int, london: Path | None) -> tuple[Example, Comparison]:
    pair = example(True, seed, rendered=london is None)
    assert pair.gallery and pair.probe
    return pair, compare_by_rules(pair.gallery, pair.probe)
