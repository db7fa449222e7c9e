"""Scored trials: what every curve, interval and list of errors is computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class TrialTable:
    """The trials, as columns (trials,). A score is NaN where its method does not apply, or failed to acquire.

    `claimed` and `real` number the gallery's and the probe's person. `yaw` is the probe's. Trials of different `fold`s
    were scored by different models. `gallery`, `probe` and `oracle` number the photos, with -1 for no oracle.
    A column is None where the source does not tell.

    A score file may have columns of text that are the trials' `names`, and mark which each system `tried`.
    """

    genuine: Bools
    scores: Mapping[str, Floats]
    claimed: Ints | None = None
    real: Ints | None = None
    yaw: Floats | None = None
    fold: Ints | None = None
    gallery: Ints | None = None
    probe: Ints | None = None
    oracle: Ints | None = None
    names: tuple[np.ndarray, ...] = ()
    tried: Mapping[str, Bools] = field(default_factory=dict)

    @classmethod
    def of_folds(cls, folds: Sequence["TrialTable"]) -> "TrialTable":
        """Join folds with the same columns into one table. A score file's table, which may be huge, is not copied."""
        first = folds[0]
        if len(folds) == 1 and first.probe is None:
            return first
        names = [name for name, column in vars(first).items() if isinstance(column, np.ndarray)]
        columns: dict[str, Any] = {name: np.concatenate([getattr(fold, name) for fold in folds]) for name in names}
        return replace(
            first,
            scores={key: np.concatenate([fold.scores[key] for fold in folds]) for key in first.scores},
            fold=np.repeat(np.arange(len(folds)), [len(fold.genuine) for fold in folds]),
            **columns,
        )


def finite_scores(scores: Floats) -> Floats:
    """The scores with infinities moved to just beyond the others, so that thresholds and axes stay finite."""
    if not np.isinf(scores).any():
        return scores
    ordinary = scores[np.isfinite(scores)]
    low, high = (ordinary.min(), ordinary.max()) if len(ordinary) else (0.0, 0.0)
    margin = max(high - low, abs(high), abs(low)) / 20 or 1.0
    return np.clip(scores, low - margin, high + margin)
