"""Any file that has text in it, as a page of its own for a frame on the marking page."""

import codecs
from collections.abc import Iterator
from itertools import islice

from markupsafe import Markup

from mahaedu.course.answers.enclosures import as_url
from mahaedu.course.answers.notebook.saved_answers import is_notebook
from mahaedu.course.templating import render

from .notebooks import notebook_pieces
from .safe_html import from_html, from_markdown
from .word import word_pieces

MAX_TEXT_CHARACTERS = 200_000
MAX_PIECES = 5_000

_CUT = Markup('<p class="error">[The rest is too long to show. It is in the original.]</p>')


def document(content: bytes, suffix: str) -> str:
    """The page. It is empty for a kind of file that has no text, and a damaged file raises."""
    pieces = _pieces(content, suffix)
    shown = list(islice(pieces, MAX_PIECES))
    if next(pieces, None) is not None:
        shown.append(_CUT)
    return render("marking/files.document.html", pieces=shown) if shown else ""


def _pieces(content: bytes, suffix: str) -> Iterator[Markup]:
    if suffix == ".docx":
        yield from word_pieces(content)
    elif suffix == ".svg":
        # A browser runs no script in a picture, and fetches nothing for it.
        address = as_url(content).replace("application/octet-stream", "image/svg+xml", 1)
        yield Markup('<img src="{}" alt="A drawing">').format(address)
    elif is_notebook(text := _as_text(content)) or suffix == ".ipynb":
        yield from notebook_pieces(text)
    elif text and suffix in (".html", ".htm"):
        yield from_html(text)
    elif text:
        start, is_markdown = text[:MAX_TEXT_CHARACTERS], suffix in (".md", ".rmd", ".qmd")
        yield from_markdown(start) if is_markdown else Markup("<pre>{}</pre>").format(start)
        yield from [_CUT] * (start != text)


def _as_text(content: bytes) -> str:
    """The text of a file in any encoding that an editor is likely to use. Binary data has none."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content[:8_000]:
        return ""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")
