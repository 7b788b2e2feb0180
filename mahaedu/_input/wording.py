"""Phrases that many error messages share."""

import sys
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import wraps
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

_SPELT_OUT = {"⁻¹": "^-1", "√": "sqrt ", "≈": "~", "−": "-", "χ": "chi", "Γ": "Gamma"}


def listing(items: Iterable[object], *, most: int = 5) -> str:
    """A few items for a message.

    >>> listing(range(100), most=3)
    '0, 1, 2, ...'
    """
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def did_you_mean(typed: object, known: Iterable[object]) -> str:
    """A sentence, led by a space, that offers the nearest known name; empty if none is near.

    >>> did_you_mean(" Agee", ["age", "income"])
    " Did you mean 'age'?"
    >>> did_you_mean("height", ["age", "income"])
    ''
    """
    spellings = {str(name).strip().casefold(): name for name in known}
    near = get_close_matches(str(typed).strip().casefold(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]!r}?" if near else ""


def printable(describe: Callable[[T], str]) -> Callable[[T], str]:
    """Make a ``__repr__`` spell out the symbols that the output's encoding lacks.

    On Windows, output that goes to a file is cp1252, and ``print`` would fail on them.
    """

    @wraps(describe)
    def described(thing: T) -> str:
        text, encoding = describe(thing), getattr(sys.stdout, "encoding", None) or "utf-8"
        for symbol, spelling in _SPELT_OUT.items():
            if symbol.encode(encoding, "ignore").decode(encoding) != symbol:
                text = text.replace(symbol, spelling)
        return text.encode(encoding, "backslashreplace").decode(encoding)

    return described
