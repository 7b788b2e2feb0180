"""Make the reader's notebooks: a built page's prose, around its own code cells and outputs."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mahaedu.publish.sources import NOTEBOOKS, notebook_path

from .markdown import PlainMarkdown
from .sheets import exercises_in, sheet

CELL_TAG = "cell-{}"
"""The tag by which a code cell, given its position, is found again in the built page."""

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
_HEADING = re.compile(r"(?<=\n\n)(?=##+ \d)")
_PLACE = "CODECELL{}CODECELL"


def read_article(site: Path, name: str) -> Tag:
    """Return the body of a built page."""
    html = (site / f"{name}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser").select("article")[0]


def export(site: Path, names: Iterable[str], executed: Mapping[str, NotebookNode]) -> None:
    """Add to a built site each page's notebook and, if it has exercises, its exercise sheet."""
    exported = {name: path for name in names if (path := notebook_path(name))}
    for name, path in exported.items():
        article = read_article(site, name)
        cells = _cells(article, executed.get(name), PlainMarkdown(name, exported))
        _write(cells, site / path)
        if questions := exercises_in(cells):
            title = cells[0].source.splitlines()[0].removeprefix("# ")
            answers = sheet(title, f"../{name}.ipynb", questions)
            _write(answers, site / NOTEBOOKS / "exercises" / Path(path).name)


def _cells(
    article: Tag, executed: NotebookNode | None, converter: PlainMarkdown
) -> list[NotebookNode]:
    """Return the cells of a page's notebook. `executed` is None for a page without code."""
    sources = executed.cells if executed else []
    waiting = {n: cell for n, cell in enumerate(sources) if cell.cell_type == "code"}
    for position in waiting:
        if shown := article.select_one(f".tag_{CELL_TAG.format(position)}"):
            place = Tag(name="p")
            place.string = _PLACE.format(position)
            shown.replace_with(place, *shown.select("figcaption"))

    first, *rest = re.split(_PLACE.format(r"(\d+)"), converter.convert_soup(article))
    cells = _prose(first)
    for position, prose in zip(map(int, rest[::2]), rest[1::2], strict=True):
        # A cell that the page leaves out must still run before those that follow it.
        cells += [_code(waiting.pop(n)) for n in sorted(waiting) if n <= position]
        cells += _prose(prose)
    cells += map(_code, waiting.values())
    if converter.cited:
        cells += _prose("\n\n".join(["## References", *sorted(converter.cited)]))
    return cells


def _write(cells: Iterable[NotebookNode], path: Path) -> None:
    """Save cells as a notebook. The same cells always give the same file."""
    notebook = new_notebook(metadata={"kernelspec": _KERNEL, "language_info": {"name": "python"}})
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
        notebook.cells.append(cell)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def _prose(text: str) -> list[NotebookNode]:
    return [new_markdown_cell(part.strip()) for part in _HEADING.split(text) if part.strip()]


def _code(executed: NotebookNode) -> NotebookNode:
    cell = new_code_cell(executed.source, execution_count=executed.execution_count)
    tags = set(executed.metadata.get("tags", []))
    if tags & _FOLDED:
        cell.metadata.jupyter = {"source_hidden": True}
    if not tags & {"remove-output", "remove-cell"}:
        cell.outputs = [nbformat.from_dict(output) for output in executed.outputs]
    alt = executed.metadata.get("mystnb", {}).get("image", {}).get("alt")
    for output in (output for output in cell.outputs if "data" in output):
        output.data.pop(_WIDGET, None)  # its kernel is gone
        if "<script" in output.data.get("text/html", ""):
            del output.data["text/html"]  # viewers run no scripts; the picture or prompt remains
        if "image/png" in output.data:
            description = alt or output.data.get("text/plain", "")
            output.metadata.setdefault("image/png", {})["alt"] = description.strip()
    return cell
