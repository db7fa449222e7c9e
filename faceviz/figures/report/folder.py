"""The report folder: figures, tables, scores, a web page and the recipe."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from faceviz.engine.arrays import Bools
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.figures.charts.saving import saved_figure
from faceviz.figures.report.font import report_fonts
from faceviz.figures.report.page import report_page
from faceviz.figures.report.tables import latex_table, method_names
from faceviz.figures.study import error_curves
from faceviz.progress import Progress
from faceviz.storage.atomic import write_bytes
from faceviz.storage.data_sets.entries import Skipped
from faceviz.storage.outputs import FileSet, writing
from faceviz.storage.relative_paths import folder_remover
from faceviz.storage.tables.records import write_table
from faceviz.workflows.study.analyse.errors import Disagreement, disagreements
from faceviz.workflows.study.analyse.score_files import export_scores
from faceviz.workflows.study.analyse.summary import Difference, Summary, applicable
from faceviz.workflows.study.recipes import recipe_of, write_recipe
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.settings import Study

PAGE = "report.html"
_ANY_YAW = r"(_(0|[+-]\d+(p\d+)?))?"

Drawing = Callable[[Figure], None]


def report_files(folder: Path, study: Study, rules: Sequence[str] = ()) -> FileSet:
    """What a report will write, as far as that is known before the study is evaluated."""
    groups = ["groups.csv"] if study.settings.group_by else []
    names = ("results.csv", "differences.csv", *groups, "table.tex", "recipe.json", PAGE)
    figures, methods = "(det|roc|histograms|tippett)", "|".join(map(_stem, [*METHOD_NAMES, *rules]))
    patterns = [rf"{'figures/' * study.is_scores}{figures}\.(pdf|svg)"]
    if not study.protocol.only:
        patterns = [rf"{place}({methods}){_ANY_YAW}\.csv" for place in ("scores/", "scores/by_yaw/")]
        patterns.append(rf"figures/(eer|cmc|{figures}){_ANY_YAW}\.(pdf|svg)")
    return FileSet("report", folder, names, tuple(patterns), holds_one_run=True)


def write_report(
    folder: Path,
    evaluation: Evaluation,
    summary: Summary,
    progress: Progress = lambda doing, fraction: None,
    with_faces: bool = False,
) -> Path:
    """Write the report and return its web page. It replaces an earlier report, and touches no other file."""
    study, evaluation = evaluation.study, _without_folders(evaluation)
    names, recipe = method_names(evaluation, summary), recipe_of(evaluation)
    # Scripts expect the curves of listed pairs beside the tables.
    figure_folder = folder if evaluation.trained else folder / "figures"
    drawings = {
        (kind, yaw): (figure_folder / f"{kind}{_suffix(yaw)}.pdf", draw)
        for kind, yaw, draw in _drawings(summary, names)
    }
    score_files = list(_score_files(folder / "scores", evaluation, summary))
    tables = {folder / name: table for name, table in _tables(evaluation, summary).items()}
    figures = [path.with_suffix(suffix) for path, _ in drawings.values() for suffix in (".pdf", ".svg")]
    files = report_files(folder, study)
    found = map(files.name_of, (*tables, *figures, *(path for path, _, _ in score_files)))

    with writing([replace(files, names=tuple(dict.fromkeys((*files.names, *found))), patterns=())], study.inputs()):
        pictures = {}
        for done, (key, (path, draw)) in enumerate(drawings.items()):
            progress("Drawing the figures", 0.7 * done / len(drawings))
            pictures[key] = _write_figure(path, draw)
        for done, (path, method, chosen) in enumerate(score_files):
            export_scores(path, evaluation, method, chosen, partial(_scores_progress, progress, done, len(score_files)))
        for path, (columns, rows) in tables.items():
            write_table(path, columns, rows)
        write_bytes(folder / "table.tex", latex_table(summary, names, evaluation.protocol).encode(errors="replace"))
        write_recipe(folder / "recipe.json", recipe)
        page = report_page(evaluation, summary, recipe, pictures, with_faces)
        write_bytes(folder / PAGE, page.encode(errors="replace"))
    return folder / PAGE


def _tables(evaluation: Evaluation, summary: Summary) -> dict[str, tuple[Sequence[str], Iterable[Sequence[object]]]]:
    tables: dict[str, Any] = {"differences.csv": (Difference._fields, summary.differences)}
    for name, measured in (("results.csv", summary.rows), ("groups.csv", summary.groups)):
        if rows := [row.as_json() for row in measured]:
            tables[name] = list(rows[0]), [list(row.values()) for row in rows]
    if evaluation.study.is_scores and summary.differences:
        found = (each for pair in summary.differences for each in disagreements(evaluation, summary, pair))
        tables["disagreements.csv"] = Disagreement._fields, found
    return tables


def _without_folders(evaluation: Evaluation) -> Evaluation:
    """The evaluation with local folders removed from its texts and photo names, since a report gets shared."""
    study, faces = evaluation.study, evaluation.faces
    names = [*(item.entry.name for item in faces.items), *(path for path, _ in faces.skipped)] if faces else []
    shorten = folder_remover([*study.score_files, study.pair_list, study.model], names)
    if faces:
        items = (replace(item, entry=replace(item.entry, name=shorten(item.entry.name))) for item in faces.items)
        faces = replace(faces, items=tuple(items), skipped=tuple(Skipped(*map(shorten, s)) for s in faces.skipped))
    warnings = tuple(map(shorten, evaluation.warnings))
    return replace(evaluation, faces=faces, protocol=shorten(evaluation.protocol), warnings=warnings)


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
    """Yield (path, method, trials) for each score file. bob reads a file as one experiment, so each yaw has one too."""
    for method in summary.methods:
        stem = _stem(method)
        at = {yaw: applicable(evaluation.trials, method, yaw) for yaw in summary.yaws}
        at = {yaw: chosen for yaw, chosen in at.items() if not summary.row(method, yaw).is_gap}
        if at:
            yield folder / f"{stem}.csv", method, np.any(list(at.values()), axis=0)
        if len(summary.yaws) > 1:
            yield from ((folder / "by_yaw" / f"{stem}{_suffix(yaw)}.csv", method, chosen) for yaw, chosen in at.items())


def _write_figure(path: Path, draw: Drawing) -> bytes:
    """Write a PDF and an SVG, and return the SVG."""
    svg = io.BytesIO()
    with saved_figure(path, (error_curves.COLUMN, error_curves.COLUMN)) as figure:
        matplotlib.rcParams["font.family"] = report_fonts()  # Until the figure is saved.
        draw(figure)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    write_bytes(path.with_suffix(".svg"), svg.getvalue())
    return svg.getvalue()


def _scores_progress(progress: Progress, done: int, files: int, doing: str, fraction: float) -> None:
    progress(doing, 0.7 + 0.3 * (done + fraction) / files)


def _stem(method: str) -> str:
    return re.sub(r"\W", "_", method)


def _suffix(yaw: float | None) -> str:
    """A yaw as the end of a file name. A decimal point becomes "p", since LaTeX would take it for the extension."""
    return "" if yaw is None else f"_{yaw:+g}".replace("+0", "0").replace(".", "p")
