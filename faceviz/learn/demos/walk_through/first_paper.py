"""From two faces to GM, AM and WIAM, with the same patches in every picture."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.gm_to_wiam import Steps
from faceviz.engine.methods.free_parts.posterior_and_delta import log_posterior
from faceviz.figures.charts.chart import Area, Axis, Boxes, Chart, Image, Layer, Line, Tiles, ellipse, rectangle
from faceviz.figures.pair import patch_maps
from faceviz.figures.pair.patch_views import patch_outlines
from faceviz.figures.theme import LIGHT
from faceviz.learn.demo import Number, Outcome, Slider, Value, span
from faceviz.learn.demos.free_parts.overlap import GALLERY_COLOUR, PROBE_COLOUR, SHARED_COLOUR
from faceviz.learn.demos.parts.patch_plane import ACROSS, SHOWN_COEFFICIENTS, UP
from faceviz.learn.demos.walk_through.pictures import bare_face, face, piles, side_of, stranger, tiles_of, walk_demo
from faceviz.learn.pictures import Column, Grip, Handle, Picture, Row
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.inspection import kin_in_gallery
from faceviz.workflows.wording import degrees, number

_SIDES = ("gallery", "probe")
_MARK = "#FFD23F"
# In the plane's units.
_IN_CLOUD, _ENLARGED = 1.7, 7.0
_RINGS = 4
_LEAST_VOTE_SHOWN = 1e-6
_VOTES = Axis(-0.02, 1.02, "each patch's vote P", [(0, "0: against"), (0.5, "½"), (1, "for: 1")])
_ONE_POSE_BEYOND, _POSE_REACH = -math.log(story.DISCOUNTED_BELOW), 9.0


def _cut(comparison: Comparison, cut: float) -> Outcome:
    """The faces are cut up from the chin upwards. Each patch is shrunk to its cell, or they would hide each other."""
    grid, charts = comparison.grid, []
    whole_rows = round(grid.rows * (1 - cut / 100))
    edge = round(grid.margin + whole_rows * grid.stride) * bool(whole_rows) if cut else len(comparison.probe.crop)
    left, right = round(grid.margin), round(grid.margin + grid.columns * grid.stride)
    for role in _SIDES:
        tiles, uncut = (
            tiles_of(comparison, role),
            patch_maps.display_grey(side_of(comparison, role).crop)[:edge, left:right],
        )
        sizes = np.where(np.arange(grid.count) >= whole_rows * grid.columns, 0.9 * tiles.sizes, 0)
        above = [Image(uncut, (left, 0, right, edge))] if edge else []
        charts.append(bare_face(comparison, role, replace(tiles, sizes=sizes), *above))
    return Outcome({"patches": grid.count}, Row(charts), warnings=comparison.warnings[:2])


def _picked(comparison: Comparison, across: float, down: float) -> tuple[int, list[Layer]]:
    """The probe's patch under the knob, and the layers that mark it."""
    (height, width), grid = comparison.probe.crop.shape, comparison.grid
    cell = (np.array([down * height, across * width]) / 100 - grid.margin) // grid.stride
    patch = int(np.ravel_multi_index(tuple(cell.astype(int)), grid.shape, mode="clip"))
    knob = Handle(Grip("across", scale=width / 100), Grip("down", scale=height / 100), _MARK)
    return patch, [Line.through(patch_outlines(grid, [patch]), _MARK, halo=True), knob]


def _in_the_plane(comparison: Comparison, role: str) -> Tiles:
    ends = np.array([(ACROSS.low, UP.low), (ACROSS.high, UP.high)]) + np.array([[1], [-1]])
    places = np.clip(side_of(comparison, role).features[:, SHOWN_COEFFICIENTS], *ends)
    return replace(tiles_of(comparison, role), places=places, sizes=np.full(len(places), _IN_CLOUD))


