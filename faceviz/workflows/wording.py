"""A comparison in words, the same in the window, the terminal and the exported figure."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from faceviz.engine.evaluation.reference import Band, Reference
from faceviz.engine.evaluation.verdict import EVEN_ODDS, MethodScore, Verdict
from faceviz.engine.faces.face import JITTER
from faceviz.engine.faces.quality import Quality
from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.reasons import reasons, share_surviving

CAUTION = "For teaching and research. Not evidence about a person."
NEAR_CHANCE = "close to guessing"
_ANSWERS: dict[Verdict | None, str] = {
    "same": "same person",
    "different": "different people",
    "inconclusive": "inconclusive",
    None: "no verdict",
}
# After one method's name, and after several.
_VERBS: dict[Verdict | None, tuple[str, str]] = {
    "same": ("accepts the pair", "accept the pair"),
    "different": ("rejects the pair", "reject the pair"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
    None: ("has no verdict", "have no verdict"),
}
_MOST_NAMED = 10
_ABBREVIATIONS = {rule.name: rule.title for rule in RULES.values()} | {
    "JB": "Joint Bayesian",
    "LR": "likelihood ratio",
    "EER": "equal error rate",
    "FRR": "false reject rate",
    "FAR": "false accept rate",
    "HTER": "half total error rate",
    "Cllr": "cost of the log likelihood ratios",
    "AUC": "area under the ROC curve",
    "ROC": "receiver operating characteristic",
}


def degrees(yaw: float) -> str:
    return f"{round(yaw):+d}°".replace("-", "−") if round(yaw) else "0°"


def number(value: float, digits: int = 3) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def signed(value: float, digits: int = 1) -> str:
    return f"{value:+.{digits}f}".replace("-", "−") if round(value, digits) else f"{0:.{digits}f}"


def adding_up(parts: Sequence[float], digits: int) -> list[float]:
    """Round each part up or down, so that they add up to their rounded sum."""
    scaled = [part * 10**digits for part in parts]
    whole = [math.floor(each) for each in scaled]
    by_remainder = sorted(range(len(whole)), key=lambda place: whole[place] - scaled[place])
    for place in by_remainder[: round(round(sum(parts), digits) * 10**digits) - sum(whole)]:
        whole[place] += 1
    return [each / 10**digits for each in whole]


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


def spelt_out(names: Iterable[str], between: str = " ") -> str:
    """What each abbreviation in the names stands for, to go under them."""
    words = dict.fromkeys(word for name in names for word in name.split() if word in _ABBREVIATIONS)
    return between.join(f"{word}: {_ABBREVIATIONS[word]}." for word in words)


def named_few(names: Sequence[str]) -> str:
    """The first names of a list, to end a sentence."""
    return ", ".join(names[:_MOST_NAMED]) + ("…" if len(names) > _MOST_NAMED else ".")


def poor_photos(photos: Iterable[tuple[str, Quality]]) -> list[str]:
    """A warning for each flaw, which names the photos whose worst flaw it is, the poorest first."""
    by_flaw: dict[str, list[str]] = {}
    for name, quality in sorted(photos, key=lambda photo: photo[1].value):
        for flaw in quality.flaws[:1]:
            by_flaw.setdefault(flaw, []).append(name)
    return [
        f"{counted(len(names), 'poor photo')}, {flaw} but still used: {named_few(names)}"
        for flaw, names in by_flaw.items()
    ]


def verdict_word(verdict: Verdict | None) -> str:
    return verdict or "no verdict"


def verdict_label(method: MethodScore) -> str:
    """The verdict or, where it is inconclusive, what more can be said."""
    if method.guesses and method.verdict:
        return NEAR_CHANCE
    if method.is_withheld:
        return "same withheld"
    if method.verdict == "inconclusive" and method.leaning:
        return f"leans {method.leaning}"
    return verdict_word(method.verdict)


def says(method: MethodScore) -> str:
    """The verdict as words to follow the method's name, such as "says same person"."""
    if method.verdict != "inconclusive":
        return f"says {_ANSWERS[method.verdict]}" if method.verdict else "has no verdict"
    if method.guesses:
        return f"is {NEAR_CHANCE}"
    if method.is_withheld:
        return "scores high, but same is withheld"
    return f"is inconclusive, and leans {method.leaning}" if method.leaning else "is inconclusive"


