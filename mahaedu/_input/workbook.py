"""One sheet of an Excel workbook, as the text of a CSV file."""

import csv
import datetime
import io
import unicodedata
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.cell import ReadOnlyCell

from .header import IsHeader, filled_width
from .wording import listing


def read_sheet(
    path: Path, wanted: str | None, is_header: IsHeader | None, most_bytes: int, percentages: bool
) -> str:
    """The sheet that is ``wanted``, or else the only one that holds a table.

    Excel stores 10% as 0.1. With ``percentages``, such a cell is given as 10%.
    """
    sheets = _sheets(path, most_bytes, _as_typed if percentages else _text)
    if wanted is None:
        known = [name for name in sheets if is_header and any(map(is_header, sheets[name]))]
        # A sheet of notes, such as "Read me", has one cell on each line.
        tables = [name for name in sheets if sum(sum(map(bool, r)) > 1 for r in sheets[name]) > 1]
        names = known or tables or [name for name in sheets if any(map(any, sheets[name]))]
        if len(names) > 1:
            remedy = "Save one alone." if is_header else f"Choose one, as in sheet={names[0]!r}."
            raise ValueError(f"{path.name} has tables on the sheets {listing(names)}. {remedy}")
        rows = sheets[names[0]] if names else []
    elif wanted in sheets:
        rows = sheets[wanted]
    else:
        raise ValueError(f"{path.name} has no sheet {wanted!r}. It has {listing(sheets, most=12)}.")
    width, text = max(map(filled_width, rows), default=0), io.StringIO()
    csv.writer(text).writerows(row[:width] + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _sheets(
    path: Path, most_bytes: int, text: Callable[[ReadOnlyCell], str]
) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its name. A formula gives its saved value."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > most_bytes:
                raise ValueError(f"it unpacks to more than {most_bytes // 10**6} MB")
        # openpyxl warns of styles and extensions that it skips, none of which holds a value.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = {}
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs record the wrong size
                    sheets[sheet.title] = [list(map(text, row)) for row in sheet.iter_rows()]
            return sheets
    except (zipfile.BadZipFile, KeyError, OSError, ParseError, ValueError) as error:
        raise ValueError(
            f"{path.name} cannot be read as an Excel workbook ({error}). Save it again, as .xlsx "
            "with no password or as CSV."
        ) from None


def _as_typed(cell: ReadOnlyCell) -> str:
    if isinstance(cell.value, int | float) and "%" in (cell.number_format or ""):
        return f"{100 * cell.value:.12g}%"
    return _text(cell)


def _text(cell: ReadOnlyCell) -> str:
    """A value in full, with the leading zeros that a format such as 000000 shows."""
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and set(cell.number_format or "") == {"0"}:
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())
