"""A system's score for a pair, taken apart by region of the face, with the variants and the baselines beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.base import ExplainedScore, Explanation
from faceviz.engine.methods.descriptors.views import View
from faceviz.engine.methods.joint_bayes.baselines import BASELINES
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.joint_bayes.system import TITLE, Encoding, System
from faceviz.engine.methods.joint_bayes.terms import Terms

# The key of Joint Bayesian's score on the first descriptor alone, which is all that the baselines see.
FIRST_PART = "first_part"
_KIN = "The coloured patches belong to the same components of the world model as the chosen one, by look and place."


class Breakdown(Terms, Explanation):
    mapped_terms = ("gallery", "probe", "cross")

    def __init__(self, system: System, galleries: Sequence[Encoding], probe: Encoding, variant: str = "both") -> None:
        coordinates = np.mean([face.coordinates for face in galleries], axis=0), probe.coordinates
        Terms.__init__(self, system.joined, coordinates, len(galleries), system.weights, system.bias, variant)
        self.system, self.galleries, self.probe = system, galleries, probe
        self._maps: dict[str, Floats] = {}

    @cached_property
    def by_region(self) -> Floats:
        """Maps (photos, rows, columns) of the galleries, then the probe. They sum to the score less its constant."""
        return self._carried_back(np.sum([*self.pulls.values()], axis=0))

    @property
    def map_shape(self) -> tuple[int, int]:
        return self.system.canvas.height // self.system.region, self.system.canvas.width // self.system.region

    def maps_of(self, term: str) -> Floats:
        if term not in self._maps:
            self._maps[term] = self._carried_back(self.pulls[term]) if term in self.pulls else self.by_region
        return self._maps[term]

    def _carried_back(self, pulls: Floats) -> Floats:
        parts = self.system.parts
        on_rows = [pulls[:, self.system.owners == n] @ part.model.directions.T for n, part in enumerate(parts)]
        # Both sides at once, since reading each part's large matrix is most of the time.
        on_entries = [part.carry_back(each) for part, each in zip(parts, on_rows, strict=True)]
        sides = [*((face, 0) for face in self.galleries), (self.probe, 1)]
        return np.array([self._map(face, side, on_rows, on_entries) for face, side in sides])

    def _map(self, face: Encoding, side: int, on_rows: Sequence[Floats], on_entries: Sequence[Floats]) -> Floats:
        """One face's shares by region, from both sides' pulls on each part's row (2, k) and entries (2, D)."""
        by_view: dict[View, Floats] = {}
        for part, each, on_row, pulls in zip(self.system.parts, face.descriptions, on_rows, on_entries, strict=True):
            shares = each.entries * pulls[side]
            if pulls.dtype == np.float32:
                # Its rounding, a few millionths of the score, is spread evenly.
                shares += (on_row[side] @ each.row - shares.sum()) / len(shares)
            by_view[part.view] = by_view.get(part.view, 0) + each.seen.by_region(shares)
        return np.sum([view.redrawn(cells, self.system.canvas, face.face) for view, cells in by_view.items()], axis=0)


def reference_key(system: System, name: str) -> str:
    """The key that a variant's or a baseline's reference scores are kept under."""
    return system.key if name == "both" else f"{system.key}.{name}"


def pair_scores(
    system: System, first: Floats, second: Floats, rows: tuple[Floats, Floats] | None = None
) -> dict[str, Floats]:
    """Score pairs from their coordinates (n, k). Given the first part's `rows`, add every variant and baseline."""
    forms = system.joined.form.weighted(system.weights).variants()
    scores = {
        key: forms[key].shares(first, second).sum(axis=1) + system.bias for key in (VARIANTS if rows else ["both"])
    }
    if rows and system.baselines:
        scores[FIRST_PART] = system.parts[0].model.form.score_pairs(*rows)
        scores |= {key: system.baselines[key].score_pairs(*rows) for key in BASELINES if key in system.baselines}
    return scores


def all_scores(system: System, galleries: Sequence[Encoding], probe: Encoding) -> dict[str, float]:
    """The scores by variant, first part, then baseline. All but `both` take the gallery's mean as one face."""
    exact = Breakdown(system, galleries, probe)
    rows = np.mean([face.descriptions[0].row for face in galleries], axis=0)[None], probe.descriptions[0].row[None]
    scores = pair_scores(system, exact.coordinates[0][None], probe.coordinates[None], rows)
    return {key: float(values[0]) for key, values in scores.items()} | {"both": exact.score}


@dataclass(frozen=True, eq=False)
class JointScore(ExplainedScore):
    _breakdowns: dict[str, Breakdown] = field(default_factory=dict)

    @property
    def system(self) -> System:
        system: System = self.trained
        return system

    def explanation(self, variant: str = "both") -> Breakdown:
        if variant not in self._breakdowns:
            self._breakdowns[variant] = Breakdown(self.system, self.galleries, self.probe, variant)
        return self._breakdowns[variant]

    def judged(self, variant: str = "both") -> MethodScore:
        """One variant's score with its verdict. "both" is computed alone, without the other variants and baselines."""
        return super().judged() if variant == "both" else self.variants[variant]

    @property
    def kin_means(self) -> str:
        return _KIN * self.system.has_components

    def kin(self, side: int, cell: int) -> Floats:
        faces, (row, column) = (self.galleries[0], self.probe), divmod(cell, self.explanation().map_shape[1])
        return self.system.kin(faces[side], row, column, faces[1 - side]).ravel()

    @cached_property
    def impostor_terms(self) -> dict[str, float]:
        """Without A a score is the cross term and the constant, so that variant's references tell the terms apart.

        They do not tell the two faces' own terms from each other, and each gets half.
        """
        references = self.judgement.band.references if self.judgement.band else {}
        keys = [reference_key(self.system, variant) for variant in ("both", "a_to_0")]
        if not all(key in references for key in keys):
            return {}
        score, without_own = (references[key].average_impostor for key in keys)
        constant, own = Breakdown(self.system, self.galleries[:1], self.probe).terms["constant"], score - without_own
        return {"gallery": own / 2, "probe": own / 2, "cross": without_own - constant, "constant": constant}

    @cached_property
    def variants(self) -> dict[str, MethodScore]:
        return {key: self._all[key] for key in VARIANTS}

    @cached_property
    def baselines(self) -> dict[str, MethodScore]:
        """The baselines' scores, led by Joint Bayesian on their one descriptor. The cross-pose system has none."""
        return {key: method for key, method in self._all.items() if key not in VARIANTS}

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "by_direction": self.explanation().by_direction.tolist(),
            "variants": {key: method.as_json() for key, method in self.variants.items()},
            "baselines": {key: method.as_json() for key, method in self.baselines.items()},
        }

    @cached_property
    def _all(self) -> dict[str, MethodScore]:
        return {
            key: self._judge(key, score) for key, score in all_scores(self.system, self.galleries, self.probe).items()
        }

    @cached_property
    def _photo_by_photo(self) -> list[dict[str, float]]:
        return [all_scores(self.system, [self.galleries[photo]], self.probe) for photo in self.judgement.photos]

    def _judge(self, name: str, score: float) -> MethodScore:
        key, singly = reference_key(self.system, name), []
        if len(self.galleries) > 1:
            singly = [scores[name] for scores in self._photo_by_photo]
        return self.judgement.of(key, score, singly, is_minor=name != "both")


def baseline_title(key: str) -> str:
    return f"{TITLE}, single descriptor" if key == FIRST_PART else BASELINES[key].title
