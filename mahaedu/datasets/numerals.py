"""Numbers as spreadsheets write them: with either decimal mark, grouped digits and units."""

import re
from collections.abc import Sequence

import numpy as np

#: The decimal marks, each with the mark that then groups thousands.
MARKS = {".": ",", ",": "."}
UNITS = "%$€£¥"

_CURRENCY = r"(?:[$€£¥]\s?)?"
_WRITTEN = {
    mark: re.compile(
        rf"(?P<bracket>\()?{_CURRENCY}(?P<sign>[-+−]?){_CURRENCY}(?=[{mark}]?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{3}})+|\d*)(?:[{mark}](?P<part>\d*))?"
        rf"(?:[eE](?P<power>[-+]?\d{{1,3}}))?\s?(?P<unit>[{UNITS}]?)(?(bracket)\))"
    )
    for mark, group in MARKS.items()
}
_PLAIN = {mark: re.compile(rf"[-+{mark}0-9eE]*") for mark in MARKS}


def read_number(cell: str, mark: str) -> tuple[float, float] | None:
    """A cell's value and the worth of its last digit, or None if it is no number with this mark.

    >>> read_number("1.234,5 €", ","), read_number("(12%)", "."), read_number("1,5", ".")
    ((1234.5, 0.1), (-0.12, 0.01), None)
    """
    if not (found := _WRITTEN[mark].fullmatch(cell)):
        return None
    whole, part = "".join(filter(str.isdigit, found["whole"])), found["part"] or ""
    power = int(found["power"] or 0) - 2 * (found["unit"] == "%") - len(part)
    sign = "-" if found["bracket"] or found["sign"] in ("-", "−") else ""
    return float(f"{sign}{whole}{part}e{power}"), float(f"1e{power}")


def read_numbers(cells: Sequence[str], mark: str) -> np.ndarray | None:
    """Every cell's value, or None if one of them is no number with this mark."""
    if not all(read_number(cell, mark) for cell in cells[:20]):
        return None
    if _PLAIN[mark].fullmatch("".join(cells)):  # no units or grouping, so NumPy can read it
        try:
            return np.array(cells if mark == "." else [c.replace(",", ".") for c in cells], float)
        except ValueError:
            return None
    read = [read_number(cell, mark) for cell in cells]
    return None if None in read else np.array(read)[:, 0]
