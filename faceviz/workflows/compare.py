"""Comparing two faces. The window, the commands and the API all come through here."""

import os
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from faceviz.engine.arrays import Bools
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS, OWN_KIND, Band, MethodScore
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.worlds import Client, Worlds, t_normalised
from faceviz.engine.joint_bayes.system import System
from faceviz.engine.methods import METHOD_NAMES, WIAM_TUNED
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.storage.models import load_model
from faceviz.storage.photos import Photo
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.joint_score import JointScore
from faceviz.workflows.quality import look_identical
from faceviz.workflows.subjects import AlignedFace, Subject, align_subject, find_subject
from faceviz.workflows.wording import degrees

_ORACLE_YAW_TOLERANCE = 20.0

Result = TypeVar("Result")
ModelChoice = Model | str | os.PathLike[str] | None

# While one face is dragged, the others need not be aligned again.
_aligned: weakref.WeakKeyDictionary[Subject, weakref.WeakKeyDictionary[Model, AlignedFace]]
_aligned = weakref.WeakKeyDictionary()
# Nor need they be enrolled again, or scored against the cohort.
_derived: weakref.WeakKeyDictionary[AlignedFace, dict[str, tuple[object, Any]]] = weakref.WeakKeyDictionary()


def choose_model(choice: ModelChoice, both_rendered: bool) -> Model:
    if isinstance(choice, Model):
        return choice
    return load_model(choice if choice is not None else "rendered" if both_rendered else "photos")


def compare_photos(
    gallery: Photo,
    probe: Photo,
    *,
    model: ModelChoice = None,
    gallery_yaw: float | None = None,
    probe_yaw: float | None = None,
    oracle: Photo | None = None,
    also_gallery: Sequence[Photo] = (),
) -> Comparison:
    return compare_subjects(
        find_subject(gallery).with_yaw(gallery_yaw),
        find_subject(probe).with_yaw(probe_yaw),
        model=model,
        oracle=find_subject(oracle) if oracle else None,
        also_gallery=[find_subject(photo) for photo in also_gallery],
    )


def compare_subjects(
    gallery: Subject,
    probe: Subject,
    *,
    model: ModelChoice = None,
    oracle: Subject | None = None,
    also_gallery: Sequence[Subject] = (),
    painted_out: Collection[int] = (),
    tuned: bool = False,
) -> Comparison:
    """With `tuned`, the rules and their maps are the tuned preset's, if the model has it."""
    chosen = choose_model(model, gallery.photo.rendered and probe.photo.rendered)
    return compare_with(chosen, gallery, probe, oracle, also_gallery, painted_out, tuned)


def compare_with(
    model: Model,
    gallery: Subject,
    probe: Subject,
    oracle: Subject | None = None,
    also_gallery: Sequence[Subject] = (),
    painted_out: Collection[int] = (),
    tuned: bool = False,
) -> Comparison:
    def seen(subject: Subject) -> AlignedFace:
        aligned = align_for(model, subject)
        return aligned.tuned if tuned and aligned.tuned else aligned

    galleries = [seen(subject) for subject in (gallery, *also_gallery)]
    return compare_aligned(
        model.as_tuned if tuned else model, galleries, seen(probe), seen(oracle) if oracle else None, painted_out
    )


def align_for(model: Model, subject: Subject) -> AlignedFace:
    by_model = _aligned.setdefault(subject, weakref.WeakKeyDictionary())
    if (aligned := by_model.get(model)) is None:
        aligned = by_model[model] = align_subject(subject, model)
    return aligned


