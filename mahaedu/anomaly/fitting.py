"""The steps of `Detector.fit`: estimate, whiten, score the baseline, and choose the laws."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from mahaedu import covariance as estimators
from mahaedu._input.tables import BLOCK_ROWS, Table
from mahaedu.covariance import RobustEstimate, ShrunkEstimate
from mahaedu.covariance.robust.corrections import KEPT_SHARE, consistency_factor
from mahaedu.covariance.streaming.updating import RunningFit
from mahaedu.geometry.estimate import Estimate
from mahaedu.geometry.whitening import Whitener

from .adaptive import (
    FEWEST_SCORES,
    agrees_with,
    empirical_law,
    has_heavy_tail,
    has_rare_values,
    without_outliers,
)
from .held_out import (
    FEWEST_ROWS,
    AsFitted,
    cube_root_law,
    held_out_from_sample,
    held_out_from_shrunk,
)
from .laws import ChiSquare, FittedRow, Floats, Law, NewRow
from .simulated import mcd_laws

#: Baseline rows with a p-value below this may be masking one another.
SUSPECT = 0.025
#: In a longer baseline, a few gross errors are too small a share to mask one another.
MOST_REFITTED = 5000

Cutoff = Literal["adaptive", "calibrated", "chi2"]
ESTIMATORS: dict[str, tuple[Callable[..., Estimate], tuple[str, ...]]] = {
    "sample": (estimators.sample, ()),
    "mcd": (estimators.mcd, ("h", "seed")),
    "ledoit_wolf": (estimators.ledoit_wolf, ("shrinkage", "standardize")),
}


def estimate_from(table: Table, name: str, options: dict[str, object]) -> Estimate:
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


@dataclass(frozen=True, eq=False)
class Scorer:
    """All that is needed to score rows of some columns: an estimate, and the laws of D² from it."""

    estimate: Estimate
    whitening: Whitener
    baseline_squared: Floats
    baseline_law: Law
    law: Law
    is_checked: bool = False  # whether the normal law was tested against the baseline
    rejected: tuple[Law, Law] | None = None  # the normal laws, if they failed and were replaced

    @classmethod
    def of(cls, baseline: Floats, estimate: Estimate, cutoff: Cutoff) -> "Scorer":
        """Score the baseline's (n, p) values, and choose the laws that ``cutoff`` asks for."""
        n, p = baseline.shape
        whitening = _whitening_for(estimate)
        squared = _squared_distances(baseline, estimate, whitening)
        if cutoff == "chi2":
            return cls(estimate, whitening, squared, ChiSquare(p), ChiSquare(p))

        fewest = FEWEST_ROWS if isinstance(estimate, ShrunkEstimate) else p + 2
        if n < fewest:
            raise ValueError(
                f"Too few rows: a cutoff for the {estimate.method} covariance of {p} columns "
                f"needs at least {fewest}, not {n}. Collect a larger baseline."
            )
        laws: tuple[Law, Law]
        if isinstance(estimate, ShrunkEstimate):
            squared = held_out_from_shrunk(baseline, estimate, whitening)
            laws = (cube_root_law(squared),) * 2
        elif isinstance(estimate, RobustEstimate):
            laws = mcd_laws(n, p, estimate.h, len(estimate.kept))
        else:
            laws = FittedRow(n, p), NewRow(n, p)
        usable = len(estimate.kept) if isinstance(estimate, RobustEstimate) else n
        is_checked = cutoff == "adaptive" and usable >= FEWEST_SCORES
        normal = cls(estimate, whitening, squared, *laws, is_checked=is_checked)
        return normal._adapted(baseline) if is_checked else normal

    def _adapted(self, baseline: Floats) -> "Scorer":
        """This scorer, or one with the baseline's own laws if the baseline contradicts these."""
        estimate, scores = self.estimate, np.sort(self.baseline_squared)
        if not has_rare_values(baseline):
            if estimate.method == "sample" and len(baseline) <= MOST_REFITTED:
                scores = np.sort(self.baseline_squared[~self._masked_outliers(baseline)])
            scores = without_outliers(scores, self.baseline_law)
        if agrees_with(self.baseline_law, scores):
            return self

        baseline_law: Law
        if isinstance(estimate, RobustEstimate):  # it expects outliers, so it needs more proof
            reaches_cutoff = np.mean(scores > self.baseline_law.cutoff(0.01)) > 0.01
            if reaches_cutoff and not has_heavy_tail(self.baseline_law, scores):
                return self
            held_out = np.sort(_held_out_from_mcd(self.baseline_squared, estimate))
            baseline_law, law = empirical_law(scores), empirical_law(held_out[: len(scores)])
        elif isinstance(estimate, ShrunkEstimate):  # its scores are held out already
            baseline_law = law = empirical_law(scores)
        else:
            law = empirical_law(held_out_from_sample(scores, len(baseline)))
            baseline_law = AsFitted(law, len(baseline))
        rejected = self.baseline_law, self.law
        return replace(self, baseline_law=baseline_law, law=law, rejected=rejected)

    def _masked_outliers(self, baseline: Floats) -> np.ndarray:
        """Mark the rows that lie beyond a gap once the covariance is made without the suspects.

        A clump of gross errors stretches the sample covariance, which closes the gap before it.
        """
        kept = self.baseline_squared <= self.baseline_law.cutoff(SUSPECT)
        n, p = int(kept.sum()), baseline.shape[1]
        if kept.all() or n < 2 * p:
            return np.zeros_like(kept)
        refit = RunningFit.of(baseline[kept])
        squared = (n - 1) * np.sum(refit.whiten(baseline) ** 2, axis=1)
        squared[kept] = held_out_from_sample(squared[kept], n)
        return ~kept & (squared > without_outliers(np.sort(squared), NewRow(n, p))[-1])

    def squared_distances(self, rows: Floats) -> Floats:
        """D² of each of (n, p) rows."""
        return _squared_distances(rows, self.estimate, self.whitening)


