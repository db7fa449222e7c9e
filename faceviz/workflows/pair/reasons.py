"""Why `same` was withheld from a pair, in sentences that each fit under a headline."""

from collections.abc import Iterator

from faceviz.engine.evaluation.verdict import Judgement
from faceviz.engine.methods.joint_bayes.upside_down_control import Shared


def reasons(judgement: Judgement) -> list[str]:
    """The reasons for withholding `same`, the most important first. There is always at least one."""
    found = [*_about_the_photos(judgement)]
    if judgement.band and judgement.band.is_near_chance:
        found.append("At these poses every method of this model is close to guessing.")
    if (shared := judgement.shared) and (shared.tone or shared.texture):
        found.append(
            f"With one face upside down, {share_surviving(shared):.0%} of the likeness survives: "
            "it is tone and texture, which strangers share."
        )
    if not found and judgement.band and judgement.band.decider:
        return ["To a network, strangers who share a look or a lens can score this high."]
    return list(dict.fromkeys(found)) or [
        "The photos are alike in light, camera or expression, and without that the score is not high enough."
    ]


def share_surviving(shared: Shared) -> float:
    """The share of the cross term that is left when one face is turned upside down."""
    return min(max(float(shared.upside_down / shared.cross), 0.0), 1.0) if shared.cross > 0 else 1.0


def _about_the_photos(judgement: Judgement) -> Iterator[str]:
    yield from (f"The {role} photo {phrase}, so strangers can score high." for role, phrase in judgement.unreadable)
    if not judgement.common_flaws:
        return
    gallery, probe = judgement.common_flaws
    if "drawn" in gallery and "drawn" in probe:
        yield "Both faces are drawn or rendered, and to a model of photos all such faces look alike."
    elif both := [flaw for flaw in gallery if flaw in probe]:
        yield f"Both photos are {' and '.join(both[:2])}, and strangers who share a flaw score as one person does."
    else:
        yield f"One photo is {gallery[0]} and the other {probe[0]}, and strangers score high in two poor photos."
