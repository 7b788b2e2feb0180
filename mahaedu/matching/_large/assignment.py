"""The assignment problem within one stratum, by whichever of three exact methods suits its size."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from mahaedu.matching.space import Space
from mahaedu.progress import Progress

from .candidates import Candidates
from .line import assign_on_line

#: Up to this many pairs, the whole matrix is the quickest way.
DENSE = 2_000_000
#: In one dimension it is only up to this many.
DENSE_ON_LINE = 100_000
#: The largest matrix that is ever built. With its copy it takes 1 GB.
MAX_DENSE = 60_000_000


def assign(
    space: Space,
    rows: np.ndarray,
    columns: np.ndarray,
    *,
    ratio: int = 1,
    alone: np.ndarray | None = None,
    progress: Progress,
) -> np.ndarray:
    """The (2, m) array of the best pairs, with ``ratio`` for each row and one for each column.

    By default the best pairs serve the most rows, then are the most numerous, and then are the
    shortest. If ``alone`` gives what each row of the data costs when unpaired, they are those
    that save most on that.
    """
    ratio = min(ratio, len(columns))
    on_line = space.points.shape[1] == 1 and alone is None
    size = len(rows) * ratio * len(columns)
    if size <= (DENSE_ON_LINE if on_line else DENSE):
        return _dense(space, rows, columns, ratio, alone)
    both = np.concatenate([rows, columns])
    local, split = space.stratum(both), len(rows)
    pairs = assign_on_line(local, split, ratio) if on_line and local.is_line() else None
    if pairs is None:
        costs = None if alone is None else alone[both]
        # Where the arms hardly overlap, nearly every pair is a candidate. Such a problem goes to
        # the matrix after a fraction of the time that the matrix would take, if that fits.
        patience = max(size * split * ratio / 400, 1e7) if size <= MAX_DENSE else np.inf
        pairs = Candidates(local, split, ratio, costs).solve(progress, patience=patience)
    return _dense(space, rows, columns, ratio, alone) if pairs is None else both[pairs]


def _dense(
    space: Space, rows: np.ndarray, columns: np.ndarray, ratio: int, alone: np.ndarray | None
) -> np.ndarray:
    """SciPy's solver on the whole matrix. Pairs that gain nothing cost 0 and are then dropped."""
    cost = space.matrix(rows, columns)
    if alone is not None:
        cost -= alone[rows, None]
        cost -= alone[columns]
    elif len(rows) * ratio <= len(columns) and cost.max() < np.inf:
        i, j = linear_sum_assignment(np.repeat(cost, ratio, axis=0) if ratio > 1 else cost)
        return np.array([rows[i // ratio], columns[j]])
    else:  # a pair earns more than any total distance, and a row's first pair earns it twice
        longest = cost.max(where=cost < np.inf, initial=0) or 1
        prize = longest * (min(len(rows) * ratio, len(columns)) + 1)
        cost = np.repeat(cost - prize, ratio, axis=0)
        if ratio > 1:
            cost[::ratio] -= prize
    i, j = linear_sum_assignment(np.minimum(cost, 0, out=cost))
    gains = cost[i, j] < 0
    return np.array([rows[i[gains] // ratio], columns[j[gains]]])
