"""An ONNX graph: what it takes and gives, running it, and where it can be cut into a feature map and an affine tail.

No list of layer names is trusted. A cut counts only if the tail, run on one cell at a time, adds up to the whole.
"""

import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import LARGEST_CROP, Crop, CropPixels
from faceviz.errors import InputError

_ANOTHER = "Give a face recognition network, which turns an aligned face into one vector."
_USUAL_SIDE, _MOST_OUTPUTS, _MOST_BATCH = 112, 3, 256
# Ten numbers or fewer are classes, ages or points. ImageNet's classifiers have 1,000 or 1,001.
_WIDTHS, _IMAGENET = range(11, 4097), (1000, 1001)
_TYPES = {
    "tensor(float)": "float32",
    "tensor(float16)": "float16",
    "tensor(double)": "float64",
    "tensor(uint8)": "uint8",
}
# The cut is looked for among this many of the last nodes, and a finer feature map is pooled to this many cells a side.
_LAST_NODES, _MOST_CELLS = 40, 14
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Layout:
    """What a graph takes and gives. A `batch` of 0 is any number of faces."""

    input: str
    output: str
    width: CropPixels
    height: CropPixels
    colour: bool
    channels_last: bool
    batch: int
    dtype: Literal["float32", "float16", "float64", "uint8"]

    @property
    def crop(self) -> Crop:
        return Crop(self.width, self.height, self.colour)


@dataclass(frozen=True)
class Cut:
    """Two tensors with only affine steps between them: a feature map, and the embedding before it is scaled."""

    features: str
    end: str
    channels_last: bool


def libraries() -> tuple[Any, Any]:
    """onnx and onnxruntime. The second would report its use to Microsoft, unless told not to before it loads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise InputError(
            f"needs onnxruntime, which cannot be loaded here ({error}). See the manual's Install."
        ) from error
    onnxruntime.disable_telemetry_events()
    return onnx, onnxruntime


def parse(data: bytes) -> Any:
    onnx = libraries()[0]
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        model = None
    if model is None or not (model.graph.node and model.opset_import):
        raise InputError("is cut off, or is no ONNX file. Download or export it again.")
    return model


def parts_of(message: Any, kind: str) -> Iterator[Any]:
    """Every tensor ("TensorProto") or node ("NodeProto") in a graph, however deep."""
    name = message.DESCRIPTOR.name
    if name == kind:
        yield message
    for field, value in message.ListFields() if name != "TensorProto" else ():
        if field.message_type:
            for inner in value if isinstance(value, Sequence) else [value]:
                yield from parts_of(inner, kind)


def open_session(model: Any, also: Sequence[str] = ()) -> Any:
    """A session on one core, since faces are shared out among the cores. It gives the tensors `also` too."""
    onnx, runtime = libraries()
    # Given bytes, onnxruntime would look for these in the current folder.
    if any(tensor.external_data for tensor in parts_of(model, "TensorProto")):
        raise InputError("names weights in another file. Calibrate on the network again.")
    if any(node.op_type == "Loop" for node in parts_of(model, "NodeProto")):
        raise InputError("has the operator Loop, which may never end. Export it without one.")
    outputs, known = model.graph.output, len(model.graph.output)
    outputs.extend(onnx.ValueInfoProto(name=name) for name in {*also} - {each.name for each in outputs})
    data = model.SerializeToString()
    del outputs[known:]
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return runtime.InferenceSession(data, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base class.
        raise _cannot_run(error) from error


def run(session: Any, layout: Layout, pixels: Floats, outputs: Sequence[str]) -> list[Floats]:
    """These tensors (n, ...) for faces (n, H, W, channels), whose pixels are in the network's own range."""
    faces = np.ascontiguousarray(pixels if layout.channels_last else pixels.transpose(0, 3, 1, 2), layout.dtype)
    size, found = layout.batch or 1, []
    for start in range(0, len(faces), size):
        given = np.resize(faces[start : start + size], (size, *faces.shape[1:]))
        try:
            found.append(session.run(list(outputs), {layout.input: given}))
        except Exception as error:
            raise _cannot_run(error) from error
    return [np.concatenate([*map(np.atleast_1d, batches)])[: len(faces)] for batches in zip(*found, strict=True)]


