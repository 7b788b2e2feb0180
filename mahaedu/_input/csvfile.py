"""Find the table in a CSV or Excel file, as people really save it. Every cell stays text."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path

from .header import SAMPLE_ROWS, Cells, IsHeader, filled_width, find_header
from .text import read_text, require_file

MAX_BYTES = 200_000_000
MAX_COLUMNS = 5_000

# If two fit equally well, the earlier is used: commas also turn up inside names and numbers.
_SEPARATORS = "\t;|,"


@dataclass(frozen=True)
class CsvFile:
    """The table in a file, with no spaces around its cells.

    A name in ``header`` may be empty or repeated. Each of ``rows`` is as long as the header, and
    ``lines`` gives the line on which it starts, counting from 1. A workbook's separator is a comma.
    """

    name: str
    separator: str
    header: Cells
    rows: tuple[Cells, ...]
    lines: tuple[int, ...]


@dataclass(frozen=True)
class CsvText:
    """The text of a CSV file, or of one sheet of a workbook written as CSV."""

    name: str
    text: str
    separator: str
    is_sheet: bool = False

    def records(self, header_line: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Every row with its line. None may have a value beyond the end of the header."""
        # Without strict=True, as in pandas, two stray quotes swallow the rows between them.
        source = io.StringIO(self.text, newline=None)
        reader = csv.reader(source, delimiter=self.separator, skipinitialspace=True, strict=True)
        line, width = 1, None
        try:
            for record in reader:
                if line == header_line:
                    width = len(record)
                    if filled_width(record) > MAX_COLUMNS:
                        raise ValueError(
                            f"{self.name} is over the limit of {MAX_COLUMNS:,} columns."
                        )
                elif width and len(record) > width and "".join(record[width:]).strip():
                    raise ValueError(
                        f"{self.name}, line {line}, has {filled_width(record)} cells but the "
                        f"header has {width}. Name every column, and put quotes around a cell that "
                        f"contains {self.separator!r}."
                    )
                yield line, record
                line = (line if self.is_sheet else reader.line_num) + 1
        except csv.Error as error:
            raise ValueError(
                f"{self.name}, line {line}, cannot be read ({error}). Check the quotation marks."
            ) from None

    def rows(self, header_line: int = 0) -> Iterator[tuple[int, Cells]]:
        """The rows that are not empty, from the header on, with their lines."""
        for line, record in self.records(header_line):
            if line >= header_line and any(cells := tuple(map(str.strip, record))):
                yield line, cells

    def header_line(self, is_header: IsHeader | None = None) -> int:
        """The line of the row that names the columns."""
        sample = dict(islice(self.rows(), SAMPLE_ROWS))
        if not sample:
            raise ValueError(f"{self.name} has no header. Put column names above the data.")
        return list(sample)[find_header(list(sample.values()), is_header)]


def open_csv(
    path: str | PathLike[str],
    *,
    is_header: IsHeader | None = None,
    sheet: str | None = None,
    percentages: bool = False,
) -> CsvText:
    """Open a CSV file and find its separator, or open a sheet of an .xlsx workbook."""
    path = Path(path)
    require_file(path, MAX_BYTES)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from .workbook import read_sheet

        text = read_sheet(path, sheet, is_header, MAX_BYTES, percentages)
        return CsvText(path.name, text, ",", is_sheet=True)
    if sheet is not None:
        raise ValueError(f"{path.name} is not an .xlsx workbook, so leave out sheet=.")
    if "\0" in (text := read_text(path)):
        raise ValueError(f"{path.name} is not a text file. Save it as CSV UTF-8 or as .xlsx.")
    separator = max(_SEPARATORS, key=lambda s: _fit(CsvText("", text[:2_000_000], s), is_header))
    return CsvText(path.name, text, separator)


def read_csv(path: str | PathLike[str], *, is_header: IsHeader | None = None) -> CsvFile:
    """Read the header and every row below it that is not empty.

    A caller who knows what names to expect passes ``is_header``, which says whether a row has them.
    A workbook's cell that shows 10% is given so, as it would be in a CSV file.
    """
    file = open_csv(path, is_header=is_header, percentages=True)
    rows = dict(file.rows(file.header_line(is_header)))
    width = max(map(filled_width, rows.values()))
    header, *body = (row[:width] + ("",) * (width - len(row)) for row in rows.values())
    return CsvFile(file.name, file.separator, header, tuple(body), tuple(rows)[1:])


def _fit(file: CsvText, is_header: IsHeader | None) -> tuple[bool, int]:
    """Whether this separator gives the expected header, and how many rows it splits to fit."""
    rows: list[Cells] = []
    with suppress(ValueError):  # judge by the rows above a broken one
        for _, cells in islice(file.rows(), SAMPLE_ROWS):
            rows.append(cells)
    if not rows:
        return False, -1
    rows = rows[find_header(rows, is_header) :]
    if len(rows[0]) == 1 and any(other in rows[0][0] for other in _SEPARATORS):
        return False, -2  # worse than a broken first row, which gets a message
    fitting = sum(len(row) > 1 and filled_width(row) <= len(rows[0]) for row in rows)
    return bool(is_header and is_header(rows[0])), fitting
