"""What a notebook gives for each part. The student's check and the grader both ask here."""

import ast
from dataclasses import dataclass
from functools import cached_property

from mahaedu.course.sandbox import program
from mahaedu.practice.checking.reading import read
from mahaedu.practice.parts import Part

from .submission import Answer, Submission

FUNCTION = "_mahaedu_answer"


@dataclass(frozen=True)
class Response:
    """The ``text`` to read or the ``statements`` to run, and any ``fault`` in getting them.

    ``unrun`` is Python whose value may well be right, but is not in the file.
    """

    text: str = ""
    statements: tuple[str, ...] = ()
    fault: str = ""
    unrun: str = ""


class Responses:
    """The responses in one submission."""

    def __init__(self, submission: Submission) -> None:
        self._submission = submission

    def to(self, number: int, letter: str, part: Part) -> Response:
        """The response to one part of one question."""
        answer = self._submission.answers.get(number, {}).get(letter, Answer(""))
        if part.kind == "function":
            return self._function(answer.expression or part.name, part.name)
        if answer.text is not None:
            stale = "The cell was edited after it was last run, so its earlier value counts."
            return Response(answer.text, fault=stale if answer.stale else "")
        # Such as 7/3 or C1 without quotes: it can be read as if typed, unless it uses a variable.
        names = set(program.NAME.findall(answer.expression))
        if read(part, answer.expression).status == "read" and not names & self._defined:
            return Response(answer.expression)
        if answer.unrun:
            return Response(fault="Its value was not saved.", unrun=answer.expression)
        return Response(fault="Its cell has an error, and so gives no value.")

    def written(self, number: int, asked: str) -> Response:
        """The answer to a written question. Some students type it into the question's own cell."""
        added = self._submission.asked.get(number, "").replace(asked, "").strip()
        return Response(self._submission.written.get(number) or added)

    def _function(self, expression: str, name: str) -> Response:
        chosen = program.parse(f"{FUNCTION} = {expression}")
        if chosen and (expression in self._defined or not expression.isidentifier()):
            statements = program.needed_for(FUNCTION, [*self._statements, *chosen])
            shown = statements[:-1] if expression.isidentifier() else statements
            text = "\n".join(dict.fromkeys(shown)).replace(FUNCTION, name)
            return Response(text, tuple(statements))
        cells = zip(self._submission.cells, self._parsed, strict=True)
        if broken := [cell for cell, parsed in cells if parsed is None and f"def {name}" in cell]:
            return Response(broken[-1], fault="The cell that defines it has a syntax error.")
        return Response()

    @cached_property
    def _parsed(self) -> list[list[ast.stmt] | None]:
        return [program.parse(cell) for cell in self._submission.cells]

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        return [s for cell in self._parsed for s in cell or () if not program.is_stub(s)]

    @cached_property
    def _defined(self) -> set[str]:
        return set().union(*map(program.bound_by, self._statements))
