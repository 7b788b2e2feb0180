"""Read the pictures and data files that an instructor's Markdown names. See `practice.material`."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mahaedu._tools.content import EXERCISES
from mahaedu.practice.markup import escape, parsed, targets_replaced
from mahaedu.practice.material import ADDRESS, File
from mahaedu.practice.parts import Part
from mahaedu.practice.question import Question

MAX_FILE_BYTES = 2_000_000

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]+:|//|#|$", re.IGNORECASE)
_HTML_TAG = re.compile(r"<(?:img\b[^>]*\bsrc|a\b[^>]*\bhref)\s*=[^>]*>", re.IGNORECASE)
_UNREAD = re.compile(r"!?\[[^\]]*\]\(([^()]*\.[A-Za-z]{2,5})\)")
_SIGNATURES = {
    ".png": re.compile(rb"\x89PNG"),
    ".jpg": re.compile(rb"\xff\xd8\xff"),
    ".gif": re.compile(rb"GIF8[79]a"),
    ".svg": re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=<).{0,4000}?<svg\b", re.DOTALL),
}


def picture(figure: Any, description: str) -> str:
    """Markdown that shows a matplotlib figure. ``description`` is for those who cannot see it.

    >>> from matplotlib.figure import Figure
    >>> figure = Figure(figsize=(3, 2))
    >>> _ = figure.subplots().plot([1, 3, 2])
    >>> picture(figure, "A line that rises and falls")[:43]
    '![A line that rises and falls](mahaedu-file'
    """
    figure = getattr(figure, "figure", figure)
    if not hasattr(figure, "savefig"):
        raise ValueError(
            f"picture() takes a matplotlib figure, not {figure!r:.40}. To show a file, write "
            "![A description](name.png) in the text."
        )
    content = io.BytesIO()
    figure.savefig(content, format="png", bbox_inches="tight", metadata={"Software": None})
    _check_size("The figure", content.tell())
    return f"![{escape(description)}]({File.picture('.png', content.getvalue()).address})"


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Run an instructor's code with its paths starting from ``folder``, and close its figures.

    A notebook would show a figure that was left open, even one that belongs to the solution.
    """
    if folder == EXERCISES:  # The book's exercises read no files, and other threads may.
        yield
        return
    before = _open_figures()
    try:
        with chdir(folder):
            yield
    finally:
        for number in _open_figures() - before:
            sys.modules["matplotlib.pyplot"].close(number)


def attached(text: str, folder: Path) -> str:
    """The Markdown with an address in place of each local path. Paths start from ``folder``."""
    if not re.search(r"\]\(|\]:|<(?:img|a)\b", text, re.IGNORECASE):
        return text
    files = {target: _read(target, folder, shown) for target, shown in _local(text, folder)}
    text = targets_replaced(text, {target: file.address for target, file in files.items()})
    for target, _ in _local(text, folder):
        raise ValueError(f"The link to {unquote(target)} cannot be read. Give it a simpler name.")
    return text


def with_material(question: Question, folder: Path) -> Question:
    """The question with every one of its texts `attached`."""

    def whole(part: Part) -> Part:
        return replace(
            part,
            prompt=attached(part.prompt, folder),
            options=[attached(option, folder) for option in part.options],
            mistakes=[replace(m, message=attached(m.message, folder)) for m in part.mistakes],
        )

    return replace(
        question,
        prompt=attached(question.prompt, folder),
        parts={letter: whole(part) for letter, part in question.parts.items()},
        hints=[attached(hint, folder) for hint in question.hints],
        working=attached(question.working, folder),
    )


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _local(text: str, folder: Path) -> Iterator[tuple[str, bool]]:
    """Each path in the text, and whether it is that of a picture to show."""
    found: dict[str, bool] = {}
    for token in parsed(text):
        if token.type == "text":
            _check_plain(token.content)
        target = str(token.attrs.get("src", token.attrs.get("href", "")))
        if _ELSEWHERE.match(target) or ADDRESS.fullmatch(target):
            continue
        # A page that is not among the instructor's files may be one of the site's.
        is_page = token.type != "image" and re.search(r"(\.html?|/)([#?].*)?$", target)
        if not is_page or (folder / unquote(target)).is_file():
            found[target] = found.get(target, False) or token.type == "image"
    yield from found.items()


def _check_plain(text: str) -> None:
    """Refuse what was meant as a link or a picture, but would be shown as it was typed."""
    if tag := _HTML_TAG.search(text):
        raise ValueError(
            f"HTML such as {tag[0]:.80} is shown as text. Write ![A description](name.png) for a "
            "picture, and [some words](name.csv) for a link."
        )
    if (link := _UNREAD.search(text)) and " " in link[1]:
        raise ValueError(f"The path {link[1]} has a space in it, so write it as (<{link[1]}>).")


def _read(target: str, folder: Path, is_shown: bool) -> File:
    name = unquote(target)
    path = folder / name.replace("\\", "/")
    if not path.is_file():
        raise ValueError(
            f"There is no file {name}. Its path starts from {folder}. A web address must start "
            "with https://."
        )
    _check_size(name, path.stat().st_size)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ValueError(f"{name} cannot be read: {error.strerror}.") from None
    if not is_shown:
        return File.of(path.name, content)
    for suffix, signature in _SIGNATURES.items():
        if signature.match(content):
            return File.picture(suffix, content)
    raise ValueError(
        f"{name} is not a PNG, JPEG, GIF or SVG picture. Save it as one of those, or leave out "
        "the ! to link to it."
    )


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(
            f"{name} has {size:,} bytes, and a picture or a linked file may have "
            f"{MAX_FILE_BYTES:,}. Make it smaller, or put it on the web and link to it there."
        )
