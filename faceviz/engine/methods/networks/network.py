"""A face network with its conventions of pixels, and a face's embedding as a sum over the cells of its crop."""

import hashlib
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.methods.base import Cropped
from faceviz.engine.methods.networks import graph
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction
from faceviz.pools.threads import allowed_cores

PixelRange: TypeAlias = Literal["0..255", "-1..1", "0..1", "imagenet", "-128..127"]
ChannelOrder: TypeAlias = Literal["rgb", "bgr"]
# What is taken from levels of 0 to 255, in the order red, green and blue, and what they are then divided by.
PIXEL_RANGES: dict[PixelRange, tuple[Any, Any]] = {
    "0..255": (0, 1),
    "-1..1": (127.5, 127.5),
    "0..1": (0, 255),
    "imagenet": ((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
    "-128..127": (128, 1),
}
CHANNEL_ORDERS: tuple[ChannelOrder, ...] = ("rgb", "bgr")

_OCCLUDED_GRID = (7, 7)
_FACES_AT_ONCE = 32


@dataclass(frozen=True)
class Convention:
    pixel_range: PixelRange
    channel_order: ChannelOrder

    def __str__(self) -> str:
        return f"{self.channel_order.upper()}, {self.pixel_range}"

    def pixels(self, crops: Pixels) -> Floats:
        """Crops (n, H, W) or RGB (n, H, W, 3), as the network takes them (n, H, W, channels)."""
        centre, scale = (np.asarray(each, np.float32) for each in PIXEL_RANGES[self.pixel_range])
        if crops.ndim == 3:
            return np.asarray((crops[..., None] - centre.mean()) / scale.mean())
        return np.asarray((crops - centre) / scale)[..., :: 1 if self.channel_order == "rgb" else -1]


@dataclass(frozen=True, eq=False)
class Network:
    """A network, whole in `data`. With a `cut` its maps are exact, and `average` is the average face's feature map."""

    name: str
    data: bytes = field(repr=False)
    layout: graph.Layout
    convention: Convention
    cut: graph.Cut | None = None
    average: Floats | None = None
    _units: weakref.WeakKeyDictionary[Any, Floats] = field(default_factory=weakref.WeakKeyDictionary, init=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def grid(self) -> tuple[int, int]:
        tail = self._sessions[1]
        return tail.grid(self.average) if tail and self.average is not None else _OCCLUDED_GRID

    def embed(self, crops: Pixels) -> Floats:
        """The embeddings (n, d) of crops, as the network gives them."""
        return self.tensors(crops, [self.layout.output])[0].reshape(len(crops), -1)

    def tensors(self, crops: Pixels, names: Sequence[str]) -> list[Floats]:
        try:
            found = graph.run(self._sessions[0], self.layout, self.convention.pixels(crops), names)
            if not all(np.isfinite(each).all() for each in found):
                raise InputError("gives NaN or infinity for a face. Export it again.")
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error
        return found

    def describe(self, crop: Pixels) -> "Embedded":
        vector, *features = self.tensors(crop[None], [self.layout.output, *([self.cut.features] if self.cut else [])])
        return Embedded(self, crop, vector.ravel(), features[0][0] if features else None)

    def units(self, faces: Sequence[Cropped], on_fraction: OnFraction) -> Floats:
        """The embeddings (n, d) of a data set's faces, at unit length. Each face is run once, whoever asks."""

        def remember(face: Cropped) -> None:
            self._units[face] = unit(self.embed(face.crops[self.layout.crop][None])[0])

        new = [face for face in faces if face not in self._units]
        with allowed_cores() as side_by_side:
            for start in range(0, len(new), _FACES_AT_ONCE):
                on_fraction(start / len(new))
                side_by_side(remember, new[start : start + _FACES_AT_ONCE])
        return np.array([self._units[face] for face in faces])

    def cells_of(self, face: "Embedded") -> Floats:
        """What each cell adds (cells, d) to the face's unit embedding, beyond what the average face's cell adds."""
        if (tail := self._sessions[1]) is None or face.features is None or self.average is None:
            return face.unit - unit(self.embed(_occluded(face.crop)))
        average, cells = tail.split(face.features, self.average, self.layout.batch)
        whole = average + cells.sum(axis=0)
        if not graph.are_aligned(whole[None], face.vector[None]):
            raise InputError(f"{self.name}: its cells do not add up to its embedding. Calibrate on it again.")
        return np.asarray(cells / max(float(np.linalg.norm(whole)), 1e-30))

    @cached_property
    def _sessions(self) -> tuple[Any, graph.Tail | None]:
        """Made at first use, so that a model opens as quickly as one without a network."""
        model = graph.parse(self.data)
        whole = graph.open_session(model, [self.cut.features] if self.cut else [])
        return whole, graph.Tail(model, self.cut) if self.cut else None


@dataclass(frozen=True, eq=False)
class Embedded:
    """A face as a network sees it: its embedding `vector` and, if the network is cut, its feature map."""

    network: Network
    crop: Pixels
    vector: Floats
    features: Floats | None

    @cached_property
    def unit(self) -> Floats:
        return unit(self.vector)

    @cached_property
    def cells(self) -> Floats:
        return self.network.cells_of(self)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors.astype(float), axis=-1, keepdims=True), 1e-30))


def _occluded(crop: Pixels) -> Pixels:
    """Copies of the crop (cells, H, W, ...), each with one cell blurred."""
    (rows, columns), (height, width) = _OCCLUDED_GRID, crop.shape[:2]
    cell_of = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
    is_hidden = np.arange(rows * columns)[:, None, None] == cell_of
    blurred = cv2.GaussianBlur(crop, (0, 0), width / columns)
    return np.where(is_hidden[..., None] if crop.ndim == 3 else is_hidden, blurred, crop)
