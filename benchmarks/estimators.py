"""The public estimators against their peers, called as a user would call them."""

import importlib.util
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks.speed_data import lfw_descriptors, london_patches
from benchmarks.timing import Row, median_seconds
from faceviz import DiagonalGMM, JointBayesian

_PRECISIONS = ("float64", "float32")
_ALL_PAIRS = 5000


def mixture_fit(data: Path) -> Iterator[Row]:
    rows, peer = london_patches(data), _peer_mixture()
    ours = {precision: _our_mixture() for precision in _PRECISIONS}
    fits = [partial(model.fit, rows.astype(precision)) for precision, model in ours.items()]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer_took, *took = median_seconds(partial(peer.fit, rows), *fits)
    for (precision, model), seconds in zip(ours.items(), took, strict=True):
        likelihood, peer_likelihood = _as_peer(model).score(rows), peer.score(rows)
        yield Row(
            f"GMM fit, {len(rows):,} {precision} patches, against scikit-learn",
            f"{_speed_up(seconds, peer_took)}; log likelihood {likelihood:.2f} against {peer_likelihood:.2f}",
            "at least 10x; no lower",
            peer_took >= 10 * seconds and likelihood >= peer_likelihood,
        )


def log_densities(data: Path) -> Iterator[Row]:
    rows = london_patches(data)
    ours = _our_mixture().fit(rows)
    peer, calls = _as_peer(ours), [partial(ours.score_samples, rows.astype(precision)) for precision in _PRECISIONS]
    peer_took, *took = median_seconds(partial(peer.score_samples, rows), *calls, rounds=21)
    for precision, call, seconds in zip(_PRECISIONS, calls, took, strict=True):
        error = np.abs(call() - peer.score_samples(rows)).max()
        yield Row(
            f"GMM log densities, {precision}, against scikit-learn",
            f"{_speed_up(seconds, peer_took)}; largest error {error:.0e}",
            "at least 6x; under 1e-3",
            peer_took >= 6 * seconds and error < 1e-3,
        )


def joint_fit(data: Path) -> Iterator[Row]:
    work, target = "Joint Bayesian fit, LFW, against SpeechBrain's PLDA", "at least 50x"
    if (speechbrain := _speechbrain_plda()) is None:
        yield Row(work, "not run: pip install --no-deps speechbrain", target, False)
        return
    rows, people = lfw_descriptors(data)
    names, photos, nothing = people.astype(str).astype(object), np.arange(len(rows)), np.full(len(rows), None)

    def peer() -> None:
        statistics = speechbrain.StatObject_SB(names, photos, nothing, nothing, np.ones((len(rows), 1)), rows.copy())
        speechbrain.PLDA(nb_iter=10).plda(statistics)

    peer_took, took = median_seconds(peer, lambda: JointBayesian(max_iter=10, tol=0).fit(rows, people), rounds=3)
    yield Row(work, _speed_up(took, peer_took), target, peer_took >= 50 * took)


def all_pairs(data: Path) -> Iterator[Row]:
    rows, people = lfw_descriptors(data)
    model = JointBayesian(max_iter=10, tol=0).fit(rows, people)
    first, second = rows[:_ALL_PAIRS], rows[-_ALL_PAIRS:]
    works: list[Callable[[], object]] = [lambda: model.score_matrix(first, second), lambda: first @ second.T]
    took, product_took = median_seconds(*works, rounds=11)
    yield Row(
        f"All pairs, {_ALL_PAIRS:,} x {_ALL_PAIRS:,}, against one product",
        f"{took / product_took:.2f}x its time ({_both(took, product_took)})",
        "at most 1.5x",
        took <= 1.5 * product_took,
    )


def _our_mixture() -> DiagonalGMM:
    return DiagonalGMM(n_components=32, max_iter=20, tol=0, random_state=0)


def _peer_mixture() -> GaussianMixture:
    return GaussianMixture(32, covariance_type="diag", max_iter=20, tol=0, init_params="random", random_state=0)


def _as_peer(ours: DiagonalGMM) -> GaussianMixture:
    """Our parameters in scikit-learn's float64 arithmetic."""
    peer = _peer_mixture()
    peer.weights_, peer.means_, peer.precisions_cholesky_ = ours.weights_, ours.means_, ours.variances_**-0.5
    return peer


def _speechbrain_plda() -> ModuleType | None:
    """By path, since importing the package needs PyTorch and this file does not."""
    package = importlib.util.find_spec("speechbrain")
    path = Path(package.origin).parent / "processing" / "PLDA_LDA.py" if package and package.origin else None
    spec = importlib.util.spec_from_file_location("PLDA_LDA", path) if path and path.exists() else None
    if spec is None or spec.loader is None:
        return None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _speed_up(ours: float, peer: float) -> str:
    return f"{peer / ours:.1f}x ({_both(ours, peer)})"


def _both(ours: float, peer: float) -> str:
    return f"{1000 * ours:,.0f} ms, {1000 * peer:,.0f} ms"
