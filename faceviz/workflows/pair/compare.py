"""Comparing two faces, and the warnings that go with it. The window, the commands and the API all come here."""

import os
import weakref
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS, OWN_KIND
from faceviz.engine.evaluation.verdict import Judgement, MethodScore, judge
from faceviz.engine.faces.crops import cut_crops
from faceviz.engine.methods.base import CroppedFace, ExplainedScore, judged_scores
from faceviz.engine.methods.free_parts.method import pair_evidence, rule_scores
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import DEFAULT_PRESET, METHOD_NAMES, METHODS, is_oracle
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.threads import allowed_cores
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import Photo
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.copies import look_identical, without_copies
from faceviz.workflows.pair.subjects import AlignedFace, Subject, align_subject, find_subject
from faceviz.workflows.wording import degrees

ModelChoice = Model | str | os.PathLike[str] | None

# A cache of aligned faces, so that dragging one face's points does not align the others again.
_aligned: weakref.WeakKeyDictionary[Subject, weakref.WeakKeyDictionary[Model, AlignedFace]]
_aligned = weakref.WeakKeyDictionary()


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
    gallery_face: int | None = None,
    probe_face: int | None = None,
) -> Comparison:
    subjects = [
        find_subject(gallery).with_face(gallery_face).with_yaw(gallery_yaw),
        find_subject(probe).with_face(probe_face).with_yaw(probe_yaw),
    ]
    others, copies = without_copies([find_subject(photo) for photo in also_gallery], subjects[:1])
    subjects += [*others, *([find_subject(oracle)] if oracle else [])]
    chosen = choose_model(model, gallery.rendered and probe.rendered)
    with allowed_cores() as side_by_side:
        first, probed, *rest = side_by_side(lambda subject: align_subject(subject, chosen), subjects)
    second = rest.pop() if oracle else None
    comparison = compare_aligned(chosen, [first, *rest], probed, second)
    notes = (f"{copy.photo.name} is a copy of {original.photo.name}, and counts once." for copy, original in copies)
    return replace(comparison, warnings=(*comparison.warnings, *dict.fromkeys(notes)))


def compare_with(
    model: Model,
    gallery: Subject,
    probe: Subject,
    oracle: Subject | None = None,
    also_gallery: Sequence[Subject] = (),
    masked: Collection[int] = (),
    preset: str = "",
) -> Comparison:
    """Compare subjects with a loaded model. If `preset` is empty or not in the model, the model's own is used."""
    galleries = [align_for(model, subject) for subject in (gallery, *also_gallery)]
    second = align_for(model, oracle) if oracle else None
    return compare_aligned(model.in_preset(preset), galleries, align_for(model, probe), second, masked)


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
    masked: Collection[int] = (),
) -> Comparison:
    """Compare aligned faces. The mask, the oracle and the per-patch evidence apply only to the preset's rules."""
    worlds, preset = model.worlds, model.preset
    galleries, probe = [each.in_preset(preset) for each in galleries], probe.in_preset(preset)
    oracle = oracle and oracle.in_preset(preset)
    grid = PatchGrid.over(probe.crop, worlds.recipe.patches)
    used = ~grid.mask(masked)
    if not used.any():
        raise InputError("Every patch is masked, so there is nothing to score. Bring some back.")

    enrolled = [each.patches for each in galleries]
    client, evidence = pair_evidence(worlds, enrolled, probe.patches, oracle.patches if oracle else None)
    judgement = judge(model, [each.side for each in galleries], probe.side)
    # References are for one gallery photo, so several are also scored one by one.
    singles = [galleries[photo] for photo in judgement.photos] if galleries[1:] else []
    second = oracle.patches if oracle else None
    singly = [
        rule_scores(worlds, pair_evidence(worlds, [each.patches], probe.patches, second)[1], probe.patches, used)
        for each in singles
    ]
    scores = judgement.of_each(rule_scores(worlds, evidence, probe.patches, used), singly)
    is_leaky = oracle is not None and look_identical(oracle.crop, probe.crop)
    if oracle and (is_leaky or not oracle.has_yaw_of(probe)):
        scores |= {key: MethodScore(each.score, None) for key, each in scores.items() if is_oracle(key)}
    explained = {}
    # The preset in use has taken the rules' own keys. The default preset has the same keys, so it is left out too.
    for key, trained in model.without(preset, DEFAULT_PRESET).trained.items():
        if METHODS[key].has_map:
            explained[key] = _explained(key, trained, [*galleries, probe], judgement)
            scores[key] = explained[key].judged()
        else:
            described = [each.descriptions[key] for each in galleries]
            scores |= judged_scores(METHODS[key], trained, described, probe.descriptions[key], judgement)
    found = client, probe.patches.pose, judgement, grid, evidence, used, scores, explained, is_leaky
    comparison = Comparison(model, tuple(galleries), probe, oracle, *found)
    return replace(comparison, warnings=cautions(comparison))


