"""Files that are work in themselves, such as a report, and the questions that ask for them."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from .submission import WRITTEN, Submission, Upload

if TYPE_CHECKING:  # A student's notebook need not import what reads rosters.
    from mahaedu.course.record import Record

NOT_ANSWERS = "it is not a notebook or a file from the class page"
EMPTY = "it is empty"


def upload_questions(record: Record) -> list[int]:
    """The numbers of the questions that ask for a file."""
    return [number for number, item in enumerate(record.items, start=1) if item.upload]


def with_files_wanted(submission: Submission, numbers: Collection[int]) -> Submission:
    """The submission, in which the answers to these questions know that a file is wanted."""
    answers = {
        number: {WRITTEN: replace(parts[WRITTEN], wants_file=True)}
        if number in numbers and WRITTEN in parts
        else parts
        for number, parts in submission.answers.items()
    }
    return replace(submission, answers=answers)


def enclosure(upload: Upload) -> Submission:
    """A file that is not read for answers, but kept to be shown to the marker."""
    # Two files that are both too large to read are not alike. Their sizes tell them apart.
    size = str(upload.size or "").encode()
    return Submission(
        upload.path,
        upload.problem or (NOT_ANSWERS if upload.content else EMPTY),
        holds_answers=False,
        content=hashlib.sha256(upload.content + upload.problem.encode() + size).hexdigest(),
        attachment=as_url(upload.content),
        date=upload.date,
    )


def as_url(content: bytes) -> str:
    """A file's content as a data URL. An empty file has none."""
    encoded = base64.b64encode(content).decode()
    return encoded and f"data:application/octet-stream;base64,{encoded}"


def content_of(url: str) -> bytes:
    """What a data URL holds.

    >>> content_of(as_url(b"%PDF"))
    b'%PDF'
    """
    return base64.b64decode(url.partition(",")[2])
