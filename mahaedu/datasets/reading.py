"""Turn a CSV or Excel file into a table of numbers and categories, changing no value."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd

from mahaedu._input import csvfile

from .numerals import MARKS, UNITS, read_number, read_numbers

#: What stands for a missing value among numbers. Among words, "NA" may be Namibia.
NO_NUMBER = {"na", "n/a", "nan", "null", ".", "-", "–", "—"}
ANSWERS = {"true": 1, "false": 0, "yes": 1, "no": 0}
#: Labels of the rows that a spreadsheet keeps under its table.
SUMMARIES = {"total", "totals", "grand total", "sum", "average", "avg", "mean", "median", "count"}
#: Labels that mean a summary only under one of those. Elsewhere Max is a name, and SD a state.
_FURTHER = re.compile(r"n|min(imum)?|max(imum)?|var(iance)?|s\.?d\.?|st\w*\.? ?(dev\w*\.?)?")
#: A label such as "Class average" or "Total (n = 40)", which a unit could have too.
_LIKE_SUMMARY = re.compile(rf"\b({'|'.join([*sorted(SUMMARIES), 'overall', 'all'])})\b", re.I)
_MOST_SUMMARIES = 20
_STATISTICS = ["sum", "mean", "median", "count", "min", "max", "std", "var"]


def read_csv(
    path: str | PathLike[str],
    *,
    decimal: str | None = None,
    text: Collection[str] = (),
    missing: Collection[str] = (),
) -> pd.DataFrame:
    """Read your own data, whichever program or country the file comes from.

    The separator is found. Titles above the header and empty rows are left out, and so are last
    rows headed "Total", "Average" or the like whose numbers summarise the rows above, with any
    further statistics and notes under them.

    Numbers may have a decimal comma, thousands separators, a currency sign or a per cent sign
    (12% is 0.12). A column of yes and no, or true and false, becomes 1 and 0. In such columns
    ``NA``, ``N/A``, ``NaN``, ``null``, a full stop or a dash is a missing value. Words and dates
    stay as typed, and only an empty cell or ``#N/A`` is missing among them.

    Parameters
    ----------
    path : path
        An .xlsx workbook, or text in UTF-8, UTF-16 or Windows-1252; at most 200 MB and 5,000
        columns. Save text in other alphabets as "CSV UTF-8".
    decimal : {".", ","}, optional
        The decimal mark, for a column that does not show whether 1,234 is about one or about a
        thousand.
    text : list of str
        Columns to keep exactly as typed, such as identifiers.
    missing : list of str
        More spellings of a missing value, such as ``["NA", "-99"]``, in every other column.

    Raises
    ------
    ValueError
        If a number is ambiguous, a column of numbers has a stray word or mixed units in it, two
        words differ only in their capitals or spaces, the last row may be a summary, or two
        columns have one name. The message gives the line.
    """
    if decimal not in (None, *MARKS):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    file = csvfile.read_csv(path)
    cells = _cells(file)
    text, missing = ([given] if isinstance(given, str) else given for given in (text, missing))
    if unknown := [name for name in text if name not in cells]:
        raise ValueError(f"{file.name} has no column {unknown[0]!r}. It has {list(cells)}.")
    cells, summaries = _split_summaries(cells, text)

    marks, blanks = [decimal] if decimal else list(MARKS), {"", "#N/A", *map(str, missing)}
    columns = [_Column.of(file.name, cells[name], blanks) for name in cells if name not in text]
    readings = [column.readings(marks) for column in columns]
    # Commas between the cells vouch for a decimal point, unless a column shows a decimal comma.
    shown = {mark for ways in readings if len(ways) == 1 for mark in ways}
    comma_separated = file.separator == "," and "," not in shown
    read = {
        column.name: column.numbers(ways, comma_separated, "." in shown) if ways else column.words()
        for column, ways in zip(columns, readings, strict=True)
    }
    table = pd.DataFrame({name: read.get(name, cells[name].tolist()) for name in cells})
    _require_summaries(file.name, summaries, table)
    if cells.columns[0] not in text:
        _require_unit_last(file.name, cells, table)
    return table


def _cells(file: csvfile.CsvFile) -> pd.DataFrame:
    """The text of the table, indexed by line, without unnamed empty columns or rules of dashes."""
    if not file.rows:
        raise ValueError(f"{file.name} has a header but no rows of data.")
    cells = pd.DataFrame(np.array(file.rows, dtype=object), list(file.lines), dtype=object)
    used = [j for j, name in enumerate(file.header) if name or cells[j].any()]
    cells = cells[used].set_axis([file.header[j] or f"column {j + 1}" for j in used], axis=1)
    if cells.columns.has_duplicates:
        name = cells.columns[cells.columns.duplicated()][0]
        raise ValueError(f"{file.name} has two columns called {name!r}. Rename one of them.")
    if not any(read_number(cell, mark) for row in file.rows[:20] for cell in row for mark in MARKS):
        return cells  # in a table of words, a dash is a word
    nothing = {"", *NO_NUMBER}
    return cells[[not nothing.issuperset(map(str.casefold, row)) for row in file.rows]]


def _split_summaries(
    cells: pd.DataFrame, text: Collection[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The units, and the last rows, from one whose label is a summary's and is in no other row."""
    end = len(cells)
    for place in range(len(cells) - 1, max(len(cells) - _MOST_SUMMARIES, 0), -1):
        (name, label), *rest = (item for item in cells.iloc[place].items() if item[1])
        word, is_note = label.casefold().rstrip(":"), not rest and cells.shape[1] > 1
        if name in text or not (word in SUMMARIES or _FURTHER.fullmatch(word) or is_note):
            break
        if label.casefold() in set(map(str.casefold, cells[name].iloc[:place])):
            break
        if word in SUMMARIES:
            end = place
    return cells[:end], cells[end:]


