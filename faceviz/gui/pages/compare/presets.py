"""The rules' two presets, in words."""

from dataclasses import replace

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.methods import WIAM_TUNED
from faceviz.gui.pair.answer import Words
from faceviz.workflows import story, wording
from faceviz.workflows.comparison import Comparison

PUBLISHED_TIP = "The five rules by the paper's own recipe"
TUNED_TIP = (
    "The same five rules with a wider crop, a mirrored gallery, world models adapted from a common one,\n"
    "and scores T-normalised against other people. Switching brings masked patches back"
)


def answer_words(comparison: Comparison, against: Comparison | None) -> Words:
    """The note names only a method that has a row."""
    shown = replace(comparison, scores={key: each for key, each in comparison.scores.items() if key != WIAM_TUNED})
    more = wording.reference_note(shown)
    if comparison.deciding_method == WIAM_TUNED:
        more += " The tuned preset has a lower EER."
    note = wording.most_reliable(shown)
    if against:
        note = f"{note.rstrip('.')} (probe 1)."
    return Words(story.headline(comparison, against), note, more)


def other_preset(comparison: Comparison) -> str:
    return "Published WIAM" if comparison.model.is_tuned else "Tuned WIAM"


def explain_other(comparison: Comparison, other: MethodScore) -> list[str]:
    """Lines for a tooltip."""
    lines = [f"{other_preset(comparison)}: {wording.verdict_label(other)}, at {wording.number(other.score)}."]
    there, here = other.reference_eer, comparison.scores["wiam"].reference_eer
    if there is not None and here is not None:
        lines.append(f"Its equal error rate at these poses is {there:.1%}, against {here:.1%} in this preset.")
    return lines
