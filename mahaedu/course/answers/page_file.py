"""The file that the class page downloads. This module alone knows its format.

It is JSON::

    {"format": "mahaedu-answers", "version": 1, "title": "Week 1",
     "copy": "mahaedu-copy-...", "student": "s001",
     "forms": {"1": {"a": {"kind": "number"}}, "2": {"a": {"kind": "function", ...}}, "3": {}},
     "answers": {
       "1": {"a": {"text": "7/3"}},
       "2": {"a": {"source": "def ...", "results": [{"value": 2}], "fingerprint": "..."}},
       "3": {"written": {"text": "Because $S$ ...", "pictures": ["data:image/jpeg;base64,..."]}}}}

An answer that is left out is blank. A function that was never run has only its ``source``.
``forms`` lets ``mahaedu check`` read the answers without the course folder.
"""

from collections.abc import Sequence

from mahaedu.practice.question import Question

from .forms import form_of

FORMAT = "mahaedu-answers"
VERSION = 1
SUFFIX = ".json"


def blank_file(
    title: str, code: str, student: str, questions: Sequence[Question | None]
) -> dict[str, object]:
    """One copy's file before any answer. The page fills in ``answers``, and an empty ``student``."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "title": title,
        "copy": code,
        "student": student,
        "forms": {str(n): form_of(question) for n, question in enumerate(questions, start=1)},
        "answers": {},
    }
