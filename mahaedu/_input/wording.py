"""Phrases that many error messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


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