def _require_summaries(file_name: str, summaries: pd.DataFrame, table: pd.DataFrame) -> None:
    """A row is left out only if its numbers show that it is no unit."""
    for line, row in summaries.iterrows():
        (first, label), *rest = (item for item in row.items() if item[1])
        is_note = not rest and line != summaries.index[0]
        is_further = _FURTHER.fullmatch(label.casefold().rstrip(":"))
        statistics = _STATISTICS[3:] if is_further else _STATISTICS[:4]
        if not is_note and not _follows(rest, table, statistics):
            raise ValueError(
                f"{file_name}, line {line}: the row {label!r} may be a summary, but its numbers "
                f"do not follow from the rows above. Delete it, or keep it with text=[{first!r}]."
            )


def _require_unit_last(file_name: str, cells: pd.DataFrame, table: pd.DataFrame) -> None:
    """Refuse a last row of sums or means that has no label, or one that does not settle it."""
    (first, label), *rest = cells.iloc[-1].items()
    if len(cells) < 3 or (label and not _LIKE_SUMMARY.search(label)):
        return
    filled = [(name, cell) for name, cell in rest if cell]
    is_alone = not (cells[first].iloc[:-1] == label).any()
    if is_alone and _follows(filled, table[:-1], ["sum", "mean"] if label else ["sum"]):
        raise ValueError(
            f"{file_name}, line {cells.index[-1]}: the last row's numbers follow from the rows "
            f"above, so it may be a summary. Delete it, or keep it with text=[{first!r}]."
        )


def _follows(row: list[tuple[str, str]], table: pd.DataFrame, statistics: list[str]) -> bool:
    """Whether a row has numbers, and each is one of these statistics of its column."""
    numbers = [(name, cell) for name, cell in row if table[name].dtype.kind in "if"]
    return bool(numbers) and all(
        _is_among(cell, table[name].agg(statistics)) for name, cell in numbers
    )


def _is_among(cell: str, values: pd.Series) -> bool:
    readings = filter(None, (read_number(cell, mark) for mark in MARKS))
    return any(np.isclose(values, value, atol=digit / 2).any() for value, digit in readings)


