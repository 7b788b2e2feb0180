"""Weighted least squares on as many terms as the rows can support."""

import numpy as np
from numpy.typing import NDArray

#: A term repeats others if they leave less than this share of its variance unexplained.
REPEATS = 1e-10


class LeastSquares:
    """A regression on a constant and the columns of ``X``, for any outcome on the same rows.

    The terms are taken in turn, starting with the one whose mean is the most SDs from ``target``,
    the point where a prediction is wanted. A term is passed over if it is constant, if it repeats
    earlier ones, or if it would leave fewer than two rows for each slope. The outcome plays no
    part in that choice.

    Attributes
    ----------
    kept : list of int
        The columns that have a slope.
    shares : (n,) array
        The weights, scaled to sum to 1.
    whitened : (n, k) array
        The kept terms, changed to have mean 0 and covariance I under those weights.

    Examples
    --------
    >>> fit = LeastSquares(np.array([[1.0, 7], [5, 7], [9, 7]]), np.ones(3))
    >>> fit.kept, fit.predict(np.array([3.0, 14, 19]), np.array([[6.0, 7]]))
    ([0], array([14.]))
    """

    def __init__(self, X: NDArray, weights: NDArray, target: NDArray | None = None) -> None:
        self.shares = weights / weights.sum()
        centred = X - X[0]  # a constant column is now exactly zero
        offset = self.shares @ centred
        centred -= offset
        self._first, self._offset = X[0], offset
        covariance = (centred.T * self.shares) @ centred
        sd = np.sqrt(covariance.diagonal())
        sd[sd == 0] = np.inf
        correlation = covariance / sd / sd[:, None]
        gaps = np.zeros(len(sd)) if target is None else np.abs(target - X[0] - offset) / sd
        self._whitener, self.kept = _gram_schmidt(correlation, (-gaps).argsort(stable=True), len(X))
        self._whitener /= sd[:, None]
        self.whitened = centred @ self._whitener

    def predict(self, y: NDArray, new: NDArray) -> NDArray:
        """The regression of ``y``, at each row of ``new``."""
        mean, slopes = self._fit(y)
        return y[0] + mean + self._whiten(new) @ slopes

    def residuals(self, y: NDArray) -> NDArray:
        """``y`` less its fitted values."""
        mean, slopes = self._fit(y)
        return y - y[0] - mean - self.whitened @ slopes

    def weights_at(self, point: NDArray) -> NDArray:
        """The weights w for which the prediction at this point is ``w @ y``."""
        return self.shares * (1 + self.whitened @ self._whiten(point))

    def leverage(self) -> NDArray:
        """The weight of each row's outcome in its own fitted value."""
        return self.shares * (1 + np.einsum("ij,ij->i", self.whitened, self.whitened))

    def _fit(self, y: NDArray) -> tuple[float, NDArray]:
        """The mean of ``y - y[0]``, and the slopes: for whitened terms, they are covariances."""
        mean = self.shares @ (y - y[0])
        return mean, (self.shares * (y - y[0] - mean)) @ self.whitened

    def _whiten(self, new: NDArray) -> NDArray:
        return (new - self._first - self._offset) @ self._whitener


def _gram_schmidt(correlation: NDArray, order: NDArray, rows: int) -> tuple[NDArray, list[int]]:
    """Combinations of the terms that are uncorrelated and of variance 1, and the terms used.

    Each is what is left of a term once the earlier ones have explained what they can.
    """
    combinations, kept = np.zeros_like(correlation), list[int]()
    for j in order.tolist():
        left = -(combinations @ (correlation[j] @ combinations))
        left[j] += 1
        variance = left @ correlation @ left
        if variance > REPEATS and 2 * (len(kept) + 1) < rows:
            combinations[:, len(kept)] = left / variance**0.5
            kept.append(j)
    return combinations[:, : len(kept)], kept
