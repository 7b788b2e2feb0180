"""Print the book to one PDF, with a browser that is already on the computer."""

import io
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Error, Page, Playwright, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError

from mahaedu.content import BOOK
from mahaedu.progress import Progress, silent
from mahaedu.publish import sources
from mahaedu.publish.site.build import build_site
from mahaedu.publish.sources import BuildError

from . import document as printed

_PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "chrome", "brave-browser"]
_CHANNELS = ["chrome", "msedge", "chromium"]  # Playwright knows where each system installs these
_LAYOUT: dict[str, Any] = {
    "format": "A4",
    "margin": {"top": "20mm", "bottom": "22mm", "left": "22mm", "right": "22mm"},
    "print_background": True,
    "display_header_footer": True,
    "header_template": "<span></span>",
    "footer_template": '<p class="pageNumber" style="margin: 0 auto 5mm; font: 9pt serif"></p>',
}
_TEXT_WIDTH = 627  # pixels between the margins
_TYPESET = "async () => { await MathJax.startup.promise; await document.fonts.ready; }"
_SHRINK_TO_FIT = """() => {
  const boxes = document.querySelectorAll("div.math, .mahaedu-display, .cell_output, table");
  const scales = Array.from(boxes, (box) => box.clientWidth / box.scrollWidth);
  boxes.forEach((box, i) => { if (scales[i] < 0.995) box.style.zoom = scales[i]; });
}"""
_NUMBER_PAGES = """(pages) => {
  for (const slot of document.querySelectorAll("[data-page]")) {
    slot.textContent = pages[slot.dataset.page];
  }
}"""
_ENTRIES = """() => Array.from(document.querySelectorAll(".entry"), (entry) => [
  entry.matches(".major"), entry.firstChild.textContent, Number(entry.lastChild.textContent),
])"""


def build_pdf(
    file: Path,
    *,
    out: Path | None = None,
    only: Sequence[str] = (),
    book: Path = BOOK,
    progress: Progress = silent,
) -> None:
    """Write the chapters and appendices to `file`, with contents, solutions and an index.

    The site is built first; the other parameters are those of `build_site`.
    """
    _check_target(file)
    with sync_playwright() as playwright:
        launch_browser(playwright).close()  # if there is none, say so before the long build
    site = build_site(out, only=only, book=book, progress=progress)
    progress("Printing", 0, 3)
    html = printed.document(site, _parts(sources.read_contents(book, only)))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        Path(scratch, "book.html").write_text(html, encoding="utf-8")
        page = launch_browser(playwright).new_page(viewport={"width": _TEXT_WIDTH, "height": 900})
        page.goto(Path(scratch, "book.html").as_uri(), timeout=0)
        content = _print(page, progress)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def launch_browser(playwright: Playwright) -> Browser:
    """Start Chromium, Chrome, Edge or Brave, whichever is installed."""
    paths = filter(None, map(shutil.which, _PROGRAMS))
    ways: list[dict[str, Any]] = [{"executable_path": path} for path in paths]
    for way in [*ways, *({"channel": channel} for channel in _CHANNELS)]:
        with suppress(Error):
            return playwright.chromium.launch(handle_sigint=False, **way)
    raise BuildError(
        "The PDF is printed by a browser, and no Chromium, Chrome or Edge could be started. "
        "Install one of them, or run: python -m playwright install chromium"
    )


def _check_target(file: Path) -> None:
    """An earlier copy of the book may be replaced. Nothing else may."""
    if not file.exists():
        return
    with suppress(PyPdfError, OSError), file.open("rb") as stream:
        is_pdf = stream.read(4) == b"%PDF"
        if is_pdf and getattr(PdfReader(stream).metadata, "title", None) == printed.TITLE:
            return
    raise BuildError(f"{file} exists and is not this book, so it was left. Choose another name.")


def _parts(contents: dict[str, Any]) -> dict[str, str]:
    """Name the part of each page to print: those that have a notebook."""
    parts, caption = {contents["root"]: ""}, ""
    for part in contents["parts"]:
        caption = part.get("caption", caption)
        parts |= {entry["file"]: caption for entry in part["chapters"]}
    return {name: part for name, part in parts.items() if sources.notebook_path(name)}


def _print(page: Page, progress: Progress) -> bytes:
    """Print twice: the first copy tells on which page each link's target falls."""
    page.emulate_media(media="print")
    page.evaluate(_TYPESET)
    page.evaluate(_SHRINK_TO_FIT)
    progress("Printing", 1, 3)
    draft = PdfReader(io.BytesIO(page.pdf(**_LAYOUT)))
    numbers = {
        name.removeprefix("/"): (draft.get_destination_page_number(target) or 0) + 1
        for name, target in draft.named_destinations.items()
    }
    page.evaluate(_NUMBER_PAGES, numbers)
    progress("Printing", 2, 3)
    content = _with_bookmarks(page.pdf(**_LAYOUT), page.evaluate(_ENTRIES))
    progress("Printing", 3, 3)
    return content


def _with_bookmarks(content: bytes, entries: list[tuple[bool, str, int]]) -> bytes:
    """Add the contents as bookmarks. The browser's own repeat each heading that starts a page."""
    writer, chapter, result = PdfWriter(io.BytesIO(content), incremental=True), None, io.BytesIO()
    for is_chapter, title, number in entries:
        bookmark = writer.add_outline_item(
            title=title,
            page_number=number - 1,
            parent=None if is_chapter else chapter,
            is_open=False,
        )
        chapter = bookmark if is_chapter else chapter
    writer.write(result)
    return result.getvalue()
