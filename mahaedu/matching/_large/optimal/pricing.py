"""Searches for the pairs that an optimal matching might want."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from mahaedu.matching._large import thresholds
from mahaedu.matching._large.neighbours.pairs import nearest_pairs
from mahaedu.matching.space import Space


def violating_pairs(
    space: Space,
    rows: np.ndarray,
    budget: np.ndarray,
    demand: np.ndarray,
    columns: np.ndarray,
    bonus: np.ndarray,
) -> np.ndarray:
    """Pairs to add, if any has D - bonus below its row's budget.

    They are the cheapest few of each such row, and the row that undercuts each column by most.
    """
    pairs = [np.empty((2, 0), dtype=np.intp)]
    if not len(rows):
        return pairs[0]
    plain = bonus == 0
    if plain.any():  # among these the cheapest are simply the nearest
        near = nearest_pairs(space, rows, columns[plain], demand + 1)[0]
        pairs.append(near[:, space.between(*near) < budget[rows.searchsorted(near[0])]])
    columns, bonus = columns[~plain], bonus[~plain]
    margin, best_row = np.zeros(len(columns)), np.full(len(columns), -1)
    for block, close in possible_violations(space, rows, budget, columns, bonus):
        net = space.matrix(rows[block], columns[close])
        net -= bonus[close]
        undercut = np.flatnonzero(net.min(axis=1, initial=np.inf) < budget[block])
        if len(undercut):
            net, block = net[undercut] - budget[block[undercut], None], block[undercut]
            least = net.min(axis=0)
            better = np.flatnonzero(least < margin[close])
            margin[close[better]] = least[better]
            best_row[close[better]] = rows[block[net[:, better].argmin(axis=0)]]
            k = min(thresholds.PAIRS_PER_ROW - 1 + int(np.median(demand[block])), len(close))
            cheapest = np.argpartition(net, k - 1)[:, :k]
            i, j = np.nonzero(np.take_along_axis(net, cheapest, axis=1) < np.inf)
            pairs.append(np.array([rows[block[i]], columns[close[cheapest[i, j]]]]))
    return np.hstack([*pairs, np.array([best_row, columns])[:, best_row >= 0]])


def possible_violations(
    space: Space, rows: np.ndarray, budget: np.ndarray, columns: np.ndarray, bonus: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of neighbouring rows, each with every column that might undercut one of them.

    D < budget + bonus needs D² - (budget + bonus)² < 0, and one quick product gives that.
    """
    left, right = _factors(space, rows, budget, columns, bonus, np.float32)
    for block in np.array_split(
        KDTree(space.points[rows]).indices, -(-len(rows) // thresholds.PRICING_BLOCK)
    ):
        yield block, np.flatnonzero((left[block] @ right).min(axis=0) <= 0)


def cheap_pairs(
    space: Space, rows: np.ndarray, columns: np.ndarray, bonus: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """A quick guess at each row's ``count`` pairs of least D - bonus, and at that least value.

    The columns are dealt into so many parts, and each hand offers its best. That needs no sorting.
    """
    if not len(columns):
        return np.empty((2, 0), dtype=np.intp), np.full(len(rows), np.inf)
    rng, count = np.random.default_rng(0), min(count, len(columns))
    parts = np.resize(rng.permutation(len(columns)), (count, -(-len(columns) // count)))
    columns, bonus = columns[parts.ravel()], bonus[parts.ravel()]
    left, right = _factors(space, rows, np.zeros(len(rows)), columns, 0 * bonus, np.float64)
    discount, best = bonus / space.diameter, np.zeros((len(rows), count), dtype=np.intp)
    for start in range(0, len(rows), 16):  # few enough to stay in the processor's cache
        block = slice(start, start + 16)
        net = left[block] @ right
        np.sqrt(np.abs(net, out=net), out=net)
        if space.column_calipers:
            np.putmask(net, space.outside_column_calipers(rows[block, None], columns), np.inf)
        if space.caliper < np.inf:
            np.putmask(net, net > space.caliper / space.diameter, np.inf)
        net -= discount + 1e-13 * rng.random(len(columns))  # spreads rows over ties
        best[block] = net.reshape(len(net), count, -1).argmin(axis=2)
    best += parts.shape[1] * np.arange(count)
    pairs = np.array([np.repeat(rows, count), columns[best.ravel()]])
    distance = space.between(*pairs)
    distance[(distance > space.caliper) | space.outside_column_calipers(*pairs)] = np.inf
    return pairs[:, distance < np.inf], (distance.reshape(best.shape) - bonus[best]).min(axis=1)


def _factors(
    space: Space, rows: np.ndarray, a: np.ndarray, columns: np.ndarray, b: np.ndarray, dtype: type
) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose product is just under D² - (a + b)², in units of ``space.diameter``.

    For points x and y that is |x|² - a² + |y|² - b² - 2(x·y + ab). The margin covers rounding.
    """
    error = (space.points.shape[1] + 8) * float(np.finfo(dtype).eps)
    centre = space.points.mean(axis=0)

    def parts(side: np.ndarray, extra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, extra = (space.points[side] - centre) / space.diameter, extra / space.diameter
        square = (1 - error) * np.einsum("ij,ij->i", x, x) - (1 + error) * extra**2 - 1e-30
        return np.column_stack([x, extra]), square

    (x, x_square), (y, y_square) = parts(rows, a), parts(columns, b)
    left = np.column_stack([-2 * x, x_square, np.ones(len(x))])
    right = np.vstack([y.T, np.ones(len(y)), y_square])
    return left.astype(dtype), right.astype(dtype, order="C")
