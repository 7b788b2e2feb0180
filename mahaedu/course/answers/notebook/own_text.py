"""Find the student's own text in a notebook: written answers, and all else that they added."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mahaedu.course.answers.forms import SET_CODE, Forms
from mahaedu.course.answers.submission import (
    MAX_PICTURES,
    MAX_WRITTEN_CHARACTERS,
    Answer,
    names_question,
    words_in,
)
from mahaedu.course.sandbox import program
from mahaedu.practice.markup import escape, for_jupyter
from mahaedu.practice.question import Question

from . import enclosed, layout
from .cells import Cell

if TYPE_CHECKING:  # A student's notebook need not import what reads rosters.
    from mahaedu.course.record import Record


@dataclass(frozen=True)
class Passage:
    """Something that the student added, and the question under which it stands, if any.

    ``in_ours`` means that it was typed into a cell that came with the notebook's own text.
    ``output`` is the text that a code cell showed when it was run.
    """

    number: int | None
    text: str
    is_code: bool = False
    pictures: tuple[str, ...] = ()
    in_ours: bool = False
    output: str = ""

    @property
    def is_prose(self) -> bool:
        """Whether it has words in it, as text, a comment or a long string does."""
        marks = ("#", '"""', "'''")
        is_plain_code = self.is_code and program.parse(self.text) is not None
        return not is_plain_code or any(mark in self.text for mark in marks)


def issued_lines(record: Record, questions: Sequence[Question | None]) -> set[str]:
    """Every line that came from the record, in any of the wordings that were released."""
    texts = [*record.wordings(), *record.earlier_wordings, *layout.data_cells(questions)]
    texts += [f"# {escape(title)}" for title in texts if "\n" not in title]
    for question in filter(None, questions):
        texts += [layout.question_text(question), question.given]
        texts += [part.starter for part in question.parts.values()]
    texts += [for_jupyter(text) for text in texts]
    names = enclosed.names_of(layout.texts_of(record.preface, record.items, questions))
    texts = [enclosed.as_read(text, names) for text in texts]
    return {line.strip() for text in texts for line in text.split("\n")}


def passages(cells: Sequence[Cell], forms: Forms, issued: set[str] | None) -> Iterator[Passage]:
    """All that the student added. If ``issued`` is not known, our cells are taken as unchanged."""
    number = None
    functions = [part.name for parts in forms.values() for part in parts.values() if part.name]
    for cell in cells:
        is_written = forms.get(number or 0) == {}
        if call := layout.ANSWER_CALL.search(cell.source) if holds_code(cell) else None:
            number = int(call[1])
            yield Passage(number, _beside_answers(cell.source, forms), is_code=True)
        elif not cell.is_code:
            *found, last = _in_text(cell, number, forms, issued)
            number = last.number
            yield from (*found, last)
        elif "Sheet(" in cell.source and SET_CODE.search(cell.source):
            number = None
            yield Passage(None, _added_code(cell.source.rpartition("\n)")[2], set()), is_code=True)
        elif any(program.defines(cell.source, name) for name in functions):
            if any(names_question(words_in(cell.source), other) for other in forms):
                yield Passage(number, cell.source.strip(), is_code=True)
        elif is_written and not layout.SHEET_CALL.search(cell.source):
            yield Passage(number, cell.source.strip(), True, cell.pictures)
        else:
            number = None if layout.SHEET_CALL.search(cell.source) else number
            if issued is not None:
                added = _added_code(cell.source, issued)
                yield Passage(number, added, is_code=True, output=cell.shown)


def holds_code(cell: Cell) -> bool:
    """A cell that a stray key has turned into Markdown still holds its typed answers."""
    return cell.is_code or cell.source.lstrip().startswith("sheet.")


def _in_text(
    cell: Cell, number: int | None, forms: Forms, issued: set[str] | None
) -> Iterator[Passage]:
    """The passages of a text cell, at least one. Merged cells can hold several headings."""
    is_ours = bool(layout.OPENING_OR_LAST.search(cell.source))
    number, lines = None if is_ours else number, list[str]()
    for line in cell.source.split("\n"):
        bare = line.strip()
        asked = layout.QUESTION_HEADING.match(bare)
        if is_ours and not asked:
            line = _added_to(line, issued)
        if heading := asked or _answer_heading(line.strip(), forms):
            yield Passage(number, "\n".join(lines).strip(), in_ours=is_ours)
            number, lines, is_ours = int(heading[1]), [], bool(asked)
            line = (bare if asked else line.strip())[heading.end() :]
        lines.append(line.replace(layout.WRITE_HERE, ""))
    yield Passage(number, "\n".join(lines).strip(), pictures=cell.pictures, in_ours=is_ours)


def _answer_heading(line: str, forms: Forms) -> re.Match[str] | None:
    heading = layout.ANSWER_HEADING.match(line)
    return heading if heading and forms.get(int(heading[1])) == {} else None


def _added_to(line: str, issued: set[str] | None) -> str:
    """What the student added to a line in one of our own cells."""
    bare = line.strip()
    if issued is None or bare in issued or layout.OUR_LINE.fullmatch(bare):
        return ""
    start = max((known for known in issued if bare.startswith(known)), key=len, default="")
    # A short line, such as $$, may begin the student's own line by chance.
    return bare[len(start) :].strip() if len(start) > 8 else line


def _added_code(source: str, issued: set[str]) -> str:
    added = (
        line
        for line in source.split("\n")
        if line.strip() not in issued and not layout.OUR_CODE.fullmatch(line.strip())
    )
    return "\n".join(added).strip()


def _beside_answers(source: str, forms: Forms) -> str:
    """What an answer cell holds besides answers, such as a comment or a value with no letter."""
    statements = program.parse(source)
    letters = {
        letter for n in layout.ANSWER_CALL.findall(source) for letter in forms.get(int(n), ())
    }
    calls = [call for name, _, call in layout.method_calls(statements or []) if name == "answer"]
    if statements and len(calls) == len(statements) and "#" not in source:
        named = {keyword.arg for call in calls for keyword in call.keywords}
        if named <= letters and all(len(call.args) == 1 for call in calls):
            return ""
    answers = {
        found[0].strip()
        for found in layout.ARGUMENT.finditer(source)
        if found[1] in letters and found[0].rstrip().endswith(",") and "#" not in found[0]
    }
    return _added_code(source, answers)


def written_answer(found: Sequence[Passage], number: int) -> Answer:
    """All that stands under a written question.

    Text inside the question's own cell is kept apart, since it may be an earlier wording of the
    question that the record does not list.
    """
    own = [passage for passage in found if passage.number == number]
    code = dict.fromkeys(passage.text for passage in own if passage.is_code and passage.text)
    below, inside = (joined([p for p in own if p.in_ours == ours]) for ours in (False, True))
    text, pictures = below or inside, pictures_in(own)
    is_cut = len(text) == MAX_WRITTEN_CHARACTERS or any(set(p.pictures) - {*pictures} for p in own)
    return Answer(text, pictures, tuple(code), stray=inside if below else "", is_cut=is_cut)


def joined(found: Sequence[Passage]) -> str:
    """The text of some passages, as much as an answer may have."""
    texts = dict.fromkeys(passage.text for passage in found)
    return "\n\n".join(filter(None, texts))[:MAX_WRITTEN_CHARACTERS]


def pictures_in(found: Sequence[Passage]) -> tuple[str, ...]:
    """The pictures of some passages, as many as an answer may have."""
    return tuple(dict.fromkeys(p for passage in found for p in passage.pictures))[:MAX_PICTURES]
