"""Sphinx's part in an edition: chapters keep their numbers, and references to others read well."""

import posixpath
import re
from functools import cached_property

from docutils import nodes
from nbformat import NotebookNode
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from mahaedu._tools.withholding import Withheld, may_be_withheld
from mahaedu.publish.edition import Edition
from mahaedu.publish.pages.as_notebooks import read_labels, read_pages
from mahaedu.publish.pages.outline import Label


def students_pages(edition: Edition) -> dict[str, NotebookNode]:
    """The edition's pages. In a course's, the book no longer mentions what is withheld."""
    pages = read_pages(edition)
    if edition.file:
        withheld = Withheld(edition.book, list(filter(may_be_withheld, edition.left_out)))
        for name in pages.keys() - edition.own_pages.keys():
            for cell in pages[name].cells:
                if cell.cell_type == "markdown":
                    cell.source = withheld.cut_from(name, cell.source)
    return pages


class LeftOut:
    """Mends what leads to the pages that an edition leaves out."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition

    @cached_property
    def labels(self) -> dict[str, Label]:
        return read_labels(self.edition)

    def connect(self, app: Sphinx) -> None:
        """Register with Sphinx."""
        app.connect("doctree-read", self._unlink, priority=100)
        app.connect("env-get-updated", self._renumber, priority=900)

    def _unlink(self, app: Sphinx, tree: nodes.document) -> None:
        for reference in list(tree.findall(addnodes.pending_xref)):
            role, target = reference["reftype"], reference["reftarget"]
            role = "prf:ref" if reference.get("refdomain") == "prf" else role
            folder = posixpath.dirname(f"/{app.env.docname}")
            page = posixpath.normpath(posixpath.join(folder, target.partition("#")[0]))
            names = [target.lower(), page.removesuffix(".md"), f"/{target}"]
            if role in ("ref", "numref", "eq", "prf:ref", "doc", "myst") and (
                label := next(filter(None, map(self.labels.get, names)), None)
            ):
                given = reference.astext() if reference.get("refexplicit") else None
                words = nodes.inline(text=label.text(role, given), classes=["left-out"])
                reference.replace_self(words)
        # An exercise offers to reread its section, once in its form and again in each variant.
        pages = "|".join(map(re.escape, self.edition.left_out))
        reread = re.compile(rf'data-link=(\\?")(?:{pages})\.html[^"]*?\1')
        for raw in list(tree.findall(nodes.raw)):
            raw[:] = [nodes.Text(reread.sub("data-left-out", raw.astext()))]

    def _renumber(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Sphinx counts the chapters that it has. Every number starts with its chapter's."""
        for page, chapter in self.edition.numbers.items():
            if page not in env.toc_secnumbers:
                continue
            for numbers in (env.toc_secnumbers[page], *env.toc_fignumbers.get(page, {}).values()):
                numbers |= {key: (chapter, *old[1:]) for key, old in numbers.items() if old}
            for node in (env.titles[page], *env.tocs[page].findall(nodes.reference)):
                if node.get("secnumber"):
                    node["secnumber"] = [chapter, *node["secnumber"][1:]]
        return []
