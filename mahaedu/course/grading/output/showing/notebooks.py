"""A notebook as it was saved: its text, its code, and what the code showed."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from mahaedu.course.answers.submission import PICTURE

from .safe_html import from_html, from_markdown

MAX_OUTPUT_CHARACTERS = 20_000

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?!\n)", re.MULTILINE)  # as by a progress bar
_NOTE = Markup('<p class="soft">[{}]</p>')


def notebook_pieces(text: str) -> Iterator[Markup]:
    """Each cell and each output, in order."""
    cells = json.loads(text)["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    if code and not any(cell.get("outputs") for cell in code):
        yield _NOTE.format("This notebook was saved with no output, and is not run here.")
    for cell in cells:
        source = "".join(cell.get("source", ""))
        if cell["cell_type"] == "markdown":
            attached = (cell.get("attachments") or {}).items()
            yield from_markdown(source, {f"attachment:{n}": _picture(data) for n, data in attached})
        elif source.strip():
            yield Markup('<pre class="code">{}</pre>').format(source)
        for output in cell.get("outputs") or ():
            yield Markup('<div class="output">{}</div>').format(_output(output))


def _output(output: dict[str, Any]) -> Markup:
    """The richest form of an output that can be shown without a script."""
    if "ename" in output:
        return _printed(f"{output['ename']}: {output.get('evalue', '')}", "error")
    if "data" not in output:
        return _printed("".join(output.get("text", "")))
    data = output["data"]
    if picture := _picture(data):
        return Markup('<img src="{}" alt="A figure">').format(picture)
    for kind in ("text/html", "text/markdown", "text/latex"):
        convert = from_html if kind == "text/html" else from_markdown
        shown = convert("".join(data.get(kind, "")))
        if shown.striptags() or "<img" in shown:
            return shown
    printed = _printed("".join(data["text/plain"])) if "text/plain" in data else Markup()
    if data.keys() <= {"text/plain"}:
        return printed
    return printed + _NOTE.format("This output needs a script, so it is not shown in full.")


def _picture(data: dict[str, Any]) -> str:
    """The data URL of the picture among an output's forms, if there is one."""
    kind = next((kind for kind in _PICTURES if kind in data), "")
    content = "".join(data.get(kind, ""))
    if content.lstrip().startswith("<"):
        content = base64.b64encode(content.encode(errors="replace")).decode()
    address = f"data:{kind};base64,{''.join(content.split())}"
    return address if PICTURE.fullmatch(address) else ""


def _printed(text: str, kind: str = "printed") -> Markup:
    """A long output keeps its start and its end, where the result usually is."""
    text = _OVERWRITTEN.sub("", _COLOURS.sub("", text))
    if (extra := len(text) - MAX_OUTPUT_CHARACTERS) > 0:
        half = MAX_OUTPUT_CHARACTERS // 2
        text = f"{text[:half]}\n[{extra:,} characters are left out here.]\n{text[-half:]}"
    return Markup('<pre class="{}">{}</pre>').format(kind, text)
