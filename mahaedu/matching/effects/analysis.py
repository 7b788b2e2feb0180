"""``design.effect``: the estimate, the variance that suits it, and an account of both."""

from math import nan
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mahaedu.matching.balance.terms import columns_of
from mahaedu.matching.matched import MatchedStudy

from . import abadie_imbens
from .model import EstimatedMeans, OutcomeModel
from .options import EffectOptions
from .outcome import Outcome, read_outcome, read_subgroups
from .resampling import subsampled
from .result import Effect, Variance, summarise
from .roles import Roles
from .textbook import textbook_variance

SCORE_NOTE = (
    "The standard error treats the estimated propensity score as known. That errs on the large "
    "side for the ATE; for the ATT or ATC it usually does, but can err either way when effects "
    "vary. It leaves out any bias from a wrong score model."
)
NOBODY_NOTE = "None of the matched units whose effect is estimated is in this subgroup."
ONE_ARM_NOTE = (
    "Every match is from another subgroup, so the estimate includes any gap between them."
)


def effect(design: MatchedStudy, outcome: Outcome, **keywords: Any) -> Effect:
    """The effect on all the matched units of the estimand. `Design.effect` has the keywords."""
    options, roles = EffectOptions(**keywords), Roles.of(design)
    name, y, model = _read(design, outcome, options)
    estimate, population = model.apply(roles, y), options.target == "population"

    if estimate.fit.terms is not None and not options.names_a_variance:
        variance = abadie_imbens.corrected(
            design.matches, roles, y, estimate.fit, model.X, population=population
        )
    elif (method := options.textbook_variance(design.family)) == "subsampling":
        variance = subsampled(design, y, model, options)
    else:
        variance = textbook_variance(design, y, estimate, method, options)
        if design.uses_score and design.study.score_is_estimated:
            variance = variance._replace(notes=(*variance.notes, SCORE_NOTE))
    return _result(design, name, y, roles, estimate, variance, options)


def effects_by(
    design: MatchedStudy, outcome: Outcome, by: Outcome, **keywords: Any
) -> pd.DataFrame:
    """The effect on the focal rows of each subgroup, each compared with its own matches.

    Those matches may belong to other subgroups, so membership is one more term to correct for.
    """
    options = EffectOptions(**keywords)
    Roles.of(design)  # refuses a design that matched nobody
    if options.adjust is not False or options.names_a_variance:
        raise ValueError(
            "by= has its own variance, and takes no adjust=, variance= or variance_neighbours=. "
            "Leave them out, or make a study of each subgroup."
        )
    name, y, model = _read(design, outcome, options)
    subgroups = read_subgroups(design, by, name)
    X = model.X if model.option else design.study.coded().to_numpy()
    rows = []
    for code, label in enumerate(subgroups.cat.categories):
        members = subgroups.cat.codes.to_numpy() == code
        roles = Roles.of(design, members)
        if not roles.count:
            rows.append({"units": 0, "notes": NOBODY_NOTE})
            continue
        own = model.with_term(f"{subgroups.name}[{label}]", members) if model.option else model
        estimate = own.apply(roles, y)
        if roles.count > 1:
            variance = abadie_imbens.corrected(
                design.matches, roles, y, estimate.fit, X, population=options.target != "sample"
            )
        else:
            variance = Variance(nan, nan, "none", ("One unit gives no standard error.",))
        found = _result(design, name, y, roles, estimate, variance, options)
        arms = roles.treated[members & (roles.weights > 0)]
        notes = [ONE_ARM_NOTE] * bool(arms.all() or not arms.any()) + [*found.notes]
        rows.append(
            {
                "units": roles.count,
                "estimate": found.estimate,
                "se": found.se,
                "low": found.ci[0],
                "high": found.ci[1],
                "p_value": found.p_value,
                "unadjusted": found.unadjusted,
                "treated_mean": found.treated_mean,
                "control_mean": found.control_mean,
                "notes": " ".join(notes),
            }
        )
    table = pd.DataFrame(rows, index=subgroups.cat.categories.rename(subgroups.name))
    table["notes"] = table.pop("notes")  # last, even if the first subgroup has nothing else
    return table if any(row["notes"] for row in rows) else table.drop(columns="notes")


def _read(
    design: MatchedStudy, outcome: Outcome, options: EffectOptions
) -> tuple[str, NDArray, OutcomeModel]:
    """The outcome's name and values, and the model for it."""
    study = design.study
    if isinstance(outcome, str) and outcome in set(columns_of(design)) - set(study.covariates):
        raise ValueError(
            f"The design matches on {outcome!r}, which hides any effect on it. Take it out of "
            "exact= and covariate_calipers=, and match again."
        )
    # A subsample may match any row.
    needed = (design.matches.weights > 0) | (options.variance == "subsampling")
    name, y = read_outcome(study, outcome, needed)
    model = OutcomeModel.read(study, name, options.bias_correction, options.adjust, options.seed)
    return name, y, model


def _result(
    design: MatchedStudy,
    name: str,
    y: NDArray,
    roles: Roles,
    estimate: EstimatedMeans,
    variance: Variance,
    options: EffectOptions,
) -> Effect:
    scope = " (these units only, not their population)" * (options.target == "sample")
    weights = estimate.fit.weights
    return summarise(
        y,
        outcome=name,
        estimand=design.estimand,
        population=design.population + scope,
        means=estimate.means,
        plain_means=roles.means(y, roles.weights),
        weights=(weights[roles.treated], weights[~roles.treated]),
        variance=variance._replace(notes=estimate.notes + variance.notes),
        adjustment=estimate.adjustment,
        scale=options.scale,
        level=options.level,
        rare_events=options.bias_correction is not False and options.adjust is False,
    )
