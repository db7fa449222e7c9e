"""The registry of methods: the built-in ones, and those that installed packages add by an entry point."""

import re
from collections.abc import Iterable, Iterator
from importlib import metadata
from typing import Any

from faceviz.engine.faces.crops import CropKind
from faceviz.engine.methods.base import Label, Method
from faceviz.engine.methods.embeddings.method import Cosine, JointBayesOnEmbeddings
from faceviz.engine.methods.free_parts.method import Preset, Published, Tuned
from faceviz.engine.methods.joint_bayes.method import CrossPose, Fisher, JointBayes, SystemMethod
from faceviz.engine.methods.networks.cosine import NetworkCosine
from faceviz.engine.methods.networks.fusion import NetworkFusion
from faceviz.engine.methods.setting import Setting
from faceviz.errors import InputError

ENTRY_POINT_GROUP = "faceviz.methods"
DEFAULT_PRESET, EMBEDDINGS = Published.key, JointBayesOnEmbeddings.key
# In an evaluation, IGM with the genuine probe as its second photo.
LEAKY_IGM = "igm_leaky"
# A key becomes a flag, a column of `faceviz score` and an entry in a model file, and these mean something else there.
_TAKEN = (
    "bands calibrated_on column decided_by error experiment figure fingerprints for_embeddings for_rendered_heads "
    "format gallery group_by help impostors jobs json label label_column labels log10_lr methods model name oracle "
    "output pairs pool_sides probe protocol provenance report rule sample_scores scheduler seed sweep trained_on "
    "usual_flaws verdict version warnings width with_faces withheld"
)

METHODS: dict[str, Method[Any, Any]] = {}
# `register` fills these from the methods for photos. A score's key is also its name in files and JSON.
LABELS: dict[str, Label] = {}
METHOD_NAMES: dict[str, str] = {}
# Why a package's method could not be added, as a sentence, by the name of its entry point.
BROKEN: dict[str, str] = {}


def register(method: Method[Any, Any]) -> None:
    METHODS[method.key] = method
    for label in () if method.for_embeddings else method.labels:
        LABELS[label.key], METHOD_NAMES[label.key] = label, label.title


def is_built_in(method: Method[Any, Any]) -> bool:
    return type(method).__module__.startswith("faceviz.")


def label_of(key: str) -> Label | None:
    """The label of a score's key, or None for a score from elsewhere, such as a baseline's or another system's."""
    return LABELS.get("igm" if key == LEAKY_IGM else key)


def is_oracle(key: str) -> bool:
    """Whether the score sees the client at the probe's pose, which makes it a bound and no real system."""
    return bool((label := label_of(key)) and label.needs_oracle)


def crops_needed(keys: Iterable[str] | None = None) -> tuple[CropKind, ...]:
    """The crops that these methods train on, or with None those that any method does."""
    return tuple(dict.fromkeys(kind for key in (METHODS if keys is None else keys) for kind in METHODS[key].crops))


def settings_of(methods: Iterable[Method[Any, Any]]) -> dict[str, Setting]:
    """The methods' settings by name, and then their switches."""
    methods = list(methods)
    settings = [setting for method in methods for setting in method.settings]
    return {each.name: each for each in (*settings, *(method.switch for method in methods if method.is_optional))}


def presets() -> dict[str, Preset]:
    """The methods whose rules the Compare page can take apart. The first is the default, which every model has."""
    return {key: method for key, method in METHODS.items() if isinstance(method, Preset)}


def systems() -> dict[str, SystemMethod]:
    """The Joint Bayesian systems, from the weakest to the strongest."""
    return {key: method for key, method in METHODS.items() if isinstance(method, SystemMethod)}


def mapped_methods() -> dict[str, Method[Any, Any]]:
    """The methods that explain a score by a map on each face. The first is the default."""
    return {key: method for key, method in METHODS.items() if method.has_map}


def _add_installed_methods() -> None:
    for entry in sorted(metadata.entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        try:
            method = entry.load()()
            if fault := next(_faults(method), ""):
                raise InputError(fault)
        except Exception as error:  # Another package's fault must not stop the program.
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            BROKEN[entry.name] = f"The method {entry.value} is left out ({cause}). Mend its package, or uninstall it."
        else:
            register(method)


def _faults(method: Any) -> Iterator[str]:
    """What an outside method lacks. Each check relies on those before it."""
    if not isinstance(method, Method):
        yield "it is no subclass of faceviz.Method"
    lacking = [name for name in ("key", "title") if not isinstance(getattr(method, name, None), str)]
    if lacking := lacking + [
        name for name in ("describe", "score") if getattr(type(method), name) is vars(Method)[name]
    ]:
        yield f"it lacks {' and '.join(lacking)}"
    taken = {*_TAKEN.split(), *METHODS, *LABELS, *settings_of(METHODS.values())}
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", method.key):
        yield "its key must be lower-case letters, digits and _"
    if not method.crops or not all(isinstance(kind, CropKind) for kind in method.crops):
        yield "its crops must be a list of faceviz.Crop"
    for setting in method.settings:
        if not isinstance(setting, Setting) or not re.fullmatch(rf"{method.key}_[a-z0-9_]+", setting.name):
            yield f"its settings must be a list of faceviz.Setting, whose names start with {method.key}_"
        if not isinstance(setting.checked(setting.default), bool | int | float | str):
            yield f"{setting.name} must be a number, a text, True or False"
    if clashes := taken & settings_of([method]).keys():
        yield f"the name {min(clashes)!r} is taken"
    if not isinstance(method.fingerprint(), str):
        yield "its fingerprint must be a text"


for _kind in (
    Published,
    Tuned,
    JointBayes,
    CrossPose,
    Fisher,
    NetworkCosine,
    NetworkFusion,
    JointBayesOnEmbeddings,
    Cosine,
):
    register(_kind())
_add_installed_methods()
