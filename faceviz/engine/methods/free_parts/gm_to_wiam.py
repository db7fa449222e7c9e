"""The two steps from GM to WIAM, each split exactly over the N patches.

With P̄ the mean posterior, P̄_δ its δ-weighted mean, and w = δ / Σδ, a patch's share is:

    AM − GM      (P/P̄ − 1 − log(P/P̄)) / N
    WIAM − AM    (w − 1/N) (P − P̄) (log P̄_δ − log P̄) / (P̄_δ − P̄)
"""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Bools, Floats, log_sum
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence, log_posterior


@dataclass(frozen=True, eq=False)
class Steps:
    """GM's score, and each patch's share (patches,) of the two steps. A masked patch has none."""

    gm: float
    gm_to_am: Floats
    am_to_wiam: Floats

    @classmethod
    def of(cls, evidence: PatchEvidence, used: Bools) -> "Steps":
        log_p, log_delta = (each[used].astype(float) for each in (log_posterior(evidence.log_odds), evidence.log_delta))
        count, log_weights = len(log_p), log_delta - log_sum(log_delta)
        # Ratios to P̄ stay finite where every posterior underflows.
        log_ratios = log_p - (log_sum(log_p) - np.log(count))
        rise = float(log_sum(log_weights + log_ratios))
        shares = np.zeros((2, len(used)))
        shares[0, used] = (np.expm1(log_ratios) - log_ratios) / count
        if np.ptp(log_delta):  # With δ constant the map is blank, and rounding would speckle it.
            slope = rise / np.expm1(rise) if rise else 1.0
            shares[1, used] = (np.exp(log_weights) - 1 / count) * np.expm1(log_ratios) * slope
        return cls(float(log_p.mean()), *shares)

    @property
    def scores(self) -> Floats:
        """GM, AM and WIAM, before any T-norm."""
        return np.cumsum([self.gm, self.gm_to_am.sum(), self.am_to_wiam.sum()])
