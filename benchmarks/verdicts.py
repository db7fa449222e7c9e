"""The built-in model's verdicts on LFW's development test pairs, whose people it has never seen.

python -m benchmarks.verdicts DATA_DIR YUNET_FILE
"""

import functools
from collections import Counter
from pathlib import Path

import typer

from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.faces.face import FaceFinder
from faceviz.errors import NoFaceError
from faceviz.storage.finders import load_builtin_finder, load_yunet
from faceviz.storage.public_sets import Shot
from faceviz.workflows.compare import compare_subjects
from faceviz.workflows.subjects import Subject
from training.samples import named_subject


def lfw_verdicts(root: Path, finder: FaceFinder, every: int = 1) -> tuple[dict[str, float], dict[str, float], float]:
    """Each verdict's fraction of the genuine pairs and of the impostor pairs, and WIAM's EER."""

    @functools.cache
    def subject(person: str, number: str) -> Subject:
        return named_subject(Shot(root / person / f"{person}_{int(number):04d}.jpg", person, None), finder)

    verdicts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    scores: dict[bool, list[float]] = {True: [], False: []}
    for line in (root / "pairsDevTest.txt").read_text(encoding="utf-8").splitlines()[1::every]:
        fields = line.split()
        genuine = len(fields) == 3
        try:
            comparison = compare_subjects(subject(*fields[:2]), subject(fields[0 if genuine else 2], fields[-1]))
        except NoFaceError:
            verdicts[genuine]["no face"] += 1
        else:
            verdicts[genuine][str(comparison.verdict)] += 1
            scores[genuine].append(comparison.scores["wiam"].score)
    same_person, different_people = (
        {verdict: count / counts.total() for verdict, count in counts.most_common()} for counts in verdicts.values()
    )
    return same_person, different_people, equal_error(scores[True], scores[False]).rate


def main(data: Path, yunet: Path) -> None:
    for name, finder in (("yunet", load_yunet(yunet)), ("builtin", load_builtin_finder())):
        genuine, impostor, rate = lfw_verdicts(data / "lfw", finder)
        print(f"{name}: WIAM's EER {rate:.1%}")
        for kind, fractions in (("genuine", genuine), ("impostor", impostor)):
            print(
                f"  {kind}:",
                ", ".join(f"{verdict} {fraction:.1%}" for verdict, fraction in fractions.items()),
            )


if __name__ == "__main__":
    typer.run(main)
