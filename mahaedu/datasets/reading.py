"""Turn a CSV file, as it was really saved, into a table of numbers and categories."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from operator import itemgetter
from os import PathLike

import numpy as np
import pandas as pd

from mahaedu._input import csvfile

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", ".", "-", "–", "—"}
TOTALS = {"total", "totals", "grand total", "sum"}
ANSWERS = {"true": 1, "false": 0, "yes": 1, "no": 0}

_CURRENCY = r"(?:[$€£¥]\s?)?"
_NUMBERS = {
    mark: re.compile(
        rf"(?P<bracket>\()?{_CURRENCY}(?P<sign>[-+−]?){_CURRENCY}(?=[{mark}]?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{3}})+|\d*)(?:[{mark}](?P<part>\d*))?"
        r"(?:[eE](?P<power>[-+]?\d{1,3}))?\s?(?P<unit>[%$€£¥]?)(?(bracket)\))"
    )
    for mark, group in [(".", ","), (",", ".")]
}
_NOT_A_DIGIT = re.compile(r"\D")
_PLAIN = {mark: re.compile(rf"[-+{mark}0-9eE]*") for mark in _NUMBERS}


def read_csv(
    path: str | PathLike[str], *, decimal: str | None = None, text: Collection[str] = ()
) -> pd.DataFrame:
    """Read your own data, whichever program or country the CSV file comes from.

    The separator is found. Titles above the header, empty rows and a last row headed "Total" or
    "Sum" are left out.

    Numbers may have a decimal comma, thousands separators, a currency sign or a per cent sign
    (12% is 0.12). A column of yes and no, or true and false, becomes 1 and 0. An empty cell,
    ``NA``, ``N/A``, ``NaN``, ``null``, a full stop or a dash is a missing value. In a text column,
    spellings that differ only in capitals become the commonest one. Dates stay text.

    Parameters
    ----------
    path : path
        A UTF-8 file of at most 200 MB and 5,000 columns.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only if nothing in the file shows whether 1,234 is about
        one or about a thousand.
    text : list of str
        Columns to keep exactly as typed, such as identifiers.

    Raises
    ------
    ValueError
        If a number is ambiguous, a column of numbers has a stray word in it, or two columns have
        one name. The message gives the line.
    """
    if decimal not in (None, *_NUMBERS):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    file = _without_total(_without_blank_rows(csvfile.read_csv(path)))
    columns = _columns(file)
    text = [text] if isinstance(text, str) else text
    if unknown := [name for name in text if name not in columns]:
        raise ValueError(f"{file.name} has no column {unknown[0]!r}. It has {list(columns)}.")

    marks = [decimal] if decimal else list(_NUMBERS)
    readings = {
        name: {} if name in text else _readings(file, name, cells, marks)
        for name, cells in columns.items()
    }
    # A column that can be read in one way only shows which mark the whole file uses.
    shown = {mark for ways in readings.values() if len(ways) == 1 for mark in ways}
    table = {}
    for name, cells in columns.items():
        if name in text:
            table[name] = pd.Series(cells)
        elif readings[name]:
            table[name] = _numbers(cells, _choose(file, name, cells, readings[name], shown))
        else:
            table[name] = _words(cells)
    return pd.DataFrame(table)


def _without_blank_rows(file: csvfile.CsvFile) -> csvfile.CsvFile:
    """A row of nothing but dashes or NA is as empty as a row of nothing."""
    keep = [not MISSING.issuperset(map(str.casefold, row)) for row in file.rows]
    rows, lines = tuple(compress(file.rows, keep)), tuple(compress(file.lines, keep))
    return replace(file, rows=rows, lines=lines)


def _without_total(file: csvfile.CsvFile) -> csvfile.CsvFile:
    """A spreadsheet's last row of sums is no unit, unless its label is one that other rows have."""
    if len(file.rows) < 2:
        return file
    *above, last = file.rows
    place, label = next((i, cell.casefold()) for i, cell in enumerate(last) if cell)
    if label.rstrip(":") not in TOTALS or any(row[place].casefold() == label for row in above):
        return file
    return replace(file, rows=file.rows[:-1], lines=file.lines[:-1])