def on_columns(estimate: Estimate, present: np.ndarray) -> Estimate:
    """The part of an estimate that concerns the columns marked in ``present``."""
    columns = estimate.columns and tuple(estimate.columns[j] for j in np.flatnonzero(present))
    center, matrix = np.asarray(estimate.center), np.asarray(estimate.matrix)
    return replace(
        estimate, center=center[present], matrix=matrix[present][:, present], columns=columns
    )


def _whitening_for(estimate: Estimate) -> Whitener:
    """The whitening, or an error that names the columns which make the estimate singular."""
    matrix = np.asarray(estimate.matrix)
    if estimate.method != "sample":  # the other estimators refuse a singular result themselves
        return Whitener(matrix)
    return Whitener.checked(
        matrix,
        columns=estimate.columns,
        center=np.asarray(estimate.center),
        n_rows=estimate.n_rows,
        remedies="Leave out the redundant columns.",
        shrink='Or use covariance="ledoit_wolf".' if estimate.n_rows >= FEWEST_ROWS else "",
    )


@np.errstate(over="ignore", invalid="ignore")
def _squared_distances(rows: Floats, estimate: Estimate, whitening: Whitener) -> Floats:
    """D² of each row; infinite, and so flagged, if it is too large for floats."""
    center, squared = np.asarray(estimate.center), np.empty(len(rows))
    for start in range(0, len(rows), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        squared[block] = whitening.squared_norms(rows[block] - center)
    squared[np.isnan(squared)] = np.inf
    return squared


def _held_out_from_mcd(squared: Floats, estimate: RobustEstimate) -> Floats:
    """Only the rows kept in reweighting are in the estimate. The others are held out already."""
    factor, kept = consistency_factor(len(estimate.center), KEPT_SHARE), estimate.kept
    held_out = squared.copy()
    held_out[kept] = held_out_from_sample(squared[kept] * factor, len(kept)) / factor
    return held_out
