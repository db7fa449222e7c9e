"""The cumulative match characteristic: how often a probe's own person is among the best k of the galleries it met."""

from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.bootstrap import FEWEST_GENUINE, Estimate, People, share


class Cmc(NamedTuple):
    """The rank-1 rate with its interval, and the `rates` (gallery size,) at every rank from 1."""

    rank1: Estimate
    rates: Floats


def cmc_of(scores: Floats, genuine: Bools, probe: Ints, people: People, seed: int) -> Cmc | None:
    """The CMC of probes with one genuine trial and some impostor trials. A tie counts against the probe."""
    scored, count = ~np.isnan(scores), int(probe.max(initial=0)) + 1
    own, others = np.full(count, np.nan), scored & ~genuine
    own[probe[genuine]] = scores[genuine]
    met = np.bincount(probe[others], minlength=count)
    ahead = np.bincount(probe[others & (scores >= own[probe])], minlength=count)
    ranked = np.flatnonzero(scored & genuine & (met[probe] > 0))
    if not len(ranked):
        return None
    places, owners = ahead[probe[ranked]], people.real[ranked]
    rank1 = share(places == 0, People.of(owners, owners), seed)
    rates = np.bincount(places, minlength=met[probe[ranked]].max() + 1).cumsum() / len(ranked)
    return Cmc(rank1 if len(ranked) >= FEWEST_GENUINE else Estimate(rank1.value, None, None), rates)
