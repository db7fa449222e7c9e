"""Other systems' scores, as one fold that needs no training."""

import math
import re
from collections.abc import Iterator

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.scores.files import read_scores
from faceviz.storage.scores.joins import Trials, share_values
from faceviz.workflows.study.analyse.grouping import numbered_groups
from faceviz.workflows.study.results import FaceSet, Groups
from faceviz.workflows.study.run.protocols import Protocol

_ONLY_SYSTEM = "scores"
_REVERSED_ABOVE = 0.55
_MOST_CODES = 4
# The largest 16-, 32- and 64-bit whole numbers and floats. They are often written rounded.
_LIMITS = (2.0**15, 2.0**16, 2.0**31, 2.0**32, 2.0**63, 3.4e38, 1.79e308)


class ScoreFile(Protocol):
    def folds(self, faces: FaceSet | None, progress: Progress) -> Iterator[TrialTable]:
        """Read the score files as one fold. Distances are negated, so that a high score means the same person."""
        study, paths = self.study, self.study.score_files
        if study.source is None:
            raise InputError("No score file is chosen. Choose one.")
        read = read_scores(*paths, trial_list=study.pair_list, chosen=study.chosen_columns, progress=progress)
        self.warnings += read.warnings
        self.account = read.account
        files, is_alone = (", " if paths[2:] else " and ").join(path.name for path in paths), len(read.scores) == 1
        for name, scores in read.scores.items():
            whose = "" if is_alone else f" of {name}"
            for code in _failure_codes(scores, study.distances):
                failed = scores == code
                scores[failed] = np.nan
                self.warnings.append(
                    f"{files}: {code:g} lies apart from every other score{whose}, and is read as a failure to acquire, "
                    f"in {failed.sum():,} of the trials. If it is a true score, write a number next to it."
                )
            if study.distances:
                np.negative(scores, out=scores)
            if (roc := Roc.of(scores, read.genuine)) is None:
                raise InputError(
                    f"{' and '.join(map(str, paths))}: has no {_lacking(scores, read.genuine)} trial with a "
                    f"score{whose}, when read with {read.reading}. Give both kinds in each system's file, or a genuine "
                    "list and then an impostor list; --label-column none reads any two files as such lists."
                )
            if roc.equal_error.rate > _REVERSED_ABOVE:
                self.warnings.append(_reversed(f"The EER{whose} is {roc.equal_error.rate:.1%}", study.distances))
        roles = ["scores", "impostors", *(f"scores {number}" for number in range(3, len(paths) + 1))]
        self.files = dict(zip(roles, paths, strict=False)) | ({"trials": study.pair_list} if study.pair_list else {})
        genuine = int(read.genuine.sum())
        self.description = (
            f"Scores from {files}: {read.reading}; {genuine:,} genuine, {len(read.genuine) - genuine:,} impostor."
        )
        if study.distances:
            self.description += " They are distances, so scores and thresholds are shown negated."
        keys = {name: _ONLY_SYSTEM if is_alone else name for name in read.scores}
        self.titles = {key: METHOD_NAMES.get(key, name) for name, key in keys.items()}
        self.people = tuple(read.people[0].values) if read.people else ()
        claimed, real = [column.codes for column in read.people] or (None, None)
        columns = {keys[name]: scores for name, scores in read.scores.items()}
        if read.groups:
            self.groups = _groups(read, study.settings.group_by)
        names = tuple(column.cells() for column in read.names)
        yield TrialTable(read.genuine, columns, claimed, real, names=names, tried=read.tried)


def _failure_codes(scores: Floats, are_distances: bool) -> list[float]:
    """The extreme values among the scores that seem to be codes for a failure, such as -1 or 999."""
    others, ends = scores[np.isfinite(scores)], list[float]()
    while len(others) and len(ends) < _MOST_CODES:
        if (end := next(filter(_looks_like_a_code, (float(others.min()), float(others.max()))), None)) is None:
            break
        others, ends = others[others != end], [*ends, end]
    if len(others) < 3:
        return []
    low, high = float(others.min()), float(others.max())
    codes = [end for end in ends if end != -1 and max(low - end, end - high) > 3 * (high - low)]
    # No distance is negative. A similarity may be, but hardly at exactly -1 and nowhere else.
    is_apart = are_distances or (len(others) >= 20 and (low > 0 or (others % 1).any()))
    return codes + [-1.0] * bool(-1 in ends and low >= 0 and is_apart)


def _looks_like_a_code(score: float) -> bool:
    """Whether a score looks like a failure code: -1, 999, 1e10, or the largest number of a type."""
    is_round = re.fullmatch(r"-1|-?(99+|1000+|1e\+\d+)", f"{score:.7g}") and score % 1 == 0
    return bool(is_round) or any(math.isclose(abs(score), limit, rel_tol=0.005) for limit in _LIMITS)


def _groups(read: Trials, column: str) -> Groups:
    """The trials' groups. With a group column for each side, a trial is in a group only if both sides are."""
    sides = share_values(read.groups)
    names, numbers = numbered_groups(sides[0].values, column, read.path)
    first, last = (np.array(numbers)[side.codes] for side in (sides[0], sides[-1]))
    return Groups(column, names, np.where(first == last, first, -1), len(sides) > 1)


def _lacking(scores: Floats, genuine: Bools) -> str:
    return "impostor" if (genuine & ~np.isnan(scores)).any() else "genuine"


def _reversed(rate: str, are_distances: bool) -> str:
    remedy = "If they are distances, flip them with --distances, or tick"
    if are_distances:
        remedy = "If they are similarities, leave out --distances, or untick"
    return (
        f"{rate}, worse than guessing: the scores seem to run the wrong way. "
        f"{remedy} “Scores are distances” in the window."
    )
