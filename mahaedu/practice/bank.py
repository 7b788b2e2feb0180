"""The book's exercises, and an instructor's own."""

import ast
import runpy
import warnings
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from mahaedu._input.backslashes import lost_command
from mahaedu._input.wording import did_you_mean
from mahaedu._tools.content import EXERCISES

from .authoring.attaching import working_in
from .authoring.definition import Exercise, locate
from .question import Question

if TYPE_CHECKING:
    import pandas as pd

File = str | PathLike[str]


def load(*files: File) -> dict[str, Exercise]:
    """The book's exercises by id, with the chapters' first, then those defined in these files.

    A file is run as Python, so load only files that you trust.
    """
    found: dict[str, Exercise] = {}
    for path in [*_book_files(), *dict.fromkeys(Path(file).resolve() for file in files)]:
        for item in defined_in(path):
            if found.setdefault(item.id, item) is not item:
                raise ValueError(
                    f"The exercise id {item.id!r} is used in {found[item.id].file.name} and again "
                    f"in {path.name}. Rename one."
                )
    return found


def exercise(id: str, *, seed: int | str = 0, file: File | None = None) -> Question:
    """Draw a question. It shows itself in a notebook.

    Parameters
    ----------
    id
        One of the ids in `catalog`.
    seed
        Another seed gives other numbers. The same seed gives the same ones everywhere.
    file
        A Python file with exercises of your own.

    Examples
    --------
    >>> question = exercise("rank-two-controls", seed=7)
    >>> question.check("-1").correct
    False
    """
    if file is None:
        # Run only the files that mention the id, so that one question does not load the bank.
        for path in _book_files():
            if f'"{id}"' in path.read_text(encoding="utf-8"):
                for item in defined_in(path):
                    if item.id == id:
                        return item.draw(seed)
    known = load(file) if file else load()
    if id not in known:
        guess = did_you_mean(id, known)
        raise ValueError(f"There is no exercise {id!r}.{guess} mahaedu.catalog() lists them all.")
    return known[id].draw(seed)


def catalog(*files: File) -> "pd.DataFrame":
    """The chapter, kind and title of every exercise, indexed by id, with those in these files.

    The chapter is missing where another page, such as an appendix, treats the exercise.
    An exercise that cannot be drawn has the kind ``broken``; `exercise` then gives the reason.

    Examples
    --------
    >>> catalog().loc["rank-two-controls"].tolist()[1:]
    ['number', 'Rank two controls']
    """
    import pandas as pd

    rows = [(item.id, item.chapter, _kind(item), item.title) for item in load(*files).values()]
    frame = pd.DataFrame(rows, columns=["id", "chapter", "kind", "title"])
    return frame.astype({"chapter": "Int64"}).set_index("id")


@cache
def book_ids() -> frozenset[str]:
    """The ids of the book's own exercises."""
    return frozenset(load())


def _kind(item: Exercise) -> str:
    try:
        return item.draw().kind
    except ValueError:
        return "broken"


def _book_files() -> list[Path]:
    files = EXERCISES.glob("[!_]*.py")
    return sorted(files, key=lambda path: (not path.name.startswith("ch"), path.name))


def defined_in(path: Path) -> list[Exercise]:
    """The exercises in one file."""
    if not path.is_file():
        raise ValueError(f"There is no exercise file at {path}. Check the path.")
    # An instructor's file is run every time, because the data that it reads may have changed.
    run = _run_once if path.resolve().parent == EXERCISES else _run
    return run(path.resolve(), path.read_bytes())


@lru_cache(maxsize=128)
def _run_once(path: Path, content: bytes) -> list[Exercise]:
    """The content is part of the cache's key, so that a file is run again once it is edited."""
    return _run(path, content)


def _run(path: Path, content: bytes) -> list[Exercise]:
    if lost := lost_command(content.decode(errors="replace"), _strings):
        raise ValueError(
            f"{path.name}, line {lost[0]}: in plain quotes, {lost[1]} loses its backslash. Put an "
            f'r before the quotes, as in r"{lost[1]}" or rf"{lost[1]}".'
        )
    try:
        with working_in(path.parent):
            names = runpy.run_path(str(path), run_name=f"mahaedu_exercises_{path.stem}")
    except Exception as error:
        raise ValueError(locate(error, path)) from error
    found = list(dict.fromkeys(item for item in names.values() if isinstance(item, Exercise)))
    if not found:
        raise ValueError(f"{path.name} defines no exercise. Put @define(id, title) above each.")
    return found


def _strings(source: str) -> list[str]:
    """The strings in Python source. Its errors and warnings are left for when it is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(source.removeprefix("\ufeff")))
    except (SyntaxError, ValueError):
        return []
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
