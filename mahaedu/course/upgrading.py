"""Bring what an earlier release stored up to date, as it is loaded.

No other module knows an earlier format. Each function takes what was read from a file, and returns
what this release would have stored. Data that is up to date already comes back unchanged.
"""

import csv
import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .answers.submission import digest
from .files import unguarded

Stored = dict[str, Any]

# The release that wrote version 1 of the record and the notebook. Neither of them names it.
_FIRST_LIBRARY = "0.1.0"


def record(stored: Stored) -> Stored:
    """The content of ``record.json``."""
    if stored["version"] == 1:
        copies = [{"library": _FIRST_LIBRARY} | copy for copy in stored["copies"]]
        stored = stored | {"version": 2, "copies": copies}
    if stored["version"] == 2:
        sets = [copy | {"doubtful_keys": _doubtful_keys(copy)} for copy in stored["copies"]]
        kept = {key: value for key, value in stored.items() if key != "copies"}
        stored = kept | {"version": 3, "question_sets": sets}
    if stored["version"] == 3:
        items = [item | {"one_of": [], "rubric": []} for item in stored["items"]]
        stored = stored | {"version": 4, "items": items}
    return stored


def _doubtful_keys(question_set: Stored) -> dict[str, str]:
    """The first release gave a model solution the text "inf" where it should have had infinity."""
    if question_set["library"] != _FIRST_LIBRARY:
        return {}
    return {
        f"{number}{letter}": "which was worked out with inf or NaN as text"
        for number, question in enumerate(question_set["frozen"], start=1)
        for letter, part in (question["parts"] if question else {}).items()
        if re.search("'-?(inf|nan)'", str(part.get("cases")))
    }


def exam(stored: Stored) -> Stored:
    """The content of ``exam.json``. In version 1 it held the questions, with no course record."""
    if stored["version"] != 1:
        return stored
    kept = {key: value for key, value in stored.items() if key != "versions"}
    return kept | {"version": 2, "unrecorded": stored["versions"]}


def memory(stored: Stored, folder: Path) -> Stored:
    """The content of ``.grading.json``, which is in this course folder."""
    if stored["version"] == 1:
        stored = _memory_with_exports(stored, folder)
    return stored | {"version": 3, "late": []} if stored["version"] == 2 else stored


def _memory_with_exports(stored: Stored, folder: Path) -> Stored:
    # Version 1 did not list the scores that it exported. They are those of the last run.
    exported = {}
    if (folder / ".grades.csv").exists():
        with (folder / ".grades.csv").open(encoding="utf-8-sig", newline="") as file:
            graded = (row for row in csv.DictReader(file) if row["score"])
            exported = {unguarded(row["id"]): [row["score"]] for row in graded}
    kept = {key: value for key, value in stored.items() if key != "ties"}
    return kept | {"version": 2, "bases": stored["ties"], "exported": exported}


def mark_check(cell: str) -> Callable[[str], bool] | None:
    """For the last cell of a marks row in version 1, a test of whether the row is about some text.

    That cell held only a hash of the answer, which cannot be turned into a basis without the
    answer. So the row is treated as one typed by hand, for the answer that passes this test.
    """
    if not re.fullmatch(r"x[0-9a-f]{8}", cell):
        return None
    return lambda text: cell == f"x{_sha256(text)[:8]}"


def recorded_values(stored: Stored) -> Stored:
    """The values that a notebook's answer cell printed."""
    return {"mahaedu": _FIRST_LIBRARY} | stored


def recorded_stamp(stamp: str, source: str, stamp_today: str) -> str:
    """The stamp that an answer cell printed. Version 1 hashed the cell's typed answers as well."""
    return stamp_today if stamp == _sha256("".join(source.split()))[:6] else stamp


def released_notebook(text: str, is_worked: Callable[[], bool]) -> Stored:
    """A notebook in ``release/``. Version 1 had no hash of its cells as they were handed out.

    It gets one if nobody has saved it since. Editors sort the keys of a cell, and we did not.
    """
    notebook: Stored = json.loads(text)
    if "mahaedu" in notebook["metadata"]:
        return notebook
    keys = {tuple(cell)[:3] for cell in notebook["cells"]}
    is_as_written = text == json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    if keys == {("cell_type", "id", "metadata")} and is_as_written and not is_worked():
        notebook["metadata"]["mahaedu"] = {"as_issued": digest(notebook["cells"])}
    return notebook


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
