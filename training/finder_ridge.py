"""Ridge regression, as the finder's training uses it."""

import numpy as np

from faceviz.engine.arrays import Floats


def ridge(features: Floats, targets: Floats, penalty: float | Floats) -> Floats:
    """Weights (F, ...) for features (N, F) and targets (N, ...), with no constant. The penalty is per row."""
    gram = (features.T @ features).astype(np.float64)
    gram[np.diag_indices_from(gram)] += penalty * len(features)
    return np.linalg.solve(gram, features.T @ targets.astype(features.dtype)).astype(np.float32)
