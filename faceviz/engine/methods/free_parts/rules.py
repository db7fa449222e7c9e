"""The five rules that turn patch evidence into a score. Panels, files and tests iterate over `RULES`.

A rule is a per-patch log odds and a mean, geometric or arithmetic, of the posteriors that follow.
docs/methods.md says where these depart from the paper as printed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Bools, Floats, log_sum
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence, log_posterior


@dataclass(frozen=True)
class Rule:
    """A scoring rule. `sides` spells the two densities that `log_odds` divides, for formulas. `note` is for help."""

    key: str
    title: str
    log_odds: Callable[[PatchEvidence], Floats]
    geometric: bool
    sides: tuple[str, str] = ("{client}", "{world_gallery}")
    weighted_by_delta: bool = False
    needs_oracle: bool = False
    note: str = ""

    @property
    def name(self) -> str:
        return self.key.upper()

    def applies_to(self, evidence: PatchEvidence) -> bool:
        return not self.needs_oracle or evidence.log_oracle is not None

    def score(self, evidence: PatchEvidence, used: Bools | None = None) -> Floats:
        """Scores (...) over the patches marked in `used` (patches,), or over all."""
        terms = self._terms(evidence, used)
        return terms.sum(axis=-1) if self.geometric else log_sum(terms)

    def shares(self, evidence: PatchEvidence, used: Bools | None = None) -> Floats:
        """Each patch's fraction (..., patches) of the sum behind the score.

        An arithmetic rule sums support for the client. A geometric one sums logs below zero, so
        its shares are of the penalty.
        """
        terms = self._terms(evidence, used)
        if self.geometric:
            return np.abs(terms / np.minimum(terms.sum(axis=-1, keepdims=True), -np.finfo(float).tiny))
        return np.exp(terms - log_sum(terms)[..., None])

    def _terms(self, evidence: PatchEvidence, used: Bools | None) -> Floats:
        """Each patch's term: weight * log P for a geometric rule, log(weight * P) for an arithmetic one."""
        log_p = log_posterior(self.log_odds(evidence))
        log_weights = evidence.log_delta if self.weighted_by_delta else np.zeros(log_p.shape[-1])
        if used is not None:
            log_weights = np.where(used, log_weights, -np.inf)
        log_weights = log_weights - log_sum(log_weights)[..., None]
        return np.exp(log_weights) * log_p if self.geometric else log_weights + log_p


def _plain_odds(evidence: PatchEvidence) -> Floats:
    return evidence.log_odds


def _union_odds(evidence: PatchEvidence) -> Floats:
    """The log odds with Eq. 11 on both sides, so that the halves cancel."""
    return np.logaddexp(evidence.log_client, evidence.log_world_probe) - np.logaddexp(
        evidence.log_world_gallery, evidence.log_world_probe
    )


def _intersection_odds(evidence: PatchEvidence) -> Floats:
    """The log odds by Eq. 5. The client's and the world's overlap priors are taken as equal, so they cancel."""
    if evidence.log_oracle is None:
        raise ValueError("IGM needs a second photo of the client, at the probe's pose")
    return np.minimum(evidence.log_client, evidence.log_oracle) - np.minimum(
        evidence.log_world_gallery, evidence.log_world_probe
    )


RULES = {
    rule.key: rule
    for rule in (
        Rule("gm", "geometric mean", _plain_odds, geometric=True),
        Rule("am", "arithmetic mean", _plain_odds, geometric=False),
        Rule("wiam", "world intersection arithmetic mean", _plain_odds, geometric=False, weighted_by_delta=True),
        Rule(
            "wugm",
            "world union geometric mean",
            _union_odds,
            geometric=True,
            sides=("({client} + {world_probe})", "({world_gallery} + {world_probe})"),
            note="mixes the probe pose's world model into both sides",
        ),
        Rule(
            "igm",
            "intersecting geometric mean",
            _intersection_odds,
            geometric=True,
            sides=("min({client}, {oracle})", "min({world_gallery}, {world_probe})"),
            needs_oracle=True,
            note="is an oracle: it needs a second photo of the client, at the probe's pose",
        ),
    )
}
