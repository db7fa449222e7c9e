"""How often a search with the built-in model finds the right person, and how often it accepts someone who is absent.

FACEVIZ_DETECTOR=YUNET_FILE python -m benchmarks.identification DATA_DIR

The gallery has one frontal photo of each of 183 people whom the model has never met. The probes are other frontal
photos of them. Each probe is searched twice: with its own person in the gallery, and without.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.everyday import lfw_pairs
from benchmarks.rates import with_interval
from benchmarks.timing import quiet
from faceviz.engine.arrays import Bools
from faceviz.engine.evaluation.bootstrap import People, share
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.errors import NoFaceError
from faceviz.storage.data_sets.entries import DataSet, Entry
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.models.face_finders import load_finder
from faceviz.workflows.search.gallery import Gallery, prepare_gallery
from faceviz.workflows.search.ranking import Ranking, Search, chosen_method, story_methods
from training import public_sets
from training.samples import named_subject

_PEOPLE, _CFP_PROBES = 183, 4


def without(ranking: Ranking, absent: Bools) -> Ranking:
    """The ranking as if those photos were not in the gallery."""
    adjusted = None if ranking.adjusted is None else np.where(absent, -1e9, ranking.adjusted)
    return replace(ranking, scores=np.where(absent, -1e9, ranking.scores), adjusted=adjusted)


def outcomes(gallery: Gallery, probe: Shot, methods: Sequence[str]) -> list[tuple[bool, bool, bool]]:
    """By method: whether the right person is first, is also `same`, and whether another is when she is absent."""
    search, found = Search(gallery, (named_subject(probe, load_finder()),)), []
    is_own = np.array([entry.person == probe.person for entry in gallery.entries])
    for method in methods:
        try:
            search = search.ranked_by(method, quiet)
        except NoFaceError:
            return [(False, False, False)] * len(methods)
        ranking = search.rankings[method]
        (best,), (stranger,) = ranking.matches(1), without(ranking, is_own).matches(1)
        is_right = best.person == probe.person
        found.append((is_right, is_right and best.verdict == "same", stranger.verdict == "same"))
    return found


def main(data: Path) -> None:
    cfp = [shot for shot in public_sets.cfp_split(public_sets.cfp(data / "cfp"))[2] if shot.yaw == 0]
    in_cfp = public_sets.cfp_names_in_lfw(data).values()
    pairs = {a.person: (a, b) for a, b in lfw_pairs(data) if a.person == b.person and a.person not in in_cfp}
    lfw, enrolled = list(pairs.values())[:_PEOPLE], [shot for shot in cfp if shot.series == 1]
    sets = {
        f"CFP's {len(enrolled)} test people, among {_PEOPLE - len(enrolled)} of LFW": (
            enrolled + [first for first, _ in lfw[: _PEOPLE - len(enrolled)]],
            [shot for shot in cfp if 1 < shot.series <= 1 + _CFP_PROBES],
        ),
        f"{len(lfw)} of LFW's development test people": ([first for first, _ in lfw], [second for _, second in lfw]),
    }
    print("| People | Method | Ranks first | And is `same` | Absent, and another is `same` |\n|---|---|---|---|---|")
    for title, (shots, probes) in sets.items():
        entries = tuple(Entry(str(shot.path), shot.path, shot.person) for shot in shots)
        gallery = prepare_gallery(DataSet(data, "", entries), "photos", quiet)
        methods, names = (
            story_methods(gallery.model, chosen_method(gallery.model, None)),
            np.array([s.person for s in probes]),
        )
        table = np.array([outcomes(gallery, probe, methods) for probe in probes]).transpose(1, 2, 0)
        for method, columns in zip(methods, table, strict=True):
            rates = (with_interval(share(column, People.of(names, names), 0)) for column in columns)
            print("", title, METHOD_NAMES[method], *rates, "", sep=" | ", flush=True)


if __name__ == "__main__":
    typer.run(main)