def _cannot_run(error: Exception) -> InputError:
    cause = re.sub(r"\[ONNXRuntimeError\] : \d+ : \w+ : |\S+\.(cc|h):\d+ \S+\(.*?\) ", "", " ".join(str(error).split()))
    return InputError(f"cannot be run ({cause:.200}). Export it again, with standard operators only.")


def layout_of(session: Any) -> Layout:
    """The layout, from the graph's input and from its outputs for one picture. Any other kind of network is refused."""
    inputs, outputs = session.get_inputs(), [each.name for each in session.get_outputs()]
    if len(outputs) > _MOST_OUTPUTS:
        raise InputError(f"has {len(outputs)} outputs, as a detector does. {_ANOTHER}")
    shape = [size if isinstance(size, int) and size > 0 else 0 for each in inputs for size in each.shape]
    if len(inputs) != 1 or len(shape) != 4 or inputs[0].type not in _TYPES or not {shape[1], shape[3]} & {1, 3}:
        raise InputError(f"does not take one grey or colour picture. {_ANOTHER}")
    channels_last = shape[1] not in (1, 3)
    batch, channels, *sides = (shape[axis] for axis in ((0, 3, 1, 2) if channels_last else range(4)))
    height, width = (side or _USUAL_SIDE for side in sides)
    if not 8 <= min(height, width) <= max(height, width) <= LARGEST_CROP or batch > _MOST_BATCH:
        raise InputError(f"takes {batch or 1} of {width}×{height} pixels, which is no size for a face. {_ANOTHER}")
    dtype: Any = _TYPES[inputs[0].type]
    layout = Layout(inputs[0].name, "", width, height, channels == 3, channels_last, batch, dtype)
    noise = np.random.default_rng(0).random((1, height, width, channels))
    values = run(session, layout, noise, outputs)
    if not any(np.isfinite(each).all() for each in (*values[:1], *run(session, layout, 255 * noise, outputs[:1]))):
        raise InputError("gives NaN or infinity. Export it again, in its mode for evaluation.")
    vectors = {name: each for name, each in zip(outputs, values, strict=True) if each.size == max(each.shape)}
    if not vectors:
        raise InputError(f"gives a grid of {values[0].shape[1:]} and no vector, as a detector does. {_ANOTHER}")
    if not (embeddings := [name for name, each in vectors.items() if not _is_classes(each)]):
        count = max(each.size for each in vectors.values())
        raise InputError(f"gives {count:,} scores of classes, as a classifier does. Export it without its last layer.")
    return Layout(**vars(layout) | {"output": min(embeddings, key=lambda name: vectors[name].size)})


def _is_classes(output: Floats) -> bool:
    are_probabilities = output.min() >= 0 and math.isclose(output.sum(), 1, abs_tol=1e-2)
    return are_probabilities or output.size in _IMAGENET or output.size not in _WIDTHS


