"""The search command."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    from faceviz.workflows.search.probes import Found


def search(
    dataset: Annotated[Path, typer.Argument(help="The gallery: a folder of photos, a folder each, or a manifest.")],
    probes: Annotated[list[Path], typer.Argument(metavar="PROBE...", help="The photos to look for.")],
    method: Annotated[
        str | None, typer.Option(metavar="KEY", help="Such as wiam or joint_bayes. Default: the most reliable.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many people to list.")] = 5,
    probe_face: Annotated[
        int | None, typer.Option(metavar="N", help="Only this face of a group photo, from 1. Default: every face.")
    ] = None,
    model: ModelOption = None,
    as_json: JsonFlag = False,
    jobs: Jobs = None,
) -> None:
    """Rank a gallery's people by their likeness to each probe. This is not evidence about a person."""
    from faceviz.pools.tasks import working_with
    from faceviz.storage.photos.photo import read_photo
    from faceviz.workflows.search.probes import Searcher
    from faceviz.workflows.wording import CAUTION

    searcher, results = Searcher(dataset, model, method and method.lower()), []
    with working_with(jobs, None), progress_bar() as progress:
        for done, probe in enumerate(probes):
            progress("Searching", done / len(probes))
            results.append(searcher.find(partial(read_photo, probe), top, progress, probe_face))
    if len(results) == 1 and results[0].error and not as_json:
        raise results[0].error
    for gallery in searcher.galleries.values():
        tell_skipped(gallery.skipped, most=len(gallery.skipped))
        tell_warnings(gallery.warnings)
    for probe, found in zip(probes, results, strict=True):
        tell_warnings([f"{probe}: {warning}" for warning in found.warnings])
        if found.error:
            tell(str(found.error))
        elif not as_json:
            for number, each in enumerate(found.faces or [found], 1):
                _print_matches(f"{probe}, face {number}" if found.faces else str(probe), each)
    if as_json:
        print_json([{"probe": str(probe)} | found.as_json() for probe, found in zip(probes, results, strict=True)])
    else:
        print(CAUTION)


def _print_matches(probe: str, found: "Found") -> None:
    from faceviz.workflows.wording import verdict_word

    print(f"{probe}: {found.answer}\n")
    lines = [["person", "score", *["adjusted"] * (found.matches[0].adjusted is not None), "verdict", "photo"]]
    for match in found.matches:
        scores = (f"{score:.3f}" for score in (match.pair.score, match.adjusted) if score is not None)
        lines.append([match.person, *scores, verdict_word(match.verdict), match.path])
    print_table(lines)
    print()
