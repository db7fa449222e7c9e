"""Finding the pixels that a network expects. A wrong convention still gives numbers, so each is tried on faces."""

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from faceviz.engine.arrays import Ints, Pixels
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.methods.networks import graph
from faceviz.engine.methods.networks.network import (
    CHANNEL_ORDERS,
    PIXEL_RANGES,
    ChannelOrder,
    Convention,
    Network,
    PixelRange,
    unit,
)
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction
from faceviz.pools.threads import allowed_cores

_GUESSING_EER = 0.36
# Where two conventions do about as well, as both orders do on grey photos, the commoner one wins.
_CLEARLY_BETTER = 1.01


class Tried(NamedTuple):
    """How far a convention sets genuine pairs from impostors, in standard deviations, and its equal error rate."""

    convention: Convention
    separation: float
    eer: float


def try_conventions(
    session: Any,
    layout: graph.Layout,
    crops: Pixels,
    people: Ints,
    given: tuple[PixelRange | None, ChannelOrder | None],
    on_fraction: OnFraction,
) -> list[Tried]:
    """The conventions that agree with what is `given`, the best first. A network that only guesses is refused."""
    ranges = [given[0]] if given[0] else [*PIXEL_RANGES][: 1 if layout.dtype == "uint8" else None]
    orders = [given[1]] if given[1] else CHANNEL_ORDERS[: 1 + layout.colour]
    conventions, tried = [Convention(*each) for each in itertools.product(ranges, orders)], []
    first, second = np.triu_indices(len(crops), 1)
    with allowed_cores() as side_by_side:
        for done, convention in enumerate(conventions):
            on_fraction(done / len(conventions))
            faces = list(convention.pixels(crops)[:, None])
            rows = np.array(
                side_by_side(lambda face: graph.run(session, layout, face, [layout.output])[0].ravel(), faces)
            )
            if np.isfinite(rows).all():
                cosines = np.vecdot(unit(rows)[first], unit(rows)[second])
                genuine, impostor = (cosines[(people[first] == people[second]) == same] for same in (True, False))
                gap = (genuine.mean() - impostor.mean()) / np.sqrt((genuine.var() + impostor.var()) / 2 + 1e-12)
                tried.append(Tried(convention, float(gap), equal_error(genuine, impostor).rate))
    if not tried:
        raise InputError("gives NaN or infinity for faces, under every convention of pixels. Export it again.")
    most = max(each.separation for each in tried)
    best = next(each for each in tried if each.separation * _CLEARLY_BETTER >= most or each.separation == most)
    if best.eer > _GUESSING_EER:
        under = f"with {best.convention}" if len(conventions) == 1 else "under any convention of pixels"
        raise InputError(
            f"does no better than guessing {under}: its equal error rate on these faces is {best.eer:.0%}. "
            "Give a trained face recognition network, and check that the set's people are named rightly."
        )
    return [best, *sorted((each for each in tried if each is not best), key=lambda each: -each.separation)]


def with_cut(network: Network, model: Any, crops: Pixels, on_fraction: OnFraction) -> Network:
    """The network, cut if it can be, with these crops' average feature map."""
    if (cut := graph.find_cut(model, network.layout, network.convention.pixels(crops[[0, -1]]))) is None:
        return network
    network, total = replace(network, cut=cut), np.zeros(())
    with allowed_cores() as side_by_side:
        for start in range(0, len(crops), 16):
            on_fraction(start / len(crops))
            maps = side_by_side(lambda crop: network.describe(crop).features, list(crops[start : start + 16]))
            total = total + np.sum(maps, axis=0, dtype=float)
    return replace(network, average=(total / len(crops)).astype(np.float32))
