"""The bias correction: take out of each match what its distance is predicted to cost.

Fit a regression m̂(x) to the rows that serve as matches, weighted by their use. A focal row i and
its match j then differ by yᵢ - yⱼ - [m̂(xᵢ) - m̂(xⱼ)]. For the ATE each arm has its own regression.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .learners import Learner, curvature
from .least_squares import LeastSquares
from .roles import Roles


class Corrected(NamedTuple):
    """What the correction gives, for each row of the study.

    Least squares is linear in the outcomes, so the corrected estimate is still a difference of
    weighted means. Its ``weights`` are the design's, changed just enough to close the gap in the
    mean of every term. Some may be negative.
    """

    predicted: NDArray  # for a focal row: m̂(x) of the other arm
    residual: NDArray  # for a match: y - m̂(x) of its own arm
    weights: NDArray
    terms: tuple[NDArray, NDArray] | None = None  # of the regressions: controls', then treated's
    parameters: int = 0  # how many slopes were fitted
    complete: bool = True  # whether every term has one

    @classmethod
    def nothing(cls, y: NDArray, roles: Roles) -> "Corrected":
        """The plain estimator, in which m̂ is zero."""
        return cls(np.zeros(len(y)), y, roles.weights)


def correct(
    y: NDArray, X: NDArray, roles: Roles, learner: Learner | None = None, seed: int = 0
) -> Corrected:
    """Fit the regression of each arm that serves as matches.

    A ``learner`` supplies one more term: the part of its predictions that is not a straight line.
    """
    predicted, residual, weights = np.zeros(len(y)), y.copy(), roles.weights.copy()
    centred = X - X[0]  # so that a large offset costs no digits
    terms, parameters, complete = [centred, centred], 0, True
    for arm in (False, True):
        matches = np.flatnonzero((roles.treated == arm) & (roles.use > 0))
        served = np.flatnonzero((roles.treated != arm) & roles.focal)
        if not len(matches):
            continue
        use = roles.use[matches]
        if learner is not None:
            curve = curvature(learner, X, y, matches, use, served, seed)
            terms[arm] = np.column_stack([centred, curve])
        X_served = terms[arm][served]
        target = X_served.mean(axis=0)
        fit = LeastSquares(terms[arm][matches], use, target)
        predicted[served] = fit.predict(y[matches], X_served)
        residual[matches] = fit.residuals(y[matches])
        weights[matches] = roles.focal[matches] + len(served) * fit.weights_at(target)
        parameters += len(fit.kept)
        complete &= len(fit.kept) == len(target)
    return Corrected(predicted, residual, weights, (terms[0], terms[1]), parameters, complete)


def open_gaps(X: NDArray, roles: Roles, weights: NDArray) -> NDArray:
    """Whether each column's weighted mean, in either arm, differs from the focal rows' mean."""
    rows = np.flatnonzero(roles.weights > 0)
    centred = X[rows] - X[rows[0]]
    arms = np.array([roles.treated[rows], ~roles.treated[rows]])
    gaps = (arms * weights[rows] - roles.focal[rows]) @ centred / roles.count
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(rows))
    return (np.abs(gaps) > 1e-7 * spread).any(axis=0)
