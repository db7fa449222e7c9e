"""Checking an estimator's numbers."""

import math
from typing import Any

from sklearn.utils import check_scalar

from faceviz.errors import InputError


def check_number(value: Any, name: str, kind: type, **bounds: Any) -> None:
    """scikit-learn's own check lets NaN through, since it is beyond no bound."""
    try:
        check_scalar(value, name, kind, **bounds)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from error
    if math.isnan(value):
        raise InputError(f"{name}=nan is not a number. Give one, or leave {name} out.")
