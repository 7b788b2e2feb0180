"""Random numbers that are the same on every platform, Python and NumPy."""

import math
import random
from collections.abc import Callable, Iterable
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
Size = int | tuple[int, ...] | None


class Redraw(Exception):
    """These numbers make a poor question, so the exercise starts again with the next ones."""


class Draw:
    """The source of an exercise's numbers.

    Everything is built on ``random.Random.random``, the one stream that Python promises never to
    change. A method given a ``size`` returns a NumPy array of that shape.

    Attributes
    ----------
    default
        True for seed 0, the variant that the book shows first, in case it should have set numbers.

    Examples
    --------
    >>> draw = Draw("example")
    >>> draw.integer(1, 6) in range(1, 7)
    True
    >>> draw.normal(size=(5, 2)).shape
    (5, 2)
    """

    def __init__(self, seed: int | str, *, default: bool = False) -> None:
        self.default = default
        self._unit = random.Random(str(seed)).random

    def integer(self, low: int, high: int, *, size: Size = None) -> Any:
        """A whole number from ``low`` to ``high``, both included."""
        if high < low:
            raise ValueError(f"There is no whole number from {low} to {high}: put the lower first.")
        return _fill(lambda: low + int(self._unit() * (high - low + 1)), size)

    def nonzero(self, limit: int, *, size: Size = None) -> Any:
        """A whole number from ``-limit`` to ``limit``, other than 0."""
        return _fill(lambda: self.choice([-1, 1]) * self.integer(1, limit), size)

    def uniform(self, low: float, high: float, *, size: Size = None, digits: int = 2) -> Any:
        """A number between ``low`` and ``high``, rounded to ``digits`` decimal places."""
        return _fill(lambda: round(low + self._unit() * (high - low), digits), size)

    def normal(self, mean: float = 0, sd: float = 1, *, size: Size = None, digits: int = 2) -> Any:
        """A normal number, rounded to ``digits`` decimal places."""
        quantile = NormalDist(mean, sd).inv_cdf
        return _fill(lambda: round(quantile(self._unit() or 0.5), digits), size)

    def choice(self, options: Iterable[T]) -> T:
        """One of the options."""
        pool = list(options)
        return pool[self.integer(0, len(pool) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """The items in a random order."""
        return sorted(items, key=lambda _: self._unit())

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """``count`` of the items, without replacement."""
        pool = self.shuffled(items)
        if count > len(pool):
            raise ValueError(f"Cannot take {count} of {len(pool)} items: offer more items.")
        return pool[:count]

    def covariance(self, columns: int = 2) -> list[list[int]]:
        """A positive definite matrix of small whole numbers. Adjacent columns are correlated."""
        while True:
            root = np.tril(self.nonzero(2, size=(columns, columns)))
            matrix = root @ root.T + np.diag(self.integer(1, 3, size=columns))
            if np.diag(matrix, 1).all():
                return matrix.tolist()

    def require(self, condition: object) -> None:
        """Start the exercise again with new numbers unless the condition holds."""
        if not condition:
            raise Redraw


def _fill(one: Callable[[], float], size: Size) -> Any:
    if size is None:
        return one()
    shape = (size,) if isinstance(size, int) else size
    return np.array([one() for _ in range(math.prod(shape))]).reshape(shape)
