"""The time of one comparison with every method, once the faces are found.

python -m benchmarks.comparing GALLERY PROBE
"""

import statistics
import timeit
from dataclasses import replace
from pathlib import Path

import typer
from threadpoolctl import threadpool_limits

from faceviz.engine.model import Model
from faceviz.storage.photos import read_photo
from faceviz.workflows.compare import choose_model, compare_aligned
from faceviz.workflows.comparison import comparison_as_json
from faceviz.workflows.subjects import align_subject, find_subject


def main(gallery: Path, probe: Path) -> None:
    first, second = (find_subject(read_photo(path)) for path in (gallery, probe))
    model = choose_model(None, first.photo.rendered and second.photo.rendered)

    def seconds(chosen: Model) -> float:
        def compare() -> None:
            comparison_as_json(compare_aligned(chosen, [align_subject(first, chosen)], align_subject(second, chosen)))

        return statistics.median(timeit.repeat(compare, number=1, repeat=25))

    with threadpool_limits(1):
        whole, peer = seconds(model), seconds(replace(model, joint=None, cross_pose=None, tuned=None))
    print(f"{1000 * whole:.0f} ms with maps, variants and baselines: {whole / peer:.1f} times the paper's rules alone")


if __name__ == "__main__":
    typer.run(main)
