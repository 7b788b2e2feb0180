"""The variance of a matching estimate, after Abadie and Imbens (2006).

A *focal* row is one whose effect is estimated: for the ATT, a matched treated unit. Its τᵢ is its
outcome less the mean of its matches', and the estimate τ is the mean of these N differences. It is
also a weighted sum of outcomes, in which row j has weight wⱼ/N, negative for a control. If that
outcome has variance σⱼ², then N² times the variance of τ is

- Σ wⱼ² σⱼ², for the effect on the units in this sample;
- Σ (τᵢ - τ)² + Σ (wⱼ² - cⱼ) σⱼ², for the effect in their population.

The first sum of the second line is what independent pairs would give. It already holds cⱼ copies
of σⱼ²: 1 if j is focal, and the square of each share that j has as a match. The second sum adds
the rest. With one match each, a control who is used w times has c = w.

Read `published` first: it is the formula as the book, the paper and R's Matching have it.
`corrected` is the same formula with the weights of the bias correction, and is the default for
every design.

In the code, ``population`` chooses the line, and counts as 1 or 0 in a product. ``copies`` is what
multiplies each σⱼ², and ``noise`` is σⱼ². ``roles`` holds wⱼ and the parts of cⱼ. ``fit`` is the
regression of the bias correction; for the plain estimator it predicts 0, so its residual is y.
``df`` is the degrees of freedom of the interval's t distribution.
"""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mahaedu.matching.matched import MatchedStudy
from mahaedu.matching.matches import Matches
from mahaedu.matching.methods.replacement import neighbours

from .correction import Corrected
from .least_squares import LeastSquares
from .result import Variance, effective_count
from .roles import Roles


def published(
    design: MatchedStudy, y: NDArray, fit: Corrected, *, near: int, population: bool
) -> Variance:
    """The variance with the design's own weights.

    σⱼ² is the sample variance of j and its ``near`` nearest rows of its own arm. With ``near=0``
    it is one value for all: half the variance of the matched differences.
    """
    roles = Roles.of(design)
    spread = _spread_of_unit_effects(design.matches, roles, y, fit)
    copies = roles.weights**2 - population * (roles.focal + roles.squared_use)
    rows = np.flatnonzero(copies > 1e-12)  # without reuse, no σ² need be estimated
    if near:
        noise = _local_variances(design, y, rows, near)
        how = f"local variances from {near} neighbour{'s' * (near > 1)}"
    else:
        among_matches = _variance_over_matches(design.matches, fit.residual)[roles.focal].sum()
        noise = (spread + among_matches) / (2 * roles.count)
        how = "one common variance"
    variance = (population * spread + (copies[rows] * noise).sum()) / roles.count**2
    df = min(roles.count - 1, effective_count(roles.weights**2))
    return Variance(variance, df, f"Abadie-Imbens, with {how}")


def corrected(
    matches: Matches, roles: Roles, y: NDArray, fit: Corrected, X: NDArray, *, population: bool
) -> Variance:
    """The variance with the correction's weights, which carry the noise of its slopes.

    σⱼ² is j's squared residual in a regression within its arm, so it is larger where the
    regression is wrong. Neighbours would not do: with many covariates they lie far apart, and the
    slope between them would be taken for noise.
    """
    count = roles.count
    spread = _spread_of_unit_effects(matches, roles, y, fit) * count / (count - 1)
    copies = fit.weights**2 - population * (roles.focal + roles.squared_use)
    noise, known = np.zeros(len(y)), np.ones(len(y), dtype=bool)
    for arm, terms in zip((False, True), fit.terms or (X, X), strict=True):
        rows = np.flatnonzero((roles.treated == arm) & (roles.weights > 0))
        if not copies[rows].any():
            continue
        regression = LeastSquares(terms[rows], np.ones(len(rows)))
        # A row pulls the line towards itself, by its leverage h (chapter 20). So its residual
        # has only 1 - h times the variance of its outcome.
        left = 1 - regression.leverage()
        known[rows] = left > 0.01
        noise[rows] = regression.residuals(y[rows]) ** 2 / np.maximum(left, 0.01)
        # A row that the line passes through has no residual, and takes the mean of the others.
        told = rows[known[rows]]
        noise[rows[~known[rows]]] = noise[told].mean() if len(told) else spread / count
    variance = (population * spread + max(copies @ noise, 0)) / count**2
    # Each σ² rests on one residual, so there are few degrees of freedom if few rows have weight.
    squares = fit.weights**2
    df = min(count - 1, squares.sum() ** 2 / (squares[known] @ squares[known]))
    whose = "the weights of the correction" if fit.terms else "variances from residuals"
    return Variance(variance, df, f"Abadie-Imbens, with {whose}")


def _spread_of_unit_effects(matches: Matches, roles: Roles, y: NDArray, fit: Corrected) -> float:
    """Σ (τᵢ - τ)², where τᵢ is the treated side of row i's comparison less the control side."""
    if roles.count < 2:
        raise ValueError("A standard error needs more than one matched unit. Match more units.")
    differences = y - fit.predicted - matches.mean(fit.residual)
    effects = np.where(roles.treated, differences, -differences)[roles.focal]
    return float(np.square(effects - effects.mean()).sum())


def _local_variances(design: MatchedStudy, y: NDArray, rows: NDArray, near: int) -> NDArray:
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
            variances[sources] = _variance_over_matches(found, y)[sources] * size / (size - 1)
    if np.isnan(variances[rows]).any():
        raise ValueError(
            "A local variance needs two outcomes in each arm. "
            "Pass variance_neighbours=0 to assume one common variance."
        )
    return variances[rows]


def _variance_over_matches(matches: Matches, values: NDArray) -> NDArray:
    """The variance, with divisor n, of ``values`` over each row's matches."""
    values = values - np.nanmean(values)
    mean, square = matches.mean(np.column_stack([values, values**2])).T
    return np.maximum(square - mean**2, 0)
