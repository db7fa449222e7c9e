"""A pair's Joint Bayesian score, with the variants and the baselines beside it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.joint_bayes.baselines import BASELINES
from faceviz.engine.joint_bayes.breakdown import FIRST_PART, Breakdown, all_scores, reference_key
from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.engine.joint_bayes.system import TITLE, System
from faceviz.engine.methods.base import ExplainedScore


@dataclass(frozen=True, eq=False)
class JointScore(ExplainedScore):
    _breakdowns: dict[str, Breakdown] = field(default_factory=dict)

    @property
    def system(self) -> System:
        system: System = self.trained
        return system

    def explanation(self, variant: str = "both") -> Breakdown:
        if variant not in self._breakdowns:
            self._breakdowns[variant] = Breakdown(self.system, self.galleries, self.probe, variant)
        return self._breakdowns[variant]

    def judged(self, variant: str = "both") -> MethodScore:
        """One variant's score. The full form does not wait for the others and the baselines."""
        return super().judged() if variant == "both" else self.variants[variant]

    @cached_property
    def variants(self) -> dict[str, MethodScore]:
        return {key: self._all[key] for key in VARIANTS}

    @cached_property
    def baselines(self) -> dict[str, MethodScore]:
        """The baselines' scores, led by Joint Bayesian on their one descriptor. The cross-pose system has none."""
        return {key: method for key, method in self._all.items() if key not in VARIANTS}

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "by_direction": self.explanation().by_direction.tolist(),
            "variants": {key: method.as_json() for key, method in self.variants.items()},
            "baselines": {key: method.as_json() for key, method in self.baselines.items()},
        }

    @cached_property
    def _all(self) -> dict[str, MethodScore]:
        return {
            key: self._judge(key, score) for key, score in all_scores(self.system, self.galleries, self.probe).items()
        }

    @cached_property
    def _photo_by_photo(self) -> list[dict[str, float]]:
        return [all_scores(self.system, [self.galleries[photo]], self.probe) for photo in self.judgement.photos]

    def _judge(self, name: str, score: float) -> MethodScore:
        key, singly = reference_key(self.system, name), []
        if len(self.galleries) > 1:
            singly = [scores[name] for scores in self._photo_by_photo]
        return self.judgement.of(key, score, singly, is_minor=name != "both")


def baseline_title(key: str) -> str:
    return f"{TITLE}, single descriptor" if key == FIRST_PART else BASELINES[key].title
