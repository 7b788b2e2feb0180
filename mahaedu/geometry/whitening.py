"""Whitening in floats: factor the correlation matrix once, then solve; never invert."""

import threading
from collections.abc import Hashable, Sequence
from functools import cache, partial

import numpy as np
from scipy.linalg.blas import ddot, dtrsm, dtrsv
from threadpoolctl import ThreadpoolController

from .diagnosis import REMEDIES
from .floats.conditioning import examine, standardise
from .matrices import Covariance

_ONE_AT_A_TIME = threading.Lock()  # so that each thread limit is undone before the next is set


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class Whitening:
    """The map z = L⁻¹d, where S = LL', after which Mahalanobis distance is Euclidean.

    It takes plain arrays and checks nothing: `Metric` is the checked way in, and
    `Whitening.checked` the way in for a matrix that may be singular.

    Examples
    --------
    >>> Whitening(np.diag([9.0, 1.0]))(np.array([[3.0, 1.0]]))
    array([[1., 1.]])
    """

    def __init__(self, matrix: np.ndarray) -> None:
        self.scale, correlation = standardise(matrix)
        self.factor = np.asfortranarray(np.linalg.cholesky(correlation))
        self._lower = np.asfortranarray(self.scale[:, None] * self.factor)  # L itself

    @classmethod
    def checked(
        cls,
        matrix: np.ndarray,
        *,
        columns: Sequence[Hashable] | None = None,
        center: np.ndarray | None = None,
        n_rows: int | None = None,
        remedies: str = REMEDIES,
    ) -> "Whitening":
        """Whiten by ``matrix``, or raise an error that names its fault and these remedies."""
        labels = None if columns is None else tuple(columns)
        examine(Covariance(matrix, labels, center, n_rows)).require_positive_definite(remedies)
        return cls(matrix)

    def __call__(self, differences: np.ndarray) -> np.ndarray:
        """Whiten (n, p) rows. Subtract a centre first, or a large offset will cost digits."""
        z = np.array(differences, dtype=float, order="F")
        # Solve Z L' = differences for Z, in place.
        solve = partial(dtrsm, 1.0, self._lower, z, side=1, lower=1, trans_a=1, overwrite_b=1)
        if z.size < 512 or len(self.scale) > 256:
            return solve()
        # With few columns more threads gain nothing, and they go on spinning afterwards, which
        # can halve the speed of whatever comes next.
        with _ONE_AT_A_TIME, _libraries().limit(limits=1):
            return solve()

    def squared_norm(self, difference: np.ndarray) -> float:
        """D² for one (p,) difference."""
        z = dtrsv(self._lower, difference, lower=1)
        return ddot(z, z)

    def squared_norms(self, differences: np.ndarray) -> np.ndarray:
        """D² for each of (n, p) differences."""
        z = self(differences)
        return np.einsum("ij,ij->i", z, z)
