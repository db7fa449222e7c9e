"""What a finished model's verdict says of scored trials."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.evaluation.reference import Band
from faceviz.engine.evaluation.verdict import Side, deciding_method, judge
from faceviz.engine.methods.registry import LABELS, is_oracle
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction
from faceviz.workflows.study.results import Item

# In place of a method's key: the verdict of whichever method decides the pair.
VERDICT = "verdict"


def called_same(
    model: Model,
    items: Sequence[Item],
    signatures: Floats | None,
    pairs: TrialPairs,
    scores: Mapping[str, Floats],
    on_fraction: OnFraction,
) -> dict[str, Bools]:
    """Which trials each method, and the VERDICT, call `same`, as `compare` would without an oracle."""
    keys = [key for key in scores if key in LABELS and not is_oracle(key)]
    called = {key: np.zeros(len(pairs.probe), bool) for key in (*keys, VERDICT)}

    @functools.cache
    def side(photo: int) -> Side:
        item = items[photo]
        return Side(item.yaw, item.quality, item.rendered, None if signatures is None else signatures[photo])

    @functools.cache
    def decider(band: Band | None) -> str | None:
        return deciding_method({key: band.references.get(key) for key in keys}, band) if band else None

    for trial, (gallery, probe) in enumerate(zip(pairs.gallery.tolist(), pairs.probe.tolist(), strict=True)):
        if not trial % 256:
            on_fraction(trial / len(pairs.probe))
        judgement = judge(model, [side(gallery)], side(probe))
        for key in keys:
            called[key][trial] = judgement.of(key, float(scores[key][trial])).verdict == "same"
        if deciding := decider(judgement.band):
            called[VERDICT][trial] = called[deciding][trial]
    return called
