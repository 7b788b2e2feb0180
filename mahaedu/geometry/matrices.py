"""Read a covariance matrix, or an estimate that holds one, for either engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mahaedu._input.tables import Labels, Table, column_names
from mahaedu._input.wording import listing

WHAT = "the covariance"


@dataclass(frozen=True, eq=False)
class Covariance:
    """A square matrix, with whatever is known about the data behind it."""

    matrix: np.ndarray
    columns: Labels | None = None
    center: np.ndarray | None = None
    n_rows: int | None = None

    @property
    def names(self) -> list[str]:
        return column_names(self.columns, len(self.matrix))

    def require_symmetric(self, differs: np.ndarray) -> None:
        """Refuse the matrix if ``differs`` marks an entry that is unlike its mirror image."""
        if differs.any():
            i, j = np.argwhere(differs)[0]
            first, second = self.names[i], self.names[j]
            raise ValueError(
                f"The covariance is not symmetric: it has {self.matrix[i, j]} for ({first}, "
                f"{second}) but {self.matrix[j, i]} for ({second}, {first}). They must be equal."
            )


def read_covariance(source: Any, read: Callable[..., Table]) -> Covariance:
    """Read a matrix, or an estimate's ``matrix`` and ``center``, with an engine's ``read``."""
    is_estimate = not isinstance(source, pd.DataFrame | pd.Series) and hasattr(source, "matrix")
    table = read(source.matrix if is_estimate else source, what=WHAT)
    rows, width = table.values.shape
    if rows != width:
        raise ValueError(
            f"The covariance is not square: it is {rows} × {width}. If these are rows of data, "
            "pass covariance.sample(X); if they are variances, pass numpy.diag(variances)."
        )
    matrix = table.values[_row_order(table)]
    if not is_estimate:
        return Covariance(matrix, table.columns)
    center = read(source.center, what="the centre", columns=source.columns, width=width).values[0]
    return Covariance(matrix, source.columns, center.copy(), source.n_rows)


def _row_order(table: Table) -> np.ndarray:
    """Positions that put the rows of a labelled matrix in the order of its columns."""
    in_place = np.arange(len(table.values))
    if table.index is None or table.columns is None:
        return in_place
    if set(table.index) == set(table.columns):
        return table.index.get_indexer(list(table.columns))
    if list(table.index) == list(in_place):
        return in_place
    raise ValueError(
        f"The rows of the covariance ({listing(table.index)}) and its columns "
        f"({listing(table.columns)}) must have the same names."
    )
