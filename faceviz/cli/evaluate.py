"""The evaluate commands."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from faceviz.cli import study
from faceviz.cli.reporting import show_evaluation
from faceviz.cli.runs import Order
from faceviz.cli.settings import CommandWithSettings, chosen_settings
from faceviz.cli.terminal import ColumnOption, JsonFlag, LabelColumnOption

app = typer.Typer(help="Measure error rates on a data set.", no_args_is_help=True)
app.command(cls=CommandWithSettings)(study.pose)
app.command()(study.recipe)


@app.command(cls=CommandWithSettings)
def pairs(
    context: typer.Context,
    dataset: study.DataSetArgument,
    labels: study.Labels = None,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    experiment: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="fusion, initialisation, matrices or baselines, for the paper's Table 3, Table 1, Table 2, or "
            "Figures 4 and 5; fisher, for Fisher vectors; or methods, for all that `train` trains.",
        ),
    ] = "fusion",
    model: study.GivenModel = None,
    pair_list: Annotated[
        Path | None,
        typer.Option("--pairs", metavar="FILE", help="A list of pairs. Default: the set's pairs.txt."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For drawn folds and pairs, and random starts.")] = 0,
    as_json: JsonFlag = False,
    report: study.Report = None,
    with_faces: study.WithFaces = False,
    jobs: study.Jobs = None,
    scheduler: study.Scheduler = None,
) -> None:
    """Accuracy on pairs, in folds that share no person."""
    from faceviz.workflows.study.settings import Study

    settings = chosen_settings(context, protocol="pairs")
    chosen = Study(dataset, companion=labels, model=model, settings=settings, pair_list=pair_list)
    chosen = replace(chosen, columns=tuple(column or ()), label_column=label_column)
    order = Order.checked([chosen], report, with_faces)
    order.write([show_evaluation(study.run(chosen, jobs, scheduler), as_json)])


@app.command()
def scores(
    file: Annotated[Path, typer.Argument(help="A file of labelled scores, or a list of genuine scores.")],
    others: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Other systems' files, or the impostor scores.")
    ] = None,
    trials: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A trial list with the labels, joined to the scores by name.")
    ] = None,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    distances: Annotated[bool, typer.Option("--distances", help="A low score means one person.")] = False,
    group_by: Annotated[str, typer.Option(metavar="COLUMN", help="Also give errors by this column.")] = "",
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For the intervals and the held-out half.")] = 0,
    as_json: JsonFlag = False,
    report: study.Report = None,
) -> None:
    """Measure and compare the error rates of other systems' scores."""
    from faceviz.workflows.study.settings import Settings, Study

    others = others or []
    chosen = Study(
        file,
        is_scores=True,
        companion=next(iter(others), None),
        distances=distances,
        settings=Settings(seed=seed, group_by=group_by),
        pair_list=trials,
        more_scores=tuple(others[1:]),
        columns=tuple(column or ()),
        label_column=label_column,
    )
    order = Order.checked([chosen], report)
    order.write([show_evaluation(study.run(chosen, None, None), as_json)])
