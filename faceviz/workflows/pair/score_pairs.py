"""Scoring a list of pairs. A pair that fails keeps its row."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from faceviz.engine.methods.registry import LABELS, METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.data_sets.pair_lists import SIDES, read_photo_pairs
from faceviz.storage.models.face_finders import load_finder
from faceviz.storage.models.files import files_in_use
from faceviz.storage.outputs import check_outputs
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.tables.records import Record, resolve_path, write_table
from faceviz.workflows.pair.compare import ModelChoice, choose_model, compare_aligned
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import AlignedFace, Subject, align_subject, find_subject

# How many aligned faces are cached, at about 900 kB each.
_FACES_KEPT = 1024


@dataclass
class Outcome:
    """A summary of a scored list. `understood` and `warnings` are about the list, and the rest about its pairs."""

    understood: str
    warnings: list[str]
    scored: int = 0
    warned: int = 0
    errors: list[str] = field(default_factory=list)


class _Added(NamedTuple):
    scores: list[float | None]
    verdict: str | None = None
    error: str | None = None
    warnings: str | None = None
    decided_by: str | None = None
    log10_lr: float | None = None
    withheld: str | None = None


def score_pairs(pairs: Path, output: Path, model: ModelChoice, progress: Progress) -> Outcome:
    table = read_photo_pairs(pairs)
    cells = {row.cells[side] for row in table.rows for side in SIDES}
    check_outputs([output], [pairs, *files_in_use(model), *(resolve_path(pairs.parent, cell) for cell in cells)])
    # A bad model or detector would fail every row, so it fails the command instead.
    trained = choose_model(model, both_rendered=False).trained
    load_finder()

    scorer, outcome = _PairScorer(pairs, model), Outcome(str(table.tally), table.tally.warnings)
    # A network's columns come last, so that every model's other columns are in the same places.
    brought = [key for key in trained if METHODS[key].is_brought]
    methods = [key for key, label in LABELS.items() if not (label.needs_oracle or METHODS[label.method].is_brought)]
    new_columns, usual = [*methods, *_Added._fields[1:], *brought], len(methods)
    methods += brought
    kept = _kept_columns(table.titles, new_columns)

    def added(row: Record) -> _Added:
        try:
            comparison = scorer.compare(row)
        except InputError as error:
            return _Added([None] * len(methods), error=str(error))
        scores = [comparison.scores[key].score if key in comparison.scores else None for key in methods]
        warnings, withheld = " ".join(comparison.warnings), " ".join(comparison.withheld)
        verdict, ratio = comparison.verdict, comparison.log10_lr
        return _Added(scores, verdict, None, warnings, comparison.deciding_method, ratio, withheld)

    def rows() -> Iterator[list[object]]:
        results: dict[int, _Added] = {}
        for number in _working_order(table.rows):
            progress("Scoring pairs", len(results) / len(table.rows))
            results[number] = added(table.rows[number])
        for number, row in enumerate(table.rows):
            result = results[number]
            outcome.errors += [result.error] if result.error else []
            outcome.scored += not result.error
            outcome.warned += bool(result.warnings)
            yield [*(row.cells[name] for name in kept), *result.scores[:usual], *result[1:], *result.scores[usual:]]

    write_table(output, [*kept.values(), *new_columns], rows())
    return outcome


def _kept_columns(columns: Mapping[str, str], new_columns: Sequence[str]) -> dict[str, str]:
    """The input columns to keep, with their output names. An earlier run's results are dropped; clashes renamed."""
    stale = set(columns) & set(new_columns) if {"wiam", "verdict", "error", "warnings"} <= set(columns) else set()
    if "decided_by" not in stale:
        stale -= {"log10_lr", "withheld"}
    kept: dict[str, str] = {}
    for name in dict.fromkeys([*SIDES, *(name for name in columns if name not in stale)]):
        kept[name] = columns[name]
        while (key := kept[name].lower()) in new_columns or (key != name and key in columns):
            kept[name] = f"input_{kept[name]}"
    return kept


def _working_order(rows: Sequence[Record]) -> list[int]:
    """The order in which to score the rows: galleries in batches, and each batch probe by probe. Otherwise a list
    of all pairs among more photos than the cache holds would find a face again for every row."""
    galleries: dict[str, int] = {}
    probes: dict[str, int] = {}
    places = [
        (
            galleries.setdefault(row.cells["gallery"], len(galleries)) // (_FACES_KEPT // 2),
            probes.setdefault(row.cells["probe"], len(probes)),
        )
        for row in rows
    ]
    return sorted(range(len(rows)), key=places.__getitem__)


class _PairScorer:
    """A scorer that remembers aligned faces, since lists name the same photo again and again."""

    def __init__(self, pairs: Path, model: ModelChoice) -> None:
        self._pairs = pairs
        self._model = model
        self._subject = functools.lru_cache(maxsize=2)(self._read_subject)
        self._is_rendered = functools.cache(lambda path: self._subject(path).photo.rendered)
        self._aligned = functools.lru_cache(maxsize=_FACES_KEPT)(self._align)

    def compare(self, row: Record) -> Comparison:
        if row.fault:
            raise InputError(row.fault)
        for side in SIDES:
            if not row.cells[side]:
                raise InputError(f"{self._pairs}: line {row.line} has no {side}. Fill in a photo's path.")
        gallery, probe = (resolve_path(self._pairs.parent, row.cells[side]) for side in SIDES)
        model = choose_model(self._model, self._is_rendered(gallery) and self._is_rendered(probe))
        return compare_aligned(model, [self._aligned(gallery, model)], self._aligned(probe, model))

    def _read_subject(self, path: Path) -> Subject:
        return find_subject(read_photo(path))

    def _align(self, path: Path, model: Model) -> AlignedFace:
        return align_subject(self._subject(path), model)
