"""A trained model: what scores a pair, and what those scores are judged against."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from faceviz.engine.evaluation.reference import Band
from faceviz.engine.faces.crops import CropKind
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.free_parts.worlds import Worlds
from faceviz.engine.methods.joint_bayes.system import System
from faceviz.engine.methods.joint_bayes.upside_down_control import Control
from faceviz.engine.methods.registry import DEFAULT_PRESET, METHODS, presets, systems


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model. `trained` has what each method learned, by key. Keys such as "wiam" mean the `preset`'s rules.

    `trained_on` holds digests of the training photos and of their people's names, and `calibrated_on` those of the
    photos that a user calibrated it on. `usual_flaws` are those that most of its reference photos have. `warnings` say
    which of the methods that its file names are missing or have changed.
    """

    name: str
    for_rendered_heads: bool
    trained: Mapping[str, Any]
    bands: tuple[Band, ...] = ()
    trained_on: frozenset[str] = frozenset()
    calibrated_on: frozenset[str] = frozenset()
    usual_flaws: frozenset[str] = frozenset()
    warnings: tuple[str, ...] = ()
    preset: str = DEFAULT_PRESET
    _by_preset: dict[str, "Model"] = field(default_factory=dict, init=False, repr=False)

    @property
    def for_embeddings(self) -> bool:
        return all(METHODS[key].for_embeddings for key in self.trained)

    @property
    def worlds(self) -> Worlds:
        worlds: Worlds = self.trained[self.preset]
        return worlds

    @property
    def presets(self) -> list[str]:
        return [key for key in presets() if key in self.trained]

    @property
    def systems(self) -> dict[str, System]:
        return {key: self.trained[key] for key in systems() if key in self.trained}

    @cached_property
    def control(self) -> Control | None:
        """The upside-down control, which measures what a pair shares with strangers, on the strongest system."""
        return Control([*self.systems.values()][-1]) if self.systems else None

    @cached_property
    def control_weights(self) -> dict[str, float]:
        weights = {key: METHODS[key].control_weight(trained) for key, trained in self.trained.items()}
        return {key: weight for key, weight in weights.items() if weight is not None}

    @cached_property
    def crop_kinds(self) -> tuple[CropKind, ...]:
        kinds = (kind for key, trained in self.trained.items() for kind in METHODS[key].crops_of(trained))
        return tuple(dict.fromkeys(kinds))

    def in_preset(self, key: str) -> "Model":
        """The same model with that preset's scores and references under the rules' keys; itself if it lacks it."""
        if key == self.preset or key not in self.trained:
            return self
        if key not in self._by_preset:
            bands, suffix = [], presets()[key].suffix
            for band in self.bands:
                others = {name: each for name, each in band.references.items() if name not in RULES}
                rules = {rule: band.references[rule + suffix] for rule in RULES if rule + suffix in band.references}
                bands.append(replace(band, references=rules | others))
            self._by_preset[key] = replace(self, preset=key, bands=tuple(bands))
        return self._by_preset[key]

    def without(self, *keys: str) -> "Model":
        return replace(self, trained={key: each for key, each in self.trained.items() if key not in keys})

    @cached_property
    def rules_alone(self) -> "Model":
        """The model with its rules alone, which are quick enough to follow a drag."""
        return replace(self, trained={self.preset: self.worlds})

    @cached_property
    def without_other_presets(self) -> "Model":
        return self.without(*(key for key in self.presets if key != self.preset))

    def band(self, gallery_yaw: float, probe_yaw: float) -> Band | None:
        """The band of references for faces at these yaws. It goes by the yaws, as a world's pose can be 15° off."""
        share_a_world = self.worlds.nearest_pose(gallery_yaw) == self.worlds.nearest_pose(probe_yaw)
        return next((band for band in self.bands if band.holds(gallery_yaw, probe_yaw, share_a_world)), None)
