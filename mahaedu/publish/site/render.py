"""Lay the executed pages out as a Jupyter Book project, and have Jupyter Book render it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from mahaedu.progress import Progress
from mahaedu.publish.notebooks.export import CELL_TAG
from mahaedu.publish.notebooks.sheets import is_exercise
from mahaedu.publish.sources import BuildError, files_under, page_names, plain

_JUPYTER_BOOK = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
_STEP = re.compile(r"(reading sources|writing output)\.\.\. .*?(\d+)%\]")
_LINK_TO_ANOTHER_PAGE = re.compile(
    r"undefined label|unknown document|xref_missing|term not in glossary|equation not found"
    r"|label '.*' not found|Unknown source document"
)


def stage(
    book: Path, contents: dict[str, Any], notebooks: dict[str, NotebookNode], project: Path
) -> None:
    """Copy the book into `project`, each page that has code as its executed notebook."""
    names = page_names(contents)
    for path in files_under(book):
        name = path.relative_to(book).with_suffix("").as_posix()
        if path.suffix == ".md" and name not in names:
            continue
        target = project / path.relative_to(book)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    for name, notebook in notebooks.items():
        nbformat.write(_tagged(notebook), project / f"{name}.ipynb")
    # A notebook's source is not typeset, but stays so that links to its file name work.
    settings = yaml.safe_load((book / "_config.yml").read_text(encoding="utf-8"))
    settings["exclude_patterns"] = [f"{name}.md" for name in notebooks]
    references = (path.read_text(encoding="utf-8") for path in sorted(book.glob("*/*.bib")))
    generated = {
        "_config.yml": yaml.safe_dump(settings),
        "_toc.yml": yaml.safe_dump(contents),
        "references.bib": "\n".join(references),
    }
    if contents["root"] == "preview":
        generated["preview.md"] = "# Preview\n\n```{tableofcontents}\n```\n"
    for name, text in generated.items():
        (project / name).write_text(text, encoding="utf-8")


def _tagged(executed: NotebookNode) -> NotebookNode:
    """Copy a notebook, numbering its code cells and hiding the line that shows an exercise."""
    notebook = nbformat.from_dict(executed)
    for position, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            hidden = ["exercise", "remove-input"] if is_exercise(cell) else []
            cell.metadata.tags = [
                *cell.metadata.get("tags", []),
                *hidden,
                CELL_TAG.format(position),
            ]
    return notebook


def render(project: Path, *, partial: bool, progress: Progress) -> tuple[Path, list[str]]:
    """Return the folder of HTML, and the warnings. A `partial` book may link to absent pages."""
    progress("Typesetting", 0, 200)
    log = project / "warnings.log"
    environment = os.environ | {
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONWARNINGS": "ignore",
    }
    with (
        log.open("w", encoding="utf-8") as errors,
        subprocess.Popen(
            [*_JUPYTER_BOOK, "build", "."],
            cwd=project,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
        ) as process,
    ):
        for line in process.stdout or ():
            if step := _STEP.search(line):
                progress("Typesetting", int(step[2]) + 100 * (step[1] == "writing output"), 200)
    text = plain(log.read_text(encoding="utf-8")).replace(f"{project.resolve()}{os.sep}", "")
    if process.returncode:
        raise BuildError(f"Jupyter Book failed:\n{text}")
    warnings = [line.replace(".ipynb:", ".md:") for line in text.splitlines() if line.strip()]
    if partial:
        warnings = [line for line in warnings if not _LINK_TO_ANOTHER_PAGE.search(line)]
    return project / "_build" / "html", warnings
