"""The commands that work on a data set: train, calibrate, evaluate pose and evaluate recipe."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceviz.cli.own_rules import RuleOption, load_rules, scored_by
from faceviz.cli.reporting import show_evaluation
from faceviz.cli.runs import FigureOrder, Order, run_sweep, show_sweep
from faceviz.cli.settings import chosen_settings
from faceviz.cli.terminal import (
    ColumnOption,
    JsonFlag,
    LabelColumnOption,
    print_json,
    progress_bar,
    tell,
    tell_skipped,
    tell_warnings,
)

if TYPE_CHECKING:
    from faceviz.storage.corrections import Correction
    from faceviz.workflows.study.results import Evaluation
    from faceviz.workflows.study.settings import Study


def _of_figure(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="Figure for a paper")


DataSetArgument = Annotated[Path, typer.Argument(help="A folder of faces, a manifest, or a file of embeddings.")]
ModelOutput = Annotated[
    str, typer.Option("--output", "-o", metavar="MODEL", help="A file, or a bare name in the library.")
]
GivenModel = Annotated[str | None, typer.Option(metavar="M", help="Evaluate this model, and train none.")]
Labels = Annotated[Path | None, typer.Option(metavar="FILE", help="The people of a file of embeddings, a line each.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="For splits and starts. Default: 0.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="How many cores to use. Default: all.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the work to this Dask scheduler.")]
Report = Annotated[Path | None, typer.Option(metavar="DIR", help="Write figures, tables and the recipe here.")]
WithFaces = Annotated[bool, typer.Option("--with-faces", help="Put the worst pairs' faces in the report.")]


def train(
    context: typer.Context,
    dataset: DataSetArgument,
    output: ModelOutput,
    labels: Labels = None,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train every method on your own faces."""
    from faceviz.pools.tasks import working_with
    from faceviz.storage.models.library import model_destination
    from faceviz.storage.outputs import check_outputs
    from faceviz.workflows.study.prepare.faces import prepare_faces
    from faceviz.workflows.study.run.train import train_model
    from faceviz.workflows.study.settings import Study

    path = model_destination(output)
    study = Study(dataset, companion=labels, settings=chosen_settings(context))
    study = replace(study, columns=tuple(column or ()), label_column=label_column)
    check_outputs([path], study.inputs())
    with working_with(jobs, scheduler), progress_bar() as progress:
        faces = prepare_faces(study, progress)
        tell(faces.data.understood)
        tell_skipped(faces.skipped, most=len(faces.skipped))
        done = train_model(faces, study.settings, path, progress)
    tell_warnings((*faces.warnings, *done.warnings))
    held_out = f"; {done.reference_people} others gave its reference scores" * bool(done.reference_people)
    unit = "photos" if faces.has_photos else "rows"
    print(f"{path}: trained on {done.photos} {unit} of {done.people} people{held_out}.")


def calibrate(
    dataset: Annotated[
        Path, typer.Argument(help="A folder of faces or a manifest, with several photos of each person.")
    ],
    output: ModelOutput,
    model: Annotated[str, typer.Option(metavar="BASE", help="The model to start from.")] = "photos",
    network: Annotated[
        Path | None, typer.Option(metavar="FILE.onnx", help="Add this face network, and leave the rest as it is.")
    ] = None,
    pixel_range: Annotated[
        str | None, typer.Option(metavar="RANGE", help="The network's: 0..255, -1..1, 0..1, imagenet or -128..127.")
    ] = None,
    channel_order: Annotated[
        str | None, typer.Option(metavar="rgb|bgr", help="The network's. Both are found by trying, if not given.")
    ] = None,
    seed: Seed = None,
    as_json: JsonFlag = False,
    jobs: Jobs = None,
) -> None:
    """Fit a model's verdicts to your own people and camera, or add a face network to it."""
    from faceviz.pools.tasks import working_with
    from faceviz.storage.models.library import model_destination
    from faceviz.workflows.study.run.add_network import calibrate_or_add, network_choice
    from faceviz.workflows.study.settings import Settings, Study

    path, study = model_destination(output), Study(dataset, settings=Settings(seed=seed or 0))
    with working_with(jobs, None), progress_bar() as progress:
        done = calibrate_or_add(study, model, network_choice(network, pixel_range, channel_order), path, progress)
    assert done.faces
    tell(done.faces.data.understood)
    tell_skipped(done.faces.skipped, most=len(done.faces.skipped))
    tell_warnings(done.warnings)
    if as_json:
        found = {"model": str(path), "base": done.base, "people": done.people, "photos": done.photos}
        print_json(found | done.as_json() | {"warnings": done.warnings})
    else:
        print(*done.sentences(), f"Wrote {path}.", sep="\n")


