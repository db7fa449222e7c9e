"""Tiny ONNX networks, built here so that no test needs a real one. Random filters tell rendered heads apart."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.released.expected import HERE

# A model with Fisher vectors that is quick to add a network to.
SMALL_MODEL = HERE / "version_3" / "model.npz"
SIDE, CELLS, CHANNELS, WIDTH = 56, 7, 24, 24
HEADS = ("depthwise", "connected", "pooled", "curved")


class Builder:
    def __init__(self):
        self.nodes, self.weights, self.last = [], [], "pixels"

    def add(self, operator, *constants, **attributes):
        names = [f"w{len(self.weights) + number}" for number in range(len(constants))]
        for name, values in zip(names, map(np.asarray, constants), strict=True):
            self.weights.append(
                numpy_helper.from_array(values.astype("f4" if values.dtype.kind == "f" else "i8"), name)
            )
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [self.last, *names], [output], **attributes))
        self.last = output

    def save(self, path, shape, outputs=None, **how):
        given = helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, shape)
        ends = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs or [self.last]]
        graph = helper.make_graph(self.nodes, "tiny", [given], ends, self.weights)
        domains = [helper.make_opsetid("", 17), helper.make_opsetid("custom", 1)]
        onnx.save(helper.make_model(graph, opset_imports=domains, ir_version=9), path, **how)
        return path


def tiny_network(
    path, head="connected", channels_last=False, batch="n", scale=(0.0, 1.0), bgr=False, then=None, unit=False, **how
):
    """It takes levels of 0 to 255, less `scale[0]` and divided by `scale[1]`. In any other range it is nearly blind,
    and in the other order it sees less, since it looks for what is redder than blue. `then` adds to its end."""
    random, made = np.random.default_rng(0), Builder()
    if channels_last:
        made.add("Transpose", perm=[0, 3, 1, 2])
    made.add("Mul", scale[1] / 255)
    made.add("Add", scale[0] / 255)
    made.add("Clip", 0.1, 1.0)
    mix = np.array([[1.0, 0, -1], [0, 1, -1], [1, -1, 0]])[:, :: -1 if bgr else 1]
    made.add("Conv", mix[:, :, None, None])
    made.add("Relu")
    step = SIDE // CELLS
    made.add("AveragePool", kernel_shape=[step] * 2, strides=[step] * 2)
    made.add("Conv", 12 * random.normal(size=(CHANNELS, 3, 1, 1)), random.uniform(0, 6, CHANNELS))
    made.add("Sin")
    if head == "depthwise":
        made.add(
            "Conv", random.uniform(0, 1, (CHANNELS, 1, CELLS, CELLS)), random.normal(size=CHANNELS), group=CHANNELS
        )
    elif head == "pooled":
        made.add("GlobalAveragePool")
    made.add("Flatten") if batch == "n" else made.add("Reshape", [batch, -1])
    if head in ("connected", "curved"):
        made.add("Gemm", random.normal(size=(CHANNELS * CELLS**2, 4 * WIDTH)) / 20, random.normal(size=4 * WIDTH))
    if head == "curved":
        made.add("Tanh")
    if unit:
        made.add("LpNormalization")
    outputs = then(made) if then else None
    return made.save(path, [batch, SIDE, SIDE, 3] if channels_last else [batch, 3, SIDE, SIDE], outputs, **how)
