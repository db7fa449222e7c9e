"""Deletion curves: hide what a map ranks highest in the probe's own pixels, and score the photo again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import cv2
import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints, Pixels
from faceviz.engine.faces.crops import cut_crops
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.base import CroppedFace, ExplainedScore, scores_by_label
from faceviz.engine.methods.free_parts.patches import patch_features
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import LABELS, METHOD_NAMES, METHODS
from faceviz.engine.model import Model
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.workflows.checks.findings import Estimate, Finding, mean_over_people, turn_list, turn_name
from faceviz.workflows.checks.sample import Sample
from faceviz.workflows.pair.compare import align_for, compare_aligned
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import Subject

FRACTIONS = (0.05, 0.1, 0.2, 0.4)
ORDERS = {"highest": "Highest", "borrowed": "Another pair's", "random": "At random", "lowest": "Lowest"}

# The blur's σ, in face sizes (eyes to mouth). It keeps the skin's tone and wipes out an eye.
_BLUR = 0.25
_BLUR_PIXELS = 4.0

# A photo's grey pixels, followed by its colour pixels if any method uses colour.
Picture: TypeAlias = Sequence[Pixels]


@dataclass(frozen=True, eq=False)
class ProbeMap:
    """A probe's map `cells` (rows, columns) and its scorer. `to_cells` (2, 3) maps photo pixels to cell indices."""

    cells: Floats
    to_cells: Floats
    score: Callable[[Picture], float]

    def hiding(self, chosen: Bools, picture: Picture, fill: Picture) -> Picture:
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
        mask = cv2.warpAffine(chosen.astype(np.uint8), self.to_cells, picture[0].shape[::-1], flags=flags)
        return [np.asarray(cv2.copyTo(blur, mask, image.copy())) for image, blur in zip(picture, fill, strict=True)]


@dataclass(frozen=True)
class DeletionRow:
    """The fall in score for each order of hiding. `margins` are the fall for "highest" minus each other order's.

    A `turn` or a `fraction` of None is the mean over all.
    """

    method: str
    turn: float | None
    fraction: float | None
    pairs: int
    falls: Mapping[str, Estimate]
    margins: Mapping[str, Estimate]


def check_deletion(sample: Sample, progress: Progress) -> Finding[DeletionRow]:
    maps = sample.measured(_cells, stage(progress, "Drawing the maps", 0.0, 0.2))
    seeds = [(sample.seed, place) for place in range(len(maps))]
    falls = sample.measured(_falls, stage(progress, "Hiding regions", 0.2, 1.0), _borrowed(sample, maps), seeds)
    by_method = {method: np.array([each[method] for each in falls]) for method in falls[0]}
    return deletion_finding(by_method, sample.people, sample.turns, sample.seed)


def probe_maps(comparison: Comparison, face: Face) -> dict[str, ProbeMap]:
    """The probe's maps by method. `face` is the probe's, in the pixels that will be hidden."""
    worlds, grid = comparison.model.worlds, comparison.grid
    crop = worlds.recipe.crop

    def wiam(picture: Picture) -> float:
        features = patch_features(crop.cut(picture[0], face), worlds.recipe.patches)
        return float(RULES["wiam"].score(worlds.evidence(comparison.client, features, comparison.probe_pose)))

    def own_map(explained: ExplainedScore) -> ProbeMap:
        method, trained, canvas = explained.method, explained.trained, explained.canvas

        def score(picture: Picture) -> float:
            crops = cut_crops(method.crops_of(trained), picture[0], face, *picture[1:])
            probe = method.describe(trained, CroppedFace(crops, face))
            return scores_by_label(method, trained, explained.galleries, probe)[method.key]

        cells = explained.explanation().by_region[-1]
        cell_size = np.divide((canvas.width, canvas.height), cells.shape[::-1])
        return ProbeMap(cells, _to_cells(canvas.transform(face), canvas.border, cell_size), score)

    to_patches = _to_cells(crop.transform(face), grid.margin, np.full(2, grid.stride))
    shares = ProbeMap(comparison.shares("wiam").reshape(grid.shape), to_patches, wiam)
    return {"wiam": shares} | {key: own_map(each) for key, each in comparison.explained.items()}


def blurred(image: Pixels, face: Face) -> Pixels:
    """The blurred photo. It is shrunk first, since in a large photo the kernel would be hundreds of pixels wide."""
    scale = min(_BLUR_PIXELS / (_BLUR * face.size), 1.0)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), scale * _BLUR * face.size), image.shape[1::-1]))


def score_falls(
    shown: ProbeMap, borrowed: Floats, picture: Picture, fill: Picture, random: np.random.Generator
) -> Floats:
    """How far the score falls (ORDERS, FRACTIONS). Every order hides the same number of cells."""
    highest, whole = _ranks(shown.cells, random), shown.score(picture)
    # Sliding the map, rather than scattering its cells, keeps the hidden regions' size and edge length.
    slid = np.roll(highest, random.integers(highest.shape).tolist(), axis=(0, 1))
    ranks = highest, _ranks(borrowed, random), slid, highest.size - 1 - highest
    counts = [max(round(fraction * highest.size), 1) for fraction in FRACTIONS]
    return whole - np.array([[shown.score(shown.hiding(each < n, picture, fill)) for n in counts] for each in ranks])


