"""A gallery's people in order of their likeness to a probe, with verdicts that allow for how many were tried."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.reference import VERDICT_ERROR_RATE, MethodScore, Verdict
from faceviz.engine.joint_bayes.system import KEY
from faceviz.engine.methods import LABELS, METHOD_NAMES, METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.workflows.compare import align_for
from faceviz.workflows.quality import look_identical
from faceviz.workflows.search.gallery import Gallery
from faceviz.workflows.subjects import AlignedFace, Subject
from faceviz.workflows.wording import percent

_MOST_JUDGED = 100


@dataclass(frozen=True)
class Match:
    """A person's best `photo`, by its number in the gallery. `pair` is how `compare` would judge it alone.

    `strangers` is how many photos would be expected to score as high in a gallery of this size that held only others.
    """

    person: str
    path: str
    photo: int
    pair: MethodScore
    strangers: float | None

    @property
    def verdict(self) -> Verdict | None:
        """`same` needs a score that at most one such gallery in twenty would reach by chance."""
        by_chance = self.pair.verdict == "same" and (self.strangers or 0) > VERDICT_ERROR_RATE
        return "inconclusive" if by_chance else self.pair.verdict

    def as_json(self) -> dict[str, Any]:
        found = {"person": self.person, "path": self.path, "score": self.pair.score, "verdict": self.verdict}
        return found | {"pair_verdict": self.pair.verdict, "expected_strangers": self.strangers}


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every photo's score (photos,) by one method."""

    gallery: Gallery
    probe: AlignedFace
    method: str
    scores: Floats

    @cached_property
    def best_photos(self) -> Ints:
        """Each person's best photo, the best person first."""
        order = np.argsort(-self.scores, kind="stable")
        return order[np.sort(np.unique(self.gallery.people[order], return_index=True)[1])]

    def rank_of(self, photo: int) -> int:
        """The place, from 1, of that photo's person."""
        people = self.gallery.people
        return int(np.argmax(people[self.best_photos] == people[photo])) + 1

    def matches(self, count: int, first: int = 0) -> list[Match]:
        return [self._match(photo) for photo in self.best_photos[first : first + count].tolist()]

    def _match(self, photo: int) -> Match:
        entry, record, score = self.gallery.entries[photo], self.gallery.records[photo], float(self.scores[photo])
        band = self.gallery.model.band(float(record["estimate"]), self.probe.face.yaw)
        reference = band.references.get(self.method) if band else None
        pair = MethodScore(score, reference, self.probe.is_doubtful or bool(record["doubtful"]))
        strangers = reference.false_accept_rate(score) * len(self.scores) if reference and pair.verdict else None
        return Match(entry.person, str(entry.path), photo, pair, strangers)


@dataclass(frozen=True, eq=False)
class Search:
    """A probe, and its `rankings` so far, by method."""

    gallery: Gallery
    subject: Subject
    rankings: Mapping[str, Ranking] = field(default_factory=dict)

    def ranked_by(self, method: str, progress: Progress) -> "Search":
        """The search with this method's ranking too. Rules that share their densities are ranked together."""
        if method in self.rankings:
            return self
        model, probe = self.gallery.model, align_for(self.gallery.model, self.subject)
        key, on_fraction = LABELS[method].method, stage(progress, f"Ranking by {METHOD_NAMES[method]}", 0, 1)
        templates, description = self.gallery.records[key], probe.descriptions[key]
        scores = METHODS[key].score_templates(model.trained[key], templates, description, on_fraction)
        found = {name: Ranking(self.gallery, probe, name, values) for name, values in scores.items()}
        return replace(self, rankings={**self.rankings, **found})


def search_methods(model: Model) -> list[str]:
    return [key for key, label in LABELS.items() if label.method in model.trained and not label.needs_oracle]


def chosen_method(model: Model, method: str | None) -> str:
    """The method that was asked for. By default it is the one with the lowest EER over the model's references."""
    offered = search_methods(model)
    if method is not None and method not in offered:
        raise InputError(f"method {method}: this model cannot search by it. Choose from {', '.join(offered)}.")
    shared = [band.references for band in model.bands if all(key in band.references for key in offered)]
    return method or min(offered, key=lambda key: (sum(each[key].worst_eer for each in shared), key != "wiam"))


def story_methods(model: Model, method: str) -> list[str]:
    """GM, WIAM and Joint Bayesian, whose rankings are set side by side, and then the method in use."""
    return [key for key in dict.fromkeys(("gm", "wiam", KEY, method)) if key in search_methods(model)]


def probe_warnings(ranking: Ranking) -> Iterator[str]:
    gallery, probe = ranking.gallery, ranking.probe
    yield from (f"The probe {fault}." for fault in probe.faults)
    if probe.rendered != gallery.model.for_rendered_heads:
        kinds = ("a real photo", "rendered heads") if gallery.model.for_rendered_heads else ("rendered", "real photos")
        yield "The probe is {}, but this model is for {}.".format(*kinds)
    best = int(ranking.best_photos[0])
    if look_identical(align_for(gallery.model.rules_alone, gallery.subject(best)).crop, probe.crop):
        yield f"The probe is the same photo as {gallery.entries[best].name}, so that match says nothing."


def answer(ranking: Ranking) -> tuple[str, str]:
    """What the search found, and what that rests on."""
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
    if best.pair.is_withheld:
        return "Nobody here is a clear match.", f"{best.person} ranks first, but a face is covered or badly placed."
    return "Nobody here is a clear match.", f"{best.person} ranks first by {name}. {chance}"


def chance_sentence(strangers: float) -> str:
    """How usual a score is among as many strangers as the gallery has photos, of the worst kind of photo."""
    if strangers >= 1.5:
        return f"In a gallery of this size, up to {strangers:,.0f} strangers may score as high."
    chance = -math.expm1(-strangers)
    bound = "up to " * (0.01 <= chance <= 0.99) + percent(chance)
    return f"In a gallery of this size, the chance that a stranger scores as high is {bound}."
