"""Scored trials: what every curve, interval and list of errors is computed from."""

from collections.abc import Mapping
from dataclasses import dataclass

from faceviz.engine.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class TrialTable:
    """Columns (trials,). A score is NaN where its method does not apply, or failed to acquire.

    `claimed` and `real` number the gallery's and the probe's person. `yaw` is the probe's. Trials of different `fold`s
    were scored by different models. `gallery`, `probe` and `oracle` number the photos, with -1 for no oracle.
    A column is None where the source does not tell.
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
