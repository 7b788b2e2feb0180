"""`Design`: who is compared with whom, and with what weight."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import summary as account
from .balance.table import balance
from .distances import ON_SCORE
from .effects import effect, sensitivity
from .matches import Matches
from .space import Space

if TYPE_CHECKING:
    from .study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A matched design, as made by the methods of `Study`. Print it to see what was done.

    Pairs, sets and weights are all read from one record, and keep the data's index and order.

    Attributes
    ----------
    study : Study
    method : str
        The name of the method that made it.
    options : mapping
        That method's arguments.
    matches : Matches
        The record, by row position.
    space : Space or None
        The coordinates and constraints, if the design has a distance.
    cutpoints : mapping
        Where the covariates of a coarsened design, or the "score" of subclasses, were cut.
    """

    study: "Study"
    method: str
    options: Mapping[str, Any]
    matches: Matches
    space: Space | None = None
    cutpoints: Mapping[Any, np.ndarray] = field(default_factory=dict)

    balance = balance
    effect = effect
    sensitivity = sensitivity

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", MappingProxyType(dict(self.options)))

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.study, self.method, dict(self.options), self.matches, self.space
        return Design, (*parts, self.cutpoints)

    def report(self, path: str | PathLike[str], **options: Any) -> Path:
        """Write the design and its balance to one self-contained HTML page."""
        from mahaedu.plots.report import write

        return write(self, path, **options)

    def redo(self, rows: Any) -> "Design":
        """The same design on the rows at these positions, with covariance and score refitted."""
        return getattr(self.study.take(rows), self.method)(**self.options)

    @property
    def estimand(self) -> str:
        """The estimand asked for. `population` says what it has become."""
        return self.options["estimand"]

    @property
    def population(self) -> str:
        """In words, the units whose average effect the design estimates."""
        return account.population(self)

    @property
    def family(self) -> str:
        """How units are compared: by "replacement", in "pairs", in "full" sets or in "strata"."""
        if self.space is None:
            return "strata"
        if self.method == "full":
            return "full"
        return "replacement" if self.options.get("replace") else "pairs"

    @property
    def matched_on_score(self) -> bool:
        """Whether the propensity score is the distance or makes the strata."""
        return self.method == "subclassify" or self.options.get("distance") in ON_SCORE

    @property
    def uses_score(self) -> bool:
        """Whether the propensity score plays any part, if only in a caliper or the order."""
        ordered = self.family == "pairs" and self.options.get("order") in ("largest", "smallest")
        return self.matched_on_score or ordered or self.options.get("score_caliper") is not None

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair: the index labels ``treated`` and ``control``, and ``distance``.

        Strata list every pair within them, with no distance. Matching with replacement for the
        ATE goes both ways, and adds ``matched_for``, the arm of the unit that sought the match.
        Up to 20 million pairs can be listed.
        """
        focal, other, distance = self.matches.expand()
        forward = self.study.treated[focal]
        both_ways = self.estimand == "ATE" and self.family == "replacement"
        once = forward if self.estimand == "ATE" and not both_ways else slice(None)
        labels = self.study.index.to_flat_index()
        table = {
            "treated": labels[np.where(forward, focal, other)[once]],
            "control": labels[np.where(forward, other, focal)[once]],
            "distance": distance[once],
        }
        if both_ways:
            table["matched_for"] = np.where(forward, "treated", "control")
        return pd.DataFrame(table)

    @property
    def weights(self) -> pd.Series:
        """The analysis weight of each row, 0 if it is left out.

        A matched unit of the estimand's population counts 1, and shares another 1 equally among
        its partners. So the two arms have the same total, and the weighted difference in means
        is the mean difference between a unit and its partners.
        """
        index = self.study.index
        return pd.Series(self.matches.weights, index=index, name="weight", copy=True)

    @property
    def sets(self) -> pd.Series:
        """The number of each row's matched set, or <NA> if it is left out."""
        if self.matches.sets is None:
            raise ValueError("With replacement, units are reused and form no sets. Use pairs.")
        numbers = pd.arrays.IntegerArray(self.matches.sets, self.matches.sets < 0, copy=True)
        return pd.Series(numbers, index=self.study.index, name="set")

    @property
    def unmatched(self) -> pd.DataFrame:
        """The ``arm`` of each row that is left out, and the ``reason``."""
        rows = np.flatnonzero(self.matches.weights == 0)
        arms = np.where(self.study.treated[rows], "treated", "control")
        table = {"arm": arms, "reason": self._reasons[rows].astype(str)}
        return pd.DataFrame(table, index=self.study.index[rows])

    @property
    def total_distance(self) -> float:
        """The sum of the pairs' distances. Pairs tied for one place count by their share of it."""
        return self.matches.total

    @property
    def effective_sample_size(self) -> pd.Series:
        """(Σw)² / Σw² in each arm: how many equally weighted units would be as precise."""
        arms = [self.matches.weights[self.study.treated == arm] for arm in (True, False)]
        sizes = [w.sum() ** 2 / (w @ w) if w.any() else 0.0 for w in arms]
        return pd.Series(sizes, index=["treated", "control"], name="effective_sample_size")

    @property
    def ties(self) -> int:
        """How many choices of a nearest neighbour met a tie."""
        return self.matches.ties

    @property
    def description(self) -> dict[str, str]:
        """What the design prints, as a text for each label."""
        return account.describe(self, self._reasons)

    @cached_property
    def _reasons(self) -> np.ndarray:
        return account.reasons(self)

    def __repr__(self) -> str:
        lines = self.description
        width = max(map(len, lines))
        return "\n".join(f"{label:<{width}}  {text}" for label, text in lines.items())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th scope="row" style="text-align:left">{html.escape(label)}</th>'
            f'<td style="text-align:left;white-space:normal">{html.escape(text)}</td></tr>'
            for label, text in self.description.items()
        )
        return (
            f'<table class="dataframe tex2jax_ignore mathjax_ignore"><tbody>{rows}</tbody></table>'
        )
