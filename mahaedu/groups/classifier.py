"""Discriminant analysis: give each row to the class whose mean is nearest, allowing for priors."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mahaedu._input.tables import Table, read_table
from mahaedu._input.wording import did_you_mean, listing
from mahaedu.geometry import Metric

from .splitting import Groups, split

Priors: TypeAlias = Mapping[Hashable, float] | pd.Series | Literal["equal"] | None


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Linear or quadratic discriminant analysis. Make one with `Classifier.fit`.

    A row goes to the class k with the least cost D²ₖ + ln det Sₖ - 2 ln πₖ. Here D²ₖ is the row's
    squared distance from the class's mean, Sₖ is the class's covariance and πₖ its prior.

    New rows are aligned by column name, and other columns are ignored. A DataFrame gives a result
    with its index, an array gives an array, and a single row gives that row's result alone.

    Attributes
    ----------
    covariance : {"pooled", "separate"}

    Examples
    --------
    >>> classifier = Classifier.fit([[0], [2], [4], [6]], ["low", "low", "high", "high"])
    >>> classifier.predict([2.5])
    'low'
    >>> classifier.squared_distances([2.5]).round(3).to_dict()
    {'high': 3.125, 'low': 1.125}
    >>> classifier.probabilities([2.5]).round(3).to_dict()
    {'high': 0.269, 'low': 0.731}
    """

    covariance: Literal["pooled", "separate"]
    _groups: Groups
    _metrics: list[Metric]
    _priors: np.ndarray

    @classmethod
    def fit(
        cls,
        X: ArrayLike,
        labels: ArrayLike | str,
        *,
        covariance: Literal["pooled", "separate"] = "pooled",
        priors: Priors = None,
    ) -> Self:
        """Estimate the mean of each class, and the covariance.

        Parameters
        ----------
        X : (n, p) array-like or DataFrame
        labels : (n,) array-like or Series, or the name of a column of ``X``
            The class of each row, with up to 10,000 classes. A Series is aligned by index.
        covariance : {"pooled", "separate"}
            One for all K classes, with divisor n - K (LDA), or one for each, with its rows less 1
            as the divisor (QDA). A class needs 2 rows for the first, and p + 1 for the second.
        priors : dict, Series or "equal", optional
            Each class's share of the rows to come. By default, its share of these rows.
        """
        if covariance not in ("pooled", "separate"):
            raise ValueError(
                f'Unknown covariance={covariance!r}: choose "pooled" (LDA) or "separate" (QDA).'
            )
        groups = split(X, labels, "float", "labels")
        count = len(groups.names)
        if covariance == "pooled":
            metrics = [groups.pooled_metric()] * count
        else:
            metrics = [groups.own_metric(k) for k in range(count)]
        return cls(covariance, groups, metrics, _read_priors(priors, groups))

    @property
    def classes(self) -> list[Hashable]:
        """The labels, sorted. Results have a column for each, in this order."""
        return list(self._groups.names)

    @property
    def means(self) -> pd.DataFrame:
        """A row for each class."""
        return pd.DataFrame(self._groups.means, self.classes, self._groups.column_names, copy=True)

    @property
    def covariances(self) -> dict[Hashable, pd.DataFrame]:
        """The covariance that each class is measured with."""
        names = self._groups.column_names
        matrices = (pd.DataFrame(metric.covariance, names, names) for metric in self._metrics)
        return dict(zip(self.classes, matrices, strict=True))

    @property
    def priors(self) -> pd.Series:
        """The prior probability of each class."""
        return pd.Series(self._priors, self.classes, name="prior", copy=True)

    def predict(self, X: ArrayLike) -> pd.Series | np.ndarray | Hashable:
        """The class of least cost for each row."""
        rows = self._read(X)
        best = self._costs(rows.values).argmin(axis=0)
        if rows.single:
            return self.classes[best[0]]
        labels = pd.Index(self.classes).take(best)
        return labels.to_numpy() if rows.index is None else pd.Series(labels, rows.index)

    def probabilities(self, X: ArrayLike) -> pd.DataFrame | pd.Series | np.ndarray:
        """The chance of each class, if the classes are normal and the row is from one of them."""
        rows = self._read(X)
        costs = self._costs(rows.values)
        odds = np.exp((costs.min(axis=0) - costs) / 2)  # against the best class, so at most 1
        return self._by_class(odds / odds.sum(axis=0), rows)

    def squared_distances(self, X: ArrayLike) -> pd.DataFrame | pd.Series | np.ndarray:
        """D² from each row to each class's mean. A row far from all of them fits no class."""
        rows = self._read(X)
        return self._by_class(self._squares(rows.values), rows)

    def _squares(self, rows: np.ndarray) -> np.ndarray:
        """D², as (classes, rows)."""
        pairs = zip(self._metrics, self._groups.means, strict=True)
        return np.array([metric.squared_distance(rows, mean).ravel() for metric, mean in pairs])

    def _costs(self, rows: np.ndarray) -> np.ndarray:
        """The costs as (classes, rows), less any part that is the same for every class."""
        if self.covariance == "separate":
            return self._squares(rows) + self._penalties[:, None]
        weights, constants = self._linear_rule
        return weights @ rows.T + constants[:, None]

    @cached_property
    def _penalties(self) -> np.ndarray:
        """What QDA adds to each class's D²: ln det S - 2 ln π."""
        return np.linalg.slogdet(self._groups.covariances).logabsdet - 2 * np.log(self._priors)

    @cached_property
    def _linear_rule(self) -> tuple[np.ndarray, np.ndarray]:
        """LDA's cost for each class, as weights for the columns and a constant.

        With a whitened row z and mean m, D² = z'z - 2m'z + m'm. Every class shares the z'z, so it
        is left out. As z = L⁻¹(x - center), the rest is a weighted sum of x, plus a constant.
        """
        metric, center = self._metrics[0], self._groups.means.mean(axis=0)
        m = metric.whiten(self._groups.means - center)
        inverse_factor = metric.whiten(np.eye(len(center))).T
        weights = -2 * m @ inverse_factor
        return weights, (m**2).sum(axis=1) - weights @ center - 2 * np.log(self._priors)

    def _read(self, X: ArrayLike) -> Table:
        groups = self._groups
        return read_table(X, columns=groups.columns, width=groups.means.shape[1])

    def _by_class(self, values: np.ndarray, rows: Table) -> pd.DataFrame | pd.Series | np.ndarray:
        if rows.single:
            return pd.Series(values[:, 0], self.classes)
        if rows.index is None:
            return values.T
        return pd.DataFrame(values.T, rows.index, self.classes, copy=False)

    def __repr__(self) -> str:
        kind = "Linear" if self.covariance == "pooled" else "Quadratic"
        table = pd.DataFrame({"rows": self._groups.sizes, "prior": self._priors}, self.classes)
        summary = pd.concat([table, self.means], axis=1).to_string(
            float_format="{:.4g}".format, max_rows=20, max_cols=8
        )
        return f"{kind} discriminant analysis ({self.covariance} covariance), with means\n{summary}"


def _read_priors(priors: Priors, groups: Groups) -> np.ndarray:
    """A positive probability for each class, in order."""
    names = groups.names
    if priors is None:
        return np.divide(groups.sizes, sum(groups.sizes))
    if isinstance(priors, str) and priors == "equal":
        return np.full(len(names), 1 / len(names))
    classes = listing(map(repr, names), most=12)
    if not isinstance(priors, Mapping | pd.Series):
        raise ValueError(f'priors must be "equal", or a dict with a probability for {classes}.')
    given = dict(priors)
    for name in given:
        if name not in names:
            raise ValueError(
                f"priors names {name!r}, which is no class.{did_you_mean(name, names)}"
            )
    if missing := [name for name in names if name not in given]:
        raise ValueError(f"priors has no probability for {listing(map(repr, missing))}.")
    shares = read_table([given[name] for name in names], what="priors").values.ravel()
    if shares.min() <= 0 or abs(shares.sum() - 1) > 1e-6:
        raise ValueError(f"priors must be positive and add up to 1, not {listing(shares)}.")
    return shares
