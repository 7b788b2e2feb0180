"""Turn what a user passes (lists, arrays, dicts, pandas objects) into a checked table."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .wording import listing

Labels = tuple[Hashable, ...]

#: Rows of a long table worked on at a time, few enough to stay in the processor's cache.
BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Table:
    """An (n, p) array with the labels it came with, if any.

    ``single`` is true when the input was one row rather than a collection of rows.
    """

    values: np.ndarray
    columns: Labels | None = None
    index: pd.Index | None = None
    single: bool = False

    @property
    def names(self) -> list[str]:
        return column_names(self.columns, self.values.shape[1])


def column_names(columns: Sequence[Hashable] | None, width: int) -> list[str]:
    """The names used in messages: the user's own, or else X1, X2, ..."""
    return [f"X{j + 1}" for j in range(width)] if columns is None else [str(c) for c in columns]


def read_table(
    data: Any,
    *,
    what: str = "the data",
    columns: Sequence[Hashable] | None = None,
    width: int | None = None,
) -> Table:
    """Read finite floats, or raise a ValueError that names the cause, column and rows.

    Parameters
    ----------
    data : array-like, dict, Series or DataFrame
    what : str
        What messages call the input.
    columns : sequence, optional
        Labelled input is aligned to these names; its other columns are ignored.
    width : int, optional
        The number of columns needed. With ``columns`` or ``width`` a flat sequence is one row,
        and without them it is one column. Several values for a width of 1 are a column too.

    Examples
    --------
    >>> read_table({"b": 2, "a": 1}, columns=["a", "b"]).values
    array([[1., 2.]])
    """
    table = read_cells(data, what=what, columns=columns, width=width)
    if table.values.dtype == object:
        table = convert_cells(table, _to_float, what=what)
    values = np.asarray(table.values, dtype=float)
    if not np.isfinite(values).all():
        _refuse(table, np.isnan(values), "missing values", what)
        _refuse(table, np.isinf(values), "infinite values", what)
    return Table(values, table.columns, table.index, table.single)


def read_cells(
    data: Any,
    *,
    what: str,
    columns: Sequence[Hashable] | None = None,
    width: int | None = None,
    as_objects: bool = False,
) -> Table:
    """Shape and align the input as `read_table` does, without judging its cells."""
    width = width if columns is None else len(columns)
    data = _as_pandas(data, columns, what)
    if width == 1 and isinstance(data, pd.Series) and _is_column(data, columns):
        data = data.to_frame(0 if data.name is None else data.name)
    labels, index = None, None
    if isinstance(data, pd.DataFrame):
        data, labels = _align(data, columns, what)
        index = data.index
    elif isinstance(data, pd.Series) and width is not None:
        data, labels = _align(data, columns, what)
    elif isinstance(data, pd.Series):
        labels, index = None if data.name is None else (data.name,), data.index

    cells = _as_array(data, as_objects, what)
    single = cells.ndim < 2 and width is not None and (width > 1 or cells.size == 1)
    if cells.ndim > 2:
        raise ValueError(f"Expected rows and columns in {what}, but its shape is {cells.shape}.")
    if cells.ndim < 2:
        cells = cells.reshape(1, -1) if single else cells.reshape(-1, 1)
    if width is not None and cells.shape[1] != width:
        raise ValueError(
            f"Wrong length: each row of {what} needs {width} values, one for each column of the "
            f"covariance, but has {cells.shape[1]}."
        )
    if cells.shape[1] == 0:
        raise ValueError(f"There are no columns in {what}.")
    return Table(cells, labels if columns is None else tuple(columns), index, single)


def convert_cells(table: Table, convert: Callable[[Any], Any], *, what: str) -> Table:
    """Apply ``convert`` to each cell, adding the column and row to any complaint it raises."""
    converted = []
    try:
        for cell in table.values.flat:
            converted.append(convert(cell))
    except ValueError as fault:
        row, column = divmod(len(converted), table.values.shape[1])
        place = "" if table.single else f", row {row if table.index is None else table.index[row]}"
        raise ValueError(f"In {what}, column {table.names[column]}{place}: {fault}") from None
    values = np.fromiter(converted, dtype=object, count=len(converted))
    return replace(table, values=values.reshape(table.values.shape))


def _as_pandas(data: Any, wanted: Sequence[Hashable] | None, what: str) -> Any:
    """Give dicts, and lists of labelled rows, their pandas form; leave the rest alone."""
    if isinstance(data, Iterator | set):
        raise ValueError(
            f"Expected a row or a table as {what}, not a {type(data).__name__}. Pass a list."
        )
    data = _with_names(data, wanted)
    if isinstance(data, Mapping):
        if not any(map(pd.api.types.is_list_like, data.values())):
            return pd.Series(data, dtype=object)
        try:
            return pd.DataFrame(data)
        except ValueError:
            raise ValueError(f"The columns of {what} differ in length.") from None
    is_list = isinstance(data, list | tuple) and len(data) > 0
    if is_list and isinstance(_with_names(data[0], wanted), Mapping | pd.Series):
        rows = [_with_names(row, wanted) for row in data]
        if not all(isinstance(row, Mapping | pd.Series) for row in rows):
            raise ValueError(f"Only some rows of {what} name their columns. Name all or none.")
        return pd.DataFrame(map(dict, rows), dtype=object)
    return data


