"""Results to standard output; progress and warnings to standard error."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from faceviz.progress_bar import progress_bar as progress_bar

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ModelOption = Annotated[
    str | None,
    typer.Option(metavar="M", help="photos, rendered, or a model file. Default: whichever suits the pair."),
]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *cells in rows:
        print(first.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def tell_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning}")


def tell_skipped(skipped: Sequence[tuple[str, str]], most: int = 5) -> None:
    for path, reason in skipped[:most]:
        tell(f"{path}: {reason}")
    if skipped:
        files = "1 file" if len(skipped) == 1 else f"{len(skipped)} files"
        tell(f"Skipped {files}" + ("; --json lists them all." if len(skipped) > most else "."))
