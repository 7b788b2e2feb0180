"""The exact engine: fractions, roots and symbols, with no rounding anywhere."""

from functools import cached_property, cmp_to_key
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix

from . import definiteness
from .definiteness import domain_matrix
from .rationals import as_integers, read_exact, tidy

#: The most distances that `pairwise` returns at once.
MAX_PAIRS = 1_000_000

_tidy_each = np.frompyfunc(tidy, 1, 1)


def _array(matrix: DomainMatrix) -> np.ndarray:
    return np.array(matrix.to_Matrix().tolist(), dtype=object)


def _inverse(values: np.ndarray) -> np.ndarray:
    """The inverse, found without fractions until the last step."""
    common, whole = domain_matrix(values).clear_denoms(convert=True)
    adjugate, divisor = whole.to_dense().inv_den()
    return _tidy_each(_array(adjugate) * (common.to_sympy() / whole.domain.to_sympy(divisor)))


class ExactEngine:
    """Distances under one positive definite matrix, after an optional (rank, p) projection."""

    max_pairs = MAX_PAIRS
    read = staticmethod(read_exact)
    examine = staticmethod(definiteness.examine)

    def __init__(self, matrix: np.ndarray, projection: np.ndarray | None = None) -> None:
        self._matrix, self._projection = matrix, projection
        self._inverse = _inverse(matrix)
        self._whole_inverse = as_integers(self._inverse)

    @staticmethod
    def solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
        return _inverse(matrix) @ right

    @staticmethod
    def present(values: np.ndarray) -> Any:
        return sympy.ImmutableMatrix(values)

    def _project(self, differences: np.ndarray) -> np.ndarray:
        return differences if self._projection is None else differences @ self._projection.T

    @cached_property
    def _inverse_factor(self) -> np.ndarray:
        """L⁻¹, from S = unit · diag(pivots) · unit', so that roots enter only at the end."""
        unit, upper, _ = domain_matrix(self._matrix).lu()
        roots = self.roots(_tidy_each(_array(upper).diagonal()))
        return _array(unit.inv()) / roots[:, None]

    def whiten(self, differences: np.ndarray) -> np.ndarray:
        return _tidy_each(self._project(differences) @ self._inverse_factor.T)

    @staticmethod
    def quick_square(x: Any, y: Any) -> None:
        """Exact arithmetic costs more than reading the rows, so it has no short cut."""

    def squared_distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """D² row by row, where either side may be a single row."""
        d = self._project(a - b)
        whole = as_integers(d)
        if whole is None or self._whole_inverse is None:
            return _tidy_each((d @ self._inverse * d).sum(axis=1))
        (d, common), (inverse, divisor) = whole, self._whole_inverse
        tops = (d @ inverse * d).sum(axis=1)
        return np.array([sympy.Rational(top, divisor * common**2) for top in tops], dtype=object)

    @staticmethod
    def roots(squares: np.ndarray) -> np.ndarray:
        return np.frompyfunc(sympy.sqrt, 1, 1)(squares)

    def pairwise(self, a: np.ndarray, b: np.ndarray, *, squared: bool) -> np.ndarray:
        result = np.empty((len(a), len(b)), dtype=object)
        for i, row in enumerate(a):
            result[i] = self.squared_distances(row[None], b)
        return result if squared else self.roots(result)

    @staticmethod
    def order(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions from nearest to farthest, and whether each is tied with the one before."""

        def compare(i: int, j: int) -> int:
            gap = tidy(squares[i] - squares[j])
            if gap.is_zero or gap.is_positive or gap.is_negative:
                return int(sympy.sign(gap))
            raise ValueError(
                f"Which of D² = {squares[i]} and D² = {squares[j]} is smaller depends on "
                "the symbols. Substitute values for them to rank."
            )

        order = sorted(range(len(squares)), key=cmp_to_key(compare))
        tied = [False, *(compare(i, j) == 0 for i, j in pairwise(order))]
        return np.array(order, dtype=int), np.array(tied[: len(order)], dtype=bool)
