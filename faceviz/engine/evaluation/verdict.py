"""The verdict and the likelihood ratio of a pair. Every command, page and call gets them from `judge`.

"Different" is judged on the raw score. "Same" must also hold after a discount for what strangers' photos could share
too, such as a room or a flaw (see `joint_bayes/upside_down_control.py`).
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import EVERYDAY_KIND, YAW_DIFFERENCES, Band, Reference
from faceviz.engine.faces.quality import Quality
from faceviz.engine.methods.joint_bayes.upside_down_control import CONTROL_ALONE, WEIGHTS, Shared

if TYPE_CHECKING:
    from faceviz.engine.model import Model

Verdict: TypeAlias = Literal["same", "different", "inconclusive"]

# One face with such a flaw bars `same`: it scores high with strangers, and the control cannot tell by how much.
UNREADABLE = ("misplaced", "covered")
# Flaws that both photos may have, since the control allows for them. A face too small to read also counts as blurred.
_HARMLESS = ("small", "cropped")
# A discount for tone and texture from this size on would mislead the other methods too.
_MUCH_SHARED = 0.5
# A likelihood ratio within this factor of 1 favours neither side.
EVEN_ODDS = 1.25
# A network's strangers can share a look or a lens that the control does not see. It can afford these bars, at like
# poses and up to three-quarter view.
_NETWORK_FALSE_ACCEPTS, _THREE_QUARTER_WITHIN = {True: 1e-4, False: 1e-3}, YAW_DIFFERENCES[2][1]


@dataclass(frozen=True, eq=False)
class MethodScore:
    """A score with its verdict and likelihood ratio. `reference` is None if the model has no trials to judge it by.

    `offset` brings a score of several gallery photos to the references' scale, which is for one. With `adjusted`
    references, `same` is judged on those, after the `discount`, and must clear them by the `margin`. `most_log10_lr` is
    set where `same` is withheld. Nothing above `doubted_above` counts against the pair. A score that `guesses` is
    inconclusive however high or low it is.
    """

    score: float
    reference: Reference | None
    offset: float = 0.0
    discount: float = 0.0
    adjusted: Reference | None = None
    margin: float = 0.0
    most_log10_lr: float | None = None
    guesses: bool = False
    doubted_above: float = math.inf

    @property
    def level(self) -> float:
        """The score on the references' scale."""
        return self.score + self.offset

    @property
    def threshold(self) -> float | None:
        return self.reference.threshold if self.reference else None

    @property
    def same_above(self) -> float:
        """The level that this pair needs for `same`."""
        if self.reference is None or self.guesses or self.most_log10_lr is not None:
            return math.inf
        if self.adjusted is None:
            return self.reference.same_above
        return max(self.adjusted.same_above + self.discount + self.margin, self.reference.neutral_score)

    @property
    def different_below(self) -> float:
        if self.reference is None or self.guesses:
            return -math.inf
        return min(self.reference.different_below, self.doubted_above)

    @property
    def verdict(self) -> Verdict | None:
        if self.reference is None or not self.reference.is_enough:
            return None
        if self.level > self.same_above:
            return "same"
        return "different" if self.level < self.different_below else "inconclusive"

    @property
    def is_withheld(self) -> bool:
        """Whether the verdict is inconclusive although the score alone would have been called `same`."""
        is_high = self.reference is not None and self.level > self.reference.same_above
        return is_high and self.verdict == "inconclusive" and not self.guesses

    @property
    def log10_lr(self) -> float | None:
        """The calibrated likelihood ratio of one person against two, or None where there is no verdict."""
        ratio = self.reference.log10_lr(self.level) if self.reference else None
        if self.reference is None or ratio is None:
            return None
        if ratio <= 0:
            lift = max(self.reference.neutral_score - self.doubted_above, 0.0)
            return min(self.reference.log10_lr(self.level + lift) or 0.0, 0.0)
        if self.adjusted:
            ratio = max(self.adjusted.log10_lr(self.level - self.discount - self.margin) or 0.0, 0.0)
        return ratio if self.most_log10_lr is None else min(ratio, self.most_log10_lr)

    @property
    def leaning(self) -> Verdict | None:
        """The side that the likelihood ratio favours, unless it is about 1."""
        ratio = self.log10_lr or 0.0
        return None if 10 ** abs(ratio) < EVEN_ODDS else "same" if ratio > 0 else "different"

    @cached_property
    def impostors_below(self) -> float | None:
        """The share of the reference impostors that score lower."""
        return float(np.mean(self.reference.pooled.impostor < self.level)) if self.reference else None

    @property
    def reference_eer(self) -> float | None:
        return self.reference.worst_eer if self.reference else None

    def false_accept_rate(self, usual: float = -math.inf) -> float | None:
        """The share of strangers that do as well, in the worst kind of photo.

        If the strangers at hand have a `usual` score above the references' median, the references are raised to match.
        """
        if (reference := self.adjusted or self.reference) is None or self.verdict is None:
            return None
        lift = max(usual - reference.middle_impostor, 0.0)
        return reference.false_accept_rate(self.level - self.discount - lift)

    def as_json(self) -> dict[str, float | str | None]:
        return {name: getattr(self, name) for name in ("score", "threshold", "verdict", "reference_eer", "log10_lr")}


