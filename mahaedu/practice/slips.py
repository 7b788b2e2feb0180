"""The mistakes that people make with a Mahalanobis distance, ready for any exercise."""

import math
from typing import Any

import numpy as np

from .parts import Mistake


def squared_distance(covariance: Any, difference: Any) -> list[Mistake]:
    """The usual wrong values of $D^2$ for this covariance and difference.

    >>> {slip.name: round(slip.answer, 3) for slip in squared_distance([[4, 2], [2, 4]], [2, 1])}
    {'took-root': 1.0, 'no-inverse': 28.0, 'euclidean': 5.0, 'correlation-ignored': 1.25,
     'cross-terms-doubled': 0.333, 'cross-term-once': 1.333, 'cross-term-sign': 2.333,
     'no-determinant': 12.0}
    """
    right, wrong = _values(covariance, difference)
    message = "That is $D$. The question asks for $D^2$, so do not take the square root."
    return [Mistake("took-root", math.sqrt(right), message), *wrong]


def distance(covariance: Any, difference: Any) -> list[Mistake]:
    """The usual wrong values of $D$ for this covariance and difference."""
    right, wrong = _values(covariance, difference)
    roots = [Mistake(m.name, math.sqrt(m.answer), m.message) for m in wrong if m.answer >= 0]
    return [Mistake("forgot-root", right, "That is $D^2$. Take its square root."), *roots]


def _values(covariance: Any, difference: Any) -> tuple[float, list[Mistake]]:
    S, d = np.array(covariance, dtype=float), np.array(difference, dtype=float).ravel()
    terms = np.outer(d, d) * np.linalg.inv(S)
    squares, cross = np.trace(terms), terms.sum() - np.trace(terms)
    wrong = [
        (
            "no-inverse",
            d @ S @ d,
            "You used $S$ where the formula has $S^{-1}$. A large variance should make a gap "
            "count for less, not for more.",
        ),
        ("euclidean", d @ d, "That is the Euclidean value, which takes no account of $S$."),
    ]
    if np.count_nonzero(S) == len(S):
        message = "You divided each squared gap by the SD. A squared gap goes with the variance."
        wrong.append(("sd-for-variance", d**2 @ np.diag(S) ** -0.5, message))
    else:
        wrong += [
            (
                "correlation-ignored",
                d**2 @ (1 / np.diag(S)),
                "You divided each squared gap by its variance, which ignores the correlation. "
                "Invert the whole of $S$.",
            ),
            (
                "cross-terms-doubled",
                squares + 2 * cross,
                "You doubled the cross terms. The factor 2 stands for the two equal cross terms "
                "together, so do not apply it to each of them.",
            ),
            (
                "cross-term-once",
                squares + cross / 2,
                "You counted the cross term once. It appears twice, once on each side of the "
                "diagonal of $S^{-1}$.",
            ),
            (
                "cross-term-sign",
                squares - cross,
                "The cross terms have the wrong sign. Check the signs in $d$, and off the "
                "diagonal of $S^{-1}$.",
            ),
        ]
    undivided = terms.sum() * np.linalg.det(S)
    others = [terms.sum(), math.sqrt(terms.sum()), *(value for _, value, _ in wrong)]
    if not np.isclose(others, undivided, rtol=0.05).any():
        message = "You left out the factor $1/\\det S$ of the inverse. Divide by the determinant."
        wrong.append(("no-determinant", undivided, message))
    mistakes = [Mistake(name, round(float(value), 12), message) for name, value, message in wrong]
    return float(terms.sum()), mistakes
