"""The laws of distances under shrinkage, from scoring each row with the others alone.

A shrunk estimate depends on the true correlations, so no one law serves all data. And with few
rows for each column, a fitted row's own D² says almost nothing: the estimate has bent to fit it.
"""

import math

import numpy as np
from scipy.linalg import eigh

from mahaedu.covariance.classical import centred
from mahaedu.covariance.shrinkage import ShrunkEstimate
from mahaedu.geometry.whitening import Whitening

from .laws import CubeRoot, Law, Stretched

FEWEST_ROWS = 8
#: A held-out score this many SDs above the rest is an outlier, and must not widen the law.
GROSS = 4.0
#: With more rows than this, no one of them pulls the estimate far enough to matter.
MANY_ROWS = 500


def held_out_distances(
    values: np.ndarray, estimate: ShrunkEstimate, whitening: Whitening
) -> np.ndarray:
    """Each row's D² from the estimate made without it, at the same intensity.

    Removing a row from S is a Sherman-Morrison step. Removing it from the target is one more
    for each column, and these small steps are taken as if they did not affect one another.
    """
    n, p = values.shape
    scale, root = (
        whitening.scale,
        whitening.inverse_factor * whitening.scale,
    )
    differences = values - np.asarray(estimate.center)
    d = differences / scale
    own_share = n / (n - 1) ** 2

    from_sample = own_share * (1 - estimate.shrinkage)
    v = d @ root.T @ root
    squared = np.einsum("ij,ij->i", d, v)[:, None]
    gain = 1 / np.maximum(1 - from_sample * squared, 1e-12)
    diagonal = np.einsum("ij,ij->j", root, root) + from_sample * gain * v**2

    squares = differences**2
    if not estimate.standardize:
        squares = squares.sum(axis=1, keepdims=True) / p
    from_target = own_share * estimate.shrinkage * squares / scale**2
    more = from_target * (gain * v) ** 2 / np.maximum(1 - from_target * diagonal, 1e-12)
    return ((gain * squared)[:, 0] + more.sum(axis=1)) * n**2 * (n - 2) / (n - 1) ** 3


def held_out_laws(values: np.ndarray, squared: np.ndarray) -> tuple[Law, Law]:
    """The laws for one of these rows' held-out scores, and for a new row's.

    A new row had no part in the scores' mean and SD, so Student's t is its law. For a baseline
    row no such argument holds, and the degrees of freedom were chosen by simulation over
    independent, equally correlated, autoregressive and factor data.
    """
    n, p = values.shape
    roots = _usual_roots(squared)
    kept = len(roots)
    new = CubeRoot(roots.mean(), _spread(roots) * math.sqrt((kept + 1) / (kept - 1)), kept - 1)
    power = _factor_power(values, squared) if n <= MANY_ROWS and p > 1 else 0
    if power:
        roots = _usual_roots(squared * _left_without(values) ** power)
    freedom = n * (3 if p == 1 else max(2 * p / (p + 10), 2 / 3))
    fitted = CubeRoot(roots.mean(), _spread(roots), freedom)
    return Stretched(fitted, n, power) if power else fitted, new


def _usual_roots(squared: np.ndarray) -> np.ndarray:
    """The cube roots of the scores, without the gross ones."""
    roots = np.cbrt(squared)
    gaps = np.abs(roots - np.median(roots))
    return roots[gaps <= GROSS * (1 + 10 / len(roots)) * np.quantile(gaps, 0.68)]


def _spread(roots: np.ndarray) -> float:
    return float(max(roots.std(), 1e-9 * roots.mean()))


def _factor_power(values: np.ndarray, squared: np.ndarray) -> float:
    """How strongly one common factor stretches a held-out score, from 0 (no factor) to 2.

    A row that is far out along the factor takes a share b of the factor's variance with it when
    it is held out. That blurs the factor's direction and shrinks every column's SD, and each of
    these multiplies the score by up to 1/(1 - b). The highest scores are left out here, so that
    an outlier does not pass for a factor.
    """
    n, p = values.shape
    calm = values[np.argsort(squared)[: n - max(1, n // 10)]]
    even = 1 / min(len(calm) - 1, p)
    strength = max(_leading_axis(calm)[0] - even, 0) / (1 - even)
    return min(2 * strength + math.sqrt(strength), 2)


def _left_without(values: np.ndarray) -> np.ndarray:
    """For each row, 1 - b: the share of the leading axis's variance that is left without it."""
    n, along = len(values), _leading_axis(values)[1]
    return np.maximum(1 - along**2 / (along @ along) * n / (n - 1), 0)


def _leading_axis(values: np.ndarray) -> tuple[float, np.ndarray]:
    """The first principal axis of the z-scores: its share of the variance, and the rows on it."""
    rows = centred(values)[1]
    lengths = np.linalg.norm(rows, axis=0)
    rows /= np.where(lengths > 0, lengths, 1)
    is_wide = rows.shape[1] > len(rows)
    gram = rows @ rows.T if is_wide else rows.T @ rows
    largest, axis = eigh(gram, subset_by_index=[len(gram) - 1] * 2)
    return float(largest[0] / rows.shape[1]), axis[:, 0] if is_wide else rows @ axis[:, 0]
