"""The cells that show exercises."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mahaedu import practice
from mahaedu.practice import given, material
from mahaedu.practice.markup import escape

if TYPE_CHECKING:
    from nbformat import NotebookNode

MOST_ROWS, MOST_COLUMNS = 100, 12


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


def away_from_site(question: "practice.Question", *, has_python: bool) -> str:
    """A question's Markdown for a PDF or a notebook, where nothing can be downloaded.

    Its data is shown as tables, or else named. A reader who ``has_python`` gets ``given`` as code.
    """
    linked = [file for file in material.files_in(question.markdown()) if not file.is_picture]
    tables = [] if has_python else given.unshown(question)
    data = [
        *(_shown(file.name, given.file_as_table(file)) for file in linked),
        *(_shown(table.name, table) for table in tables),
    ]
    text = question.markdown("\n\n".join(data))
    for file in linked:
        text = re.sub(rf"\[([^\[\]]*)\]\({re.escape(file.address)}\)", r"\1", text)
    return material.relink(text, lambda file: file.address if file.is_picture else "#")


def _shown(name: str, table: given.Table | None) -> str:
    if table and len(table.rows) <= MOST_ROWS and table.width <= MOST_COLUMNS:
        return table.markdown()
    return f"*Download {escape(name)} from this exercise on the book's site.*"
