"""The report as one web page, which needs no other file and no connection."""

import base64
import io
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import numpy as np
from PIL import Image

from faceviz.figures.report.tables import (
    MISSING,
    group_table,
    measures,
    method_names,
    percent,
    signed,
    span,
    yaw_name,
)
from faceviz.figures.theme import LIGHT
from faceviz.workflows.study.analyse.errors import disagreements, sole_errors, worst_trials
from faceviz.workflows.study.analyse.summary import Difference, Measures, Summary
from faceviz.workflows.study.recipes import StudyRecipe, not_rerun
from faceviz.workflows.study.results import Evaluation, Item

# SVG files by (kind, yaw).
Pictures = Mapping[tuple[str, float | None], bytes]

_PAIRS_SHOWN, _DISAGREEMENTS_SHOWN = 3, 10
_KINDS = ("impostor", "genuine")
_CAPTIONS = {
    "eer": "Equal error rate against the probe's yaw. Bars are 95% intervals; methods are set slightly apart. "
    "A faint point off its curve has too few trials.",
    "people": "Accuracy against the number of training people.",
    "det": "DET: the two errors at every threshold. The diagonal marks the EER.",
    "roc": "ROC, with the false accept rate on a log scale.",
    "cmc": "CMC: how often the probe's own person is among the best so many of the galleries that it met.",
    "histograms": "Scores of genuine and impostor trials.",
    "tippett": "Tippett plot of the calibrated likelihood ratios.",
}
_STYLE = f"""
body {{ font: 15px/1.5 system-ui, sans-serif; color: {LIGHT.text}; background: white; max-width: 64rem;
  margin: 2rem auto; padding: 0 1.5rem }}
h1 {{ font-size: 1.6rem; margin-bottom: .2rem }} h2 {{ font-size: 1.2rem; margin-top: 2.2rem }} h3 {{ font-size: 1rem }}
table {{ border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }}
th, td {{ padding: .3rem .6rem; text-align: right; border-bottom: 1px solid {LIGHT.line} }} td {{ white-space: nowrap }}
th {{ vertical-align: bottom }} th:first-child, td:first-child {{ text-align: left }} .table {{ overflow-x: auto }}
td small {{ display: block; font-size: 11px }} @media print {{ table {{ font-size: 9px }} th, td {{ padding: .2rem }} }}
small, figcaption, .note {{ color: {LIGHT.muted}; font-size: 13px }} .warning {{ color: {LIGHT.warning} }}
figure {{ display: inline-block; vertical-align: top; margin: .5rem 1.5rem 1rem 0; width: 29rem; max-width: 100% }}
figure img {{ width: 100% }} figure.pair {{ width: 9.4rem; margin-right: .8rem; overflow-wrap: anywhere }}
.pair img {{ width: 50% }} code {{ background: {LIGHT.well}; padding: .15rem .4rem }} summary {{ cursor: pointer }}
"""


def report_page(
    evaluation: Evaluation, summary: Summary, recipe: StudyRecipe, pictures: Pictures, with_faces: bool
) -> str:
    names, source = method_names(evaluation, summary), evaluation.study.source
    title = f"Verification errors: {source.resolve().name}" if source else "Verification errors"
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body><h1>{escape(title)}</h1>",
        f"<p>{escape(evaluation.protocol)}</p>",
        *(f'<p class="warning">{escape(warning)}</p>' for warning in evaluation.warnings),
        *_overview(summary, names, pictures),
        f'<p class="note">{escape(" ".join(summary.notes))} A dash means no trials, or too few.</p>',
        *_differences(summary, names),
        *_disagreements(evaluation, summary, names),
    ]
    for yaw in summary.yaws:
        parts += _pose(summary, names, pictures, yaw)
        if with_faces:
            parts += _worst_pairs(evaluation, summary, names, yaw)
    return "\n".join([*parts, *_skipped(evaluation), *_recipe(recipe), "</body></html>\n"])


def _overview(summary: Summary, names: Mapping[str, str], pictures: Pictures) -> Iterator[str]:
    if summary.yaws == (None,):
        columns = [measures(summary.row(method, None), intervals=True) for method in names]
        yield _table(["Measure", *names.values()], ([name, *(each[name] for each in columns)] for name in columns[0]))
        return
    yield "<h2>Equal error rate</h2>" + _figure("eer", pictures["eer", None])
    lines = (
        [yaw_name(yaw, summary.either_side), *(_eer_cell(summary.row(method, yaw)) for method in names)]
        for yaw in summary.yaws
    )
    yield _table(["Probe yaw", *names.values()], lines)


def _eer_cell(row: Measures) -> str:
    doubt = f"{row.genuine} genuine" if row.low is None else span(row.low, row.high)
    return MISSING if row.is_gap else f"{percent(row.eer)} <small>({doubt})</small>"


def _differences(summary: Summary, names: Mapping[str, str]) -> Iterator[str]:
    def cell(found: Difference | None) -> str:
        if found is None:
            return MISSING
        value = f"<b>{signed(found.difference)}</b>" if found.is_clear else signed(found.difference)
        return value if found.low is None else f"{value} <small>({signed(found.low)}, {signed(found.high)})</small>"

    compared = {found[:2] for found in summary.differences}
    pairs = [pair for pair in itertools.combinations(names, 2) if pair in compared]
    if not pairs:
        return
    yield "<h2>Paired differences</h2>"
    lines = (
        [escape(f"{names[b]} − {names[a]}"), *(cell(summary.difference(a, b, yaw)) for yaw in summary.yaws)]
        for a, b in pairs
    )
    yield _table(["EER, in points", *(yaw_name(yaw, summary.either_side) for yaw in summary.yaws)], lines)
    yield (
        '<p class="note">Both methods meet the same trials and resamples. Bold marks a 95% interval that leaves out 0, '
        "with no correction for the number of comparisons.</p>"
    )


