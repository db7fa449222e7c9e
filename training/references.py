"""A built-in model's reference scores, from people that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference_trials import draw_reference_trials
from faceviz.engine.model import Model
from faceviz.workflows.study.run.references import measure_references, with_discriminability
from training.samples import Sample

_FEWEST_OF_A_KIND = 60


@dataclass(frozen=True)
class Source:
    """Only the `minor_share` of its trials are scored by the variants and baselines, which keeps the file small."""

    kind: str
    pairs_per_person: int
    across_series_only: bool = False
    minor_share: float = 1.0


def with_references(model: Model, samples: Sequence[Sample], sources: dict[str, Source], seed: int) -> Model:
    """Trials stay within a source."""
    random, names = np.random.default_rng(seed), np.array([sample.source for sample in samples])
    photo_table = PhotoTable(
        np.unique([f"{sample.source}/{sample.person}" for sample in samples], return_inverse=True)[1],
        np.array([model.worlds.nearest_pose(sample.pose) for sample in samples]),
        np.array([sample.series for sample in samples]),
        np.zeros(len(samples), bool),
        np.array([sample.pose for sample in samples]),
    )
    trial_pairs = TrialPairs.joined(
        draw_reference_trials(
            photo_table, np.flatnonzero(names == name), each.pairs_per_person, random, each.across_series_only
        )
        for name, each in sources.items()
    )
    minor_shares = np.array([sources[name].minor_share for name in names])[trial_pairs.probe]
    in_full = np.flatnonzero(random.random(len(minor_shares)) < minor_shares)
    kinds = np.array([sources[name].kind for name in names])[trial_pairs.probe]
    measured = measure_references(
        model,
        samples,
        photo_table,
        trial_pairs,
        lambda _: None,
        kinds=kinds,
        in_full=in_full,
        fewest_of_a_kind=_FEWEST_OF_A_KIND,
    )
    model = replace(model, bands=measured.bands)
    # Only the first source has both many people and every yaw.
    return with_discriminability(model, samples, photo_table, np.flatnonzero(names == next(iter(sources))), seed)
