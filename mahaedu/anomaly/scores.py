"""The table that every detector returns, and corrections for testing many rows at once."""

from typing import Literal

import numpy as np
import pandas as pd

Correction = Literal["bonferroni", "holm", "benjamini_hochberg"]
METHODS = {"bonferroni": "bonferroni", "holm": "holm", "benjamini_hochberg": "fdr_bh"}


def check_correction(correction: Correction | None) -> None:
    if correction not in (None, *METHODS):
        raise ValueError(
            f'Unknown correction={correction!r}: choose "bonferroni" or "holm" to bound the '
            'chance of any false alarm, or "benjamini_hochberg" to bound their share of the flags.'
        )


def score_table(
    squared: np.ndarray,
    p_values: np.ndarray,
    alpha: float,
    index: pd.Index | None,
    correction: Correction | None = None,
) -> pd.DataFrame:
    """One row for each D², flagged if its (adjusted) p-value is below ``alpha``.

    A row that could not be scored has NaNs, and does not count as a test.
    """
    columns = {"squared_distance": squared, "p_value": p_values}
    if correction is not None:
        from statsmodels.stats.multitest import multipletests

        p_values, tested = p_values.copy(), ~np.isnan(p_values)
        if tested.any():
            p_values[tested] = multipletests(p_values[tested], method=METHODS[correction])[1]
        columns["adjusted_p_value"] = p_values
    return pd.DataFrame({**columns, "flagged": p_values < alpha}, index=index, copy=False)


def flag_counts(flagged: int, scored: int, alpha: float) -> str:
    """The flags that were raised, beside those that clean rows would raise.

    >>> flag_counts(7, 250, 0.01)
    '7 of 250, where clean rows would give about 2.5'
    """
    return f"{flagged:,} of {scored:,}, where clean rows would give about {alpha * scored:,.1f}"
