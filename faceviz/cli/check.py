"""The commands that check whether the pictures mean what they say."""

import pkgutil
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faceviz.cli.study import Jobs
from faceviz.cli.terminal import (
    JsonFlag,
    ModelOption,
    print_json,
    print_table,
    progress_bar,
    tell,
    tell_skipped,
    tell_warnings,
)

if TYPE_CHECKING:
    from faceviz.storage.outputs import FileSet
    from faceviz.workflows.checks.findings import Finding
    from faceviz.workflows.study.settings import Study

_WIDTH = 110

app = typer.Typer(help="Check that the maps and scores mean what they say.", no_args_is_help=True)

DataSet = Annotated[Path | None, typer.Argument(help="A folder of faces or a manifest. Default: rendered heads.")]
Pairs = Annotated[int, typer.Option(metavar="N", help="The most genuine pairs to use, spread over yaws and people.")]
Seed = Annotated[int, typer.Option(metavar="N", help="For the choice of pairs, and all else that is random.")]
Report = Annotated[Path | None, typer.Option(metavar="DIR", help="Write the figure and the JSON here.")]


def _add(name: str, question: str, usual_pairs: int, turned_only: bool = False) -> None:
    """Add the command for the check in `workflows/checks/NAME.py`."""

    @app.command(name, help=question)
    def command(
        dataset: DataSet = None,
        model: ModelOption = None,
        pairs: Pairs = usual_pairs,
        seed: Seed = 0,
        as_json: JsonFlag = False,
        report: Report = None,
        jobs: Jobs = None,
    ) -> None:
        from faceviz.pools.tasks import working_with
        from faceviz.storage.outputs import FileSet, check_outputs
        from faceviz.workflows.checks.sample import draw_sample
        from faceviz.workflows.study.settings import Study

        files = FileSet("check", report, (f"{name}.json", f"{name}.pdf", f"{name}.png")) if report else None
        check_outputs([files], (study := Study(dataset, model=model)).inputs())
        with working_with(jobs, None), progress_bar() as progress:
            sample = draw_sample(dataset, model, pairs, seed, progress, turned_only)
            finding = pkgutil.resolve_name(f"faceviz.workflows.checks.{name}:check_{name}")(sample, progress)
        tell_warnings(sample.warnings)
        tell_skipped(sample.skipped)
        result = {
            "check": name,
            "protocol": sample.protocol,
            "conclusions": finding.conclusions,
            "measure": finding.measure,
            "rows": [asdict(row) for row in finding.rows],
            "warnings": sample.warnings,
            "skipped": [each._asdict() for each in sample.skipped],
        }
        if as_json:
            print_json(result)
        else:
            _print(sample.protocol, finding)
        if files:
            _write_report(files, study, result, finding)


def _print(protocol: str, finding: "Finding[Any]") -> None:
    for words in (*finding.conclusions, "", protocol, f"{finding.measure} Brackets are 95% intervals over people."):
        print(textwrap.fill(words, _WIDTH, subsequent_indent="  "))
    print()
    print_table(finding.table)


def _write_report(files: "FileSet", study: "Study", result: dict[str, Any], finding: "Finding[Any]") -> None:
    from faceviz.figures.study.check_figures import write_check_figure
    from faceviz.storage.json_files import write_json
    from faceviz.storage.outputs import writing
    from faceviz.storage.relative_paths import folder_remover

    record, *figures = paths = [files.folder / name for name in files.names]
    shorten = folder_remover([study.source, study.model], [each["path"] for each in result["skipped"]])
    skipped = [{key: shorten(text) for key, text in each.items()} for each in result["skipped"]]
    words = {"protocol": shorten(result["protocol"]), "warnings": [*map(shorten, result["warnings"])]}
    with writing([files], study.inputs()):
        write_json(record, "faceviz-check", 1, result | words | {"skipped": skipped})
        for path in figures:
            write_check_figure(path, record.stem, finding.rows)
    tell(f"Wrote {', '.join(map(str, paths))}")


_add("deletion", "Does hiding what a map ranks highest move the score more than hiding at random?", 60)
_add("delta", "Do the patches with higher δ tell people apart better than those with lower?", 200, turned_only=True)
_add(
    "geometry", "On rendered heads, does δ follow how well the gallery's view shows each patch?", 150, turned_only=True
)
_add("jitter", "How far do scores and verdicts move when the five points are a little off?", 36)
