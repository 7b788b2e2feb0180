"""The instructor's pictures and data files inside a notebook, which must work with no other file.

A picture is written into its cell's text, the one way that every editor shows. A linked file is
packed into a line of code that saves it beside the notebook.
"""

import base64
import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path
from urllib.parse import quote

from mahaedu.practice.material import File, files_in, relink

#: What stands for any picture in the text of a cell that has been read.
PICTURE_IN_TEXT = "picture"
#: Starts a folded cell. Jupyter shows such a cell's first line, and Colab what follows ``@title``.
TITLE = "# @title Run this cell to "

_SAVING_LINE = re.compile(r'^sheet\.save_file\("[^\n]*"\)$', re.MULTILINE)
_OUR_PICTURES = re.compile(r"<!-- The question's pictures: ([0-9a-f ]+) -->")


def names_of(texts: Sequence[str]) -> dict[File, str]:
    """The name under which each linked file is saved. ``texts`` start with the instructions.

    A name that two files would share takes each one's question number, as in ``data_2.csv``.
    """
    numbers: dict[File, int] = {}
    for number, text in enumerate(texts):
        for file in files_in(text):
            if not file.is_picture:
                numbers.setdefault(file, number)
    uses = Counter(file.name.casefold() for file in numbers)
    names = {}
    for file, number in numbers.items():
        name = Path(file.name)
        while uses[name.name.casefold()] > (name.name == file.name):
            name = name.with_stem(f"{name.stem}_{number}")
        uses[name.name.casefold()] += name.name != file.name
        names[file] = name.name
    return names


def text_cell(text: str, names: Mapping[File, str]) -> str:
    """A cell that holds its pictures, and lists them so that they are not taken for a student's."""
    codes = [_code(file.data_uri) for file in files_in(text) if file.is_picture]
    whole = relink(text, lambda file: file.data_uri if file.is_picture else quote(names[file]))
    return f"{whole}\n\n<!-- The question's pictures: {' '.join(codes)} -->" if codes else whole


def as_read(text: str, names: Mapping[File, str]) -> str:
    """What is left of a `text_cell` once a saved notebook has been read."""
    return relink(
        text, lambda file: PICTURE_IN_TEXT if file.is_picture else quote(names.get(file, file.name))
    )


def saving_cell(names: Mapping[File, str]) -> str:
    """The code that saves these files."""
    lines = (f'sheet.save_file("{quote(name)}", "{_packed(f)}")' for f, name in names.items())
    return "\n".join([f"{TITLE}put the data files beside the notebook.", *lines])


def without_ours(source: str, pictures: Iterable[str]) -> tuple[str, list[str]]:
    """A cell's source and pictures, less the packed files and the pictures that came with it."""
    ours = " ".join(_OUR_PICTURES.findall(source)).split()
    source = _SAVING_LINE.sub("sheet.save_file()", _OUR_PICTURES.sub("", source))
    return source, [picture for picture in pictures if not ours or _code(picture) not in ours]


def save(path: Path, packed: str) -> str:
    """Write a packed file, and say so. Another file of that name is renamed, and never lost."""
    content, note = zlib.decompress(base64.b64decode(packed)), ""
    if path.exists():
        if path.is_file() and path.read_bytes() == content:
            return f"{path} is beside the notebook."
        others = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
        other = path.rename(next(other for other in others if not other.exists()))
        note = f" A different file had that name, and is now {other}."
    path.write_bytes(content)
    return f"Saved {path} beside the notebook.{note}"


def _code(picture: str) -> str:
    return hashlib.sha256(picture.encode()).hexdigest()[:16]


@lru_cache(maxsize=64)
def _packed(file: File) -> str:
    return base64.b64encode(zlib.compress(file.content)).decode("ascii")
