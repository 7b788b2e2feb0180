"""The steps of `Detector.fit`: estimate, whiten, score the baseline, and choose the laws."""

from typing import Any

import numpy as np
import pandas as pd

from mahaedu import covariance as estimators
from mahaedu._input.tables import Table
from mahaedu.covariance.robust.mcd import RobustEstimate
from mahaedu.covariance.shrinkage import ShrunkEstimate
from mahaedu.geometry.estimate import Estimate
from mahaedu.geometry.whitening import Whitening

from .held_out import FEWEST_ROWS, held_out_distances, held_out_laws
from .laws import FittedRow, Law, NewRow
from .simulated import mcd_laws

REMEDIES = "Leave out the redundant columns."
SHRINK = 'Or keep them, with covariance="ledoit_wolf".'
ESTIMATORS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "sample": (estimators.sample, ()),
    "mcd": (estimators.mcd, ("h", "seed")),
    "ledoit_wolf": (estimators.ledoit_wolf, ("shrinkage", "standardize")),
}


def estimate_from(table: Table, name: str, options: dict[str, Any]) -> Estimate:
    """The named estimate, refusing any option that belongs to another."""
    if not isinstance(name, str) or name not in ESTIMATORS:
        raise ValueError(
            'covariance is "sample", "mcd" or "ledoit_wolf". For a matrix that you know, use '
            "Detector.known(center, covariance)."
        )
    estimator, accepted = ESTIMATORS[name]
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - accepted:
        owner = next(key for key, (_, own) in ESTIMATORS.items() if option in own)
        raise ValueError(f'{option} is an option of covariance="{owner}", not of "{name}".')
    values = table.values
    named = values if table.columns is None else pd.DataFrame(values, columns=list(table.columns))
    return estimator(named, **given)


def whitening_for(estimate: Estimate) -> Whitening:
    """The whitening, or an error that names the columns which make the estimate singular."""
    matrix = np.asarray(estimate.matrix)
    if estimate.method != "sample":  # the other estimators refuse a singular result themselves
        return Whitening(matrix)
    return Whitening.checked(
        matrix,
        columns=estimate.columns,
        center=np.asarray(estimate.center),
        n_rows=estimate.n_rows,
        remedies=REMEDIES,
        shrink=SHRINK,
    )


@np.errstate(over="ignore", invalid="ignore")
def squared_distances(table: Table, estimate: Estimate, whitening: Whitening) -> np.ndarray:
    """D² of each row; infinite, and so flagged, if it is too large for floats."""
    if not len(table.values):
        return np.empty(0)
    squared = whitening.squared_norms(table.values - np.asarray(estimate.center))
    return np.where(np.isnan(squared), np.inf, squared)


def calibrate(
    values: np.ndarray, estimate: Estimate, whitening: Whitening, squared: np.ndarray
) -> tuple[np.ndarray, tuple[Law, Law]]:
    """The baseline's scores, with the laws for them and for new rows."""
    n, p = values.shape
    fewest = FEWEST_ROWS if isinstance(estimate, ShrunkEstimate) else p + 2
    if n < fewest:
        raise ValueError(
            f"Too few rows: a calibrated cutoff for the {estimate.method} covariance of {p} "
            f"columns needs at least {fewest}, not {n}. Collect a larger baseline."
        )
    if isinstance(estimate, ShrunkEstimate):
        squared = held_out_distances(values, estimate, whitening)
        return squared, held_out_laws(values, squared)
    if isinstance(estimate, RobustEstimate):
        return squared, mcd_laws(estimate)
    return squared, (FittedRow(n, p), NewRow(n, p))
