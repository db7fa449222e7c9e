"""Array types for annotations. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


def log_sum(logs: Floats) -> Floats:
    """log Σ exp over the last axis. SciPy has one, but importing it would slow the start."""
    peak = logs.max(axis=-1)
    return peak + np.log(np.exp(logs - peak[..., None]).sum(axis=-1))
