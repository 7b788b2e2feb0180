"""What is wrong with a covariance matrix, said in the user's column names."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mahaedu._input.wording import listing, printable

#: The float engine refuses a correlation matrix whose condition number is above this, since
#: fewer than about six of a float's sixteen digits would be sure to survive in D².
CONDITION_LIMIT = 1e10
#: The relative rounding error of a double-precision float.
DOUBLE = float(np.finfo(float).eps)

REMEDIES = (
    'Leave out the redundant columns, or let Metric(S, singular="drop") do so. '
    'A pseudo-inverse puts some different rows at distance 0; singular="pseudoinverse" asks '
    "for it by name."
)


def condition_limit(rounding: float) -> float:
    """The limit for entries with this rounding error, which may by itself hide a zero eigenvalue.

    >>> f"{condition_limit(DOUBLE):.0e}, in single precision {condition_limit(2**-23):.0e}"
    '1e+10, in single precision 1e+06'
    """
    return min(CONDITION_LIMIT, 1 / (8 * rounding))


def require_symmetric(matrix: np.ndarray, names: list[str], differs: np.ndarray) -> None:
    """Refuse the matrix if ``differs`` marks an entry that is unlike its mirror image."""
    if differs.any():
        i, j = np.argwhere(differs)[0]
        raise ValueError(
            f"The covariance is not symmetric: it has {matrix[i, j]} for ({names[i]}, "
            f"{names[j]}) but {matrix[j, i]} for ({names[j]}, {names[i]}). They must be equal."
        )


@dataclass(frozen=True, eq=False)
class Relation:
    """One column as a linear function of earlier ones.

    ``x[column] = sum(slopes[j] * x[j]) + intercept``, with columns given by position. A covariance
    alone does not tell the intercept, which is then None. ``exact`` is false if the relation only
    nearly holds.
    """

    column: int
    slopes: dict[int, Any]
    intercept: Any = None
    exact: bool = True

    def describe(self, names: list[str]) -> str:
        """The relation in words.

        >>> Relation(2, {0: -1, 1: -1}).describe(["a", "b", "c"])
        'a + b + c is constant'
        >>> Relation(1, {0: 1.8}, intercept=32).describe(["celsius", "fahrenheit"])
        'fahrenheit = 1.8 celsius + 32'
        """
        own = names[self.column]
        if all(_written(slope).startswith("-") for slope in self.slopes.values()):
            terms = [(-slope, names[j]) for j, slope in self.slopes.items()]
            return f"{_sum([*terms, (1, own)])} is {'' if self.exact else 'nearly '}constant"
        terms = [(slope, names[j]) for j, slope in self.slopes.items()]
        if self.intercept:
            terms.append((self.intercept, ""))
        return f"{own} {'=' if self.exact else '≈'} {_sum(terms)}"


def _written(number: Any) -> str:
    text = f"{number:.6g}" if isinstance(number, float) else str(number)
    return f"({text})" if " " in text else text


def _three_figures(number: float) -> str:
    """A number to three figures, written out in full below a million.

    >>> [_three_figures(number) for number in (3.0, 19.04, 7456.2, 2.5e7)]
    ['3', '19', '7,460', '2.5e+07']
    """
    return f"{float(f'{number:.3g}'):,g}"


def _sum(terms: list[tuple[Any, str]]) -> str:
    text = ""
    for number, name in terms:
        written = _written(number)
        size = written.removeprefix("-")
        text += " - " if written.startswith("-") else " + "
        text += name if name and size == "1" else f"{size} {name}".strip()
    return text[3:] if text.startswith(" + ") else "-" + text[3:]


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The rank, conditioning and linear relations of a covariance matrix; see `diagnose`.

    Attributes
    ----------
    names : list of str
        The column names.
    eigenvalues : ndarray or None
        Those of the correlation matrix, smallest first, so units play no part. None with symbols.
    dependencies : tuple of Relation
        One for each redundant column.
    impossible : str
        Why no data could have this covariance; empty if some could.
    leading_minors : tuple or None
        From the exact engine, the determinants of the top-left blocks. The matrix is positive
        definite if all are positive, so with symbols they are the conditions on those symbols.
    """

    names: list[str]
    eigenvalues: np.ndarray | None
    dependencies: tuple[Relation, ...] = ()
    impossible: str = ""
    leading_minors: tuple[Any, ...] | None = None
    n_rows: int | None = None
    rounding: float = DOUBLE

    @property
    def rank(self) -> int:
        """The number of directions in which the data vary."""
        return len(self.names) - len(self.dependencies)

    @property
    def positive_definite(self) -> bool:
        """Whether the matrix defines a distance."""
        return not self.dependencies and not self.impossible

    @property
    def condition_number(self) -> float:
        """The correlation matrix's largest eigenvalue over its smallest; NaN with symbols."""
        if self.impossible or any(relation.exact for relation in self.dependencies):
            return math.inf
        if self.eigenvalues is None:
            return math.nan
        smallest, largest = self.eigenvalues[[0, -1]]
        return float(largest / smallest) if smallest > 0 else math.inf

    @property
    def good_digits(self) -> float:
        """About how many digits of D² the float engine can vouch for."""
        return float(np.maximum(0, -np.log10(self.rounding * self.condition_number)))

    @property
    def relations(self) -> list[str]:
        """How each redundant column follows from the others, in words."""
        return [relation.describe(self.names) for relation in self.dependencies]

    @property
    def redundant(self) -> list[str]:
        """The names of the columns that add nothing to those before them."""
        return [self.names[relation.column] for relation in self.dependencies]

    @property
    def kept(self) -> list[int]:
        """The positions of the other columns."""
        redundant = {relation.column for relation in self.dependencies}
        return [j for j in range(len(self.names)) if j not in redundant]

    @property
    def constant(self) -> list[str]:
        """The names of the columns that do not vary."""
        return [self.names[each.column] for each in self.dependencies if not each.slopes]

    @property
    def _shrinkage_helps(self) -> bool:
        """Shrinking keeps each variance, so it cannot mend a zero; and two rows give it nothing."""
        return not self.constant and self.n_rows != 2

    def require_positive_definite(self, remedies: str = REMEDIES, shrink: str = "") -> None:
        """Raise the error that fits, unless the matrix defines a distance.

        ``shrink`` says how to ask for shrinkage, and is added only where that would help.
        """
        if self.impossible:
            raise ValueError(str(self))
        if self.dependencies:
            message = f"{self} {remedies} {shrink if self._shrinkage_helps else ''}"
            raise SingularCovarianceError(message.strip(), self)

    @printable
    def __repr__(self) -> str:
        width = len(self.names)
        if self.impossible:
            return f"The covariance is not positive definite: {self.impossible}."
        if not self.dependencies and self.eigenvalues is None:
            conditions = [f"{m} > 0" for m in self.leading_minors or () if not m.is_positive]
            proviso = f" provided that {' and '.join(conditions)}" if conditions else ""
            return f"The covariance is positive definite (rank {width}){proviso}."
        if not self.dependencies:
            return (
                f"The covariance is positive definite (rank {width}). Its correlation matrix has "
                f"condition number {_three_figures(self.condition_number)}, which leaves about "
                f"{self.good_digits:.0f} good digits in floats."
            )
        if self.n_rows and self.n_rows <= width:
            shrink = ", or shrink the estimate with covariance.ledoit_wolf"
            constant = f" Constant in these rows: {listing(self.constant)}."
            return (
                f"The covariance is singular (rank {self.rank} of {width}): there are too few "
                f"rows. {width} columns need at least {width + 1} rows, not {self.n_rows}. Collect "
                f"more{shrink if self._shrinkage_helps else ''}.{constant if self.constant else ''}"
            )
        state = f"singular (rank {self.rank} of {width})"
        if math.isfinite(self.condition_number):
            state = (
                f"too nearly singular for floats (condition number {self.condition_number:.2g}, "
                f'limit {condition_limit(self.rounding):.0e}; engine="exact" has no limit)'
            )
        relations = "; ".join(self.relations[:5]) + ("; ..." if len(self.dependencies) > 5 else "")
        unknown_shift = "=" in relations and self.dependencies[0].intercept is None
        shift = ", up to an added constant" if unknown_shift else ""
        return (
            f"The covariance is {state}: {relations}{shift}. Redundant: {listing(self.redundant)}."
        )


class SingularCovarianceError(ValueError):
    """The covariance has no usable inverse. ``diagnosis`` holds the relations among its columns."""

    def __init__(self, message: str, diagnosis: Diagnosis | None = None) -> None:
        super().__init__(message)
        self.diagnosis = diagnosis
