"""Read numbers exactly as they were typed: 0.9 is 9/10."""

import math
from collections.abc import Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from mahaedu._input.labelled import is_missing
from mahaedu._input.tables import Table, convert_cells, read_cells

#: The longest number read from text, and the largest power of ten in it.
MAX_DIGITS = 1000


def read_exact(
    data: Any,
    *,
    what: str = "the data",
    columns: Sequence[Hashable] | None = None,
    width: int | None = None,
) -> Table:
    """Like `read_table`, but each cell is an int, a SymPy Rational or a SymPy expression."""
    table = read_cells(data, what=what, columns=columns, width=width, as_objects=True)
    return convert_cells(table, exact_number, what=what)


def exact_number(cell: Any) -> Any:
    """One cell as an exact value. Text is parsed as a number and never evaluated.

    >>> exact_number(0.9), exact_number("7/3"), exact_number(4)
    (9/10, 7/3, 4)
    """
    if isinstance(cell, int | np.integer | np.bool_):
        return int(cell)
    if isinstance(cell, Fraction):
        return sympy.Rational(cell.numerator, cell.denominator)
    if isinstance(cell, sympy.Expr):
        return cell if cell.is_Rational else _exact_expression(cell)
    if isinstance(cell, float | np.floating | Decimal | str):
        return _parse(str(cell))
    if is_missing(cell):
        return _parse("nan")
    raise ValueError(f"this {type(cell).__name__} is not a real number.")


def _parse(text: str) -> Any:
    if len(text) > MAX_DIGITS:
        raise ValueError(f"the number is longer than the limit of {MAX_DIGITS} characters.")
    try:
        top, slash, bottom = text.replace("−", "-").partition("/")
        parts = [Decimal(top), Decimal(bottom if slash else 1)]
    except ArithmeticError:
        raise ValueError(
            f'{text[:40]!r} is text, not a number such as "0.9" or "7/3". '
            "For a symbol, pass sympy.Symbol(name)."
        ) from None
    if any(part.is_nan() for part in parts):
        raise ValueError("the value is missing. Fill it in or drop the row.")
    if not parts[1] or any(part.is_infinite() for part in parts):
        raise ValueError("the value is infinite. Replace it or drop the row.")
    if any(abs(part.adjusted()) > MAX_DIGITS for part in parts):
        raise ValueError(f"{text!r} has a power of ten beyond the limit of {MAX_DIGITS}.")
    (a, b), (c, d) = (part.as_integer_ratio() for part in parts)
    return sympy.Rational(a * d, b * c)


def _exact_expression(cell: sympy.Expr) -> sympy.Expr:
    if cell.has(sympy.nan):
        return _parse("nan")
    if cell.has(sympy.oo, -sympy.oo, sympy.zoo):
        return _parse("inf")
    if cell.is_real is False:
        raise ValueError(f"{cell} is not a real number.")
    return cell.xreplace({number: _parse(str(number)) for number in cell.atoms(sympy.Float)})


def as_integers(values: np.ndarray) -> tuple[np.ndarray, int] | None:
    """Rationals as Python integers over one denominator; None if any cell is not rational.

    Integers multiply many times faster than fractions, which reduce themselves at every step.
    """
    cells = values.ravel().tolist()
    if not all(isinstance(cell, int | sympy.Rational) for cell in cells):
        return None
    common = math.lcm(*{cell.denominator for cell in cells})
    scaled = [cell.numerator * (common // cell.denominator) for cell in cells]
    return np.array(scaled, dtype=object).reshape(values.shape), common


def may_hide_zero(value: Any) -> bool:
    """Whether algebra alone can miss that a formula is 0, as in sin²t + cos²t - 1."""
    if not isinstance(value, sympy.Expr) or value.is_Rational:
        return False
    powers = (power for power in value.atoms(sympy.Pow) if not power.exp.is_Integer)
    return value.has(sympy.Function) or any(power.free_symbols for power in powers)


def tidy(value: Any) -> sympy.Expr:
    """A value in the form a person would write it.

    >>> rho = sympy.Symbol("rho")
    >>> tidy((2 + 2 * rho) / (1 - rho**2))
    2/(1 - rho)
    """
    value = sympy.S(value)
    if value.is_Rational:
        return value
    if may_hide_zero(value):
        value = sympy.simplify(value)
        return sympy.S.Zero if value.equals(0) else value
    if value.is_number:
        return sympy.expand(sympy.radsimp(value))
    factored = sympy.factor(value)
    if factored.is_Mul and factored.could_extract_minus_sign():  # turn -(x - 1) into (1 - x)
        for part in factored.args:
            base, power = part.as_base_exp()
            if base.is_Add and power.is_odd and any(t.as_coeff_Mul()[0] < 0 for t in base.args):
                return sympy.Mul(*(a for a in factored.args if a != part), -1, (-base) ** power)
    return factored
