"""The distance between the means of two groups, and Hotelling's test of it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc

from mahaedu._input.wording import listing
from mahaedu.geometry.engines import EngineName

from .splitting import Groups, split

if TYPE_CHECKING:
    import sympy

Number: TypeAlias = "float | sympy.Expr"


def compare_groups(
    X: ArrayLike, groups: ArrayLike | str, *, level: float = 0.95, engine: EngineName = "float"
) -> "Comparison":
    """How far apart are the means of two groups, under their pooled covariance?

    The distance describes any data. The p-value, the interval and the unbiased estimate assume
    independent rows from two normal populations that share one covariance.

    Parameters
    ----------
    X : (n, p) array-like or DataFrame
    groups : (n,) array-like or Series, or the name of a column of ``X``
        A label for each row, with two distinct values. A Series is aligned by index.
    level : float
        The confidence level of the interval.
    engine : {"float", "exact"}
        On the exact engine D, D², the unbiased estimate, T² and F are SymPy values.

    Examples
    --------
    >>> X = [[0, 0], [2, 1], [1, 2], [4, 1], [6, 2], [5, 3]]
    >>> comparison = compare_groups(X, list("aaabbb"), engine="exact")
    >>> comparison.squared_distance, comparison.t2, round(comparison.p_value, 4)
    (52/3, 26, 0.0487)
    """
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    pair = split(X, groups, engine, "groups")
    if len(pair.names) > 2:
        raise ValueError(
            f"A comparison needs two groups, but there are {len(pair.names)}: "
            f"{listing(map(repr, pair.names))}. Keep the rows of two of them."
        )
    return Comparison(pair.pooled_metric().squared_distance(*pair.means), level, pair)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare_groups` found. Below, n = n₁ + n₂, and Δ is the populations' distance.

    Attributes
    ----------
    squared_distance : float
        D² = d'S⁻¹d, for the difference d between the two means and the pooled covariance S.
    level : float
    """

    squared_distance: Number
    level: float
    _groups: Groups = field(repr=False)

    @property
    def sizes(self) -> dict[Hashable, int]:
        """The number of rows in each group."""
        return dict(zip(self._groups.names, self._groups.sizes, strict=True))

    @property
    def means(self) -> pd.DataFrame:
        """A row for each group."""
        groups = self._groups
        return pd.DataFrame(groups.means, groups.names, groups.column_names, copy=True)

    @property
    def distance(self) -> Number:
        """D. For one column it is the size of Cohen's d."""
        if self._groups.engine == "float":
            return math.sqrt(self.squared_distance)
        import sympy

        return sympy.sqrt(self.squared_distance)

    @property
    def unbiased(self) -> Number:
        """The unbiased estimate of Δ²: (n - p - 3)/(n - 2) · D² - p · n/(n₁n₂).

        It can be negative. With n ≤ p + 3 there is no such estimate, and it is NaN.
        """
        (n1, n2), (p, rest) = self._groups.sizes, self.degrees_of_freedom
        n = n1 + n2
        if rest <= 2:
            return math.nan
        numerator = (n - p - 3) * n1 * n2 * self.squared_distance - p * n * (n - 2)
        return numerator / ((n - 2) * n1 * n2)

    @property
    def t2(self) -> Number:
        """Hotelling's T² = n₁n₂/n · D²."""
        n1, n2 = self._groups.sizes
        return self.squared_distance * n1 * n2 / (n1 + n2)

    @property
    def degrees_of_freedom(self) -> tuple[int, int]:
        """Those of the F law: p and n - p - 1."""
        p = self._groups.means.shape[1]
        return p, sum(self._groups.sizes) - p - 1

    @property
    def f(self) -> Number:
        """T² rescaled to follow the F law when Δ = 0: (n - p - 1)/(p(n - 2)) · T²."""
        p, rest = self.degrees_of_freedom
        return self.t2 * rest / (p * (sum(self._groups.sizes) - 2))

    @property
    def p_value(self) -> float:
        """The chance of a T² at least this large, if the populations have the same mean."""
        return float(fdtrc(*self.degrees_of_freedom, self._numeric_f()))

    @cached_property
    def ci(self) -> tuple[float, float]:
        """The confidence interval for Δ (not Δ²), with equal chances of missing on each side.

        It is (0, 0) if the means are closer than chance would usually leave them even at Δ = 0,
        as they are after matching.
        """
        from .interval import distance_interval

        n1, n2 = self._groups.sizes
        m = n1 * n2 / (n1 + n2)
        return distance_interval(self._numeric_f(), self.degrees_of_freedom, m, self.level)

    @property
    def _has_symbols(self) -> bool:
        return bool(getattr(self.squared_distance, "free_symbols", None))

    def _numeric_f(self) -> float:
        if self._has_symbols:
            raise ValueError("The p-value and the interval need numbers, but D² holds symbols.")
        return float(self.f)

    def __repr__(self) -> str:
        def written(value: Number) -> str:
            return f"{value:,.3f}" if isinstance(value, float) else str(value)

        p, rest = self.degrees_of_freedom
        groups = " and ".join(f"{name} ({size:,} rows)" for name, size in self.sizes.items())
        lines = {
            "Distance D": written(self.distance),
            "D²": f"{written(self.squared_distance)} (unbiased: {written(self.unbiased)})",
            "Hotelling's T²": f"{written(self.t2)} (F = {written(self.f)} on {p} and {rest:,})",
        }
        if not self._has_symbols:
            low, high = self.ci
            lines["Distance D"] += f" ({100 * self.level:g}% interval: {low:.3f} to {high:.3f})"
            lines["p-value"] = f"{self.p_value:.3g}" if self.p_value > 1e-300 else "below 1e-300"
        body = "".join(f"\n{name:<16}{text}" for name, text in lines.items())
        return f"{groups}, on {p} column{'s' * (p > 1)}{body}"
