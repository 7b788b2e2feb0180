"""Moodle: its gradebook export, an assignment's grading worksheet, and its downloads.

Moodle translates its headings, so beyond English a file is known by its layout.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from mahaedu._input.csvfile import CsvFile
from mahaedu.course.files import points_text, some

from .names import IDS, LOGINS, Student, column, columns, email_column, name_columns
from .system import Filled, Layout, NoImportError, Roster, Sender, System, number, scaling, titled

_FOLDER = re.compile(r"(?P<name>[^/]+?)_(?P<number>\d+)_assignsubmission_[a-z]+_?/?")
# "Assignment: Week 1 (Real)". An item that was made by hand has nothing before its title.
_ITEM = re.compile(r"(?P<whole>(?:[^:]*:\s*)?(?P<title>.*\S))\s*\([^()]*\)")
_TIMESTAMP = re.compile(r"\d{10}(\.0)?")
# "Participant 12" in English; some languages leave out the space.
_PARTICIPANT = re.compile(r"([^\W\d][^\d@]{4,}|[^\x00-\x7f][^\d@]*)\d+")
_DATE_OR_DASH = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.h]\d\d).{10,70}")
# Moodle skips a row whose grade changed after the date in it, as a grade from our last import
# has. A date that is still to come lets a correction in.
_NEVER_STALE = "2037-12-31 00:00"


class Gradebook(System):
    """The export of the whole gradebook. Its columns are mapped by hand when it is imported."""

    name = maker = "moodle"
    import_name, feedback_name = "moodle-import.csv", "moodle-feedback.zip"
    how_to_export = "download the assignment's grading worksheet and give that with --export"

    def layout(self, table: CsvFile) -> Layout | None:
        """Names come first, and the time of the download last."""
        header, emails = table.header, email_column(table)
        if (
            column(header, "lastdownloadedfromthiscourse") is not None
            or len(columns(header, "idnumber", "institution")) == 2
        ):
            return Layout((column(header, *IDS, *LOGINS), emails), name_columns(header))
        times = {row[-1] for row in table.rows}
        if not times or not all(map(_TIMESTAMP.fullmatch, times)) or len(times) > 2:
            return None
        if emails is None or not any(_ITEM.fullmatch(heading) for heading in header):
            return None
        # By default the ID number, the institution and the department stand before the email.
        return Layout((2 if emails == 5 else None, emails), (0, 1))

    def sender(self, path: str) -> Sender | None:
        """Read ``Full Name_number_assignsubmission_file/``. A group has its own name and number."""
        found = _FOLDER.match(path)
        return found and Sender("moodle", found["name"], found["number"], found[0])

    def fill(
        self, export: Roster, title: str, maximum: float, scores: Mapping[int, float]
    ) -> Filled:
        """This export does not state an item's maximum, which in Moodle starts at 100."""
        header, rows = export.table.header, export.table.rows
        layout = self.layout(export.table) or Layout((), ())
        # Some versions give a row with a blank id to the student in the row above.
        keys = [i for i in layout.ids if i is not None and all(rows[p][i] for p in scores)]
        if not keys:
            raise NoImportError(
                f"No column of {export.table.name} identifies every student. Instead, "
                f"{self.how_to_export}."
            )
        items = {i: found for i, cell in enumerate(header) if (found := _ITEM.fullmatch(cell))}
        ours = titled(title, {i: found["title"] for i, found in items.items()})
        ours = ours or titled(title, {i: found["whole"] for i, found in items.items()})
        highest = max((number(row[i]) or 0 for row in rows for i in ours), default=0)
        if highest > maximum + 0.005:
            raise NoImportError(
                f"{export.table.name} has a grade of {points_text(highest)} for {title!r}, which "
                f"is out of {points_text(maximum)} here. To have the scores scaled, "
                f"{self.how_to_export}."
            )
        kept = [*layout.names, *keys]
        filled = [[*(header[i] for i in kept), header[ours[0]] if ours else title]]
        filled += [[*(rows[p][i] for i in kept), points_text(s)] for p, s in scores.items()]
        return Filled(
            filled,
            [
                f"In Moodle, make the maximum grade {points_text(maximum)} first. Map students "
                f"by {header[keys[-1]]!r}, and the last column to {title!r}."
            ],
        )


