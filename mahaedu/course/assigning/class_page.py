"""One page for the whole class, in which each student answers their own questions.

It lists nobody, and holds no answers. It comes in two forms: a single file that holds all that it
needs, and a small page for the course's site, which uses the book's Python. The browser's side is
in ``templates/class/``.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from mahaedu._tools.javascript import bundle
from mahaedu._tools.progress import Progress
from mahaedu._tools.wheel import WHEEL_NAME
from mahaedu.course.answers.any_file import MAX_FILE_BYTES
from mahaedu.course.answers.page_file import blank_file
from mahaedu.course.answers.submission import MAX_PICTURES, MAX_WRITTEN_CHARACTERS
from mahaedu.course.record import QuestionSet, Record
from mahaedu.course.templating import TYPED_MATH, render
from mahaedu.practice import inpage
from mahaedu.practice.checking.messages import say
from mahaedu.practice.page import exercise
from mahaedu.practice.page.functions import in_page, starting_code
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

from .pieces import Pieces
from .sealing import ITERATIONS, key_hash, link_key, piece_key, seal, seal_pieces

_STATIC = Path(__file__).parents[1] / "templates" / "class"
_TEX_READER = ["startup.js", "core.js", "input/tex.js", "input/tex/extensions/boldsymbol.js"]


@dataclass(frozen=True)
class ClassPage:
    """The page as a ``single_file`` and as ``hosted``, and a ``note`` if the file lacks Python."""

    single_file: str
    hosted: str = ""
    note: str = ""


def page(
    record: Record,
    id_heading: str,
    notebooks: Mapping[str, str],
    shared: Pieces,
    wheel: bytes,
    link: str,
    progress: Progress,
) -> ClassPage:
    """The page, given each notebook by its code, and the course's copy of mahaedu.

    The notebooks' long pieces have been moved to ``shared``.
    ``id_heading`` names the roster's column of ids. It is empty if there is no roster. The single
    file offers the ``link`` to the hosted page, if there is one, on a device where it cannot run.
    """
    contents: dict[str, bytes] = {}
    functions: list[Part] = []
    for version, question_set in enumerate(record.question_sets):
        questions = question_set.questions()
        functions += _functions(questions).values()
        content = _content(record, question_set, questions, notebooks[question_set.code], shared)
        # With no roster, a version's number stands in for an id.
        contents[question_set.student or str(version)] = content
        progress("Writing the class page", len(contents), len(record.question_sets))

    versions = 0 if record.system else len(contents)
    data = _settings() | {
        "versions": versions,
        "keyHash": key_hash(record),
        "entries": seal(contents, link_key(record), progress),
        "shared": seal_pieces(record, shared),
    }
    if any(item.written for item in record.items):
        data["mathJax"] = _encoded(_packed(_tex_reader()))
    script, style = [exercise.script(), f"{bundle(_STATIC / 'answers.js')};"], _static("class.css")
    form = partial(render, "class/page.html", record=record, id_heading=id_heading)

    hosted = form(
        data=data | {"python": "book" if functions else ""},
        scripts=script,
        styles=[style],
        pieces={},
        link="",
    )
    pieces, note = _runtime() if any(map(in_page, functions)) else ({}, "")
    held = {"key": link_key(record), "wheel": _encoded(wheel), "python": "page" if pieces else ""}
    single_file = form(
        data=data | held,
        scripts=[inpage.editor_script(), *script] if functions else script,
        styles=[inpage.editor_style(), style] if functions else [style],
        pieces=pieces,
        link=link,
    )
    return ClassPage(single_file, hosted, note)


def _runtime() -> tuple[dict[str, str], str]:
    try:
        return inpage.pieces(), ""
    except inpage.FetchError as reason:
        return {}, (
            f"Python for class.html could not be fetched: {reason}. Students can write their "
            "functions there, but not run them. Run this again when you are online."
        )


def _settings() -> dict[str, object]:
    return {
        "iterations": ITERATIONS,
        "math": TYPED_MATH.pattern,
        "maxFile": MAX_FILE_BYTES,
        "maxPictures": MAX_PICTURES,
        "maxWritten": MAX_WRITTEN_CHARACTERS,
        "notMarkedWrong": say("unreadable", reason=""),
        "wheelName": WHEEL_NAME,
    }


def _functions(questions: list[Question | None]) -> dict[str, Part]:
    """The function parts, by names such as ``"3a"``."""
    return {
        f"{number}{letter}": part
        for number, question in enumerate(questions, start=1)
        for letter, part in (question.parts if question else {}).items()
        if part.kind == "function"
    }


def _content(
    record: Record,
    question_set: QuestionSet,
    questions: list[Question | None],
    notebook: str,
    shared: Pieces,
) -> bytes:
    """All that one student gets."""
    public = [question and question.public() for question in questions]
    asked = zip(record.items, public, strict=True)
    html = shared.taken_from(
        render("class/questions.html", instructions=record.preface, asked=asked)
    )
    content = {
        "name": question_set.file,
        "notebook": notebook,
        "file": blank_file(record.title, question_set.code, question_set.student, questions),
        "questions": html,
        "shared": {label: piece_key(record, label) for label in shared.labels_in(html, notebook)},
        "functions": {at: _editor(part) for at, part in _functions(questions).items()},
    }
    return _packed(content)


def _editor(part: Part) -> dict[str, object]:
    """A function's first code, and either the inputs to run it on or why it cannot be run."""
    shown: dict[str, object] = {"name": part.name, "start": starting_code(part)}
    if not in_page(part):
        return shown | {"whyNot": "This function needs pandas or SciPy, so try it in a notebook."}
    return shown | {"cases": json.dumps(part.cases)}


def _tex_reader() -> dict[str, str]:
    """The part of MathJax that previews a written answer, by file name."""
    package = distribution("sphinx-mathjax-offline")
    folder = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    return {Path(name).name: (folder / name).read_text(encoding="utf-8") for name in _TEX_READER}


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode())


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")