def _beside_the_faces(faces: Sequence[Chart], title: str, layers: Sequence[Layer]) -> Picture:
    y = replace(UP, label="which half is lighter", ticks=[(-15, "lower"), (15, "upper")])
    return Row([Column(faces), Chart(title, ACROSS, y, layers, to_scale=True)], [1, 3.4])


def _cloud(comparison: Comparison, across: float, down: float) -> Outcome:
    (patch, marks), tiles = _picked(comparison, across, down), _in_the_plane(comparison, "probe")
    left, top = tiles.places[patch] + np.array([-0.5, 0.5]) * _ENLARGED
    picked = Image(tiles.pixels[patch], (left, top, left + _ENLARGED, top - _ENLARGED))
    frame = Line(*rectangle(left, top, _ENLARGED, -_ENLARGED), _MARK, halo=True)
    faces = face(comparison, "gallery"), face(comparison, "probe", *marks, is_home=False)
    picture = _beside_the_faces(faces, "The probe's patches, as a cloud", [tiles, picked, frame])
    return Outcome({"coefficients": comparison.probe.features.shape[1]}, picture)


def _world(comparison: Comparison, bend: float) -> Outcome:
    client, rows = comparison.client.mixture, comparison.gallery.features
    world = comparison.model.worlds.by_pose[comparison.client.pose]
    parts = ((getattr(world, name), getattr(client, name)) for name in ("weights", "means", "variances"))
    bent = Mixture(*(start + bend / 100 * (end - start) for start, end in parts))
    # Of the components that the gallery uses most, a few that lie far apart in the plane.
    used = np.argsort(-world.responsibilities(rows).sum(axis=0))[: 4 * _RINGS]
    centres, busiest = world.means[:, SHOWN_COEFFICIENTS] @ (1, 1j), [used[0]]
    while len(busiest) < min(_RINGS, len(used)):
        busiest.append(max(used, key=lambda each: np.abs(centres[busiest] - centres[each]).min()))

    def rings(mixture: Mixture) -> Floats:
        means, variances = (each[busiest][:, SHOWN_COEFFICIENTS] for each in (mixture.means, mixture.variances))
        drawn = (np.array(ellipse(mean, np.diag(each), 1)) for mean, each in zip(means, variances, strict=True))
        return np.vstack([np.vstack([ring.T, [np.nan] * 2]) for ring in drawn])

    layers = [
        replace(_in_the_plane(comparison, "gallery"), opacity=0.6),
        Line.through(rings(world), "text", label=f"world model: {len(busiest)} of its blobs", width=1.5, dashed=True),
        Line.through(rings(bent), "same", label="client model", width=3),
    ]
    faces = face(comparison, "gallery", is_home=False), face(comparison, "probe")
    gain = math.exp(np.mean(bent.log_density(rows) - world.log_density(rows)))
    numbers = {"components": len(world.weights), "gain": gain}
    return Outcome(numbers, _beside_the_faces(faces, "The gallery's patches", layers))


def _votes(comparison: Comparison, across: float, down: float) -> Outcome:
    (patch, marks), votes = _picked(comparison, across, down), comparison.evidence.posterior
    gallery = face(comparison, "gallery", cells=patch_maps.kin_map(kin_in_gallery(comparison, patch)))
    key = Boxes((), (), (), (), "same", "votes for"), Boxes((), (), (), (), "different", "votes against")
    probe = face(comparison, "probe", *marks, *key, cells=patch_maps.posterior_map(comparison))
    gallery = replace(gallery, layers=[*gallery.layers, Boxes((), (), (), (), "#00C8D7", "like the marked patch")])
    counted = votes[comparison.used]
    numbers = {"vote": float(votes[patch]), "in_favour": int((counted > 0.5).sum()), "patches": len(counted)}
    return Outcome(numbers, Row([gallery, probe]))


