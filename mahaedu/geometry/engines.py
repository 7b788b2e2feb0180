"""Choose an engine by name, loading only the libraries that it needs."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .diagnosis import Diagnosis
from .estimate import Estimate
from .matrices import read_covariance, rounding_of

if TYPE_CHECKING:
    from .exact.engine import ExactEngine
    from .floats.engine import FloatEngine

EngineName = Literal["float", "exact"]


def load_engine(name: EngineName) -> "type[FloatEngine] | type[ExactEngine]":
    if name == "float":
        from .floats.engine import FloatEngine

        return FloatEngine
    if name == "exact":
        from .exact.engine import ExactEngine

        return ExactEngine
    raise ValueError(f'Unknown engine {name!r}: choose "float" or "exact".')


def diagnose(covariance: Any, *, engine: EngineName = "float") -> Diagnosis:
    """Report a covariance's rank, its conditioning, and which columns repeat which.

    Parameters
    ----------
    covariance : (p, p) array-like, DataFrame or estimate
    engine : {"float", "exact"}
        The exact engine tells nearly singular from singular, takes symbols, and gives the
        leading minors.

    Examples
    --------
    >>> diagnose([[4, 4], [4, 4]]).relations
    ['X2 = X1']
    >>> diagnose([[4, 2], [2, 4]], engine="exact").leading_minors
    (4, 12)
    """
    return read_and_examine(covariance, engine)[1]


def read_and_examine(covariance: Any, engine: EngineName) -> tuple[Estimate, Diagnosis]:
    """A covariance in one engine's numbers, and that engine's diagnosis of it."""
    chosen = load_engine(engine)
    given = read_covariance(covariance, chosen.read)
    center = None if given.center is None else np.asarray(given.center)
    return given, chosen.examine(
        np.asarray(given.matrix), given.names, center, given.n_rows, rounding_of(covariance)
    )
