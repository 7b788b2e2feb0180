"""Have Sphinx typeset each page with its outputs, and add the notebooks and slides to the site.

The pages run in other processes while Sphinx reads those that are done.
"""

import atexit
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from mahaedu.publish.edition import Edition
from mahaedu.publish.pages.execute import Execution
from mahaedu.publish.pages.exercises import call_in
from mahaedu.publish.slides.deck import write_decks
from mahaedu.publish.sources import (
    LITE,
    NOTEBOOKS,
    SLIDES,
    BuildError,
    has_lite,
    is_first_look,
    notebook_path,
)

from .editions import students_pages

READER = f"{__name__}.as_notebook"


def as_notebook(text: str) -> NotebookNode:
    """MyST-NB reads each page through this, from the JSON that `Pages` puts in its place."""
    return nbformat.from_dict(json.loads(text))


@contextmanager
def reported() -> Iterator[None]:
    """End the build with a fault's own message. Jupyter Book would bury it in a traceback."""
    try:
        yield
    except BuildError as error:
        sys.exit(str(error))


class Pages:
    """Runs an edition's pages for one build."""

    def __init__(self, edition: Edition) -> None:
        self.edition, self.sources, self.decks = edition, students_pages(edition), edition.decks
        self.execution = Execution(edition, self.sources)
        atexit.register(self.execution.__exit__)  # Sphinx has no event for an interrupted build

    def connect(self, app: Sphinx) -> None:
        """Register with Sphinx."""
        # Sphinx cannot know that a page's outputs have changed, so it reads them all.
        app.connect("env-get-outdated", lambda app, env, *_: env.found_docs)
        app.connect("env-before-read-docs", self._order)
        app.connect("source-read", self._supply)
        app.connect("html-page-context", self._offer_others, priority=100)  # before the theme
        app.connect("build-finished", self._write_slides, priority=400)  # before their Python
        app.connect("build-finished", self._export)

    def _order(self, app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        turns = {name: turn for turn, name in enumerate(self.execution.to_run)}
        names.sort(key=lambda name: turns.get(name, -1))

    def _supply(self, app: Sphinx, name: str, source: list[str]) -> None:
        with reported():
            notebook = self.execution.page(name)
        for cell in filter(call_in, notebook.cells):
            cell.metadata.tags = [*cell.metadata.get("tags", []), "exercise", "remove-input"]
        source[0] = json.dumps(notebook)

    def _offer_others(
        self, app: Sphinx, name: str, template: str, context: dict[str, object], tree: object
    ) -> None:
        cells = self.sources[name].cells if name in self.sources and not is_first_look() else []
        if any(cell.cell_type == "code" for cell in cells):
            context["notebook"] = notebook_path(name)
            if has_lite() and notebook_path(name):
                context["lite"] = f"{LITE}/lab/index.html?path={quote(name)}.ipynb"
        deck = self.decks.get(Path(name).name)
        if deck and deck.page == name:
            context["slides"] = f"{SLIDES}/{Path(name).name}.html"

    def _write_slides(self, app: Sphinx, error: Exception | None) -> None:
        if not error and app.builder.format == "html":
            with reported():
                write_decks(self.edition, self.execution, Path(app.outdir))

    def _export(self, app: Sphinx, error: Exception | None) -> None:
        if error or is_first_look() or app.builder.format != "html":
            return
        from mahaedu.publish.notebooks.export import Exporter

        exporter = Exporter(self.edition, self.sources, live=False)
        for name in exporter.exported:
            for path, notebook in exporter.notebooks(name, self.execution.page(name)).items():
                target = Path(app.outdir, NOTEBOOKS, path)
                target.parent.mkdir(parents=True, exist_ok=True)
                nbformat.write(notebook, target)