def odds(log10_lr: float) -> str:
    ratio, side = 10 ** abs(log10_lr), "one person" if log10_lr > 0 else "two people"
    return "about 1 to 1" if ratio < EVEN_ODDS else f"{float(f'{ratio:.2g}'):,g} to 1 for {side}"


def ratio_label(method: MethodScore) -> str:
    return "" if method.log10_lr is None else f"log10 LR {signed(method.log10_lr, 2)}"


def ratio_sentence(method: MethodScore) -> str:
    """A sentence giving the calibrated likelihood ratio as odds, and any limit on it. Empty without a verdict."""
    if method.reference is None or (ratio := method.log10_lr) is None:
        return ""
    size = f"{odds(ratio)} ({ratio_label(method)})"
    if method.is_withheld:
        return f"Allowing for what strangers share, the likelihood ratio is {size}."
    limit = ", the most that the reference pairs can support" * (ratio in method.reference.log10_lr_bounds)
    return f"The calibrated likelihood ratio is {size}{limit}."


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
        trials = reference.pooled
        if reference.is_enough and not method.guesses:
            same = (
                "Same is withheld"
                if math.isinf(method.same_above)
                else f"Same above {number(method.same_above)} (blue bar)"
            )
            lines += [ratio_sentence(method), f"{same}, different below {number(method.different_below)} (red bar)."]
        if method.offset:
            lines.append(f"The pin is at {number(method.level)}: the gallery's photos, on the scale of one.")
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


def answer(comparison: Comparison) -> str:
    """The pair's verdict in a word or two."""
    return _ANSWERS[comparison.verdict]


def headline(comparison: Comparison, against: Comparison | None = None) -> str:
    """The pair's verdict, and then what WIAM and GM make of it. With a second probe, the two verdicts."""
    if against:
        return f"Probe 1: {answer(comparison)}. Probe 2: {answer(against)}."
    if comparison.deciding_method is None:
        return f"Scored, but with {_lack(comparison.band)}."
    if comparison.withheld:
        return "Inconclusive. The score is high, but faceviz cannot call them one person."
    by_verdict: dict[Verdict | None, list[str]] = {}
    for key in ("wiam", "gm"):
        by_verdict.setdefault(comparison.scores[key].verdict, []).append(comparison.method_label(key))
    clauses = [f"{listed(names)} {_VERBS[verdict][len(names) > 1]}" for verdict, names in by_verdict.items()]
    others = "; ".join([clauses[0], *(each.replace("the pair", "it") for each in clauses[1:])])
    is_overruled = next(iter(by_verdict)) != comparison.verdict
    return f"{capitalised(answer(comparison))}. {'The weaker ' + others if is_overruled else capitalised(others)}."


def grounds(comparison: Comparison) -> str:
    """One line on what decided, or on why `same` is withheld."""
    if withheld := comparison.withheld:
        return withheld[0]
    if (key := comparison.deciding_method) is None:
        return "The maps and raw scores still hold."
    name = comparison.method_label(key)
    return f"Decided by {name}, the most reliable method at these poses: {odds(comparison.log10_lr or 0.0)}."


