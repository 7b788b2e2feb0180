"""The cells of an Excel workbook, as text."""

import datetime
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

import openpyxl


def read_sheets(path: Path, most_bytes: int, most_columns: int) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its name. A formula gives its saved value."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > most_bytes:
                raise ValueError(f"it unpacks to more than {most_bytes // 10**6} MB")
        # openpyxl warns of styles and extensions that it skips, none of which holds a value.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs record the wrong size
                    sheets[sheet.title] = list(_texts(sheet.iter_rows(), most_columns))
            return sheets
    except (zipfile.BadZipFile, KeyError, OSError, ParseError, ValueError) as error:
        raise ValueError(
            f"{path.name} cannot be read as an Excel workbook ({error}). Save it again, as .xlsx "
            "with no password or as CSV."
        ) from None


def _texts(
    rows: Iterable[Iterable[openpyxl.cell.ReadOnlyCell]], most_columns: int
) -> Iterator[list[str]]:
    for row in rows:
        cells = [_text(cell.value, cell.number_format or "") for cell in row]
        if any(cells[most_columns:]):
            raise ValueError(f"it has more than {most_columns:,} columns")
        yield cells[:most_columns]


def _text(value: object, number_format: str) -> str:
    """A value in full, with the leading zeros that a format such as 000000 shows."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and set(number_format) == {"0"}:
        return str(value).zfill(len(number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value)
