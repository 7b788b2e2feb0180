"""`Study`: data, a treatment and covariates, with a method for each kind of design."""

from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import expit

from mahaedu.progress import Progress, silent

from ._large.groups import combine
from .design import Design
from .matches import MAX_PAIRS
from .methods import replacement, strata
from .methods.greedy import ORDERS, greedy
from .methods.optimal import optimal_full, optimal_pairs
from .options import ESTIMANDS, require_choice, require_count, require_one_arm
from .sample import Sample


class Study(Sample):
    """Who was treated, and what is known about them from before treatment.

    Each design method returns a `Design`, and none of them reads an outcome.

    Parameters
    ----------
    data : DataFrame
        One row a unit, with an index that does not repeat. The study keeps a copy, so later
        changes to ``data`` do not reach it.
    treatment : column name
        A column of 0 and 1, of booleans, or of any two labels.
    covariates : list of column names
        Numbers, booleans, dates (counted in days), text or categories, with no missing values.
        Once each category has a column of its own, a distance or score takes up to 500 columns.
    treated : label, optional
        The value of ``treatment`` that marks the treated, if it is not 1 or True.
    score : column name, Series or array, optional
        Propensity scores of your own, as probabilities. By default a logistic regression on the
        covariates is fitted when a design first needs one.

    Attributes
    ----------
    index : Index
        The labels of the rows.
    treatment : column name
    covariates : tuple
    treated : bool array
        Whether each row is treated.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"treat": [1, 1, 0, 0], "x": [0, 2, 1.5, 4]}, index=list("abcd"))
    >>> study = Study(data, treatment="treat", covariates=["x"])
    >>> study.nearest(distance="euclidean").pairs
      treated control  distance
    0       a       d       4.0
    1       b       c       0.5
    >>> study.optimal(distance="euclidean").total_distance
    3.5
    """

    def nearest(
        self,
        *,
        distance: str = "mahalanobis",
        covariance: Any = "sample",
        on: Sequence[Hashable] | None = None,
        estimand: str = "ATT",
        ratio: int = 1,
        replace: bool = False,
        order: str = "closest",
        seed: int = 0,
        caliper: float | None = None,
        score_caliper: float | None = None,
        covariate_calipers: Mapping[Any, float] | None = None,
        exact: Sequence[Hashable] | None = None,
        tie_tolerance: float | None = None,
        progress: Progress | None = None,
    ) -> Design:
        """Match each unit to its nearest neighbours in the other arm.

        Distances within 1e-10 of each other are tied. With replacement all tied partners are
        kept and share the weight. Without it the lowest row wins.

        With replacement, ``ratio`` may ask for up to 20 million pairs. Tied pairs are not listed,
        and have no limit, except in two cases where they may number 20 million: with replacement
        under several calipers on continuous columns, and without it under a caliper when the
        distance has thousands of values, one of which many rows share.

        Parameters
        ----------
        distance : str
            "mahalanobis", "rank_mahalanobis", "euclidean", "scaled_euclidean", or the gap in the
            propensity score on the "logit" or the "probability" scale.
        covariance : str, matrix or estimate
            The S of a Mahalanobis distance, or the variances of a scaled one: "sample" (all
            rows), "pooled" (within the arms), "mcd", "ledoit_wolf", or a matrix for the columns
            of `coded`.
        on : list of covariates, optional
            Those in the distance. The score always uses them all.
        estimand : {"ATT", "ATC", "ATE"}
            Who seeks partners: the treated, the controls or, with replacement, everyone.
        ratio : int
            Partners for each unit. Everyone gets a first before anyone gets a second.
        replace : bool
            Whether a partner may serve more than once.
        order : str
            Who chooses first without replacement: the "closest" remaining pair, the rows of the
            "data" in turn, the unit "farthest" from its nearest partner, the "largest" or
            "smallest" score, or "random" with ``seed``.
        caliper : float, optional
            The greatest distance between partners, in the distance's own units.
        score_caliper : float, optional
            The greatest gap in the logit of the score, in its SDs over all rows.
        covariate_calipers : dict, optional
            The greatest gap in single columns, in their own units, such as ``{"age": 2}``.
        exact : list of column names, optional
            Columns on which partners must agree. They need not be covariates.
        tie_tolerance : float, optional
            With replacement, also keep partners whose D² is within this of the last one's, as
            the R package Matching does.
        progress : callable, optional
            Called now and then with a stage, the work done and the total.
        """
        options = self._record(locals())
        focal, others = self._arms(estimand, ratio)
        require_choice(order, ORDERS, "order")
        if not isinstance(replace, bool | np.bool_):
            raise ValueError(f"replace must be True or False, not {replace!r}.")
        if not isinstance(seed, Integral) or seed < 0:
            raise ValueError(f"seed must be a whole number that is not negative, not {seed!r}.")
        if not replace:
            require_one_arm(estimand, "Matching without replacement")
            if tie_tolerance is not None:
                raise ValueError("tie_tolerance needs replace=True: only then are ties kept.")
        elif (
            wanted := ratio * (len(self.treated) if estimand == "ATE" else len(focal))
        ) > MAX_PAIRS:
            raise ValueError(
                f"ratio={ratio} asks for {wanted:,} pairs, over the limit of {MAX_PAIRS:,}. "
                "Lower it, or use full() or subclassify() to give every row a weight."
            )
        space, progress = self._space(options), progress or silent
        if not replace:
            priority = self._priority(order, seed)
            matches = greedy(
                space, focal, others, ratio=ratio, order=order, priority=priority, progress=progress
            )
        elif estimand == "ATE":
            matches = replacement.both_ways(space, ratio, progress)
        else:
            matches = replacement.neighbours(space, focal, others, ratio, progress)
        return Design(self, "nearest", options, matches, space)

    def optimal(
        self,
        *,
        distance: str = "mahalanobis",
        covariance: Any = "sample",
        on: Sequence[Hashable] | None = None,
        estimand: str = "ATT",
        ratio: int = 1,
        caliper: float | None = None,
        score_caliper: float | None = None,
        covariate_calipers: Mapping[Any, float] | None = None,
        exact: Sequence[Hashable] | None = None,
        progress: Progress | None = None,
    ) -> Design:
        """Match without replacement so that the total distance is the least possible.

        If calipers, strata or a shortage of partners get in the way, it first matches as many
        units as possible, then makes as many pairs as possible, and then minimises the total.
        Among equally good matchings the choice is arbitrary, but the same on every run. The
        options are those of `nearest`.

        In each stratum it makes up to 250,000 pairs, from any number of candidates. Identical
        rows count once towards that limit.
        """
        options = self._record(locals())
        focal, others = self._arms(estimand, ratio)
        require_one_arm(estimand, "Optimal pair matching")
        space = self._space(options)
        matches = optimal_pairs(space, focal, others, ratio, progress or silent)
        return Design(self, "optimal", options, matches, space)

    def full(
        self,
        *,
        distance: str = "mahalanobis",
        covariance: Any = "sample",
        on: Sequence[Hashable] | None = None,
        estimand: str = "ATT",
        caliper: float | None = None,
        score_caliper: float | None = None,
        covariate_calipers: Mapping[Any, float] | None = None,
        exact: Sequence[Hashable] | None = None,
        progress: Progress | None = None,
    ) -> Design:
        """Put every unit in a set with the other arm, at the least total distance.

        Each set has one treated unit and some controls, or one control and some treated units.
        Only a unit with no allowed partner is left out. The options are those of `nearest`; the
        estimand changes the weights and not the sets.

        In each stratum the smaller arm may have up to 250,000 distinct rows.
        """
        options = self._record(locals())
        require_choice(estimand, ESTIMANDS, "estimand")
        space = self._space(options)
        matches = optimal_full(space, estimand, progress or silent)
        return Design(self, "full", options, matches, space)

    def exact(self, *, on: Sequence[Hashable] | None = None, estimand: str = "ATT") -> Design:
        """Compare units that agree on every covariate, or on those in ``on``.

        A stratum that lacks an arm is left out.
        """
        options = self._record(locals())
        require_choice(estimand, ESTIMANDS, "estimand")
        keys = [column.values for column in self._chosen(options["on"]).values()]
        matches = strata.stratify(combine(keys, len(self.treated)), self.treated, estimand)
        return Design(self, "exact", options, matches)

    def coarsened(
        self, bins: Any = None, *, on: Sequence[Hashable] | None = None, estimand: str = "ATT"
    ) -> Design:
        """Cut the numeric covariates into bins, and match exactly on bins and categories.

        Parameters
        ----------
        bins : dict or int, optional
            For each covariate, its cutpoints or a number of bins of equal width, as in
            ``{"age": [35, 45], "income": 4}``; or one number for all. A value on a cutpoint goes
            in the upper bin. Other covariates get ⌈log₂ n⌉ + 1 bins (Sturges' rule), or are
            matched exactly if they have no more values than that.
        on, estimand
            As in `exact`.
        """
        options = self._record(locals())
        require_choice(estimand, ESTIMANDS, "estimand")
        chosen = self._chosen(options["on"])
        cuts = strata.cutpoints(chosen, bins)
        keys = [
            strata.bin_numbers(column.values, cuts[name]) if name in cuts else column.values
            for name, column in chosen.items()
        ]
        matches = strata.stratify(combine(keys, len(self.treated)), self.treated, estimand)
        return Design(self, "coarsened", options | {"bins": deepcopy(bins)}, matches, None, cuts)

    def subclassify(self, subclasses: int = 6, *, estimand: str = "ATT") -> Design:
        """Compare units within subclasses of the propensity score.

        The cutpoints are quantiles of the score among the treated (ATT), the controls (ATC) or
        everyone (ATE). A subclass that lacks an arm is left out.
        """
        options = self._record(locals())
        require_choice(estimand, ESTIMANDS, "estimand")
        score = expit(self._score.logit)
        target = score if estimand == "ATE" else score[self.treated == (estimand == "ATT")]
        require_count(subclasses, "subclasses", most=len(target), because=" (one for each unit)")
        cuts = np.quantile(target, np.arange(1, subclasses) / subclasses)
        matches = strata.stratify(strata.bin_numbers(score, cuts), self.treated, estimand)
        return Design(self, "subclassify", options, matches, None, {"score": cuts})

    def _arms(self, estimand: str, ratio: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that seek partners and the rows they choose from."""
        require_choice(estimand, ESTIMANDS, "estimand")
        seeks = self.treated != (estimand == "ATC")
        focal, others = np.flatnonzero(seeks), np.flatnonzero(~seeks)
        require_count(ratio, "ratio", most=MAX_PAIRS)
        return focal, others

    def _priority(self, order: str, seed: int) -> np.ndarray | None:
        if order in ("largest", "smallest"):
            return self._score.logit * (-1 if order == "largest" else 1)
        if order == "random":
            return np.random.default_rng(seed).permutation(len(self.treated))
        return np.arange(len(self.treated)) if order == "data" else None