def evidence(comparison: Comparison) -> str:
    """Text on what the upside-down control found, the score that `same` needs, and the photos' quality."""
    judgement = comparison.judgement
    gallery, probe = (quality_words(side.quality) for side in (comparison.gallery, comparison.probe))
    quality = f"Quality, from 0 to 1: gallery {gallery}, probe {probe}."
    shared, controlled = judgement.shared, judgement.controlled
    if shared is None or controlled is None or controlled.adjusted is None:
        return f"This model cannot measure what the pair shares with strangers at these poses.\n\n{quality}"
    cross, flipped = (number(float(term), 1) for term in (shared.cross, shared.upside_down))
    found = f"{METHOD_NAMES[judgement.controlled_key]} finds a likeness of {cross} (its cross term). "
    found += f"With one face upside down that is {flipped}"
    found += f", so {share_surviving(shared):.0%} survives." if shared.cross > 0 and shared.upside_down > 0 else "."
    if judgement.is_barred:
        need = reasons(judgement)[0]
    else:
        bar = signed(controlled.adjusted.same_above + controlled.margin)
        others = "look-alikes" if controlled.margin else "strangers"
        need = f"Same needs an adjusted score over {bar}, which few {others} reach."
    return f"{found} {need}\n\n{quality}"


def quality_words(quality: Quality) -> str:
    return f"{quality.value:.2f}" + (f" ({', '.join(quality.flaws)})" if quality.flaws else "")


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


def method_headline(explained: ExplainedScore, variant: str) -> str:
    method = explained.judged(variant)
    name = explained.method.title if variant == "both" else f"With {VARIANTS[variant]}, {explained.method.title}"
    if method.verdict is None:
        return (
            f"{name} scores {signed(method.score, explained.method.decimals)}, with {_lack(explained.judgement.band)}."
        )
    return f"{name} {says(method)}."


def method_answer(comparison: Comparison, explained: ExplainedScore, variant: str) -> str:
    """One method's headline. If the pair's overall verdict differs from the method's, that comes first."""
    own = method_headline(explained, variant)
    agrees = comparison.verdict in (None, explained.judged(variant).verdict)
    return own if agrees else f"{capitalised(answer(comparison))}, by the most reliable method. {own}"


def method_note(explained: ExplainedScore, variant: str) -> str:
    """One short line on a score and its standing. `method_grounds` gives the longer explanation."""
    method = explained.judged(variant)
    subject = "The raw score is" if variant == "both" else "This variant scores"
    note = ", ".join(filter(None, [f"{subject} {signed(method.score, explained.method.decimals)}", standing(method)]))
    if method.verdict is None or method.reference_eer is None:
        return f"{note}."
    if method.is_withheld:
        return reasons(explained.judgement)[0]
    rate = rough_percent(method.reference_eer)
    return f"{note}: {odds(method.log10_lr or 0.0)}. Equal error rate: {rate}."


def method_grounds(explained: ExplainedScore, variant: str) -> str:
    """What the score means, and what its verdict rests on."""
    method = explained.judged(variant)
    if not isinstance(explained, JointScore):
        meaning = "The raw score is in the method's own units."
    elif variant == "both":
        meaning = "The raw score is the model's own log-likelihood ratio, uncalibrated, so its sign decides nothing."
    else:
        meaning = "A variant's score is no likelihood ratio until it is calibrated."
    if (band := explained.judgement.band) is None or method.reference is None or method.verdict is None:
        return meaning
    return f"{meaning} {ratio_sentence(method)} The verdict rests on {_record(band, method.reference)}"


def _lack(band: Band | None) -> str:
    return "too few reference pairs for a verdict" if band else "no reference pairs this far apart in pose"


def band_name(band: Band) -> str:
    return f"{'Turned' if band.gallery_turn[0] else 'Frontal'} gallery, {_apart(band)}"


def _apart(band: Band) -> str:
    low, high = band.span
    return f"{low:g}–{high:g}° apart" if high else "at equal poses"


def _record(band: Band, reference: Reference) -> str:
    count = len(reference.pooled.genuine) + len(reference.pooled.impostor)
    return f"{count:,} reference pairs {_apart(band)}. Its equal error rate (EER) is {error_rates(reference)}."


def error_rates(reference: Reference) -> str:
    return listed([f"{rough_percent(t.equal_error.rate)} on {kind} pairs" for kind, t in reference.by_kind.items()])


def rough_percent(rate: float) -> str:
    return "under 1%" if rate < 0.01 else "over 99%" if 0.99 < rate < 1 else f"{rate:.0%}"


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
