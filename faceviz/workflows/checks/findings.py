"""What a check returns, and the intervals that its conclusions rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.bootstrap import draws, interval
from faceviz.engine.methods.registry import DEFAULT_PRESET
from faceviz.engine.model import Model
from faceviz.workflows.wording import listed, number

Row = TypeVar("Row")

# With fewer people, resampling gives an interval that is far too narrow.
FEWEST_PEOPLE = 5
TOO_FEW = "there are too few people to tell"


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval over people, if there are enough of them."""

    value: float
    low: float | None
    high: float | None

    @property
    def is_positive(self) -> bool:
        return self.low is not None and self.low > 0

    @property
    def is_negative(self) -> bool:
        return self.high is not None and self.high < 0

    def text(self, digits: int, scale: float = 1.0) -> str:
        value, *ends = (number(scale * x, digits) for x in vars(self).values() if x is not None)
        return f"{value} ({' to '.join(ends)})" if ends else value


@dataclass(frozen=True)
class Finding(Generic[Row]):
    """A check's result. `table` is a heading row and then the rows as text. `measure` says what its numbers are."""

    rows: tuple[Row, ...]
    measure: str
    table: tuple[tuple[str, ...], ...]
    conclusions: tuple[str, ...]


def mean_over_people(values: Floats, people: Ints, seed: int, per: Floats | None = None) -> Estimate:
    """The mean of values (n,), divided by that of `per` if given. The interval resamples people, not pairs."""
    present, numbers = np.unique(people, return_inverse=True)
    times = draws(len(present), seed).astype(np.float64)
    means = (np.bincount(numbers, values) @ times) / (np.bincount(numbers, per) @ times)
    if len(present) < FEWEST_PEOPLE:
        return Estimate(float(means[0]), None, None)
    low, high = np.quantile(means[1:], [0.025, 0.975])
    return Estimate(float(means[0]), float(low), float(high))


def rate_estimate(rate: float, resampled: Floats, people: int, least: float = 0.0) -> Estimate:
    low, high = interval(rate, resampled, least) if people >= FEWEST_PEOPLE else (None, None)
    return Estimate(rate, low, high)


def presets_of(model: Model) -> dict[str, Model]:
    return {"published" if key == DEFAULT_PRESET else key: model.in_preset(key) for key in model.presets}


def turn_name(turn: float | None) -> str:
    return "all" if turn is None else f"±{turn:g}°" if turn else "0°"


def sentences_by_turn(preset: str, words: Mapping[float, str]) -> str:
    """A preset's conclusions, from the `words` for each yaw. Yaws with the same words share a sentence."""
    turns = {said: [turn for turn in words if words[turn] == said] for said in words.values()}
    return " ".join([f"{preset.capitalize()} preset.", *(f"At {turn_list(at)}, {said}." for said, at in turns.items())])


def turn_list(turns: Sequence[float | None]) -> str:
    return listed([turn_name(turn) for turn in turns])
