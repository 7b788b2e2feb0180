"""`Detector`: learn what is usual from a baseline, then score rows against it."""

import html
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from mahaedu._input.tables import Table, read_table
from mahaedu.geometry.estimate import Estimate
from mahaedu.geometry.metric import Metric
from mahaedu.geometry.whitening import Whitening

from .fitting import calibrate, estimate_from, squared_distances, whitening_for
from .laws import ChiSquare, Law, check_alpha
from .scores import Correction, check_correction, score_table


@dataclass(frozen=True, eq=False, repr=False)
class Detector:
    """Flags rows that are far from a baseline. Make one with `fit`, or with `known`.

    Attributes
    ----------
    estimate : Estimate
        The centre and covariance that distances are measured with.
    alpha : float
    correction : str or None
    law, baseline_law : Law
        The laws of D² for a clean new row and for a clean baseline row.

    Examples
    --------
    >>> baseline = np.random.default_rng(0).normal(size=(50, 2))
    >>> Detector.fit(baseline).score([[0, 1], [4, -4]]).flagged.tolist()
    [False, True]
    """

    estimate: Estimate
    alpha: float
    correction: Correction | None
    law: Law
    baseline_law: Law
    _whitening: Whitening = field(kw_only=True)
    _baseline: pd.Series = field(kw_only=True)

    @classmethod
    def fit(
        cls,
        baseline: Any,
        *,
        covariance: Literal["sample", "mcd", "ledoit_wolf"] = "sample",
        alpha: float = 0.01,
        cutoff: Literal["calibrated", "chi2"] = "calibrated",
        correction: Correction | None = None,
        h: int | None = None,
        seed: int | None = None,
        shrinkage: float | None = None,
        standardize: bool | None = None,
    ) -> "Detector":
        """Estimate a centre and covariance, and the cutoff that goes with them.

        Parameters
        ----------
        baseline : (n, p) array-like or DataFrame
        covariance : {"sample", "mcd", "ledoit_wolf"}
            Use "mcd" if the baseline may itself hold outliers, and "ledoit_wolf" if it has
            few rows for each column.
        alpha : float
            The share of clean normal rows to flag, on average over baselines.
        cutoff : {"calibrated", "chi2"}
            "calibrated" allows for the error in the estimate: by the exact Beta and F laws for
            the sample covariance, a simulation for MCD, and held-out scores for shrinkage.
            "chi2" is the classical rule, which treats the estimate as the truth.
        correction : {None, "bonferroni", "holm", "benjamini_hochberg"}
            Treat the rows of each table as one family of tests. With the first two, ``alpha``
            is the chance of any false alarm in it; with the last, their share of the flags.
        h, seed
            For `covariance.mcd`.
        shrinkage, standardize
            For `covariance.ledoit_wolf`.
        """
        alpha = check_alpha(alpha)
        check_correction(correction)
        if cutoff not in ("calibrated", "chi2"):
            raise ValueError(
                f'Unknown cutoff={cutoff!r}: choose "calibrated" or "chi2", and set the rate '
                "with alpha."
            )
        table = read_table(baseline, what="the baseline")
        options = {"h": h, "seed": seed, "shrinkage": shrinkage, "standardize": standardize}
        estimate = estimate_from(table, covariance, options)
        whitening = whitening_for(estimate)
        squared = squared_distances(table, estimate, whitening)
        laws: tuple[Law, Law] = (ChiSquare(table.values.shape[1]),) * 2
        if cutoff == "calibrated":
            squared, laws = calibrate(table.values, estimate, whitening, squared)
        scores = pd.Series(squared, index=table.index)
        return cls(
            estimate, alpha, correction, laws[1], laws[0], _whitening=whitening, _baseline=scores
        )

    @classmethod
    def known(
        cls,
        center: Any,
        covariance: Any,
        *,
        alpha: float = 0.01,
        correction: Correction | None = None,
    ) -> "Detector":
        """A detector for a normal distribution whose parameters are given, so that D² is χ².

        >>> Detector.known([0, 0], [[4, 0], [0, 1]]).score([2, 3]).round(4)
           squared_distance  p_value  flagged
        0              10.0   0.0067     True
        """
        check_correction(correction)
        metric = Metric(covariance)
        matrix = np.asarray(metric.covariance)
        row = read_table(center, what="the centre", columns=metric.columns, width=len(matrix))
        if len(row.values) != 1:
            raise ValueError(f"Expected one row as the centre, but got {len(row.values)}.")
        estimate = Estimate(
            center=row.values[0].copy(),
            matrix=matrix,
            columns=row.columns,
            n_rows=0,
            method="known",
        )
        law, nothing = ChiSquare(len(matrix)), pd.Series(dtype=float)
        return cls(
            estimate,
            check_alpha(alpha),
            correction,
            law,
            law,
            _whitening=Whitening(matrix),
            _baseline=nothing,
        )

    @property
    def cutoff(self) -> float:
        """The D² above which one new row is flagged."""
        return float(self.law.cutoff(self.alpha))

    @property
    def baseline_cutoff(self) -> float:
        """The D² above which a baseline row is flagged, before any correction."""
        return float(self.baseline_law.cutoff(self.alpha))

    @property
    def baseline_scores(self) -> pd.DataFrame:
        """The table of `score` for the rows it was fitted on, under the law for such rows.

        With calibrated shrinkage, each row's D² is measured from the other rows alone.
        """
        return self._table(self._baseline.to_numpy(), self.baseline_law, self._baseline.index)

    def score(self, new: Any) -> pd.DataFrame:
        """``squared_distance``, ``p_value`` and ``flagged`` for rows not in the baseline.

        The table keeps the rows' labels. A correction adds the column ``adjusted_p_value``.
        """
        table = self._read(new)
        squared = squared_distances(table, self.estimate, self._whitening)
        is_named_row = table.single and isinstance(new, pd.Series) and new.name is not None
        return self._table(squared, self.law, pd.Index([new.name]) if is_named_row else table.index)

    def explain(self, row: Any) -> pd.DataFrame:
        """Which columns make one row far, the most to blame first.

        Returns
        -------
        DataFrame
            For each column its ``value``; ``z_alone``, its z-score; the value ``expected`` from
            the row's other columns; ``z_given_others``, the gap between the two in SDs of such
            gaps; and ``squared_distance_without`` it, which is D² less the square of that.

        Examples
        --------
        >>> Detector.known([0, 0], [[1, 0.8], [0.8, 1]]).explain([0, 1.8]).round(2)
            value  z_alone  expected  z_given_others  squared_distance_without
        X2    1.8      1.8      0.00             3.0                      0.00
        X1    0.0      0.0      1.44            -2.4                      3.24
        """
        table = self._read(row)
        if len(table.values) != 1:
            raise ValueError(f"explain takes one row, such as df.loc[7], not {len(table.values)}.")
        values, whitening = table.values[0], self._whitening
        d = values - np.asarray(self.estimate.center)
        axes, z = whitening(np.diag(whitening.scale)), whitening(d[None])[0]
        lengths = np.linalg.norm(axes, axis=1)
        given_others = axes @ z / lengths
        columns = {
            "value": values,
            "z_alone": d / whitening.scale,
            "expected": values - given_others * whitening.scale / lengths,
            "z_given_others": given_others,
            "squared_distance_without": np.maximum(z @ z - given_others**2, 0),
        }
        blame = pd.DataFrame(columns, index=list(table.columns or table.names))
        return blame.iloc[np.argsort(-np.abs(given_others), kind="stable")]

    def _read(self, rows: Any) -> Table:
        width = len(self._whitening.scale)
        return read_table(rows, what="the new rows", columns=self.estimate.columns, width=width)

    def _table(self, squared: np.ndarray, law: Law, index: pd.Index | None) -> pd.DataFrame:
        return score_table(squared, law.p_value(squared), self.alpha, index, self.correction)

    def _describe(self) -> list[str]:
        fitted = len(self._baseline)
        lines = [
            f"Detector: {self.estimate.describe() if fitted else 'known centre and covariance'}",
            f"At alpha = {self.alpha:g} one new row is flagged above D² = {self.cutoff:.4g} "
            f"({self.law})",
        ]
        if self.correction:
            lines.append(f"Correction for many rows: {self.correction}")
        if fitted:
            lines.append(f"Baseline rows flagged: {self.baseline_scores.flagged.sum():,}")
        return lines

    def __repr__(self) -> str:
        return "\n".join(self._describe())

    def _repr_html_(self) -> str:
        return f"<p>{'<br>'.join(map(html.escape, self._describe()))}</p>"
