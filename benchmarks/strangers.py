"""How often the verdict calls look-alikes and poor photos of strangers `same`, and what it costs genuine pairs.

FACEVIZ_DETECTOR=YUNET_FILE|builtin python -m benchmarks.strangers DATA_DIR [--model FILE] [--only TEXT]

Every gallery photo of a row meets every probe, through `faceviz compare`'s own code. Pairs without a face are left out.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.everyday import lfw_pairs
from benchmarks.groups import labels_of
from benchmarks.identification import without
from benchmarks.spoiled_photos import HARD_JPEG, KNOWN_FLAWS, UNSEEN_FLAWS, heads_as_jpeg, spoiled
from benchmarks.timing import quiet
from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.errors import InputError
from faceviz.pools.threads import allowed_cores
from faceviz.storage.data_sets import london as london_set
from faceviz.storage.data_sets.entries import DataSet, Entry
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.models.face_finders import load_finder
from faceviz.storage.models.files import load_model
from faceviz.workflows.pair.compare import compare_aligned
from faceviz.workflows.pair.subjects import AlignedFace, align_subject
from faceviz.workflows.search.gallery import prepare_gallery
from faceviz.workflows.search.ranking import Search, chosen_method
from training import public_sets
from training.samples import named_subject

_PEOPLE = 45


class Row(NamedTuple):
    """`shots` makes the galleries and the probes. Each gallery is one or more photos of a person."""

    title: str
    shots: Callable[[], tuple[Sequence[Sequence[Shot]], Sequence[Shot]]]


@dataclass(frozen=True)
class Outcomes:
    """Each pair's verdict, what its raw score alone would have got, and its ratio. `flawed` is for each photo."""

    people: int
    genuine: Bools
    verdicts: np.ndarray
    unadjusted: np.ndarray
    log10_lrs: Floats
    flawed: Bools

    def called(self, verdict: str, genuine: bool) -> float:
        return float(np.mean(self.verdicts[self.genuine == genuine] == verdict))

    @property
    def strangers_at_100_to_1(self) -> float:
        return float(np.mean(self.log10_lrs[~self.genuine] >= 2))

    def cells(self) -> Iterator[object]:
        yield self.people
        for kind in (~self.genuine, self.genuine):
            count, before = (self.verdicts[kind] == "same").sum(), np.mean(self.unadjusted[kind] == "same")
            yield from (f"{100 * before:.1f}", f"{100 * count / kind.sum():.1f} ({count:,}/{kind.sum():,})")
        shares = self.strangers_at_100_to_1, self.called("different", genuine=True), self.flawed.mean()
        yield from (f"{100 * share:.1f}" for share in shares)


def rows(data: Path, folder: Path, people: int = _PEOPLE) -> Iterator[Row]:
    """`people` is the most of each row. Spoiled copies go in the `folder`."""
    london, labels = london_set.london(data / "london"), labels_of(data / "london-people.csv")
    groups = {own["ethnicity"] for own in labels.values() if "ethnicity" in own}
    for group in sorted(groups):
        members = [who for who, own in labels.items() if own.get("ethnicity") == group][: people * 2]
        shots = [shot for shot in london if shot.person in members]
        neutral = [[shot] for shot in shots if (shot.yaw, shot.series) == (0, 0)]
        for view, wanted in (("smiling", [(0, 1)]), ("three-quarter", [(-45, 0), (45, 0)])):
            probes = [shot for shot in shots if (shot.yaw, shot.series) in wanted]
            yield Row(f"London, {group.replace('_', ' ')}, {view}", partial(lambda *sides: sides, neutral, probes))

    cfp = public_sets.cfp_split(public_sets.cfp(data / "cfp"))[2]
    chosen = sorted({shot.person for shot in cfp})[:people]
    frontal, profile = ([s for s in cfp if s.person in chosen and s.yaw == yaw] for yaw in (0, 90))
    two_each, first_profiles = [s for s in frontal if s.series <= 2], [s for s in profile if s.series == 1]
    for name, flaw in {**KNOWN_FLAWS, **{f"{name}, unseen": each for name, each in UNSEEN_FLAWS.items()}}.items():
        yield Row(name, partial(lambda *spoil: _first_against_rest(spoiled(*spoil)), two_each, flaw, folder / name))
    turned = partial(spoiled, [s for s in two_each if s.series == 1] + first_profiles, KNOWN_FLAWS["Grain"])
    yield Row("Grain, against profile", lambda: _first_against_rest(turned(folder / "turned")))
    twice = list({a.person: (a, b) for a, b in lfw_pairs(data) if a.person == b.person}.values())[:people]
    lfw = [shot for pair in twice for shot in pair]
    yield Row("Hard JPEG, on LFW", lambda: _first_against_rest(spoiled(lfw, HARD_JPEG, folder / "jpeg")))
    yield Row("Rendered heads as JPEG", lambda: _first_against_rest(heads_as_jpeg(min(people, 20), folder / "heads")))

    room = [shot for shot in public_sets.pointing04(data / "pointing04") if abs(shot.yaw or 0) <= 15]
    yield Row("Pointing'04", lambda: ([[s] for s in room if not s.series], [s for s in room if s.series]))
    later = [shot for shot in frontal if shot.series > 4]
    for count in (1, 2, 4):
        galleries = [[s for s in frontal if s.person == who and s.series <= count] for who in chosen]
        title = "Everyday, frontal" + f", {count} gallery photos" * (count > 1)
        yield Row(title, partial(lambda *sides: sides, galleries, later))
    yield Row("Everyday, against profile", lambda: ([[s] for s in frontal if s.series == 1], profile))


