"""One patch's way through the chosen rule, with its numbers filled in."""

from faceviz.engine.free_parts.rules import Rule
from faceviz.gui.widgets.formula import Formula
from faceviz.workflows.inspection import PatchDetail
from faceviz.workflows.wording import number

# Each stands for that model's density at the patch.
SYMBOLS = {
    "client": "<i>C<sub>i</sub></i>",
    "world_gallery": "<i>W<sub>i</sub></i>",
    "world_probe": "<i>W<sub>j</sub></i>",
    "oracle": "<i>C<sub>j</sub></i>",
}


def patch_formulas(detail: PatchDetail, rule: Rule, patch_count: int, score: float) -> list[Formula]:
    """Three lines, of which the last is the share and the score."""
    values = {name: f"e<sup>{number(log, 2)}</sup>" for name, log in detail.log_densities.items()}
    client, world = rule.sides
    in_symbols, in_numbers = ((client.format(**n), f"{client} + {world}".format(**n)) for n in (SYMBOLS, values))
    result = f"= <b>{_short(detail.rule_posterior)}</b>"
    # A rule with a posterior of its own must not seem to contradict the map's.
    p = "<i>P</i>" if rule.sides == Rule.sides else f"<i>P</i><sub>{rule.name}</sub>"

    lines: list[Formula]
    if rule.sides != Rule.sides:
        lines = [[f"{p} =", in_symbols], ["=", in_numbers, result]]
    elif rule.weighted_by_delta:
        ratios = [(names["world_gallery"], names["world_probe"]) for names in (SYMBOLS, values)]
        delta: Formula = ["<i>δ</i> = min(1,", ratios[0], ") = min(1,", ratios[1], f") = <b>{_short(detail.delta)}</b>"]
        lines = [[f"{p} =", in_symbols, "=", in_numbers, result], delta]
    else:
        ignored = f"<i>δ</i> = {_short(detail.delta)}, which {rule.name} ignores"
        lines = [[f"{p} =", in_symbols, "=", in_numbers, result], [ignored]]

    term = f"log {p}" if rule.geometric else "<i>δP</i>" if rule.weighted_by_delta else p
    mean = f"Σ {term}", "Σ <i>δ</i>" if rule.weighted_by_delta else str(patch_count)
    lead = f"{rule.name} =" if rule.geometric else f"{rule.name} = log"
    share = f"= <b>{detail.share:.2%}</b>&nbsp;&nbsp;&nbsp;"
    return [*lines, ["share =", (term, f"Σ {term}"), share, lead, mean, f"= {number(score)}"]]


def _short(value: float) -> str:
    if value >= 0.0005 or value == 0:
        return f"{value:.3f}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}×10<sup>{number(int(exponent), 0)}</sup>"
