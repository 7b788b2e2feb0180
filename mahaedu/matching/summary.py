"""A design in words: what was done, who was left out and why, and what is now estimated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mahaedu._input.wording import listing

from ._large.neighbours.pairs import has_partner
from .distances import COVARIANCES, DISTANCES, ON_SCORE
from .matched import MatchedStudy
from .options import ORDERS
from .space import Space

ARMS = {True: "treated unit", False: "control"}


def reasons(design: MatchedStudy) -> np.ndarray:
    """Why each row is left out; empty if it is not. The first rule that bars it is named."""
    treated, seeks = design.study.treated, design.in_population
    out = design.matches.weights == 0
    why = np.full(len(out), "", dtype=object)
    for arm in (True, False):
        rows, partner = np.flatnonzero(out & (treated == arm)), ARMS[not arm]
        if design.space is None:
            why[rows] = f"no {partner} in its stratum"
        elif design.family != "full" and not seeks[rows].any():
            why[rows] = "not chosen as a match"
        else:
            for rule, space in _rules(design.space):
                barred = ~has_partner(space, rows, np.flatnonzero(treated != arm))
                why[rows[barred]] = f"no {partner} {rule}"
                rows = rows[~barred]
            why[rows] = f"every eligible {partner} was taken"
    return why


def _rules(space: Space) -> Iterator[tuple[str, Space]]:
    """Each rule alone within the strata, and then all of them together."""
    bare = replace(space, column_calipers=(), caliper=np.inf)
    if space.strata is not None:
        yield "in its stratum", bare
    there = "" if space.strata is None else "of its stratum "
    for caliper in space.column_calipers:
        yield f"{there}within the {caliper.name}", replace(bare, column_calipers=(caliper,))
    if space.caliper < np.inf:
        yield f"{there}within the caliper", replace(bare, caliper=space.caliper)
    if len(space.column_calipers) + (space.caliper < np.inf) > 1:
        yield f"{there}within all the calipers at once", space


def describe(design: MatchedStudy, why: np.ndarray) -> dict[str, str]:
    lines = dict(_method(design))
    if design.study.n_dropped:
        lines["Dropped"] = _dropped(design)
    for arm in (True, False):
        rows = design.study.treated == arm
        left_out = Counter(why[rows].tolist())
        matched, size = left_out.pop("", 0), effective_size(design.matches.weights[rows])
        lines["Treated" if arm else "Controls"] = "; ".join(
            [f"{matched:,} of {rows.sum():,} matched (effective size {size:,.1f})"]
            + [f"{count:,} left out: {reason}" for reason, count in left_out.most_common()]
        )
    if design.space is not None:
        lines["Total distance"] = f"{design.matches.total:,.6g}"
    return lines | {"Estimates": design.population}


def effective_size(weights: np.ndarray) -> float:
    """(Σw)² / Σw²: how many equally weighted units would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _dropped(design: MatchedStudy) -> str:
    """How many rows of each arm had missing values, and the first few labels."""
    arms = design.study.dropped["arm"]
    words = {"treated": "treated", "control": "control", "unknown": "of unknown arm"}
    parts = [
        f"{len(labels):,} {word} ({listing(labels)})"
        for arm, word in words.items()
        if len(labels := arms.index[arms == arm])
    ]
    return f"{len(arms):,} for missing values, before matching: " + "; ".join(parts)


def _method(design: MatchedStudy) -> Iterator[tuple[str, str]]:
    options, study = design.options, design.study
    yield "Design", _title(design)
    on = listing(options.on or study.covariates, most=20)
    if design.space is not None:
        distance, covariance = str(options.distance), options.covariance
        yield "Distance", DISTANCES[distance] + ("" if distance in ON_SCORE else f", on {on}")
        if distance in ("mahalanobis", "scaled_euclidean"):
            yield "Covariance", COVARIANCES[covariance] if isinstance(covariance, str) else "given"
        elif distance == "rank_mahalanobis":
            yield "Covariance", "of the ranks (all rows), rescaled for ties"
    elif design.method != "subclassify":
        yield "Strata on", on
    if design.uses_score:
        fitted = f"logistic regression on {listing(study.covariates, most=20)}"
        yield "Score", fitted if study.score_is_estimated else "given"
    if design.cutpoints:
        cuts = (
            f"{name} at {listing((f'{cut:,.4g}' for cut in at), most=8) or 'no point'}"
            for name, at in design.cutpoints.items()
        )
        yield "Cut", "; ".join(cuts)
    if calipers := "; ".join(_calipers(design)):
        yield "Calipers", calipers
    if options.exact:
        yield "Exact on", listing(options.exact, most=20)
    if design.method == "nearest":
        yield from _order_and_ties(design)
    elif design.space is not None:
        yield "Ties", f"if any, settled by a shuffle of the rows, seed {options.seed}"
    if design.family in ("pairs", "replacement"):
        count = design.matches.count
        if short := int(((count > 0) & (count < options.ratio)).sum()):
            yield "Short of partners", f"{short:,} with fewer than {options.ratio}"
    elif design.matches.sets is not None:
        yield "Matched sets", f"{design.matches.sets.max() + 1:,}"


def _title(design: MatchedStudy) -> str:
    ratio = f"1:{design.options.ratio}"
    return {
        "nearest": f"nearest neighbour, {ratio}, "
        + ("with replacement" if design.family == "replacement" else "without replacement"),
        "optimal": f"optimal matching, {ratio}",
        "full": "optimal full matching",
        "exact": "exact matching",
        "coarsened": "coarsened exact matching",
        "subclassify": f"{design.options.subclasses} subclasses of the propensity score",
    }[design.method]


def _calipers(design: MatchedStudy) -> Iterator[str]:
    options = design.options
    if options.caliper is not None:
        yield f"{float(options.caliper):,.6g} on the distance"
    if options.score_caliper is not None and design.space is not None:
        width = round(design.space.column_calipers[0].width, 9)
        yield f"{float(options.score_caliper):g} SD ({width:.4g}) on the logit of the score"
    for name, width in options.covariate_calipers.items():
        yield f"{float(width):,.6g} on {name}"


def _order_and_ties(design: MatchedStudy) -> Iterator[tuple[str, str]]:
    order, rule = design.options.order, "all kept and sharing the weight"
    if design.family == "pairs":
        seed = f", seed {design.options.seed}" if order == "random" else ""
        yield "Order", f"{order} ({ORDERS[str(order)]}{seed})"
        rule = f"settled by a shuffle of the rows, seed {design.options.seed}"
        if order == "data":
            rule = "each won by the lowest row"
    ties = design.matches.ties
    yield "Ties", f"{ties:,} met, {rule}" if ties else "none met"
