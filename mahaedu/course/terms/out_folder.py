"""The folder that `term` writes. It replaces and removes only files that it wrote itself."""

import hashlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path

from mahaedu.course import files
from mahaedu.course.record import RECORD

VERSION = 1
PAGES = "students"
#: Stands near the top of each of our pages.
SIGNATURE = '<meta name="mahaedu" content="term">'
# A table has no room for a signature, so this file has the hashes of those that we wrote.
_TABLES = ".term.json"


class OutFolder:
    """The folder at ``path``, once it is certain that writing these files there loses nothing."""

    def __init__(self, path: Path, pages: Collection[str], tables: Collection[str]) -> None:
        if (path / RECORD).exists():
            raise ValueError(
                f"{path} is an assignment's folder, with a report of its own. Give --out a new "
                "folder, such as term."
            )
        self.path, self._pages = path, {path / name for name in pages}
        self._hashes = _read_hashes(path / _TABLES)
        foreign = [name for name in tables if (path / name).exists() and name not in self._hashes]
        foreign += [name for name in pages if (path / name).exists() and not _is_ours(path / name)]
        if foreign:
            raise ValueError(
                f"{path} has files that `term` did not write, and would replace: "
                f"{files.some(foreign)}. Move them, or give --out another folder."
            )

    def write_tables(self, tables: Mapping[str, bytes]) -> list[str]:
        """Write the tables. Keep a copy of any that has been edited, and say so."""
        said = []
        for name, content in tables.items():
            path, known = self.path / name, self._hashes.get(name, [])
            present = path.read_bytes() if path.exists() else content
            if present != content and _hash(present) not in known:
                taken = {other.name.lower() for other in self.path.iterdir()}
                copy = files.unused_name(f"{path.stem}-edited", path.suffix, taken)
                files.write(self.path / copy, present)
                said.append(f"{name} had been edited. Your copy is kept as {copy}.")
            # With both hashes, a run that is stopped here leaves nothing that looks like an edit.
            self._hashes[name] = [_hash(present), _hash(content)]
            files.write(self.path / _TABLES, json.dumps({"version": VERSION, **self._hashes}))
            files.write(path, content)
        return said

    def remove_old_pages(self) -> None:
        """Remove the pages of students who no longer get one, so that none is sent by mistake."""
        for path in (self.path / PAGES).glob("*.html"):
            if path not in self._pages and _is_ours(path):
                path.unlink()


def _read_hashes(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("version") == VERSION:
            return {name: list(hashes) for name, hashes in stored.items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is damaged. Give --out a new folder.") from None
    raise ValueError(f"{path} was written by a later mahaedu. Upgrade, or give --out a new folder.")


def _is_ours(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return SIGNATURE.encode() in file.read(32_000)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
