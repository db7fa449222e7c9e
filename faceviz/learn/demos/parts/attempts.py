"""A rendered client and a stranger, quick enough to draw again whenever a slider moves."""

import functools
from dataclasses import dataclass, replace

import cv2
import numpy as np

from faceviz.engine.faces.crops import Crops, cut_crops
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.engine.methods.joint_bayes.system import Encoding
from faceviz.engine.methods.registry import METHODS
from faceviz.figures.charts.chart import Chart, photo
from faceviz.figures.pair.patch_maps import PatchMap, delta_map, posterior_map, share_map
from faceviz.learn.demo import Choice, Setting
from faceviz.learn.demos.parts.faces import compare_by_rules, rendered_system
from faceviz.pools.threads import thread_pool
from faceviz.workflows.examples import RENDERED_CREDIT, Example, rendered_subject
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import Subject

KINDS = ("genuine", "impostor")
MAP = Choice("map", "Map", {"posterior": "Posterior", "delta": "δ", "share": "Share"})

# Picked because GM swaps this client and the next person before WIAM does. Other seeds were not picked.
_FIRST_CLIENT = 22
# About the crop's own resolution, so scores are those of a larger picture, in half the time.
_SIZE = 256
_HEAD = np.s_[6:214, 20:236]
_GALLERY_SHOT, _PROBE_SHOT = 0, 1


@dataclass(frozen=True)
class Conditions:
    """How a photo is taken. `blur` is a Gaussian's σ in pixels."""

    yaw: float = 0
    harshness: float = 0
    blur: float = 0


STUDIO = Conditions()


@dataclass(frozen=True, eq=False)
class Attempt:
    pair: Example
    comparison: Comparison

    def score(self, rule: str) -> float:
        return self.comparison.scores[rule].score


def attempts(setting: Setting, probes: Conditions, gallery: Conditions = STUDIO) -> dict[str, Attempt]:
    """The client's own probe and the stranger's, by kind, against one gallery photo."""
    client = _FIRST_CLIENT + setting.seed
    _subject(client, _GALLERY_SHOT, gallery)  # Cache it first, or both threads would render it.
    # NumPy and OpenCV release the GIL, so two heads take little longer than one.
    with thread_pool("second-head") as helper:
        impostor = helper.submit(attempt, client, client + 1, probes, gallery)
        return {"genuine": attempt(client, client, probes, gallery), "impostor": impostor.result()}


@functools.lru_cache(maxsize=8)
def attempt(client: int, claimant: int, probe: Conditions, gallery: Conditions = STUDIO) -> Attempt:
    sides = _subject(client, _GALLERY_SHOT, gallery), _subject(claimant, _PROBE_SHOT, probe)
    return Attempt(Example(*sides, None, {}, client == claimant, RENDERED_CREDIT), compare_by_rules(*sides))


def joint_attempt(setting: Setting, method: str, kind: str, yaw: float) -> tuple[Example, JointScore]:
    """The same pairs as `attempts`, scored by one of the Joint Bayesian systems."""
    client = _FIRST_CLIENT + setting.seed
    gallery = _subject(client, _GALLERY_SHOT, STUDIO)
    probe = _subject(client + KINDS.index(kind), _PROBE_SHOT, Conditions(yaw))
    (enrolled, probed), crops = zip(*(_described(method, subject) for subject in (gallery, probe)), strict=True)
    score = JointScore(METHODS[method], rendered_system(method), [enrolled], probed, crops)
    return Example(gallery, probe, None, {}, kind == "genuine", RENDERED_CREDIT), score


@functools.lru_cache(maxsize=8)
def portrait(title: str, subject: Subject | None) -> Chart:
    """A subject's head. The same chart comes back for the same subject, so the stage does not redraw the gallery.

    A badge would cover it, so the step's credit says that it is rendered.
    """
    assert subject
    return photo(title, np.ascontiguousarray(subject.photo.pixels[_HEAD]))


def map_of(comparison: Comparison, chosen: str, rule: str) -> PatchMap:
    """The patch map for `chosen`, which is one of MAP's options."""
    if chosen == "share":
        return share_map(comparison, rule)
    return delta_map(comparison) if chosen == "delta" else posterior_map(comparison)


@functools.lru_cache(maxsize=8)
def _described(method: str, subject: Subject) -> tuple[Encoding, Crops]:
    assert subject.face
    system = rendered_system(method)
    crops = cut_crops(METHODS[method].crops_of(system), subject.photo.grey, subject.face)
    return system.encode(crops, subject.face), crops


@functools.lru_cache(maxsize=12)
def _subject(person: int, shot: int, conditions: Conditions) -> Subject:
    if not conditions.blur:
        return rendered_subject(
            render_head(person, conditions.yaw, shot=shot, size=_SIZE, harshness=conditions.harshness)
        )
    sharp = _subject(person, shot, replace(conditions, blur=0))
    pixels = np.asarray(cv2.GaussianBlur(sharp.photo.pixels, (0, 0), conditions.blur), np.uint8)
    return replace(sharp, photo=replace(sharp.photo, pixels=pixels))
