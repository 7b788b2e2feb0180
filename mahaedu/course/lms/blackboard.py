"""Blackboard: the Grade Centre's download, and the names in an assignment's file download."""

import re
from collections.abc import Mapping, Sequence

from mahaedu._input.csvfile import CsvFile
from mahaedu.course.files import points_text

from .names import column, columns, name_columns
from .system import Filled, Layout, Roster, Sender, System, scaling

# "Week 1 [Total Pts: 100 Score] |654321". The words in the brackets are translated.
_ITEM = re.compile(r"(?P<title>.*?)\s*(?:\[(?P<about>[^\[\]]*)\])?\s*\|\s*\d+", re.DOTALL)
_POINTS = re.compile(r"(?P<points>\d(?:[\d.,]*\d)?)\s*(?P<display>.*)")
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")
_ATTEMPT = re.compile(r"(?P<head>[^/]+?_[^/]+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_|\.txt$)")


class Blackboard(System):
    """It finds a student by the user name, and a column by the number that ends its heading."""

    name = maker = "blackboard"
    import_name = "blackboard-import.csv"
    how_to_export = (
        "download the Grade Centre (Work Offline > Download) and give that with --export"
    )

    def layout(self, table: CsvFile) -> Layout | None:
        """In every language the first columns are the last name, first name and user name."""
        header = table.header
        is_english = len(columns(header, "username", "lastaccess", "availability")) == 3
        if not is_english and not any(_ITEM.fullmatch(heading) for heading in header[3:]):
            return None
        login = column(header, "username")
        login = 2 if login is None else login
        return Layout((login,), name_columns(header) or (1, 0), login)

    def sender(self, path: str) -> Sender | None:
        """Read ``Title_username_attempt_2027-01-02-10-15-00_original``.

        A title and a user name may both hold underscores, so each ending is a possible user name.
        """
        if not (found := _ATTEMPT.match(path)):
            return None
        pieces = found["head"].split("_")
        logins = tuple("_".join(pieces[start:]) for start in range(1, len(pieces)))
        time = found["time"]
        return Sender("blackboard", logins[-1], logins[0], found[0], attempt=time, logins=logins)

    def is_own_file(self, path: str, beside: Sequence[Sender]) -> bool:
        """Each attempt comes with a receipt."""
        found = _ATTEMPT.match(path.rpartition("/")[2])
        return found is not None and found[0].endswith(".txt")

    def fill(
        self, export: Roster, title: str, maximum: float, scores: Mapping[int, float]
    ) -> Filled:
        """A heading without its number would make a new column of text, worth no points."""
        header, rows = export.table.header, export.table.rows
        items = {i: found for i, cell in enumerate(header) if (found := _ITEM.fullmatch(cell))}
        ours = self.find_column(export, title, {i: found["title"] for i, found in items.items()})
        stated = _POINTS.search(items[ours]["about"] or "")
        is_points = stated is not None and stated["display"].lower() not in _NOT_POINTS
        out_of = self.out_of(export, stated["points"] if stated and is_points else "")
        layout = self.layout(export.table) or Layout((), ())
        kept = [i for i in (*reversed(layout.names), layout.lms_id) if i is not None]
        filled = [[header[i] for i in (*kept, ours)]]
        for position, score in scores.items():
            points = points_text(score * out_of / maximum)
            filled.append([*(rows[position][i] for i in kept), points])
        return Filled(filled, scaling(maximum, out_of))
