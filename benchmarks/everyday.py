"""The built-in model on everyday photos of people that it has never seen, through `faceviz compare`'s own code.

python -m benchmarks.everyday DATA_DIR YUNET_FILE [--finder builtin] [--photos lfw|lfw-altered] [--model NAME]

CFP's test people give frontal against profile, and frontal against frontal. LFW gives its development test pairs.
"Altered" stands in for another collection: each photo is cut tight, enlarged and sharpened, and searched afresh.
"""

import functools
import itertools
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
import typer
from PIL import Image, ImageFilter

from benchmarks.rates import equal_error_rates, with_interval
from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.bootstrap import Estimate, People, share
from faceviz.engine.evaluation.held_out import cllr, min_cllr
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.faces.face import FaceFinder
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.errors import InputError
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.models.face_finders import load_builtin_finder, load_yunet
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import photo_from_array, read_photo
from faceviz.workflows.pair.compare import compare_aligned
from faceviz.workflows.pair.subjects import AlignedFace, Subject, align_subject, find_subject
from training import public_sets
from training.alterations import cut_tight
from training.samples import named_subject

Pair: TypeAlias = tuple[Shot, Shot]
Preparer: TypeAlias = Callable[[Shot], AlignedFace | None]

# In place of a method's key: whichever method decides the pair.
DECIDING = "deciding"
# Beyond any real score.
_FAR_OUT = 1e9
# All of CFP's test photos, at about a megabyte each.
_FACES_KEPT = 700


class Finder(StrEnum):
    YUNET = "yunet"
    BUILTIN = "builtin"


class Photos(StrEnum):
    CFP = "cfp"
    LFW = "lfw"
    LFW_ALTERED = "lfw-altered"


@dataclass(frozen=True)
class Outcomes:
    """Each pair's scores by method, and the key of the one that decided. Without a face, a pair has neither."""

    people: People
    scores: list[dict[str, MethodScore]]
    decided_by: list[str | None]

    @property
    def genuine(self) -> Bools:
        return np.asarray(self.people.claimed == self.people.real)

    def equal_error_rates(self, key: str) -> Floats:
        """The EER and its resamples, by the raw score or the deciding method's ratio. An unscored pair is an error."""
        found = self._numbers(key, "log10_lr" if key == DECIDING else "score")
        scores = np.where(np.isnan(found), np.where(self.genuine, -_FAR_OUT, _FAR_OUT), found)
        return equal_error_rates(scores, self.genuine, self.people)

    def called(self, key: str, verdict: str, genuine: bool) -> Estimate:
        """The share of the genuine pairs, or of the impostors, that get the verdict."""
        got = np.array([key in each and each[key].verdict == verdict for each in self.scores])
        return share(got[self.genuine == genuine], self.people[self.genuine == genuine], seed=0)

    def log_ratios(self, key: str) -> Roc:
        """The natural log likelihood ratios. A pair without one counts as a ratio of 1, which costs a whole bit."""
        ratios = np.log(10) * np.nan_to_num(self._numbers(key, "log10_lr"))
        return Roc(np.sort(ratios[self.genuine]), np.sort(ratios[~self.genuine]))

    def _numbers(self, key: str, name: str) -> Floats:
        return np.array([getattr(each[key], name) if key in each else None for each in self.scores], float)


def cfp_pairs(data: Path, probe_yaw: float, per_person: int) -> list[Pair]:
    """A frontal gallery for each pair. Each genuine pair has an impostor: its gallery against another's probe."""
    shots, random = public_sets.cfp_split(public_sets.cfp(data / "cfp"))[2], np.random.default_rng(0)
    pairs = []
    for person in sorted({shot.person for shot in shots}):
        galleries = [shot for shot in shots if shot.person == person and shot.yaw == 0]
        own, others = (
            [shot for shot in shots if shot.yaw == probe_yaw and (shot.person == person) == is_own]
            for is_own in (True, False)
        )
        genuine = list(itertools.product(galleries, own) if probe_yaw else itertools.combinations(own, 2))
        for number in random.permutation(len(genuine))[:per_person]:
            pairs += [genuine[number], (genuine[number][0], others[random.integers(len(others))])]
    return pairs


def lfw_pairs(data: Path) -> list[Pair]:
    """The development test pairs, less those with someone whom the model met in CFP."""
    training, calibration, _ = public_sets.cfp_split(public_sets.cfp(data / "cfp"))
    met = {shot.person for shot in (*training, *calibration)}
    left_out = {name for person, name in public_sets.cfp_names_in_lfw(data).items() if person in met}

    def shot(person: str, number: str) -> Shot:
        return Shot(data / "lfw" / person / f"{person}_{int(number):04d}.jpg", person, None, int(number))

    lines = (data / "lfw" / "pairsDevTest.txt").read_text(encoding="utf-8").splitlines()[1:]
    pairs = [(shot(*row[:2]), shot(row[0 if len(row) == 3 else 2], row[-1])) for row in map(str.split, lines)]
    return [pair for pair in pairs if not {each.person for each in pair} & left_out]


