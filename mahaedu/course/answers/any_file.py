"""Read any file that was handed in. Nothing in it is run."""

from __future__ import annotations

import codecs
import hashlib
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from .enclosures import NOT_ANSWERS, as_url, enclosure, upload_questions, with_files_wanted
from .notebook import layout
from .notebook.cells import read_cells
from .notebook.saved_answers import is_notebook, read_notebook
from .page_file import SUFFIX, is_page_file, read_page_file
from .submission import Submission, Upload

if TYPE_CHECKING:  # A student's notebook need not import what reads rosters.
    from mahaedu.course.record import Record

MAX_FILE_BYTES = 50_000_000
TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 10**6} MB"


def read_file(path: Path, name: str) -> Upload:
    """One file on disk, under this name."""
    try:
        found = path.stat()
        if found.st_size > MAX_FILE_BYTES:
            return Upload(name, problem=TOO_LARGE, size=found.st_size)
        date = datetime.fromtimestamp(max(found.st_mtime, 0)).isoformat(" ", "minutes")
        return Upload(name, path.read_bytes(), date=date)
    except OSError as error:
        return Upload(name, problem=f"it cannot be opened ({error.strerror})")


def read_submission(upload: Upload, record: Record | None = None) -> Submission:
    """The answers in a file, known by its content, whatever it is called.

    The record tells the student's text from the text that was handed out. Without it, as in a
    student's own check, only the places for answers are looked at.
    """
    found = _read(upload, record)
    wanted = upload_questions(record) if record else []
    if wanted and not _is_issued(found):
        return enclosure(upload)  # The student's own notebook or data is a file like any other.
    content = hashlib.sha256(upload.content + upload.problem.encode()).hexdigest()
    found = replace(with_files_wanted(found, wanted), content=content, date=upload.date)
    if record is None:
        return found
    is_ours = found.answers and (record.set_named(found.code) or not found.code)
    # Where a file is wanted, the work may have been done in the notebook that we handed out.
    may_be_shown = not is_ours or (wanted and found.cells)
    return replace(found, attachment=as_url(upload.content)) if may_be_shown else found


def _is_issued(submission: Submission) -> bool:
    """Whether it shows any sign of being an assignment's notebook or answers file."""
    return bool(submission.code or submission.answers)


def _read(upload: Upload, record: Record | None) -> Submission:
    path = upload.path
    is_json = upload.content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    text = upload.content.decode("utf-8-sig", errors="replace") if is_json else ""
    if is_page_file(text):
        return read_page_file(path, text, record)
    if is_notebook(text):
        notebook = read_notebook(path, text, record)
        if record or not notebook.answers:
            return notebook
        return with_files_wanted(notebook, _asking_for_a_file(text))
    if path.lower().endswith((".ipynb", SUFFIX, ".zip")):
        return Submission(path, upload.problem or "it is damaged, or holds no answers")
    return Submission(path, upload.problem or NOT_ANSWERS, holds_answers=False)


def _asking_for_a_file(notebook: str) -> list[int]:
    """The questions that ask for a file, according to the notebook's own text."""
    asking = (cell.source for cell in read_cells(notebook) if layout.HAND_IN_A_FILE in cell.source)
    return [int(found[1]) for found in map(layout.QUESTION_HEADING.search, asking) if found]
