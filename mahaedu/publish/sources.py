"""The book's sources: its pages, a fingerprint of what they depend on, and the cache folder."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from mahaedu.cache import cache_folder as cache_folder
from mahaedu.content import EXERCISES

LIBRARY = Path(__file__).resolve().parents[1]
NOTEBOOKS = "notebooks"
# Loaded by parts, MathJax is smaller and has no menu, whose speech options name a CDN.
MATHJAX: dict[str, Any] = {
    "loader": {"load": ["input/tex", "output/chtml", "a11y/assistive-mml"]},
    "chtml": {"matchFontHeight": False},
    "options": {"processHtmlClass": "math"},
}


class BuildError(ValueError):
    """The book could not be built. The message says which page, and why."""


def plain(text: str) -> str:
    """Remove a terminal's colour codes."""
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def read_contents(book: Path, only: Sequence[str] = ()) -> dict[str, Any]:
    """Read the table of contents, keeping the pages whose names contain a word of `only`."""
    contents = yaml.safe_load((book / "_toc.yml").read_text(encoding="utf-8"))
    names = page_names(contents)
    written = [name for name in names if (book / f"{name}.md").is_file()]
    if not only:
        if missing := [f"{name}.md" for name in names if name not in written]:
            raise BuildError(f"_toc.yml lists pages that are not in {book}: {', '.join(missing)}.")
        return contents
    for word in only:
        if not any(word in name for name in written):
            raise BuildError(f"No page has {word!r} in its name. Choose from {', '.join(written)}.")
    wanted = [*only, "bibliography"]  # citations need it
    kept = {name for name in written if any(word in name for word in wanted)}
    for part in contents["parts"]:
        part["chapters"] = [entry for entry in part["chapters"] if entry["file"] in kept]
    contents["parts"] = [part for part in contents["parts"] if part["chapters"]]
    if contents["root"] not in kept:
        contents["root"] = "preview"
    return contents


def page_names(contents: dict[str, Any]) -> list[str]:
    """List the pages in reading order, as paths without a suffix."""
    entries = (entry for part in contents["parts"] for entry in part["chapters"])
    return [contents["root"], *(entry["file"] for entry in entries)]


def files_under(folder: Path) -> list[Path]:
    """List a folder's source files, without what Python, Jupyter and editors leave there."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SOURCE]
        found += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(found)


_NOT_SOURCE = {"__pycache__", "_build", "_book", "_exercises"}


def fingerprint(parts: Iterable[str | Path]) -> str:
    """Hash some strings, and the names and contents of some files."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.name.encode() + part.read_bytes() if isinstance(part, Path) else part.encode()
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()


def library_fingerprint() -> str:
    """Hash all that a page's outputs depend on besides the page: code, bank and packages."""
    # A distribution's folder name holds its version, and is far quicker to read than its metadata.
    packages = Path(str(metadata.distribution("numpy").locate_file(""))).glob("*.dist-info")
    versions = sorted(folder.name for folder in packages)
    return fingerprint([sys.version, *versions, *files_under(LIBRARY), *files_under(EXERCISES)])


def notebook_path(page: str) -> str | None:
    """Say where in the site a page's notebook is. The manual and the progress page have none."""
    return None if page.startswith(("manual/", "progress")) else f"{NOTEBOOKS}/{page}.ipynb"
