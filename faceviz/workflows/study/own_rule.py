"""A rule that the user wrote: what it is given, what it must return, and how its errors are reported."""

import inspect
import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.errors import InputError

# A rule's scores are a column beside these.
TRIAL_COLUMNS = ("gallery", "probe", "gallery_person", "probe_person", "genuine", "yaw", "fold")
_LONGEST_NAME = 60


@dataclass(eq=False)
class Patches:
    """What a user's rule is given. Each array is (trials, patches), and is the rule's own copy."""

    log_client: Floats
    log_world_gallery: Floats
    log_world_probe: Floats
    posterior: Floats
    delta: Floats


RuleFunction: TypeAlias = Callable[[Patches], ArrayLike]


@dataclass(frozen=True)
class OwnRule:
    name: str
    function: RuleFunction

    def score(self, evidence: PatchEvidence) -> Floats:
        """Call the rule and check its scores (trials,). An infinite score is allowed, since it can still be ranked."""
        patches = Patches(
            evidence.log_client.copy(),
            evidence.log_world_gallery.copy(),
            evidence.log_world_probe.copy(),
            evidence.posterior.copy(),
            evidence.delta.copy(),
        )
        try:
            returned = self.function(patches)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self._label(error)}: raised {described(error)}. Mend it, and run again.") from error
        trials, scores = len(evidence.log_client), _numbers(returned)
        if scores is None or scores.shape != (trials,):
            found = f"a {type(returned).__name__}, not real numbers" if scores is None else f"the shape {scores.shape}"
            raise InputError(
                f"{self._label()}: returned {found}, for arrays of shape {evidence.log_client.shape}. "
                f"Return one score for each trial, ({trials},), by reducing the last axis alone, as .mean(-1) does."
            )
        if missing := np.isnan(scores).sum():
            raise InputError(
                f"{self._label()}: returned NaN for {missing} of {trials} trials. "
                "Look for 0/0, inf − inf, or the log of a negative number."
            )
        return scores

    def _label(self, error: BaseException | None = None) -> str:
        """The rule's name and file, for a message, with the line that raised the error or else the rule's first."""
        function = inspect.unwrap(getattr(self.function, "func", self.function))
        code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
        if code is None:
            return f"Rule {self.name!r}"
        line = (error and line_in(code.co_filename, error)) or code.co_firstlineno
        return f"Rule {self.name!r} ({code.co_filename}, line {line})"


def own_rules(functions: Mapping[str, RuleFunction]) -> list[OwnRule]:
    """Check the user's rules. Names become columns and file names, so must differ beyond case and punctuation."""
    taken = {_stem(name): "a built-in method" for name in (*METHOD_NAMES, *METHOD_NAMES.values())}
    taken |= dict.fromkeys(TRIAL_COLUMNS, "a column of the trials")
    for name, function in functions.items():
        if not (isinstance(name, str) and name[:1].isalpha() and name.isprintable() and len(name) <= _LONGEST_NAME):
            raise InputError(f"Rule {name!r}: needs a name of up to {_LONGEST_NAME} characters, a letter first.")
        # Whatever is named igm_… is drawn as an oracle.
        if owner := taken.get("igm" if _stem(name).startswith("igm_") else _stem(name)):
            raise InputError(f"Rule {name!r}: its name collides with that of {owner}. Give it another.")
        if not callable(function):
            raise InputError(f"Rule {name!r}: is a {type(function).__name__}. Give a function of the per-patch arrays.")
        taken[_stem(name)] = f"the rule {name!r}"
    return [OwnRule(name, function) for name, function in functions.items()]


def line_in(file: str, error: BaseException) -> int | None:
    """The innermost line of that file in the error's traceback, or None if there is none."""
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
    return lines[-1] if lines else None


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}".rstrip(":. ")


def _numbers(returned: ArrayLike) -> Floats | None:
    try:
        array = np.asanyarray(returned)
    except (TypeError, ValueError):
        return None
    return np.ma.filled(array.astype(np.float64), np.nan) if array.dtype.kind in "buif" else None


def _stem(name: str) -> str:
    return re.sub(r"\W", "_", name).casefold()
