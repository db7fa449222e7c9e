"""Checking the numeric parameters of a scikit-learn estimator."""

import math
from typing import Any

from sklearn.utils import check_scalar

from faceviz.errors import InputError


def check_number(value: Any, name: str, kind: type, **bounds: Any) -> None:
    """Refuse a parameter of the wrong type, out of bounds, or NaN, which scikit-learn's own check lets through."""
    try:
        check_scalar(value, name, kind, **bounds)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from error
    if math.isnan(value):
        raise InputError(f"{name}=nan is not a number. Give one, or leave {name} out.")
