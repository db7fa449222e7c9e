"""A face network's speed in faceviz, against bare onnxruntime with the same file and one thread.

The file is the one that `FACEVIZ_BENCHMARK_NETWORK` names, or else `models/mobilefacenet.onnx` beside the data.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.search import LARGE, enlarged
from benchmarks.timing import Row, median_seconds, quiet
from faceviz.engine.methods.networks import graph
from faceviz.engine.methods.networks.cosine import NetworkCosine
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.tables.records import write_table
from faceviz.workflows.pair.subjects import find_subject
from faceviz.workflows.search.gallery import list_gallery, prepare_gallery
from faceviz.workflows.search.ranking import Search, answer
from faceviz.workflows.study.run.add_network import NetworkChoice, add_network
from faceviz.workflows.study.settings import Study

_PHOTOS, _PAIRS = 64, 20


def measure(data: Path) -> Iterator[Row]:
    file = Path(os.environ.get("FACEVIZ_BENCHMARK_NETWORK", data.absolute().parent / "models" / "mobilefacenet.onnx"))
    if not file.is_file():
        yield Row(f"Skipped, since {file} is missing", "")
        return
    photos = sorted((data / "lfw").absolute().glob("*/*_0001.jpg"))[:_PHOTOS]
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, FACEVIZ_HOME=home):
        model, manifest = Path(home, "model.npz"), Path(home, "gallery.csv")
        network = add_network(Study(), "photos", NetworkChoice(file), model, quiet).network
        write_table(manifest, ["path", "person"], [[str(path), path.parent.name] for path in photos])
        gallery = enlarged(prepare_gallery(list_gallery(manifest), str(model), quiet))
        subjects = [find_subject(read_photo(path)) for path in photos]
        crops = np.array([network.layout.crop.cut(each.photo.pixels, each.found[0]) for each in subjects])

        runtime = graph.libraries()[1]
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        session, pixels = runtime.InferenceSession(file, options), network.convention.pixels(crops)
        given = session.get_inputs()[0].name
        pixels = np.ascontiguousarray(pixels if network.layout.channels_last else pixels.transpose(0, 3, 1, 2))

        def bare(count: int) -> object:
            return [session.run(None, {given: each[None]}) for each in pixels[:count]]

        def pairs() -> None:
            for first, second in crops[: 2 * _PAIRS].reshape(_PAIRS, 2, *crops.shape[1:]):
                NetworkCosine().explain(network, [network.describe(first)], network.describe(second))

        pairs()
        yield _against(
            "Embedding prepared crops", 1.2, *median_seconds(lambda: network.embed(crops), lambda: bare(_PHOTOS))
        )
        yield _against("Pairs with their exact maps", 2, *median_seconds(pairs, lambda: bare(2 * _PAIRS)))
        search = Search(gallery, (subjects[0],))
        (took,) = median_seconds(lambda: answer(search.ranked_by("network", quiet).rankings["network"]))
    yield Row(f"Ranking and judging {LARGE:,} prepared photos", f"{1000 * took:.0f} ms", "at most 100 ms", took <= 0.1)


def _against(work: str, most: float, ours: float, bare: float) -> Row:
    measured = f"{ours / bare:.2f}x its time ({1000 * ours:.0f} ms, {1000 * bare:.0f} ms)"
    return Row(f"{work}, against bare onnxruntime", measured, f"at most {most}x", ours <= most * bare)
