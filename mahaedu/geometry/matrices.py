"""Read a covariance matrix, or an estimate that holds one, for either engine."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mahaedu._input.labelled import is_pandas
from mahaedu._input.tables import Table
from mahaedu._input.wording import listing

from .estimate import Estimate
from .floats.conditioning import standardise

WHAT = "the covariance"


def read_covariance(source: Any, read: Callable[..., Table]) -> Estimate:
    """Read a matrix, or an estimate's ``matrix`` and ``center``, with an engine's ``read``."""
    given = _matrix_of(source)
    table = read(given, what=WHAT)
    rows, width = table.values.shape
    if rows != width:
        raise ValueError(
            f"The covariance is not square: it is {rows} × {width}. If these are rows of data, "
            "pass covariance.sample(X); if they are variances, pass numpy.diag(variances)."
        )
    matrix = _mirrored(table.values[_row_order(table)], rounding_of(source))
    if given is source:
        return Estimate(center=None, matrix=matrix, columns=table.columns, n_rows=0, method="given")
    center = read(source.center, what="the centre", columns=source.columns, width=width).values[0]
    return Estimate(
        center=center.copy(),
        matrix=matrix,
        columns=source.columns,
        n_rows=source.n_rows,
        method="given",
    )


def rounding_of(source: Any) -> float:
    """The relative rounding error of a covariance as it was given; 0 if it is not in floats.

    >>> rounding_of(np.eye(2, dtype=np.float32)) > rounding_of([[1.5]]) > rounding_of([[1]])
    True
    """
    matrix = np.asarray(_matrix_of(source))
    return float(np.finfo(matrix.dtype).eps) if matrix.dtype.kind == "f" else 0.0


def _matrix_of(source: Any) -> Any:
    return source.matrix if not is_pandas(source) and hasattr(source, "matrix") else source


def _mirrored(matrix: np.ndarray, rounding: float) -> np.ndarray:
    """Copy entries across the diagonal where the two sides agree to half their digits."""
    if not rounding or (matrix == matrix.T).all():
        return matrix
    correlation = standardise(matrix.astype(float))[1]
    agree = np.abs(correlation - correlation.T) <= np.sqrt(rounding)
    return np.where(np.triu(agree), matrix.T, matrix)


def _row_order(table: Table) -> np.ndarray:
    """Positions that put the rows of a labelled matrix in the order of its columns."""
    in_place = np.arange(len(table.values))
    if table.index is None or table.columns is None:
        return in_place
    rows = table.index.tolist()
    if rows == list(table.columns):
        return in_place
    if set(rows) == set(table.columns):
        return table.index.get_indexer(list(table.columns))
    if rows == list(in_place):
        return in_place
    raise ValueError(
        f"The rows of the covariance ({listing(rows)}) and its columns "
        f"({listing(table.columns)}) must have the same names."
    )
