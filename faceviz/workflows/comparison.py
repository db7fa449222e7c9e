"""The result of comparing two faces, with everything that explains it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.reference import Band, MethodScore, Verdict
from faceviz.engine.faces.face import POINT_NAMES, Face
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.steps import Steps
from faceviz.engine.free_parts.worlds import Client
from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.engine.methods import METHOD_NAMES, presets
from faceviz.engine.methods.method import Explanation
from faceviz.engine.model import Model
from faceviz.workflows.subjects import AlignedFace


@dataclass(frozen=True, eq=False)
class Comparison:
    model: Model
    galleries: tuple[AlignedFace, ...]
    probe: AlignedFace
    oracle: AlignedFace | None
    client: Client
    probe_pose: float
    band: Band | None
    grid: PatchGrid
    evidence: PatchEvidence
    used: Bools
    scores: dict[str, MethodScore]
    explanations: dict[str, Explanation]
    oracle_is_leaky: bool
    warnings: tuple[str, ...] = ()

    @property
    def gallery(self) -> AlignedFace:
        return self.galleries[0]

    @property
    def joints(self) -> dict[str, JointScore]:
        return {key: each for key, each in self.explanations.items() if isinstance(each, JointScore)}

    @property
    def poses_are_equal(self) -> bool:
        return self.client.pose == self.probe_pose

    @property
    def deciding_method(self) -> str | None:
        """The method with the lowest EER on its worst kind of photo. WIAM wins its tie with AM at equal poses."""
        # A method that was not tried on every kind, as IGM often is not, must not win by missing the hard one.
        ranks = {
            key: (-len(score.reference.by_kind), score.reference.worst_eer, key != "wiam")
            for key, score in self.scores.items()
            if score.reference and score.reference.is_enough
        }
        return min(ranks, key=ranks.__getitem__, default=None)

    @property
    def verdict(self) -> Verdict | None:
        return self.scores[self.deciding_method].verdict if self.deciding_method else None

    @property
    def log10_lr(self) -> float | None:
        return self.scores[self.deciding_method].log10_lr if self.deciding_method else None

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.evidence, self.used)

    def shares(self, rule: str) -> Floats:
        return RULES[rule].shares(self.evidence, self.used)

    def method_label(self, key: str) -> str:
        leaky = self.oracle_is_leaky and key in RULES and RULES[key].needs_oracle
        name = presets()[self.model.preset].prefix * (key in RULES) + METHOD_NAMES[key]
        return f"{name} (leaky)" if leaky else name


def face_as_json(face: Face) -> dict[str, Any]:
    points = {name: list(point) for name, point in zip(POINT_NAMES, face.points, strict=True)}
    return {"points": points, "yaw": face.yaw, "finder": face.finder}


def comparison_as_json(comparison: Comparison) -> dict[str, Any]:
    def side(aligned: AlignedFace, pose: float) -> dict[str, Any]:
        return {
            "path": aligned.name,
            **face_as_json(aligned.face),
            "pose": pose,
            "rendered": aligned.rendered,
        }

    scores: dict[str, dict[str, Any]] = {key: method.as_json() for key, method in comparison.scores.items()}
    for key, explanation in comparison.explanations.items():
        scores[key] |= explanation.as_json()
    return {
        "model": comparison.model.name,
        "gallery": side(comparison.gallery, comparison.client.pose),
        "probe": side(comparison.probe, comparison.probe_pose),
        "scores": scores,
        "verdict": comparison.verdict,
        "decided_by": comparison.deciding_method,
        "log10_lr": comparison.log10_lr,
        "warnings": list(comparison.warnings),
    }
