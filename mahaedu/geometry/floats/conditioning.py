"""Diagnose a covariance in floats. Everything is judged on the correlation matrix."""

import numpy as np

from mahaedu._input.wording import listing
from mahaedu.geometry.diagnosis import (
    DOUBLE,
    Diagnosis,
    Relation,
    condition_limit,
    require_symmetric,
)

#: A relation is exact if the variance that it leaves over is within so many rounding errors.
EXACT_WITHIN = 45
#: A standardised slope below this is left out of a relation, in double precision.
NEGLIGIBLE = 1e-7


def standardise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The SDs and the correlation matrix. A constant column counts as having SD 1."""
    scale = np.sqrt(np.abs(matrix.diagonal()))
    scale[scale == 0] = 1
    return scale, matrix / scale / scale[:, None]


def examine(
    matrix: np.ndarray,
    names: list[str],
    center: np.ndarray | None = None,
    n_rows: int | None = None,
    rounding: float = DOUBLE,
) -> Diagnosis:
    """Find the eigenvalues and, if they are too uneven, the relations among the columns.

    ``rounding`` is the relative error of the entries, which is larger in single precision.
    """
    rounding = max(rounding, DOUBLE)
    scale, correlation = standardise(matrix)
    require_symmetric(matrix, names, np.abs(correlation - correlation.T) > np.sqrt(rounding))
    eigenvalues = np.linalg.eigvalsh(correlation)
    smallest, largest, limit = eigenvalues[0], eigenvalues[-1], condition_limit(rounding)
    if smallest > largest / limit:
        return Diagnosis(names, eigenvalues, rounding=rounding)
    if smallest < -largest / limit:
        return Diagnosis(names, eigenvalues, impossible=_why_impossible(correlation, names, limit))
    relations = tuple(
        _relation(column, residual, exact, scale, center, max(NEGLIGIBLE, 100 * rounding))
        for column, residual, exact in _redundant_columns(correlation, largest, rounding)
    )
    return Diagnosis(names, eigenvalues, relations, n_rows=n_rows, rounding=rounding)


def _why_impossible(correlation: np.ndarray, names: list[str], limit: float) -> str:
    variances = correlation.diagonal()
    if variances.min() < 0:
        return f"the variance of {names[variances.argmin()]} is negative"
    excess = np.abs(correlation) - np.outer(variances, variances)
    if excess.max() > 1 / limit:
        i, j = sorted(np.unravel_index(excess.argmax(), excess.shape))
        return (
            f"the covariance of {names[i]} and {names[j]} is larger in size than the product of "
            "their SDs, which would make their correlation lie outside -1 to 1"
        )
    direction = np.linalg.eigh(correlation).eigenvectors[:, 0]
    involved = listing(names[j] for j in np.flatnonzero(np.abs(direction) > NEGLIGIBLE))
    return (
        f"the correlations among {involved} contradict each other, so that a weighted sum of "
        "these columns would have a negative variance"
    )


def _redundant_columns(
    correlation: np.ndarray, largest: float, rounding: float
) -> list[tuple[int, np.ndarray, bool]]:
    """Regress each column on the useful ones before it, and list those with nothing left over.

    Each entry has the column, the weights that form its residual, and whether that residual
    vanishes to rounding error.
    """
    width = len(correlation)
    whitened = np.zeros((width, width))  # row k weights the columns into the k-th white one
    rank, found = 0, []
    for column in range(width):
        residual = -(whitened[:rank] @ correlation[column]) @ whitened[:rank]
        residual[column] = 1
        variance = residual @ correlation @ residual
        reference = largest * (residual @ residual)
        # The factor `width` makes sure that the columns kept are within the limit together.
        if variance > width * reference / condition_limit(rounding):
            whitened[rank] = residual / np.sqrt(variance)
            rank += 1
        else:
            found.append((column, residual, bool(variance <= EXACT_WITHIN * rounding * reference)))
    return found


def _relation(
    column: int,
    residual: np.ndarray,
    exact: bool,
    scale: np.ndarray,
    center: np.ndarray | None,
    negligible: float,
) -> Relation:
    """Restate a residual of standardised columns in the columns' own units."""
    others = np.flatnonzero(np.abs(residual[:column]) > negligible)
    slopes = -residual[others] * scale[column] / scale[others]
    intercept = None
    if center is not None:
        intercept = float(center[column] - slopes @ center[others])
        if abs(intercept) <= negligible * (scale[column] + abs(center[column])):
            intercept = 0.0
    return Relation(
        column, dict(zip(others.tolist(), slopes.tolist(), strict=True)), intercept, exact
    )
