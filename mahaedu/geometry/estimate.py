"""A covariance with its centre: what every estimator returns, and what a metric is built on."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np

from mahaedu._input.tables import Labels, column_names

#: A wider estimate is shown without its table; ``matrix`` holds it all.
MOST_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimate:
    """A centre and a covariance matrix. `Metric` takes it in place of a matrix.

    Attributes
    ----------
    center : (p,) Series or ndarray
    matrix : (p, p) DataFrame or ndarray
        Both carry the column names if the data had any. From the exact engine they are SymPy
        matrices. A matrix that was given by itself has the centre None.
    columns : tuple or None
    n_rows : int
        The number of rows it was estimated from; 0 if that is not known.
    method : str
    """

    center: Any
    matrix: Any
    columns: Labels | None
    n_rows: int
    method: str

    def __post_init__(self) -> None:
        if self.columns is None or not isinstance(self.matrix, np.ndarray):
            return
        import pandas as pd

        names = pd.Index(self.columns)
        object.__setattr__(self, "matrix", pd.DataFrame(self.matrix, index=names, columns=names))
        if self.center is not None:
            object.__setattr__(self, "center", pd.Series(self.center, index=names, name="center"))

    @property
    def names(self) -> list[str]:
        """The column names as text, or X1, X2, ... if there are none."""
        return column_names(self.columns, self.matrix.shape[0])

    def describe(self) -> str:
        """One line on how the estimate was made."""
        return f"{self.method.capitalize()} covariance of {self.n_rows:,} rows"

    def _cells(self) -> list[list[str]]:
        """The matrix over the centre, as rows of text under a row of names."""
        rows = list(zip(self.names, np.asarray(self.matrix), strict=True))
        if self.center is not None:
            rows.append(("(center)", np.ravel(self.center)))
        return [["", *self.names], *([name, *map(_written, row)] for name, row in rows)]

    def __repr__(self) -> str:
        if len(self.names) > MOST_SHOWN:
            return f"{self.describe()}, {len(self.names):,} columns"
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths)) for row in cells)
        return "\n".join([self.describe(), *lines])

    def _repr_html_(self) -> str:
        if len(self.names) > MOST_SHOWN:
            return f"<p>{html.escape(repr(self))}</p>"
        import pandas as pd

        header, *rows = self._cells()
        table = pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], header[1:])
        return f"<p>{html.escape(self.describe())}</p>{table.to_html()}"


def _written(cell: object) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)
