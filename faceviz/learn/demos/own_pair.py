"""The two demos that show a teacher's own pair, as Compare and Joint Bayesian do."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.registry import METHOD_NAMES, mapped_methods, presets
from faceviz.errors import InputError
from faceviz.figures.charts.chart import Chart, photo
from faceviz.figures.pair import patch_maps, region_maps, waterfall
from faceviz.figures.pair.hatching import crop_hatching
from faceviz.figures.pair.score_curves import Pin
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Value
from faceviz.learn.pictures import Column, FaceMap, Picture, Row, Strips, Table
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.compare import choose_model, compare_with
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import AlignedFace, Subject

# The controls that only the teacher sets. They are hidden from the student.
FIXED = frozenset({"preset", "rule", "scale", "system", "variant", "form", "term"})

_MAPS = {"all": "All three", "posterior": "P", "delta": "δ", "change": "What δ changes"}
_MAPS |= {"averaging": "Averaging", "share": "Share"}
_TERMS = ("gallery", "probe", "cross", "constant")


@dataclass(frozen=True, eq=False)
class OwnPair:
    """A teacher's pair: all that decides its scores, except the preset. Photos and the model load on demand."""

    galleries: Sequence[Callable[[], Subject]]
    probe: Callable[[], Subject]
    against: Callable[[], Subject] | None
    oracle: Callable[[], Subject] | None
    model: Callable[[], str] | None
    mask: frozenset[int]
    credit: str


def pair_demos(pair: OwnPair | None) -> dict[str, Demo]:
    """The demos by name. Without a pair they can be listed, but not run."""
    rules = {key: METHOD_NAMES[key] for key in ("wiam", *RULES)}
    compare = Demo(
        "compare",
        "Your own gallery: and probe:, as the Compare page shows them.",
        (
            Choice("map", "Map", _MAPS),
            Choice("preset", "The rules' settings", {key: key for key in presets()}),
            Choice("rule", "Whose share is mapped", rules),
            Choice("scale", "The posterior's scale", {"probability": "probability", "log-odds": "log odds"}),
        ),
        (
            *(Number(key, f"{METHOD_NAMES[key]}'s score", 3) for key in story.STORY_RULES),
            Number("verdict", "WIAM's verdict", None),
        ),
        partial(_compare, pair),
    )
    joint = Demo(
        "joint-bayes",
        "Your own gallery: and probe:, as the Joint Bayesian page shows them.",
        (
            Choice("system", "System", {key: METHOD_NAMES[key] for key in mapped_methods()}),
            Choice("variant", "Variant", {"both": VARIANTS["both"], **VARIANTS}),
            Choice("form", "The score's form", {"terms": "terms", "distance": "distance"}),
            Choice("term", "What is mapped", {term: term for term in ("score", *_TERMS[:3])}),
        ),
        (
            Number("score", "the raw score", 1),
            *(Number(term, f"the {term} term", 1) for term in _TERMS),
            Number("verdict", "the verdict", None),
        ),
        partial(_joint_bayes, pair),
    )
    return {demo.name: demo for demo in (compare, joint)}


@functools.lru_cache(maxsize=4)
def _compared(pair: OwnPair, preset: str) -> list[Comparison]:
    """The probe's comparison, and the second probe's if there is one."""
    (gallery, *others), probe = [load() for load in pair.galleries], pair.probe()
    model = choose_model(pair.model() if pair.model else None, gallery.photo.rendered and probe.photo.rendered)
    first = compare_with(model, gallery, probe, pair.oracle() if pair.oracle else None, others, pair.mask, preset)
    return [first, compare_with(model, gallery, pair.against(), None, others, (), preset)] if pair.against else [first]