def _without_the_worst(comparison: Comparison, count: float) -> Bools:
    worst_first = np.argsort(np.where(comparison.used, comparison.evidence.log_odds, np.inf))
    return comparison.used & ~comparison.grid.mask(worst_first[: min(int(count), comparison.used.sum() - 1)].tolist())


def _voting_piles(
    comparison: Comparison, scores: dict[str, float], scales: Floats, role: str = "probe", height: float = 0.58
) -> Chart:
    tiles = tiles_of(comparison, role, patch_maps.posterior_map(comparison))
    means = {key: (math.exp(score), _label(key, score)) for key, score in scores.items()}
    return piles(tiles, comparison.evidence.posterior, scales, means, _VOTES, height)


def _label(rule: str, score: float) -> str:
    return f"{rule.upper()}: vote {math.exp(score):.3f}, score {number(score)}"


def _multiplied(comparison: Comparison, left_out: float) -> Outcome:
    used, logs = _without_the_worst(comparison, left_out), log_posterior(comparison.evidence.log_odds)
    gm, worst = Steps.of(comparison.evidence, used).gm, float(logs[used].min())
    decades = int(np.clip(np.ceil(-logs.min() / math.log(10)), 2, -math.log10(_LEAST_VOTE_SHOWN)))
    floor = -decades * math.log(10)
    ticks = [(1 - power / decades, f"{10.0**-power:.{power}f}") for power in range(0, decades + 1, 1 + (decades > 4))]
    x = Axis(-0.02, 1.02, "each patch's vote P, on a logarithmic scale", ticks)
    tiles = tiles_of(comparison, "probe", patch_maps.posterior_map(comparison))
    means = {"gm": (max(1 - gm / floor, 0), _label("gm", gm))}
    numbers: dict[str, Value] = {"gm": gm, "gm_vote": math.exp(gm), "worst_counts_as": worst / math.log(0.5)}
    numbers["worst_tenth"] = 100 * float(
        np.sort(logs[used])[: -(-used.sum() // 10)].sum() / min(logs[used].sum(), -1e-12)
    )
    numbers["worst"] = f"{math.exp(worst):.2g}" if worst > math.log(1e-4) else "under 0.0001"
    return Outcome(numbers, piles(tiles, np.clip(1 - logs / floor, 0, 1), used * 1.0, means, x, 0.58))


def _averaged(comparison: Comparison, left_out: float) -> Outcome:
    used = _without_the_worst(comparison, left_out)
    gm, am, _ = Steps.of(comparison.evidence, used).scores.round(3)
    numbers = {"gm": gm, "am": am, "am_vote": math.exp(am), "averaging": am - gm}
    return Outcome(numbers, _voting_piles(comparison, {"gm": gm, "am": am}, used * 1.0))


def _overlap(comparison: Comparison, turn: float) -> Outcome:
    worlds, gallery_pose = comparison.model.worlds, comparison.client.pose
    probe_pose = worlds.nearest_pose(comparison.probe.face.yaw + turn) if turn else comparison.probe_pose
    palette = [LIGHT.colour(name) for name in (GALLERY_COLOUR, SHARED_COLOUR, PROBE_COLOUR)]
    colours = np.array([[*bytes.fromhex(colour[1:])] for colour in palette], np.uint8)
    colours[1] = 255 - (255 - colours[1]) // 3  # Most patches are of this class, and it would drown the others.
    faces, counts, x = [], {}, np.linspace(-_POSE_REACH, _POSE_REACH, 73)
    layers: list[Layer] = [Boxes(-_ONE_POSE_BEYOND, _ONE_POSE_BEYOND, 0, 1.05, SHARED_COLOUR, opacity=0.25)]
    for role, sign, colour in (("gallery", -1, GALLERY_COLOUR), ("probe", 1, PROBE_COLOUR)):
        rows = side_of(comparison, role).features
        leaning = worlds.by_pose[probe_pose].log_density(rows) - worlds.by_pose[gallery_pose].log_density(rows)
        is_alone = sign * leaning > _ONE_POSE_BEYOND
        counts[role] = int(np.count_nonzero(is_alone & (comparison.used | (role == "gallery"))))
        classes = replace(patch_maps.delta_map(comparison), levels=0.5 + sign * is_alone / 2, colours=colours)
        key = (
            Boxes((), (), (), (), f"#{bytes(colours[1]).hex()}", "both poses"),
            Boxes((), (), (), (), colour, f"{role} only"),
        )
        faces.append(face(comparison, role, *key, cells=classes))
        heights = np.exp(-2 * (x[:, None] - np.clip(leaning, x[0], x[-1])) ** 2).sum(axis=1)
        layers.append(Area(x, 0, heights / heights.max(), colour, opacity=0.55))
    ticks = [(-6.0, "only the gallery's pose"), (0.0, "both"), (6.0, "only the probe's pose")]
    overlap = Chart(
        "", Axis(x[0], x[-1], "how many patches of each face are likely in", ticks), Axis(0, 1.05, ticks=()), layers
    )
    classes_found = (
        f"Here {counts['probe']} of the probe's patches (orange) and {counts['gallery']} of the gallery's (blue) "
        f"are likely only in their own pose, and the rest (green) in both of the nearest worlds, "
        f"{degrees(gallery_pose)} and {degrees(probe_pose)}."
    )
    if probe_pose == gallery_pose:
        classes_found = (
            f"Here both photos use the world model for {degrees(probe_pose)}, so the overlap is complete, and every "
            "patch could occur in both (green)."
        )
    numbers = {"gallery_only": counts["gallery"], "probe_only": counts["probe"], "classes": classes_found}
    return Outcome(numbers, Column([Row(faces), overlap], [3.4, 1]))  # type: ignore[arg-type]


def _weighted(comparison: Comparison, strength: float) -> Outcome:
    evidence, used = comparison.evidence, comparison.used
    evidence = replace(evidence, log_world_probe=evidence.log_world_gallery - strength / 100 * evidence.log_delta)
    gm, am, wiam = Steps.of(evidence, used).scores.round(3)
    weights = np.exp(evidence.log_delta[used] - evidence.log_delta[used].max(), dtype=float)
    shift, votes = weights / weights.sum() - 1 / len(weights), evidence.posterior[used]
    if (moved := float(shift[shift > 0].sum())) > 1e-9:
        losing, gaining = (np.average(votes[side], weights=shift[side]) for side in (shift < 0, shift > 0))
        change = (
            f"Here δ moves {wording.rough_percent(moved)} of the weight from patches that vote {losing:.2f} on average "
            f"to patches that vote {gaining:.2f}, so the score {story.moves(wiam - am)}, from {number(am)} to "
            f"{number(wiam)}."
        )
    else:
        why = "The two poses are the same" if comparison.poses_are_equal else "δ is switched off"
        change = f"{why}, so every patch keeps its full weight, and WIAM equals AM: {number(wiam)}."
    chart = _voting_piles(comparison, {"gm": gm, "am": am, "wiam": wiam}, np.sqrt(evidence.delta * used))
    return Outcome({"am": am, "wiam": wiam, "change": change}, replace(chart, title="A patch's area is its weight δ"))


def _beside_a_stranger(comparison: Comparison, who: float) -> Outcome:
    (other, credit), rows = stranger(comparison, int(who)), []
    courses = [each.steps.scores.round(3) for each in (comparison, other)]
    for role, each, scores in zip(("probe", "stranger"), (comparison, other), courses, strict=True):
        scales = np.sqrt(each.evidence.delta * each.used)
        chart = _voting_piles(each, dict(zip(story.STORY_RULES, scores, strict=True)), scales, role, 0.34)
        rows.append(Row([face(each, role, is_home=False), replace(chart, x=replace(_VOTES, label=""))], [1, 3.8]))
    (averaging, weighting), (other_averaging, other_weighting) = np.diff(courses)
    steps = (
        f"Averaging {story.adds(averaging)} for this probe and {story.adds(other_averaging)} for a stranger; "
        f"δ {story.adds(weighting)} for this probe and {story.adds(other_weighting)} for the stranger."
    )
    gm, wiam = (wording.standing(comparison.scores[key]) for key in story.ENDS)
    standing = f": GM puts this pair {gm}, and WIAM {wiam}." if gm and wiam else ", under the same rule."
    numbers = {"steps": steps, "standing": f"A score means something only beside strangers' scores{standing}"}
    return Outcome(numbers, Column(rows), credit)


_KNOB = (
    Slider("across", "Across the face", span(0, 100), 40, "%", on_picture=True),
    Slider("down", "Down the face", span(0, 100), 32, "%", on_picture=True),
)
_LEFT_OUT = Slider("left_out", "Worst patches left out", span(0, 50), 0, steps=True)
_PATCHES = Number("patches", "how many patches count", 0)
_GM, _AM, _WIAM = (Number(key, f"{key.upper()}'s score, before any T-norm", 3) for key in story.STORY_RULES)

DEMOS = [
    walk_demo(
        "patches",
        "Both faces, cut into patches.",
        [Slider("cut", "Cut", span(0, 100, 4), 48, "%", steps=True)],
        [_PATCHES],
        _cut,
    ),
    walk_demo(
        "cloud",
        "The probe's patches, placed by two of their DCT coefficients.",
        _KNOB,
        [Number("coefficients", "the DCT coefficients kept of a patch", 0)],
        _cloud,
    ),
    walk_demo(
        "world",
        "The world model under the gallery's patches, bending into the client's.",
        [Slider("bend", "Bent", span(0, 100, 5), 100, "%", steps=True)],
        [Number("components", "the mixture's components", 0), Number("gain", "a typical patch's gain in density", 1)],
        _world,
    ),
    walk_demo(
        "votes",
        "Each probe patch's posterior, and where one's evidence comes from.",
        _KNOB,
        [Number("vote", "the marked patch's posterior"), Number("in_favour", "the patches over 0.5", 0), _PATCHES],
        _votes,
    ),
    walk_demo(
        "gm",
        "The votes on a logarithmic scale, where they balance at GM.",
        [_LEFT_OUT],
        [
            _GM,
            Number("gm_vote", "the votes' geometric mean", 3),
            Number("worst", "the lowest vote", None),
            Number("worst_tenth", "the worst tenth's share of the score", 0, "%"),
            Number("worst_counts_as", "how many votes of 0.5 cost as much", 0),
        ],
        _multiplied,
    ),
    walk_demo(
        "am",
        "The votes on a plain scale, where they balance at AM.",
        [_LEFT_OUT],
        [_GM, _AM, Number("am_vote", "the votes' mean", 3), Number("averaging", "AM − GM", 3)],
        _averaged,
    ),
    walk_demo(
        "overlap",
        "The patches of both poses, of the gallery's only, and of the probe's only.",
        [Slider("turn", "Pretend that the probe turns further, by", span(-90, 90, 15), 0, "°")],
        [
            *(Number(f"{role}_only", f"the patches of the {role}'s pose alone", 0) for role in _SIDES),
            Number("classes", "a sentence on those counts", None),
        ],
        _overlap,
    ),
    walk_demo(
        "wiam",
        "The votes, each as large as its weight δ.",
        [Slider("strength", "Strength of δ", span(0, 100, 5), 100, "%", steps=True)],
        [_AM, _WIAM, Number("change", "a sentence on what δ does", None)],
        _weighted,
    ),
    walk_demo(
        "stranger",
        "The probe's votes and three means, above a stranger's.",
        [Slider("who", "Stranger", span(1, 5), 1)],
        [Number("steps", "a sentence on both steps", None), Number("standing", "one on the scores' standing", None)],
        _beside_a_stranger,
    ),
]