def compare_aligned(
    model: Model,
    galleries: Sequence[AlignedFace],
    probe: AlignedFace,
    oracle: AlignedFace | None = None,
    painted_out: Collection[int] = (),
) -> Comparison:
    """The client adapts to every gallery photo, from the world at the first one's pose."""
    worlds = model.worlds
    gallery_pose, probe_pose = _poses(worlds, galleries, probe)
    client, evidence = _evidence(worlds, galleries, probe, oracle)

    grid = PatchGrid.over(probe.crop, worlds.recipe.patches)
    used = ~grid.mask(painted_out)
    if not used.any():
        raise InputError("Every patch is masked, so there is nothing to score. Bring some back.")

    band = model.band(gallery_pose, probe_pose)
    leaky = oracle is not None and look_identical(oracle.crop, probe.crop)
    askew = oracle is not None and abs(oracle.face.yaw - probe.face.yaw) > _ORACLE_YAW_TOLERANCE
    values = _rule_scores(worlds, evidence, probe, used)
    if model.tuned and probe.tuned:
        _, seen = _evidence(model.tuned, [each.tuned for each in galleries if each.tuned], probe.tuned, None)
        values[WIAM_TUNED] = _rule_scores(model.tuned, seen, probe.tuned, None)["wiam"]
    references = {
        key: each for key, each in (band.references if band else {}).items() if key != "igm" or not (leaky or askew)
    }
    scores = {key: MethodScore(value, references.get(key)) for key, value in values.items()}
    joints = {key: _joint_score(system, galleries, probe, band) for key, system in model.systems.items()}
    scores |= {key: joint.method for key, joint in joints.items()}
    warnings = [*_photo_warnings(model, galleries, probe, oracle), *_reference_warnings(scores)]
    if leaky:
        warnings.append("IGM is leaky: its second photo is the probe, so it has seen the answer and gets no verdict.")
    elif oracle and askew:
        turned, wanted = degrees(oracle.face.yaw), degrees(probe.face.yaw)
        warnings.append(f"IGM gets no verdict: its photo is at {turned}, and should be at the probe's {wanted}.")
    if worlds.cohort:
        warnings.append(
            f"Scores are T-normalised against {len(worlds.cohort)} other people; the patches give the raw ones."
        )
    if not used.all():
        warnings.append(f"{np.count_nonzero(~used)} patches are masked, but the reference scores use all.")
        if scores.keys() - RULES.keys():
            warnings.append("The mask changes only the scores of the rules that these maps belong to.")
    return Comparison(
        model,
        tuple(galleries),
        probe,
        oracle,
        client,
        probe_pose,
        band,
        grid,
        evidence,
        used,
        scores,
        joints,
        leaky,
        tuple(warnings),
    )


def with_system_rescored(
    before: Comparison, system: System, galleries: Sequence[Subject], probe: Subject
) -> Comparison:
    """After points have moved. The other methods keep their old scores."""

    def moved(aligned: AlignedFace, subject: Subject) -> AlignedFace:
        if subject.face is None or (system.key in aligned.encodings and subject.face == aligned.face):
            return aligned
        encoding = system.look_at(subject.photo.grey, subject.photo.to_reduced(subject.face))
        return replace(aligned, face=subject.face, encodings={**aligned.encodings, system.key: encoding})

    *enrolled, probed = map(moved, (*before.galleries, before.probe), (*galleries, probe))
    band = before.model.band(*_poses(before.model.worlds, enrolled, probed))
    joint = _joint_score(system, enrolled, probed, band)
    scores, joints = before.scores | {system.key: joint.method}, before.joints | {system.key: joint}
    return replace(before, galleries=tuple(enrolled), probe=probed, scores=scores, joints=joints)


def _poses(worlds: Worlds, galleries: Sequence[AlignedFace], probe: AlignedFace) -> tuple[float, float]:
    return worlds.nearest_pose(galleries[0].face.yaw), worlds.nearest_pose(probe.face.yaw)


def _joint_score(system: System, galleries: Sequence[AlignedFace], probe: AlignedFace, band: Band | None) -> JointScore:
    return JointScore(system, [each.encodings[system.key] for each in galleries], probe.encodings[system.key], band)


