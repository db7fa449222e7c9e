"""Fitting the built-in finder's stages, each on what the one before leaves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.cascades import Cascades
from faceviz.engine.faces.finding.frames import frame_at, frame_of, to_frame, to_photo, unit_of
from faceviz.engine.faces.finding.stages import LOOKS, Network
from training.finder_clutter import pattern, with_backdrop
from training.finder_network import fit_network
from training.finder_photos import Example, relit, spoiled

_FACES = {"lfw": 26000, "london": 14000, "pointing04": 6000}
_SCANNED_SCENES, _SAMPLED_SCENES, _WINDOWS_PER_SCENE = 400, 4000, 40
_SCREENING_CLUTTER, _HARD_CLUTTER = 30000, 22000
_WIDTHS = {"screen": 128, "rough": 192, "close": 160, "exact": 160, "verifier": 128}
_EPOCHS = 18


@dataclass
class _Sample:
    """A frame on its way through the stages. Clutter has no `truth`, and must keep clear of `faces`."""

    grey: Pixels
    frame: Floats
    truth: Floats | None = None
    faces: list[Floats] = field(default_factory=list)
    shape: Floats = field(default_factory=lambda: np.zeros((5, 2)))
    odds: float = 0.0

    def move_to(self, points: Floats) -> None:
        self.frame = frame_of(points)
        self.shape = to_frame(self.frame, points)

    def clear_of_faces(self) -> bool:
        return not any(
            np.hypot(*to_frame(face, self.frame[:, 2])) < 0.8 and 0.5 < unit_of(self.frame) / unit_of(face) < 2
            for face in self.faces
        )


def fit_stages(
    examples: list[Example], cascades: Cascades, rng: np.random.Generator, report: Callable[[str], None]
) -> dict[str, Network]:
    networks: dict[str, Network] = {}

    def fit(stage: str, samples: list[_Sample]) -> None:
        report(f"Fitting the {stage} stage on {len(samples)} samples")
        features = _features(stage, samples)
        shapes = np.array([s.shape if s.truth is None else to_frame(s.frame, s.truth) for s in samples])
        offsets = shapes - LOOKS[stage].origin(np.array([sample.shape for sample in samples]))
        is_face = np.array([sample.truth is not None for sample in samples])
        networks[stage] = fit_network(features, offsets, is_face, _WIDTHS[stage], _EPOCHS, rng)
        _advance(stage, networks[stage], samples, features)

    def hardest(stage: str, samples: list[_Sample], count: int) -> list[_Sample]:
        for start in range(0, len(samples), 5000):
            block = samples[start : start + 5000]
            _advance(stage, networks[stage], block, _features(stage, block))
        return sorted(filter(_Sample.clear_of_faces, samples), key=lambda sample: -sample.odds)[:count]

    report("Collecting faces and clutter")
    faces = list(_faces(examples, rng))
    clutter = list(filter(_Sample.clear_of_faces, _clutter(examples, cascades, rng)))
    clutter = [clutter[index] for index in rng.permutation(len(clutter))]
    fit("screen", faces + clutter[:_SCREENING_CLUTTER])
    clutter = hardest("screen", clutter[_SCREENING_CLUTTER:], 2 * _HARD_CLUTTER)
    fit("rough", _shaken(faces, 0.05, rng) + clutter[::2])
    fit("close", _shaken(faces, 0.03, rng))
    fit("exact", _shaken(faces, 0.015, rng))
    clutter = hardest("rough", clutter, _HARD_CLUTTER)
    clutter = hardest("close", clutter, _HARD_CLUTTER)
    fit("verifier", _shaken(faces, 0.015, rng) + clutter)
    return networks


def _features(stage: str, samples: list[_Sample]) -> Floats:
    look = LOOKS[stage]
    return np.array([look.features(look.view(s.grey, s.frame), s.shape) for s in samples])


def _advance(stage: str, network: Network, samples: list[_Sample], features: Floats) -> None:
    for sample, offsets, odds in zip(samples, *network.predict(features), strict=True):
        sample.move_to(to_photo(sample.frame, LOOKS[stage].origin(sample.shape) + offsets))
        sample.odds = odds


def _shaken(samples: list[_Sample], spread: float, rng: np.random.Generator) -> list[_Sample]:
    """A stage errs more on new faces than on those it was fitted to, so the next must expect more."""
    for sample in samples:
        size = spread * rng.exponential()
        shake = frame_at(rng.normal(0, size, 2), np.exp(rng.normal(0, size)), rng.normal(0, size))
        shape = to_photo(shake, sample.shape) + rng.normal(0, size / 2, (5, 2))
        sample.move_to(to_photo(sample.frame, shape))
    return samples


def _faces(examples: list[Example], rng: np.random.Generator) -> Iterator[_Sample]:
    """Spoiled faces, in frames as far off as the cascades' are."""
    scenes = [example.grey for example in examples if example.source == "lfw"]
    for source, count in _FACES.items():
        chosen = [example for example in examples if example.source == source]
        if source == "lfw":
            # Turned everyday faces are scarce.
            chances = np.array([1 + 12 * abs(to_frame(frame_of(e.points), e.points)[2, 0]) for e in chosen])
        else:
            chosen += [with_backdrop(e, scenes[rng.integers(len(scenes))], rng) for e in chosen * 2]
            chances = np.ones(len(chosen))
        for index in rng.choice(len(chosen), count, p=chances / chances.sum()):
            grey, points = spoiled(chosen[index], rng)
            true = frame_of(points)
            roll = np.arctan2(true[1, 0], true[0, 0]) + rng.normal(0, np.radians(14))
            unit = unit_of(true) * np.exp(rng.normal(0, 0.2))
            yield _Sample(grey, frame_at(to_photo(true, rng.normal(0, 0.22, 2)), unit, roll), points)


def _clutter(examples: list[Example], cascades: Cascades, rng: np.random.Generator) -> Iterator[_Sample]:
    """The cascades' proposals and random windows, on photos, overturned photos and patterns."""
    for index in range(_SCANNED_SCENES + _SAMPLED_SCENES):
        example, kind = examples[rng.integers(len(examples))], rng.random()
        grey, faces = example.grey, []
        if kind < 0.5:
            faces = [frame_of(points) for points in example.faces]
        elif kind < 0.75:
            grey = np.ascontiguousarray(np.rot90(grey, int(rng.integers(1, 4))))
        else:
            grey = pattern(rng)
        # Faces are spoiled and cut tight, so clutter must be too, or the damage would count as a face's.
        if kind < 0.75 and rng.random() < 0.35:
            grey = relit(grey.astype(np.float32) / 255, rng, blur=2)
        if not faces and rng.random() < 0.3:
            (top, left), (height, width) = rng.integers(120, size=2), rng.integers(30, 110, 2)
            grey = grey[top : top + height, left : left + width]
        if index < _SCANNED_SCENES:
            frames = cascades.propose(grey)
        else:
            frames = [
                frame_at(rng.random(2) * grey.shape[::-1], np.exp(rng.uniform(1.9, 3.9)), rng.normal(0, 0.3))
                for _ in range(_WINDOWS_PER_SCENE)
            ]
        yield from (_Sample(grey, frame, faces=faces) for frame in frames)
