"""The entries of a vector or a matrix, for boxes that compare text and know nothing of numbers.

Such a box needs a list of every right answer, and a range holds too many to list. So the student
is told how to round, and the list has each number in the range that is rounded in that way.
"""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from .answers import Range, decimal

# Students who copy from a calculator or from NumPy give more figures than they were asked for.
_MORE_PLACES = 4


def instruction(tolerance: float | None) -> str:
    """How to type each entry."""
    if tolerance is None:
        rule = "Round each entry to three significant figures"
    elif tolerance:
        rule = f"Round each entry to the nearest {decimal(10.0 ** -_places(tolerance))}"
    else:
        rule = "Give each entry exactly, with at most six decimal places"
    return (
        f"{rule}. Type a whole number or a decimal, with no commas or spaces. You may leave off "
        "zeros at the end of a decimal."
    )


def spellings(entry: Range, tolerance: float | None) -> list[str]:
    """What a box takes for this entry. The first is the plainest.

    >>> taken = spellings(Range(-0.5, 0.0005), None)
    >>> taken[0], {"-.5", "-0.50", "−0.500", "-1/2"} < set(taken)
    ('-0.5', True)
    """
    if tolerance is None:
        places = round(-math.log10(2 * entry.margin)) if entry.value else 0
    else:
        places = _places(tolerance) if tolerance else 6
    step = Decimal(10) ** -places
    value = Decimal(repr(entry.value))
    low, high = (Decimal(repr(end)) / step for end in entry.ends)
    numbers = [count * step for count in range(math.ceil(low), math.floor(high) + 1)]
    numbers.sort(key=lambda number: abs(number - value))
    for more in range(places + 1, max(places, 2) + _MORE_PLACES + 1):
        numbers.append(Decimal(repr(round(entry.value, more))))
    numbers = [number for number in numbers if abs(float(number) - entry.value) <= entry.margin]

    unsigned = [(n, text) for n in numbers for text in _digits(abs(n), max(places, _MORE_PLACES))]
    fraction = Fraction(entry.value).limit_denominator(1000)
    if fraction.denominator > 1 and math.isclose(fraction, entry.value, rel_tol=1e-11):
        unsigned.append((value, str(abs(fraction))))
    typed = (sign + text for number, text in unsigned for sign in _signs(number))
    return list(dict.fromkeys(typed))


def _places(tolerance: float) -> int:
    """Rounding to this many places uses at most half of the tolerance."""
    return math.ceil(-math.log10(tolerance) - 1e-9)


def _digits(number: Decimal, places: int) -> Iterator[str]:
    """With zeros at its end up to this many places, and with or without a zero before its point."""
    whole, _, after = f"{number:f}".partition(".")
    after = after.rstrip("0")
    if not after:
        yield whole
    for length in range(len(after), max(len(after), places) + 1):
        yield f"{whole}.{after.ljust(length, '0')}"
        if whole == "0" and length:
            yield f".{after.ljust(length, '0')}"


def _signs(number: Decimal) -> tuple[str, ...]:
    if number < 0:
        return "-", "−"  # a hyphen, and the minus sign that is copied from typeset mathematics
    return ("", "+") if number else ("", "-")