@dataclass(frozen=True)
class _Column:
    """A column's different spellings, and for each row the position of its own (-1 if blank)."""

    file_name: str
    name: str
    lines: pd.Index
    codes: np.ndarray
    spellings: np.ndarray

    @classmethod
    def of(cls, file_name: str, cells: pd.Series, blanks: set[str]) -> "_Column":
        codes, spellings = pd.factorize(cells.to_numpy())
        kept = np.array([spelling not in blanks for spelling in spellings], dtype=bool)
        renumbered = np.where(kept, kept.cumsum() - 1, -1)
        return cls(file_name, cells.name, cells.index, renumbered[codes], spellings[kept])

    def _refusal(self, spelling: int | np.integer, fault: str) -> ValueError:
        line = self.lines[np.argmax(self.codes == spelling)]
        return ValueError(
            f"{self.file_name}, line {line}: {self.spellings[spelling]!r} in column "
            f"{self.name!r} {fault}"
        )

    def readings(self, marks: list[str]) -> dict[str, np.ndarray]:
        """The spellings' values under each decimal mark that fits them all; none, for words."""
        filled = np.array([s.casefold() not in NO_NUMBER for s in self.spellings], dtype=bool)
        if not filled.any():
            return {}
        ways = {}
        for mark in marks:
            if (values := read_numbers(self.spellings[filled].tolist(), mark)) is not None:
                ways[mark] = np.full(len(filled), np.nan)
                ways[mark][filled] = values
        if not ways:
            self._refuse_strays(filled, marks)
        return ways

    def _refuse_strays(self, filled: np.ndarray, marks: list[str]) -> None:
        """A column that is mostly numbers does not turn into words for one slip."""
        counts = np.bincount(self.codes[self.codes >= 0]) * filled
        misfits = (counts * [not read_number(s, mark) for s in self.spellings] for mark in marks)
        strays = min(misfits, key=np.sum)
        if 2 * strays.sum() < counts.sum():
            raise self._refusal(
                np.flatnonzero(strays)[0],
                "is not written like the numbers there. Correct or empty the cell, list it in "
                f"missing=, or keep the column as typed with text=[{self.name!r}].",
            )

    def numbers(
        self, ways: dict[str, np.ndarray], comma_separated: bool, point_shown: bool
    ) -> np.ndarray:
        readings = list(ways.values())
        values, other = readings[0], readings[-1]
        differs = np.flatnonzero(np.abs(values - other) > 0)
        if len(differs):
            first = differs[0]
            if not (comma_separated and (point_shown or "." in self.spellings[first])):
                raise self._refusal(
                    first,
                    f"could be {values[first]:g} or {other[first]:g}. Say which with "
                    "decimal='.' or decimal=','.",
                )
        self._refuse_mixed_units(values)
        if any(map(str.isdigit, self.spellings[values >= 1e15])):
            return self._by_row(self.spellings)  # identifiers, whose last digits floats would lose
        return _whole_if_possible(self._by_row(values))

    def _refuse_mixed_units(self, values: np.ndarray) -> None:
        """Beside 12%, 15 may be 15 or 0.15. An amount with no currency sign is taken as it is."""
        signs = [sign for sign in UNITS if sign in "".join(self.spellings)]
        if "%" not in signs and len(signs) < 2:
            return
        counted = np.flatnonzero(np.abs(values) > 0)
        units = [{sign for sign in signs if sign in self.spellings[j]} for j in counted]
        for j, unit in zip(counted, units, strict=True):
            if unit != units[0]:
                raise self._refusal(
                    j,
                    f"is not in the unit of {self.spellings[counted[0]]!r}. Write them alike, or "
                    f"keep the column as typed with text=[{self.name!r}].",
                )

    def words(self) -> np.ndarray | list[str]:
        folded = pd.Index([" ".join(s.casefold().split()) for s in self.spellings], dtype=object)
        if folded.isin([*ANSWERS, *NO_NUMBER]).all() and folded.isin(ANSWERS).any():
            return _whole_if_possible(self._by_row(folded.map(ANSWERS).to_numpy(dtype=float)))
        # Two letters are a code, whose capitals may matter: AA, Aa and aa are three genotypes.
        for again in np.flatnonzero(folded.duplicated()):
            if len(folded[again]) != 2:
                other = self.spellings[np.argmax(folded == folded[again])]
                raise self._refusal(
                    again,
                    f"differs from {other!r} only in its capitals or spaces. Spell them alike, or "
                    f"keep them apart with text=[{self.name!r}].",
                )
        return self._by_row(self.spellings).tolist()

    def _by_row(self, values: np.ndarray) -> np.ndarray:
        return np.append(values, np.nan)[self.codes]


def _whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
    return values.astype("int64") if whole else values
