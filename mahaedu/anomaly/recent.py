"""The adaptive cutoff of a stream, from the scores that it has already given.

Each was measured before its row entered the window, so it is a held-out score. The scores also
carry the effect of any dependence between neighbouring rows, which the normal law leaves out.
"""

from collections import deque

import numpy as np

from .adaptive import FEWEST_SCORES, agrees_with, empirical_law, has_rare_values, without_outliers
from .laws import Floats, Law, Tabulated

#: How many of the latest scores are remembered: enough to count 20 beyond a cutoff for 0.1%.
REMEMBERED = 20_000
#: The law is chosen again when this share of those scores is new, but no oftener than each 25 rows.
RENEWAL, FEWEST_BETWEEN = 0.05, 25


class RecentScores:
    """The latest scores, and their own ``law``, which is None while they follow the normal one.

    Scores beyond a gap are taken for faults, and left out.
    """

    def __init__(self) -> None:
        self.law: Tabulated | None = None
        self.due = FEWEST_SCORES  # rows to come before the law is chosen again
        self.rows: deque[Floats] = deque(maxlen=FEWEST_BETWEEN)  # the latest that were not flagged
        self._scores = np.empty(0)
        self._new: list[float] = []

    def record(self, scores: list[float], normal: Law) -> None:
        """Remember the scores of the next rows, and choose the law again if that is due."""
        self._new += scores
        self.due -= len(scores)
        if self.due > 0:
            return
        scores_so_far = np.append(self._scores, self._new)
        self._scores, self._new = scores_so_far[np.isfinite(scores_so_far)][-REMEMBERED:], []
        usual = np.sort(self._scores)
        if len(usual) >= FEWEST_SCORES:
            if not has_rare_values(np.array(self.rows)):
                usual = without_outliers(usual, normal)
            self.law = None if agrees_with(normal, usual) else empirical_law(usual)
        self.due = max(FEWEST_BETWEEN, int(RENEWAL * len(self._scores)))
