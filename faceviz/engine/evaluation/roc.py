"""The ROC: sorted genuine and impostor scores, and their error rates. A score at or above the threshold is accepted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.metrics import EqualError, equal_error_of_sorted

# A FAR is stated only if it allows this many false accepts.
FEWEST_FALSE_ACCEPTS = 3


class Rates(NamedTuple):
    far: float
    frr: float
    false_accepts: int
    false_rejects: int


class Curve(NamedTuple):
    """Error rates (points,) by rising threshold, from accepting all to accepting none."""

    thresholds: Floats
    far: Floats
    frr: Floats


class Histogram(NamedTuple):
    """Edges (bins + 1,), and the share (bins,) of each kind's trials. The end bins hold the outliers too."""

    edges: Floats
    genuine: Floats
    impostor: Floats


@dataclass(frozen=True, eq=False)
class Roc:
    """One method's genuine and impostor scores. Both arrays are sorted, finite and not empty."""

    genuine: Floats
    impostor: Floats

    @classmethod
    def of(cls, scores: Floats, genuine: Bools) -> "Roc | None":
        """The ROC of the scores that are not NaN, or None unless both kinds of trial remain."""
        scored = ~np.isnan(scores)
        kinds = [scores[scored & kind].astype(np.float64, copy=False) for kind in (genuine, ~genuine)]
        for kind in kinds:
            kind.sort()
        return cls(*kinds) if all(map(len, kinds)) else None

    @cached_property
    def equal_error(self) -> EqualError:
        return equal_error_of_sorted(self.genuine, self.impostor)

    @cached_property
    def auc(self) -> float:
        """The chance that a genuine trial outscores an impostor's, with half for a tie."""
        lower = self.impostor.searchsorted(self.genuine).sum()
        lower_or_tied = self.impostor.searchsorted(self.genuine, "right").sum()
        return float((lower + lower_or_tied) / (2 * len(self.genuine) * len(self.impostor)))

    def rates_at(self, threshold: float) -> Rates:
        accepts = len(self.impostor) - int(self.impostor.searchsorted(threshold))
        rejects = int(self.genuine.searchsorted(threshold))
        return Rates(accepts / len(self.impostor), rejects / len(self.genuine), accepts, rejects)

    def threshold_at_far(self, far: float) -> float | None:
        """The lowest threshold with at most this FAR, or None where the impostors are too few to tell."""
        allowed = min(int(far * len(self.impostor) + 1e-9), len(self.impostor) - 1)
        return float(np.nextafter(self.impostor[-1 - allowed], np.inf)) if allowed >= FEWEST_FALSE_ACCEPTS else None

    def frr_at_far(self, far: float) -> float | None:
        threshold = self.threshold_at_far(far)
        return None if threshold is None else self.rates_at(threshold).frr

    def curve(self, most: int = 200) -> Curve:
        """The ROC's points for drawing: those of `steps`, without repeats."""
        thresholds, far, frr = self.steps(most)
        moved = np.append(True, (np.diff(far) != 0) | (np.diff(frr) != 0))
        return Curve(thresholds[moved], far[moved], frr[moved])

    def steps(self, most: int = 200) -> Curve:
        """True rates on either side of up to `most` scores of each kind, for drawing against the threshold."""
        marks = np.union1d(landmarks(self.genuine, most), landmarks(self.impostor, most))
        thresholds = np.union1d(marks, np.nextafter(marks, np.inf))
        far = 1 - self.impostor.searchsorted(thresholds) / len(self.impostor)
        frr = self.genuine.searchsorted(thresholds) / len(self.genuine)
        return Curve(thresholds, far, frr)

    def histogram(self, bins: int = 40) -> Histogram:
        both = self.genuine, self.impostor
        low = min(scores[len(scores) // 1000] for scores in both)
        high = max(scores[-1 - len(scores) // 1000] for scores in both)
        margin = 0 if high > low else max(abs(low) * 1e-3, 0.5)
        edges = np.linspace(low - margin, high + margin, bins + 1)
        shares = (np.diff(s.searchsorted(edges[1:-1]), prepend=0, append=len(s)) / len(s) for s in both)
        return Histogram(edges, *shares)

    def bin_edges(self, most: int) -> Floats:
        """Edges for binning the scores. With up to `most` genuine scores, binning at them leaves the ROC as it is."""
        edges = landmarks(self.genuine, most)
        return edges if len(self.genuine) <= most else np.union1d(edges, landmarks(self.impostor, most))


def landmarks(ordered: Floats, most: int) -> Floats:
    """The distinct values, or at most `most` of them, evenly spaced on a DET plot so that the tails keep detail."""
    if len(ordered) <= most:
        return np.unique(ordered)
    reach = ndtri(0.5 / len(ordered))
    return np.unique(ordered[(ndtr(np.linspace(reach, -reach, most)) * len(ordered)).astype(int)])


def bins_of(scores: Floats, edges: Floats) -> Ints:
    """Each score's bin. Bin 2i + 1 holds the scores equal to edge i, and the even bins those between edges."""
    return np.column_stack([edges, np.nextafter(edges, np.inf)]).ravel().searchsorted(scores, "right")


def deviates(rates: Floats) -> Floats:
    """Rates as normal deviates, for a DET plot's axis. 0 and 1 land far outside any plot, but are finite."""
    return ndtri(np.clip(rates, 1e-12, 1 - 1e-12))
