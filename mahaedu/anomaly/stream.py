"""`StreamDetector`: score each row against the rows just before it."""

import math
from collections.abc import Sized
from numbers import Integral
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mahaedu._input.tables import Labels, Table, read_table
from mahaedu.covariance.robust.corrections import consistency_factor
from mahaedu.covariance.streaming.updating import RunningFit
from mahaedu.covariance.streaming.window import GrowingWindow, SlidingWindow, Window, quietly
from mahaedu.geometry.floats.engine import plain_row

from .held_out import held_out_from_sample
from .laws import Floats, Law, NewRow, check_alpha
from .recent import FEWEST_BETWEEN, RecentScores
from .scores import flag_counts, score_table

MAX_COLUMNS = 2000
#: Rows × columns of a sliding window, which then takes up to about 2.5 GB.
MAX_CELLS = 100_000_000
#: From this many rows for each column, one row more or less hardly changes the law of D².
SETTLED = 10
#: After this many rows in a row with blanks, a sensor is taken to be switched off.
LONG_BLANK = 25


class Verdict(NamedTuple):
    """The verdict on one row. A row that could not be scored has NaNs and is not flagged."""

    squared_distance: float
    p_value: float
    flagged: bool


class StreamDetector:
    """Scores each row against a window of earlier rows, at O(p²) a row.

    Rows go unscored until the window is full. A sensor that has been stuck for the whole window
    is left out of D², and the row in which it moves again has an infinite D². A row with blanks is
    measured on the columns it has, and stays out of the window. Once 25 such rows have come in
    succession they do enter, with each blank sensor counted as stuck.

    Parameters
    ----------
    window : int or None
        How many of the latest rows to compare with; more than the number of columns. None is a
        growing window: all rows so far, none of which is stored, scored from row p + 2 on. A
        glitch among its first few rows stays in it.
    alpha : float
        The share of clean rows to flag.
    cutoff : {"adaptive", "calibrated"}
        "calibrated" is the exact F law for independent normal rows. "adaptive" is the same unless
        the stream's own latest scores, up to 20,000, contradict it, and then it follows them.
        A fault that recurs in more than about 2% of rows masks itself, and passes for a heavy tail.
    clip : bool
        Move a gross row towards the mean as it enters, so that one glitch cannot blind the window.
        Gross is a D² above a quarter of the window's size, with a p-value below one in a million.
        A row with 100 times that D² stays out, unless such rows last for a quarter of the window.
    exclude_flagged : bool
        Keep flagged rows out of the window, so that a fault does not become the new normal.
        The window then lacks its tails, and distances are corrected for that. A lasting change
        is flagged for as long as it lasts only if hardly any of its rows pass the cutoff.

    Examples
    --------
    >>> stream = StreamDetector(window=4, alpha=0.05)
    >>> stream.run([[1], [3], [1], [3], [2]]).squared_distance.round(6).tolist()
    [nan, nan, nan, nan, 0.0]
    >>> stream.update([20]).flagged
    True
    """

    def __init__(
        self,
        *,
        window: int | None = 500,
        alpha: float = 0.01,
        cutoff: Literal["adaptive", "calibrated"] = "adaptive",
        clip: bool = True,
        exclude_flagged: bool = False,
    ) -> None:
        if cutoff not in ("adaptive", "calibrated"):
            raise ValueError(
                f'Unknown cutoff={cutoff!r}: choose "adaptive" or "calibrated", and set the rate '
                "with alpha."
            )
        if window is not None and not (isinstance(window, Integral) and window >= 2):
            raise ValueError(
                f"window is a whole number of rows from 2 up, or None to keep all, not {window!r}."
            )
        self._size = None if window is None else int(window)
        self._alpha, self._exclude = check_alpha(alpha), bool(exclude_flagged)
        self._clip = bool(clip)
        self._recent = RecentScores() if cutoff == "adaptive" else None
        self._window: Window | None = None
        self._scored = self._flagged = 0
        self._after_flag = False
        self._blank_run = 0  # rows with blanks since the last whole one
        self._stand_ins = np.empty(0)  # the values at which blank sensors are held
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
    def law(self) -> Law | None:
        """The law of D² for the next row, if it is clean; None while there are too few rows."""
        window = self._window
        if window is None or (self._size is None and not window.is_ready):
            return None
        return self._own_law or NewRow(self._size or window.count, window.p)

    @property
    def cutoff(self) -> float:
        """The D² above which the next row is flagged, if all its columns count; NaN with no law."""
        return math.nan if self.law is None else float(self.law.cutoff(self._alpha))

    @property
    def center(self) -> pd.Series | np.ndarray:
        """The mean of the window: a Series if the rows had names, and otherwise an array."""
        center, _ = self._summary()
        return center if self._columns is None else pd.Series(center, index=list(self._columns))

    @property
    def covariance(self) -> pd.DataFrame | np.ndarray:
        """The covariance in use, as a DataFrame or an array.

        It is the window's sample covariance, times the correction if flagged rows are kept out.
        """
        matrix = self._summary()[1] * (self._correction() / (self.n_rows - 1))
        if self._columns is None:
            return matrix
        return pd.DataFrame(matrix, index=list(self._columns), columns=list(self._columns))

    def update(self, row: ArrayLike) -> Verdict:
        """Score one row against the window before it, then take it in.

        A bad row raises a ValueError and changes nothing.
        """
        window, values = self._window, self._plain_row(row)
        if window is not None and values is not None:
            return self._step(window, values)
        table = self._read(row, "the row", width=window.p if window else _length(row))
        if len(table.values) != 1:
            raise ValueError(f"update takes one row, not {len(table.values)}. Use run.")
        return self._step_any(self._open(table), table.values[0])

    def run(self, X: ArrayLike) -> pd.DataFrame:
        """`update` for each row of a table, faster, with the scores as a table on its index.

        If any row is bad, none is taken in. If any has blanks, the table gains ``columns_used``.
        """
        table = self._read(X, "the stream", None if self._window is None else self._window.p)
        rows, done = table.values, 0
        squared, p_values = np.empty((2, len(rows)))
        blank = np.isnan(rows)
        stops = np.append(np.flatnonzero(blank.any(axis=1)), len(rows))
        while done < len(rows):
            window, end = self._open(table), stops[np.searchsorted(stops, done)]
            if end > done + 1 and self._is_settled(window) and not self._exclude:
                squared[done:end], p_values[done:end] = self._run(window, rows[done:end])
                done = end
            else:
                step = self._step if end > done else self._step_any
                squared[done], p_values[done], _ = step(window, rows[done])
                done += 1
        scores = score_table(squared, p_values, self._alpha, table.index)
        return scores.assign(columns_used=(~blank).sum(axis=1)) if len(stops) > 1 else scores

    def _step(self, window: Window, values: Floats) -> Verdict:
        """Score a row that has every column, and take it in."""
        n, was_ready, was_settled = window.count, window.is_ready, self._is_settled(window)
        squared, rank = self._screen(window, values) if self._exclude else window.step(values)
        recent, self._blank_run = self._recent, 0
        if not was_ready:
            if recent is not None:
                recent.rows.append(values.copy())
            if recent is not None and isinstance(window, SlidingWindow) and window.is_ready:
                _start_from(window, recent)
            return Verdict(math.nan, math.nan, False)
        as_full = squared if rank == window.p else float(_as_full(squared, n, rank, window.p))
        verdict = self._verdict(squared, as_full, NewRow(n, window.p))
        if recent is not None and not verdict.flagged:
            recent.rows.append(values.copy())
        # A run of flags that is kept out of the window must not raise the cutoff either.
        in_fault = self._exclude and self._after_flag and verdict.flagged
        self._after_flag = verdict.flagged
        if recent is not None and was_settled and not in_fault:
            recent.record([as_full], NewRow(self._size or n + 1, window.p))
        return verdict

    @quietly
    def _step_any(self, window: Window, values: Floats) -> Verdict:
        """`_step`, or if the row has blanks, its score on the other columns."""
        present = ~np.isnan(values)
        if present.all():
            return self._step(window, values)
        verdict = self._score_part(window, values, present)
        if present.any():
            self._blank_run += 1
            if self._blank_run == LONG_BLANK:
                self._stand_ins = window.summary()[0] if window.count else np.zeros(window.p)
            if self._blank_run > LONG_BLANK and not (self._exclude and verdict.flagged):
                window.step(np.where(present, values, self._stand_ins))
        return verdict

    def _score_part(self, window: Window, values: Floats, present: np.ndarray) -> Verdict:
        if not (window.is_ready and present.any()):
            return Verdict(math.nan, math.nan, False)
        n, (center, scatter) = window.count, window.summary()
        fit = RunningFit(n, center[present], scatter[present][:, present] * self._correction())
        squared, rank = fit.squared_distance(fit.whiten(values[present])), fit.rank
        if fit.breaks_pattern(values[present]):
            squared, rank = math.inf, window.p
        as_full = float(_as_full(squared, n, rank, window.p))
        return self._verdict(squared, as_full, NewRow(n, window.p))

    def _verdict(self, squared: float, as_full: float, normal: Law) -> Verdict:
        p_value = float((self._own_law or normal).p_value(as_full))
        self._scored += 1
        self._flagged += p_value < self._alpha
        return Verdict(squared, p_value, p_value < self._alpha)

    def _run(self, window: Window, rows: Floats) -> tuple[Floats, Floats]:
        """`_step` for many rows. The distances come first, as they do not depend on the law."""
        p, recent, self._blank_run = window.p, self._recent, 0
        squared, ranks, sizes = window.run(rows)
        as_full, short = squared.copy(), ranks < p
        as_full[short] = _as_full(squared[short], sizes[short], ranks[short], p)
        p_values, done = np.empty(len(rows)), 0
        while done < len(rows):
            part = slice(done, len(rows) if recent is None else min(done + recent.due, len(rows)))
            p_values[part] = (self._own_law or NewRow(sizes[part], p)).p_value(as_full[part])
            if recent is not None:
                passed = np.flatnonzero(p_values[part] >= self._alpha)[-FEWEST_BETWEEN:]
                recent.rows.extend(rows[part][passed])
                recent.record(as_full[part].tolist(), NewRow(self._size or sizes[part][-1] + 1, p))
            done = part.stop
        self._scored += len(rows)
        self._flagged += int(np.sum(p_values < self._alpha))
        return squared, p_values

    @property
    def _own_law(self) -> Law | None:
        return None if self._recent is None else self._recent.law

    def _is_settled(self, window: Window) -> bool:
        """Whether the scores from here on have one law, and so can be compared."""
        return window.is_ready and (self._size is not None or window.count >= SETTLED * window.p)

    def _plain_row(self, row: object) -> np.ndarray | None:
        """The usual row as floats, without the cost of `read_table`; None for any other."""
        if self._window is None:
            return None
        if type(row) is dict and self._columns is not None:
            row = [row.get(name) for name in self._columns]
        elif isinstance(row, pd.Series) and tuple(row.index.tolist()) == self._columns:
            row = row.to_numpy()
        elif isinstance(row, tuple) and getattr(row, "_fields", ()) == self._columns:
            row = tuple(row)
        return plain_row(row, self._window.p)

    def _read(self, rows: ArrayLike, what: str, width: int | None) -> Table:
        return read_table(rows, what=what, columns=self._columns, width=width, blanks=True)

    def _open(self, table: Table) -> Window:
        """The window, made on the first rows. Every refusal comes before any change."""
        p = table.values.shape[1]
        if self._window is None:
            _check_size(self._size, p)
            size, clip = self._size, self._clip
            self._window = GrowingWindow(p, clip) if size is None else SlidingWindow(size, p, clip)
        if self._columns is None:
            self._columns = table.columns
        return self._window

    def _screen(self, window: Window, values: Floats) -> tuple[float, int]:
        """Score a row, and let it in only if it is not flagged."""
        correction, is_ready = self._correction(), window.is_ready
        is_singular = is_ready and window.fit.rank < window.p
        takes_any = is_singular or self._unscreened_ahead or not is_ready
        limit = math.inf if takes_any else self.cutoff * correction
        squared, rank = window.step(values, limit)
        if is_singular:
            # A window that has just stopped being singular is so thin that it would turn every
            # row away for ever, so it first refills with whatever comes.
            self._screened, self._unscreened_ahead = 0, window.count
        elif self._unscreened_ahead:
            self._unscreened_ahead -= 1
        elif squared <= limit:
            self._screened = min(self._screened + 1, window.count)
        return squared / correction, rank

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
        lines = [f"StreamDetector: {size} holding {self.n_rows:,}{excluded}"]
        if self.law is not None:
            lines += [
                f"Law used: {self.law}",
                f"At alpha = {self._alpha:g} the next row is flagged above D² = {self.cutoff:.4g}",
                f"Rows flagged: {flag_counts(self._flagged, self._scored, self._alpha)}",
            ]
        return "\n".join(lines)


def _start_from(window: SlidingWindow, recent: RecentScores) -> None:
    """Give the adaptive law a start: the held-out scores of the first full window."""
    n, fit = window.size, window.fit
    if n >= SETTLED * window.p and fit.rank:
        fitted = (n - 1) * np.sum(fit.whiten(window.rows) ** 2, axis=1)
        held_out = held_out_from_sample(fitted, n)
        if fit.rank < window.p:
            held_out = _as_full(held_out, n, fit.rank, window.p)
        recent.record(held_out.tolist(), NewRow(n, window.p))


@np.errstate(divide="ignore")
def _as_full(squared: ArrayLike, n: ArrayLike, rank: ArrayLike, p: int) -> Floats:
    """The D² in all p columns that is as surprising, for normal rows, as this one is in fewer."""
    return NewRow(n, p).cutoff(NewRow(n, np.maximum(rank, 1)).p_value(squared))


def _length(row: object) -> int:
    """How many values a first row has."""
    if isinstance(row, pd.DataFrame | np.ndarray) and row.ndim == 2:
        return row.shape[1]
    return len(row) if pd.api.types.is_list_like(row) and isinstance(row, Sized) else 1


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