def preparer(finder: FaceFinder, photos: Photos, model: str = "photos") -> Preparer:
    """A function that finds and aligns each photo's face once."""

    @functools.lru_cache(_FACES_KEPT if photos == Photos.CFP else 16)
    def prepare(shot: Shot) -> AlignedFace | None:
        subject = find_subject(read_photo(shot.path), finder) if photos == Photos.CFP else named_subject(shot, finder)
        if photos == Photos.LFW_ALTERED:
            subject = _altered(subject, finder, zlib.crc32(f"{shot.person}{shot.series}".encode()))
        try:
            return align_subject(subject, load_model(model))
        except InputError:
            return None

    return prepare


def compare_all(pairs: Sequence[Pair], prepare: Preparer, model_name: str = "photos") -> Outcomes:
    model, scores, decided_by = load_model(model_name), list[dict[str, MethodScore]](), list[str | None]()
    for pair in pairs:
        gallery, probe = map(prepare, pair)
        comparison = compare_aligned(model, [gallery], probe) if gallery and probe else None
        found, key = (comparison.scores, comparison.deciding_method) if comparison else ({}, None)
        scores.append(found | {DECIDING: found[key]} if key else found)
        decided_by.append(key)
    return Outcomes(People.of(*np.array([[shot.person for shot in pair] for pair in pairs]).T), scores, decided_by)


def _altered(subject: Subject, finder: FaceFinder, seed: int) -> Subject:
    if subject.face is None:
        return subject
    random = np.random.default_rng(seed)
    image, zoom = Image.fromarray(cut_tight(subject.photo.grey, subject.face, random)[0]), random.uniform(1.3, 2.5)
    image = image.resize((round(image.width * zoom), round(image.height * zoom)), Image.Resampling.LANCZOS)
    image = image.filter(ImageFilter.UnsharpMask(zoom * random.uniform(0.7, 1.2), int(random.integers(100, 250)), 0))
    return find_subject(photo_from_array(np.asarray(image), subject.photo.name), finder)


def _print_table(title: str, outcomes: Outcomes) -> None:
    genuine, unscored = outcomes.genuine, sum(not each for each in outcomes.scores)
    print(
        f"{title}: {genuine.sum():,} genuine and {(~genuine).sum():,} impostor pairs of {outcomes.people.count} "
        f"people, {unscored} with no face found. In percent, with 95% intervals over people.\n\n"
        "| Method | EER | Cllr | Minimum Cllr | Genuine called `same` | Impostors called `same` "
        "| Genuine called `different` | Pairs decided |\n" + "|---" * 8 + "|"
    )
    scored = {key for each in outcomes.scores for key in each}
    for key, name in {**METHOD_NAMES, DECIDING: "The deciding method"}.items():
        if key in scored:
            ratios = outcomes.log_ratios(key)
            cells = (
                with_interval(outcomes.equal_error_rates(key)),
                *(f"{cost(ratios):.3f}" for cost in (cllr, min_cllr)),
                *(with_interval(outcomes.called(key, "same", is_genuine)) for is_genuine in (True, False)),
                with_interval(outcomes.called(key, "different", True)),
                f"{100 * np.mean([each is not None and key in (each, DECIDING) for each in outcomes.decided_by]):.0f}",
            )
            print(f"| {name} | {' | '.join(cells)} |")
    print(flush=True)


def main(
    data: Path,
    yunet: Path,
    finder: Finder = Finder.YUNET,
    photos: Photos = Photos.CFP,
    pairs: Annotated[int, typer.Option(min=1, help="Genuine pairs for each CFP person and table.")] = 12,
    model: Annotated[str, typer.Option(help="It must not have met CFP's test people.")] = "photos",
) -> None:
    prepare = preparer(load_yunet(yunet) if finder == Finder.YUNET else load_builtin_finder(), photos, model)
    if photos == Photos.CFP:
        for view, yaw in (("profile", 90.0), ("frontal", 0.0)):
            outcomes = compare_all(cfp_pairs(data, yaw, pairs), prepare, model)
            _print_table(f"CFP, frontal against {view}, {finder}", outcomes)
    else:
        _print_table(f"{photos}, {finder}", compare_all(lfw_pairs(data), prepare, model))


if __name__ == "__main__":
    typer.run(main)
