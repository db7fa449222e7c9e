"""The report folder: figures, tables, scores, a web page and the recipe."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from faceviz.engine.arrays import Bools
from faceviz.figures import error_curves
from faceviz.figures.report_font import report_fonts
from faceviz.figures.report_latex import latex_table
from faceviz.figures.report_page import report_page
from faceviz.figures.report_tables import method_names
from faceviz.figures.saving import saved_figure
from faceviz.progress import Progress
from faceviz.storage.atomic import replacing
from faceviz.storage.report_folders import one_run
from faceviz.storage.tables import write_table
from faceviz.workflows.exports import refuse_to_overwrite
from faceviz.workflows.study.disagreements import Disagreement, disagreements
from faceviz.workflows.study.recipes import recipe_of, write_recipe
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.score_files import export_scores
from faceviz.workflows.study.summary import Difference, Summary, applicable

PAGE = "report.html"

Drawing = Callable[[Figure], None]


def write_report(
    folder: Path,
    evaluation: Evaluation,
    summary: Summary,
    progress: Progress = lambda doing, fraction: None,
    with_faces: bool = False,
) -> Path:
    """Returns the web page. The report replaces an earlier one whole, and no other file in the folder is touched."""
    with one_run(folder, _inputs(evaluation)):
        if evaluation.study.is_scores and summary.differences:
            refuse_to_overwrite(path := folder / "disagreements.csv", _inputs(evaluation))
            found = (each for pair in summary.differences for each in disagreements(evaluation, summary, pair))
            write_table(path, Disagreement._fields, found)
        return _write_files(folder, evaluation, summary, progress, with_faces)


def _write_files(folder: Path, evaluation: Evaluation, summary: Summary, progress: Progress, with_faces: bool) -> Path:
    names, recipe = method_names(evaluation, summary), recipe_of(evaluation)
    # Scripts expect the curves of listed pairs beside the tables.
    figure_folder = folder if evaluation.trained else folder / "figures"
    drawings = {
        (kind, yaw): (figure_folder / f"{kind}{_suffix(yaw)}.pdf", draw)
        for kind, yaw, draw in _drawings(summary, names)
    }
    score_files = list(_score_files(folder / "scores", evaluation, summary))
    results, differences, groups_file, latex, recipe_file, page = tables = [
        folder / name for name in ("results.csv", "differences.csv", "groups.csv", "table.tex", "recipe.json", PAGE)
    ]
    figures = [path.with_suffix(suffix) for path, _ in drawings.values() for suffix in (".pdf", ".svg")]
    inputs = _inputs(evaluation)
    for path in (*tables, *figures, *(path for path, _, _ in score_files)):
        refuse_to_overwrite(path, inputs)

    pictures = {}
    for done, (key, (path, draw)) in enumerate(drawings.items()):
        progress("Drawing the figures", 0.7 * done / len(drawings))
        pictures[key] = _write_figure(path, draw)
    for done, (path, method, chosen) in enumerate(score_files):
        export_scores(path, evaluation, method, chosen, partial(_scores_progress, progress, done, len(score_files)))
    rows = [row.as_json() for row in summary.rows]
    write_table(results, list(rows[0]), [list(row.values()) for row in rows])
    if groups := [row.as_json() for row in summary.groups]:
        write_table(groups_file, list(groups[0]), [list(row.values()) for row in groups])
    write_table(differences, Difference._fields, summary.differences)
    _write(latex, latex_table(summary, names, evaluation.protocol).encode(errors="replace"))
    write_recipe(recipe_file, recipe)
    _write(page, report_page(evaluation, summary, recipe, pictures, with_faces).encode(errors="replace"))
    return page


def _drawings(summary: Summary, names: dict[str, str]) -> Iterator[tuple[str, float | None, Drawing]]:
    if summary.yaws != (None,):
        yield "eer", None, partial(error_curves.draw_eer, summary=summary, names=names)
    if len(names) < len(summary.methods):
        yield "people", None, partial(error_curves.draw_accuracy, rows=summary.rows, names=names)
    for yaw in summary.yaws:
        rows = [row for row in summary.rows if row.yaw == yaw and row.method in names and not row.is_gap]
        if len(summary.yaws) > 1 and all(row.is_thin for row in rows):
            continue
        for kind, draw, drawn in (
            ("det", error_curves.draw_det, rows),
            ("roc", error_curves.draw_roc, rows),
            ("cmc", error_curves.draw_cmc, [row for row in rows if row.cmc]),
            ("histograms", error_curves.draw_histograms, rows),
            ("tippett", error_curves.draw_tippett, [row for row in rows if row.tippett]),
        ):
            if drawn:
                yield kind, yaw, partial(draw, rows=drawn, names=names)


def _score_files(folder: Path, evaluation: Evaluation, summary: Summary) -> Iterator[tuple[Path, str, Bools | None]]:
    """bob takes a file as one experiment, so each yaw has its own too. Gaps are left out, as they are not failures."""
    for method in summary.methods:
        stem = re.sub(r"\W", "_", method)
        at = {yaw: applicable(evaluation.trials, method, yaw) for yaw in summary.yaws}
        at = {yaw: chosen for yaw, chosen in at.items() if not summary.row(method, yaw).is_gap}
        if at:
            yield folder / f"{stem}.csv", method, np.any(list(at.values()), axis=0)
        if len(summary.yaws) > 1:
            yield from ((folder / "by_yaw" / f"{stem}{_suffix(yaw)}.csv", method, chosen) for yaw, chosen in at.items())


def _inputs(evaluation: Evaluation) -> list[Path]:
    study = evaluation.study
    photos = [item.entry.path for item in evaluation.faces.items] if evaluation.faces else []
    # No photo is taken for a table or a figure unless it is misnamed, so only such photos need checking.
    misnamed = [path for path in photos if path and path.suffix in (".csv", ".tex", ".json", ".html", ".pdf", ".svg")]
    return [Path(path) for path in (*study.score_files, study.pair_list, study.model, *misnamed) if path]


def _write_figure(path: Path, draw: Drawing) -> bytes:
    """Write a PDF and an SVG, and return the SVG."""
    svg = io.BytesIO()
    with saved_figure(path, (error_curves.COLUMN, error_curves.COLUMN)) as figure:
        matplotlib.rcParams["font.family"] = report_fonts()  # Until the figure is saved.
        draw(figure)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    _write(path.with_suffix(".svg"), svg.getvalue())
    return svg.getvalue()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _scores_progress(progress: Progress, done: int, files: int, doing: str, fraction: float) -> None:
    progress(doing, 0.7 + 0.3 * (done + fraction) / files)


def _suffix(yaw: float | None) -> str:
    """The suffix has no point, which LaTeX would take for the start of the extension."""
    return "" if yaw is None else f"_{yaw:+g}".replace("+0", "0").replace(".", "p")