def _compare(pair: OwnPair | None, _: Setting, map: str, preset: str, rule: str, scale: str) -> Outcome:
    assert pair
    rows = _compared(pair, preset)
    first = rows[0]

    def face(role: str, side: AlignedFace) -> Chart:
        hatching = crop_hatching(side, first.model.worlds.recipe.crop)
        title = f"{role} {wording.degrees(side.face.yaw)}"
        return photo(title, patch_maps.display_grey(side.crop), *hatching, rendered=side.rendered)

    def face_map(key: str, each: Comparison) -> FaceMap:
        made = {
            "posterior": lambda: patch_maps.posterior_map(each, scale == "log-odds"),
            "delta": lambda: patch_maps.delta_map(each),
            "change": lambda: patch_maps.change_map(each),
            "penalty": lambda: patch_maps.share_map(each, "gm"),
            "averaging": lambda: patch_maps.averaging_map(each),
            "share": lambda: patch_maps.share_map(each, rule if rule in each.scores else "wiam"),
        }[key]()
        title = made.title if each is first else story.PROBE_NAMES[1]
        return FaceMap(title, each.probe.crop, each.grid, made, each.probe.rendered, each is rows[-1], each.used)

    others = ("penalty", "averaging") if all(each.poses_are_equal for each in rows) else ("delta", "change")
    keys = ("posterior", *others) if map == "all" else (map,)
    gallery, scores = face("Gallery", first.gallery), _scores(rows)
    photos, maps = (
        Column([gallery, face("Probe", first.probe)]),
        [Row([face_map(k, each) for k in keys]) for each in rows],
    )
    if pair.against and map == "all":
        picture = Row([Column([gallery, scores]), Column(maps, [1, 1.17])], [1.25, 3])
    elif pair.against:
        both = [face_map(map, each) for each in rows]
        picture = Row([Column([gallery, scores]), *(replace(each, legend=True) for each in both)])
    elif map == "all":
        picture = Row([photos, Column([*maps, scores], [1.75, 1])], [1, 3.6])
    else:
        picture = Row([photos, *maps, scores], [1, 2, 1.7])
    numbers: dict[str, Value] = {key: first.scores[key].score for key in story.STORY_RULES}
    numbers["verdict"] = wording.verdict_label(first.scores["wiam"])
    warnings = dict.fromkeys(warning for each in rows for warning in each.warnings)
    return Outcome(numbers, picture, pair.credit, warnings=tuple(warnings))


def _scores(rows: Sequence[Comparison]) -> Picture:
    """GM and WIAM of one probe, or WIAM of two."""
    scores = [(key, rows[0].method_label(key), rows[0].scores[key]) for key in story.ENDS]
    if len(rows) > 1:
        scores = [("wiam", f"{scores[1][1]} {n}:", each.scores["wiam"]) for n, each in enumerate(rows, 1)]
    return scores_picture(scores)


def scores_picture(scores: Sequence[tuple[str, str, MethodScore]]) -> Strips | Table:
    """Strips of scores, given with their keys and names. Without references, a table."""
    if all(score.reference for *_, score in scores):
        return Strips("", scores)
    return Table("", [("Rule", "Score"), *((name, wording.number(score.score)) for _, name, score in scores)])


def _joint_bayes(pair: OwnPair | None, _: Setting, system: str, variant: str, form: str, term: str) -> Outcome:
    assert pair
    comparison = _compared(pair, "")[0]
    if (explained := comparison.explained.get(system)) is None:
        raise InputError(f"{comparison.model.name}: this model has no {METHOD_NAMES[system]} part. Choose another.")
    variant = variant if isinstance(explained, JointScore) else "both"
    method, grid = explained.judged(variant), region_maps.cell_grid(explained)
    sides = (0, comparison.gallery), (-1, comparison.probe)
    maps = [
        FaceMap(
            f"{cells.title} {cells.subtitle}", region_maps.face_picture(explained, face), grid, cells, side.rendered
        )
        for (face, side), cells in zip(sides, region_maps.region_maps(explained, variant, term), strict=True)
    ]
    pin = Pin(method, mark_of(LIGHT, system, [system]))
    terms = waterfall.waterfall_chart(
        waterfall.waterfall(explained, variant, form == "distance"), pin, term * (term != "score")
    )
    names = tuple((at, words.partition("\n")[0]) for at, words in terms.y.ticks or ())
    terms = replace(
        terms,
        title=wording.method_headline(explained, variant),
        y=replace(terms.y, ticks=names),
        layers=[*terms.layers, *waterfall.waterfall_key(pin, explained.method.decimals)],
    )
    numbers: dict[str, Value] = {key: explained.explanation(variant).terms.get(key, 0.0) for key in _TERMS}
    numbers |= {"score": method.score, "verdict": wording.verdict_label(method)}
    return Outcome(numbers, Column([Row(maps), terms], [1.25, 1]), pair.credit, warnings=comparison.warnings)
