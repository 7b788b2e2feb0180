"""`StreamDetector`: score each row against the rows just before it."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mahaedu._input.tables import Labels, Table, read_table
from mahaedu._input.wording import listing
from mahaedu.covariance.robust.corrections import consistency_factor
from mahaedu.covariance.streaming.window import GrowingWindow, SlidingWindow
from mahaedu.geometry.floats.engine import LARGEST, plain_row

from .laws import NewRow, check_alpha
from .scores import score_table

MAX_COLUMNS = 2000
#: Rows × columns of a sliding window, which then takes up to about 2.5 GB.
MAX_CELLS = 100_000_000


class Score(NamedTuple):
    """The verdict on one row. A row that could not be scored has NaNs and is not flagged."""

    squared_distance: float
    p_value: float
    flagged: bool


class StreamDetector:
    """Scores each row against a window of earlier rows, by the exact F law for a new row.

    A row costs O(p²). Rows go unscored until the window is full, and while its covariance is
    singular, as it is when a sensor has been stuck for the whole window.

    Parameters
    ----------
    window : int or None
        How many of the latest rows to compare with; more than the number of columns. None is a
        growing window: all rows so far, none of which is stored, scored from row p + 2 on.
    alpha : float
        The share of clean, independent normal rows to flag.
    exclude_flagged : bool
        Keep flagged rows out of the window, so that a fault does not become the new normal.
        The window then lacks its tails, and distances are corrected for that. After a lasting
        change every row is flagged, until you start a new detector.

    Examples
    --------
    >>> stream = StreamDetector(window=4, alpha=0.05)
    >>> stream.run([[1], [3], [1], [3], [2]]).squared_distance.round(6).tolist()
    [nan, nan, nan, nan, 0.0]
    >>> stream.update([20]).flagged
    True
    """

    def __init__(
        self, *, window: int | None = 500, alpha: float = 0.01, exclude_flagged: bool = False
    ) -> None:
        if window is not None and not (isinstance(window, Integral) and window >= 2):
            raise ValueError(
                f"window is a whole number of rows from 2 up, or None to keep all, not {window!r}."
            )
        self._size = None if window is None else int(window)
        self._alpha, self._exclude = check_alpha(alpha), bool(exclude_flagged)
        self._window: SlidingWindow | GrowingWindow | None = None
        self._columns: Labels | None = None
        self._screened = 0  # rows in the window that had to pass the cutoff to enter
        self._unscreened_ahead = 0

    @property
    def window(self) -> int | None:
        """The window's size, or None if it grows."""
        return self._size

    @property
    def alpha(self) -> float:
        """The false-alarm rate."""
        return self._alpha

    @property
    def n_rows(self) -> int:
        """How many rows are in the window."""
        return 0 if self._window is None else self._window.count

    @property
    def cutoff(self) -> float:
        """The D² above which the next row is flagged; NaN while there are too few rows."""
        if self._window is None or (self._size is None and self.n_rows <= self._window.p):
            return math.nan
        return float(NewRow(self._size or self.n_rows, self._window.p).cutoff(self._alpha))

    @property
    def center(self) -> Any:
        """The mean of the window: a Series if the rows had names, and otherwise an array."""
        center, _ = self._summary()
        return center if self._columns is None else pd.Series(center, index=list(self._columns))

    @property
    def covariance(self) -> Any:
        """The covariance in use, as a DataFrame or an array.

        It is the window's sample covariance, times the correction if flagged rows are kept out.
        """
        matrix = self._summary()[1] * (self._correction() / (self.n_rows - 1))
        if self._columns is None:
            return matrix
        return pd.DataFrame(matrix, index=list(self._columns), columns=list(self._columns))

    def update(self, row: Any) -> Score:
        """Score one row against the window before it, then take it in.

        A bad row raises a ValueError and changes nothing.
        """
        window = self._window
        values = self._plain_row(row)
        if window is None or values is None:
            table = self._read(row, "the row", width=window.p if window else _length(row))
            if len(table.values) != 1:
                raise ValueError(f"update takes one row, not {len(table.values)}. Use run.")
            window, values = self._open(table), table.values[0]
        n = window.count
        squared = self._screen(window, values) if self._exclude else window.step(values)
        if math.isnan(squared):
            return Score(squared, math.nan, False)
        p_value = float(NewRow(n, window.p).p_value(squared))
        return Score(squared, p_value, p_value < self._alpha)

    def run(self, X: Any) -> pd.DataFrame:
        """`update` for each row of a table, faster, with the scores as a table on its index.

        If any row is bad, none is taken in.
        """
        width = None if self._window is None else self._window.p
        table = self._read(X, "the stream", width)
        if not len(table.values):
            return score_table(np.empty(0), np.empty(0), self._alpha, table.index)
        window = self._open(table)
        if self._exclude:
            squared, p_values, _ = np.array([self.update(row) for row in table.values]).T
            return score_table(squared, p_values, self._alpha, table.index)
        n = self._size or np.maximum(window.count + np.arange(len(table.values)), window.p + 1)
        squared = window.run(table.values)
        return score_table(squared, NewRow(n, window.p).p_value(squared), self._alpha, table.index)

    def _plain_row(self, row: Any) -> np.ndarray | None:
        """The usual row as floats, without the cost of `read_table`; None for any other."""
        if self._window is None:
            return None
        if type(row) is dict and self._columns is not None:
            row = [row.get(name) for name in self._columns]
        elif type(row) is pd.Series and tuple(row.index.tolist()) == self._columns:
            row = row.to_numpy()
        elif getattr(row, "_fields", ()) == self._columns:
            row = tuple(row)
        return plain_row(row, self._window.p)

    def _read(self, rows: Any, what: str, width: int | None) -> Table:
        return read_table(rows, what=what, columns=self._columns, width=width)

    def _open(self, table: Table) -> SlidingWindow | GrowingWindow:
        """The window, made on the first rows. Every refusal comes before any change."""
        p = table.values.shape[1]
        if self._size is None and (too_large := np.abs(table.values) > LARGEST).any():
            names = listing(table.names[j] for j in np.flatnonzero(too_large.any(axis=0)))
            raise ValueError(
                f"A value in column {names} is too large to square in floats, and a growing "
                "window would never lose it. Drop that row, or use a sliding window."
            )
        if self._window is None:
            _check_size(self._size, p)
            self._window = GrowingWindow(p) if self._size is None else SlidingWindow(self._size, p)
        if self._columns is None:
            self._columns = table.columns
        return self._window

    def _screen(self, window: SlidingWindow | GrowingWindow, values: np.ndarray) -> float:
        """Score a row, and let it in only if it is not flagged."""
        correction, is_ready = self._correction(), window.count >= (self._size or window.p + 1)
        limit = math.inf if self._unscreened_ahead else self.cutoff * correction
        squared = window.step(values, limit)
        if math.isnan(squared):
            # A window that has just stopped being singular is so thin that it would turn every
            # row away for ever, so it first refills with whatever comes.
            self._screened, self._unscreened_ahead = 0, window.count if is_ready else 0
        elif self._unscreened_ahead:
            self._unscreened_ahead -= 1
        elif squared <= limit:
            self._screened = min(self._screened + 1, window.count)
        return squared / correction

    def _correction(self) -> float:
        """The factor that makes up for the tails missing from the screened rows."""
        if self._window is None or not self._screened:
            return 1.0
        missing = 1 - 1 / consistency_factor(self._window.p, 1 - self._alpha)
        return 1 / (1 - missing * self._screened / self.n_rows)

    def _summary(self) -> tuple[np.ndarray, np.ndarray]:
        if self._window is None or self.n_rows < 2:
            raise ValueError(f"The window needs at least 2 rows for that, and has {self.n_rows}.")
        return self._window.summary()

    def __repr__(self) -> str:
        size = "growing window" if self._size is None else f"window of {self._size:,}"
        excluded = ", flagged rows kept out" if self._exclude else ""
        return f"<StreamDetector: {size} holding {self.n_rows:,}, alpha {self._alpha:g}{excluded}>"


def _length(row: Any) -> int:
    """How many values a first row has."""
    if isinstance(row, pd.DataFrame | np.ndarray) and row.ndim == 2:
        return row.shape[1]
    return len(row) if pd.api.types.is_list_like(row) and hasattr(row, "__len__") else 1


def _check_size(size: int | None, p: int) -> None:
    if p > MAX_COLUMNS:
        raise ValueError(f"{p:,} columns are over a stream's limit of {MAX_COLUMNS:,}.")
    if size is not None and size <= p:
        raise ValueError(
            f"A window of {size} rows is always singular for {p} columns. Use window={p + 1} at "
            f"the very least, and better {10 * p} or more."
        )
    if size is not None and size * p > MAX_CELLS:
        raise ValueError(
            f"A window of {size:,} rows by {p} columns is over the limit of {MAX_CELLS:,} values. "
            "Use a shorter one, or window=None, which stores no rows."
        )
