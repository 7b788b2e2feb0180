"""Read the answers in a saved notebook as data. Nothing in it is run."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mahaedu.course.grading.inbox import Upload
from mahaedu.course.sandbox import program
from mahaedu.practice.authoring.writing import as_text

from .forms import COPY_CODE, RECORDED_LINE, WRITE_HERE, YOUR_ANSWER, stamp

MAX_CELLS = 5_000
MAX_SOURCE_CHARACTERS = 2_000_000
MAX_ANSWER_CHARACTERS = 5_000

_WRITTEN = re.compile(rf"[*# ]*{YOUR_ANSWER} (\d{{1,3}})[*:.]*", re.IGNORECASE)
_WRITTEN_QUESTION = re.compile(r"## Question (\d{1,3}) \(")
_OUR_HEADING = re.compile(r"#+ (Question \d+.*points?\)|Before you hand in)|.*mahaedu-copy-", re.S)
_CALL = re.compile(r"sheet\.answer\(\s*(\d{1,3})\b")
_ARGUMENT = re.compile(r"^[ \t]*([a-z])[ \t]*=(.*)$", re.MULTILINE)
_QUOTES = "\"'“”‘’"


@dataclass(frozen=True)
class Answer:
    """What stands after ``a=``.

    ``text`` is what was typed, or the saved value of the Python ``expression``; it is None if
    that was never saved. ``stale`` means that the cell was edited after it was last run, and
    ``unrun`` that it shows neither a value nor an error.
    """

    text: str | None
    expression: str = ""
    stale: bool = False
    unrun: bool = False


class _Cell(NamedTuple):
    kind: str
    source: str
    printed: str
    raised: bool


@dataclass
class Submission:
    """One file's answers, by question and letter, or the ``problem`` that kept them unread.

    ``asked`` holds the text of the cells that put the written questions.
    """

    path: str
    problem: str = ""
    is_notebook: bool = True
    code: str = ""
    signature: str = ""
    setup: ast.Call | None = None
    answers: dict[int, dict[str, Answer]] = field(default_factory=dict)
    written: dict[int, str] = field(default_factory=dict)
    asked: dict[int, str] = field(default_factory=dict)
    cells: list[str] = field(default_factory=list)
    repeated: set[int] = field(default_factory=set)


def read_submission(upload: Upload) -> Submission:
    """Read a file, whatever it holds. Of two answers to one part, the lower on the page counts."""
    text = upload.content.decode("utf-8-sig", errors="replace")
    named = upload.path.lower().endswith((".ipynb", ".zip"))
    if not named and not (text.lstrip().startswith("{") and '"cells"' in text):
        return Submission(upload.path, upload.problem or "it is not a notebook", is_notebook=False)
    found = COPY_CODE.search(text)
    code = found[0] if found else ""
    if upload.problem:
        return Submission(upload.path, upload.problem)
    try:
        cells = [_cell(cell) for cell in json.loads(text)["cells"][: MAX_CELLS + 1]]
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return Submission(upload.path, "it is damaged, or is not a notebook", code=code)
    size = sum(len(cell.source) for cell in cells if cell.kind == "code")
    if len(cells) > MAX_CELLS or size > MAX_SOURCE_CHARACTERS:
        return Submission(upload.path, "it has too many cells or too much code", code=code)
    submission = Submission(upload.path, code=code)
    _read_written(submission, cells)
    for kind, source, printed, raised in cells:
        if kind == "code":
            submission.cells.append(source)
        # A cell that was turned into Markdown by a stray key still holds its typed answers.
        if "sheet" in source and (kind == "code" or source.lstrip().startswith("sheet.")):
            _read_code(submission, source, printed, raised)
    return submission


def _cell(cell: dict[str, Any]) -> _Cell:
    outputs = cell.get("outputs") or ()
    printed = "".join("".join(output.get("text", "")) for output in outputs)
    source = "".join(cell.get("source", "")).encode(errors="replace").decode()
    return _Cell(cell["cell_type"], source, printed, any("ename" in output for output in outputs))


def _read_written(submission: Submission, cells: list[_Cell]) -> None:
    """A written answer runs from its heading to the next cell that came with the notebook."""
    pieces: dict[int, list[str]] = {}
    number = None
    for kind, source, *_ in cells:
        if kind != "code" and (heading := _WRITTEN.search(source[:1000])):
            number = int(heading[1])
            source = source.replace(heading[0], "")
        elif kind != "code" and (heading := _WRITTEN_QUESTION.match(source)):
            number = int(heading[1])
            submission.asked[number], source = source.partition("\n")[2][:100_000], ""
        elif _OUR_HEADING.match(source[:1000]) or (kind == "code" and "sheet." in source):
            number = None
        if number is not None:
            pieces.setdefault(number, []).append(source.replace(WRITE_HERE, "").strip())
    for number, texts in pieces.items():
        text = "\n\n".join(filter(None, dict.fromkeys(texts)))[:100_000]
        # Only an untouched answer cell is surely blank. Otherwise the answer may be anywhere.
        if text or any(
            f"{YOUR_ANSWER} {number}**\n\n{WRITE_HERE}" in cell.source for cell in cells
        ):
            submission.written[number] = text


def _read_code(submission: Submission, source: str, printed: str, raised: bool) -> None:
    statements = program.parse(source)
    if statements is None:
        for number, letter, answer in _salvaged(source):
            _keep(submission, number, letter, answer)
        return
    saved = _saved(printed)
    for call in (n for s in statements for n in ast.walk(s) if isinstance(n, ast.Call)):
        first = getattr(call.args[0], "value", None) if call.args else None
        match getattr(call.func, "attr", ""), first:
            case "Sheet", str() if COPY_CODE.fullmatch(first):
                submission.code, submission.setup = first, call
            case "sign", str() | int() if as_text(first).strip():
                submission.signature = " ".join(as_text(first).split())[:100]
            case "answer", int():
                run, values = saved.get(first, ("", {}))
                for keyword in (keyword for keyword in call.keywords if keyword.arg):
                    stale = run not in ("", stamp(source))
                    answer = _answer(keyword.value, values.get(keyword.arg), stale, raised)
                    _keep(submission, first, str(keyword.arg), answer)


def _answer(node: ast.expr, saved: Any, stale: bool, raised: bool) -> Answer:
    try:
        return Answer(as_text(ast.literal_eval(node))[:MAX_ANSWER_CHARACTERS])
    except (ValueError, TypeError, OverflowError):
        text = saved[:MAX_ANSWER_CHARACTERS] if isinstance(saved, str) else None
        return Answer(text, ast.unparse(node), stale, unrun=text is None and not raised)


def _saved(printed: str) -> dict[int, tuple[str, dict[Any, Any]]]:
    saved = {}
    for number, run, values in RECORDED_LINE.findall(printed):
        try:
            saved[int(number)] = run, json.loads(values)
        except (ValueError, RecursionError):
            continue
    return saved


def _salvaged(source: str) -> Iterator[tuple[int, str, Answer]]:
    """Read line by line a cell that is not Python, as after ``a=2,5`` or a lost quote."""
    _, *pieces = _CALL.split(source[: program.MAX_CELL_CHARACTERS])
    for number, arguments in zip(pieces[::2], pieces[1::2], strict=True):
        for letter, typed in _ARGUMENT.findall(arguments):
            typed = typed.strip().removesuffix(",").strip()[:MAX_ANSWER_CHARACTERS]
            quoted = typed.strip(_QUOTES)
            yield int(number), letter, Answer(quoted) if quoted != typed else Answer(None, typed)


def _keep(submission: Submission, number: int, letter: str, answer: Answer) -> None:
    parts = submission.answers.setdefault(number, {})
    earlier = parts.get(letter)
    if not answer.expression and not (answer.text or "").strip():
        return
    if earlier and answer.text is None and answer.expression == earlier.expression:
        return
    if earlier and earlier.text != answer.text:
        submission.repeated.add(number)
    parts[letter] = answer
