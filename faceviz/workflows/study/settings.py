"""All that the user chooses in a study, as frozen values that a workspace or a recipe can hold."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from faceviz.engine.free_parts.fitting import AdaptationRecipe
from faceviz.engine.free_parts.patches import PatchRecipe
from faceviz.engine.free_parts.worlds import Recipe
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS
from faceviz.engine.schemas import checked_settings
from faceviz.errors import InputError

PROTOCOLS = {
    "auto": "The set's own",
    "halves": "Halves, swapped",
    "paper": "The paper's 90/90/20, swapped",
}
ORACLES = {
    "auto": "The set's spare photos, if it has any",
    "second": "Set a second photo aside at each pose",
    "leaky": "The genuine probe itself (leaky)",
}
# The least and the most of each number.
RANGES: dict[str, tuple[float, float]] = {
    "patch_size": (4, 48),
    "overlap": (0.0, 0.9),
    "coefficients": (1, 256),
    "components": (1, 512),
    "relevance": (0.0, 10_000.0),
    "dimensions": (1, 2000),
    "impostors": (1, 1_000_000),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class Settings:
    """With no descriptors there is no Joint Bayesian or cross-pose. A probe meets at most `impostors` other people."""

    patch_size: int = 16
    overlap: float = 0.75
    coefficients: int = 35
    components: int = 32
    relevance: float = 16.0
    weighted_adaptation: bool = False
    t_norm: bool = False
    descriptors: tuple[str, ...] = ("sift", "lbp", "le")
    dimensions: int = 300
    cross_pose: bool = True
    tuned: bool = True
    protocol: str = "auto"
    oracle: str = "auto"
    impostors: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value, whole = getattr(self, name), isinstance(least, int)
            if not isinstance(value, int if whole else int | float) or not least <= value <= most:
                kind = "a whole number" if whole else "a number"
                raise InputError(f"{name.replace('_', ' ')} {value}: give {kind} from {least} to {most}.")
        if self.coefficients > self.patch_size**2:
            raise InputError(
                f"coefficients {self.coefficients}: a patch of size {self.patch_size} has only {self.patch_size**2}. "
                "Keep fewer, or use larger patches."
            )
        choices = [("protocol", self.protocol, list(PROTOCOLS)), ("oracle", self.oracle, list(ORACLES))]
        for name, chosen, known in choices + [("descriptor", key, list(DESCRIPTORS)) for key in self.descriptors]:
            if chosen not in known:
                raise InputError(f"{name} {chosen}: is not known. Choose from {', '.join(known)}.")

    @property
    def recipe(self) -> Recipe:
        stride = max(round(self.patch_size * (1 - self.overlap)), 1)
        return Recipe(
            patches=PatchRecipe(self.patch_size, stride, self.coefficients),
            adaptation=AdaptationRecipe(float(self.relevance), weighted=self.weighted_adaptation),
        )

    @property
    def for_training(self) -> "Settings":
        """With the defaults for all that only chooses people or trials."""
        return replace(self, protocol=Settings.protocol, oracle=Settings.oracle, impostors=Settings.impostors)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Settings":
        return checked_settings(entry, cls)


@dataclass(frozen=True)
class Study:
    """`source` is a data set or, with `is_scores`, another system's score file.

    `companion` is the labels of a file of embeddings, or the impostor list beside a genuine list. `distances` flips
    scores that are low for one person. `model` is evaluated as it is, in place of training a model in each fold.
    """

    source: Path | None = None
    is_scores: bool = False
    companion: Path | None = None
    distances: bool = False
    model: str | None = None
    settings: Settings = field(default_factory=Settings)
