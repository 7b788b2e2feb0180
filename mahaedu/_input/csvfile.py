"""Find the table in a CSV or Excel file, as people really save it. Every cell stays text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from .wording import listing

MAX_BYTES = 200_000_000
MAX_COLUMNS = 5_000

# In a tie the earlier one wins: commas also turn up inside names and numbers.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[-+.,\s]*\d[-+.,\d\seE]*")

_YEAR = re.compile(r"(19|20)\d\d")

_Cells = tuple[str, ...]
_IsHeader = Callable[[Sequence[str]], bool]


class _Row(NamedTuple):
    """A row without its trailing empty cells; ``width`` counts those too."""

    line: int
    cells: _Cells
    width: int


@dataclass(frozen=True)
class CsvFile:
    """The table in a CSV file.

    Attributes
    ----------
    name : str
        The file's name, for messages.
    separator : str
        What separates the cells; a comma for a workbook.
    header : tuple of str
        The column names. A name may be empty or repeated.
    rows : tuple of tuple of str
        The rows below the header, each as long as the header, without surrounding spaces.
    lines : tuple of int
        The line of the file on which each row starts, counting from 1.
    """

    name: str
    separator: str
    header: _Cells
    rows: tuple[_Cells, ...]
    lines: tuple[int, ...]


def read_csv(path: str | PathLike[str], *, is_header: _IsHeader | None = None) -> CsvFile:
    """Find the separator and the header of a file, and read the rows below it.

    Empty rows, and titles or notes above the header, are left out.

    Parameters
    ----------
    path : path
        An .xlsx workbook, or text in UTF-8, UTF-16 (Excel's "Unicode text") or Windows-1252 (its
        plain "CSV" in Western Europe and the Americas). At most 200 MB and 5,000 columns.
    is_header : callable, optional
        Says whether a row's cells are the header, for a caller who knows what names to expect.
        Without it, or if no row satisfies it, the header is the first row as wide as the table.
    """
    path = Path(path)
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB. Split it.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        rows = _sheet(path, is_header)
        start = _find_header(rows[:_SAMPLE_ROWS], is_header)[0]
        return _table(path.name, ",", _from_header(path.name, rows, start, is_header))
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError(f"{path.name} is not a text file. Save it as CSV UTF-8 or as .xlsx.")
    text = unicodedata.normalize("NFC", text)  # é is one letter, however it was stored
    separator, start = _layout(text, path.name, is_header)
    rows = list(_records(text, separator, path.name))
    return _table(path.name, separator, _from_header(path.name, rows, start, is_header))


def _from_header(
    name: str, rows: list[_Row], start: int, is_header: _IsHeader | None
) -> list[_Row]:
    """The rows from the header on, unless the "title" just above it may be the real header."""
    header, below = rows[start], [row.cells for row in rows[start + 1 : _SAMPLE_ROWS]]
    is_known = is_header and is_header(header.cells)
    is_under_text = start and rows[start - 1].line == header.line - 1
    if is_under_text and not is_known and _is_data(header.cells, below):
        raise ValueError(
            f"{name}, line {header.line}, looks like data, but the line above names only "
            f"{len(rows[start - 1].cells)} of its {len(header.cells)} columns. Name every column. "
            "If that line is a title, delete it or put an empty row under it."
        )
    return rows[start:]


def _table(name: str, separator: str, rows: list[_Row]) -> CsvFile:
    """The header is the first row. Its trailing empty cells count where there are values below."""
    header, *body = rows
    width = max(len(row.cells) for row in rows)
    if width > MAX_COLUMNS:
        raise ValueError(f"{name} has more than {MAX_COLUMNS:,} columns. Keep those you need.")
    if width > header.width:
        wide = next(row for row in body if len(row.cells) > header.width)
        raise ValueError(
            f"{name}, line {wide.line}, has {len(wide.cells)} cells but the header has "
            f"{header.width}. Name every column, and put quotes around a cell that contains "
            f"{separator!r}."
        )
    padded = [row.cells + ("",) * (width - len(row.cells)) for row in rows]
    return CsvFile(name, separator, padded[0], tuple(padded[1:]), tuple(row.line for row in body))


def _row(line: int, record: Iterable[str]) -> _Row:
    cells = tuple(map(str.strip, record))
    filled = len(cells)
    while filled and not cells[filled - 1]:
        filled -= 1
    return _Row(line, cells[:filled], len(cells))


def _sheet(path: Path, is_header: _IsHeader | None) -> list[_Row]:
    """The rows of the one sheet that holds a table, or the header that the caller expects."""
    from .workbook import read_sheets

    sheets = {}
    for title, records in read_sheets(path, MAX_BYTES, MAX_COLUMNS).items():
        texts = ((unicodedata.normalize("NFC", cell) for cell in record) for record in records)
        rows = (_row(line, record) for line, record in enumerate(texts, start=1))
        if filled := [row._replace(width=MAX_COLUMNS) for row in rows if row.cells]:
            sheets[title] = filled
    known = [title for title in sheets if _find_header(sheets[title][:_SAMPLE_ROWS], is_header)[1]]
    if len(titles := known or list(sheets)) != 1:
        found = f"tables on the sheets {listing(titles)}" if titles else "no table"
        raise ValueError(f"{path.name} has {found}. Save the one table that you mean by itself.")
    return sheets[titles[0]]


def _records(text: str, separator: str, name: str) -> Iterator[_Row]:
    """Each row that is not empty, with the line on which it starts."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            if (row := _row(line, record)).cells:
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{name}, line {line}, cannot be read ({error}). Check the quotation marks there."
        ) from None


