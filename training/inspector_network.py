"""Fitting the inspector and the grader. This is the one module that needs PyTorch, which faceviz does not install."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.inspector import (
    CONVOLUTIONS,
    GRADED_FLAWS,
    GRADER_CONVOLUTIONS,
    PARTS,
    SIDE,
    Grader,
    Inspector,
)
from training.inspector_views import Views

_BATCH, _RATE, _DECAY, _HIDDEN, _CELL_WEIGHT = 128, 4e-3, 0.05, 96, 3.0


class Network(nn.Module):
    """A stack of convolutions. A subclass adds the layers that read them, and says what its answers cost."""

    def __init__(self, shapes: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.blocks, inputs = nn.ModuleList(), 1
        for channels, stride in shapes:
            convolution = nn.Conv2d(inputs, channels, 3, stride, 1, bias=False)
            self.blocks.append(nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)))
            inputs = channels

    def convolved(self, views: torch.Tensor) -> list[torch.Tensor]:
        active = [views[:, None].contiguous(memory_format=torch.channels_last)]
        for block in self.blocks:
            active.append(block(active[-1]))
        return active

    def matrices(self) -> list[Floats]:
        """Every layer for NumPy, with the batch normalisation folded into the weights."""
        blocks, *readers = self.eval().children()
        return [_matrix(layer) for layer in (*(nn.utils.fuse_conv_bn_eval(*block[:2]) for block in blocks), *readers)]


class InspectorNetwork(Network):
    def __init__(self) -> None:
        super().__init__(CONVOLUTIONS)
        side = SIDE // int(np.prod([stride for _, stride in CONVOLUTIONS]))
        self.to_cells = nn.Conv2d(CONVOLUTIONS[-2][0], 4 * len(PARTS), 1)
        self.to_hidden = nn.Linear(CONVOLUTIONS[-1][0] * side**2, _HIDDEN)
        self.to_odds = nn.Linear(_HIDDEN, 1 + len(PARTS))

    def forward(self, views: torch.Tensor, odds: torch.Tensor, cells: torch.Tensor) -> torch.Tensor:
        active = self.convolved(views)
        hidden = self.to_hidden(active[-1].permute(0, 2, 3, 1).flatten(1)).relu()
        seen_cells = nn.functional.pixel_shuffle(self.to_cells(active[-2]), 2)
        return _loss(self.to_odds(hidden), odds) + _CELL_WEIGHT * _loss(seen_cells, cells)


class GraderNetwork(Network):
    def __init__(self) -> None:
        super().__init__(GRADER_CONVOLUTIONS)
        self.to_odds = nn.Linear(GRADER_CONVOLUTIONS[-1][0], len(GRADED_FLAWS))

    def forward(self, views: torch.Tensor, severities: torch.Tensor) -> torch.Tensor:
        return _loss(self.to_odds(self.convolved(views)[-1].mean((2, 3))), severities)


def fit_inspector(views: Views, epochs: int, random: np.random.Generator, report: Callable[[str], None]) -> Inspector:
    return Inspector(_fit(InspectorNetwork, views, epochs, random, report))


def fit_grader(
    views: Pixels, severities: Floats, epochs: int, random: np.random.Generator, report: Callable[[str], None]
) -> Grader:
    return Grader(_fit(GraderNetwork, (views, severities), epochs, random, report))


def _fit(
    make: Callable[[], Network],
    examples: Sequence[np.ndarray],
    epochs: int,
    random: np.random.Generator,
    report: Callable[[str], None],
) -> list[Floats]:
    """`examples` are the views (N, H, W), and then their targets. Those that are maps are mirrored with the views."""
    torch.set_num_threads(1)
    torch.manual_seed(int(random.integers(2**31)))
    network, steps = make().to(memory_format=torch.channels_last), len(examples[0]) // _BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, epochs * steps, pct_start=0.15)
    for epoch in range(epochs):
        total = 0.0
        for rows in random.permutation(len(examples[0]))[: steps * _BATCH].reshape(steps, _BATCH):
            batch = [torch.from_numpy(part[rows]).float() for part in examples]
            if random.random() < 0.5:
                batch = [part.flip(-1) if part.ndim > 2 else part for part in batch]
            pixels, *targets = batch
            pixels -= pixels.mean((1, 2), keepdim=True)
            pixels /= pixels.square().mean((1, 2), keepdim=True).sqrt().clamp(min=1e-3)
            loss = network(pixels, *targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"Epoch {epoch + 1} of {epochs}: loss {total / steps:.4f}")
    return network.matrices()


def _loss(odds: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    known = targets.isfinite().float()
    return nn.functional.binary_cross_entropy_with_logits(odds, targets.nan_to_num(), known)


def _matrix(layer: nn.Module) -> Floats:
    weights = layer.weight.permute(0, 2, 3, 1).flatten(1) if layer.weight.ndim == 4 else layer.weight
    return torch.vstack([weights.T, layer.bias]).detach().numpy()
