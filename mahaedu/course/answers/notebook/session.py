"""What the running notebook knows: the cells that were run, and the names that they defined."""

import dis
import inspect
import linecache
import re
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType

from mahaedu.course.answers.results import fingerprint


def history() -> list[str]:
    """The cells that have been run, the one now running last. There are none outside IPython."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return list(shell.history_manager.input_hist_raw) if shell else []


def names() -> dict[str, object]:
    """The notebook's variables."""
    return vars(sys.modules["__main__"])


def defining_cells(function: object) -> list[str] | None:
    """Fingerprints of the cells that define a function, and the helpers and values that it names.

    There are none for a library's function. The result is None if a cell cannot be found.
    """
    newest_first = history()[::-1]
    cells: dict[str, None] = {}
    waiting, seen = [function], set[FunctionType]()
    while waiting:
        current = inspect.unwrap(waiting.pop())  # type: ignore[arg-type]
        if not isinstance(current, FunctionType) or current.__module__ != "__main__":
            continue
        if current in seen:
            continue
        seen.add(current)
        cell = _cell_with(current, newest_first)
        if cell is None:
            return None
        cells[cell] = None
        for name in _global_names(current.__code__):
            value = current.__globals__.get(name)
            if isinstance(value, FunctionType):
                waiting.append(value)
            elif value is not None:
                assigned = re.compile(rf"^{name} *=", re.MULTILINE)
                cells |= dict.fromkeys([*filter(assigned.search, newest_first)][:1])
    return [fingerprint(cell) for cell in cells]


def _cell_with(function: FunctionType, cells: list[str]) -> str | None:
    """The cell from which Python compiled a function. IPython keeps each one's text as a file's."""
    compiled = fingerprint("".join(linecache.getlines(function.__code__.co_filename)))
    as_python = sys.modules["IPython"].get_ipython().transform_cell if cells else str
    name = function.__code__.co_name.strip("<>")
    return next((c for c in cells if name in c and fingerprint(as_python(c)) == compiled), None)


def _global_names(code: CodeType) -> Iterator[str]:
    """The notebook's variables that some code reads, with those of the functions inside it."""
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
