"""The distances of many stream rows at once, each from the window just before it.

A loop over rows spends its time in Python, not in arithmetic. Here running sums give every
row's window at once, and one call factorises them all.

With y = (1, x) for a row with a one in front, a window's *moment matrix* M = Σ y y' holds its
count, mean and covariance together, and y'M⁻¹y = 1/n + D²/(n - 1). A row that enters or leaves
changes M by ± y y'. The rows are whitened first, so that M starts near I and loses few digits.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mahaedu.covariance import thresholds
from mahaedu.covariance.streaming.updating import MAGNIFICATION
from mahaedu.geometry.diagnosis import CONDITION_LIMIT


def block_rows(p: int) -> int:
    """How many rows' moment matrices to hold at a time."""
    return thresholds.BATCH_CELLS // (p + 2) ** 2


def running_lengths(start: np.ndarray, new: np.ndarray, old: np.ndarray | None) -> np.ndarray:
    """D²/(n - 1) for each of the ``new`` vectors y, as earlier ones enter and ``old`` ones leave.

    ``start`` is the first row's moment matrix. None of the matrices may be much below I.
    """
    *blocks, count, size = new.shape
    bordered = np.zeros((*blocks, count, size + 1, size + 1))
    changes = np.einsum("...i,...j->...ij", new[..., :-1, :], new[..., :-1, :])
    if old is not None:
        changes -= np.einsum("...i,...j->...ij", old, old)
    bordered[..., 0, :-1, :-1] = start
    bordered[..., 1:, :-1, :-1] = changes
    np.cumsum(bordered, axis=-3, out=bordered)
    # With y as a last row, the last row of the Cholesky factor is L⁻¹y. The corner is only
    # there to keep the matrix positive definite, and the first entry of L⁻¹y is the 1/n.
    bordered[..., -1, :-1] = new
    bordered[..., -1, -1] = MAGNIFICATION**3
    whitened = np.linalg.cholesky(bordered)[..., -1, 1:-1]
    return np.einsum("...i,...i->...", whitened, whitened)


def growing_distances(whitened: np.ndarray, n: int, allowance: float) -> np.ndarray:
    """D² of rows as they join n others, whose scatter is I; NaN once digits are at risk."""
    y = np.column_stack([np.full(len(whitened), n**-0.5), whitened])
    y = y[1 + np.einsum("ij,ij->i", y, y).cumsum() < allowance]
    squared = np.full(len(whitened), np.nan)
    if len(y):
        sizes = n - 1 + np.arange(len(y))
        squared[: len(y)] = sizes * running_lengths(np.eye(y.shape[1]), y, None)
    return squared


def sliding_distances(rows: np.ndarray, window: int) -> np.ndarray:
    """D² of each of ``rows[window:]``, or NaN where a row needs the care of a single step."""
    count, p = len(rows) - window, rows.shape[1]
    squared = np.full(count, np.nan)
    block = min((window - p) // 2, count, max(block_rows(p), window // 64))
    if block < 2:
        return squared
    spans = sliding_window_view(rows, window + block, axis=0)
    firsts = np.append(np.arange(0, count - block, block), count - block)
    together = max(1, min(block_rows(p) // block, thresholds.BATCH_CELLS // (p * window)))
    for i in range(0, len(firsts), together):
        chosen = firsts[i : i + together]
        squared[chosen[:, None] + np.arange(block)] = _blocks(spans[chosen].mT, window)
    return squared


@np.errstate(over="ignore", invalid="ignore")
def _blocks(spans: np.ndarray, window: int) -> np.ndarray:
    """Score the rows after the first ``window`` in each of the (blocks, rows, p) spans.

    Each span is whitened by the rows that are common to all its windows. Every window holds
    those, so no moment matrix falls below I, whatever leaves.
    """
    leaving = spans.shape[1] - window - 1
    center = spans[:, leaving:window].mean(axis=1, keepdims=True)
    rows = spans - center
    scatters = rows[:, leaving:window].mT @ rows[:, leaving:window]
    spread = np.sqrt(scatters.diagonal(axis1=1, axis2=2) / window)
    # A column that varies only in its last digits may be a stuck one with a rounded mean.
    usable = (np.isfinite(spread) & (spread > 1e-12 * np.abs(center[:, 0]))).all(axis=1)
    scatters[~usable] = 0
    mappings, allowance = _whitening_maps(scatters)

    y = np.empty((*rows.shape[:2], rows.shape[2] + 1))
    y[..., 0] = (window - leaving) ** -0.5
    np.matmul(rows, mappings, out=y[..., 1:])
    usable = np.einsum("ijk,ijk->i", y, y) < allowance
    squared = np.full((len(spans), leaving + 1), np.nan)
    y = y[usable]
    start = y[:, :window].mT @ y[:, :window]
    squared[usable] = (window - 1) * running_lengths(start, y[:, window:], y[:, :leaving])
    return squared


def _whitening_maps(scatters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`RunningFit`'s ``mapping`` and ``allowance`` for (..., p, p) scatters. Singular is ≤ 1."""
    scale = np.sqrt(scatters.diagonal(axis1=-2, axis2=-1))[..., None]
    scale[scale == 0] = 1
    values, vectors = np.linalg.eigh(scatters / scale / scale.mT)
    allowance = CONDITION_LIMIT * values[..., 0] / np.maximum(values[..., -1], 1)
    values[allowance <= 1] = 1
    return vectors / scale / np.sqrt(values)[..., None, :], allowance.clip(0, MAGNIFICATION)
