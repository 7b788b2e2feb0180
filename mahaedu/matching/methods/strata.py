"""Designs that compare the arms within strata: exact, coarsened and by subclasses of the score.

They need no distances and meet no ties. Each gives every row the number of a stratum, and then
every unit is matched to all the units of the other arm that have the same number.
"""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral

import numpy as np
import pandas as pd

from mahaedu.matching.columns import Column, require_names
from mahaedu.matching.matches import Matches
from mahaedu.matching.options import Bins, DesignOptions, require_count
from mahaedu.matching.row_groups import RowGroups, combine

#: The most bins for one covariate.
MAX_BINS = 1_000_000


def stratify(strata: np.ndarray, treated: np.ndarray, estimand: str = "ATT") -> Matches:
    """Link the two arms of each stratum. A stratum that lacks an arm is left out.

    For the ATT, a control in a stratum of n₁ treated units and n₀ controls gets the weight n₁ / n₀.

    >>> strata, treated = np.array([0, 0, 0, 1, 1, 2]), np.array([1, 0, 0, 1, 0, 0], dtype=bool)
    >>> stratify(strata, treated).weights
    array([1. , 0.5, 0.5, 1. , 1. , 0. ])
    """
    arms = RowGroups(2 * strata + treated)  # a group for each arm of each stratum
    units, controls = np.full((2, strata.max() + 1), -1)
    units[strata[treated]] = arms.first[treated]
    controls[strata[~treated]] = arms.first[~treated]
    kept = (units >= 0) & (controls >= 0)
    units, controls = units[kept], controls[kept]

    links = {
        "ATT": [(units, controls)],
        "ATC": [(controls, units)],
        "ATE": [(units, controls), (controls, units)],
    }
    source, target = np.hstack(links[estimand])
    sets = np.where(kept, kept.cumsum() - 1, -1)[strata]
    return Matches(arms, source, target, np.full(len(source), np.nan), np.nan, sets)


def match(
    columns: Mapping[Hashable, Column], treated: np.ndarray, options: DesignOptions
) -> tuple[Matches, dict[Hashable, np.ndarray]]:
    """Exact or coarsened matching, and the cutpoints. A stratum is one combination of bins."""
    cuts = cutpoints(columns, options.bins) if options.method == "coarsened" else {}
    keys = [
        bin_numbers(column.values, cuts[name]) if name in cuts else column.values
        for name, column in columns.items()
    ]
    return stratify(combine(keys, len(treated)), treated, options.estimand), cuts


def subclassify(
    score: np.ndarray, treated: np.ndarray, options: DesignOptions
) -> tuple[Matches, dict[Hashable, np.ndarray]]:
    """Strata between quantiles of the score in the estimand's population, and the cutpoints."""
    estimand = options.estimand
    target = score if estimand == "ATE" else score[treated == (estimand == "ATT")]
    count = require_count(
        options.subclasses, "subclasses", most=len(target), because=" (one for each unit)"
    )
    cuts = np.quantile(target, np.arange(1, count) / count)
    return stratify(bin_numbers(score, cuts), treated, estimand), {"score": cuts}


def cutpoints(columns: Mapping[Hashable, Column], bins: Bins | None) -> dict[Hashable, np.ndarray]:
    """Where each numeric covariate is cut: as ``bins`` says, or else by Sturges' rule."""
    if not (bins is None or isinstance(bins, Integral | Mapping)):
        raise ValueError('bins takes a number of bins, or a dict such as {"age": [35, 45]}.')
    default, bins = (None, bins) if isinstance(bins, Mapping) else (bins, {})
    for name in require_names(list(bins), list(columns), "bins", "the covariates"):
        if columns[name].levels is not None:
            raise ValueError(f"{name} holds categories, which cannot be cut. Merge them instead.")
    cuts = {}
    for name, column in columns.items():
        if column.levels is not None:
            continue
        if name in bins:
            cuts[name] = _cuts(name, column.values, bins[name])
            continue
        sturges = int(np.ceil(np.log2(len(column.values)) + 1))
        count = require_count(sturges if default is None else default, "bins", most=MAX_BINS)
        if len(pd.unique(column.values)) > count:  # or else it is matched exactly
            cuts[name] = _cuts(name, column.values, count)
    return cuts


def _cuts(name: Hashable, values: np.ndarray, choice: object) -> np.ndarray:
    if isinstance(choice, str) or not isinstance(choice, Iterable):
        count = require_count(choice, f"The number of bins for {name}", most=MAX_BINS)
        return np.linspace(values.min(), values.max(), count + 1)[1:-1]
    cuts = np.asarray(list(choice))
    if cuts.ndim != 1 or cuts.dtype.kind not in "iuf" or np.isnan(cuts).any():
        raise ValueError(f"The cutpoints for {name} must be a list of numbers, not {choice!r}.")
    return np.unique(cuts.astype(float))


def bin_numbers(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Bins are closed on the left. A value that misses a cut only by rounding is on it.

    >>> bin_numbers(np.array([0.2, 0.3, 0.4]), np.array([0.1 + 0.2]))
    array([0, 1, 1])
    """
    return cuts.searchsorted(values + 8 * np.finfo(float).eps * np.abs(values), side="right")
