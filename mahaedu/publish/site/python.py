"""Put Python into the site: the editor, its runtime, and the wheel for notebooks elsewhere."""

from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from mahaedu._tools.wheel import WHEEL_NAME, build_wheel
from mahaedu.practice import inpage
from mahaedu.practice.inpage.scripts import piece_script
from mahaedu.publish.sources import is_first_look

_EDITOR = "editor.js"


def _mark_examples(app: Sphinx, tree: nodes.document, page: str) -> None:
    for cell in tree.findall(nodes.container):
        if "tag_example" in cell["classes"]:
            cell["classes"].append("mahaedu-example")


def _write_editor(app: Sphinx) -> None:
    """Before any page, since a page's link to a script carries that script's checksum."""
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    (static / _EDITOR).write_text(inpage.editor_script(), encoding="utf-8")
    (static / "editor.css").write_text(inpage.editor_style(), encoding="utf-8")


def _link_editor(
    app: Sphinx, page: str, template: str, context: dict[str, object], tree: nodes.document | None
) -> None:
    body = str(context.get("body", ""))
    if "mahaedu-example" in body or 'class="mx-code"' in body:
        app.add_js_file(_EDITOR)
        app.add_css_file("editor.css")


def _write_runtime_and_wheel(app: Sphinx, error: Exception | None) -> None:
    if error or is_first_look():
        return
    site = Path(app.outdir)
    (site / WHEEL_NAME).write_bytes(build_wheel(app.env.found_docs))
    link = f"_static/{_EDITOR}".encode()
    if not any(link in page.read_bytes() for page in site.rglob("*.html")):
        return
    try:
        pieces = inpage.pieces()
    except inpage.FetchError as reason:
        logging.getLogger(__name__).info(
            f"NOTE: Python for the pages could not be fetched: {reason}. Examples and function "
            "exercises can be read but not run. Build again when you are online. If that "
            "does not help, install Node.js, whose npm will then fetch it."
        )
        return
    folder = site / "_static" / "python"
    folder.mkdir(exist_ok=True)
    for name, piece in pieces.items():
        (folder / f"{name}.js").write_text(piece_script(name, piece), encoding="ascii")


def setup(app: Sphinx) -> None:
    """Register with Sphinx."""
    app.connect("builder-inited", _write_editor)
    app.connect("doctree-resolved", _mark_examples)
    app.connect("html-page-context", _link_editor)
    app.connect("build-finished", _write_runtime_and_wheel)
