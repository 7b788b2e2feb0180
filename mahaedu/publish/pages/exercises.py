"""The cells that show exercises."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mahaedu import practice

if TYPE_CHECKING:
    from nbformat import NotebookNode


@dataclass(frozen=True)
class Call:
    """The arguments of ``me.exercise``."""

    id: str
    seed: int | str = 0
    file: str | None = None

    def __str__(self) -> str:
        options = {"seed": self.seed, "file": self.file}
        given = "".join(f", {name}={value!r}" for name, value in options.items() if value)
        return f'me.exercise("{self.id}"{given})'

    def draw(self) -> "practice.Question":
        """The question that the cell shows."""
        return practice.exercise(self.id, seed=self.seed, file=self.file)


def call_in(cell: "NotebookNode") -> Call | None:
    """Return the call, if showing an exercise is all that a cell does."""
    if cell.cell_type == "code" and cell.source.lstrip().startswith("me.exercise("):
        with suppress(SyntaxError, ValueError, TypeError):
            match ast.parse(cell.source.strip(), mode="eval").body:
                case ast.Call(ast.Attribute(ast.Name("me"), "exercise"), [name], keywords):
                    options = {str(word.arg): ast.literal_eval(word.value) for word in keywords}
                    return Call(ast.literal_eval(name), **options)
    return None


def calls_in(notebook: "NotebookNode") -> list[Call]:
    """List the exercises of a page, in order."""
    return list(filter(None, map(call_in, notebook.cells)))
