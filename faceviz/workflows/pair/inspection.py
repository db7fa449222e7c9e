"""One patch, or a selection of patches, taken apart."""

import math
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.faces.crops import standardise
from faceviz.engine.methods.free_parts.patches import dct_basis
from faceviz.engine.methods.free_parts.posterior_and_delta import log_posterior
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.workflows.pair.comparison import Comparison

_NEAREST_COUNT = 4


@dataclass(frozen=True, eq=False)
class PatchDetail:
    """One probe patch and its likeliest client component. Pictures are (size, size), in standardised grey levels."""

    pixels: Floats
    coefficients: Floats
    component: int
    component_mean: Floats
    component_deviation: Floats
    component_picture: Floats
    nearest_gallery: tuple[Floats, ...]
    log_densities: dict[str, float]
    posterior: float
    delta: float
    rule_posterior: float
    share: float


def inspect_patch(comparison: Comparison, index: int, rule: str) -> PatchDetail:
    grid, evidence, client = comparison.grid, comparison.evidence, comparison.client.mixture
    coefficients = comparison.probe.features[index]
    component = int(client.responsibilities(coefficients[None]).argmax())
    gallery = standardise(comparison.gallery.crop)
    densities = {
        "client": evidence.log_client,
        "world_gallery": evidence.log_world_gallery,
        "world_probe": evidence.log_world_probe,
        "oracle": evidence.log_oracle,
    }
    return PatchDetail(
        pixels=grid.pixels(standardise(comparison.probe.crop), index),
        coefficients=coefficients,
        component=component,
        component_mean=client.means[component],
        component_deviation=np.sqrt(client.variances[component]),
        component_picture=(client.means[component] @ dct_basis(grid.size, len(coefficients))).reshape(grid.size, -1),
        nearest_gallery=tuple(grid.pixels(gallery, near) for near in nearest_in_gallery(comparison, index)),
        log_densities={name: float(logs[index]) for name, logs in densities.items() if logs is not None},
        posterior=float(evidence.posterior[index]),
        delta=float(evidence.delta[index]),
        rule_posterior=math.exp(log_posterior(RULES[rule].log_odds(evidence))[index]),
        share=float(comparison.shares(rule)[index]),
    )


def nearest_in_gallery(comparison: Comparison, index: int) -> list[int]:
    """The gallery's patches that are most like one of the probe's."""
    distances = np.linalg.norm(comparison.gallery.features - comparison.probe.features[index], axis=1)
    return list(map(int, distances.argsort()[:_NEAREST_COUNT]))


def kin_in_gallery(comparison: Comparison, index: int) -> Floats:
    """Where a probe patch's evidence comes from: how far, from 0 to 1, each gallery patch shares its components.

    A gallery patch bends the world's components that it belongs to, and those then judge the probe's patch.
    """
    world, gallery = comparison.model.worlds.by_pose[comparison.client.pose], comparison.gallery.patches
    bent = gallery.remembered("components", world, lambda: world.responsibilities(gallery.features))
    judging = comparison.client.mixture.responsibilities(comparison.probe.features[index][None])
    return np.asarray(np.minimum(bent, judging).sum(axis=1))


def telling_patch(comparison: Comparison, rule: str) -> int:
    """A patch with a large share and something to see: the very largest shares are often blank skin."""
    contrast = np.linalg.norm(comparison.probe.features[:, 1:], axis=1)
    return int((comparison.shares(rule) * (contrast + 1e-6)).argmax())


def selection_summary(comparison: Comparison, selected: Bools, rule: str) -> str:
    evidence = comparison.evidence
    return (
        f"{np.count_nonzero(selected)} selected: mean P {evidence.posterior[selected].mean():.2f}, "
        f"mean δ {evidence.delta[selected].mean():.2f}, "
        f"{comparison.shares(rule)[selected].sum():.0%} of {RULES[rule].name}"
    )