def with_method_rescored(before: Comparison, key: str, galleries: Sequence[Subject], probe: Subject) -> Comparison:
    """The comparison with one method rescored after points have moved. Other scores and the judgement are kept."""
    method = METHODS[key]
    trained = method.while_dragging(before.model.trained[key])

    def moved(aligned: AlignedFace, subject: Subject) -> AlignedFace:
        if subject.face is None or (key in aligned.descriptions and subject.face == aligned.face):
            return aligned
        photo, face = subject.photo, subject.photo.to_reduced(subject.face)
        crops = cut_crops(method.crops_of(trained), photo.grey, face, photo.pixels)
        descriptions = {**aligned.descriptions, key: method.describe(trained, CroppedFace(crops, face))}
        return replace(aligned, face=subject.face, crops={**aligned.crops, **crops}, descriptions=descriptions)

    faces = list(map(moved, (*before.galleries, before.probe), (*galleries, probe)))
    fresh = _explained(key, trained, faces, before.judgement)
    scores, explained = before.scores | {key: fresh.judged()}, before.explained | {key: fresh}
    return replace(before, galleries=tuple(faces[:-1]), probe=faces[-1], scores=scores, explained=explained)


def _explained(key: str, trained: Any, faces: Sequence[AlignedFace], judgement: Judgement) -> ExplainedScore:
    """One method's score with its explanation. `faces` are the gallery photos and then the probe."""
    *galleries, probe = (face.descriptions[key] for face in faces)
    return METHODS[key].explained_as(METHODS[key], trained, galleries, probe, [face.crops for face in faces], judgement)


def cautions(comparison: Comparison) -> tuple[str, ...]:
    return (*_about_photos(comparison), *_about_references(comparison), *_about_rules(comparison))


def _about_photos(comparison: Comparison) -> Iterator[str]:
    model, galleries, probe = comparison.model, comparison.galleries, comparison.probe
    yield from model.warnings
    lowest, highest = min(model.worlds.by_pose), max(model.worlds.by_pose)
    roles = [("The gallery photo", galleries[0]), ("The probe photo", probe), ("IGM's second photo", comparison.oracle)]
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
    if (counted := len(comparison.judgement.photos)) < len(galleries):
        yield f"The verdict rests on the {counted} of the {len(galleries)} gallery photos nearest the probe's pose."


def _about_references(comparison: Comparison) -> Iterator[str]:
    scores = comparison.scores
    if comparison.band is None:
        yield "No verdict: the model has no reference pairs this far apart in pose."
    elif not any(method.verdict for method in scores.values()):
        yield f"No verdict: the model has under {FEWEST_GENUINE_TRIALS} genuine reference pairs this far apart in pose."
    references = {METHOD_NAMES[key]: method.reference for key, method in scores.items() if method.reference}
    if own := [name for name, reference in references.items() if OWN_KIND in reference.by_kind]:
        whose = "" if len(own) == len(references) else f" of {' and '.join(own)}"
        yield f"The reference{whose} is the model's own set, perhaps studio photos alone."
    studio_only = [name for name, reference in references.items() if set(reference.by_kind) == {"studio"}]
    if studio_only:
        whose = "The" if len(studio_only) == len(references) else f"{' and '.join(studio_only)}'s"
        yield f"{whose} reference at these poses is studio photos alone. Expect more errors on everyday ones."


def _about_rules(comparison: Comparison) -> Iterator[str]:
    oracle, probe, used = comparison.oracle, comparison.probe, comparison.used
    if comparison.oracle_is_leaky:
        yield "IGM is leaky: its second photo is the probe, so it has seen the answer and gets no verdict."
    elif oracle and not oracle.has_yaw_of(probe):
        turned, wanted = degrees(oracle.face.yaw), degrees(probe.face.yaw)
        yield f"IGM gets no verdict: its photo is at {turned}, and should be at the probe's {wanted}."
    if cohort := comparison.model.worlds.cohort:
        yield f"Scores are T-normalised against {len(cohort)} other people; the patches give the raw ones."
    if not used.all():
        yield f"{np.count_nonzero(~used)} patches are masked, but the reference scores use all."
        if comparison.scores.keys() - RULES.keys():
            yield "The mask changes only the scores of the rules that these maps belong to."
