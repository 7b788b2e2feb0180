"""Whitening: the change of coordinates after which Mahalanobis distance is ordinary distance.

Factor the covariance as S = LL', with L lower triangular (the Cholesky factor), and put z = L⁻¹d
for a difference d. Then z'z = d'(LL')⁻¹d = d'S⁻¹d, which is D².
"""

from collections.abc import Hashable, Sequence

import numpy as np

from mahaedu._input.tables import column_names

from .diagnosis import REMEDIES
from .floats.conditioning import examine


class Whitener:
    """The map z = L⁻¹d for one positive definite matrix S = LL'.

    It takes plain arrays and checks nothing: `Metric` is the checked way in, and
    `Whitener.checked` the way in for a matrix that may be singular.

    Attributes
    ----------
    scale : (p,) ndarray
        The SDs.
    inverse_factor : (p, p) ndarray
        L⁻¹. Its condition number is the square root of that of S, so it loses half the digits
        that S⁻¹ would, and z'z cannot come out negative.

    Examples
    --------
    >>> Whitener(np.diag([4.0, 1.0]))(np.array([[2.0, 1.0]]))
    array([[1., 1.]])
    """

    def __init__(self, matrix: np.ndarray) -> None:
        self.scale = np.sqrt(matrix.diagonal())
        lower = np.linalg.cholesky(matrix)
        # NumPy inverts an upper triangle by back substitution alone, with no exchange of rows.
        self.inverse_factor = np.linalg.inv(lower.T).T

    def __call__(self, differences: np.ndarray) -> np.ndarray:
        """Whiten (n, p) rows. Subtract a centre first, or a large offset will cost digits."""
        return (self.inverse_factor @ differences.T).T

    def squared_norms(self, differences: np.ndarray) -> np.ndarray:
        """D² for each of (n, p) differences."""
        z = self(differences)
        return np.einsum("ij,ij->i", z, z)  # each row's sum of squares

    @property
    def log_det(self) -> float:
        """log det S. The determinant of a triangle is the product of its diagonal."""
        return -2 * float(np.log(self.inverse_factor.diagonal()).sum())

    @classmethod
    def checked(
        cls,
        matrix: np.ndarray,
        *,
        columns: Sequence[Hashable] | None = None,
        center: np.ndarray | None = None,
        n_rows: int | None = None,
        remedies: str = REMEDIES,
        shrink: str = "",
    ) -> "Whitener":
        """Whiten by ``matrix``, or raise the error of `Diagnosis.require_positive_definite`."""
        diagnosis = examine(matrix, column_names(columns, len(matrix)), center, n_rows)
        diagnosis.require_positive_definite(remedies, shrink)
        return cls(matrix)
