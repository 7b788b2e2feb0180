"""A Moodle assignment's grading worksheet. Beyond English it is known by its layout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mahaedu._input.csvfile import CsvFile
from mahaedu.course.files import points_text, some

from .moodle import Gradebook, is_group
from .names import (
    IDS,
    LOGINS,
    Student,
    column,
    columns,
    email_column,
    name_columns,
)
from .system import (
    Filled,
    Graded,
    Layout,
    NoImportError,
    Roster,
    number,
    scaling,
)

# "Participant 12" in English; some languages leave out the space.
_PARTICIPANT = re.compile(r"([^\W\d][^\d@]{4,}|[^\x00-\x7f][^\d@]*)\d+")
_DATE_OR_DASH = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.h]\d\d).{10,70}")
# Moodle skips a row if the grade was changed after the date in that row. No change is after this.
_NEVER_STALE = "2037-12-31 00:00"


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

    def rows_by_download(self, export: Roster, graded: Sequence[Graded]) -> dict[str, int]:
        """The rows of an anonymous worksheet. Any worksheet must be the one for this download.

        Moodle numbers participants anew for each assignment, and drops unknown numbers.
        """
        numbered = {student.lms_id: row for row, student in export.students.items()}
        sent = {
            student.id: sender.number
            for student, _, sender, *_ in graded
            if sender and sender.system == self.maker and not is_group(sender, student)
        }
        if sent and numbered.keys().isdisjoint(sent.values()):
            raise NoImportError(
                f"{export.table.name} is the worksheet of another assignment: its participants "
                f"are not those of the download. In Moodle, {self.how_to_export}."
            )
        if not export.is_anonymous:
            return {}
        return {who: numbered[sent_as] for who, sent_as in sent.items() if sent_as in numbered}

    def late_numbers(self, export: Roster) -> set[str] | None:
        """In English, the status reads as in "Submitted for grading - 1 day 2 hours late"."""
        statuses = columns(export.table.header, "status")
        if not statuses or column(export.table.header, "identifier") is None:
            return None
        return {
            student.lms_id
            for position, student in export.students.items()
            if any(re.search(r"\blate\b", export.table.rows[position][i]) for i in statuses)
        }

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
            row = table.rows[position]
            date = "-" if sheet.modified is None else row[sheet.modified]
            filled.append([*(row[i] for i in kept), points, date])
        remarks = scaling(maximum, out_of)
        changeable = columns(table.header, "gradecanbechanged")
        if locked := [p for p in scores for i in changeable if table.rows[p][i].lower() == "no"]:
            ids = some([export.students[position].id for position in locked])
            remarks.append(f"Moodle will skip these grades until you unlock them: {ids}.")
        return Filled(filled, remarks)

    def let_in(self, export: Roster, filled: Filled, corrected: Mapping[int, bool]) -> Filled:
        """Date each corrected score in the future, and leave Moodle's guard on for the others.

        To Moodle, our own last import is a change since the download, like one made by hand. So
        with the worksheet's own date, a correction would be skipped.
        """
        sheet = _sheet(export.table)
        assert sheet is not None
        rows, forced, arrived = filled.rows[:1], [], []
        for (position, is_corrected), row in zip(corrected.items(), filled.rows[1:], strict=True):
            *cells, points, date = row
            if is_corrected and number(export.table.rows[position][sheet.grade]) == float(points):
                arrived.append(position)
            elif is_corrected:
                date = _NEVER_STALE
                forced.append(export.students[position].id)
            rows.append([*cells, points, date])
        remark = (
            f"These scores have changed since an earlier import file, so they will replace even a "
            f"grade that was changed by hand in Moodle: {', '.join(forced)}. After importing them, "
            "download the worksheet again and give it with --export. Later imports will then "
            "leave changes made by hand alone."
        )
        return Filled(rows, filled.remarks + [remark] * bool(forced), tuple(arrived))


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
