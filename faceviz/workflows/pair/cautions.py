"""The warnings that go with a comparison."""

from collections.abc import Iterator

import numpy as np

from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS, OWN_KIND
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.copies import look_identical
from faceviz.workflows.wording import degrees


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
    if any(OWN_KIND in reference.by_kind for reference in references.values()):
        yield "The reference is the model's own set, perhaps studio photos alone."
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
