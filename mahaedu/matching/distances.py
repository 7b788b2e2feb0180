"""Each distance as a change of coordinates, after which it is Euclidean."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mahaedu import covariance as estimators
from mahaedu._input.tables import read_table
from mahaedu._input.wording import listing
from mahaedu.geometry.estimate import Estimate
from mahaedu.geometry.matrices import read_covariance
from mahaedu.geometry.metric import Metric
from mahaedu.geometry.whitening import Whitener

from .columns import Column, code

#: The name of an estimator, a matrix, or an estimate that has a matrix.
CovarianceChoice = str | ArrayLike | Estimate | Metric

DISTANCES = {
    "mahalanobis": "Mahalanobis",
    "rank_mahalanobis": "rank-based Mahalanobis",
    "euclidean": "Euclidean",
    "scaled_euclidean": "scaled Euclidean",
    "logit": "gap in the logit of the propensity score",
    "probability": "gap in the propensity score",
}
ON_SCORE = ("logit", "probability")
COVARIANCES = {
    "sample": "sample (all rows, divisor n - 1)",
    "pooled": "pooled (within the arms, divisor n - 2)",
    "mcd": "mcd (minimum covariance determinant, all rows)",
    "ledoit_wolf": "ledoit_wolf (shrunk on standardised columns, all rows)",
}
REMEDIES = "Leave the redundant covariates out of the study, or out of the distance with on=."
SHRINK = 'Or shrink the covariance, with covariance="ledoit_wolf".'


def coordinates(
    columns: Mapping[Hashable, Column],
    treated: np.ndarray,
    distance: str,
    covariance: CovarianceChoice,
) -> tuple[np.ndarray, list[Hashable]]:
    """Points whose Euclidean distance is the one asked for, and the names of their axes.

    Mahalanobis distance is the same whichever level of a category is left out. The other
    distances are not, and so they code every level.
    """
    if distance == "rank_mahalanobis":
        return _ranked(columns)
    shrunk = isinstance(covariance, str) and covariance == "ledoit_wolf"
    X, names = code(columns, every_level=distance != "mahalanobis" or shrunk)
    if distance == "euclidean":
        return X - np.median(X, axis=0), names
    matrix, center, n_rows = _covariance(X, names, treated, covariance)
    if distance == "scaled_euclidean":
        matrix, n_rows = np.diag(matrix.diagonal()), None
    whiten = Whitener.checked(
        matrix, columns=names, center=center, n_rows=n_rows, remedies=REMEDIES, shrink=SHRINK
    )
    X -= X.mean(axis=0)
    return whiten(X), names


def _covariance(
    X: np.ndarray, names: list[Hashable], treated: np.ndarray, choice: CovarianceChoice
) -> tuple[np.ndarray, np.ndarray | None, int | None]:
    """The matrix and, where they help to word a refusal, its centre and number of rows."""
    if not isinstance(choice, str):
        return _given(choice, names), None, None
    if choice == "sample":
        estimate = estimators.sample(X)
    elif choice == "pooled":
        estimate = estimators.pooled(X, treated)
    elif choice == "ledoit_wolf":
        estimate = estimators.ledoit_wolf(pd.DataFrame(X, columns=names))
    else:
        binary = [name for name, x in zip(names, X.T, strict=True) if len(pd.unique(x)) == 2]
        if binary:
            raise ValueError(
                f'covariance="mcd" cannot take the two-valued {listing(binary)}: the tightest '
                "half of the rows would all share one value. Keep such columns out of the "
                "distance with on=, and match on them with exact=."
            )
        estimate = estimators.mcd(pd.DataFrame(X, columns=names))
    return np.asarray(estimate.matrix), np.asarray(estimate.center), len(X)


def _given(source: CovarianceChoice, names: list[Hashable]) -> np.ndarray:
    given = read_covariance(getattr(source, "covariance", source), read_table)
    labels, matrix = given.columns, np.asarray(given.matrix)
    if labels is not None and set(names) <= set(labels):
        order = [labels.index(name) for name in names]
        return matrix[np.ix_(order, order)]
    if labels not in (None, tuple(range(len(names)))) or len(matrix) != len(names):
        has = len(matrix) if labels is None else listing(labels, most=12)
        raise ValueError(
            f"The covariance needs a row and a column for each of {listing(names, most=12)}, "
            f"but has {has}."
        )
    return matrix


def _ranked(columns: Mapping[Hashable, Column]) -> tuple[np.ndarray, list[Hashable]]:
    """Whitened ranks. The levels of a category imply each other, so keep the space they span."""
    X, names = code(columns, every_level=True)
    ranks = pd.DataFrame(X).rank().to_numpy()
    estimate = estimators.rank(ranks)
    sizes = np.array([len(column.levels or "1") for column in columns.values()])
    kept = np.setdiff1d(np.arange(len(names)), (sizes.cumsum() - sizes)[sizes > 1])
    Whitener.checked(
        estimate.matrix[np.ix_(kept, kept)],
        columns=[f"rank({names[j]})" for j in kept],
        n_rows=len(X),
        remedies=REMEDIES,
    )
    variances, axes = np.linalg.eigh(estimate.matrix)
    points = (ranks - estimate.center) @ (axes[:, -len(kept) :] / np.sqrt(variances[-len(kept) :]))
    return points, [f"z{j + 1}" for j in range(len(kept))]
