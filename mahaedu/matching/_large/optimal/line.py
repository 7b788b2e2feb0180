"""Optimal pairs in one dimension, such as on a propensity score, by dynamic programming.

On a line, uncrossing two pairs never lengthens them or breaks a caliper. So some best matching
keeps both arms in order, and can be built from left to right.
"""

import numpy as np

from mahaedu.matching.space import Space

#: The most (row, column) choices to remember. They take two bits each.
MAX_CHOICES = 2_000_000_000


def assign_on_line(space: Space, split: int, ratio: int) -> np.ndarray | None:
    """The best pairs of rows below ``split`` with the rest, or None if this method is unfit.

    It is unfit if it would take too much memory, or if most rows repeat, when it is quicker to
    match whole groups.
    """
    x = space.points[:, 0]
    order = np.argsort(x, kind="stable")
    if 10 * (1 + np.count_nonzero(np.diff(x[order]))) < split:
        return None
    rows, columns = np.repeat(order[order < split], ratio), order[order >= split]
    low, high = _windows(space, rows, columns)
    if np.maximum(high - low, 0).sum() > MAX_CHOICES:
        return None
    # One more pair shifts a chain of others along, which costs less than twice the whole range.
    rewards = np.where(np.arange(len(rows)) % ratio, 1, 2) * (3 * np.ptp(x) or 1)
    active = np.flatnonzero(high > low)
    windows = list(zip(low[active].tolist(), high[active].tolist(), strict=True))
    choices = _sweep(x[rows[active]], x[columns], rewards[active], windows)

    pairs, end = [], len(columns)  # only the columns before `end` are still to be given out
    for row, (start, stop), packed in zip(
        rows[active][::-1], windows[::-1], choices[::-1], strict=True
    ):
        width = min(end, stop) - start
        if width > 0:
            used, record = np.unpackbits(packed, axis=1, count=width)
            if used[-1]:
                end = start + width - 1 - int(record[::-1].argmax())
                pairs.append((row, columns[end]))
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T


def _sweep(
    x: np.ndarray, y: np.ndarray, rewards: np.ndarray, windows: list[tuple[int, int]]
) -> list[np.ndarray]:
    """For each x and each y of its window: whether the best matching up to that y pairs this x,
    and whether that y is the best partner for it so far.
    """
    best = np.zeros(len(y) + 1)  # the most that the rows so far can gain from the first j columns
    filled, choices = 0, []
    for value, reward, (start, stop) in zip(x.tolist(), rewards.tolist(), windows, strict=True):
        best[filled + 1 : stop + 1], filled = best[filled], stop
        paired = best[start:stop] + reward - np.abs(y[start:stop] - value)
        running, without = np.maximum.accumulate(paired), best[start + 1 : stop + 1]
        choices.append(np.packbits([running > without, paired == running], axis=1))
        np.maximum(without, running, out=without)
    return choices


def _windows(space: Space, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns worth trying for each row. Both ends only ever move to the right.

    No row passes over a free column. So its partner lies between where it would end up if every
    row took the first free column to its left, and if every row took the first to its right.
    """
    x, turn = space.points[:, 0], np.arange(len(rows))
    ahead = x[columns].searchsorted(x[rows]) - turn
    low = np.minimum.accumulate(ahead[::-1])[::-1] + turn - 1
    high = np.maximum.accumulate(ahead) + turn + 1
    for values, width in [
        (x, space.caliper),
        *((c.values, c.width) for c in space.column_calipers),
    ]:
        low = np.maximum(low, values[columns].searchsorted(values[rows] - width, "left"))
        high = np.minimum(high, values[columns].searchsorted(values[rows] + width, "right"))
    return low, high