def _with_names(row: Any, wanted: Sequence[Hashable] | None) -> Any:
    """A named tuple, such as a row of ``itertuples``, as a dict if it has the columns wanted."""
    is_named = isinstance(row, tuple) and hasattr(row, "_fields")
    return row._asdict() if is_named and wanted and set(wanted) <= set(row._fields) else row


def _is_column(series: pd.Series, wanted: Sequence[Hashable] | None) -> bool:
    """Where one column is needed, whether a Series is that column and not a row that holds it."""
    if wanted is None:
        return len(series) != 1
    return series.name == wanted[0] or not (isinstance(wanted[0], str) and wanted[0] in series)


def _align(data: Any, wanted: Sequence[Hashable] | None, what: str) -> tuple[Any, Labels | None]:
    labels = tuple(data.keys())
    if len(set(labels)) < len(labels):
        repeated = data.keys()[data.keys().duplicated()].unique()
        raise ValueError(f"Column names repeat in {what}: {listing(repeated)}. Rename them.")
    if wanted is None or labels == tuple(wanted):
        return data, labels
    missing = [name for name in wanted if name not in labels]
    if not missing:
        return data[list(wanted)] if data.ndim == 2 else data.loc[list(wanted)], tuple(wanted)
    if labels == tuple(range(len(labels))):  # pandas' own numbering, not the user's names
        return data, None
    raise ValueError(
        f"Missing from {what}: column {listing(missing)}. It has {listing(labels, most=12)}."
    )


def _as_array(data: Any, as_objects: bool, what: str) -> np.ndarray:
    if isinstance(data, pd.DataFrame | pd.Series):
        dtypes = list(data.dtypes) if data.ndim == 2 else [data.dtype]
        if not as_objects and all(dtype.kind in "biuf" for dtype in dtypes):
            return data.to_numpy(dtype=float, na_value=np.nan)
        cells = data.astype(object).to_numpy(copy=True)
        if as_objects:
            narrow = np.broadcast_to([dtype == np.float32 for dtype in dtypes], cells.shape)
            cells[narrow] = _as_typed(cells[narrow].astype(np.float32))
        return cells
    if isinstance(data, np.ma.MaskedArray):
        data = data.tolist()
    elif getattr(data, "is_Matrix", False):  # a SymPy column vector counts as a flat sequence
        data = list(data) if data.cols == 1 else data.tolist()
    try:
        cells = np.asarray(data)
    except ValueError:
        raise ValueError(f"The rows of {what} differ in length.") from None
    if cells.dtype.kind in "mM":
        raise ValueError(f"There are dates or durations in {what}. Convert them to numbers.")
    if as_objects and cells.dtype == np.float32:
        return _as_typed(cells)
    return np.array(data, dtype=object) if as_objects or cells.dtype.kind not in "biuf" else cells


def _as_typed(singles: np.ndarray) -> np.ndarray:
    """Single-precision floats as their shortest decimals: widened, 0.9 would be 0.89999998."""
    return singles.astype(str).astype(object)


def is_missing(cell: Any) -> bool:
    return cell is None or cell is pd.NA or cell is pd.NaT


def _to_float(cell: Any) -> float:
    if is_missing(cell):
        return np.nan
    if isinstance(cell, str | bytes):
        raise ValueError(
            f"{cell[:40]!r} is text, not a number. Convert the column to numbers or leave it out."
        )
    if getattr(cell, "free_symbols", None):
        raise ValueError(f'{cell} holds a symbol, which needs engine="exact".')
    try:
        return float(complex(cell) if isinstance(cell, np.complexfloating) else cell)  # type: ignore[arg-type]
    except (TypeError, OverflowError):
        raise ValueError(
            f"this {type(cell).__name__} is not a real number in float range."
        ) from None


def _refuse(table: Table, faulty: np.ndarray, fault: str, what: str) -> None:
    if not faulty.any():
        return
    places = []
    for j in np.flatnonzero(faulty.any(axis=0)):
        rows = np.flatnonzero(faulty[:, j])
        labels = listing(rows if table.index is None else table.index[rows])
        where = "" if table.single else f" (row{'s' if len(rows) > 1 else ''} {labels})"
        places.append(f"column {table.names[j]}{where}")
    raise ValueError(
        f"There are {fault} in {what}: {listing(places)}. Fill them in or drop those rows."
    )
