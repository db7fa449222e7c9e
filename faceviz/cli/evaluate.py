"""The evaluate commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from faceviz.cli import study
from faceviz.cli.scores import scores
from faceviz.cli.terminal import JsonFlag, print_json, progress_bar, tell_skipped, tell_warnings

_TABLE = "results.csv"

app = typer.Typer(help="Measure error rates on a data set.", no_args_is_help=True)
app.command()(scores)
app.command()(study.pose)
app.command()(study.recipe)


class Experiment(StrEnum):
    fusion = "fusion"
    initialisation = "initialisation"
    matrices = "matrices"
    baselines = "baselines"


@app.command()
def pairs(
    dataset: study.DataSetArgument,
    labels: study.Labels = None,
    experiment: Annotated[
        Experiment, typer.Option(help="The paper's Table 3, Table 1, Table 2, or Figures 4 and 5.")
    ] = Experiment.fusion,
    pair_list: Annotated[
        Path | None,
        typer.Option("--pairs", metavar="FILE", help="Pairs in LFW's format. Default: the set's pairs.txt."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For drawn folds and pairs, and random starts.")] = 0,
    as_json: JsonFlag = False,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the table and the curves here.")] = None,
) -> None:
    """Train and test Joint Bayesian in folds that share no person."""
    from faceviz.storage.tables import write_table
    from faceviz.workflows.evaluate_pairs import evaluate_pairs, results_as_json
    from faceviz.workflows.exports import refuse_to_overwrite
    from faceviz.workflows.pair_sets import load_pair_set

    if report:
        refuse_to_overwrite(report / _TABLE, filter(None, (dataset, labels, pair_list)))
    with progress_bar() as progress:
        data = load_pair_set(dataset, pair_list, seed, progress, labels)
        tell_warnings(data.warnings)
        results = evaluate_pairs(data, experiment, seed, progress)
    tell_skipped(data.skipped)

    summary = results_as_json(results, data)
    rows = summary["results"]
    # Printed first, so that a report folder that cannot be written does not cost the run.
    if as_json:
        print_json(summary)
    else:
        print(f"{'method':30}{'people':>7}{'accuracy':>10}{'± s.e.':>8}{'EER':>8}")
        for row in rows:
            error = "n/a" if row["standard_error"] is None else f"{row['standard_error']:.2%}"
            print(f"{row['method']:30}{row['training_people']:7}{row['accuracy']:10.2%}{error:>8}{row['eer']:8.2%}")
    if report:
        from faceviz.figures.pair_figures import save_pair_figures

        write_table(report / _TABLE, list(rows[0]), [list(row.values()) for row in rows])
        save_pair_figures(report, results)
