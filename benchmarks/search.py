"""A search's speed, on prepared galleries of LFW's photos: the command on 183, and the window on 10,000.

The large gallery repeats the small one's templates, since their values do not change the work.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.timing import Row, median_seconds, quiet
from benchmarks.window import paint_when, settle, shown_window
from faceviz.storage.tables.records import write_table
from faceviz.workflows.search.gallery import Gallery, list_gallery, prepare_gallery

_SMALL, LARGE, _MOST_GB = 183, 10_000, 2


def measure(data: Path) -> Iterator[Row]:
    photos = sorted((data / "lfw").absolute().glob("*/*_0001.jpg"))
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, FACEVIZ_HOME=home):
        manifest = Path(home, "gallery.csv")
        write_table(manifest, ["path", "person"], [[str(path), path.parent.name] for path in photos[:_SMALL]])
        gallery = prepare_gallery(list_gallery(manifest), "photos", quiet)
        search, compare = median_seconds(_command("search", manifest, photos[-1]), _command("compare", *photos[-2:]))
        measured = f"{search / compare:.2f}x its time ({search:.2f} s, {compare:.2f} s)"
        yield Row(f"search among {_SMALL} photos, against compare", measured, "at most 2x", search <= 2 * compare)
        yield from _in_the_window(enlarged(gallery), photos[-2:])


def _command(*arguments: str | Path) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, "-m", "faceviz", *arguments], check=True, capture_output=True)


def enlarged(gallery: Gallery) -> Gallery:
    rows = np.arange(LARGE) % len(gallery.entries)
    entries = tuple(replace(gallery.entries[row], person=f"person {number}") for number, row in enumerate(rows))
    return replace(
        gallery, entries=entries, digests=tuple(gallery.digests[row] for row in rows), records=gallery.records[rows]
    )


def _in_the_window(gallery: Gallery, probes: list[Path]) -> Iterator[Row]:
    prepared = mock.patch("faceviz.workflows.search.gallery.prepare_gallery", return_value=gallery)
    with prepared, shown_window("search") as window:
        search = window.search
        search.open(gallery.source)
        settle(window)

        def answer(method: str, probe: Path) -> float:
            """The time from a dropped probe to the painted answer."""
            began = time.perf_counter()
            search.choose_method(method)
            window.controller.open_file("probe", probe)
            paint_when(
                lambda: bool(
                    search.ranking and (search.ranking.method, search.ranking.probes[0].name) == (method, str(probe))
                )
            )
            took = time.perf_counter() - began
            settle(window)
            return took

        joint = float(np.median([answer("joint_bayes", probe) for probe in probes * 2]))
        rules = float(np.median([answer("wiam", probe) for probe in probes]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    work = f"From a dropped probe to the answer among {LARGE:,} photos"
    yield Row(f"{work}, by Joint Bayesian", f"{joint:.2f} s", "at most 1 s", joint <= 1)
    yield Row(f"{work}, by the patch rules", f"{rules:.1f} s, with progress shown")
    yield Row("The process's peak of memory, run alone", f"{peak:.2f} GB", f"under {_MOST_GB} GB", peak < _MOST_GB)
