"""Joint Bayesian's score of the pair, and what all the scores are worth."""

from dataclasses import replace

from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.figures.charts.chart import Chart
from faceviz.figures.pair import components, region_maps
from faceviz.figures.pair.patch_maps import Look
from faceviz.learn.demo import Choice, Number, Outcome, Slider, span
from faceviz.learn.demos.own_pair import scores_picture
from faceviz.learn.demos.walk_through.pictures import face, stranger, walk_demo
from faceviz.learn.pictures import Column, Row
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.wording import signed

_NO_SYSTEM = "This model has no Joint Bayesian part, so it cannot tell."


def _joint_score(comparison: Comparison) -> JointScore | None:
    """The deciding method's score, if that is a Joint Bayesian one, and else the paper's own."""
    scores = (comparison.explained.get(key or "") for key in (comparison.deciding_method, KEY))
    return next((each for each in scores if isinstance(each, JointScore)), None)


def _chosen(comparison: Comparison, who: str) -> tuple[Comparison, str]:
    return stranger(comparison) if who == "stranger" else (comparison, "")


def _departures(comparison: Comparison, times: float) -> Outcome:
    gallery, probe = face(comparison, "gallery"), face(comparison, "probe")
    if (joint := _joint_score(comparison)) is None:
        return Outcome(
            {"costs": _NO_SYSTEM, "version": "The second paper's method is Joint Bayesian."}, Row([gallery, probe])
        )
    shares, usual = joint.explanation(), story.term_amounts(joint.impostor_terms, 1)
    (a, b), terms = shares.coordinates, story.term_amounts(shares.terms, 1)
    first, average, second = (
        region_maps.sketch(title, joint.system, times * departure)
        for title, departure in (
            ("The gallery's departure", a),
            ("The average face", 0 * a),
            ("The probe's departure", b),
        )
    )
    version = f", here in its “{joint.method.title}” version" * (joint.method.key != KEY)
    version = f"The second paper's method is Joint Bayesian{version}."
    costs = (
        f"Every face starts at a loss, the larger the more unusual it is: {signed(terms['gallery'])} for the gallery "
        "and "
        f"{signed(terms['probe'])} for the probe" + (f", where {signed(usual['probe'])} is usual." if usual else ".")
    )
    return Outcome(
        {"costs": costs, "version": version},
        Row([Column([gallery, first]), average, Column([probe, second])], [1, 1.25, 1]),
    )


def _agreement(comparison: Comparison, who: str) -> Outcome:
    shown, credit = _chosen(comparison, who)
    joint = shown.explained.get(own.method.key) if (own := _joint_score(comparison)) else None
    if not isinstance(joint, JointScore):
        return Outcome({"sum": _NO_SYSTEM}, Row([face(comparison, "gallery"), face(shown, who)]), credit)
    terms, usual = story.term_amounts(joint.explanation().terms, 1), story.term_amounts(joint.impostor_terms, 1)
    sides = (0, shown.gallery), (-1, shown.probe)
    maps: list[Chart] = [
        replace(region_maps.region_chart(joint, place, cells, Look(), side.rendered), title=f"Where they agree: {role}")
        for (place, side), role, cells in zip(
            sides, ("gallery", who), region_maps.region_maps(joint, term="cross"), strict=True
        )
    ]
    total = (
        f"That comes to the cross term, {signed(terms['cross'])}"
        + (f" (the average impostor's is {signed(usual['cross'])})" if usual else "")
        + f"; with the two losses, {signed(terms['gallery'] + terms['probe'])}, and what every pair gets, "
        f"{signed(terms['constant'])}, the score is {signed(sum(terms.values()))}" + "."
    )
    return Outcome({"sum": total}, Row([components.agreement_chart(joint.explanation()), Column(maps)], [2, 1]), credit)


def _verdict(comparison: Comparison, who: str) -> Outcome:
    shown, credit = _chosen(comparison, who)
    joint, decider = _joint_score(shown), shown.deciding_method
    keys = dict.fromkeys(filter(None, [*story.ENDS, joint.method.key if joint else None, decider]))
    scores = scores_picture([(key, shown.method_label(key), shown.scores[key]) for key in keys])
    reference = shown.scores[decider].reference if decider else None
    if decider is None or reference is None:
        verdict, doubt = wording.headline(shown), "A score alone says nothing about who this is."
    else:
        name, odds = shown.method_label(decider), wording.odds(shown.log10_lr or 0.0)
        verdict = (
            f"{name}, the most reliable method at these poses, decides: {wording.answer(shown)}, at odds of {odds}."
        )
        rate = wording.rough_percent(reference.worst_eer)
        doubt = (
            f"It can be wrong: tuned to err equally both ways, it misjudges {rate} of pairs like this, "
            "and strangers who share a look, a room or a flaw score higher than others."
        )
        overruled = [key for key in story.ENDS if {shown.scores[key].verdict, shown.verdict} == {"same", "different"}]
        if overruled and (weaker := shown.scores[overruled[-1]].reference_eer):
            names = wording.listed([*map(shown.method_label, overruled)])
            doubt = (
                f"{names} would say otherwise, but such a rule misjudges {wording.rough_percent(weaker)} of pairs like "
                f"this, and {name} {rate}."
            )
        if shown.withheld:
            verdict, doubt = wording.headline(shown), shown.withheld[0]
    scores = replace(scores, title="Over the blue bar a method says same, over the red one different")
    picture = Row([Column([face(shown, "gallery"), face(shown, who)]), scores], [1, 3.2])
    return Outcome(
        {"verdict": verdict, "doubt": doubt}, picture, credit, warnings=() if shown.withheld else shown.warnings[:2]
    )


_WHO = Choice("who", "Against the gallery", {"probe": "This probe", "stranger": "A stranger"})

DEMOS = [
    walk_demo(
        "departures",
        "The average face, and a sketch of how each face departs from it.",
        [Slider("times", "Exaggerate", span(0, 4, 0.25), 1, "×", steps=True)],
        [
            Number("version", "a sentence that names the method", None),
            Number("costs", "a sentence on the two faces' own terms", None),
        ],
        _departures,
    ),
    walk_demo(
        "agreement",
        "Joint Bayesian's cross term, by component and by region.",
        [_WHO],
        [Number("sum", "a sentence on how the terms add up", None)],
        _agreement,
    ),
    walk_demo(
        "verdict",
        "The scores over their references.",
        [_WHO],
        [Number("verdict", "a sentence on the verdict", None), Number("doubt", "one on what could be wrong", None)],
        _verdict,
    ),
]