class Side(NamedTuple):
    """What a verdict needs of one photo. `signature` is for the model's control, if it has one."""

    yaw: float
    quality: Quality
    rendered: bool
    signature: Floats | None


@dataclass(frozen=True, eq=False)
class Judgement:
    """What all verdicts on one pair share. It rests on the gallery `photos`, by number, that lie in its `band`.

    `controlled` is the score of the method named by `controlled_key`, and `shared` is what the control found in it.
    `unreadable` has a side and a phrase for each `UNREADABLE` flaw. `common_flaws` has each side's other flaws, if both
    have some. `most_log10_lr` caps the ratio where `same` is withheld. If `is_barred`, no score could give `same`.
    `control_weights` are those of the methods that bear a share of the discount, in place of that cap.
    """

    band: Band | None = None
    photos: tuple[int, ...] = (0,)
    controlled_key: str = ""
    controlled: MethodScore | None = None
    shared: Shared | None = None
    unreadable: tuple[tuple[str, str], ...] = ()
    common_flaws: tuple[tuple[str, ...], ...] = ()
    most_log10_lr: float | None = None
    is_barred: bool = False
    control_weights: Mapping[str, float] = field(default_factory=dict)

    @property
    def adjusted_reference(self) -> Reference | None:
        """The references of adjusted scores, which older models and those for rendered heads lack."""
        return self.band.adjusted.get(self.controlled_key) if self.band else None

    def of(self, key: str, score: float, singly: Sequence[float] = (), is_minor: bool = False) -> MethodScore:
        """Judge a method's score. If that is of several gallery photos, `singly` has a score for each of `photos`.

        A variant or a baseline `is_minor`, and gives no answer where it is near chance.
        """
        reference = self.band.references.get(key) if self.band else None
        guesses = bool(is_minor and reference and reference.is_near_chance)
        offset = float(np.mean(singly)) - score if singly else 0.0
        if key == self.controlled_key and (controlled := self.controlled):
            offset = controlled.score - score if singly else 0.0
            # Without adjusted references the control only withholds, as it does for the other methods.
            if self.adjusted_reference:
                return replace(controlled, score=score, offset=offset, most_log10_lr=0.0 if self.is_barred else None)
        if key in self.control_weights and self.band and (adjusted := self.band.adjusted.get(key)):
            return self._of_a_network(key, MethodScore(score, reference, offset, adjusted=adjusted), adjusted)
        return MethodScore(score, reference, offset, most_log10_lr=self.most_log10_lr, guesses=guesses)

    def _of_a_network(self, key: str, method: MethodScore, adjusted: Reference) -> MethodScore:
        assert self.band
        rate = _NETWORK_FALSE_ACCEPTS[self.band.has_like_poses]
        rare = max(trials.score_reached_by(rate) for trials in adjusted.by_kind.values())
        margin = max(rare - adjusted.same_above, 0.0) if self.band.high <= _THREE_QUARTER_WITHIN else 0.0
        share = self.control_weights[key] * float(self.shared.discount) if self.shared else 0.0
        # Its references may all be easy photos. In harder ones genuine pairs score far lower, while strangers stay put.
        is_agreed = self.controlled and self.controlled.verdict == "different"
        return replace(
            method,
            discount=share + margin,  # So that a search allows for the margin too.
            most_log10_lr=0.0 if self.is_barred else None,
            doubted_above=math.inf if is_agreed else (method.reference or adjusted).plain_stranger,
        )

    def of_each(self, scores: Mapping[str, float], singly: Sequence[Mapping[str, float]]) -> dict[str, MethodScore]:
        return {key: self.of(key, score, [each[key] for each in singly]) for key, score in scores.items()}


