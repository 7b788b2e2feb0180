"""What one run of ``grade`` leaves for the next, besides the marks."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mahaedu.course import files

VERSION = 1
MEMORY = ".grading.json"


@dataclass
class Memory:
    """The content of the file :data:`MEMORY`.

    Attributes
    ----------
    ties : dict
        What each row that was typed by hand was tied to. The row itself says so too, but a
        spreadsheet that had the file open would save it again without.
    audit : dict
        Why ``--rerun`` held each function. It stays held in runs without that option.
    marks_files : list of str
        The names of the marks files that were read.
    """

    ties: dict[str, str] = field(default_factory=dict)
    audit: dict[str, str] = field(default_factory=dict)
    marks_files: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """What the last run left in a course folder, if there was one."""
        path = folder / MEMORY
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("version") == VERSION:
                return cls(**stored)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"{path} is damaged. Restore it, or else delete it.") from None
        raise ValueError(f"{path} was written by a later mahaedu. Upgrade to read it.")

    def save(self, folder: Path) -> None:
        """Leave it for the next run."""
        files.write(folder / MEMORY, json.dumps({"version": VERSION, **vars(self)}))
