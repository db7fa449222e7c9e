"""The command line. Commands import the heavy modules themselves, so that `--help` is quick."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import faceviz
from faceviz.cli import check, data, evaluate, lesson, photos, search, study, window
from faceviz.cli.settings import CommandWithSettings
from faceviz.cli.terminal import whole_output
from faceviz.console import as_a_shell_would_expand, prepare_process
from faceviz.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command("open")(window.open_window)
app.command()(photos.compare)
app.command()(search.search)
app.command()(photos.detect)
app.command()(photos.score)
app.command(cls=CommandWithSettings)(study.train)
app.command()(study.calibrate)
app.command()(data.shortcut)
app.command()(data.cache)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(check.app, name="check")
app.add_typer(data.app, name="data")
app.add_typer(lesson.app, name="lesson")


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """See why two face photos score as they do. With no command, opens the window."""
    if version:
        print(f"faceviz {faceviz.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        window.open_window()


def main(arguments: Sequence[str] | None = None) -> None:
    prepare_process()
    if arguments is None and os.name == "nt":
        arguments = as_a_shell_would_expand(sys.argv[1:])
    try:
        with whole_output():
            _with_bare_flags(typer.main.get_command(app), sys.argv if arguments is None else arguments)(
                arguments, prog_name="faceviz"
            )
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _with_bare_flags(command: Any, arguments: Sequence[str]) -> Any:
    """Typer's help would show `<bool>` beside a flag, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for name, inner in getattr(command, "commands", {}).items():
        if name in arguments:
            _with_bare_flags(inner, arguments)
    return command
