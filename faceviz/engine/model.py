"""A trained model: what scores a pair, and what those scores are judged against."""

from dataclasses import dataclass, replace
from functools import cached_property

from faceviz.engine.evaluation.reference import Band
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.tuned import tuned_key
from faceviz.engine.free_parts.worlds import Worlds
from faceviz.engine.joint_bayes.system import System


@dataclass(frozen=True, eq=False)
class Model:
    """`trained_on` holds short digests of the training photos and of their people's names."""

    name: str
    for_rendered_heads: bool
    worlds: Worlds
    bands: tuple[Band, ...] = ()
    joint: System | None = None
    cross_pose: System | None = None
    tuned: Worlds | None = None
    trained_on: frozenset[str] = frozenset()

    @property
    def systems(self) -> dict[str, System]:
        return {system.key: system for system in (self.joint, self.cross_pose) if system}

    @property
    def is_tuned(self) -> bool:
        return self.worlds is self.tuned

    @cached_property
    def as_tuned(self) -> "Model":
        """With the tuned preset behind the rules' own keys, and their references likewise."""
        if self.tuned is None or self.is_tuned:
            return self
        bands = []
        for band in self.bands:
            others = {key: reference for key, reference in band.references.items() if key not in RULES}
            rules = {key: band.references[tuned_key(key)] for key in RULES if tuned_key(key) in band.references}
            bands.append(replace(band, references=rules | others))
        return replace(self, worlds=self.tuned, bands=tuple(bands))

    @cached_property
    def rules_alone(self) -> "Model":
        """Quick enough to follow a drag."""
        return replace(self, joint=None, cross_pose=None, tuned=None)

    @cached_property
    def without_tuned(self) -> "Model":
        return replace(self, tuned=None)

    def band(self, gallery_pose: float, probe_pose: float) -> Band | None:
        return next((band for band in self.bands if band.holds(gallery_pose, probe_pose)), None)
