"""The result of comparing two faces, with everything that explains it."""

from dataclasses import dataclass
from typing import Any

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.reference import Band, Reference, Verdict
from faceviz.engine.faces.face import POINT_NAMES, Face
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.worlds import Client
from faceviz.engine.model import Model
from faceviz.workflows.subjects import AlignedFace


@dataclass(frozen=True, eq=False)
class MethodScore:
    """`reference` is None where the model has no trials that this score could be held against."""

    score: float
    reference: Reference | None

    @property
    def threshold(self) -> float | None:
        return self.reference.threshold if self.reference else None

    @property
    def verdict(self) -> Verdict | None:
        return self.reference.verdict(self.score) if self.reference else None

    @property
    def reference_eer(self) -> float | None:
        return self.reference.pooled.equal_error.rate if self.reference else None


@dataclass(frozen=True, eq=False)
class Comparison:
    model: Model
    gallery: AlignedFace
    probe: AlignedFace
    oracle: AlignedFace | None
    client: Client
    probe_pose: float
    band: Band | None
    grid: PatchGrid
    evidence: PatchEvidence
    used: Bools
    scores: dict[str, MethodScore]
    oracle_is_leaky: bool
    warnings: tuple[str, ...]

    @property
    def poses_are_equal(self) -> bool:
        return self.client.pose == self.probe_pose

    @property
    def deciding_method(self) -> str | None:
        """The method with the lowest reference EER. WIAM wins its tie with AM at equal poses."""
        rates = {
            key: score.reference.pooled.equal_error.rate
            for key, score in self.scores.items()
            if score.reference and score.reference.is_enough
        }
        return min(rates, key=lambda key: (rates[key], key != "wiam"), default=None)

    @property
    def verdict(self) -> Verdict | None:
        return self.scores[self.deciding_method].verdict if self.deciding_method else None

    def shares(self, rule: str) -> Floats:
        return RULES[rule].shares(self.evidence, self.used)

    def method_label(self, key: str) -> str:
        rule = RULES[key]
        return f"{rule.name} (leaky)" if rule.needs_oracle and self.oracle_is_leaky else rule.name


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

    return {
        "model": comparison.model.name,
        "gallery": side(comparison.gallery, comparison.client.pose),
        "probe": side(comparison.probe, comparison.probe_pose),
        "scores": {
            key: {
                "score": s.score,
                "threshold": s.threshold,
                "verdict": s.verdict,
                "reference_eer": s.reference_eer,
            }
            for key, s in comparison.scores.items()
        },
        "verdict": comparison.verdict,
        "decided_by": comparison.deciding_method,
        "warnings": list(comparison.warnings),
    }
