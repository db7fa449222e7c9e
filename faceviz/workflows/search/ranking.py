"""A gallery's people in order of their likeness to a probe, with verdicts that allow for how many were tried."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.reference import LIKE_POSES_WITHIN, VERDICT_ERROR_RATE
from faceviz.engine.evaluation.verdict import Judgement, MethodScore, Verdict, judge
from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.engine.methods.joint_bayes.upside_down_control import CONTROL_ALONE, WEIGHTS
from faceviz.engine.methods.registry import LABELS, METHOD_NAMES, METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.workflows.pair.compare import align_for
from faceviz.workflows.pair.copies import look_identical
from faceviz.workflows.pair.reasons import reasons
from faceviz.workflows.pair.subjects import AlignedFace, Subject
from faceviz.workflows.search.gallery import SIGNATURE, TEMPLATE, Gallery
from faceviz.workflows.wording import rough_percent

_MOST_JUDGED = 100
# With at least this many people, a gallery's median score can be taken for a stranger's.
_FEWEST_FOR_A_CROWD = 8
# A poor photo scores near zero with everyone, and would lead whenever the probe's person is absent.
_POOR_PHOTO_HANDICAP = 1.0


@dataclass(frozen=True)
class Match:
    """A person's best `photo`, by its number in the gallery, against the probe's `face`, counted from 0.

    `pair` and `judgement` are what `compare` would give for the two alone. `strangers` is how many photos of others
    are expected to do as well in a gallery of this size. `adjusted` is the score used for ranking, if not the raw one.
    """

    person: str
    path: str
    photo: int
    face: int
    pair: MethodScore
    judgement: Judgement
    strangers: float | None
    adjusted: float | None

    @property
    def verdict(self) -> Verdict | None:
        """The pair's verdict, but `same` needs a score that at most one such gallery in twenty reaches by chance."""
        by_chance = self.pair.verdict == "same" and (self.strangers or 0) > VERDICT_ERROR_RATE
        return "inconclusive" if by_chance else self.pair.verdict

    @property
    def withheld(self) -> list[str]:
        """Why a high score did not get `same`, as sentences."""
        if self.pair.is_withheld:
            return reasons(self.judgement)
        return [chance_sentence(self.strangers or 0)] if self.verdict != self.pair.verdict else []

    def as_json(self) -> dict[str, Any]:
        found = {"person": self.person, "path": self.path, "score": self.pair.score, "verdict": self.verdict}
        found |= {"pair_verdict": self.pair.verdict, "expected_strangers": self.strangers}
        return found | {"withheld": self.withheld, "adjusted_score": self.adjusted, "face": self.face + 1}


@dataclass(frozen=True, eq=False)
class Ranking:
    """One method's scores (faces, photos) of each of the probe's faces against every photo.

    The method with the upside-down control also has `adjusted` scores, so that sharing a flaw raises nobody's rank.
    `only_face` keeps one face's matches.
    """

    gallery: Gallery
    probes: tuple[AlignedFace, ...]
    method: str
    scores: Floats
    adjusted: Floats | None = None
    only_face: int | None = None

    @cached_property
    def best_photos(self) -> Ints:
        """Each person's best photo, the best person first."""
        merits = self._merits.max(axis=0) if self.only_face is None else self._merits[self.only_face]
        order = np.argsort(-merits, kind="stable")
        return order[np.sort(np.unique(self.gallery.people[order], return_index=True)[1])]

    def rank_of(self, photo: int) -> int:
        """The place, from 1, of that photo's person."""
        people = self.gallery.people
        return int(np.argmax(people[self.best_photos] == people[photo])) + 1

    def matches(self, count: int, first: int = 0) -> list[Match]:
        return [self._match(photo) for photo in self.best_photos[first : first + count].tolist()]

    @cached_property
    def _merits(self) -> Floats:
        """The scores to rank by. An adjustment may only lower a score, and poor photos get a handicap."""
        if self.adjusted is None:
            return self.scores
        return np.minimum(self.scores, self.adjusted) - _POOR_PHOTO_HANDICAP * self.gallery.is_poor

    def _match(self, photo: int) -> Match:
        entry = self.gallery.entries[photo]
        face = int(self._merits[:, photo].argmax()) if self.only_face is None else self.only_face
        judgement = judge(self.gallery.model, [self.gallery.side(photo)], self.probes[face].side)
        pair = judgement.of(self.method, float(self.scores[face, photo]))
        judged = (judgement.controlled if self.method == judgement.controlled_key else None) or pair
        # In a gallery of look-alikes, or of one room, everyone scores higher than the reference's strangers do.
        scores = self.adjusted if judgement.adjusted_reference and self.adjusted is not None else self.scores
        is_crowd = self.gallery.head_count >= _FEWEST_FOR_A_CROWD
        rate = judged.false_accept_rate(float(np.median(scores[face])) if is_crowd else -math.inf)
        strangers = None if rate is None else rate * self.scores.size
        adjusted = None if self.adjusted is None else float(self._merits[face, photo])
        return Match(entry.person, str(entry.path), photo, face, pair, judgement, strangers, adjusted)


