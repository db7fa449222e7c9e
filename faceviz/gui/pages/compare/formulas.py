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
    values = {name: f"e<sup>{number(log, 2)}</sup>" for name, log in detail.log_densities.items()}
    client, world = rule.sides
    in_symbols, in_numbers = ((client.format(**n), f"{client} + {world}".format(**n)) for n in (SYMBOLS, values))
    posterior = _short(detail.rule_posterior)
    first: Formula = ["<i>P</i> =", in_symbols, "=", in_numbers, f"= <b>{posterior}</b>"]
    ratios = [(names["world_gallery"], names["world_probe"]) for names in (SYMBOLS, values)]
    second: Formula = [
        "<i>δ</i> = min(1,",
        ratios[0],
        ") = min(1,",
        ratios[1],
        f") = <b>{_short(detail.delta)}</b>",
    ]

    share = f"<b>{detail.share:.2%}</b>"
    if rule.geometric:
        term, mean = "log <i>P</i>", [("Σ log <i>P</i>", str(patch_count))]
    elif rule.weighted_by_delta:
        term, mean = "<i>δP</i>", [("Σ <i>δP</i>", "Σ <i>δ</i>")]
    else:
        term, mean = "<i>P</i>", [("Σ <i>P</i>", str(patch_count))]
    lead = f"{rule.name} =" if rule.geometric else f"{rule.name} = log"
    third: Formula = [
        "share =",
        (term, f"Σ {term}"),
        f"= {share}&nbsp;&nbsp;&nbsp;",
        lead,
        *mean,
        f"= {number(score)}",
    ]
    return [first, second, third]


def _short(value: float) -> str:
    if value >= 0.0005 or value == 0:
        return f"{value:.3f}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}×10<sup>{number(int(exponent), 0)}</sup>"