def _evidence(
    worlds: Worlds, galleries: Sequence[AlignedFace], probe: AlignedFace, oracle: AlignedFace | None
) -> tuple[Client, PatchEvidence]:
    gallery_pose, probe_pose = _poses(worlds, galleries, probe)
    client = _remembered(
        galleries[0],
        "client",
        (worlds, [weakref.ref(gallery) for gallery in galleries], probe_pose),
        lambda: worlds.enrol(np.concatenate([gallery.features for gallery in galleries]), gallery_pose, probe_pose),
    )
    turned_client = None
    if oracle:
        turned_client = _remembered(
            oracle, "turned client", (worlds, probe_pose), lambda: worlds.enrol(oracle.features, probe_pose)
        )
    return client, worlds.evidence(client, probe.features, probe_pose, turned_client)


def _remembered(face: AlignedFace, name: str, depends_on: object, compute: Callable[[], Result]) -> Result:
    """The latest result of that name, for as long as the face lives and the rest is unchanged."""
    by_name = _derived.setdefault(face, {})
    known = by_name.get(name)
    if known is None or known[0] != depends_on:
        known = by_name[name] = depends_on, compute()
    result: Result = known[1]
    return result


def _rule_scores(worlds: Worlds, evidence: PatchEvidence, probe: AlignedFace, used: Bools | None) -> dict[str, float]:
    cohort = _remembered(
        probe,
        "cohort",
        (worlds, None if used is None else used.tobytes()),
        lambda: worlds.cohort_scores(probe.features, worlds.nearest_pose(probe.face.yaw), used),
    )
    raw = {key: rule.score(evidence, used) for key, rule in RULES.items() if rule.applies_to(evidence)}
    return {key: float(t_normalised(score, cohort[key]) if key in cohort else score) for key, score in raw.items()}


def _photo_warnings(
    model: Model, galleries: Sequence[AlignedFace], probe: AlignedFace, oracle: AlignedFace | None
) -> Iterator[str]:
    lowest, highest = min(model.worlds.by_pose), max(model.worlds.by_pose)
    roles = [("The gallery photo", galleries[0]), ("The probe photo", probe), ("IGM's second photo", oracle)]
    roles += [(f"The gallery photo {extra.name}", extra) for extra in galleries[1:]]
    for role, side in roles:
        if side is None:
            continue
        yield from (f"{role} {fault}." for fault in side.faults)
        if not lowest <= side.face.yaw <= highest:
            reach = f"{degrees(lowest)} to {degrees(highest)}"
            yield f"{role} has a yaw of {degrees(side.face.yaw)}, outside the model's range of {reach}."
        if side.rendered and not model.for_rendered_heads:
            yield f"{role} is a rendered head, but this model is for real photos."
        if model.for_rendered_heads and not side.rendered:
            yield f"{role} is not marked as rendered, but this model is for rendered heads."
    if any(look_identical(gallery.crop, probe.crop) for gallery in galleries):
        yield "The gallery and the probe are the same photo, so a high score says nothing about the method."
    if len(galleries) > 1:
        yield f"The client has {len(galleries)} gallery photos, but the reference scores are for one."


def _reference_warnings(scores: dict[str, MethodScore]) -> Iterator[str]:
    if not any(method.verdict for method in scores.values()):
        yield f"No verdict: the model has under {FEWEST_GENUINE_TRIALS} genuine reference pairs this far apart in pose."
    references = {METHOD_NAMES[key]: method.reference for key, method in scores.items() if method.reference}
    if any(OWN_KIND in reference.by_kind for reference in references.values()):
        yield "The reference is the model's own set, perhaps studio photos alone."
    studio_only = [name for name, reference in references.items() if set(reference.by_kind) == {"studio"}]
    if studio_only:
        whose = "The" if len(studio_only) == len(references) else f"{' and '.join(studio_only)}'s"
        yield f"{whose} reference at these poses is studio photos alone. Expect more errors on everyday ones."
