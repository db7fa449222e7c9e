"""Results to standard output; progress and warnings to standard error."""

import contextlib
import errno
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from faceviz.errors import InputError
from faceviz.progress_bar import progress_bar as progress_bar

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ModelOption = Annotated[
    str | None,
    typer.Option(metavar="M", help="photos, rendered, or a model file. Default: whichever suits the pair."),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A table's column of scores or of embeddings, by name or number. Repeatable."),
]
LabelColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="A table's column of labels, by name or number, or none.")
]


@contextlib.contextmanager
def whole_output() -> Iterator[None]:
    """Turn a full disk into one message. Buffered output would otherwise fail only as Python exits."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        # Windows calls a closed pipe an invalid argument.
        is_closed = error.errno == errno.EPIPE or (
            os.name == "nt" and error.errno == errno.EINVAL and not error.filename
        )
        if not (is_closed or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            raise
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115 (or Python would try the flush again)
        if is_closed:  # The reader, such as `head`, has what it wants.
            sys.exit(1)
        name = error.filename or "standard output"
        raise InputError(f"{name}: cannot be written ({error.strerror}). Free some space, and run again.") from error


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