def _layout(text: str, name: str, is_header: _IsHeader | None) -> tuple[str, int]:
    """The separator that fits best, and how many non-empty rows come before the header."""
    fits = []
    for rank, separator in enumerate(_SEPARATORS):
        sample = _sample(text, separator, name)
        if not sample:
            continue
        start, known = _find_header(sample, is_header)
        header = sample[start]
        if known or not all(_NUMBER.fullmatch(cell) for cell in header.cells if cell):
            split = sum(row.width > 1 and len(row.cells) <= header.width for row in sample[start:])
            if split or known or not any(s in header.cells[0] for s in _SEPARATORS):
                fits.append((known, split, -rank, separator, start))
    if not fits:
        next(_records(text, ",", name), None)  # a broken first row is the better message
        raise ValueError(f"{name} has no header. Put a row of column names above the data.")
    return max(fits)[-2:]


def _sample(text: str, separator: str, name: str) -> list[_Row]:
    """The first rows under this separator, as far as they can be read."""
    rows = []
    try:
        for row in islice(_records(text[:2_000_000], separator, name), _SAMPLE_ROWS):
            rows.append(row)
    except ValueError:
        pass
    return rows


def _find_header(sample: list[_Row], is_header: _IsHeader | None) -> tuple[int, bool]:
    """Which row is the header, and whether the caller recognised it.

    Titles and notes are narrower than the table's usual row. So is a header whose last columns
    have no names, and then the first full row holds data.
    """
    rows = [row.cells for row in sample]
    if known := [i for i, cells in enumerate(rows) if is_header and is_header(cells)]:
        return known[0], True
    counts = Counter(len(cells) for cells in rows if len(cells) > 1)
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    full = next(i for i, cells in enumerate(rows) if len(cells) >= usual)
    while full and 2 * len(rows[full - 1]) >= usual and _is_data(rows[full], rows[full + 1 :]):
        full -= 1
    return full, False


def _is_data(cells: _Cells, below: list[_Cells]) -> bool:
    """Whether a row holds a number other than a year, or a value that its column has again."""
    if cells in below:  # a header that was repeated
        return any(map(_NUMBER.fullmatch, cells))
    return any(
        (_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell))
        or any(row[j : j + 1] == (cell,) for row in below)
        for j, cell in enumerate(cells)
        if cell
    )
