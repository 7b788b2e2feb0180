"""Read the outcome, and the terms of an outcome model, from a study."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mahaedu._input.tables import read_table
from mahaedu._input.wording import listing
from mahaedu.matching.balance import terms as balance_terms

if TYPE_CHECKING:
    from mahaedu.matching.design import Design
    from mahaedu.matching.study import Study

#: A column's name, a Series on the study's index, or one value for each row in order.
Outcome = Hashable | ArrayLike


def matched_rows(design: Design) -> NDArray:
    """Which rows have any weight."""
    matched = design.matches.weights > 0
    if not matched.any():
        raise ValueError("This design matched nobody. design.unmatched says why.")
    return matched


def read_outcome(study: Study, outcome: Outcome, needed: NDArray) -> tuple[str, NDArray]:
    """The outcome's name and values. Only the ``needed`` rows must have one; others may be NaN."""
    column = _column(study, outcome)
    name = "the outcome" if column.name is None else str(column.name)
    if column.dtype.kind in "biuf":
        y = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        y, present = np.full(len(column), np.nan), column.notna().to_numpy()
        y[present] = read_table(column[present], what="the outcome").values[:, 0]
    known = np.isfinite(y)
    if (faulty := needed & ~known).any():
        raise ValueError(
            f"The outcome {name!r} is missing or infinite in {faulty.sum():,} of the matched rows: "
            f"{listing(column.index[faulty], most=10)}. Fill it in, or drop those rows and match "
            "again; dropping them now would undo the balance."
        )
    return name, np.where(known, y, np.nan)


def _column(study: Study, outcome: Outcome) -> pd.Series:
    data = study.data
    if isinstance(outcome, pd.Series):
        if outcome.index.equals(data.index):
            return outcome
        if not outcome.index.is_unique:
            raise ValueError("The outcome's index has repeated labels. Give it the study's index.")
        return outcome.reindex(data.index)
    if isinstance(outcome, tuple) and len(outcome) == len(data):
        outcome = list(outcome)
    if not isinstance(outcome, Hashable):
        if np.shape(outcome) != (len(data),):
            raise ValueError(
                f"The outcome must be one column's name, or {len(data):,} values, one for each "
                f"row. It has shape {np.shape(outcome)}."
            )
        return pd.Series(outcome, index=data.index)
    if outcome not in data.columns:
        raise ValueError(
            f"There is no column {outcome!r} for the outcome. The columns are "
            f"{listing(data.columns, most=20)}. If it was added after the study was made, pass the "
            f"column itself, as in effect(data[{outcome!r}])."
        )
    if outcome == study.treatment:
        raise ValueError(f"{outcome!r} is the treatment. Name a column measured after it.")
    if outcome in study.covariates:
        raise ValueError(
            f"{outcome!r} is one of the covariates, so matching has hidden any effect on it. "
            "Take it out of the covariates and match again."
        )
    if not isinstance(data[outcome], pd.Series):
        raise ValueError(f"More than one column is called {outcome!r}. Rename the others.")
    return data[outcome]


def read_terms(study: Study, terms: Sequence[str] | None, outcome: str) -> pd.DataFrame:
    """The columns of an outcome model: the covariates, unless ``terms`` names others."""
    if terms is None:
        return study.coded()
    if not len(terms):
        raise ValueError("The list of terms is empty. Name some, or pass True for the covariates.")
    barred = (outcome, study.treatment)
    columns = [part for term in terms for part in balance_terms.evaluate(term, study.data, barred)]
    table = pd.concat([column.reset_index(drop=True) for column in columns], axis=1)
    return pd.get_dummies(table, dtype=float).astype(float)
