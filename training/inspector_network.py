"""Fitting the inspector's network. This is the one module that needs PyTorch, which faceviz does not install."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.inspector import CONVOLUTIONS, PARTS, SIDE, Inspector
from training.inspector_views import Views

_BATCH, _RATE, _DECAY, _HIDDEN, _CELL_WEIGHT = 128, 4e-3, 0.05, 96, 3.0


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.blocks, inputs, side = nn.ModuleList(), 1, SIDE
        for channels, stride in CONVOLUTIONS:
            convolution = nn.Conv2d(inputs, channels, 3, stride, 1, bias=False)
            self.blocks.append(nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)))
            inputs, side = channels, side // stride
        self.to_cells = nn.Conv2d(CONVOLUTIONS[-2][0], 4 * len(PARTS), 1)
        self.to_hidden, self.to_odds = nn.Linear(inputs * side**2, _HIDDEN), nn.Linear(_HIDDEN, 1 + len(PARTS))

    def forward(self, views: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        active = [views[:, None].contiguous(memory_format=torch.channels_last)]
        for block in self.blocks:
            active.append(block(active[-1]))
        hidden = self.to_hidden(active[-1].permute(0, 2, 3, 1).flatten(1)).relu()
        return self.to_odds(hidden), nn.functional.pixel_shuffle(self.to_cells(active[-2]), 2)

    def as_inspector(self) -> Inspector:
        """The same function in NumPy, with the batch normalisation folded into the weights."""
        fused = [nn.utils.fuse_conv_bn_eval(block[0], block[1]) for block in self.eval().blocks]
        return Inspector([_matrix(layer) for layer in (*fused, self.to_cells, self.to_hidden, self.to_odds)])


def fit_inspector(views: Views, epochs: int, random: np.random.Generator, report: Callable[[str], None]) -> Inspector:
    torch.set_num_threads(1)
    torch.manual_seed(int(random.integers(2**31)))
    network, steps = Network().to(memory_format=torch.channels_last), len(views.pixels) // _BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, epochs * steps, pct_start=0.15)
    for epoch in range(epochs):
        total = 0.0
        for rows in random.permutation(len(views.pixels))[: steps * _BATCH].reshape(steps, _BATCH):
            pixels, odds, cells = (torch.from_numpy(part[rows]).float() for part in views)
            if random.random() < 0.5:
                pixels, cells = pixels.flip(-1), cells.flip(-1)
            pixels -= pixels.mean((1, 2), keepdim=True)
            pixels /= pixels.square().mean((1, 2), keepdim=True).sqrt().clamp(min=1e-3)
            with torch.autocast("cpu", torch.bfloat16):
                seen_odds, seen_cells = network(pixels)
            loss = _loss(seen_odds, odds) + _CELL_WEIGHT * _loss(seen_cells, cells)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"Epoch {epoch + 1} of {epochs}: loss {total / steps:.4f}")
    return network.as_inspector()


def _loss(odds: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    known = targets.isfinite().float()
    return nn.functional.binary_cross_entropy_with_logits(odds.float(), targets.nan_to_num(), known)


def _matrix(layer: nn.Module) -> Floats:
    weights = layer.weight.permute(0, 2, 3, 1).flatten(1) if layer.weight.ndim == 4 else layer.weight
    return torch.vstack([weights.T, layer.bias]).detach().numpy()
