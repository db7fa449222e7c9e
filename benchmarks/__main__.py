"""Every speed figure beside its target. docs/reference/development.md has the method.

python -m benchmarks DATA_DIR [NAME]...
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import estimators, frames, network, pair, scaling, search, sweep, window
from benchmarks.timing import Row

BENCHMARKS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "gmm": estimators.mixture_fit,
    "densities": estimators.log_densities,
    "joint-bayes": estimators.joint_fit,
    "all-pairs": estimators.all_pairs,
    "pair": pair.measure,
    "window": window.measure,
    "drag": window.drags_against_the_release,
    "search": search.measure,
    "network": network.measure,
    "sweep": sweep.measure,
    "frames": lambda _: frames.measure(),
    "scaling": lambda _: scaling.measure(),
}


def main(
    data: Annotated[Path, typer.Argument(metavar="DATA_DIR", help="The folder that holds london and lfw.")],
    names: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(BENCHMARKS)}. Default: all.")] = None,
) -> None:
    """Prints a Markdown table, row by row. Exits with 1 if a target is missed."""
    if unknown := [name for name in names or () if name not in BENCHMARKS]:
        raise typer.BadParameter(f"{unknown[0]} is no benchmark. Choose from {', '.join(BENCHMARKS)}.")
    if absent := [name for name in ("london", "lfw") if not (data / name).is_dir()]:
        raise typer.BadParameter(f"{data / absent[0]} is missing. See docs/reference/development.md for the layout.")
    print("| Name | Work | Measured | Target | Met |\n|---|---|---|---|---|")
    all_met = True
    for name in names or BENCHMARKS:
        for row in BENCHMARKS[name](data):
            met = ("yes" if row.met else "NO") if row.target else ""
            print(f"| `{name}` | {row.work} | {row.measured} | {row.target or 'none'} | {met} |", flush=True)
            all_met &= row.met
    raise typer.Exit(0 if all_met else 1)


if __name__ == "__main__":
    typer.run(main)
