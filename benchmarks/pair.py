"""The time of one pair of photos, from their files to every method's score."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, seconds
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.compare import compare_photos
from faceviz.workflows.pair.subjects import find_subject

_PAIRS, _MOST_SECONDS = 15, 0.25


def _compare(gallery: Path, probe: Path) -> None:
    compare_photos(read_photo(gallery), read_photo(probe))


def _find(*paths: Path) -> None:
    for path in paths:
        find_subject(read_photo(path))


def measure(data: Path) -> Iterator[Row]:
    sides = (sorted((data / "london" / f"neutral_{pose}").glob("*.jpg")) for pose in ("front", "left_3quarter"))
    first, *pairs = list(zip(*sides, strict=True))[: 1 + _PAIRS]
    _compare(*first)  # Loads the model.
    whole, finding = (statistics.median(seconds(partial(work, *pair)) for pair in pairs) for work in (_compare, _find))
    yield Row(
        "Two London photos, from their files to every method's score, median",
        f"{1000 * whole:.0f} ms, of which {1000 * finding:.0f} ms find the faces",
        f"at most {1000 * _MOST_SECONDS:.0f} ms",
        whole <= _MOST_SECONDS,
    )