def pose(
    context: typer.Context,
    dataset: DataSetArgument,
    labels: Labels = None,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="halves|paper", help="paper is 90/90/20. Default: paper for FERET, else halves."),
    ] = None,
    oracle: Annotated[
        str | None, typer.Option(metavar="second|leaky", help="IGM's second photo. Default: the set's spare ones.")
    ] = None,
    impostors: Annotated[
        int | None, typer.Option(metavar="N", help="The most other people that a probe meets. Default: 100.")
    ] = None,
    model: GivenModel = None,
    rule: RuleOption = None,
    pool_sides: Annotated[bool | None, typer.Option("--pool-sides", help="Join left and right.")] = None,
    bands: Annotated[str | None, typer.Option(metavar="0,45,90", help="Count each probe at the nearest yaw.")] = None,
    group_by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also give errors by this column.")] = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="relevance=4,16", help="A run for each value of one setting.")
    ] = None,
    figure: Annotated[Path | None, _of_figure("Write EER against yaw, with its numbers beside it.", "OUT.pdf")] = None,
    width: Annotated[str, _of_figure("Of column, page and slide.", "W")] = "column",
    methods: Annotated[str | None, _of_figure("Those to draw. Default: all, or one in a sweep.", "A,B")] = None,
    seed: Seed = None,
    as_json: JsonFlag = False,
    report: Report = None,
    with_faces: WithFaces = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Error against pose for every method, trained and tested on different people."""
    from faceviz.workflows.study.analyse.runs import swept
    from faceviz.workflows.study.settings import Study

    study = Study(dataset, companion=labels, model=model, settings=chosen_settings(context))
    study = replace(study, columns=tuple(column or ()), label_column=label_column)
    setting, _, values = (sweep or "").partition("=")
    studies = swept(study, setting, values) if sweep else [study]
    drawn = FigureOrder.checked(figure, width, methods) if figure else None
    order, rules = Order.checked(studies, report, with_faces, drawn, rule or ()), load_rules(rule or ())
    if sweep:
        show_sweep(results := run_sweep(studies, rules, jobs, scheduler), as_json)
    else:
        results = [show_evaluation(scored_by(rules, run(study, jobs, scheduler), jobs, scheduler), as_json)]
    order.write(results)


def recipe(
    file: Annotated[Path, typer.Argument(metavar="RECIPE.json", help="From a report's folder.")],
    rule: RuleOption = None,
    as_json: JsonFlag = False,
    report: Report = None,
    with_faces: WithFaces = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Make a report again, and say if the data or the versions have changed."""
    from faceviz.workflows.study.recipes import departures, read_recipe

    made = read_recipe(file)
    order = Order.checked([made.study], report, with_faces, rules=rule or (), recipe=file)
    evaluation = scored_by(load_rules(rule or ()), run(made.study, jobs, scheduler, made.corrections), jobs, scheduler)
    evaluation = replace(evaluation, warnings=(*evaluation.warnings, *departures(made, evaluation)))
    order.write([show_evaluation(evaluation, as_json)])


def run(
    study: "Study", jobs: int | None, scheduler: str | None, corrections: "Mapping[str, Correction] | None" = None
) -> "Evaluation":
    from faceviz.pools.tasks import working_with
    from faceviz.workflows.study.prepare.faces import prepare_faces
    from faceviz.workflows.study.run.evaluate import evaluate

    with working_with(jobs, scheduler), progress_bar() as progress:
        takes_corrections = corrections is not None and study.protocol.takes_corrections
        return evaluate(study, prepare_faces(study, progress, corrections) if takes_corrections else None, progress)
