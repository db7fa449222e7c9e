"""A Joint Bayesian system as members of a model file. docs/formats.md describes them."""

import dataclasses

import numpy as np

from faceviz.engine.joint_bayes.crop import Template
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS, REGION
from faceviz.engine.joint_bayes.model import JointModel
from faceviz.engine.joint_bayes.reduction import Reduction
from faceviz.engine.joint_bayes.scorers import SCORER_KINDS, Scorer
from faceviz.engine.joint_bayes.sketches import Sketcher
from faceviz.engine.joint_bayes.system import Part, System
from faceviz.storage.array_files import Arrays, Manifest, finite

_CROP_SIDES = range(2 * REGION, 513, 2 * REGION)


def system_members(system: System) -> tuple[Manifest, Arrays]:
    arrays: Arrays = {"codebook": system.codebook}
    for number, part in enumerate(system.parts):
        integers, steps = part.reduction.as_bytes()
        members = {
            "mean": part.reduction.mean,
            "reduction": integers,
            "steps": steps,
            "directions": part.model.directions.astype(np.float32),
            "ratios": part.model.ratios,
            "log_likelihoods": part.log_likelihoods,
        }
        arrays |= {f"parts/{number}/{name}": array for name, array in members.items()}
    for key, scorer in system.baselines.items():
        arrays |= {f"baselines/{key}/{name}": array.astype(np.float32) for name, array in vars(scorer).items()}
    arrays |= {f"sketcher/{name}": array.astype(np.float16) for name, array in vars(system.sketcher).items()}
    kinds = {kind: name for name, kind in SCORER_KINDS.items()}
    manifest = {
        "template": dataclasses.asdict(system.template),
        "parts": [{"descriptor": part.descriptor.key, "weight": part.weight} for part in system.parts],
        "bias": system.bias,
        "baselines": {key: kinds[type(scorer)] for key, scorer in system.baselines.items()},
    }
    return manifest, arrays


def read_system(entry: Manifest, arrays: Arrays) -> System:
    template = Template(**entry["template"])
    finite(dataclasses.astuple(template), 1)
    if not all(isinstance(side, int) and side in _CROP_SIDES for side in (template.width, template.height)):
        raise ValueError("its Joint Bayesian crop is out of range")
    if not entry["parts"] or template.eye_distance < 1:
        raise ValueError("its Joint Bayesian recipe is out of range")
    system = System(
        template,
        finite(arrays["codebook"], 2).astype(np.float32),
        tuple(_part(part, f"parts/{number}", arrays) for number, part in enumerate(entry["parts"])),
        float(finite(entry["bias"], 0)),
        {key: _scorer(kind, f"baselines/{key}", arrays) for key, kind in entry["baselines"].items()},
        Sketcher(*(finite(arrays[f"sketcher/{name}"], n) for name, n in (("average", 2), ("strokes", 3), ("mix", 2)))),
    )
    _try_out(system)
    return system


def _part(entry: Manifest, prefix: str, arrays: Arrays) -> Part:
    mean, steps, ratios, course = (
        finite(arrays[f"{prefix}/{name}"], 1) for name in ("mean", "steps", "ratios", "log_likelihoods")
    )
    integers, directions = arrays[f"{prefix}/reduction"], finite(arrays[f"{prefix}/directions"], 2)
    if integers.dtype != np.int8 or ratios.min() < 0 or directions.shape != (len(steps), len(ratios)):
        raise ValueError("its Joint Bayesian arrays do not fit each other")
    return Part(
        DESCRIPTORS[entry["descriptor"]].on_region_grid(),
        Reduction.from_bytes(mean, integers, steps),
        JointModel(np.zeros(len(directions)), directions, ratios),
        float(finite(entry["weight"], 0)),
        course,
    )


def _scorer(kind: str, prefix: str, arrays: Arrays) -> Scorer:
    members = (arrays[f"{prefix}/{field.name}"] for field in dataclasses.fields(SCORER_KINDS[kind]))
    return SCORER_KINDS[kind](*(finite(member, member.ndim) for member in members))


def _try_out(system: System) -> None:
    """Arrays whose shapes do not fit raise here, and not in the middle of a comparison."""
    face = system.encode(np.zeros(system.template.shape, np.uint8))
    system.sketcher.draw(face.coordinates)
    row = face.descriptions[0].row[None]
    for scorer in system.baselines.values():
        scorer.score_pairs(row, row)
