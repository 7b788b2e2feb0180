"""The ``{eval}`` role: expressions in the prose, and their values as Markdown.

`report` runs inside the page's kernel; the rest runs in the build.
"""

import re
from collections.abc import Iterator
from typing import Any

MIME = "application/vnd.mahaedu.values+json"
_ROLE = re.compile(r"(?<!`)\{eval\}(`+)(.+?)\1(?!`)", re.DOTALL)
_BLOCK = re.compile(r"(\d+[.)]|[-+]|#+)(\s|$)|>")


def expressions(text: str) -> list[str]:
    """List the expressions in some prose, in order."""
    return [match[2].replace("\n", " ").strip() for match in _ROLE.finditer(text)]


def fill(text: str, values: Iterator[str]) -> str:
    """Replace each role by the next value. One that starts a line must not start a list."""

    def replace(role: re.Match[str]) -> str:
        value, before = next(values), text[: role.start()].rpartition("\n")[2]
        if value and not before.strip(" >-*") and _BLOCK.match(value + text[role.end() :]):
            return f"&#{ord(value[0])};{value[1:]}"
        return value

    return _ROLE.sub(replace, text)


def as_markdown(value: Any) -> str:
    r"""Write a value for the prose: a SymPy value as mathematics, any other as plain text.

    >>> print(as_markdown("-$8,498"))
    −\$8,498
    """
    if latex := getattr(value, "_repr_latex_", lambda: None)():
        return latex.replace(r"\displaystyle ", "")
    text = re.sub(r"(?<![\w.])-(?=\$?\d)", "−", str(value))
    return re.sub(r"([\\`*_$<\[|])", r"\\\1", text)


def report(*values: Any) -> None:
    """Send values from the kernel to the build."""
    from IPython.display import display

    display({MIME: [as_markdown(value) for value in values]}, raw=True)
