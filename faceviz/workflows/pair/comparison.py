"""The result of comparing two faces, and its export as JSON and as a table of patches."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.reference import Band
from faceviz.engine.evaluation.verdict import Judgement, MethodScore, Verdict, deciding_method
from faceviz.engine.faces.face import POINT_NAMES, Face
from faceviz.engine.faces.quality import Quality
from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.free_parts.gm_to_wiam import Steps
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.free_parts.worlds import Client
from faceviz.engine.methods.registry import METHOD_NAMES, presets
from faceviz.engine.model import Model
from faceviz.storage.tables.records import write_table
from faceviz.workflows.pair.reasons import reasons
from faceviz.workflows.pair.subjects import AlignedFace


@dataclass(frozen=True, eq=False)
class Comparison:
    """A compared pair: all methods' `scores`, `explained` for those with a map, and the rules' patch `evidence`."""

    model: Model
    galleries: tuple[AlignedFace, ...]
    probe: AlignedFace
    oracle: AlignedFace | None
    client: Client
    probe_pose: float
    judgement: Judgement
    grid: PatchGrid
    evidence: PatchEvidence
    used: Bools
    scores: dict[str, MethodScore]
    explained: dict[str, ExplainedScore]
    oracle_is_leaky: bool
    warnings: tuple[str, ...] = ()

    @property
    def gallery(self) -> AlignedFace:
        return self.galleries[0]

    @property
    def band(self) -> Band | None:
        return self.judgement.band

    @property
    def poses_are_equal(self) -> bool:
        return self.client.pose == self.probe_pose

    @cached_property
    def deciding_method(self) -> str | None:
        return deciding_method({key: method.reference for key, method in self.scores.items()}, self.band)

    @property
    def verdict(self) -> Verdict | None:
        return self.scores[self.deciding_method].verdict if self.deciding_method else None

    @property
    def log10_lr(self) -> float | None:
        return self.scores[self.deciding_method].log10_lr if self.deciding_method else None

    @property
    def withheld(self) -> list[str]:
        """Why a high score did not get `same`, as sentences. There are none unless the verdict is inconclusive."""
        if self.verdict != "inconclusive" or not any(each.is_withheld for each in self.scores.values()):
            return []
        return reasons(self.judgement)

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.evidence, self.used)

    def shares(self, rule: str) -> Floats:
        return RULES[rule].shares(self.evidence, self.used)

    def method_label(self, key: str) -> str:
        leaky = self.oracle_is_leaky and key in RULES and RULES[key].needs_oracle
        name = presets()[self.model.preset].prefix * (key in RULES) + METHOD_NAMES[key]
        return f"{name} (leaky)" if leaky else name


def face_as_json(face: Face, quality: Quality) -> dict[str, Any]:
    points = {name: list(point) for name, point in zip(POINT_NAMES, face.points, strict=True)}
    return {"points": points, "yaw": face.yaw, "finder": face.finder, "quality": quality.value, "flaws": quality.flaws}


def control_as_json(judgement: Judgement) -> dict[str, Any] | None:
    if (shared := judgement.shared) is None:
        return None
    numbers = {name: float(value) for name, value in {**shared._asdict(), "adjusted": shared.adjusted}.items()}
    return {"method": judgement.controlled_key, **numbers}


def comparison_as_json(comparison: Comparison) -> dict[str, Any]:
    def side(aligned: AlignedFace, pose: float) -> dict[str, Any]:
        return {
            "path": aligned.name,
            **face_as_json(aligned.face, aligned.quality),
            "pose": pose,
            "rendered": aligned.rendered,
        }

    scores: dict[str, dict[str, Any]] = {key: method.as_json() for key, method in comparison.scores.items()}
    for key, explained in comparison.explained.items():
        scores[key] |= explained.as_json()
    return {
        "model": comparison.model.name,
        "gallery": side(comparison.gallery, comparison.client.pose),
        "probe": side(comparison.probe, comparison.probe_pose),
        "scores": scores,
        "verdict": comparison.verdict,
        "decided_by": comparison.deciding_method,
        "log10_lr": comparison.log10_lr,
        "withheld": comparison.withheld,
        "control": control_as_json(comparison.judgement),
        "warnings": list(comparison.warnings),
    }


def write_patch_table(path: Path, comparison: Comparison) -> None:
    """Write one row per patch, from which every rule's score can be computed again."""
    grid, evidence = comparison.grid, comparison.evidence
    values = {
        "log_client": evidence.log_client,
        "log_world_gallery": evidence.log_world_gallery,
        "log_world_probe": evidence.log_world_probe,
        "posterior": evidence.posterior,
        "delta": evidence.delta,
        "log_oracle": evidence.log_oracle,
        "used": None if comparison.used.all() else comparison.used.astype(int),
        "gm_to_am": comparison.steps.gm_to_am,
        "am_to_wiam": comparison.steps.am_to_wiam,
    }
    columns = {name: column.tolist() for name, column in values.items() if column is not None}
    rows = (
        (*divmod(index, grid.columns), *grid.corner(index), *cells)
        for index, cells in enumerate(zip(*columns.values(), strict=True))
    )
    write_table(path, ["row", "col", "x", "y", *columns], rows)