def _first_against_rest(shots: Sequence[Shot]) -> tuple[list[list[Shot]], list[Shot]]:
    first = {shot.person: shot for shot in reversed(shots)}
    return [[shot] for shot in first.values()], [shot for shot in shots if shot is not first[shot.person]]


def compare_all(row: Row, model_name: str = "photos") -> Outcomes:
    model, (galleries, probes) = load_model(model_name), row.shots()

    @cache
    def aligned(shot: Shot) -> AlignedFace | None:
        try:
            return align_subject(named_subject(shot, load_finder()), model)
        except InputError:
            return None

    with allowed_cores() as side_by_side:
        faces = side_by_side(aligned, [*dict.fromkeys([*(shot for each in galleries for shot in each), *probes])])
    found = []
    for shots in galleries:
        enrolled = [face for face in map(aligned, shots) if face]
        for shot in probes if enrolled else ():
            if probe := aligned(shot):
                comparison = compare_aligned(model, enrolled, probe)
                deciding = comparison.scores[comparison.deciding_method or "wiam"]
                alone = MethodScore(deciding.score, deciding.reference).verdict
                found.append((shot.person == shots[0].person, comparison.verdict, alone, comparison.log10_lr or 0.0))
    flawed = np.array([bool(face.quality.flaws) for face in faces if face])
    genuine, verdicts, unadjusted, ratios = map(np.array, zip(*found, strict=True))
    return Outcomes(len({shots[0].person for shots in galleries}), genuine, verdicts, unadjusted, ratios, flawed)


def search_all(row: Row, model_name: str = "photos") -> tuple[int, int, int]:
    """The searches: all, those that call a stranger `same` if their person is absent, and those that find them."""
    galleries, probes = row.shots()
    entries = tuple(Entry(str(shot.path), shot.path, shot.person) for shots in galleries for shot in shots)
    gallery = prepare_gallery(DataSet(Path(), "", entries), model_name, quiet)
    method, searches, wrong, found = chosen_method(gallery.model, None), 0, 0, 0
    for shot in probes:
        try:
            ranking = Search(gallery, (named_subject(shot, load_finder()),)).ranked_by(method, quiet).rankings[method]
        except InputError:
            continue
        (best,), is_own = ranking.matches(1), np.array([entry.person == shot.person for entry in gallery.entries])
        searches += 1
        wrong += any(match.verdict == "same" for match in without(ranking, is_own).matches(gallery.head_count - 1))
        found += best.person == shot.person and best.verdict == "same"
    return searches, wrong, found


def main(data: Path, model: str = "photos", only: str = "") -> None:
    print(
        "| Pairs | People | Strangers `same`, by the raw score | By the verdict | Genuine `same`, by the raw score "
        "| By the verdict | Strangers at 100 to 1 | Genuine `different` | Photos with a flaw "
        "| Absent, and another is `same` | Present, and found |\n" + "|---" * 11 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for title, shots in (row for row in rows(data, Path(folder)) if only in row.title):
            row = Row(title, cache(shots))
            searches, *counts = search_all(row, model)
            cells = *compare_all(row, model).cells(), *(f"{count}/{searches}" for count in counts)
            print("", title, *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    typer.run(main)
