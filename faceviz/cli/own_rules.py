"""`--rule FILE.py:NAME`. This is the only place that runs a user's file, and no lower layer may import it."""

import contextlib
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faceviz.cli.terminal import print_table, progress_bar
from faceviz.errors import InputError

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Summary
    from faceviz.workflows.study.own_rule import OwnRule
    from faceviz.workflows.study.results import Evaluation

RuleOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE.py:NAME", help="Run this file, and score its function of the patches too. Repeatable."),
]
_BASELINE = "wiam"


def load_rules(options: Sequence[str]) -> "list[OwnRule]":
    from faceviz.workflows.study.own_rule import own_rules

    modules: dict[str, types.ModuleType] = {}
    functions = {}
    for option in options:
        file, _, name = option.rpartition(":")
        if not file or not name.isidentifier():
            raise InputError(f"--rule {option}: give a Python file and a function in it, as in rules.py:my_rule.")
        if name in functions:
            raise InputError(f"--rule {option}: another rule is named {name}. Rename one of them.")
        if file not in modules:
            modules[file] = _run(file, name)
        defined = vars(modules[file])
        if name not in defined:
            own = [key for key, value in defined.items() if getattr(value, "__module__", "") == defined["__name__"]]
            raise InputError(f"--rule {option}: {file} has no {name}. It defines: {', '.join(own) or 'no function'}.")
        functions[name] = defined[name]
    return own_rules(functions)


def scored_by(
    rules: "Sequence[OwnRule]", evaluation: "Evaluation", jobs: int | None, scheduler: str | None
) -> "Evaluation":
    if not rules:
        return evaluation

    from faceviz.pools.tasks import working_with
    from faceviz.workflows.study.run.rule_scores import with_own_rules

    # What a rule prints must not end up in the JSON.
    with working_with(jobs, scheduler), contextlib.redirect_stdout(sys.stderr), progress_bar() as progress:
        return with_own_rules(evaluation, rules, progress)


def print_differences(evaluation: "Evaluation", summary: "Summary") -> None:
    from faceviz.figures.report.tables import DIFFERENCE_HEADINGS, difference_cells

    for name in evaluation.own_rules:
        print(f"\n{name} − {evaluation.method_names[_BASELINE]}, paired; below 0, {name} is better")
        found = (summary.difference(_BASELINE, name, yaw) for yaw in summary.yaws)
        print_table([DIFFERENCE_HEADINGS, *(difference_cells(each) for each in found if each)])


def _run(file: str, rule: str) -> types.ModuleType:
    from faceviz.workflows.study.own_rule import described, line_in

    try:
        source = Path(file).read_bytes()
    except OSError as error:
        raise InputError(f"--rule {file}:{rule}: cannot be read ({error.strerror}). Check the path.") from error
    # Dataclasses look their module up by name.
    module = sys.modules[f"faceviz_rule_{rule}"] = types.ModuleType(f"faceviz_rule_{rule}")
    module.__file__ = file
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        line = line_in(file, error) or getattr(error, "lineno", None) or 1
        raise InputError(
            f"Rule {rule!r} ({file}, line {line}): its file raised {described(error)}. Mend it, and run again."
        ) from error
    return module
