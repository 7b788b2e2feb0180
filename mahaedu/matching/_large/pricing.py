"""Searches for the pairs that an optimal matching might want."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from mahaedu.matching.space import Space
from mahaedu.progress import Progress, silent

from .groups import within
from .search import Pool

#: The candidates that a single row starts with, and the most that it gains in one round.
WIDTH = 8
#: How many neighbouring rows are compared with the columns at once.
BLOCK = 64


def near_pairs(
    space: Space,
    rows: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    progress: Progress = silent,
) -> tuple[np.ndarray, np.ndarray]:
    """Pair each row with its count of nearest columns, or more, without all their ties.

    Also return, for each row, a distance that no other column is below.
    """
    least = counts.min(initial=len(columns))
    counts = least * 4 ** np.ceil(np.log2(counts / least) / 2).astype(np.intp)  # few searches
    pairs, horizon = [np.empty((2, 0), dtype=np.intp)], np.full(len(rows), np.inf)
    for searched in (_spread_out(space), space) if space.is_crowded() else (space,):
        pool = Pool(searched, columns)
        for k in np.unique(counts[horizon > 0]).tolist():
            chosen = np.flatnonzero((counts == k) & (horizon > 0))
            found = pool.nearest(rows[chosen], k, progress)
            place, query = within(np.bincount(found.query)), chosen[found.query]
            keep, last = place < k, place == k - 1
            if searched is space:
                horizon[query[last]] = found.distance[last]
            else:  # this search settles only the rows that found enough at their own point
                apart = keep & (space.between(rows[query], found.row) > 0)
                horizon[np.setdiff1d(query[last], query[apart])] = 0
                keep &= horizon[query] == 0
            pairs.append(np.array([rows[query], found.row])[:, keep])
    return np.hstack(pairs), horizon


def _spread_out(space: Space) -> Space:
    """The space with a band's variable as a short extra axis, which breaks the ties at a point."""
    values, size = space.column_calipers[0].values, np.ptp(space.points) or 1
    axis = (values - values.mean()) / (np.ptp(values) or 1) * size / 10
    return replace(space, points=np.column_stack([space.points, axis]), caliper=np.inf)


def undercutting(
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
        near = near_pairs(space, rows, columns[plain], demand + 1)[0]
        pairs.append(near[:, space.between(*near) < budget[rows.searchsorted(near[0])]])
    columns, bonus = columns[~plain], bonus[~plain]
    margin, keenest = np.zeros(len(columns)), np.full(len(columns), -1)
    for block, close in suspects(space, rows, budget, columns, bonus):
        net = space.matrix(rows[block], columns[close])
        net -= bonus[close]
        undercut = np.flatnonzero(net.min(axis=1, initial=np.inf) < budget[block])
        if len(undercut):
            net, block = net[undercut] - budget[block[undercut], None], block[undercut]
            least = net.min(axis=0)
            better = np.flatnonzero(least < margin[close])
            margin[close[better]] = least[better]
            keenest[close[better]] = rows[block[net[:, better].argmin(axis=0)]]
            k = min(WIDTH - 1 + int(np.median(demand[block])), len(close))
            cheapest = np.argpartition(net, k - 1)[:, :k]
            i, j = np.nonzero(np.take_along_axis(net, cheapest, axis=1) < np.inf)
            pairs.append(np.array([rows[block[i]], columns[close[cheapest[i, j]]]]))
    return np.hstack([*pairs, np.array([keenest, columns])[:, keenest >= 0]])


def suspects(
    space: Space, rows: np.ndarray, budget: np.ndarray, columns: np.ndarray, bonus: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of neighbouring rows, each with every column that might undercut one of them.

    D < budget + bonus needs D² - (budget + bonus)² < 0, and one quick product gives that.
    """
    left, right = _factors(space, rows, budget, columns, bonus, np.float32)
    for block in np.array_split(KDTree(space.points[rows]).indices, -(-len(rows) // BLOCK)):
        yield block, np.flatnonzero((left[block] @ right).min(axis=0) <= 0)


def bargains(
    space: Space, rows: np.ndarray, columns: np.ndarray, bonus: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """A quick guess at each row's ``count`` pairs of least D - bonus, and at that least value.

    The columns are dealt into so many hands, and each hand offers its best. That needs no sorting.
    """
    if not len(columns):
        return np.empty((2, 0), dtype=np.intp), np.full(len(rows), np.inf)
    rng, count = np.random.default_rng(0), min(count, len(columns))
    hands = np.resize(rng.permutation(len(columns)), (count, -(-len(columns) // count)))
    columns, bonus = columns[hands.ravel()], bonus[hands.ravel()]
    left, right = _factors(space, rows, np.zeros(len(rows)), columns, 0 * bonus, np.float64)
    discount, best = bonus / space.extent, np.zeros((len(rows), count), dtype=np.intp)
    for start in range(0, len(rows), 16):  # few enough to stay in the processor's cache
        block = slice(start, start + 16)
        net = left[block] @ right
        np.sqrt(np.abs(net, out=net), out=net)
        space.forbid(net, rows[block], columns, unit=space.extent)
        net -= discount + 1e-13 * rng.random(len(columns))  # spreads rows over ties
        best[block] = net.reshape(len(net), count, -1).argmin(axis=2)
    best += hands.shape[1] * np.arange(count)
    pairs = np.array([np.repeat(rows, count), columns[best.ravel()]])
    distance = space.between(*pairs)
    distance[(distance > space.caliper) | space.outside_column_calipers(*pairs)] = np.inf
    return pairs[:, distance < np.inf], (distance.reshape(best.shape) - bonus[best]).min(axis=1)


def _factors(
    space: Space, rows: np.ndarray, a: np.ndarray, columns: np.ndarray, b: np.ndarray, dtype: type
) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose product is just under D² - (a + b)², in units of ``space.extent``.

    For points x and y that is |x|² - a² + |y|² - b² - 2(x·y + ab). The margin covers rounding.
    """
    error = (space.points.shape[1] + 8) * float(np.finfo(dtype).eps)
    centre = space.points.mean(axis=0)

    def parts(side: np.ndarray, extra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, extra = (space.points[side] - centre) / space.extent, extra / space.extent
        square = (1 - error) * np.einsum("ij,ij->i", x, x) - (1 + error) * extra**2 - 1e-30
        return np.column_stack([x, extra]), square

    (x, x_square), (y, y_square) = parts(rows, a), parts(columns, b)
    left = np.column_stack([-2 * x, x_square, np.ones(len(x))])
    right = np.vstack([y.T, np.ones(len(y)), y_square])
    return left.astype(dtype), right.astype(dtype, order="C")
