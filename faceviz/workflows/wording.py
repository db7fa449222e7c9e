"""A comparison in words, the same in the window, the terminal and the exported figure."""

from faceviz.engine.evaluation.reference import Band, MethodScore, Reference, Verdict
from faceviz.engine.faces.face import JITTER
from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.workflows.comparison import Comparison

CAUTION = "For teaching and research. Not evidence about a person."
VERDICT_LABELS: dict[Verdict | None, str] = {
    "same": "same",
    "different": "different",
    "inconclusive": "cannot tell",
    None: "no verdict",
}
_VERBS: dict[Verdict | None, tuple[str, str]] = {
    "same": ("accepts", "accept"),
    "different": ("rejects", "reject"),
    "inconclusive": ("cannot tell", "cannot tell"),
    None: ("has no verdict", "have no verdict"),
}


def degrees(yaw: float) -> str:
    return f"{round(yaw):+d}°".replace("-", "−") if round(yaw) else "0°"


def number(value: float, digits: int = 3) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def signed(value: float, digits: int = 1) -> str:
    return f"{value:+.{digits}f}".replace("-", "−") if round(value, digits) else f"{0:.{digits}f}"


def file_name(name: str) -> str:
    """A file's name without its folders, which can be long and private."""
    return name.replace("\\", "/").rsplit("/", 1)[-1]


def printable(text: str) -> str:
    """The text with unprintable characters replaced. A file's name may hold bytes that no font or document can."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def verdict_label(method: MethodScore) -> str:
    """The verdict and, where it is open, its leaning."""
    return f"unsure, leans {method.leaning}" if method.verdict == "inconclusive" else VERDICT_LABELS[method.verdict]


def says(method: MethodScore) -> str:
    """What follows the method's name in a sentence."""
    if method.verdict == "inconclusive":
        return f"is unsure, and leans {method.leaning}"
    return {"same": "says same person", "different": "says different people"}.get(
        method.verdict or "", "has no verdict"
    )


def standing(method: MethodScore) -> str:
    share = method.impostors_below
    if share is None:
        return ""
    if 0.01 <= share <= 0.99:
        return f"above {share:.0%} of impostors"
    return f"{'above' if share > 0.5 else 'below'} nearly all impostors"


def explain_score(method: MethodScore, spread: float | None = None) -> list[str]:
    """Lines for the tooltip of a score's strip. `spread` is its error bar."""
    lines, reference = [], method.reference
    if reference:
        same, different, trials = number(reference.same_above), number(reference.different_below), reference.pooled
        lines += [
            f"Same above {same} (blue bar), different below {different} (red bar). This pair is {standing(method)}.",
            f"The equal-error threshold (dashed) is {number(reference.threshold)}.",
            f"The EER is {method.reference_eer:.1%}, on {len(trials.genuine):,} genuine "
            f"and {len(trials.impostor):,} impostor pairs.",
        ]
    if spread:
        size = number(spread, 3 if spread < 1 else 1)
        lines.append(f"Error bar: ±{size}, the standard deviation under landmark jitter of {JITTER:.0%} of the face.")
        if reference and reference.verdict(method.score - spread) != reference.verdict(method.score + spread):
            lines.append("The verdict changes within the bar, so check the points.")
    return lines


def headline(comparison: Comparison) -> str:
    """What the deciding method, WIAM and GM make of the pair."""
    if comparison.deciding_method is None:
        return "Scored, but too few reference pairs exist for a verdict."
    by_verdict: dict[Verdict | None, list[str]] = {}
    for key in dict.fromkeys((comparison.deciding_method, "wiam", "gm")):
        by_verdict.setdefault(comparison.scores[key].verdict, []).append(comparison.method_label(key))
    clauses: list[str] = []
    pair = "this pair"
    for verdict, names in by_verdict.items():
        clause = f"{listed(names)} {_VERBS[verdict][len(names) > 1]}"
        if verdict in ("same", "different"):
            clause, pair = f"{clause} {pair}", "it"
        clauses.append(clause)
    if list(by_verdict) == ["inconclusive"]:
        return f"{capitalised(clauses[0])} whether this is one person."
    return capitalised("; ".join(clauses)) + "."


def reference_note(comparison: Comparison) -> str:
    """What the verdict rests on, and the deciding method's error rate there."""
    key, band = comparison.deciding_method, comparison.band
    reference = comparison.scores[key].reference if key else None
    if key is None or band is None or reference is None:
        return "The maps and raw scores still hold."
    return f"{capitalised(comparison.method_label(key))} is the most reliable method on {_record(band, reference)}"


def most_reliable(comparison: Comparison) -> str:
    """One line on the deciding method."""
    if (key := comparison.deciding_method) is None:
        return "The maps and raw scores still hold."
    method = comparison.scores[key]
    name = f"{comparison.method_label(key)} (EER {percent(method.reference_eer or 0)})"
    return f"The most reliable method here, {name}, {says(method)}."


def joint_headline(joint: JointScore, variant: str) -> str:
    method = joint.variant(variant)
    name = joint.system.title if variant == "both" else f"With {VARIANTS[variant]}, {joint.system.title}"
    if method.verdict is None:
        return f"{name} scores {signed(method.score)}, with too few reference pairs for a verdict."
    return f"{name} {says(method)}."


def joint_note(joint: JointScore, variant: str) -> str:
    """The score's note, in one short line. `joint_grounds` has the rest."""
    method = joint.variant(variant)
    subject = "The log-likelihood ratio is" if variant == "both" else "This variant scores"
    note = ", ".join(filter(None, [f"{subject} {signed(method.score)}", standing(method)]))
    if method.verdict is None or method.reference_eer is None:
        return f"{note}."
    return f"{note}. The EER at these poses is {percent(method.reference_eer)}."


def joint_grounds(joint: JointScore, variant: str) -> str:
    """What the score means, and what its verdict rests on."""
    method = joint.variant(variant)
    if variant == "both":
        better, worse = ("One person explains", "two do") if method.score > 0 else ("Two people explain", "one does")
        meaning = f"{better} these faces better than {worse}, by {number(abs(method.score), 1)} in log-likelihood."
    else:
        meaning = "A variant's score is no likelihood ratio, and has a threshold of its own."
    if joint.band is None or method.reference is None or method.verdict is None:
        return meaning
    return f"{meaning} The verdict rests on {_record(joint.band, method.reference)}"


def _record(band: Band, reference: Reference) -> str:
    count = len(reference.pooled.genuine) + len(reference.pooled.impostor)
    span = "–".join(f"{end:g}" for end in sorted({band.low, band.high}))
    apart = f"{span}° apart" if band.high else "at equal poses"
    return f"{count:,} reference pairs {apart}. Its equal error rate (EER) is {error_rates(reference)}."


def error_rates(reference: Reference) -> str:
    return listed([f"{percent(t.equal_error.rate)} on {kind} pairs" for kind, t in reference.by_kind.items()])


def percent(rate: float) -> str:
    return "under 1%" if rate < 0.01 else "over 99%" if 0.99 < rate < 1 else f"{rate:.0%}"


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
