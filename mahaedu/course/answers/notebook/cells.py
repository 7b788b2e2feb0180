"""A notebook's cells as plain text and pictures, whichever editor saved them."""

import json
import re
from typing import NamedTuple

from mahaedu.course.answers.submission import PICTURE

from . import enclosed

MAX_CELLS = 5_000
MAX_SOURCE_CHARACTERS = 2_000_000


class Cell(NamedTuple):
    """One cell, with what it ``printed`` and whether it ``raised`` an error.

    ``turn`` says when it was last run. It is 0 if that is not known. ``shown`` is all of its
    output that is text: what it printed, the value of its last line, and an error's name.
    """

    is_code: bool
    source: str
    printed: str
    raised: bool
    pictures: tuple[str, ...]
    turn: int
    shown: str


def read_cells(text: str) -> list[Cell]:
    """The cells of a file. The error's message completes "It cannot be read, as ..."."""
    try:
        cells = [_cell(**cell) for cell in json.loads(text)["cells"][: MAX_CELLS + 1]]
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise ValueError("it is damaged, or is not a notebook") from None
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_SOURCE_CHARACTERS:
        raise ValueError("it has too many cells or too much text")
    return cells


_Bundle = dict[str, list[str]]


def _cell(
    cell_type: str,
    source: list[str] | str = "",
    outputs: list[dict[str, _Bundle]] | None = None,
    attachments: dict[str, _Bundle] | None = None,
    execution_count: object = None,
    **_: object,
) -> Cell:
    text, outputs = "".join(source).encode(errors="replace").decode(), outputs or []
    printed = "".join("".join(output.get("text", "")) for output in outputs)
    # Jupyter attaches a pasted picture to its cell, and Colab writes it into the text.
    bundles = [*(attachments or {}).values(), *(output.get("data", {}) for output in outputs)]
    pictures = [
        "data:{};base64,{}".format(kind, re.sub(r"\s", "", "".join(content)))
        for bundle in bundles
        for kind, content in bundle.items()
        if kind.startswith("image/")
    ]
    pictures = [*PICTURE.findall(text), *filter(PICTURE.fullmatch, pictures)]
    text, pictures = enclosed.without_ours(text.replace("\r\n", "\n"), pictures)
    raised = any("ename" in output for output in outputs)
    text = PICTURE.sub(enclosed.PICTURE_IN_TEXT, text)
    turn = execution_count if isinstance(execution_count, int) else 0
    values = ("".join(output.get("data", {}).get("text/plain", "")) for output in outputs)
    errors = (str(output.get("ename", "")) for output in outputs)
    shown = "\n".join(filter(None, [printed, *values, *errors]))
    return Cell(cell_type == "code", text, printed, raised, tuple(pictures), turn, shown)
