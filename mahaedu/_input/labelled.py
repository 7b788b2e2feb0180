"""Rows and tables that name their columns: dicts, named tuples, Series and DataFrames.

pandas is imported only when such an input is given, so that lists and arrays work without it.
"""

import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .wording import listing

if TYPE_CHECKING:
    import pandas as pd

Labels = tuple[Hashable, ...]


def is_pandas(data: object) -> bool:
    """Whether this is a Series or a DataFrame. If pandas was never imported, it cannot be."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series | pandas.DataFrame)


def is_missing(cell: object) -> bool:
    pandas = sys.modules.get("pandas")
    return cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT))


def as_pandas(data: Any, wanted: Sequence[Hashable] | None, what: str) -> Any:
    """Give dicts, and lists of labelled rows, their pandas form; leave the rest alone."""
    if isinstance(data, np.ndarray):
        return data
    data = _with_names(data, wanted)
    is_list = isinstance(data, list | tuple) and len(data) > 0
    if not isinstance(data, Mapping) and not (is_list and _is_named(_with_names(data[0], wanted))):
        return data

    import pandas as pd

    if is_list:
        rows = [_with_names(row, wanted) for row in data]
        if not all(map(_is_named, rows)):
            raise ValueError(f"Only some rows of {what} name their columns. Name all or none.")
        return pd.DataFrame(map(dict, rows), dtype=object)
    if not any(map(pd.api.types.is_list_like, data.values())):
        return pd.Series(data, dtype=object)
    try:
        return pd.DataFrame(data)
    except ValueError:
        raise ValueError(f"The columns of {what} differ in length.") from None


def aligned(
    data: Any, wanted: Sequence[Hashable] | None, width: int | None, what: str
) -> "tuple[Any, Labels | None, pd.Index | None]":
    """A Series or DataFrame with the columns wanted, its column names and its row labels.

    A Series is a row where a width is asked for, and otherwise a column.
    """
    if data.ndim == 1 and width is None:
        return data, None if data.name is None else (data.name,), data.index
    if data.ndim == 1 and width == 1 and _is_column(data, wanted):
        data = data.to_frame(0 if data.name is None else data.name)
    data, labels = _select(data, wanted, what)
    return data, labels, data.index if data.ndim == 2 else None


def cells_of(data: Any, as_objects: bool) -> np.ndarray:
    """The cells of a Series or DataFrame: floats if all are numbers, unless ``as_objects``."""
    dtypes = data.dtypes.tolist() if data.ndim == 2 else [data.dtype]
    if not as_objects and all(dtype.kind in "biuf" for dtype in dtypes):
        return data.to_numpy(dtype=float, na_value=np.nan)
    cells = data.astype(object).to_numpy(copy=True)
    if as_objects:
        narrow = np.broadcast_to([dtype == np.float32 for dtype in dtypes], cells.shape)
        cells[narrow] = as_typed(cells[narrow].astype(np.float32))
    return cells


def as_typed(singles: np.ndarray) -> np.ndarray:
    """Single-precision floats as their shortest decimals: widened, 0.9 would be 0.89999998."""
    return singles.astype(str).astype(object)


def _is_named(row: Any) -> bool:
    return isinstance(row, Mapping) or (is_pandas(row) and row.ndim == 1)


def _with_names(row: Any, wanted: Sequence[Hashable] | None) -> Any:
    """A named tuple, such as a row of ``itertuples``, as a dict if it has the columns wanted."""
    is_named = isinstance(row, tuple) and hasattr(row, "_fields")
    return row._asdict() if is_named and wanted and set(wanted) <= set(row._fields) else row


def _is_column(series: "pd.Series", wanted: Sequence[Hashable] | None) -> bool:
    """Where one column is needed, whether a Series is that column and not a row that holds it."""
    if wanted is None:
        return len(series) != 1
    return series.name == wanted[0] or not (isinstance(wanted[0], str) and wanted[0] in series)


def _select(data: Any, wanted: Sequence[Hashable] | None, what: str) -> tuple[Any, Labels | None]:
    labels = tuple(data.keys().tolist())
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
