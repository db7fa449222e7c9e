"""The method registry. A new method is one subclass of `Method`, registered at the foot of this file."""

from typing import Any

from faceviz.engine.arrays import Pixels
from faceviz.engine.crops import CropKind, Crops, cut
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.joint import CrossPose, Fisher, JointBayes, SystemMethod
from faceviz.engine.methods.method import Label, Method
from faceviz.engine.methods.patch_rules import Preset, Published, Tuned

METHODS: dict[str, Method[Any, Any]] = {}
# These three follow from the methods. A score's key is also its name in files and JSON.
LABELS: dict[str, Label] = {}
METHOD_NAMES: dict[str, str] = {}
CROP_KINDS: dict[str, CropKind] = {}

# In an evaluation, IGM with the genuine probe as its second photo.
LEAKY_IGM = "igm_leaky"


def register(method: Method[Any, Any]) -> None:
    METHODS[method.key] = method
    LABELS.update({label.key: label for label in method.labels})
    METHOD_NAMES.update({label.key: label.title for label in method.labels})
    CROP_KINDS.update(method.crops)


def label_of(key: str) -> Label | None:
    """The label of a score's key, or None for a score from elsewhere, such as a baseline's or another system's."""
    return LABELS.get("igm" if key == LEAKY_IGM else key)


def is_oracle(key: str) -> bool:
    """Whether the score sees the client at the probe's pose, which makes it a bound and no real system."""
    return bool((label := label_of(key)) and label.needs_oracle)


def cut_all(grey: Pixels, face: Face) -> Crops:
    return {kind: cut(kind, grey, face) for kind in CROP_KINDS.values()}


def presets() -> dict[str, Preset]:
    """The methods whose rules the Compare page can take apart. The first is the default, which every model has."""
    return {key: method for key, method in METHODS.items() if isinstance(method, Preset)}


def systems() -> dict[str, SystemMethod]:
    """The methods that the Joint Bayesian page can take apart. The first is its default."""
    return {key: method for key, method in METHODS.items() if isinstance(method, SystemMethod)}


for _method in (Published(), Tuned(), JointBayes(), CrossPose(), Fisher()):
    register(_method)
DEFAULT_PRESET = Published.key
