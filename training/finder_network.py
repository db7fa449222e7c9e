"""Fitting one stage's network, with Adam, dropout and a cosine schedule."""

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.faces.finding.stages import Network

_BATCH, _RATE, _DECAY, _DROPOUT = 256, 2e-3, 0.1, 0.15
# Errors beyond this share of the offsets' spread count linearly: some labels are wrong.
_ROBUST_BEYOND = 0.3


def fit_network(
    features: Floats, offsets: Floats, is_face: Bools, width: int, epochs: int, rng: np.random.Generator
) -> Network:
    """From features (N, F), offsets (N, 5, 2) and labels (N,). Only the faces' offsets count."""
    centre, spread = features.mean(axis=0), features.std(axis=0).mean()
    offsets = offsets.reshape(len(offsets), -1).astype(np.float32)
    offset_centre, offset_spread = offsets[is_face].mean(axis=0), offsets[is_face].std(axis=0).mean()
    targets = (offsets - offset_centre) / offset_spread
    inputs = features.shape[1]
    weights = [
        rng.standard_normal((inputs, width), np.float32) * 0.5 / inputs**0.5,
        np.zeros(width, np.float32),
        rng.standard_normal((width, 11), np.float32) * 0.1 / width**0.5,
        np.zeros(11, np.float32),
    ]
    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    batches = np.concatenate([rng.permutation(len(features)) for _ in range(epochs)])
    steps = len(batches) // _BATCH
    for step, rows in enumerate(batches[: steps * _BATCH].reshape(steps, _BATCH)):
        kept = rng.random((_BATCH, inputs), np.float32) > _DROPOUT
        batch = (features[rows] - centre) * kept / (spread * (1 - _DROPOUT))
        gradients = _gradients(weights, batch, targets[rows], is_face[rows])
        rate = float(_RATE * min(step / 100, 1) * (1 + np.cos(np.pi * step / steps)) / 2)
        for weight, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * (mean / (np.sqrt(square) + 1e-8) + _DECAY * weight)
    scale = np.append(np.full(10, offset_spread), np.float32(1))
    shift = np.append(offset_centre, np.float32(0))
    return Network(centre, weights[0] / spread, weights[1], weights[2] * scale, weights[3] * scale + shift)


def _gradients(weights: list[Floats], batch: Floats, targets: Floats, is_face: Bools) -> list[Floats]:
    hidden, hidden_bias, output, output_bias = weights
    active = np.maximum(batch @ hidden + hidden_bias, 0)
    errors = active @ output + output_bias
    errors[:, :-1] = np.clip(errors[:, :-1] - targets, -_ROBUST_BEYOND, _ROBUST_BEYOND) * is_face[:, None]
    errors[:, -1] = 2 * ((1 + np.tanh(errors[:, -1] / 2)) / 2 - is_face) * (not is_face.all())
    back = (errors @ output.T) * (active > 0)
    # The floor keeps idle units out of denormal numbers, which are very slow.
    return [part + 1e-12 for part in (batch.T @ back, back.sum(axis=0), active.T @ errors, errors.sum(axis=0))]
