"""A network's cosine as a method, and its exact split over the cells of both faces.

A unit embedding is m + Σ u, where u is what a cell adds beyond the average face's and m is the rest. So

    cosine = Σ_a Σ_b u_a·u_b + Σ_a u_a·m_b + Σ_b u_b·m_a + m_a·m_b

The first sum says what each cell matches on the other face. Each face's map has half of it, and its own sum.
After Stylianou, Souvenir and Pless (2019), "Visualizing Deep Similarity Networks".
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypedDict

import numpy as np

from faceviz.engine.arrays import Arrays, Floats, Ints, finite
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.faces.crops import CropKind
from faceviz.engine.methods.base import Cropped, ExplainedScore, Explanation, Method, Style
from faceviz.engine.methods.networks.graph import Cut, Layout
from faceviz.engine.methods.networks.network import Convention, Embedded, Network
from faceviz.engine.schemas import Digest, Json, checked
from faceviz.pools.tasks import OnFraction

APPROXIMATE = "Approximate: this network cannot be cut, so one cell at a time was blurred."


class _Entry(TypedDict):
    name: str
    digest: Digest
    layout: Layout
    convention: Convention
    cut: Cut | None


class NetworkScore(ExplainedScore):
    @property
    def kin_means(self) -> str:
        return "The coloured cells are those of the other face that the network matches with the chosen one."

    @property
    def caveat(self) -> str:
        return "" if self.trained.cut else APPROXIMATE

    def kin(self, side: int, cell: int) -> Floats:
        faces = self.galleries[0], self.probe
        matches = np.maximum(faces[1 - side].cells @ faces[side].cells[cell], 0)
        return np.asarray((matches / max(matches.max(), 1e-30)) ** 2)


class NetworkCosine(Method[Network, Embedded]):
    key, title, meaning = "network", "Network", "the cosine of your face network's embeddings"
    style, cell_reach, explained_as = Style("olive", "<", (12, 1, 1, 1)), 0.02, NetworkScore
    crops, is_optional, is_brought, learns_from_people = (), False, True, False

    def crops_of(self, trained: Network) -> Sequence[CropKind]:
        return [trained.layout.crop]

    def describe(self, trained: Network, face: Cropped) -> Embedded:
        return trained.describe(face.crops[trained.layout.crop])

    def score(self, trained: Network, galleries: Sequence[Embedded], probe: Embedded) -> float:
        return float(np.mean([gallery.unit @ probe.unit for gallery in galleries]))

    def explain(self, trained: Network, galleries: Sequence[Embedded], probe: Embedded) -> Explanation:
        def pull(face: Embedded) -> Floats:
            """What the other face's cells are multiplied by. Drops by occlusion have no rest to speak of."""
            return (face.unit - face.cells.sum(axis=0) / 2 if trained.cut else face.unit / 2) / len(galleries)

        maps = [*(gallery.cells @ pull(probe) for gallery in galleries), probe.cells @ sum(map(pull, galleries))]
        return Explanation(np.reshape(maps, (-1, *trained.grid)))

    def control_weight(self, trained: Network) -> float:
        return 0.0

    def embedding(self, description: Embedded) -> Floats:
        return description.vector

    def to_stored(self, trained: Network) -> tuple[Json, Arrays]:
        parts = {
            name: part and asdict(part) for name in ("layout", "convention", "cut") for part in [getattr(trained, name)]
        }
        arrays = {"graph": np.frombuffer(trained.data, np.uint8)}
        average = {} if trained.average is None else {"average": trained.average}
        return {"name": trained.name, "digest": trained.digest, **parts}, arrays | average

    def from_stored(self, entry: Json, arrays: Arrays) -> Network:
        known = checked(entry, _Entry)
        average = finite(arrays["average"], 3).astype(np.float32) if known["cut"] else None
        data = arrays["graph"].tobytes()
        network = Network(known["name"], data, known["layout"], known["convention"], known["cut"], average)
        if network.digest != known["digest"]:
            raise ValueError("its network is not the one that it was calibrated with")
        return network

    def template(self, trained: Network, description: Embedded) -> Floats:
        return description.unit

    def score_templates(
        self, trained: Network, templates: Any, probe: Embedded, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        return {self.key: templates @ probe.unit}

    def score_trials(
        self,
        trained: Network,
        faces: Sequence[Cropped],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
        known: Mapping[str, Floats],
    ) -> dict[str, Floats]:
        photos, blocks = pairs.among_their_photos()
        units = trained.units([faces[photo] for photo in photos], on_fraction)
        return {self.key: np.concatenate([np.vecdot(units[first], units[second]) for first, second in blocks])}
