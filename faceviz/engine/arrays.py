"""Array types for annotations, and two small array functions. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
Arrays: TypeAlias = dict[str, NDArray[Any]]

# No score is a product of so many stored numbers that these could overflow.
LARGEST_NUMBER = 1e30


def finite(values: Any, dimensions: int) -> Floats:
    """The values as float64. Raises ValueError unless they are finite numbers with this many dimensions."""
    array = np.asarray(values)
    if array.dtype.kind not in "uif" or array.ndim != dimensions or not array.size:
        raise ValueError("an array is empty or misshapen")
    with np.errstate(invalid="ignore"):  # A signalling NaN.
        array = array.astype(np.float64)
    if not -LARGEST_NUMBER <= array.min() <= array.max() <= LARGEST_NUMBER:
        raise ValueError("a number is huge or not finite")
    return array


def log_sum(logs: Floats) -> Floats:
    """log Σ exp over the last axis. SciPy has one, but importing it would slow the start."""
    peak = logs.max(axis=-1)
    return peak + np.log(np.exp(logs - peak[..., None]).sum(axis=-1))
