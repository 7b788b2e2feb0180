"""Diagnose a covariance exactly, by row reduction and leading minors."""

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix

from mahaedu._input.wording import listing
from mahaedu.geometry.diagnosis import Diagnosis, Relation, require_symmetric
from mahaedu.geometry.floats.conditioning import standardise

from .rationals import may_hide_zero, tidy

#: The most columns that the exact engine takes, when every entry is rational.
MAX_COLUMNS = 40
#: Formulas swell quickly: the most different symbols for each size, and the most different roots.
MAX_SYMBOLS = {1: 10, 2: 10, 3: 10, 4: 10, 5: 2, 6: 2}
MAX_ROOTS = 3


def domain_matrix(values: np.ndarray) -> DomainMatrix:
    """The entries in the smallest field that holds them, such as the rationals."""
    return DomainMatrix.from_list_sympy(*values.shape, values.tolist(), extension=True).to_field()


def examine(
    values: np.ndarray,
    names: list[str],
    center: np.ndarray | None = None,
    n_rows: int | None = None,
    rounding: float = 0,
) -> Diagnosis:
    """Find the leading minors and, if one of them fails, the cause. Nothing here is rounded."""
    _require_small(values)
    require_symmetric(values, names, np.frompyfunc(tidy, 1, 1)(values - values.T) != 0)
    matrix = domain_matrix(values)
    minors = _leading_minors(matrix)
    eigenvalues = _eigenvalues(values)
    if not any(minor.is_positive is False for minor in minors):
        return Diagnosis(names, eigenvalues, leading_minors=minors)

    reduced, kept = _row_reduce(values)
    relations = tuple(
        _relation(column, dict(zip(kept, reduced[:, column], strict=False)), center)
        for column in range(len(values))
        if column not in kept
    )
    # The whole is a possible covariance just when the independent columns are positive definite.
    impossible = ""
    for size, minor in enumerate(_leading_minors(matrix.extract(kept, kept)), start=1):
        if minor.is_positive is False:
            block = listing(names[j] for j in kept[:size])
            impossible = f"the leading minor of {block} is {minor}, and it must be positive"
            break
    return Diagnosis(names, eigenvalues, relations, impossible, minors, n_rows)


def _row_reduce(values: np.ndarray) -> tuple[sympy.Matrix, tuple[int, ...]]:
    """The reduced row echelon form, and the columns that hold its pivots."""
    if any(map(may_hide_zero, values.flat)):
        return sympy.Matrix(values).rref(iszerofunc=lambda entry: tidy(entry) == 0)
    reduced, pivots = domain_matrix(values).rref()
    return reduced.to_Matrix(), pivots


def _require_small(values: np.ndarray) -> None:
    width = len(values)
    if width > MAX_COLUMNS:
        raise ValueError(
            f'The exact engine\'s limit is {MAX_COLUMNS} columns, not {width}. Use engine="float".'
        )
    formulas = sympy.Tuple(*(cell for cell in values.flat if isinstance(cell, sympy.Expr)))
    roots = {power for power in formulas.atoms(sympy.Pow) if not power.exp.is_Integer}
    symbols = formulas.free_symbols | formulas.atoms(sympy.Function)
    if len(roots) > MAX_ROOTS or len(symbols) + len(roots) > MAX_SYMBOLS.get(width, 0):
        raise ValueError(
            f"With {width} columns the exact engine's limit is {MAX_SYMBOLS.get(width, 0)} "
            f"different symbols, functions and roots, at most {MAX_ROOTS} of them roots, but the "
            f"covariance has {listing(sorted(symbols | roots, key=str))}. "
            "Substitute numbers for some."
        )


def _leading_minors(matrix: DomainMatrix) -> tuple[sympy.Expr, ...]:
    common, whole = matrix.clear_denoms(convert=True)
    whole = whole.to_dense()
    return tuple(
        tidy(whole.domain.to_sympy(whole[:size, :size].det()) / common.to_sympy() ** size)
        for size in range(1, matrix.shape[0] + 1)
    )


def _eigenvalues(values: np.ndarray) -> np.ndarray | None:
    """The correlation matrix's eigenvalues in floats, if the entries are numbers that fit."""
    try:
        floats = values.astype(float)
    except (TypeError, OverflowError):
        return None
    return np.linalg.eigvalsh(standardise(floats)[1]) if np.isfinite(floats).all() else None


def _relation(column: int, slopes: dict[int, sympy.Expr], center: np.ndarray | None) -> Relation:
    slopes = {j: tidy(slope) for j, slope in slopes.items() if tidy(slope) != 0}
    if center is None:
        return Relation(column, slopes)
    return Relation(
        column, slopes, tidy(center[column] - sum(center[j] * slopes[j] for j in slopes))
    )
