"""Designs that compare the arms within strata: exact, coarsened and by subclasses of the score."""

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from mahaedu.matching._large.groups import Groups, combine
from mahaedu.matching.columns import Column, require_names
from mahaedu.matching.matches import Matches
from mahaedu.matching.options import DesignOptions, require_count

#: The most bins for one covariate.
MAX_BINS = 1_000_000


def stratify(strata: np.ndarray, treated: np.ndarray, estimand: str) -> Matches:
    """Match each focal row to every row of the other arm in its stratum."""
    groups = Groups(2 * strata + treated)
    leaders = np.full((strata.max() + 1, 2), -1)
    leaders[strata, treated.astype(np.intp)] = groups.leader
    kept = (leaders >= 0).all(axis=1)
    controls, units = leaders[kept].T
    source = {"ATT": [units], "ATC": [controls], "ATE": [units, controls]}[estimand]
    target = {"ATT": [controls], "ATC": [units], "ATE": [controls, units]}[estimand]
    sets = np.where(kept, kept.cumsum() - 1, -1)[strata]
    distance = np.full(len(units) * len(source), np.nan)
    return Matches(groups, np.concatenate(source), np.concatenate(target), distance, np.nan, sets)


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


def cutpoints(columns: Mapping[Any, Column], bins: Any) -> dict[Any, np.ndarray]:
    """Where each numeric covariate is cut: as ``bins`` says, or else by Sturges' rule."""
    if bins is None or isinstance(bins, Integral):
        default, bins = bins, {}
    elif isinstance(bins, Mapping):
        default = None
    else:
        raise ValueError('bins takes a number of bins, or a dict such as {"age": [35, 45]}.')
    for name in require_names(list(bins), list(columns), "bins", "the covariates"):
        if columns[name].levels is not None:
            raise ValueError(f"{name} holds categories, which cannot be cut. Merge them instead.")
    cuts = {}
    for name, column in columns.items():
        if column.levels is not None:
            continue
        choice = bins.get(name, default)
        if name not in bins:
            choice = int(np.ceil(np.log2(len(column.values)) + 1)) if choice is None else choice
            require_count(choice, "bins", most=MAX_BINS)
            if len(pd.unique(column.values)) <= choice:
                continue  # it has no more values than bins, and is matched exactly
        cuts[name] = _cuts(name, column.values, choice)
    return cuts


def _cuts(name: Any, values: np.ndarray, choice: Any) -> np.ndarray:
    if not pd.api.types.is_list_like(choice):
        require_count(choice, f"The number of bins for {name}", most=MAX_BINS)
        return np.linspace(values.min(), values.max(), choice + 1)[1:-1]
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