def judge(model: "Model", galleries: Sequence[Side], probe: Side) -> Judgement:
    """Judge photos of one person against a probe. Of several, only those in the band of the nearest pose count."""
    bands = [model.band(gallery.yaw, probe.yaw) for gallery in galleries]
    band = min(zip(bands, galleries, strict=True), key=lambda each: (not each[0], abs(each[1].yaw - probe.yaw)))[0]
    photos = tuple(number for number, each in enumerate(bands) if each is band)
    counted = [galleries[number] for number in photos]
    sides = [*(("gallery", each.quality) for each in galleries), ("probe", probe.quality)]
    unreadable = ((role, each.phrase(flaw)) for role, each in sides for flaw in each.flaws if flaw in UNREADABLE)
    judgement = Judgement(band, photos, unreadable=tuple(unreadable), common_flaws=_common_flaws(model, counted, probe))
    if band is None:
        return judgement
    judgement = replace(judgement, control_weights=model.control_weights)
    judgement = _with_control(judgement, model, counted, probe)
    controlled, shared = judgement.controlled, judgement.shared
    if judgement.unreadable or judgement.common_flaws or band.is_near_chance:
        return replace(judgement, most_log10_lr=0.0, is_barred=True)
    if controlled is None or shared is None or controlled.verdict == "same":
        return judgement
    if controlled.is_withheld or shared.tone + shared.texture >= _MUCH_SHARED:
        return replace(judgement, most_log10_lr=max(controlled.log10_lr or 0.0, 0.0))
    return judgement


def deciding_method(references: Mapping[str, Reference | None], band: Band | None) -> str | None:
    """Of these methods, the band's decider, or else the one with the lowest EER on its worst kind of photo.

    WIAM wins its tie with AM at equal poses.
    """
    if band and references.get(band.decider):
        return band.decider
    # A method that was not tried on every kind, as IGM often is not, must not win by missing the hard one.
    ranks = {
        key: (-len(reference.by_kind), reference.worst_eer, key != "wiam")
        for key, reference in references.items()
        if reference and reference.is_enough
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def _common_flaws(model: "Model", galleries: Sequence[Side], probe: Side) -> tuple[tuple[str, ...], ...]:
    """The gallery's flaws and the probe's, if both have some that the model's reference photos lack."""
    usual = {*_HARMLESS, *UNREADABLE, *model.usual_flaws, *["drawn"] * model.for_rendered_heads}

    def unusual(*sides: Side) -> tuple[str, ...]:
        flaws = (flaw for side in sides for flaw in (*side.quality.flaws, *["drawn"] * side.rendered))
        return tuple(flaw for flaw in dict.fromkeys(flaws) if flaw not in usual)

    both = unusual(*galleries), unusual(probe)
    return both if all(both) else ()


def _with_control(judgement: Judgement, model: "Model", galleries: Sequence[Side], probe: Side) -> Judgement:
    control, band = model.control, judgement.band
    if control is None or band is None or probe.signature is None:
        return judgement
    key, signatures = control.system.key, [each.signature for each in galleries if each.signature is not None]
    if (reference := band.references.get(key)) is None or not reference.is_enough:
        return judgement
    adjusted = band.adjusted.get(key)
    weights = (WEIGHTS if adjusted else CONTROL_ALONE)[band.has_like_poses]
    shared = control.measure(control.pooled(signatures), probe.signature, weights)
    # References from a user's own people already hold strangers who share their look and their room.
    margin = float(shared.look_alike_margin) if adjusted and EVERYDAY_KIND in adjusted.by_kind else 0.0
    controlled = MethodScore(
        float(shared.score), reference, discount=float(shared.discount), adjusted=adjusted or reference, margin=margin
    )
    return replace(judgement, controlled_key=key, controlled=controlled, shared=shared)
