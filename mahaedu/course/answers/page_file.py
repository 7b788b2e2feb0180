"""The file that the class page downloads. This module alone knows its format.

It is JSON::

    {"format": "mahaedu-answers", "version": 2, "title": "Week 1",
     "copy": "mahaedu-copy-...", "student": "s001",
     "forms": {"1": {"a": {"kind": "number"}}, "2": {"a": {"kind": "function", ...}}, "3": {}},
     "uploads": [3],
     "answers": {
       "1": {"a": {"text": "7/3"}},
       "2": {"a": {"source": "def ...", "results": [{"value": 2}], "fingerprint": "..."}},
       "3": {"written": {"text": "Because $S$ ...", "pictures": ["data:image/jpeg;base64,..."]},
             "files": {"files": [{"name": "report.pdf", "content": "JVBERi0..."}]}}}}

``copy`` is the code of the student's question set.
An answer that is left out is blank. A function that was never run has only its ``source``.
``forms`` lets ``mahaedu check`` read the answers without the course folder, and ``uploads``
lists the questions that ask for a file. A file's ``content`` is in base64. Version 1 is the same
without ``uploads`` and ``files``.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mahaedu.course.sandbox import program
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

from . import reasons
from .enclosures import enclosure, with_files_wanted
from .forms import SET_CODE, form_of, forms_of, read_forms
from .results import fingerprint
from .submission import (
    IN_OTHER_TEXT,
    MAX_ANSWER_CHARACTERS,
    MAX_PICTURES,
    MAX_WRITTEN_CHARACTERS,
    PICTURE,
    WRITTEN,
    Answer,
    Submission,
    Upload,
    as_results,
    names_question,
    whole_text,
    words_in,
)

if TYPE_CHECKING:  # A student's notebook need not import what reads rosters.
    from mahaedu.course.record import Record

FORMAT = "mahaedu-answers"
VERSION = 2
SUFFIX = ".json"
MAX_FILES = MAX_PICTURES  # for one question. The page is told one limit for both.

_PREAMBLE = "import numpy as np"  # The page's editor has it already.


def blank_file(
    title: str, code: str, student: str, questions: Sequence[Question | None]
) -> dict[str, object]:
    """One student's file before any answer. The page fills in the rest, and any empty id."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "title": title,
        "copy": code,
        "student": student,
        "forms": {str(n): form_of(question) for n, question in enumerate(questions, start=1)},
        "answers": {},
    }


def is_page_file(text: str) -> bool:
    """Whether a file's text is, or once was, in this format."""
    return text.lstrip().startswith("{") and f'"{FORMAT}"' in text and '"cell_type"' not in text


def read_page_file(path: str, text: str, record: Record | None) -> Submission:
    """Read the file by the record's questions, or without a record by its own ``forms``."""
    found = SET_CODE.search(text)
    code = found[0] if found else ""
    try:
        stored = json.loads(text)
        if stored["version"] not in range(1, VERSION + 1):
            return Submission(path, "it needs a newer version of mahaedu", code=code)
        question_set = record.set_named(code) if record else None
        forms = forms_of(question_set.questions()) if question_set else read_forms(stored["forms"])
        answers = {
            number: _answers(parts, stored["answers"].pop(str(number), {}))
            for number, parts in forms.items()
        }
        if stored["answers"]:
            raise ValueError("An answer belongs to no question.")
        signature = " ".join(whole_text(stored.get("student") or "", 100).split())
        uploads = [] if record else list(stored.get("uploads", []))
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return Submission(path, "it is damaged", code=code)
    answers = _with_strays(answers)
    submission = Submission(path, code=code, signature=signature, forms=forms, answers=answers)
    return with_files_wanted(submission, uploads)


def _with_strays(answers: dict[int, dict[str, Answer]]) -> dict[int, dict[str, Answer]]:
    """Each blank answer with the words in other boxes that name its question."""
    words = [
        answer.stray or (words_in(answer.text) if answer.code else answer.text)
        for parts in answers.values()
        for answer in parts.values()
    ]

    def blank(answer: Answer, number: int) -> Answer:
        found = [answer.stray, *(text for text in words if names_question(text, number))]
        stray = "\n\n".join(dict.fromkeys(filter(None, found)))
        return Answer(stray=stray, doubt=stray and IN_OTHER_TEXT)

    return {
        number: {letter: a if a.given else blank(a, number) for letter, a in parts.items()}
        for number, parts in answers.items()
    }


def _answers(parts: Mapping[str, Part], stored: dict[str, dict[str, object]]) -> dict[str, Answer]:
    if not stored.keys() <= (parts.keys() or {"written", "files"}):
        raise ValueError("An answer belongs to no part.")
    if not parts:
        written, files = _written(stored.get("written", {})), _files(stored.get("files", {}))
        return {WRITTEN: replace(written, enclosed=files, wants_file=bool(files))}
    return {
        letter: _function(stored.get(letter, {}), part.name)
        if part.kind == "function"
        else Answer(_text(stored.get(letter, {}), "text", MAX_ANSWER_CHARACTERS))
        for letter, part in parts.items()
    }


def _written(stored: dict[str, object]) -> Answer:
    pictures = stored.get("pictures", [])
    if not isinstance(pictures, list) or not all(map(PICTURE.fullmatch, pictures)):
        raise ValueError("A picture is not a data URL.")
    text = _text(stored, "text", MAX_WRITTEN_CHARACTERS).strip()
    is_cut = len(str(stored.get("text"))) > MAX_WRITTEN_CHARACTERS or len(pictures) > MAX_PICTURES
    return Answer(text, tuple(pictures[:MAX_PICTURES]), is_cut=is_cut)


def _files(stored: dict[str, Any]) -> tuple[Submission, ...]:
    listed = stored["files"] if stored else []
    if len(listed) > MAX_FILES:
        raise ValueError("The class page attaches no more files than this.")
    return tuple(
        enclosure(
            Upload(whole_text(file["name"], 255), base64.b64decode(file["content"], validate=True))
        )
        for file in listed
    )


def _function(stored: dict[str, object], name: str) -> Answer:
    source = _text(stored, "source", MAX_WRITTEN_CHARACTERS)
    statements = program.parse(source)
    if statements is not None and all(map(program.is_stub, statements)):
        return Answer(stray=source if "#" in source else "")
    code = (_PREAMBLE, source, f"{program.FUNCTION} = {name}")
    results = as_results(stored.get("results"))
    if results is None:
        return Answer(source, code=code, unsaved=reasons.NEVER_FINISHED)
    if stored.get("fingerprint") != fingerprint(source):
        return Answer(source, code=code, unsaved=reasons.EDITED_IN_PAGE)
    return Answer(source, code=code, results=results)


def _text(stored: dict[str, object], key: str, limit: int) -> str:
    text = stored.get(key, "")
    if not isinstance(text, str) or (stored and not stored.keys() & {key, "pictures"}):
        raise TypeError(f"An answer has no {key}.")
    return whole_text(text, limit)
