"""A trained model: what scores a pair, and what those scores are judged against."""

from dataclasses import dataclass

from faceviz.engine.evaluation.reference import Band
from faceviz.engine.free_parts.worlds import Worlds
from faceviz.engine.joint_bayes.system import System


@dataclass(frozen=True, eq=False)
class Model:
    """`trained_on` holds short digests of the training photos and of their people's names."""

    name: str
    for_rendered_heads: bool
    worlds: Worlds
    bands: tuple[Band, ...]
    joint: System | None = None
    trained_on: frozenset[str] = frozenset()

    def band(self, gallery_pose: float, probe_pose: float) -> Band | None:
        return next((band for band in self.bands if band.holds(gallery_pose, probe_pose)), None)