def deletion_finding(falls: Mapping[str, Floats], people: Ints, turns: Floats, seed: int) -> Finding[DeletionRow]:
    """The check's finding, from each method's falls (pairs, ORDERS, FRACTIONS)."""

    def row(method: str, turn: float | None, fraction: float | None) -> DeletionRow:
        chosen = np.full(len(turns), True) if turn is None else turns == turn
        curves = falls[method][chosen]
        values = curves.mean(axis=2) if fraction is None else curves[..., FRACTIONS.index(fraction)]
        by_order, whose = dict(zip(ORDERS, values.T, strict=True)), people[chosen]
        margins = {order: by_order["highest"] - each for order, each in by_order.items() if order != "highest"}
        estimates = ({key: mean_over_people(v, whose, seed) for key, v in each.items()} for each in (by_order, margins))
        return DeletionRow(method, turn, fraction, len(values), *estimates)

    cases: list[tuple[float | None, float | None]] = [(None, fraction) for fraction in (*FRACTIONS, None)]
    cases += [(turn, None) for turn in np.unique(turns).tolist()]
    rows = tuple(row(method, *case) for method in falls for case in cases)
    return Finding(
        rows,
        "The fall in a genuine pair's score, in the method's own units, when that much of its map is hidden.",
        (("Map", "Yaw", "Hidden", *ORDERS.values(), "Highest − random"), *map(_table_row, rows)),
        tuple(" ".join(_conclusion([each for each in rows if each.method == method])) for method in falls),
    )


def _to_cells(to_crop: Floats, margin: float, cell_size: Floats) -> Floats:
    transform = to_crop / cell_size[:, None]
    transform[:, 2] += (0.5 - margin) / cell_size - 0.5
    return transform


def _ranks(cells: Floats, random: np.random.Generator) -> Ints:
    """The cells' ranks, from 0 for the highest. Ties fall at random, so that they do not favour the top rows."""
    return np.lexsort((random.random(cells.size), -cells.ravel())).argsort().reshape(cells.shape)


def _maps(model: Model, gallery: Subject, probe: Subject) -> tuple[dict[str, ProbeMap], Face]:
    comparison = compare_aligned(model.without_other_presets, [align_for(model, gallery)], align_for(model, probe))
    face = probe.photo.to_reduced(comparison.probe.face)
    return probe_maps(comparison, face), face


def _cells(model: Model, gallery: Subject, probe: Subject) -> dict[str, Floats]:
    return {method: shown.cells for method, shown in _maps(model, gallery, probe)[0].items()}


def _borrowed(sample: Sample, maps: Sequence[dict[str, Floats]]) -> list[dict[str, Floats]]:
    """For each pair, another person's maps at the nearest yaw: a baseline that knows faces, but not this pair."""
    people, yaws = sample.people, np.array([pair.yaw for pair in sample.pairs])
    later = np.arange(len(maps))
    return [
        maps[np.lexsort(((later - place) % len(maps), np.abs(yaws - pair.yaw), people == pair.person))[0]]
        for place, pair in enumerate(sample.pairs)
    ]


def _falls(
    model: Model, gallery: Subject, probe: Subject, borrowed: Mapping[str, Floats], seed: tuple[int, int]
) -> dict[str, Floats]:
    (maps, face), random = _maps(model, gallery, probe), np.random.default_rng(seed)
    picture = [probe.photo.grey, *[probe.photo.pixels] * any(kind.colour for kind in model.crop_kinds)]
    fill = [blurred(image, face) for image in picture]
    return {method: score_falls(shown, borrowed[method], picture, fill, random) for method, shown in maps.items()}


def _digits(row: DeletionRow) -> int:
    return METHODS[LABELS[row.method].method].decimals


def _table_row(row: DeletionRow) -> tuple[str, ...]:
    falls = (replace(fall, low=None, high=None).text(_digits(row)) for fall in row.falls.values())
    hidden = "mean" if row.fraction is None else f"{row.fraction:.0%}"
    return METHOD_NAMES[row.method], turn_name(row.turn), hidden, *falls, row.margins["random"].text(_digits(row))


def _conclusion(rows: Sequence[DeletionRow]) -> Iterator[str]:
    overall, *by_turn = (row for row in rows if row.fraction is None)
    name, margins, digits = METHOD_NAMES[overall.method], overall.margins, _digits(overall)
    margin = margins["random"].text(digits)
    if not margins["random"].is_positive:
        how = "lowers the score less" if margins["random"].is_negative else "does not clearly lower the score more"
        yield f"The {name} map fails: hiding its highest regions {how} than hiding at random."
        yield f"The margin is {margin}."
        return
    yield f"The {name} map passes: hiding its highest regions lowers the score by {margin} more than hiding at random."
    borrowed = margins["borrowed"].text(digits)
    if margins["borrowed"].is_positive:
        yield f"It beats another pair's map by {borrowed}, so it is about this pair."
    else:
        yield f"But its margin over another pair's map is {borrowed}: it may show only what matters in any face."
    if not margins["lowest"].is_positive:
        yield "But its lowest regions do not clearly matter less than its highest."
    if weak := [row.turn for row in by_turn if (low := row.margins["random"].low) is not None and low <= 0]:
        yield f"Taken alone, the pairs at {turn_list(weak)} do not show that it beats chance."
    if rising := [row.turn for row in by_turn if row.falls["highest"].is_negative]:
        yield f"At {turn_list(rising)}, hiding even its highest regions raises the score."
