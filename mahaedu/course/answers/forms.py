"""The conventions of a released notebook, shared by the code that writes, runs and reads it."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from mahaedu.practice.checking.reading import Reading
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

VERSION = 1

COPY_PREFIX = "mahaedu-copy-"
COPY_CODE = re.compile(COPY_PREFIX + "[0-9a-f]{16}")
YOUR_ANSWER = "Your answer to question"
WRITE_HERE = "*Double-click here and type your answer in place of this line.*"
# The line that an answer cell prints, and so leaves in the saved notebook.
RECORDED = "Recorded for question {number} ({stamp}): {answers}"
RECORDED_LINE = re.compile(r"^Recorded for question (\d{1,3}) \((\w*)\): (\{.*\})$", re.MULTILINE)

Forms = dict[int, dict[str, Part]]

_NEEDED_TO_READ = ("kind", "shape", "labels", "variables", "name")


def form_of(question: Question | None) -> dict[str, dict[str, Any]]:
    """All that it takes to read answers to a question, and nothing to judge them by.

    A written question has no parts.
    """
    return {
        letter: {name: getattr(part, name) for name in _NEEDED_TO_READ if getattr(part, name)}
        for letter, part in (question.parts if question else {}).items()
    }


def read_forms(version: int, forms: Mapping[int, Mapping[str, Mapping[str, Any]]]) -> Forms:
    """Each question's parts, from what a notebook's first cell says."""
    if version != VERSION:
        raise ValueError("This notebook is from a later mahaedu. Install the course's copy.")
    return {
        number: {letter: Part(prompt="", answer=None, **part) for letter, part in form.items()}
        for number, form in forms.items()
    }


def as_read(reading: Reading) -> str:
    """How an answer was read. Unlike in practice, one that cannot be read earns nothing."""
    return f"Unreadable. {reading.text}" if reading.status == "unreadable" else reading.message


def stamp(source: str) -> str:
    """Tells whether a cell has been edited since it was run."""
    return hashlib.sha256("".join(source.split()).encode(errors="replace")).hexdigest()[:6]
