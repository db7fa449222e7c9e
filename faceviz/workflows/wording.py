"""A comparison in words, the same in the window, the terminal and the exported figure."""

from dataclasses import replace

from faceviz.engine.evaluation.reference import Band, MethodScore, Reference, Verdict
from faceviz.engine.faces.face import JITTER
from faceviz.engine.joint_bayes.joint_score import JointScore
from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.workflows.comparison import Comparison

CAUTION = "For teaching and research. Not evidence about a person."
_WHY_WITHHELD = "a face is covered or its points are impossible"
VERDICT_LABELS: dict[Verdict | None, str] = {
    "same": "same",
    "different": "different",
    "inconclusive": "cannot tell",
    None: "no verdict",
}
NEAR_CHANCE = "close to guessing"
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


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def verdict_label(method: MethodScore) -> str:
    """The verdict and, where it is open, its leaning."""
    if method.is_withheld:
        return "unsure, same withheld"
    return f"unsure, leans {method.leaning}" if method.verdict == "inconclusive" else VERDICT_LABELS[method.verdict]


def says(method: MethodScore) -> str:
    """What follows the method's name in a sentence."""
    if method.is_withheld:
        return "is unsure, and withholds same"
    if method.verdict == "inconclusive":
        return f"is unsure, and leans {method.leaning}"
    return {"same": "says same person", "different": "says different people"}.get(
        method.verdict or "", "has no verdict"
    )


def ratio_label(method: MethodScore) -> str:
    return "" if method.log10_lr is None else f"log10 LR {signed(method.log10_lr, 2)}"


def ratio_sentence(method: MethodScore) -> str:
    """The calibrated likelihood ratio as odds, with whatever holds it back. It is empty where there is no verdict."""
    if method.reference is None or (ratio := method.log10_lr) is None:
        return ""
    odds, side = 10 ** abs(ratio), "one person" if method.leaning == "same" else "two people"
    size = "about 1" if odds < 1.05 else f"{float(f'{odds:.2g}'):,g} to 1 for {side}"
    if method.is_withheld:
        return f"The likelihood ratio is capped at {size} ({ratio_label(method)}), because {_WHY_WITHHELD}."
    limit = ", the most that the reference pairs can support" * (ratio in method.reference.log10_lr_bounds)
    return f"The calibrated likelihood ratio is {size} ({ratio_label(method)}){limit}."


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
        if reference.is_enough:
            lines += [
                ratio_sentence(method),
                f"Same above {same} (blue bar), different below {different} (red bar).",
            ]
        lines += [
            f"The ratio is 1 at {number(reference.neutral_score)} (dashed). This pair is {standing(method)}.",
            f"The EER is {error_rates(reference)}, from {len(trials.genuine):,} genuine "
            f"and {len(trials.impostor):,} impostor pairs.",
        ]
    if spread:
        size = number(spread, 3 if spread < 1 else 1)
        lines.append(f"Error bar: ±{size}, the standard deviation under landmark jitter of {JITTER:.0%} of the face.")
        if len({replace(method, score=method.score + step).verdict for step in (-spread, spread)}) > 1:
            lines.append("The verdict changes within the bar, so check the points.")
    return lines


def headline(comparison: Comparison) -> str:
    """What the deciding method, WIAM and GM make of the pair."""
    if comparison.deciding_method is None:
        return f"Scored, but with {_lack(comparison.band)}."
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


def deciding_ratio(comparison: Comparison) -> str:
    """The deciding method's likelihood ratio, as a sentence that follows `reference_note`."""
    return ratio_sentence(comparison.scores[key]) if (key := comparison.deciding_method) else ""


def most_reliable(comparison: Comparison) -> str:
    """One line on the deciding method."""
    if (key := comparison.deciding_method) is None:
        return "The maps and raw scores still hold."
    method = comparison.scores[key]
    name = f"{comparison.method_label(key)} (EER {percent(method.reference_eer or 0)})"
    grounds = _WHY_WITHHELD if method.is_withheld else ratio_label(method)
    return f"The most reliable method here, {name}, {says(method)}: {grounds}."


def joint_headline(joint: JointScore, variant: str) -> str:
    method = joint.variant(variant)
    name = joint.system.title if variant == "both" else f"With {VARIANTS[variant]}, {joint.system.title}"
    if method.verdict is None:
        return f"{name} scores {signed(method.score)}, with {_lack(joint.band)}."
    return f"{name} is {NEAR_CHANCE}." if method.is_near_chance else f"{name} {says(method)}."


def joint_note(joint: JointScore, variant: str) -> str:
    """The score's note, in one short line. `joint_grounds` has the rest."""
    method = joint.variant(variant)
    subject = "The raw score is" if variant == "both" else "This variant scores"
    note = ", ".join(filter(None, [f"{subject} {signed(method.score)}", standing(method)]))
    if method.verdict is None or method.reference_eer is None:
        return f"{note}."
    if method.is_withheld:
        return f"{note}, but {_WHY_WITHHELD}."
    return f"{note}; calibrated, {ratio_label(method)}. The EER here is {percent(method.reference_eer)}."


def joint_grounds(joint: JointScore, variant: str) -> str:
    """What the score means, and what its verdict rests on."""
    method = joint.variant(variant)
    if variant == "both":
        meaning = "The raw score is the model's own log-likelihood ratio, uncalibrated, so its sign decides nothing."
    else:
        meaning = "A variant's score is no likelihood ratio until it is calibrated."
    if joint.band is None or method.reference is None or method.verdict is None:
        return meaning
    return f"{meaning} {ratio_sentence(method)} The verdict rests on {_record(joint.band, method.reference)}"


def _lack(band: Band | None) -> str:
    return "too few reference pairs for a verdict" if band else "no reference pairs this far apart in pose"


def _record(band: Band, reference: Reference) -> str:
    count, (low, high) = len(reference.pooled.genuine) + len(reference.pooled.impostor), band.span
    apart = f"{low:g}–{high:g}° apart" if high else "at equal poses"
    return f"{count:,} reference pairs {apart}. Its equal error rate (EER) is {error_rates(reference)}."


def error_rates(reference: Reference) -> str:
    return listed([f"{percent(t.equal_error.rate)} on {kind} pairs" for kind, t in reference.by_kind.items()])


def percent(rate: float) -> str:
    return "under 1%" if rate < 0.01 else "over 99%" if 0.99 < rate < 1 else f"{rate:.0%}"


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
