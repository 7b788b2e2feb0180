"""The checked rows of a study, and what can be measured on them before any matching."""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy, deepcopy
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit

from mahaedu._input.wording import listing

from . import columns
from ._large.groups import combine
from .distances import ON_SCORE, coordinates
from .options import require_distance, require_width
from .propensity import Score, fit_score, given_score
from .space import TIE, Band, Space

#: The most entries in a table of all distances. They take 800 MB.
MAX_DISTANCES = 100_000_000


class Sample:
    """The part of `Study` that reads the data. See there for the parameters."""

    def __init__(
        self,
        data: pd.DataFrame,
        *,
        treatment: Hashable,
        covariates: Sequence[Hashable],
        treated: Any = None,
        score: Any = None,
    ) -> None:
        if not isinstance(data, pd.DataFrame):
            raise ValueError(f"A study needs a pandas DataFrame, not a {type(data).__name__}.")
        if not len(data):
            raise ValueError("The data has no rows.")
        if not data.index.is_unique:
            raise ValueError(
                f"The index repeats the labels {listing(data.index[data.index.duplicated()])}, so "
                "pairs could not name their rows. Use data.reset_index(drop=True)."
            )
        self._data, self.index = data.copy(), data.index
        (self.treatment,) = self._names([treatment], "treatment")
        self.covariates = self._names(covariates, "covariates")
        if not self.covariates:
            raise ValueError("covariates is empty. Name at least one column to match on.")
        if treatment in self.covariates:
            raise ValueError(f"The treatment {treatment} cannot be a covariate. Take it out.")
        self.treated = columns.read_treatment(data, treatment, treated)
        self.treated.flags.writeable = False
        self._columns = {name: columns.read_column(data, name) for name in self.covariates}
        for name, column in self._columns.items():
            if column.levels is not None:
                columns.refuse_numbers_as_text(data[name], column)
        if score is not None and pd.api.types.is_scalar(score):
            score = data[self._names(score, "score")[0]]
        self._given = None if score is None else given_score(score, data.index)

    @property
    def data(self) -> pd.DataFrame:
        """The study's copy of the data. You may add columns to it, such as an outcome."""
        if not self._data.index.equals(self.index):
            raise ValueError(
                "The rows of study.data were sorted, dropped or relabelled after the study was "
                "made, so its designs no longer fit them. Make a new Study."
            )
        return self._data

    @property
    def score_is_estimated(self) -> bool:
        """False if the score was passed in, and true if the study fits it."""
        return self._given is None

    @property
    def score(self) -> pd.Series:
        """The propensity score: as given, or from a logistic regression on every covariate."""
        return pd.Series(expit(self._score.logit), index=self.index, name="score")

    @property
    def logit(self) -> pd.Series:
        """The log odds of the score."""
        return pd.Series(self._score.logit, index=self.index, name="logit", copy=True)

    @property
    def coefficients(self) -> pd.Series:
        """The intercept and slopes of the fitted score, on the logit scale."""
        if self._score.coefficients is None:
            raise ValueError("The score was given, not fitted, so it has no coefficients.")
        names = ["Intercept", *self.coded().columns]
        return pd.Series(self._score.coefficients, index=names, name="coefficient", copy=True)

    def coded(self, names: Any = None, *, every_level: bool = False) -> pd.DataFrame:
        """The covariates, or other named columns, as floats.

        A category becomes 0/1 columns such as ``race[white]``, without its first level unless
        ``every_level`` is set.
        """
        chosen = self.covariates if names is None else self._names(names, "names")
        values, labels = columns.code(self._read(chosen), every_level=every_level)
        return pd.DataFrame(values, index=self.index, columns=labels)

    def coordinates(
        self, *, distance: str = "mahalanobis", covariance: Any = "sample", on: Any = None
    ) -> pd.DataFrame:
        """The rows as points whose Euclidean distance is this distance (see `nearest`)."""
        points, names = self._points(distance, covariance, on)
        return pd.DataFrame(points, index=self.index, columns=names, copy=True)

    def distances(
        self, *, distance: str = "mahalanobis", covariance: Any = "sample", on: Any = None
    ) -> pd.DataFrame:
        """The table of distances, with a row for each treated unit and a column for each control.

        No design builds this table: it is here to be looked at, and holds up to 100 million.
        """
        size = int(self.treated.sum()) * int((~self.treated).sum())
        if size > MAX_DISTANCES:
            raise ValueError(
                f"A table of {size:,} distances is over the limit of {MAX_DISTANCES:,}. "
                "nearest(replace=True, ratio=k).pairs lists the k nearest without it."
            )
        points, index = self._points(distance, covariance, on)[0], self.index
        table = cdist(points[self.treated], points[~self.treated])
        return pd.DataFrame(table, index=index[self.treated], columns=index[~self.treated])

    def take(self, rows: Any) -> Self:
        """The study of the rows at these positions, which may repeat, numbered afresh from 0."""
        rows, other = np.arange(len(self.treated))[rows], copy(self)
        other.__dict__.pop("_score", None)
        other.treated = self.treated[rows]
        if other.treated.all() or not other.treated.any():
            raise ValueError("One arm is empty among these rows.")
        other._data = self.data.take(rows)
        other._data.index = other.index = pd.RangeIndex(len(rows))
        other._columns = {name: column.take(rows) for name, column in self._columns.items()}
        other._given = self._given and Score(self._given.logit[rows])
        return other

    def __repr__(self) -> str:
        return (
            f"Study of {self.treatment}: {self.treated.sum():,} treated and "
            f"{(~self.treated).sum():,} controls\nCovariates: {listing(self.covariates, most=20)}"
        )

    @cached_property
    def _score(self) -> Score:
        if self._given:
            return self._given
        return fit_score(
            *columns.code(self._read(self.covariates), every_level=False), self.treated
        )

    def _names(self, names: Any, what: str) -> tuple[Any, ...]:
        return columns.require_names(names, self._data.columns, what, "the columns")

    def _read(self, names: Sequence[Hashable]) -> dict[Any, columns.Column]:
        for name in names:
            if name not in self._columns:
                self._columns[name] = columns.read_column(self.data, name)
        return {name: self._columns[name] for name in names}

    def _chosen(self, on: Any) -> dict[Any, columns.Column]:
        if on is None:
            return self._read(self.covariates)
        names = columns.require_names(on, self.covariates, "on", "the covariates")
        if not names:
            raise ValueError("on is empty. Name at least one covariate, or leave it out.")
        return self._read(names)

    def _points(self, distance: str, covariance: Any, on: Any) -> tuple[np.ndarray, list[Any]]:
        require_distance(distance, covariance, on)
        if distance in ON_SCORE:
            logit = self._score.logit[:, None]
            return (logit if distance == "logit" else expit(logit)), [distance]
        return coordinates(self._chosen(on), self.treated, distance, covariance)

    def _space(self, options: Mapping[str, Any]) -> Space:
        """The points and rules that a design's options describe."""
        strata, caliper = None, np.inf
        if options["caliper"] is not None:
            caliper = require_width(options["caliper"], "caliper")
        if options["exact"]:
            keys = [column.values for column in self._read(options["exact"]).values()]
            strata = combine(keys, len(self.treated))
        bands = [self._band(*item) for item in (options["covariate_calipers"] or {}).items()]
        if options["score_caliper"] is not None:
            sds = require_width(options["score_caliper"], "score_caliper")
            logit = self._score.logit
            bands.insert(0, Band("score caliper", logit, sds * float(logit.std(ddof=1)) + TIE))
        points = self._points(options["distance"], options["covariance"], options["on"])[0]
        # Euclidean distance alone has units, and so must what counts as a tie.
        tie = TIE * (points.std(axis=0).max() or 1) if options["distance"] == "euclidean" else TIE
        return Space(
            np.ascontiguousarray(points),
            self.treated,
            strata,
            tuple(bands),
            caliper + tie,
            float(tie),
            require_width(options.get("tie_tolerance") or 0, "tie_tolerance"),
        )

    def _band(self, name: Hashable, width: Any) -> Band:
        column = self._read([name])[name]
        if column.levels is not None:
            raise ValueError(f"{name} holds categories, so it takes no caliper. Use exact=.")
        width = require_width(width, f"The caliper on {name}")
        values = np.asarray(column.values, dtype=float)
        rounding = 4 * np.finfo(float).eps * np.abs(values).max()  # 1.1 - 0.9 > 0.2
        return Band(f"caliper on {name}", values, width + float(rounding))

    def _record(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A design's keywords, with names checked and copied so that later edits change nothing."""
        options = {key: value for key, value in arguments.items() if key not in _NOT_OPTIONS}
        if not callable(arguments.get("progress") or print):
            raise ValueError("progress takes a function of (stage, done, total), such as print.")
        if "covariance" in options:
            options["covariance"] = deepcopy(options["covariance"])
        if options.get("on") is not None:
            options["on"] = tuple(self._chosen(options["on"]))
        if options.get("exact") is not None:
            options["exact"] = self._names(options["exact"], "exact")
        calipers = options.get("covariate_calipers")
        if calipers is not None:
            if not isinstance(calipers, Mapping):
                raise ValueError('covariate_calipers takes a dict, such as {"age": 2}.')
            self._names(list(calipers), "covariate_calipers")
            options["covariate_calipers"] = dict(calipers)
        if self.treatment in (*(options.get("exact") or ()), *(calipers or ())):
            raise ValueError(f"Partners always differ in the treatment {self.treatment}. Drop it.")
        return options


_NOT_OPTIONS = ("self", "progress")
