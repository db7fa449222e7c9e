"""See why two face photos score as they do.

The names in `__all__` are the public API; every module under this package is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

from faceviz.errors import InputError, NoFaceError

if TYPE_CHECKING:
    from faceviz.api.comparing import compare
    from faceviz.api.evaluating import evaluate
    from faceviz.api.models import load_model
    from faceviz.api.searching import search
    from faceviz.api.training import calibrate, train
    from faceviz.engine.faces.crops import Crop
    from faceviz.engine.gmm.estimator import DiagonalGMM
    from faceviz.engine.methods.base import Explanation, Method
    from faceviz.engine.methods.joint_bayes.estimator import JointBayesian
    from faceviz.engine.methods.setting import Setting

__version__ = "0.3.0"
__all__ = [
    "Crop",
    "DiagonalGMM",
    "Explanation",
    "InputError",
    "JointBayesian",
    "Method",
    "NoFaceError",
    "Setting",
    "calibrate",
    "compare",
    "evaluate",
    "load_model",
    "search",
    "train",
]

# Loaded on first use, so that importing faceviz, and with it `--help`, stays quick.
_LAZY = {
    "calibrate": "faceviz.api.training",
    "compare": "faceviz.api.comparing",
    "evaluate": "faceviz.api.evaluating",
    "load_model": "faceviz.api.models",
    "search": "faceviz.api.searching",
    "train": "faceviz.api.training",
    "Crop": "faceviz.engine.faces.crops",
    "Explanation": "faceviz.engine.methods.base",
    "Method": "faceviz.engine.methods.base",
    "Setting": "faceviz.engine.methods.setting",
    "DiagonalGMM": "faceviz.engine.gmm.estimator",
    "JointBayesian": "faceviz.engine.methods.joint_bayes.estimator",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'faceviz' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
