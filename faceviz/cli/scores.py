"""The command that evaluates another system's scores."""

from pathlib import Path
from typing import Annotated

import typer

from faceviz.cli.terminal import JsonFlag, progress_bar


def scores(
    file: Annotated[Path, typer.Argument(help="bob's formats, a CSV of label and score, or a list of genuine scores.")],
    impostors: Annotated[Path | None, typer.Argument(help="The impostor scores, if FILE lists the genuine.")] = None,
    distances: Annotated[bool, typer.Option("--distances", help="A low score means one person.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For the intervals and the held-out half.")] = 0,
    as_json: JsonFlag = False,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write figures and tables here.")] = None,
) -> None:
    """Measure the error rates of another system's scores."""
    from faceviz.cli.reporting import show_evaluation
    from faceviz.workflows.study.score_files import evaluate_score_file
    from faceviz.workflows.study.settings import Settings, Study

    study = Study(file, is_scores=True, companion=impostors, distances=distances, settings=Settings(seed=seed))
    with progress_bar() as progress:
        evaluation = evaluate_score_file(study, progress)
    show_evaluation(evaluation, as_json, report)
