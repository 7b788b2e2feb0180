"""The choices that make a design, as one frozen value that is checked before any work is done."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from numbers import Integral, Real

from numpy import bool_

from mahaedu._input.wording import did_you_mean

from .distances import COVARIANCES, DISTANCES, ON_SCORE, CovarianceChoice
from .matches import MAX_PAIRS

ESTIMANDS = ("ATT", "ATC", "ATE")
METHODS = ("nearest", "optimal", "full", "exact", "coarsened", "subclassify")
ORDERS = {
    "closest": "closest pair first",
    "data": "in the order of the rows",
    "farthest": "the unit farthest from its nearest partner first",
    "largest": "largest score first",
    "smallest": "smallest score first",
    "random": "at random",
}

#: A number of bins for every covariate, or for each its own number or its cutpoints.
Bins = int | Mapping[Hashable, int | Sequence[float]]


@dataclass(frozen=True, eq=False, kw_only=True)
class DesignOptions:
    """The name of the `Study` method that makes a design, and that method's arguments.

    Arguments that the method does not take keep their defaults. A design within strata has no
    ``distance``.

    >>> DesignOptions(method="optimal", distance="mahalanobis", ratio=2).family
    'pairs'
    """

    method: str
    estimand: str = "ATT"
    distance: str | None = None
    covariance: CovarianceChoice = "sample"
    on: tuple[Hashable, ...] | None = None
    ratio: int = 1
    replace: bool = False
    order: str | None = None
    seed: int = 0
    caliper: float | None = None
    score_caliper: float | None = None
    covariate_calipers: Mapping[Hashable, float] = field(default_factory=dict)
    exact: tuple[Hashable, ...] = ()
    tie_tolerance: float | None = None
    bins: Bins | None = None
    subclasses: int | None = None

    def __post_init__(self) -> None:
        require_choice(self.method, METHODS, "method")
        require_choice(self.estimand, ESTIMANDS, "estimand")
        if self.family != "strata":
            require_distance(self.distance, self.covariance, self.on)
            self._check_pairing()
            self._check_calipers()
        # Copies, so that a later edit of the caller's matrix or dict changes no design.
        object.__setattr__(self, "covariance", deepcopy(self.covariance))
        object.__setattr__(self, "bins", deepcopy(self.bins))
        object.__setattr__(self, "covariate_calipers", dict(self.covariate_calipers))

    @property
    def family(self) -> str:
        """How units are compared: by "replacement", in "pairs", in "full" sets or in "strata"."""
        if self.method in ("nearest", "optimal"):
            return "replacement" if self.replace else "pairs"
        return "full" if self.method == "full" else "strata"

    @property
    def matched_on_score(self) -> bool:
        """Whether the propensity score is the distance or makes the strata."""
        return self.method == "subclassify" or self.distance in ON_SCORE

    @property
    def uses_score(self) -> bool:
        """Whether the propensity score plays any part, if only in a caliper or the order."""
        ordered = self.family == "pairs" and self.order in ("largest", "smallest")
        return self.matched_on_score or ordered or self.score_caliper is not None

    def _check_pairing(self) -> None:
        require_count(self.ratio, "ratio", most=MAX_PAIRS)
        if self.method == "nearest":
            require_choice(self.order, ORDERS, "order")
        if not isinstance(self.replace, bool | bool_):
            raise ValueError(f"replace must be True or False, not {self.replace!r}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(
                f"seed must be a whole number that is not negative, not {self.seed!r}."
            )
        if self.family == "pairs" and self.estimand == "ATE":
            raise ValueError(
                "Matching without replacement finds partners for one arm only, so it cannot "
                "estimate the ATE. Use nearest(replace=True), full() or a stratified design."
            )
        if self.tie_tolerance is not None:
            if not self.replace:
                raise ValueError("tie_tolerance needs replace=True: only then are ties kept.")
            require_width(self.tie_tolerance, "tie_tolerance")

    def _check_calipers(self) -> None:
        if self.caliper is not None:
            require_width(self.caliper, "caliper")
        if self.score_caliper is not None:
            require_width(self.score_caliper, "score_caliper")
        if not isinstance(self.covariate_calipers, Mapping):
            raise ValueError('covariate_calipers takes a dict, such as {"age": 2}.')
        for name, width in self.covariate_calipers.items():
            require_width(width, f"The caliper on {name}")


def require_choice(value: object, choices: Collection[str], what: str, also: str = "") -> None:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(f'"{choice}"' for choice in choices)
        shown = repr(value) if isinstance(value, str | Real | None) else type(value).__name__
        hint = did_you_mean(value, choices) if isinstance(value, str) else ""
        raise ValueError(f"Unknown {what}={shown}: choose from {listed}{also}.{hint}")


def require_count(value: object, what: str, *, most: int, because: str = "") -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ValueError(
            f"{what} must be a whole number from 1 to {most:,}{because}, not {value!r}."
        )
    return int(value)


def require_width(value: object, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise ValueError(f"{what} must be a number that is not negative, not {value!r}.")


def require_distance(distance: object, covariance: object, on: object) -> None:
    """Refuse a covariance or a list of covariates that this distance would ignore."""
    require_choice(distance, DISTANCES, "distance")
    if isinstance(covariance, str) or covariance is None:
        require_choice(covariance, COVARIANCES, "covariance", ", or give a matrix")
    is_default = isinstance(covariance, str) and covariance == "sample"
    if not is_default and distance not in ("mahalanobis", "scaled_euclidean"):
        raise ValueError(
            f'distance="{distance}" takes no covariance=. Leave it out, or use '
            'distance="mahalanobis" or "scaled_euclidean".'
        )
    if on is not None and distance in ON_SCORE:
        raise ValueError(
            f'distance="{distance}" takes no on=, since the score uses every covariate. For '
            "Mahalanobis distance within a caliper on the score, use on= with score_caliper=."
        )
