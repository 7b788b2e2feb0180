"""Small tools that the plain and the tuned search share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

#: The random starts of a search, as in Rousseeuw and Van Driessen (1999).
STARTS = 500
#: Just clear of the rounding error in a covariance of columns whose spread is near 1.
RIDGE = 1e-13


def smallest(values: Floats, h: int) -> Mask:
    """Mark exactly ``h`` smallest values along the last axis; the earlier row wins a tie."""
    edge = np.partition(values, h - 1, axis=-1)[..., h - 1 : h]
    chosen = values <= edge
    if np.count_nonzero(chosen) > h * edge.size:
        tied = values == edge
        spare = h - np.count_nonzero(values < edge, axis=-1, keepdims=True)
        chosen &= ~tied | (np.cumsum(tied, axis=-1, dtype=np.int32) <= spare)
    return chosen


def invertible(covariance: Floats) -> Floats:
    """The covariance with a tiny amount added to its diagonal, so that it always has an inverse."""
    return covariance + RIDGE * (covariance + 1) * np.eye(covariance.shape[-1])
