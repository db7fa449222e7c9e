"""Comparing two faces. The window, the commands and the API all come through here."""

import os
import weakref
from collections.abc import Collection, Sequence
from dataclasses import replace

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.engine.joint_bayes.system import System
from faceviz.engine.methods import DEFAULT_PRESET, METHODS, is_oracle
from faceviz.engine.methods.patch_rules import Tuned, pair_evidence, rule_scores
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.threads import allowed_cores
from faceviz.storage.models import load_model
from faceviz.storage.photos import Photo
from faceviz.workflows.cautions import cautions
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.quality import look_identical
from faceviz.workflows.subjects import AlignedFace, Subject, align_subject, find_subject

ModelChoice = Model | str | os.PathLike[str] | None

# While one face is dragged, the others need not be aligned again.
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
) -> Comparison:
    subjects = [find_subject(gallery).with_yaw(gallery_yaw), find_subject(probe).with_yaw(probe_yaw)]
    subjects += [find_subject(photo) for photo in (*also_gallery, oracle) if photo]
    chosen = choose_model(model, gallery.rendered and probe.rendered)
    with allowed_cores() as side_by_side:
        first, probed, *rest = side_by_side(lambda subject: align_subject(subject, chosen), subjects)
    second = rest.pop() if oracle else None
    return compare_aligned(chosen, [first, *rest], probed, second)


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
    """Compare two faces. With `tuned`, the rules and their maps are the tuned preset's, if the model has it."""
    chosen = choose_model(model, gallery.photo.rendered and probe.photo.rendered)
    return compare_with(chosen, gallery, probe, oracle, also_gallery, painted_out, Tuned.key if tuned else "")


def compare_with(
    model: Model,
    gallery: Subject,
    probe: Subject,
    oracle: Subject | None = None,
    also_gallery: Sequence[Subject] = (),
    painted_out: Collection[int] = (),
    preset: str = "",
) -> Comparison:
    """Compare by a loaded model. Without a `preset`, or with one that the model lacks, its own is used."""
    galleries = [align_for(model, subject) for subject in (gallery, *also_gallery)]
    second = align_for(model, oracle) if oracle else None
    return compare_aligned(model.in_preset(preset), galleries, align_for(model, probe), second, painted_out)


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
    """Compare aligned faces. Only the preset's rules are taken apart by patch, and heed the mask and the oracle."""
    worlds, preset = model.worlds, model.preset
    galleries, probe = [each.in_preset(preset) for each in galleries], probe.in_preset(preset)
    oracle = oracle and oracle.in_preset(preset)
    grid = PatchGrid.over(probe.crop, worlds.recipe.patches)
    used = ~grid.mask(painted_out)
    if not used.any():
        raise InputError("Every patch is masked, so there is nothing to score. Bring some back.")

    enrolled = [each.patches for each in galleries]
    client, evidence = pair_evidence(worlds, enrolled, probe.patches, oracle.patches if oracle else None)
    band = model.band(galleries[0].face.yaw, probe.face.yaw)
    is_leaky = oracle is not None and look_identical(oracle.crop, probe.crop)
    is_unfair = oracle is not None and (is_leaky or not oracle.has_yaw_of(probe))
    references = {k: each for k, each in (band.references if band else {}).items() if not (is_unfair and is_oracle(k))}
    values, explanations = rule_scores(worlds, evidence, probe.patches, used), {}
    withholds_same = any(each.is_doubtful for each in (*galleries, probe))
    # The default preset's keys are the rules' own, so it cannot stand beside another that has taken them.
    for key, trained in model.without(preset, DEFAULT_PRESET).trained.items():
        sides = [each.descriptions[key] for each in galleries], probe.descriptions[key]
        if explanation := METHODS[key].explain(trained, *sides, band):
            if isinstance(explanation, JointScore):
                explanation = replace(explanation, withholds_same=withholds_same)
            explanations[key], values[key] = explanation, explanation.method.score
        else:
            values |= METHODS[key].score_pair(trained, *sides)
    scores = {key: MethodScore(value, references.get(key), withholds_same) for key, value in values.items()}
    found = client, probe.patches.pose, band, grid, evidence, used, scores, explanations, is_leaky
    comparison = Comparison(model, tuple(galleries), probe, oracle, *found)
    return replace(comparison, warnings=cautions(comparison))


def with_system_rescored(
    before: Comparison, system: System, galleries: Sequence[Subject], probe: Subject
) -> Comparison:
    """The comparison after points have moved. The other methods keep their old scores."""
    key, model = system.key, before.model

    def moved(aligned: AlignedFace, subject: Subject) -> AlignedFace:
        if subject.face is None or (key in aligned.descriptions and subject.face == aligned.face):
            return aligned
        encoding = system.look_at(subject.photo.grey, subject.photo.to_reduced(subject.face))
        return replace(aligned, face=subject.face, descriptions={**aligned.descriptions, key: encoding})

    *enrolled, probed = map(moved, (*before.galleries, before.probe), (*galleries, probe))
    band = model.band(enrolled[0].face.yaw, probed.face.yaw)
    withholds_same = any(each.is_doubtful for each in (*enrolled, probed))
    sides = [each.descriptions[key] for each in enrolled], probed.descriptions[key]
    joint = JointScore(system, *sides, band, withholds_same)
    scores = {name: replace(each, withholds_same=withholds_same) for name, each in before.scores.items()}
    scores, explanations = scores | {key: joint.method}, before.explanations | {key: joint}
    return replace(before, galleries=tuple(enrolled), probe=probed, scores=scores, explanations=explanations)
