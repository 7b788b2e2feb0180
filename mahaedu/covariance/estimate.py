"""What every covariance estimator returns."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mahaedu._input.tables import Labels, column_names


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimate:
    """A centre and a covariance matrix. `Metric` takes it in place of a matrix.

    Attributes
    ----------
    center : (p,) Series or ndarray
    matrix : (p, p) DataFrame or ndarray
        Both carry the column names if the data had any. From the exact engine they are SymPy
        matrices.
    columns : tuple or None
    n_rows : int
        The number of rows it was estimated from.
    method : str
    """

    center: Any
    matrix: Any
    columns: Labels | None
    n_rows: int
    method: str

    def __post_init__(self) -> None:
        if self.columns is not None and isinstance(self.matrix, np.ndarray):
            names = pd.Index(self.columns)
            object.__setattr__(self, "center", pd.Series(self.center, index=names, name="center"))
            object.__setattr__(
                self, "matrix", pd.DataFrame(self.matrix, index=names, columns=names)
            )

    def describe(self) -> str:
        """One line on how the estimate was made."""
        return f"{self.method.capitalize()} covariance of {self.n_rows:,} rows"

    def _table(self) -> pd.DataFrame:
        matrix = np.asarray(self.matrix)
        names = column_names(self.columns, len(matrix))
        values = np.vstack([matrix, np.ravel(self.center)])
        return pd.DataFrame(values, index=[*names, "(center)"], columns=names)

    def __repr__(self) -> str:
        return f"{self.describe()}\n{self._table()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.describe())}</p>{self._table()._repr_html_()}"
