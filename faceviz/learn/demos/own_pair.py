"""The two demos that show a teacher's own pair, as Compare and Joint Bayesian do."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.faces.crops import LARGEST_CROP
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.registry import METHOD_NAMES, mapped_methods, presets
from faceviz.errors import InputError
from faceviz.figures.charts.chart import Chart, Line, photo
from faceviz.figures.pair import patch_maps, region_maps, waterfall
from faceviz.figures.pair.hatching import crop_hatching
from faceviz.figures.pair.patch_views import patch_outlines
from faceviz.figures.pair.score_curves import Pin
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.learn.demo import Choice, Control, Demo, Number, Outcome, Setting, Slider, Value
from faceviz.learn.demos import own_panels
from faceviz.learn.pictures import Column, FaceMap, Picture, Row, Strips, Table
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.compare import choose_model, compare_with
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.inspection import kin_in_gallery, nearest_in_gallery
from faceviz.workflows.pair.subjects import AlignedFace, Subject

_MAPS = {"all": "All three", "posterior": "P", "delta": "δ", "change": "What δ changes"}
_MAPS |= {"averaging": "Averaging", "share": "Share"}
_TERMS = ("gallery", "probe", "cross", "constant")
_SIDES = ("probe", "against", "gallery")
ZOOM = ("zoom_left", "zoom_top", "zoom_width", "zoom_height")
# A pin of −1 is none, and a zoom of no width shows the whole face.
_FOCUS: Sequence[Control] = (
    Slider("pin", "The pinned patch, or −1", range(-1, 20_000), -1),
    Choice("pinned_on", "Whose patch it is", {side: side for side in _SIDES}),
    *(Slider(name, f"The zoom's {name[5:]}, in the crop's pixels", range(LARGEST_CROP + 1), 0) for name in ZOOM),
)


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
            Choice("panel", "What stands beside the maps", {key: key for key in ("scores", *own_panels.OF_COMPARE)}),
            *_FOCUS,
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
            Choice("tab", "The tab of Details", {key: key for key in ("none", *own_panels.OF_JOINT_BAYES)}),
            Slider("component", "The component, from 1, or 0 for the most telling", range(20_000), 0),
            Slider("descriptor", "Whose model the tab shows, from 0", range(100), 0),
            *_FOCUS,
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


def _compare(
    pair: OwnPair | None, _: Setting, map: str, preset: str, rule: str, scale: str, panel: str, **focus: Any
) -> Outcome:
    assert pair
    rows = _compared(pair, preset)
    first, watched = rows[0], rows[-1 if focus["pinned_on"] == "against" else 0]
    pin, rule = _pin(focus, first.grid), rule if rule in watched.scores else "wiam"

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
        whole = FaceMap(title, each.probe.crop, each.grid, made, each.probe.rendered, each is rows[-1], each.used)
        return _in_focus(whole, focus, pin if each is watched else None)

    others = ("penalty", "averaging") if all(each.poses_are_equal for each in rows) else ("delta", "change")
    keys = ("posterior", *others) if map == "all" else (map,)
    gallery: Picture = face("Gallery", first.gallery)
    if pin is not None:
        kin, nearest = patch_maps.kin_map(kin_in_gallery(watched, pin)), nearest_in_gallery(watched, pin)
        marks = [Line.through(patch_outlines(first.grid, nearest), "#FFFFFF", width=1.4, halo=True)]
        gallery = FaceMap("Gallery", first.gallery.crop, first.grid, kin, first.gallery.rendered, False, marks=marks)
    scores, maps = _scores(rows), [Row([face_map(k, each) for k in keys]) for each in rows]
    picture: Picture
    if panel != "scores":
        beside = own_panels.OF_COMPARE[panel](rows, watched, pin, rule)
        if pair.against and panel != "patch":
            picture = Row([Column(maps, [1, 1.17]), Column([beside, scores], [3, 2])], [len(keys), 2])
        else:
            shown = maps[rows.index(watched)]
            picture = Column([Row([gallery, shown], [1, len(keys)]), beside], [3, 2])
    elif pair.against and map == "all":
        picture = Row([Column([gallery, scores]), Column(maps, [1, 1.17])], [1.25, 3])
    elif pair.against:
        both = [face_map(map, each) for each in rows]
        picture = Row([Column([gallery, scores]), *(replace(each, legend=True) for each in both)])
    elif map == "all":
        picture = Row([Column([gallery, face("Probe", first.probe)]), Column([*maps, scores], [1.75, 1])], [1, 3.6])
    else:
        picture = Row([Column([gallery, face("Probe", first.probe)]), *maps, scores], [1, 2, 1.7])
    numbers: dict[str, Value] = {key: first.scores[key].score for key in story.STORY_RULES}
    numbers["verdict"] = wording.verdict_label(first.scores["wiam"])
    warnings = dict.fromkeys(warning for each in rows for warning in each.warnings)
    return Outcome(numbers, picture, pair.credit, warnings=tuple(warnings))


def _pin(focus: Mapping[str, Any], grid: PatchGrid) -> int | None:
    if focus["pin"] >= grid.count:
        raise InputError(
            f"pin = {focus['pin']}: this face has {grid.count} patches. Pin one from 0 to {grid.count - 1}."
        )
    return None if focus["pin"] < 0 else int(focus["pin"])


def _in_focus(whole: FaceMap, focus: Mapping[str, Any], pin: int | None) -> FaceMap:
    """The map as it was zoomed, with the pinned patch outlined."""
    left, top, width, height = (focus[name] for name in ZOOM)
    marks = [] if pin is None else [Line.through(patch_outlines(whole.grid, [pin]), "#FFD23F", width=2, halo=True)]
    return replace(whole, marks=marks, window=(left, top, width, height) if width and height else None)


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


def _joint_bayes(
    pair: OwnPair | None, _: Setting, system: str, variant: str, form: str, term: str, tab: str, **focus: Any
) -> Outcome:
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
    cell, chosen = _pin(focus, grid), int(focus["pinned_on"] != "gallery")
    if cell is not None and explained.kin_means:
        kin = patch_maps.kin_map(explained.kin(chosen, cell))
        maps[1 - chosen] = replace(maps[1 - chosen], title=kin.title, patch_map=kin)
    maps = [_in_focus(each, focus, cell if side == chosen else None) for side, each in enumerate(maps)]
    pin = Pin(method, mark_of(LIGHT, system, [system]))
    terms = waterfall.waterfall_chart(
        waterfall.waterfall(explained, variant, form == "distance"), pin, term * (term != "score")
    )
    terms = waterfall.with_brief_names(terms, wording.method_headline(explained, variant))
    keyed = replace(terms, layers=[*terms.layers, *waterfall.waterfall_key(pin, explained.method.decimals)])
    picture = Column([Row(maps), keyed], [1.25, 1])
    if tab != "none" and isinstance(explained, JointScore):
        view = own_panels.JointView(comparison, explained, variant, focus["component"], focus["descriptor"])
        above = Row([*(replace(each, legend=False) for each in maps), terms], [1, 1, 2])
        picture = Column([above, own_panels.OF_JOINT_BAYES[tab](view)])
    numbers: dict[str, Value] = {key: explained.explanation(variant).terms.get(key, 0.0) for key in _TERMS}
    numbers |= {"score": method.score, "verdict": wording.verdict_label(method)}
    return Outcome(numbers, picture, pair.credit, warnings=comparison.warnings)
