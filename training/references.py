"""Genuine and impostor scores by band of pose difference, from people that the model never saw."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.free_parts.patches import patch_features
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.worlds import Client, Worlds
from faceviz.engine.joint_bayes.breakdown import all_scores, reference_key
from faceviz.engine.joint_bayes.system import System
from training.samples import Sample

# Equal poses stand alone, because only there WIAM is AM.
BANDS = ((0.0, 0.0), (10.0, 30.0), (35.0, 65.0), (70.0, 115.0), (120.0, 180.0))
GALLERY_TURNS = ((0.0, 25.0), (40.0, 90.0))

_IMPOSTORS_PER_GENUINE = 4
_FEWEST_OF_A_KIND = 60


@dataclass(frozen=True)
class Source:
    kind: str
    pairs_per_person: int
    across_series_only: bool = False


def reference_bands(
    samples: Sequence[Sample], sources: dict[str, Source], worlds: Worlds, joint: System, seed: int
) -> tuple[Band, ...]:
    random = np.random.default_rng(seed)
    makers = {
        name: _TrialMaker([sample for sample in samples if sample.source == name], source, worlds, joint, random)
        for name, source in sources.items()
    }
    bands = []
    for (low, high), turn in itertools.product(BANDS, GALLERY_TURNS):
        band = Band(low, high, {}, turn)
        rows: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
        for name, maker in makers.items():
            for rule, scores in maker.trials(band):
                rows[rule][sources[name].kind].append(scores)
        references = {rule: _reference(by_kind) for rule, by_kind in rows.items()}
        bands.append(replace(band, references={rule: ref for rule, ref in references.items() if ref.by_kind}))
    return tuple(band for band in bands if band.references)


def _reference(rows_by_kind: dict[str, list[Floats]]) -> Reference:
    """A kind with a handful of pairs is dropped, or it would silence the warning that it is missing."""
    tables = {kind: np.array(rows) for kind, rows in rows_by_kind.items() if len(rows) >= _FEWEST_OF_A_KIND}
    return Reference({kind: Trials(table[:, 0], table[:, 1:].ravel()) for kind, table in tables.items()})


class _TrialMaker:
    """Each genuine pair gets impostor probes from the same source and pose, so only identity differs."""

    def __init__(
        self, samples: list[Sample], source: Source, worlds: Worlds, joint: System, random: np.random.Generator
    ) -> None:
        self._source, self._worlds, self._random = source, worlds, random
        self._pose = {sample: worlds.nearest_pose(sample.yaw) for sample in samples}
        self._features = {sample: patch_features(sample.crop, worlds.recipe.patches) for sample in samples}
        self._joint, self._encoding = joint, {sample: joint.encode(sample.face_crop) for sample in samples}
        self._client = functools.cache(self._enrol)
        self._by_person: dict[str, list[Sample]] = defaultdict(list)
        self._by_pose: dict[float, list[Sample]] = defaultdict(list)
        for sample in samples:
            self._by_person[sample.person].append(sample)
            self._by_pose[self._pose[sample]].append(sample)

    def trials(self, band: Band) -> Iterator[tuple[str, Floats]]:
        """(rule, scores): the genuine score first, then its impostors'."""
        for own in self._by_person.values():
            pairs = [
                (gallery, probe)
                for gallery, probe in itertools.permutations(own, 2)
                if band.holds(self._pose[gallery], self._pose[probe])
                and not (self._source.across_series_only and gallery.series == probe.series)
            ]
            for index in self._random.permutation(len(pairs))[: self._source.pairs_per_person]:
                yield from self._score(*pairs[index])

    def _score(self, gallery: Sample, probe: Sample) -> Iterator[tuple[str, Floats]]:
        pose = self._pose[probe]
        others = [sample for sample in self._by_pose[pose] if sample.person != probe.person]
        if len(others) < _IMPOSTORS_PER_GENUINE:
            return
        probes = [probe, *(others[i] for i in self._random.permutation(len(others))[:_IMPOSTORS_PER_GENUINE])]
        oracles = (
            self._client(sample)
            for sample in self._by_person[probe.person]
            if self._pose[sample] == pose and sample is not gallery and sample.series != probe.series
        )
        oracle = next(oracles, None)
        evidence = [self._worlds.evidence(self._client(gallery), self._features[p], pose, oracle) for p in probes]
        for rule in RULES.values():
            if rule.applies_to(evidence[0]):
                yield rule.key, np.array([rule.score(each) for each in evidence])
        joint = [all_scores(self._joint, [self._encoding[gallery]], self._encoding[each]) for each in probes]
        for name in joint[0]:
            yield reference_key(name), np.array([scores[name] for scores in joint])

    def _enrol(self, sample: Sample) -> Client:
        return self._worlds.enrol(self._features[sample], self._pose[sample])
