"""Joint Bayesian on a network's embedding, added to Fisher vectors. The two err on different pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from faceviz.engine.arrays import Arrays, Floats, Ints, finite
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.faces.crops import CropKind
from faceviz.engine.methods.base import Cropped, ExplainedScore, Explanation, Method, Style
from faceviz.engine.methods.joint_bayes.breakdown import Breakdown
from faceviz.engine.methods.joint_bayes.em import shrunk
from faceviz.engine.methods.joint_bayes.method import Fisher
from faceviz.engine.methods.joint_bayes.model import JointModel, diagonalise
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.engine.methods.joint_bayes.system import TURNS, Encoding, System, turn_weights
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.engine.methods.networks.cosine import APPROXIMATE, NetworkCosine
from faceviz.engine.methods.networks.network import Embedded, Network
from faceviz.engine.schemas import Json
from faceviz.pools.tasks import OnFraction

_COSINE, _FISHER = NetworkCosine(), Fisher()
# As many photos' worth as this holds a pose's mean to the mean of all, so that a rare pose does not go astray.
_POSE_PRIOR = 10.0
# A network's cell is carried to the Fisher vectors' canvas as this many points a side.
_POINTS = 12


@dataclass(frozen=True, eq=False)
class Fusion:
    """`pose_means` (TURNS, d) are taken from the unit embedding. `weights` are the `model`'s and `fisher`'s."""

    pose_means: Floats
    model: JointModel
    weights: Floats
    network: Network
    fisher: System

    def coordinates(self, units: Floats, yaws: Sequence[float]) -> Floats:
        return np.asarray((units - np.array([*map(turn_weights, yaws)]) @ self.pose_means) @ self.model.directions)


def fit_fusion(network: Network, fisher: System, units: Floats, yaws: Floats, people: Ints, shrinkage: float) -> Fusion:
    """The fusion, with weights of 1. Its covariances are unbiased moments, since EM overfits so few people."""
    turns = np.array([*map(turn_weights, yaws)])
    prior = _POSE_PRIOR * np.eye(len(TURNS))
    pose_means = units.mean(axis=0) + np.linalg.solve(turns.T @ turns + prior, turns.T @ (units - units.mean(axis=0)))
    scatter = Scatter.of(units - turns @ pose_means, people)
    within = scatter.within + 1e-9 * np.eye(units.shape[1])
    between = scatter.between - within * np.mean(1 / scatter.counts)
    ratios, directions = diagonalise(shrunk(between, shrinkage), shrunk(within, shrinkage))
    model = JointModel(np.zeros(units.shape[1]), directions, np.maximum(ratios, 1e-3))
    return Fusion(pose_means, model, np.ones(2), network, fisher)


class Fused(NamedTuple):
    embedded: Embedded
    coordinates: Floats
    encoding: Encoding


class _FusedTerms(Explanation):
    """Each of Joint Bayesian's four terms is the network's plus Fisher's, and so are their maps."""

    mapped_terms = Breakdown.mapped_terms

    def __init__(self, fusion: Fusion, galleries: Sequence[Fused], probe: Fused) -> None:
        self._fusion, self._faces = fusion, [*galleries, probe]
        coordinates = np.mean([face.coordinates for face in galleries], axis=0), probe.coordinates
        self._own = Terms(fusion.model, coordinates, len(galleries), float(fusion.weights[0]))
        self._fishers = Breakdown(fusion.fisher, [face.encoding for face in galleries], probe.encoding)

    @cached_property
    def terms(self) -> dict[str, float]:
        weight = float(self._fusion.weights[1])
        return {key: own + weight * self._fishers.terms[key] for key, own in self._own.terms.items()}

    @cached_property
    def by_region(self) -> Floats:
        return np.sum([*self.by_term.values()], axis=0)

    @property
    def map_shape(self) -> tuple[int, int]:
        return self._fishers.map_shape

    def maps_of(self, term: str) -> Floats:
        if term not in self.mapped_terms:
            return self.by_region
        sides = [0] * (len(self._faces) - 1) + [1]
        own = [self._map(face, self._own.pulls[term][side]) for face, side in zip(self._faces, sides, strict=True)]
        return np.asarray(own + self._fusion.weights[1] * self._fishers.maps_of(term))

    def _map(self, face: Fused, pull: Floats) -> Floats:
        """A face's share on the canvas. What the pose's mean and the average face leave over is spread evenly."""
        network, canvas, points = self._fusion.network, self._fusion.fisher.canvas, face.encoding.face
        cells = face.embedded.cells @ (self._fusion.model.directions @ pull)
        cells += (pull @ face.coordinates - cells.sum()) / len(cells)
        fine = np.kron(cells.reshape(network.grid), np.full((_POINTS, _POINTS), _POINTS**-2))
        crop, transform = network.layout.crop, canvas.transform(points)
        places = (np.indices(fine.shape).reshape(2, -1).T + 0.5) * np.divide(crop.shape, fine.shape)
        on_canvas = crop.to_photo(points, places[:, ::-1]) @ transform[:, :2].T + transform[:, 2] + 0.5 - canvas.border
        rows, columns = (on_canvas[:, ::-1] // self._fusion.fisher.region).astype(int).T
        targets = np.ravel_multi_index((rows, columns), self.map_shape, mode="clip")
        return np.bincount(targets, fine.ravel(), np.prod(self.map_shape)).astype(float).reshape(self.map_shape)


class FusedScore(ExplainedScore):
    @property
    def caveat(self) -> str:
        return "" if self.trained.network.cut else APPROXIMATE

    @cached_property
    def _explanation(self) -> Explanation:
        return self.method.explain(self.trained, self.galleries, self.probe)


class NetworkFusion(Method[Fusion, Fused]):
    key, title = "network_fusion", "Network fusion"
    meaning = "Joint Bayesian on your network's embeddings, with Fisher vectors"
    style, decimals, cell_reach, explained_as = Style("plum", ">", (12, 1, 3, 1)), 1, 0.04, FusedScore
    crops, is_optional, is_brought, builds_on = (), False, True, (_COSINE.key, _FISHER.key)

    def crops_of(self, trained: Fusion) -> Sequence[CropKind]:
        return [*_FISHER.crops_of(trained.fisher), trained.network.layout.crop]

    def describe(self, trained: Fusion, face: Cropped) -> Fused:
        known = getattr(face, "described", None) or {}
        embedded = known.get(_COSINE.key) or _COSINE.describe(trained.network, face)
        encoding = known.get(_FISHER.key) or _FISHER.describe(trained.fisher, face)
        return Fused(embedded, trained.coordinates(embedded.unit, [face.pose])[0], encoding)

    def score(self, trained: Fusion, galleries: Sequence[Fused], probe: Fused) -> float:
        return sum(self.explain(trained, galleries, probe).terms.values())

    def explain(self, trained: Fusion, galleries: Sequence[Fused], probe: Fused) -> Explanation:
        return _FusedTerms(trained, galleries, probe)

    def control_weight(self, trained: Fusion) -> float:
        return float(trained.weights[1])

    def while_dragging(self, trained: Fusion) -> Fusion:
        return replace(trained, fisher=_FISHER.while_dragging(trained.fisher))

    def to_stored(self, trained: Fusion) -> tuple[Json, Arrays]:
        model = trained.model
        return {}, {
            "pose_means": trained.pose_means,
            "directions": model.directions,
            "ratios": model.ratios,
            "weights": trained.weights,
        }

    def from_stored(self, entry: Json, arrays: Arrays, *parts: Any) -> Fusion:
        means, directions = (finite(arrays[name], 2) for name in ("pose_means", "directions"))
        ratios, weights = (finite(arrays[name], 1) for name in ("ratios", "weights"))
        width = len(ratios)
        if (means.shape, directions.shape, len(weights)) != (
            (len(TURNS), width),
            (width, width),
            2,
        ) or ratios.min() < 0:
            raise ValueError("its network's fusion does not fit together")
        return Fusion(means, JointModel(np.zeros(width), directions, ratios), weights, *parts)

    def template(self, trained: Fusion, description: Fused) -> Floats:
        return np.concatenate([description.coordinates, description.encoding.coordinates])

    def score_templates(
        self, trained: Fusion, templates: Floats, probe: Fused, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        own, theirs = np.hsplit(templates, [len(probe.coordinates)])
        fishers = _FISHER.score_templates(trained.fisher, theirs, probe.encoding, on_fraction)[_FISHER.key]
        return {self.key: trained.weights @ [trained.model.form.against(own, probe.coordinates), fishers]}

    def score_trials(
        self,
        trained: Fusion,
        faces: Sequence[Cropped],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
        known: Mapping[str, Floats],
    ) -> dict[str, Floats]:
        return {self.key: trained.weights @ [own_scores(trained, faces, pairs, on_fraction), known[_FISHER.key]]}


def own_scores(fusion: Fusion, faces: Sequence[Cropped], pairs: TrialPairs, on_fraction: OnFraction) -> Floats:
    """The trials' scores by Joint Bayesian on the embedding alone."""
    photos, blocks = pairs.among_their_photos()
    chosen = [faces[photo] for photo in photos]
    rows = fusion.coordinates(fusion.network.units(chosen, on_fraction), [face.pose for face in chosen])
    return np.concatenate([fusion.model.form.shares(rows[first], rows[second]).sum(axis=1) for first, second in blocks])
