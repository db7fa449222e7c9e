"""Checking a caller's paths, keys and settings, so that a mistake names its argument and the remedy."""

import difflib
import os
from collections.abc import Collection, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.errors import InputError
from faceviz.workflows.study.settings import Settings, declared_settings


def as_path(value: object, argument: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{argument}: is a {type(value).__name__}. Give a path.")
    return Path(value)


def require_known(value: object, known: Collection[str], argument: str, kind: str) -> None:
    if isinstance(value, str) and value in known:
        return
    close = difflib.get_close_matches(str(value).lower(), known, 1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"{argument}: {value!r} is not {kind}.{guess} Choose from {', '.join(known)}.")


def as_face_number(value: object, argument: str) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{argument}={value!r}: give a face's number, from 1 for the largest.")
    return int(value)


def as_yaw(value: Any, argument: str) -> float | None:
    try:
        if value is None or (not isinstance(value, bool) and abs(value) <= 180):
            return None if value is None else float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{argument}: {value!r} is not a yaw. Give degrees from -180 to 180, or None to estimate it.")


def check_jobs(jobs: object) -> None:
    if jobs is not None and (not isinstance(jobs, int | np.integer) or jobs == 0):
        raise InputError(f"jobs={jobs!r}: give the number of cores to use, or None for all.")


def as_settings(given: Mapping[str, Any], function: str, without: Collection[str] = ()) -> Settings:
    known = [name for name in declared_settings() if name not in without]
    for name in given:
        require_known(name, known, function, "one of its settings")
    return Settings(**given)
