"""A Joint Bayesian system as members of a model file. docs/reference/formats.md describes them."""

import dataclasses
from typing import Annotated, TypeAlias, TypedDict

import numpy as np
from msgspec import Meta

from faceviz.engine.arrays import LARGEST_NUMBER, Arrays, finite
from faceviz.engine.faces.face import Face, as_points
from faceviz.engine.methods.descriptors.dense_sift import LENGTH
from faceviz.engine.methods.descriptors.fisher_vectors import PATCH_DIMENSIONS, Vocabulary
from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS, Descriptor
from faceviz.engine.methods.descriptors.views import FACE, VIEW_KINDS, View
from faceviz.engine.methods.free_parts.stored import mixture_members, read_mixtures
from faceviz.engine.methods.joint_bayes.baselines import SCORER_KINDS, Scorer
from faceviz.engine.methods.joint_bayes.face_sketches import PixelDecoder
from faceviz.engine.methods.joint_bayes.model import JointModel
from faceviz.engine.methods.joint_bayes.reduction import Reduction
from faceviz.engine.methods.joint_bayes.system import TURNS, Discriminability, Part, System
from faceviz.engine.schemas import Json, checked, checked_settings

_Number: TypeAlias = Annotated[float, Meta(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
# The Fisher vector strides that divide every view evenly.
_STRIDES = (2, 4, 8)


class _PartEntry(TypedDict):
    title: str
    view: Json
    descriptor: str
    cell: int
    weight: _Number


class _SystemEntry(TypedDict):
    canvas: Json
    parts: Annotated[list[_PartEntry], Meta(min_length=1, max_length=64)]
    bias: _Number
    baselines: dict[str, str]


def system_members(system: System) -> tuple[Json, Arrays]:
    arrays: Arrays = {"codebook": system.codebook}
    for number, part in enumerate(system.parts):
        integers, steps = part.reduction.as_bytes()
        members = {
            "mean": part.reduction.mean.astype(np.float32),
            "pose_means": part.pose_means.astype(np.float32),
            "reduction": integers,
            "steps": steps,
            "directions": part.model.directions.astype(np.float32),
            "ratios": part.model.ratios,
            "log_likelihoods": part.log_likelihoods,
        }
        if isinstance(part.descriptor, Vocabulary) and all(part.view != each.view for each in system.parts[:number]):
            members |= vocabulary_members(part.descriptor)
        arrays |= {f"parts/{number}/{name}": array for name, array in members.items()}
    for key, scorer in system.baselines.items():
        arrays |= {f"baselines/{key}/{name}": array.astype(np.float32) for name, array in vars(scorer).items()}
    arrays |= {f"sketcher/{name}": array.astype(np.float16) for name, array in vars(system.sketcher).items()}
    if system.worth:
        arrays |= {f"worth/{name}": array for name, array in vars(system.worth).items()}
    kinds = {kind: name for name, kind in SCORER_KINDS.items()}
    manifest = {
        "canvas": _view_entry(system.canvas),
        "parts": [
            {
                "title": part.title,
                "view": _view_entry(part.view),
                "descriptor": part.descriptor.key,
                "cell": part.descriptor.cell,
                "weight": part.weight,
            }
            for part in system.parts
        ],
        "bias": system.bias,
        "baselines": {key: kinds[type(scorer)] for key, scorer in system.baselines.items()},
    }
    return manifest, arrays


def read_system(key: str, entry: Json, arrays: Arrays) -> System:
    stored, parts = checked(entry, _SystemEntry), list[Part]()
    for number, part in enumerate(stored["parts"]):
        parts.append(_part(part, f"parts/{number}", arrays, parts))
    if len({part.descriptor.region for part in parts}) > 1:
        raise ValueError("its parts' maps do not fit each other")
    return System(
        key,
        _view(stored["canvas"]),
        finite(arrays["codebook"], 2).astype(np.float32),
        tuple(parts),
        stored["bias"],
        {key: _scorer(kind, f"baselines/{key}", arrays) for key, kind in stored["baselines"].items()},
        PixelDecoder(
            *(finite(arrays[f"sketcher/{name}"], n) for name, n in (("average", 2), ("strokes", 3), ("mix", 2)))
        ),
        _worth(arrays) if "worth/yaws" in arrays else None,
    )


def _view_entry(view: View) -> Json:
    return {"kind": next(name for name, kind in VIEW_KINDS.items() if type(view) is kind), **dataclasses.asdict(view)}


def _view(entry: Json) -> View:
    return checked_settings({name: value for name, value in entry.items() if name != "kind"}, VIEW_KINDS[entry["kind"]])


def _worth(arrays: Arrays) -> Discriminability:
    yaws, cells, faces = (finite(arrays[f"worth/{name}"], n) for name, n in (("yaws", 1), ("cells", 4), ("faces", 4)))
    fit = (len(yaws), 2) == cells.shape[:2] == faces.shape[:2]
    if not fit or np.abs(yaws).max() > 180 or not 0 <= faces.min() <= faces.max() <= 255:
        raise ValueError("its maps by yaw do not fit each other")
    return Discriminability(yaws, cells, faces.astype(np.uint8))


def _part(entry: _PartEntry, prefix: str, arrays: Arrays, earlier: list[Part]) -> Part:
    mean, steps, ratios, course = (
        finite(arrays[f"{prefix}/{name}"], 1) for name in ("mean", "steps", "ratios", "log_likelihoods")
    )
    integers, directions = arrays[f"{prefix}/reduction"], finite(arrays[f"{prefix}/directions"], 2)
    pose_means = finite(arrays[f"{prefix}/pose_means"], 2)
    if not (
        (integers.dtype, integers.shape) == (np.int8, (len(mean), len(steps)))
        and pose_means.shape == (len(TURNS), len(mean))
        and directions.shape == (len(steps), len(ratios))
        and len(ratios) <= len(steps) <= len(mean)
        and ratios.min() >= 0
    ):
        raise ValueError("its Joint Bayesian arrays do not fit each other")
    return Part(
        entry["title"],
        _view(entry["view"]),
        _descriptor(entry, prefix, arrays, earlier),
        pose_means,
        Reduction.from_bytes(mean, integers, steps),
        JointModel(np.zeros(len(directions)), directions, ratios),
        entry["weight"],
        course,
    )


def _descriptor(entry: _PartEntry, prefix: str, arrays: Arrays, earlier: list[Part]) -> Descriptor | Vocabulary:
    if entry["descriptor"] == Vocabulary.key:
        # The first part of a view holds the vocabulary of them all.
        shared = (part.descriptor for part in earlier if part.view == _view(entry["view"]))
        return next(shared, None) or read_vocabulary(prefix, arrays, entry["cell"])
    known = DESCRIPTORS[entry["descriptor"]]
    descriptor = known.on_region_grid(coarse=entry["cell"] != known.on_region_grid().cell)
    if descriptor.cell != entry["cell"]:
        raise ValueError("a descriptor's cell is out of range")
    return descriptor


def _scorer(kind: str, prefix: str, arrays: Arrays) -> Scorer:
    members = (arrays[f"{prefix}/{field.name}"] for field in dataclasses.fields(SCORER_KINDS[kind]))
    return SCORER_KINDS[kind](*(finite(member, member.ndim) for member in members))


def try_out(system: System) -> None:
    """Use the system on a blank face, so that arrays of the wrong shape raise here and not during a comparison."""
    blank = {view: np.zeros(view.shape, np.uint8) for view in system.views}
    face = system.encode(blank, Face(as_points(FACE.points), 0.0, "given"))
    sketcher = system.sketcher
    if sketcher.strokes.shape[1:] != sketcher.average.shape:
        raise ValueError("its sketches do not fit each other")
    sketcher.draw(face.coordinates)
    row = face.descriptions[0].row[None]
    for scorer in system.baselines.values():
        if scorer.score_pairs(row, row).shape != (1,):
            raise ValueError("a baseline's arrays do not fit each other")


def vocabulary_members(vocabulary: Vocabulary) -> Arrays:
    return {"sift/mean": vocabulary.mean, "sift/axes": vocabulary.axes, **mixture_members("world/", [vocabulary.world])}


def read_vocabulary(prefix: str, arrays: Arrays, stride: int) -> Vocabulary:
    mean, axes = finite(arrays[f"{prefix}/sift/mean"], 1), finite(arrays[f"{prefix}/sift/axes"], 2)
    (world,) = read_mixtures(f"{prefix}/world/", PATCH_DIMENSIONS + 2, arrays)
    if mean.shape != (LENGTH,) or axes.shape != (PATCH_DIMENSIONS, LENGTH) or stride not in _STRIDES:
        raise ValueError("its Fisher vocabulary does not fit together")
    if max(np.abs(mean).max(), np.abs(axes).max()) > 1 or world.weights.min() <= 0:
        raise ValueError("its Fisher vocabulary is out of range")
    return Vocabulary(mean.astype(np.float32), axes.astype(np.float32), world, stride)
