"""Python values as text: in the answer grammar, in LaTeX, and in Markdown tables."""

import numbers
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from mahaedu.practice.checking.grammar import MAX_DEPTH, MAX_LENGTH


def as_text(value: Any) -> str:
    """What a student would have typed for this value. ``None`` and ``...`` are blank.

    A value too large to be an answer is cut off just past the longest text that can be read.

    >>> from fractions import Fraction
    >>> as_text([[1, Fraction(1, 2)], [0.25, 2]])
    '[[1, 1/2], [0.25, 2]]'
    """
    if isinstance(value, str):
        return value
    return "".join(islice(_pieces(value, 0), MAX_LENGTH + 1))


def _pieces(value: Any, depth: int) -> Iterator[str]:
    if hasattr(value, "to_numpy") or isinstance(value, np.matrix):
        value = np.asarray(value)
    if hasattr(value, "tolist") and not (isinstance(value, np.ndarray) and value.ndim):
        value = value.tolist()
    if isinstance(value, list | tuple | np.ndarray):
        yield "["
        for place, entry in enumerate(value if depth <= MAX_DEPTH else []):
            if place:
                yield ", "
            yield from _pieces(entry, depth + 1)
        yield "]"
    elif value is not None and value is not ...:
        yield _scalar(value)


def _scalar(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and value.bit_length() > 1024:
        return "1e999"  # Too large for a float, and perhaps too large for Python to print.
    if getattr(value, "is_number", False) and value.is_real and not value.is_Rational:
        value = float(value)
    # Twelve figures hide the last bits, which differ from one platform to the next.
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def without_residue(value: Any) -> Any:
    """Floats with 0 in place of what rounding left of a zero.

    Such a residue is tiny beside the other entries, or else it is tiny and has only a few binary
    digits, since a subtraction cancelled the rest.

    >>> as_text(without_residue(0.1 + 0.2 - 0.3)), as_text(without_residue(3e-20))
    ('0', '3e-20')
    """
    if not isinstance(value, float | list | tuple | np.ndarray) and not hasattr(value, "to_numpy"):
        return value
    floats = np.asarray(value)
    if floats.dtype.kind != "f":
        return value
    size = np.abs(floats)
    few_digits = np.frexp(floats)[0] * 2**16 % 1 == 0
    return np.where((size < 1e-14 * size.max()) | (few_digits & (size < 1e-11)), 0.0, floats)


def tex(value: Any) -> str:
    r"""LaTeX for a number, fraction, SymPy expression, vector or matrix, without dollar signs.

    Floats are shown to four significant figures, and never lose a digit before the point.

    >>> from fractions import Fraction
    >>> print(tex(Fraction(-7, 3)), tex([10, 1.52753]))
    -\frac{7}{3} (10, 1.528)
    >>> print(tex([[4, 2], [2, 4]]))
    \begin{pmatrix} 4 & 2 \\ 2 & 4 \end{pmatrix}
    """
    if hasattr(value, "columns"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        if not hasattr(value[0], "__len__") or isinstance(value[0], str):
            return "(" + ", ".join(map(tex, value)) + ")"
        rows = r" \\ ".join(" & ".join(map(tex, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    if isinstance(value, numbers.Rational) and value.denominator != 1:
        sign = "-" if float(value) < 0 else ""
        return rf"{sign}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    if isinstance(value, float):
        text = f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"
        digits, _, power = text.partition("e")
        return rf"{digits} \times 10^{{{int(power)}}}" if power else digits
    if hasattr(value, "free_symbols"):
        import sympy

        return str(sympy.latex(value))
    return str(value)


def table(columns: Mapping[str, Any]) -> str:
    """A Markdown table from headings and their columns. Text stays as it is; numbers use `tex`.

    >>> print(table({"Unit": ["C1", "C2"], "Age": [31, 45]}).strip())
    | Unit | Age |
    | --- | --- |
    | C1 | $31$ |
    | C2 | $45$ |
    """
    body = zip(*(columns[heading] for heading in columns), strict=True)
    cells = [[cell if isinstance(cell, str) else f"${tex(cell)}$" for cell in row] for row in body]
    rows = [list(columns), ["---" for _ in columns], *cells]
    return "\n\n" + "\n".join("| " + " | ".join(row) + " |" for row in rows) + "\n\n"