class _Sheet(NamedTuple):
    """The columns of a worksheet. ``maximum`` holds the words of the scale, if it has one."""

    participant: int
    grade: int
    maximum: int | None
    modified: int | None


class Worksheet(Gradebook):
    """See ``mod/assign/feedback/offline`` and ``gradingtable.php`` in Moodle's source."""

    name = "worksheet"
    import_name = "moodle-worksheet-import.csv"

    def layout(self, table: CsvFile) -> Layout | None:
        """In anonymous marking there is no name and no email, only the participant."""
        if not (sheet := _sheet(table)):
            return None
        # Some languages head the participants "ID".
        others = ["" if i == sheet.participant else cell for i, cell in enumerate(table.header)]
        emails = email_column(table)
        names = name_columns(table.header) or ([] if emails is None else [1])
        return Layout(
            (column(others, *IDS, *LOGINS), emails, sheet.participant), names, sheet.participant
        )

    def student(self, listed: Student) -> Student:
        """Downloads carry the participant's number alone."""
        digits = re.sub(r"\D", "", listed.lms_id)
        return replace(
            listed, id=digits if listed.id == listed.lms_id else listed.id, lms_id=digits
        )

    def fill(
        self, export: Roster, title: str, maximum: float, scores: Mapping[int, float]
    ) -> Filled:
        """The comments are left out, since Moodle would put them back as they were exported."""
        table, sheet = export.table, _sheet(export.table)
        assert sheet is not None
        out_of = self.out_of(export, "" if sheet.maximum is None else table.rows[0][sheet.maximum])
        layout = self.layout(table) or Layout((), ())
        kept = [i for i in (sheet.participant, *layout.names, email_column(table)) if i is not None]
        modified = (
            "Last modified (grade)" if sheet.modified is None else table.header[sheet.modified]
        )
        filled = [[*(table.header[i] for i in (*kept, sheet.grade)), modified]]
        for position, score in scores.items():
            points = points_text(score * out_of / maximum)
            filled.append([*(table.rows[position][i] for i in kept), points, _NEVER_STALE])
        remarks = scaling(maximum, out_of)
        changeable = columns(table.header, "gradecanbechanged")
        if locked := [p for p in scores for i in changeable if table.rows[p][i].lower() == "no"]:
            ids = some([export.students[position].id for position in locked])
            remarks.append(f"Moodle will skip these grades until you unlock them: {ids}.")
        return Filled(filled, remarks)


def _sheet(table: CsvFile) -> _Sheet | None:
    """A worksheet's columns, or None for any other table.

    Participants come first. The grade stands just before the maximum or the scale, which is the
    same in every row, and the last column of dates says when the grade was modified.
    """
    header, rows = table.header, table.rows
    participant = column(header, "identifier") or 0
    if len(header) < 6 or not rows or not all(_PARTICIPANT.fullmatch(r[participant]) for r in rows):
        return None
    if len(english := columns(header, "identifier", "grade")) == 2:
        modified = column(header, "lastmodifiedgrade")
        return _Sheet(participant, english[1], column(header, "maximumgrade"), modified)
    cells = [set(values) for values in zip(*rows, strict=True)]
    dates = [i for i, values in enumerate(cells) if all(map(_DATE_OR_DASH.fullmatch, values))]
    for position in reversed(range(3, max(dates, default=0))):
        value, *others = cells[position]
        if not others and (number(value) is not None or "\n" in value):
            return _Sheet(participant, position - 1, position, dates[-1])
    return None
