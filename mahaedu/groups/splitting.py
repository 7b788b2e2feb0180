"""Split a table by its labels, and summarise each group by its size, mean and covariance."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mahaedu._input.tables import Labels, Table, column_names
from mahaedu._input.wording import did_you_mean, listing
from mahaedu.covariance import sample
from mahaedu.geometry import Metric, SingularCovarianceError, diagnose
from mahaedu.geometry.engines import EngineName, load_engine


@dataclass(frozen=True, eq=False)
class Groups:
    """K groups, in the sorted order of their names. On the exact engine the arrays hold SymPy."""

    names: list[Hashable]
    sizes: list[int]
    means: np.ndarray  # (K, p)
    covariances: np.ndarray  # (K, p, p)
    columns: Labels | None
    engine: EngineName

    @property
    def column_names(self) -> list[Hashable]:
        return list(self.columns or column_names(None, self.means.shape[1]))

    def pooled_metric(self) -> Metric:
        """Distance under the mean of the groups' covariances, each weighted by its rows less 1."""
        n, (K, p) = sum(self.sizes), self.means.shape
        if n - K < p:
            raise SingularCovarianceError(
                f"Too few rows: a pooled covariance of {p} columns in {K} groups needs at least "
                f"{p + K} rows, not {n}. Collect more, or use fewer columns."
            )
        scatter = sum((size - 1) * S for size, S in zip(self.sizes, self.covariances, strict=True))
        return self._metric(np.divide(scatter, n - K), "every group")

    def own_metric(self, k: int) -> Metric:
        """Distance under the covariance of group ``k`` alone."""
        name, size, p = self.names[k], self.sizes[k], self.means.shape[1]
        if size <= p:
            raise SingularCovarianceError(
                f"Too few rows in {name!r}: a covariance of its own on {p} columns needs at least "
                f'{p + 1}, not {size}. Use covariance="pooled", or fewer columns.'
            )
        return self._metric(self.covariances[k], repr(name))

    def _metric(self, matrix: np.ndarray, where: str) -> Metric:
        try:
            return Metric(matrix, engine=self.engine)
        except SingularCovarianceError:
            found = diagnose(pd.DataFrame(matrix, columns=self.column_names), engine=self.engine)
            raise SingularCovarianceError(
                f"{found} That holds within {where}. Leave out the redundant columns.", found
            ) from None


def read_labelled(
    X: ArrayLike, labels: ArrayLike | str, engine: EngineName
) -> tuple[Table, list[Hashable], np.ndarray]:
    """The table, the distinct labels in sorted order, and each row's position among those."""
    if isinstance(labels, str) and isinstance(X, pd.DataFrame):
        if labels not in X.columns:
            raise ValueError(
                f"There is no column {labels!r} to take the labels from."
                f"{did_you_mean(labels, X.columns)} The table has {listing(X.columns, most=12)}."
            )
        X, labels = X.drop(columns=labels), X[labels]
    table = load_engine(engine).read(X)
    n, index = len(table.values), table.index
    if np.ndim(labels) != 1 or np.size(labels) != n:
        raise ValueError(f"Give one label for each of the {n} rows, such as df['species'].")
    if not isinstance(labels, pd.Series | np.ndarray):
        labels = pd.Series(labels)
    elif isinstance(labels, pd.Series) and index is not None and not labels.index.equals(index):
        if not (labels.index.is_unique and index.isin(labels.index).all()):
            raise ValueError("The labels and the data have different indexes. Give them the same.")
        labels = labels.loc[index]
    codes, names = pd.factorize(getattr(labels, "values", labels), sort=True)
    if (missing := np.flatnonzero(codes < 0)).size:
        rows = listing(missing if index is None else index[missing])
        raise ValueError(f"The label is missing in rows {rows}. Fill it in or drop those rows.")
    if len(names) < 2:
        found = f"every row has the label {names.tolist()[0]!r}" if n else "there are no rows"
        raise ValueError(f"At least two groups are needed, but {found}.")
    return table, names.tolist(), codes


def summarise(table: Table, names: list[Hashable], codes: np.ndarray, engine: EngineName) -> Groups:
    """Each group's size, mean and covariance."""
    sizes = np.bincount(codes).tolist()
    if 1 in sizes:
        lone = names[sizes.index(1)]
        others = (name for name, size in zip(names, sizes, strict=True) if size > 1)
        raise ValueError(
            f"Too few rows in {lone!r}: a group needs at least 2, and it has 1."
            f"{did_you_mean(lone, others)} Correct the label, or drop that row."
        )
    estimates = [sample(table.values[codes == k], engine=engine) for k in range(len(names))]
    means = np.array([np.ravel(estimate.center) for estimate in estimates])
    covariances = np.array([np.asarray(estimate.matrix) for estimate in estimates])
    return Groups(names, sizes, means, covariances, table.columns, engine)