def _columns(file: csvfile.CsvFile) -> dict[str, Sequence[str]]:
    if not file.rows:
        raise ValueError(f"{file.name} has a header but no rows of data.")
    columns: dict[str, Sequence[str]] = {}
    for i, name in enumerate(file.header):
        cells = list(map(itemgetter(i), file.rows))
        if name in columns:
            raise ValueError(f"{file.name} has two columns called {name!r}. Rename one of them.")
        if name or any(cells):
            columns[name or f"column {i + 1}"] = cells
    return columns


def _readings(
    file: csvfile.CsvFile, name: str, cells: Sequence[str], marks: Sequence[str]
) -> dict[str, np.ndarray]:
    """The column's values under each decimal mark that fits all of it; none, if it is text."""
    present = [cell.casefold() not in MISSING for cell in cells]
    filled, ways = list(compress(cells, present)), {}
    for mark in marks:
        if (values := _read_all(filled, mark)) is not None:
            ways[mark] = np.full(len(cells), np.nan)
            ways[mark][np.array(present)] = values
    if ways:
        return ways
    counts = Counter(filled)
    misfits = min(([c for c in counts if _read(c, mark) is None] for mark in marks), key=len)
    if 2 * sum(counts[c] for c in misfits) < len(filled):
        raise ValueError(
            f"{file.name}, line {file.lines[cells.index(misfits[0])]}: column {name!r} holds "
            f"numbers, but {misfits[0]!r} is not written like the others. Correct or empty the "
            f"cell, or keep the column as typed with text=[{name!r}]."
        )
    return {}


def _read_all(cells: list[str], mark: str) -> np.ndarray | None:
    if any(_read(cell, mark) is None for cell in cells[:20]):
        return None
    if _PLAIN[mark].fullmatch("".join(cells)):  # no units or grouping, so `float` can read it
        try:
            plain = cells if mark == "." else (cell.replace(",", ".") for cell in cells)
            return np.fromiter(map(float, plain), float, len(cells))
        except ValueError:
            return None
    values: dict[str, float] = {}
    for cell in dict.fromkeys(cells):
        if (value := _read(cell, mark)) is None:
            return None
        values[cell] = value
    return np.array([values[cell] for cell in cells])


def _read(cell: str, mark: str) -> float | None:
    if not (found := _NUMBERS[mark].fullmatch(cell)):
        return None
    power = int(found["power"] or 0) - 2 * (found["unit"] == "%")
    size = float(f"0{_NOT_A_DIGIT.sub('', found['whole'])}.{found['part'] or 0}e{power}")
    return -size if found["bracket"] or found["sign"] in ("-", "−") else size


def _choose(
    file: csvfile.CsvFile,
    name: str,
    cells: Sequence[str],
    ways: dict[str, np.ndarray],
    shown: set[str],
) -> np.ndarray:
    """The one reading of a column that the whole file supports."""
    if len(ways) == 1 or np.array_equal(ways["."], ways[","], equal_nan=True):
        return next(iter(ways.values()))
    if len(shown) == 1:
        return ways[min(shown)]
    row = int(np.argmax((ways["."] != ways[","]) & ~np.isnan(ways["."])))
    if file.separator == "," and "." in cells[row] and not shown:
        return ways["."]
    raise ValueError(
        f"{file.name}, line {file.lines[row]}: {cells[row]!r} in column {name!r} could be "
        f"{ways['.'][row]:g} or {ways[','][row]:g}. Say which with decimal='.' or decimal=','."
    )


def _numbers(cells: Sequence[str], values: np.ndarray) -> pd.Series:
    if any(cells[row].isdigit() for row in np.flatnonzero(values >= 1e15).tolist()):
        return pd.Series(cells)  # an identifier, whose last digits a float would lose
    whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
    return pd.Series(values.astype("int64") if whole else values)


def _words(cells: Sequence[str]) -> pd.Series:
    commonest: dict[str, str | None] = dict.fromkeys(MISSING)
    for cell, _ in Counter(cells).most_common():
        commonest.setdefault(cell.casefold(), cell)
    if commonest.keys() - MISSING <= ANSWERS.keys():
        return _numbers(cells, np.array([ANSWERS.get(cell.casefold(), np.nan) for cell in cells]))
    return pd.Series([commonest[cell.casefold()] for cell in cells])
