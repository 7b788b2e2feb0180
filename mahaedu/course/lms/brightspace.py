"""Brightspace: its export of grades, and the names in an assignment's download."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mahaedu._input.csvfile import CsvFile
from mahaedu.course.files import points_text

from .names import Student, column, columns, name_columns
from .system import Filled, Layout, Roster, Sender, System, scaling

# "Week 1 Points Grade <Numeric MaxPoints:100 Weight:5 Category:Homework>"
_ITEM = re.compile(r"(?P<title>.*) Points Grade(?:\s*<(?P<about>.*)>)?", re.IGNORECASE)
_POINTS = re.compile(r"Numeric MaxPoints:([\d.,]+)", re.IGNORECASE)
# The student's file stands in a folder of this name, or follows it after a dash.
_FOLDER = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<name>[^/]+?) ?- "
    r"(?P<time>[^/]*?\d{4}[^/]*?\d\d(?:\s[AP]M)?)(?:/| - )"
)
_TIME = re.compile(r"(\w{3})\w* (\d\d?), (\d{4}) (\d\d?)[_:]?(\d\d)(?:\s([AP])M)?")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Brightspace(System):
    """See the article "Importing grades" of its makers, D2L."""

    name = maker = "brightspace"
    import_name, feedback_name = "brightspace-import.csv", "brightspace-feedback.zip"
    how_to_export = "export the grades with Points grade ticked and give that with --export"

    def layout(self, table: CsvFile) -> Layout | None:
        """An export has the user name, the institution's id, or both."""
        ids = columns(table.header, "username", "orgdefinedid")
        if not ids or column(table.header, "endoflineindicator") is None:
            return None
        return Layout(ids, name_columns(table.header))

    def student(self, listed: Student) -> Student:
        """Brightspace puts a # before each id, to keep spreadsheets from changing it."""
        return replace(listed, id=listed.id.removeprefix("#"))

    def sender(self, path: str) -> Sender | None:
        """Read ``71001-55001 - Full Name - Jan 2, 2027 915 AM/``. No export has these numbers."""
        if not (found := _FOLDER.match(path)):
            return None
        attempt = _sortable(found["time"])
        return Sender("brightspace", found["name"], found["number"], found[0], attempt=attempt)

    def is_own_file(self, path: str, beside: Sequence[Sender]) -> bool:
        """A download comes with a list of what is in it."""
        is_index = path.rpartition("/")[2] == "index.html" and not _FOLDER.search(path)
        return is_index and any(sender.system == self.maker for sender in beside)

    def fill(
        self, export: Roster, title: str, maximum: float, scores: Mapping[int, float]
    ) -> Filled:
        """The importer wants the ids, the item and the end of the line, and no names."""
        header, rows = export.table.header, export.table.rows
        items = {i: found for i, cell in enumerate(header) if (found := _ITEM.fullmatch(cell))}
        ours = self.find_column(export, title, {i: found["title"] for i, found in items.items()})
        stated = _POINTS.search(items[ours]["about"] or "")
        out_of = self.out_of(export, stated[1] if stated else "")
        kept = columns(header, "orgdefinedid", "username")
        filled = [[*(header[i] for i in (*kept, ours)), "End-of-Line Indicator"]]
        for position, score in scores.items():
            points = points_text(score * out_of / maximum)
            filled.append([*(rows[position][i] for i in kept), points, "#"])
        return Filled(filled, scaling(maximum, out_of))


def _sortable(time: str) -> str:
    """A time in an English folder's name, year first. Empty in other languages.

    >>> _sortable("Jan 2, 2027 915 PM"), _sortable("Dec 31, 2026 1205 AM")
    ('2027-01-02-21-15', '2026-12-31-00-05')
    """
    found = _TIME.fullmatch(time)
    if not found or found[1] not in _MONTHS:
        return ""
    month, day, year, hour, minute, half = found.groups()
    hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
    return f"{year}-{_MONTHS.index(month) + 1:02}-{int(day):02}-{hours:02}-{minute}"
