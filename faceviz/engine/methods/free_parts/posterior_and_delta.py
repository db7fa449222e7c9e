"""The per-patch log densities that every rule works from, and the posterior and pose weight δ that they give.

In the paper's symbols, with i the gallery's pose and j the probe's:

    log_client         log p(o | C_i)      log_world_gallery  log p(o | W_i)
    log_oracle         log p(o | C_j)      log_world_probe    log p(o | W_j)
"""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class PatchEvidence:
    """Log densities (..., patches). They broadcast together, so that many trials can be scored at once."""

    log_client: Floats
    log_world_gallery: Floats
    log_world_probe: Floats
    log_oracle: Floats | None = None

    @property
    def log_odds(self) -> Floats:
        return self.log_client - self.log_world_gallery

    @property
    def posterior(self) -> Floats:
        """P(C_i | o), Eq. 1."""
        return np.exp(log_posterior(self.log_odds))

    @property
    def log_delta(self) -> Floats:
        """log δ by Eq. 10, without its constant, which cancels in a weighted mean."""
        return np.minimum(self.log_world_gallery - self.log_world_probe, 0.0)

    @property
    def delta(self) -> Floats:
        return np.exp(self.log_delta)


def log_posterior(log_odds: Floats) -> Floats:
    # Several times quicker than np.logaddexp.
    return np.minimum(log_odds, 0) - np.log1p(np.exp(-np.abs(log_odds)))
