"""The matching estimator with replacement, and the variances of Abadie and Imbens (2006)."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mahaedu.matching.methods.replacement import neighbours

from .correction import Corrected
from .result import Fit, effective_count

if TYPE_CHECKING:
    from mahaedu.matching.design import Design
    from mahaedu.matching.matches import Matches


def unit_effects(design: Design, outcome: Corrected) -> NDArray:
    """For each focal row, the treated side of its comparison less the control side."""
    focal = design.matches.count > 0
    gaps = outcome.as_focal - design.matches.mean(outcome.as_match)
    return np.where(design.study.treated, gaps, -gaps)[focal]


def abadie_imbens(
    design: Design, y: NDArray, outcome: Corrected, *, near: int, population: bool
) -> Fit:
    """The mean τ of the N unit effects τᵢ, with a variance that allows for reused matches.

    Row j has weight wⱼ: its use Kⱼ, plus 1 if it is focal. Its outcome has variance σⱼ², and its
    shares in the matches it serves have squares that sum to Qⱼ. Then N² times the variance is

    - Σ wⱼ² σⱼ², for the effect on the units in this sample;
    - Σ (τᵢ - τ)² + Σ (wⱼ² - Qⱼ - [j is focal]) σⱼ², for the effect in their population. The first
      sum is what independent pairs would give, and the second adds the covariances from reuse.

    σⱼ² comes from j and its ``near`` nearest rows of its own arm, or with ``near=0`` is one value
    for all: half the variance of the matched differences.
    """
    matches = design.matches
    focal = matches.count > 0
    effects = unit_effects(design, outcome)
    estimate, count = effects.mean(), len(effects)
    if count < 2:
        raise ValueError("A standard error needs more than one matched unit. Match more units.")
    spread = np.square(effects - estimate).sum()
    factor = matches.weights**2 - population * (matches.squared_use + focal)
    rows = np.flatnonzero(factor > 1e-12)  # without reuse, no variance need be estimated
    if near:
        noise = _local_variances(design, y, rows, near)
        how = f"local variances from {near} neighbour{'s' * (near > 1)}"
    else:
        noise = (spread + _spread_of_matches(matches, outcome.as_match)[focal].sum()) / (2 * count)
        how = "one common variance"
    variance = (population * spread + (factor[rows] * noise).sum()) / count**2
    df = min(count - 1, effective_count(matches.weights**2))
    return Fit(float(estimate), variance, df, f"Abadie-Imbens, with {how}")


def _local_variances(design: Design, y: NDArray, rows: NDArray, near: int) -> NDArray:
    """The sample variance of each of these rows together with its nearest of the same arm."""
    treated, space, variances = design.study.treated, design.space, np.full(len(y), np.nan)
    assert space is not None
    # Neighbours obey the design's exact blocks and covariate calipers, unless that leaves none.
    strict = space if space.caliper == np.inf else replace(space, caliper=np.inf)
    for rules, arm in product([strict, space.unconstrained()], [treated, ~treated]):
        sources = rows[arm[rows] & np.isnan(variances[rows])]
        if len(sources):
            pool = np.flatnonzero(arm & ~np.isnan(y))
            found = neighbours(rules, sources, pool, near + 1)  # a row finds itself first
            sources = sources[found.count[sources] > 1]
            size = found.count[sources]
            variances[sources] = _spread_of_matches(found, y)[sources] * size / (size - 1)
    if np.isnan(variances[rows]).any():
        raise ValueError(
            "A local variance needs two outcomes in each arm. "
            "Pass variance_neighbours=0 to assume one common variance."
        )
    return variances[rows]


def _spread_of_matches(matches: Matches, values: NDArray) -> NDArray:
    """The variance, with divisor n, of ``values`` over each row's matches."""
    values = values - np.nanmean(values)
    mean, square = matches.mean(np.column_stack([values, values**2])).T
    return np.maximum(square - mean**2, 0)
