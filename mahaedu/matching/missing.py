"""Rows with blanks: refuse them, or drop them and keep the account of who they were."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from mahaedu._input.wording import listing


def blanks(column: pd.Series) -> np.ndarray:
    """Which cells are missing, or hold only spaces.

    >>> blanks(pd.Series(["a", " ", None]))
    array([False,  True,  True])
    """
    if column.dtype.kind in "biufcmM":
        return column.isna().to_numpy()
    return (column.isna() | (column.astype(str).str.strip() == "")).to_numpy()


def why_incomplete(data: pd.DataFrame, names: Sequence[Hashable]) -> pd.Series:
    """For each row that has a blank in these columns, which they are.

    >>> why_incomplete(pd.DataFrame({"a": [1, None], "b": [2, None]}), ["a", "b"]).to_dict()
    {1: 'missing a, b'}
    """
    used = data.loc[:, data.columns.isin(names)]
    blank = np.column_stack([blanks(column) for _, column in used.items()])
    incomplete = blank.any(axis=1)
    patterns, pattern = np.unique(blank[incomplete], axis=0, return_inverse=True)
    texts = np.array([f"missing {listing(used.columns[row])}" for row in patterns], dtype=str)
    return pd.Series(texts[pattern.ravel()], index=data.index[incomplete], name="reason")


@contextmanager
def explaining_blanks(data: pd.DataFrame, names: Sequence[Hashable], remedy: str) -> Iterator[None]:
    """If reading these columns fails and they have blanks, name them all, with the remedy."""
    try:
        yield
    except ValueError:
        places = [
            f"column {name} (row{'s' * int(blank.sum() > 1)} {listing(data.index[blank])})"
            for name, column in data.items()
            if name in names and (blank := blanks(column)).any()
        ]
        if not places:
            raise
        raise ValueError(
            f"There are missing values in the data: {listing(places, most=8)}. Fill them in, "
            f"or {remedy}."
        ) from None


def require_two_arms_left(
    data: pd.DataFrame, incomplete: np.ndarray, treatment: Hashable, names: Sequence[Hashable]
) -> None:
    """Refuse to drop a whole arm, and name the column that is most to blame."""
    arms = data.loc[:, data.columns == treatment].iloc[:, 0]
    known = arms[~blanks(arms)]
    if incomplete.all() or arms[~incomplete].nunique() < 2 <= known.nunique():
        counts = {name: blanks(column).sum() for name, column in data.items() if name in names}
        worst = max(counts, key=counts.__getitem__)
        raise ValueError(
            f"Dropping the rows with missing values would leave an arm empty. {worst} alone is "
            f"missing in {counts[worst]:,} of {len(data):,}: fill it in, or leave it out."
        )
