"""Ledoit-Wolf shrinkage: a covariance for when there are few rows for each column."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from mahaedu._input.tables import read_table
from mahaedu._input.wording import listing
from mahaedu.geometry.diagnosis import CONDITION_LIMIT, SingularCovarianceError
from mahaedu.geometry.estimate import Estimate
from mahaedu.geometry.whitening import Whitener

from .classical import centred, check_finite, check_size


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShrunkEstimate(Estimate):
    """What `ledoit_wolf` returns: ``matrix = (1 - shrinkage) * S + shrinkage * diag(target)``.

    Attributes
    ----------
    shrinkage : float
        The intensity δ. It is near 1 when the data give no reason to doubt the target.
    target : (p,) ndarray
        The variances in the target, whose correlations are all zero.
    standardize : bool
    """

    shrinkage: float
    target: np.ndarray
    standardize: bool

    def describe(self) -> str:
        variances = "their own variances" if self.standardize else f"variance {self.target[0]:.4g}"
        return (
            f"Ledoit-Wolf covariance of {self.n_rows:,} rows: shrinkage {self.shrinkage:.3g} "
            f"towards the target of uncorrelated columns with {variances}"
        )


def ledoit_wolf(
    X: Any, *, standardize: bool = True, shrinkage: float | None = None
) -> ShrunkEstimate:
    """The sample covariance S pulled towards a sphere: (1 - δ) S + δ tr(S)/p I.

    Parameters
    ----------
    X : (n, p) array-like or DataFrame
        There may be more columns than rows.
    standardize : bool
        Shrink the correlations and keep each variance, so that units do not matter. If false,
        the formula is applied to the columns as they are, and δ equals scikit-learn's. S always
        has divisor n - 1.
    shrinkage : float, optional
        The intensity δ, from 0 to 1. By default it is Ledoit and Wolf's (2004) estimate of the
        δ with the least expected squared error.

    Raises
    ------
    SingularCovarianceError
        If the result is still singular: S is singular and δ is 0, or the target has a variance
        of 0.

    Examples
    --------
    >>> ledoit_wolf([[0, 0], [2, 2], [4, 4]], shrinkage=0.25).matrix
    array([[4., 3.],
           [3., 4.]])
    """
    if shrinkage is not None and not (isinstance(shrinkage, Real) and 0 <= shrinkage <= 1):
        raise ValueError(f"shrinkage is a share from 0 to 1, not {shrinkage!r}.")
    table = read_table(X)
    n, p = table.values.shape
    check_size(table, 1, "Ledoit-Wolf")
    with np.errstate(over="ignore", invalid="ignore"):
        center, rows = centred(table.values)
        matrix = rows.T @ rows / (n - 1)
    check_finite(matrix)
    variances = matrix.diagonal()
    target = variances.copy() if standardize else np.full(p, variances.mean())
    if not target.all():
        raise SingularCovarianceError(
            "Shrinkage cannot give a variance to a constant column: "
            f"{listing(table.names[j] for j in np.flatnonzero(target == 0))}. Leave it out."
        )
    if shrinkage is None:
        shrinkage = _intensity(rows, matrix, np.sqrt(target))
    matrix *= 1 - shrinkage
    matrix[np.diag_indices(p)] += shrinkage * target
    if shrinkage <= p * p / CONDITION_LIMIT:  # any more bounds the condition number by itself
        Whitener.checked(
            matrix,
            columns=table.columns,
            center=center,
            remedies=f"A shrinkage of {shrinkage:.2g} does not mend that. Collect more rows, or "
            "set an intensity yourself, such as shrinkage=0.1.",
        )
    return ShrunkEstimate(
        center=center,
        matrix=matrix,
        columns=table.columns,
        n_rows=n,
        method="Ledoit-Wolf",
        shrinkage=float(shrinkage),
        target=target,
        standardize=standardize,
    )


def _intensity(rows: np.ndarray, matrix: np.ndarray, scale: np.ndarray) -> float:
    """The noise in S over the distance from S to the sphere, at most 1, in units of ``scale``.

    ``rows`` are centred, and are overwritten to spare a copy.
    """
    n, p = rows.shape
    rows *= 1 / scale
    gram = matrix * ((n - 1) / n / scale)
    gram /= scale[:, None]
    size = np.vdot(gram, gram)
    fourth_moment = np.mean(np.einsum("ij,ij->i", rows, rows) ** 2)
    noise, gap = (fourth_moment - size) / n, size - gram.trace() ** 2 / p
    if min(noise, gap) <= 1e-14 * size:  # zero but for rounding
        return 0.0
    return float(min(noise / gap, 1))
