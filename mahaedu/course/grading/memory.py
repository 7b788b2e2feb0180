"""What one run of ``grade`` leaves for the next, besides the marks."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mahaedu.course import files, upgrading

VERSION = 3
MEMORY = ".grading.json"


@dataclass
class Memory:
    """The content of the file :data:`MEMORY`.

    Attributes
    ----------
    bases : dict
        The basis that each row typed by hand was given. The row itself says so too, but a
        spreadsheet that had the file open would save it again without.
    marks_files : list of str
        The names of the marks files that were read.
    marks : dict
        The rows of each marker's file, so that none is lost when the file is replaced.
    totals : dict
        For each total that was set by hand, what the questions added up to at the time.
    audit : dict
        For each function that was run again, why it failed the audit, or nothing if it passed.
    suspects : list of str
        Each student's question whose last audited function failed.
    tickets : dict
        The number of each answer on the marking page, which decides whose share it is in.
    exported : dict
        By id, the scores that have been written to an import file.
    late : list of str
        The keys of the students whom the course system's export last called late.
    """

    bases: dict[str, str] = field(default_factory=dict)
    marks_files: list[str] = field(default_factory=list)
    marks: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    totals: dict[str, str] = field(default_factory=dict)
    audit: dict[str, str] = field(default_factory=dict)
    suspects: list[str] = field(default_factory=list)
    tickets: dict[str, dict[str, int]] = field(default_factory=dict)
    exported: dict[str, list[str]] = field(default_factory=dict)
    late: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """What the last run left in a course folder, if there was one."""
        path = folder / MEMORY
        if not path.exists():
            return cls()
        try:
            stored = upgrading.memory(json.loads(path.read_bytes()), folder)
            if stored.pop("version") == VERSION:
                return cls(**stored)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(
                f"{path} is damaged. Restore it from your backup, or else delete it: the marks in "
                "your marks files will still count."
            ) from None
        raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")

    def save(self, folder: Path) -> None:
        """Leave it for the next run."""
        files.write(folder / MEMORY, json.dumps({"version": VERSION, **vars(self)}))
