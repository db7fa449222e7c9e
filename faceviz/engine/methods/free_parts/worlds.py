"""World models per pose, with the recipe that they were trained under."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import FRONTAL_WITHIN, nearest_pose
from faceviz.engine.gmm.em import AdaptationRecipe, adapt
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.patches import PatchRecipe, mirror_signs
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES

# Keeps a client defined where no gallery patch could occur in the probe's pose.
_LEAST_LOG_WEIGHT = -20.0


@dataclass(frozen=True)
class Recipe:
    crop: CropRecipe = field(default_factory=CropRecipe)
    patches: PatchRecipe = field(default_factory=PatchRecipe)
    adaptation: AdaptationRecipe = field(default_factory=AdaptationRecipe)


@dataclass(frozen=True, eq=False)
class Client:
    """A person's mixture, adapted from the world at `pose`."""

    mixture: Mixture
    pose: float


@dataclass(frozen=True, eq=False)
class Worlds:
    """The world model of each pose. With a `cohort`, enrolled at the most frontal pose, scores are T-normalised."""

    recipe: Recipe
    by_pose: Mapping[float, Mixture]
    cohort: tuple[Mixture, ...] = ()

    def nearest_pose(self, yaw: float) -> float:
        return nearest_pose(self.by_pose, yaw)

    def enrol(self, features: Floats, pose: float, probe_pose: float | None = None) -> Client:
        """Adapt the world at `pose` to a person's patches (n, d). Only weighted adaptation uses the probe's pose."""
        world, weights = self.by_pose[pose], None
        if self.recipe.adaptation.mirrored and abs(pose) <= FRONTAL_WITHIN:
            features = np.vstack([features, features * mirror_signs(self.recipe.patches)])
        if self.recipe.adaptation.weighted and probe_pose is not None:
            log_ratios = self.by_pose[probe_pose].log_density(features) - world.log_density(features)
            weights = np.exp(np.clip(log_ratios, _LEAST_LOG_WEIGHT, 0))
        return Client(adapt(world, features, self.recipe.adaptation, weights), pose)

    def cohort_scores(self, probe: Floats, probe_pose: float, used: Bools | None = None) -> dict[str, Floats]:
        """The probe's scores (cohort,) by each rule that needs no oracle. Empty without a cohort."""
        if not self.cohort:
            return {}
        rows = self.by_pose[self.nearest_pose(0)].expansion(probe.astype(np.float32)).keeping()
        worlds = (self.by_pose[pose].log_density(rows) for pose in (self.nearest_pose(0), probe_pose))
        evidence = PatchEvidence(np.array([mixture.log_density(rows) for mixture in self.cohort]), *worlds)
        return {key: rule.score(evidence, used) for key, rule in RULES.items() if rule.applies_to(evidence)}

    def evidence(self, client: Client, probe: Floats, probe_pose: float, oracle: Client | None = None) -> PatchEvidence:
        """The densities of the probe's patches (n, d). `oracle` is the client at the probe's pose."""
        return PatchEvidence(
            client.mixture.log_density(probe),
            self.by_pose[client.pose].log_density(probe),
            self.by_pose[probe_pose].log_density(probe),
            oracle.mixture.log_density(probe) if oracle else None,
        )


def t_normalised(scores: Floats, cohort_scores: Floats) -> Floats:
    """Scores (...) in standard deviations above the same probes' scores against the cohort (..., cohort)."""
    return (scores - cohort_scores.mean(axis=-1)) / np.maximum(cohort_scores.std(axis=-1), 1e-9)
