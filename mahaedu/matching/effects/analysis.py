"""``design.effect``: choose the variance that suits the design, and say what was done."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt
from typing import TYPE_CHECKING, Any

import numpy as np

from mahaedu.matching.balance.terms import columns_of
from mahaedu.progress import Progress

from .abadie_imbens import abadie_imbens
from .model import OutcomeModel
from .outcome import Outcome, matched_rows, read_outcome
from .regression import clustered, regress, robust
from .resampling import subsampled
from .result import Effect
from .strata import stratified

if TYPE_CHECKING:
    from mahaedu.matching.design import Design

#: The variances that each family of designs allows, its default first.
_ANY = ("subsampling", "hc0", "hc3")
VARIANCES = {
    "replacement": ("abadie_imbens", *_ANY),
    "pairs": ("clustered", *_ANY),
    "full": ("abadie_imbens", "clustered", *_ANY),
    "strata": ("stratified", "clustered", *_ANY),
}
MOST_NEIGHBOURS = 100

SCORE_NOTE = (
    "The standard error treats the estimated propensity score as known. That errs on the large "
    "side for the ATE; for the ATT or ATC it usually does, but can err either way when effects "
    "vary. It leaves out any bias from a wrong score model."
)


def effect(
    design: Design,
    outcome: Outcome,
    *,
    bias_correction: Any = False,
    adjust: bool | Sequence[str] = False,
    level: float = 0.95,
    target: str = "population",
    variance: str | None = None,
    variance_neighbours: int = 2,
    fraction: float | None = None,
    draws: int = 200,
    seed: int = 0,
    progress: Progress | None = None,
) -> Effect:
    """Estimate the effect of treatment, with a standard error that is valid for this design.

    The estimate is the difference between the arms' means under ``design.weights``. The standard
    error is that of Abadie and Imbens for matching with replacement and full matching, where one
    unit can serve several; is clustered by matched set for matching without replacement; and for
    strata adds the variances within and between them. For full matching it includes the noise in
    the slopes of a least-squares correction. No standard error covers the bias left by inexact
    matches or by an unmeasured confounder.

    Parameters
    ----------
    outcome : column name, Series or array
        A Series is aligned on the study's index, so the outcome can be kept out of the study until
        the design is fixed. Unmatched rows may lack a value.
    bias_correction : bool, list of str, or model
        Correct each match for its remaining gap, with a regression fitted to the units that serve
        as matches, weighted by use. ``True`` is least squares on the covariates, and a list names
        other terms, such as ``["age", "I(age**2)"]``. Any object with ``fit(X, y)`` and
        ``predict(X)`` will do: a copy is fitted, with ``sample_weight`` if it takes that.
    adjust : bool or list of str
        Instead, report the coefficient of treatment in one weighted regression on treatment and
        the covariates, or the listed terms. The weights are scaled to average 1 in each arm.
        The arms share their slopes, so prefer ``bias_correction`` if effects may vary.
    level : float
        The confidence level.
    target : {"population", "sample"}
        Whether the interval is for the population that the units came from, or for units with
        just these covariates. Only Abadie-Imbens and stratified variances tell the two apart.
    variance : {"abadie_imbens", "clustered", "stratified", "subsampling", "hc0", "hc3"}, optional
        Overrides the choice above. Full matching and strata also take ``"clustered"``, which is
        too large if effects vary. HC0 and HC3 ignore the matching, and are for comparison.
    variance_neighbours : int
        Abadie-Imbens only: how many nearest units of its own arm estimate a unit's outcome
        variance, ties included. With 0, all units are assumed to have the same variance.
    fraction, draws, seed, progress
        Subsampling only: the share of each arm in a draw (by default the smaller arm keeps the
        square root of its size, and at least 20 rows), the number of draws, their seed, and a
        function called with ``(stage, done, total)``.

    Returns
    -------
    Effect

    Examples
    --------
    >>> import mahaedu as me
    >>> data, covariates = me.datasets.nsw_cps(), me.datasets.NSW_COVARIATES
    >>> design = me.Study(data, treatment="treat", covariates=covariates).nearest(replace=True)
    >>> result = design.effect("re78", variance_neighbours=0)
    >>> round(result.estimate, 2), round(result.se, 2)
    (1923.5, 943.96)
    >>> result.method
    'Abadie-Imbens, with one common variance'
    """
    variance = _choose(design, variance, target, variance_neighbours)
    if fraction is not None and variance != "subsampling":
        raise ValueError(
            "fraction is for subsampling. Add variance='subsampling', or leave it out."
        )
    study, matches, rows = design.study, design.matches, matched_rows(design)
    if isinstance(outcome, str) and outcome in set(columns_of(design)) - set(study.covariates):
        raise ValueError(
            f"The design matches on {outcome!r}, which hides any effect on it. Take it out of "
            "exact= and covariate_calipers=, and match again."
        )
    # A subsample may match any row.
    name, y = read_outcome(study, outcome, rows | (variance == "subsampling"))
    model = OutcomeModel.read(study, name, bias_correction, adjust)
    modelled, treated = model.apply(design, y), study.treated[rows]
    focal, sets = matches.count[rows] > 0, np.empty(0, dtype=int)
    if matches.sets is not None:
        sets = matches.sets[rows]
    population, notes = target == "population", list[str]()

    if variance == "abadie_imbens":
        fit = abadie_imbens(
            design, modelled.y, modelled.roles, near=variance_neighbours, population=population
        )
        if design.family == "full":  # its forced matches are far, so the slopes' noise matters
            fit = fit._replace(variance=fit.variance + modelled.slope_variance)
    elif variance == "stratified":
        fit, notes = stratified(modelled.working, treated, focal, sets, population=population)
    elif variance == "subsampling":
        fit = subsampled(
            design, y, model, modelled.estimate,
            fraction=fraction, draws=draws, seed=seed, progress=progress,
        )  # fmt: skip
    else:
        regression = modelled.regression or regress(
            modelled.working, treated, matches.weights[rows], np.empty((len(treated), 0))
        )
        if variance == "clustered":
            fit = clustered(regression, sets, modelled.roles.parameters)
        else:
            fit = robust(regression, variance)

    if design.uses_score and study.score_is_estimated and variance != "subsampling":
        notes.append(SCORE_NOTE)
    scope = "" if population else " (these units only, not their population)"
    return Effect(
        outcome=name,
        estimand=design.estimand,
        population=design.population + scope,
        estimate=modelled.estimate,
        se=sqrt(fit.variance),
        method=fit.method,
        adjustment=model.describe(),
        df=float(fit.df),
        level=level,
        notes=tuple(notes),
    )


def _choose(design: Design, variance: str | None, target: str, near: int) -> str:
    allowed = VARIANCES[design.family]
    if variance == "bootstrap":
        raise ValueError(
            "The bootstrap gives a wrong variance for matching estimators. Leave out variance=, "
            "or use variance='subsampling'."
        )
    if variance is not None and variance not in allowed:
        raise ValueError(f"For this design, variance must be one of {allowed}, not {variance!r}.")
    variance = variance or allowed[0]
    if target not in ("population", "sample"):
        raise ValueError(f"target must be 'population' or 'sample', not {target!r}.")
    if target == "sample" and variance not in ("abadie_imbens", "stratified"):
        raise ValueError(
            f"The {variance} variance has no version for target='sample'. Leave target out: the "
            "population's interval is wide enough for the sample too."
        )
    if not isinstance(near, int | np.integer) or not 0 <= near <= MOST_NEIGHBOURS:
        raise ValueError(
            f"variance_neighbours must be a whole number from 0 to {MOST_NEIGHBOURS}, not {near!r}."
        )
    return variance