@dataclass(frozen=True, eq=False)
class Search:
    """A probe's `faces`, and its `rankings` so far, by method."""

    gallery: Gallery
    faces: tuple[Subject, ...]
    rankings: Mapping[str, Ranking] = field(default_factory=dict)

    def ranked_by(self, method: str, progress: Progress) -> "Search":
        """The search with this method's ranking too. Rules that share their densities are ranked together."""
        if method in self.rankings:
            return self
        model, records, key = self.gallery.model, self.gallery.records, LABELS[method].method
        probes, by_face, adjusted = tuple(align_for(model, face) for face in self.faces), [], None
        templates = records[TEMPLATE.format(key)]
        for done, probe in enumerate(probes):
            part = stage(progress, f"Ranking by {METHOD_NAMES[method]}", done / len(probes), (done + 1) / len(probes))
            by_face.append(METHODS[key].score_templates(model.trained[key], templates, probe.descriptions[key], part))
        if (control := model.control) and control.system.key == key:
            # One set of weights for the whole gallery, so that its photos are on one scale.
            is_like = bool(abs(np.median(records["estimate"]) - probes[0].face.yaw) <= LIKE_POSES_WITHIN)
            weights = (WEIGHTS if any(band.adjusted for band in model.bands) else CONTROL_ALONE)[is_like]
            signatures = (probe.signature for probe in probes if probe.signature is not None)
            adjusted = np.array([control.measure(records[SIGNATURE], each, weights).adjusted for each in signatures])
        found = {
            name: Ranking(self.gallery, probes, name, np.array([scores[name] for scores in by_face]), adjusted)
            for name in by_face[0]
        }
        return replace(self, rankings={**self.rankings, **found})


def search_methods(model: Model) -> list[str]:
    return [key for key, label in LABELS.items() if label.method in model.trained and not label.needs_oracle]


def chosen_method(model: Model, method: str | None) -> str:
    """The method that was asked for, or else the one that decides most bands, or has the lowest EER over them."""
    offered = search_methods(model)
    if method is not None and method not in offered:
        raise InputError(f"method {method}: this model cannot search by it. Choose from {', '.join(offered)}.")
    if deciders := [band.decider for band in model.bands if band.decider in offered]:
        return method or max(dict.fromkeys(deciders), key=deciders.count)
    judged = [key for key in offered if any(key in band.references for band in model.bands)] or offered
    shared = [band.references for band in model.bands if all(key in band.references for key in judged)]
    return method or min(judged, key=lambda key: (sum(each[key].worst_eer for each in shared), key != "wiam"))


def story_methods(model: Model, method: str) -> list[str]:
    """GM, WIAM and Joint Bayesian, whose rankings are set side by side, and then the method in use."""
    return [key for key in dict.fromkeys(("gm", "wiam", KEY, method)) if key in search_methods(model)]


def probe_warnings(ranking: Ranking) -> Iterator[str]:
    gallery, probes = ranking.gallery, ranking.probes
    for number, probe in enumerate(probes, 1):
        yield from (f"{f'Face {number} of the' if probes[1:] else 'The'} probe {fault}." for fault in probe.faults)
    if probes[0].rendered != gallery.model.for_rendered_heads:
        kinds = ("a real photo", "rendered heads") if gallery.model.for_rendered_heads else ("rendered", "real photos")
        yield "The probe is {}, but this model is for {}.".format(*kinds)
    (best,) = ranking.matches(1)
    if look_identical(align_for(gallery.model.rules_alone, gallery.subject(best.photo)).crop, probes[best.face].crop):
        yield f"The probe is the same photo as {gallery.entries[best.photo].name}, so that match says nothing."


def answer(ranking: Ranking) -> tuple[str, str]:
    """A search's result in words: a headline, and the grounds for it."""
    headline, grounds = _answer(ranking)
    is_group = len(ranking.probes) > 1 and ranking.only_face is None
    return headline, f"The probe's {len(ranking.probes)} faces were all searched for. " * is_group + grounds


def _answer(ranking: Ranking) -> tuple[str, str]:
    name, matches = METHOD_NAMES[ranking.method], ranking.matches(_MOST_JUDGED)
    best, accepted = matches[0], [match for match in matches if match.verdict == "same"]
    if best.strangers is None:
        return f"{best.person} ranks first by {name}, with no verdict.", "The model has too few reference pairs here."
    chance = chance_sentence((accepted or matches)[0].strangers or 0)
    if len(accepted) > 1:
        return f"{len(accepted)} people stand out by {name}, led by {accepted[0].person}.", chance
    if accepted:
        return f"{accepted[0].person} stands out by {name}.", chance
    if all(match.verdict == "different" for match in matches):
        return f"Nobody here: {name} rejects everyone.", f"The nearest is {best.person}."
    return "Nobody here is a clear match.", f"{best.person} ranks first by {name}. {[*best.withheld, chance][0]}"


def chance_sentence(strangers: float) -> str:
    """A sentence on how likely a stranger is to score as high, given the expected number of such `strangers`."""
    if strangers >= 1.5:
        return f"In a gallery of this size, up to {strangers:,.0f} strangers may score as high."
    chance = -math.expm1(-strangers)
    bound = "up to " * (0.01 <= chance <= 0.99) + rough_percent(chance)
    return f"In a gallery of this size, the chance that a stranger scores as high is {bound}."
