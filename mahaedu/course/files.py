"""Write the course's files so that an interruption leaves the old file or the new, never half."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mahaedu._tools.zips import zipped as zipped

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?%?")
# Windows takes these for devices, whatever follows the dot.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace a file in one step. A private file is readable by its owner alone."""
    _make_folder(path.parent)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.touch(mode=0o600 if private else 0o666)
        partial.write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        # Windows locks a file that a spreadsheet has open.
        remedy = (
            "Close it if it is open" if isinstance(error, PermissionError) else "Put that right"
        )
        raise type(error)(
            f"{path} cannot be written: {error.strerror or 'access is denied'}. {remedy}, and run "
            "this again. Any earlier version of the file is unharmed."
        ) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a course folder. The system frees the lock if this run is stopped."""
    from filelock import FileLock, Timeout

    _make_folder(folder)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(
            f"Another mahaedu command is working in {folder}. Wait for it, and run this again."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _make_folder(folder: Path) -> None:
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give a folder.")
    folder.mkdir(parents=True, exist_ok=True)


def file_name(text: str) -> str:
    """The words of a title or an id, as part of a file's name on any system.

    >>> file_name("../Week 1: D²?")
    'Week-1-D2'
    >>> file_name("aux")
    'aux_'
    """
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text)))[:50]
    return f"{name}_" if _RESERVED.fullmatch(name) else name


def unused_name(stem: str, suffix: str, taken: set[str]) -> str:
    """A name that is not yet taken, in any case of letters. It is added to ``taken``."""
    while f"{stem}{suffix}".lower() in taken:
        stem += "+"
    taken.add(f"{stem}{suffix}".lower())
    return f"{stem}{suffix}"


def csv_text(rows: Iterable[Sequence[str]], *, separator: str = ",") -> str:
    """Rows as CSV in which a spreadsheet finds no formula.

    >>> csv_text([["=1+1", "-2.5", "a,b"]])
    '\\'=1+1,-2.5,"a,b"\\r\\n'
    """
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([_as_text(c) for c in row] for row in rows)
    return text.getvalue()


def csv_file(rows: Iterable[Sequence[str]], *, separator: str = ",") -> bytes:
    """Rows as a file, with the byte-order mark by which Excel recognises UTF-8."""
    return csv_text(rows, separator=separator).encode("utf-8-sig", errors="replace")


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `csv_text` puts before a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _as_text(cell: str) -> str:
    is_formula = cell.startswith(_FORMULA_STARTS) and cell != "-" and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def some(ids: Sequence[str]) -> str:
    """The first few of a list that may be as long as the class.

    >>> some(["a", "b"]), some(list("abcdefg"))
    ('a, b', 'a, b, c, d, e and 2 more')
    """
    return ", ".join(ids[:5]) + (f" and {len(ids) - 5} more" if ids[5:] else "")


def points_text(points: float | None) -> str:
    """Points to two decimals, and nothing at all for no score.

    >>> [points_text(points) for points in (10.0, 2 / 3, 0, None)]
    ['10', '0.67', '0', '']
    """
    return "" if points is None else f"{points:.2f}".rstrip("0").rstrip(".")
