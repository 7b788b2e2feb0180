"""Read a CSV file as spreadsheets, exports and people save it. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path

MAX_BYTES = 200_000_000
MAX_COLUMNS = 5_000

# In a tie the earlier one wins: commas also turn up inside names and numbers.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[-+.,\s]*\d[-+.,\d\seE]*")

_Cells = tuple[str, ...]


@dataclass(frozen=True)
class CsvFile:
    """The table in a CSV file.

    Attributes
    ----------
    name : str
        The file's name, for messages.
    separator : str
        What separates the cells.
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


def read_csv(
    path: str | PathLike[str], *, is_header: Callable[[Sequence[str]], bool] | None = None
) -> CsvFile:
    """Find the separator and the header of a UTF-8 CSV file, and read the rows below it.

    Empty rows, and titles or notes above the header, are left out.

    Parameters
    ----------
    path : path
        The file, of at most 200 MB and 5,000 columns.
    is_header : callable, optional
        Says whether a row's cells are the header, for a caller who knows what names to expect.
        Without it, or if no row satisfies it, the header is the first row as wide as the table.
    """
    path = Path(path)
    text = _read_text(path)
    separator, start = _layout(text, path.name, is_header)
    records = islice(_records(text, separator, path.name), start, None)
    _, header = next(records)
    if len(header) > MAX_COLUMNS:
        raise ValueError(f"{path.name} has more than {MAX_COLUMNS:,} columns. Keep those you need.")
    width = len(header)
    rows, lines = [], []
    for line, cells in records:
        if len(cells) > width:
            raise ValueError(
                f"{path.name}, line {line}, has {len(cells)} cells but the header has {width}. "
                f"Name every column, and put quotes around a cell that contains {separator!r}."
            )
        rows.append(cells + ("",) * (width - len(cells)))
        lines.append(line)
    return CsvFile(path.name, separator, header, tuple(rows), tuple(lines))


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(
            f"{path.name} is not UTF-8 text. In your spreadsheet, save it as 'CSV UTF-8'."
        ) from None


def _records(text: str, separator: str, name: str) -> Iterator[tuple[int, _Cells]]:
    """Each row that is not empty, with its first line and without its trailing empty cells."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, tuple(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{name}, line {line}, cannot be read ({error}). Check the quotation marks there."
        ) from None


def _layout(
    text: str, name: str, is_header: Callable[[Sequence[str]], bool] | None
) -> tuple[str, int]:
    """The separator that fits best, and how many non-empty rows come before the header."""
    fits = []
    for rank, separator in enumerate(_SEPARATORS):
        sample = _sample(text, separator, name)
        if not sample:
            continue
        known = [i for i, cells in enumerate(sample) if is_header and is_header(cells)]
        start = known[0] if known else _first_full_row(sample)
        header = sample[start]
        if known or not all(_NUMBER.fullmatch(cell) for cell in header if cell):
            split = sum(1 < len(cells) <= len(header) for cells in sample[start:])
            if split or known or not any(s in header[0] for s in _SEPARATORS):
                fits.append((bool(known), split, -rank, separator, start))
    if not fits:
        next(_records(text, ",", name), None)  # a broken first row is the better message
        raise ValueError(f"{name} has no header. Put a row of column names above the data.")
    return max(fits)[-2:]


def _sample(text: str, separator: str, name: str) -> list[_Cells]:
    """The first rows under this separator, as far as they can be read."""
    rows = []
    try:
        for _, cells in islice(_records(text[:2_000_000], separator, name), _SAMPLE_ROWS):
            rows.append(cells)
    except ValueError:
        pass
    return rows


def _first_full_row(sample: list[_Cells]) -> int:
    """Titles and notes are narrower than the table's usual row."""
    counts = Counter(len(cells) for cells in sample if len(cells) > 1)
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    return next(i for i, cells in enumerate(sample) if len(cells) >= usual)