class Tail:
    """The affine end of a network, run by itself."""

    def __init__(self, model: Any, cut: Cut) -> None:
        onnx = libraries()[0]
        self.cut, graph, kept, needed = cut, model.graph, [], {cut.end}
        for node in reversed(graph.node):
            if needed.intersection(node.output) - {cut.features}:
                kept.append(node)
                needed.update(node.input)
        ends = (
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)] for name in (cut.features, cut.end)
        )
        weights = [tensor for tensor in graph.initializer if tensor.name in needed]
        tail = onnx.helper.make_graph(kept[::-1], "tail", *ends, weights)
        known = {"opset_imports": model.opset_import, "functions": model.functions}
        self._session = open_session(onnx.helper.make_model(tail, ir_version=max(model.ir_version, 4), **known))

    def grid(self, features: Floats) -> tuple[int, int]:
        rows, columns = features.shape[:2] if self.cut.channels_last else features.shape[1:]
        return min(rows, _MOST_CELLS), min(columns, _MOST_CELLS)

    def split(self, features: Floats, average: Floats, batch: int) -> tuple[Floats, Floats]:
        """The end for the `average` feature map (d,), and what each cell of these features adds to it (cells, d)."""
        (rows, columns), sides = (
            self.grid(features),
            features.shape[:2] if self.cut.channels_last else features.shape[1:],
        )
        down, across = (np.arange(side) * count // side for side, count in zip(sides, (rows, columns), strict=True))
        cell_of = np.expand_dims(down[:, None] * columns + across, -1 if self.cut.channels_last else 0)
        # The average, and then the average with one cell after another replaced.
        maps = np.where(np.arange(-1, rows * columns)[:, None, None, None] == cell_of, features, average)
        ends = self._ends(maps.astype(np.float32, copy=False), batch).astype(float)
        return ends[0], ends[1:] - ends[0]

    def _ends(self, maps: Floats, batch: int) -> Floats:
        """A graph with a fixed batch may have that number written into its tail, and then takes no other."""
        for size in (len(maps), batch or 1):
            padded = maps if size == len(maps) else np.resize(maps, (-(-len(maps) // size) * size, *maps.shape[1:]))
            try:
                ends = [
                    self._session.run(None, {self.cut.features: each})[0]
                    for each in np.split(padded, len(padded) // size)
                ]
            except Exception:
                continue
            if len(ends[0]) == size:
                return np.concatenate(ends).reshape(len(padded), -1)[: len(maps)]
        raise InputError("has a tail that cannot be run by itself.")


def find_cut(model: Any, layout: Layout, pixels: Floats) -> Cut | None:
    """The last feature map, if all that follows it is affine but for a final scaling. `pixels` are two faces."""
    nodes = [node for node in model.graph.node[-_LAST_NODES:] if node.op_type != "Constant"]
    # A transposed map is skipped, since the one before it has its channels where convolutions put them.
    names = [node.output[0] for node in reversed(nodes) if node.op_type != "Transpose"]
    try:
        session = open_session(model, names)
        values = dict(zip(names, run(session, layout, pixels, names), strict=True))
        (output,) = run(session, layout, pixels, [layout.output])
    except InputError:
        return None
    floats = {name: each for name, each in values.items() if each.dtype == np.float32 and len(each) == len(pixels)}
    ends = [name for name, each in floats.items() if each.size == output.size and are_aligned(each, output)]
    maps = (name for name, each in floats.items() if each.ndim == 4 and _has_places(each.shape, layout))
    if (features := next(maps, None)) is None:
        return None
    channels_last = not _fits(floats[features].shape[2:], layout)
    for cut in (Cut(features, end, channels_last) for end in ends):
        try:
            average, cells = Tail(model, cut).split(floats[features][0], floats[features][1], layout.batch)
        except InputError:
            continue
        whole = floats[cut.end][0].ravel()
        if np.linalg.norm(average + cells.sum(axis=0) - whole) <= TOLERANCE * np.linalg.norm(whole):
            return cut
    return None


def are_aligned(first: Floats, second: Floats) -> bool:
    """Whether the rows of the two point the same way."""
    a, b = (each.reshape(len(each), -1).astype(float) for each in (first, second))
    a, b = (each / np.maximum(np.linalg.norm(each, axis=1, keepdims=True), 1e-30) for each in (a, b))
    return bool(np.linalg.norm(a - b, axis=1).max() <= 10 * TOLERANCE)


def _has_places(shape: tuple[int, ...], layout: Layout) -> bool:
    return _fits(shape[2:], layout) or _fits(shape[1:3], layout)


def _fits(sides: tuple[int, ...], layout: Layout) -> bool:
    """Whether a grid of rows and columns has several cells, and about the shape of the picture."""
    return min(sides) > 1 and abs(sides[0] * layout.width / layout.height - sides[1]) <= 1.5
