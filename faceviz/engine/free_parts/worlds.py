"""World models per pose, with the recipe that they were trained under."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.fitting import AdaptationRecipe, adapt
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import PatchRecipe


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
    recipe: Recipe
    by_pose: Mapping[float, Mixture]

    def nearest_pose(self, yaw: float) -> float:
        """Ties go to the more frontal pose, so that a mirrored photo gets the mirrored pose."""
        return min(self.by_pose, key=lambda pose: (abs(pose - yaw), abs(pose)))

    def enrol(self, features: Floats, pose: float) -> Client:
        """Adapt the world at `pose` to a person's patches (n, d)."""
        return Client(adapt(self.by_pose[pose], features, self.recipe.adaptation), pose)

    def evidence(self, client: Client, probe: Floats, probe_pose: float, oracle: Client | None = None) -> PatchEvidence:
        """The densities of the probe's patches (n, d). `oracle` is the client at the probe's pose."""
        return PatchEvidence(
            client.mixture.log_density(probe),
            self.by_pose[client.pose].log_density(probe),
            self.by_pose[probe_pose].log_density(probe),
            oracle.mixture.log_density(probe) if oracle else None,
        )
