"""Two shapes of problem that have methods of their own: a line, and many rows at few points."""

import numpy as np

from mahaedu.matching.space import Space

from . import thresholds


def is_line(space: Space) -> bool:
    """Whether there is one dimension, and no caliper on a column but one that rises with it."""
    if space.points.shape[1] > 1 or len(space.column_calipers) > 1:
        return False
    if not space.column_calipers:
        return True
    values = space.column_calipers[0].values
    order = np.argsort(values)
    return np.array_equal(np.sign(np.diff(space.points[order, 0])), np.sign(np.diff(values[order])))


def has_many_ties(space: Space, *, at_most_points: bool = False) -> bool:
    """Whether many rows share a point, and differ only in the columns that have calipers.

    That goes for the point of the average row or, with ``at_most_points``, the average point.
    """
    if not space.column_calipers or len(space.points) < 2 * thresholds.MANY_TIES:
        return False
    sizes = np.bincount(space.cells.first, space.identical.size > 0)
    weights = sizes > 0 if at_most_points else sizes
    return bool(np.average(sizes, weights=weights) >= thresholds.MANY_TIES)
