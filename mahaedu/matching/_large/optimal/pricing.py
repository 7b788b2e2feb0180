"""The pricing step of column generation: find the pairs that would improve a matching.

Each row has a dual value u and each column a dual value v. A pair's reduced cost is D - u - v, and
the pair is violating, and worth adding, if that is below 0.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from mahaedu.matching._large import thresholds
from mahaedu.matching.space import Space


def violating_pairs(
    space: Space,
    rows: np.ndarray,
    u: np.ndarray,
    demand: np.ndarray,
    columns: np.ndarray,
    v: np.ndarray,
) -> np.ndarray:
    """Pairs to add, if any is violating.

    They are the cheapest few of each row that has such a pair, and the cheapest of each column.
    ``demand`` is about how many columns each row can use.
    """
    pairs = [np.empty((2, 0), dtype=np.intp)]
    if not len(rows) or not len(columns):
        return pairs[0]
    margin, best_row = np.zeros(len(columns)), np.full(len(columns), -1)
    for block, close in possible_violations(space, rows, u, columns, v):
        net = space.matrix(rows[block], columns[close])
        net -= v[close]
        violated = np.flatnonzero(net.min(axis=1, initial=np.inf) < u[block])
        if len(violated):
            net, block = net[violated] - u[block[violated], None], block[violated]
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
    space: Space, rows: np.ndarray, u: np.ndarray, columns: np.ndarray, v: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of neighbouring rows, each with every column that might violate with one of them.

    D < u + v needs D² - (u + v)² < 0, and one quick product gives that.
    """
    left, right = _factors(space, rows, u, columns, v, np.float32)
    for block in np.array_split(
        KDTree(space.points[rows]).indices, -(-len(rows) // thresholds.PRICING_BLOCK)
    ):
        yield block, np.flatnonzero((left[block] @ right).min(axis=0) <= 0)


def cheap_pairs(
    space: Space, rows: np.ndarray, columns: np.ndarray, v: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """A quick guess at each row's ``count`` pairs of least D - v, and at that least value.

    It splits the columns at random into so many parts, and takes the least of each, with no sort.
    """
    if not len(columns):
        return np.empty((2, 0), dtype=np.intp), np.full(len(rows), np.inf)
    rng, count = np.random.default_rng(0), min(count, len(columns))
    parts = np.resize(rng.permutation(len(columns)), (count, -(-len(columns) // count)))
    columns, v = columns[parts.ravel()], v[parts.ravel()]
    dtype = np.float32 if space.points.shape[1] > 3 else np.float64
    left, right = _factors(space, rows, np.zeros(len(rows)), columns, 0 * v, dtype)
    discount = ((v - np.median(v)) / space.diameter).astype(dtype)
    # A little noise, which changes from block to block, spreads the rows over tied columns.
    size = np.sqrt(np.abs(np.median(right[-1]))) + np.median(np.abs(discount))
    noise = (32 * np.finfo(dtype).eps * size * rng.random(len(columns) + len(rows))).astype(dtype)
    best = np.zeros((len(rows), count), dtype=np.intp)
    step = min(max(thresholds.SCAN_TILE // len(columns), 8), 16)
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        net = left[block] @ right
        np.sqrt(np.abs(net, out=net), out=net)
        if space.column_calipers:
            np.putmask(net, space.outside_column_calipers(rows[block, None], columns), np.inf)
        if space.caliper < np.inf:
            np.putmask(net, net > space.caliper / space.diameter, np.inf)
        net -= discount + noise[start : start + len(columns)]
        best[block] = net.reshape(len(net), count, -1).argmin(axis=2)
    best += parts.shape[1] * np.arange(count)
    pairs = np.array([np.repeat(rows, count), columns[best.ravel()]])
    distance = space.between(*pairs)
    distance[(distance > space.caliper) | space.outside_column_calipers(*pairs)] = np.inf
    return pairs[:, distance < np.inf], (distance.reshape(best.shape) - v[best]).min(axis=1)


def _factors(
    space: Space, rows: np.ndarray, a: np.ndarray, columns: np.ndarray, b: np.ndarray, dtype: type
) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose product is just under D² - (a + b)², in units of ``space.diameter``.

    For points x and y that is |x|² - a² + |y|² - b² - 2(x·y + ab). The margin covers rounding.
    """
    error = (space.points.shape[1] + 8) * float(np.finfo(dtype).eps)
    centre = (
        np.median(space.points[columns[:: len(columns) // 64 + 1]], axis=0) if len(columns) else 0
    )

    def factor(side: np.ndarray, extra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, extra = (space.points[side] - centre) / space.diameter, extra / space.diameter
        square = (1 - error) * np.einsum("ij,ij->i", x, x) - (1 + error) * extra**2 - 1e-30
        return np.column_stack([x, extra]), square

    (x, x_square), (y, y_square) = factor(rows, a), factor(columns, b)
    left = np.column_stack([-2 * x, x_square, np.ones(len(x))])
    right = np.vstack([y.T, np.ones(len(y)), y_square])
    return left.astype(dtype), right.astype(dtype, order="C")
