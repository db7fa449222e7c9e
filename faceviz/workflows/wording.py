"""A comparison in words, the same in the window, the terminal and the exported figure."""

from faceviz.engine.evaluation.reference import Band, Reference, Verdict
from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.joint_score import JointScore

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
    """Without its folders, which can be long and private."""
    return name.replace("\\", "/").rsplit("/", 1)[-1]


def printable(text: str) -> str:
    """A file's name may hold bytes that no font or document can."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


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
        return f"{_capitalised(clauses[0])} whether this is one person."
    return _capitalised("; ".join(clauses)) + "."


def reference_note(comparison: Comparison) -> str:
    """What the verdict rests on, and how often the deciding method errs there."""
    key, band = comparison.deciding_method, comparison.band
    reference = comparison.scores[key].reference if key else None
    if key is None or band is None or reference is None:
        return "The maps and raw scores still hold."
    return f"{_capitalised(comparison.method_label(key))} is the most reliable method on {_record(band, reference)}"


def joint_headline(joint: JointScore, variant: str) -> str:
    method = joint.variant(variant)
    name = joint.system.title if variant == "both" else f"With {VARIANTS[variant]}, {joint.system.title}"
    if method.verdict is None:
        return f"{name} scores {signed(method.score)}, with too few reference pairs for a verdict."
    what = "whether this is one person" if method.verdict == "inconclusive" else "this pair"
    return f"{name} {_VERBS[method.verdict][0]} {what}."


def joint_note(joint: JointScore, variant: str) -> str:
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
    rates = listed([f"{_percent(t.equal_error.rate)} of {kind} pairs" for kind, t in reference.by_kind.items()])
    return f"{count:,} reference pairs {apart}. Forced to answer, it gets {rates} wrong."


def _percent(rate: float) -> str:
    return "under 1%" if rate < 0.01 else f"{rate:.0%}"


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
