"""The built-in model's verdicts on LFW's development test pairs, whose people it has never seen.

python -m benchmarks.verdicts DATA_DIR YUNET_FILE

"Altered" stands in for another collection: each photo is cut tight, enlarged and sharpened, and searched afresh.
"""

import functools
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageFilter

from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.faces.face import FaceFinder
from faceviz.errors import NoFaceError
from faceviz.storage.finders import load_builtin_finder, load_yunet
from faceviz.storage.photos import photo_from_array
from faceviz.storage.public_sets import Shot
from faceviz.workflows.compare import compare_subjects
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.subjects import Subject, find_subject
from training.alterations import cut_tight
from training.samples import named_subject

METHODS = ("joint_bayes", "cross_pose", "wiam")


@dataclass
class Tally:
    """Of the genuine pairs, or of the impostors. Verdicts are by method, with "overall" for the top-level one."""

    pairs: int = 0
    verdicts: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    scores: dict[str, list[float]] = field(default_factory=lambda: {key: [] for key in METHODS})

    def add(self, comparison: Comparison) -> None:
        self.verdicts["overall", comparison.verdict] += 1
        for key in METHODS:
            self.verdicts[key, comparison.scores[key].verdict] += 1
            self.scores[key].append(comparison.scores[key].score)

    def fraction(self, method: str, verdict: str) -> float:
        return self.verdicts[method, verdict] / self.pairs


def lfw_verdicts(root: Path, finder: FaceFinder, every: int = 1, altered: bool = False) -> tuple[Tally, Tally]:
    """(genuine, impostor). A pair in which no face is found counts, and has no verdict."""

    @functools.cache
    def subject(person: str, number: str) -> Subject:
        found = named_subject(Shot(root / person / f"{person}_{int(number):04d}.jpg", person, None), finder)
        return _altered(found, finder, zlib.crc32(f"{person}{number}".encode())) if altered else found

    genuine, impostor = Tally(), Tally()
    for line in (root / "pairsDevTest.txt").read_text(encoding="utf-8").splitlines()[1::every]:
        fields = line.split()
        tally, other = (genuine, fields[0]) if len(fields) == 3 else (impostor, fields[2])
        tally.pairs += 1
        try:
            tally.add(compare_subjects(subject(*fields[:2]), subject(other, fields[-1])))
        except NoFaceError:
            continue
    return genuine, impostor


def _altered(subject: Subject, finder: FaceFinder, seed: int) -> Subject:
    if subject.face is None:
        return subject
    random = np.random.default_rng(seed)
    image, zoom = Image.fromarray(cut_tight(subject.photo.grey, subject.face, random)[0]), random.uniform(1.3, 2.5)
    image = image.resize((round(image.width * zoom), round(image.height * zoom)), Image.Resampling.LANCZOS)
    image = image.filter(ImageFilter.UnsharpMask(zoom * random.uniform(0.7, 1.2), int(random.integers(100, 250)), 0))
    return find_subject(photo_from_array(np.asarray(image), subject.photo.name), finder)


def main(data: Path, yunet: Path) -> None:
    for name, finder in (("yunet", load_yunet(yunet)), ("builtin", load_builtin_finder())):
        for altered in (False, True):
            tallies = lfw_verdicts(data / "lfw", finder, altered=altered)
            scored = sum(len(tally.scores["wiam"]) for tally in tallies)
            rates = (f"{key} {equal_error(*(tally.scores[key] for tally in tallies)).rate:.1%}" for key in METHODS)
            print(f"{name}{', altered' * altered}: {scored} pairs scored; EER", ", ".join(rates))
            for method in ("overall", *METHODS):
                for verdict in ("same", "different"):
                    genuine, impostor = (tally.fraction(method, verdict) for tally in tallies)
                    print(f"  {method} says {verdict}: {genuine:.1%} of genuine pairs, {impostor:.1%} of impostors")


if __name__ == "__main__":
    typer.run(main)
