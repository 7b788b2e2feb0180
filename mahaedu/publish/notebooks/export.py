"""Make the reader's notebooks: a page's prose as plain Markdown, around its cells and outputs."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mahaedu._tools.wheel import WHEEL_NAME
from mahaedu.practice.markup import for_jupyter
from mahaedu.practice.material import embedded
from mahaedu.publish.edition import Edition
from mahaedu.publish.pages.as_notebooks import read_labels
from mahaedu.publish.pages.exercises import away_from_site, call_in, calls_in
from mahaedu.publish.pages.outline import Outline, title_of
from mahaedu.publish.sources import notebook_path

from .references import References, read_bibliography
from .sheets import sheet

WIDGET = "application/vnd.jupyter.widget-view+json"
HOW_TO_RUN = "how-to-run"  # the id of the cell that says so
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
_HEADING = re.compile(r"(?<=\n\n)(?=## \d)")
_DOWNLOADED = (
    "*Run all the cells to make the figures move. They need the library `mahaedu`. If you do not "
    f"have it, download `{WHEEL_NAME}` from the book's site (its student guide has the link), put "
    "it beside this notebook (in Colab, upload it), and run "
    f"`%pip install ./{WHEEL_NAME}` in a new cell.*"
)


class Exporter:
    """Turns an edition's executed pages into notebooks.

    A `live` notebook keeps the scripts of its figures, which work at once if it is trusted. The
    others are for download: they show pictures until they are run, and say how to run them.
    """

    def __init__(self, edition: Edition, pages: Mapping[str, NotebookNode], *, live: bool) -> None:
        self.edition, self.live = edition, live
        self.exported = [name for name in pages if notebook_path(name)]
        self.labels = read_labels(edition, pages) | read_labels(edition)
        self.works = read_bibliography(edition.book)

    def paths(self, name: str, page: NotebookNode) -> list[str]:
        """Where a page's notebook goes and, if it has some of the book's exercises, their sheet."""
        sheet_name = name if name in self.edition.own_pages else PurePosixPath(name).name
        has_sheet = any(not call.file for call in calls_in(page))
        return [f"{name}.ipynb", *[f"exercises/{sheet_name}.ipynb"] * has_sheet]

    def notebooks(self, name: str, executed: NotebookNode) -> dict[str, NotebookNode]:
        """Return the notebook for each of a page's `paths`."""
        cells, (chapter, *sheets) = self._cells(name, executed), self.paths(name, executed)
        found = {chapter: cells}
        for path in sheets:
            number = self.edition.numbers.get(name)
            title = f"{number}. {title_of(executed)}" if number else title_of(executed)
            link = quote(posixpath.relpath(f"/{chapter}", posixpath.dirname(f"/{path}")))
            questions = {str(call): call.draw() for call in calls_in(executed) if not call.file}
            found[path] = sheet(title, link, questions)
        if not self.live and any(cell.cell_type == "code" for cell in cells):
            cells.insert(1, new_markdown_cell(_DOWNLOADED, id=HOW_TO_RUN))
        return {path: _notebook(cells) for path, cells in found.items()}

    def _cells(self, name: str, executed: NotebookNode) -> list[NotebookNode]:
        references = References(name, self.labels, self.works, self.exported)
        outline, cells = Outline(name, self.edition.numbers.get(name), references), []
        for cell in executed.cells:
            if (call := call_in(cell)) and call.file:  # that file holds the answers, and stays home
                question = call.draw()
                text = embedded(for_jupyter(away_from_site(question, has_python=True)))
                cells += _prose(f"{text}\n\n*Answer this one in the book.*")
                cells += [new_code_cell(question.given)] if question.given else []
            elif cell.cell_type == "code":
                cells.append(self._code(cell))
            cells += _prose(outline.markdown(cell))
        if name.endswith("bibliography"):
            references(f"{{cite}}`{','.join(self.works)}`")
            cells += _prose("\n\n".join(references.cited()))
        elif cited := references.cited():
            cells += _prose("\n\n".join(["## References", *cited]))
        return cells

    def _code(self, executed: NotebookNode) -> NotebookNode:
        cell = new_code_cell(executed.source, execution_count=executed.execution_count)
        tags = set(executed.metadata.get("tags", []))
        if tags & _FOLDED:
            cell.metadata.jupyter = {"source_hidden": True}
        if not tags & {"remove-output", "remove-cell"}:
            cell.outputs = [nbformat.from_dict(output) for output in executed.outputs]
        alt = executed.metadata.get("mystnb", {}).get("image", {}).get("alt")
        for output in (output for output in cell.outputs if "data" in output):
            is_widget = output.data.pop(WIDGET, None)  # its kernel is gone
            if "<script" in output.data.get("text/html", "") and not (self.live and is_widget):
                del output.data["text/html"]  # the picture or the prompt remains
            if "image/png" in output.data:
                description = alt or output.data.get("text/plain", "")
                output.metadata.setdefault("image/png", {})["alt"] = description.strip()
        return cell


def _notebook(cells: Iterable[NotebookNode]) -> NotebookNode:
    """The same cells always give the same file."""
    notebook = new_notebook(metadata={"kernelspec": _KERNEL, "language_info": {"name": "python"}})
    for position, cell in enumerate(cells):
        cell.id = HOW_TO_RUN if cell.id == HOW_TO_RUN else f"cell-{position}"
        notebook.cells.append(cell)
    return notebook


def _prose(text: str) -> list[NotebookNode]:
    return [new_markdown_cell(part.strip()) for part in _HEADING.split(text) if part.strip()]