def _disagreements(evaluation: Evaluation, summary: Summary, names: Mapping[str, str]) -> Iterator[str]:
    pairs = summary.differences if evaluation.study.is_scores else ()
    if pairs:
        yield '<h2>Where the systems disagree</h2><p class="note">Each is at its own equal-error threshold. '
        yield "<code>disagreements.csv</code> lists every such trial.</p>"
    for pair in pairs:
        first, second = names[pair.first], names[pair.second]
        counts = [len(errors) for errors in sole_errors(evaluation, summary, pair)]
        heading = f"Only {first} is wrong on {counts[0]:,} trials, and only {second} on {counts[1]:,}"
        lines = (
            [
                *map(
                    escape,
                    (d.trial, _KINDS[d.genuine], f"{d.first_score:.4g}", f"{d.second_score:.4g}", names[d.wrong]),
                )
            ]
            for d in disagreements(evaluation, summary, pair, _DISAGREEMENTS_SHOWN)
        )
        table = _table(["Trial", "Kind", first, second, "Wrong"], lines)
        yield f"<details{' open' * (len(pairs) == 1)}><summary>{escape(heading)}</summary>{table}</details>"


def _pose(summary: Summary, names: Mapping[str, str], pictures: Pictures, yaw: float | None) -> Iterator[str]:
    yield "<h2>Curves</h2>" if yaw is None else f"<h2>Probe at {yaw_name(yaw, summary.either_side)}</h2>"
    if yaw is not None:
        rows = {method: measures(summary.row(method, yaw)) for method in names}
        headings = [name for name in rows[summary.methods[0]] if any(row[name] != MISSING for row in rows.values())]
        lines = ([escape(names[method]), *(row[name] for name in headings)] for method, row in rows.items())
        yield _table(["Method", *headings], lines)
    if groups := [row for row in summary.groups if row.yaw == yaw]:
        headings, *cells = group_table(groups)
        lines = ([*map(escape, [names.get(r.method, "Verdict"), *c])] for r, c in zip(groups, cells, strict=True))
        yield _table(["Method", *headings], lines)
    yield from (_figure(kind, svg) for (kind, at), svg in pictures.items() if at == yaw)


def _worst_pairs(
    evaluation: Evaluation, summary: Summary, names: Mapping[str, str], yaw: float | None
) -> Iterator[str]:
    trials, faces = evaluation.trials, evaluation.faces
    if not faces or not faces.has_photos or trials.gallery is None or trials.probe is None:
        return
    for method, name in names.items():
        row = summary.row(method, yaw)
        errors = worst_trials(trials, method, yaw, row.threshold)
        if row.is_gap or not any(map(len, errors)):
            continue
        yield f"<details><summary>Worst errors of {escape(name)}</summary>"
        for kind, found in zip(("Falsely rejected", "Falsely accepted"), errors, strict=True):
            for trial in found[:_PAIRS_SHOWN]:
                pair = faces.items[trials.gallery[trial]], faces.items[trials.probe[trial]]
                people = escape(" and ".join(dict.fromkeys(item.entry.person for item in pair)))
                caption = f"<figcaption>{kind}: {people}, score {trials.scores[method][trial]:.3g}</figcaption>"
                yield f'<figure class="pair">{"".join(map(_face, pair))}{caption}</figure>'
        yield "</details>"


def _face(item: Item) -> str:
    """An <img> of the item's face. It is made from the crop's pixels, so it carries none of the photo's metadata."""
    if item.crop is None:
        return ""
    file = io.BytesIO()
    Image.fromarray(np.clip(item.crop, 0, 255).astype(np.uint8)).save(file, "JPEG", quality=85)
    return _image("jpeg", file.getvalue(), item.entry.name)


def _skipped(evaluation: Evaluation) -> Iterator[str]:
    if skipped := evaluation.faces.skipped if evaluation.faces else ():
        yield f"<h2>Skipped files</h2><details><summary>{len(skipped)} not used</summary><ul>"
        yield from (f"<li>{escape(path)}: {escape(reason)}</li>" for path, reason in skipped)
        yield "</ul></details>"


def _recipe(recipe: StudyRecipe) -> Iterator[str]:
    settings = recipe.study.settings.as_json()
    facts = {
        "Settings": {
            name: settings[name] for name in (recipe.study.protocol.only if recipe.study.is_scores else settings)
        },
        "Points": {"finder": recipe.finder, "corrected photos": len(recipe.corrections)} if recipe.finder else {},
        "Versions": recipe.versions,
        "Digests": recipe.digests,
    }
    yield "<h2>Make it again</h2><p><code>faceviz evaluate recipe recipe.json --report DIR</code></p>"
    yield from (f'<p class="warning">{escape(sentence)}</p>' for sentence in not_rerun(recipe.rules_not_rerun))
    for heading, values in facts.items():
        said = (
            f"{name} {'+'.join(map(str, v)) or 'none' if isinstance(v, tuple) else v}" for name, v in values.items()
        )
        if values:
            yield f'<p class="note"><b>{heading}:</b> {escape(", ".join(said))}</p>'


def _table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """An HTML table. The headings are escaped here, but the cells must already be HTML."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in line)}</tr>" for line in lines)
    return f'<div class="table"><table><tr>{head}</tr>\n{body}</table></div>'


def _figure(kind: str, svg: bytes) -> str:
    return f"<figure>{_image('svg+xml', svg, _CAPTIONS[kind])}<figcaption>{_CAPTIONS[kind]}</figcaption></figure>"


def _image(kind: str, content: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
