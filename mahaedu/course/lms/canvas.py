"""Canvas: its gradebook export, the names in "Download Submissions", and "Re-Upload"."""

import json
import re
from collections.abc import Mapping, Sequence

from mahaedu._input.csvfile import CsvFile
from mahaedu.course.files import points_text, some

from .names import Student, column, columns, email_column, name_columns, squeeze
from .system import Filled, Layout, Roster, Sender, System, scaling

# The importer wants these in this order, and finds a student by the number under "ID".
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_ASSIGNMENT = re.compile(r"(.*\S)\s*\(\d+\)", re.DOTALL)
_NAMED = re.compile(r"(?P<name>[^/]+?)_(?P<late>LATE_)?(?P<number>\d+)_\d+_")
_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?(?P<number>anon_[A-Za-z0-9]+)_\d+_")
_RENAME = "<!-- This is your feedback. Rename it feedback.html, and open it in a browser. -->\n"


class Canvas(System):
    """See ``gradebook_importer.rb`` and ``content_zipper.rb`` in Canvas's source."""

    name = maker = "canvas"
    import_name, feedback_name = "canvas-import.csv", "canvas-feedback.zip"
    how_to_export = "publish it, export the gradebook (Grades > Export) and give that with --export"

    def layout(self, table: CsvFile) -> Layout | None:
        """The SIS columns are only there for those who may see them."""
        header = table.header
        has_sis = column(header, "sisloginid", "sisuserid") is not None
        has_points = any(_is_points_row(row) for row in table.rows[:3])
        if len(columns(header, "id", "section")) < 2 or not (has_sis or has_points):
            return None
        number = column(header, "id")
        ids = column(header, "sisloginid", "id"), email_column(table), number
        return Layout(ids, name_columns(header), number)

    def student(self, listed: Student) -> Student | None:
        """Canvas adds rows of points and posting policies, which have no id, and a test student."""
        is_test = squeeze(listed.name) in ("studenttest", "teststudent")
        return listed if listed.lms_id and not is_test else None

    def sender(self, path: str) -> Sender | None:
        """Read ``lastfirst_[LATE_]user_file_original`` or ``[LATE_]anon_code_file_original``."""
        if not (found := _ANONYMOUS.match(path) or _NAMED.match(path)):
            return None
        file = path[found.end() :].partition("/")[0]
        return Sender("canvas", found["name"], found["number"], found[0], file, bool(found["late"]))

    def fill(
        self, export: Roster, title: str, maximum: float, scores: Mapping[int, float]
    ) -> Filled:
        """Canvas goes by the number in a heading. A bare title could land on any scale."""
        header, rows = export.table.header, export.table.rows
        titles = {i: m[1] for i, cell in enumerate(header) if (m := _ASSIGNMENT.fullmatch(cell))}
        ours = self.find_column(export, title, titles)
        out_of = self.out_of(export, next((row[ours] for row in rows if _is_points_row(row)), ""))
        kept = _identity(header)
        filled = [
            [*kept, header[ours]],
            ["    Points Possible", *[""] * (len(kept) - 1), points_text(out_of)],
        ]
        excused = []
        for position, score in scores.items():
            row = rows[position]
            if row[ours].upper() == "EX":
                excused.append(export.students[position].id)
            else:
                points = points_text(score * out_of / maximum)
                filled.append([*(row[i] for i in kept.values()), points])
        remarks = [f"Excused in Canvas, and so left out: {some(excused)}."] if excused else []
        return Filled(filled, scaling(maximum, out_of) + remarks)

    def excuse(self, export: Roster, filled: Filled, excused: Sequence[int]) -> Filled:
        """Canvas reads EX in place of a score."""
        kept, rows = _identity(export.table.header).values(), export.table.rows
        added = [[*(rows[position][i] for i in kept), "EX"] for position in excused]
        return filled._replace(rows=filled.rows + added)

    def feedback(self, pages: Sequence[tuple[Sender, Student, str]]) -> dict[str, str]:
        """Canvas hands a file to the student under the name of the one that they sent."""
        members = {}
        for sender, _, page in pages:
            if sender.file.lower().endswith(".ipynb"):
                members[sender.prefix + sender.file] = _as_notebook(page)
            else:
                members[f"{sender.prefix}feedback.html"] = _RENAME + page
        return members


def _identity(header: Sequence[str]) -> dict[str, int]:
    """The positions of the columns that say who a student is."""
    return {name: i for name in _IDENTITY if (i := column(header, squeeze(name))) is not None}


def _is_points_row(row: tuple[str, ...]) -> bool:
    return any(squeeze(cell) == "pointspossible" for cell in row)


def _as_notebook(page: str) -> str:
    """A notebook that shows a page, so that it opens under a notebook's name."""
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": page}}
    cell = {"cell_type": "code", "id": "feedback", "source": "# Your feedback", "outputs": [output]}
    cells: list[object] = [{**cell, "metadata": {}, "execution_count": None}]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})
